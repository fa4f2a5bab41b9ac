"""Every model of `paddle.vision.models`, as `paddle.jit.save` writes it."""

import shutil
from pathlib import Path

import pytest
from differential.comparison import assert_matches_paddle

pytestmark = [pytest.mark.paddle, pytest.mark.slow]

EXPORT = Path(__file__).with_name("export_vision.py")
PREFIXES = ("LeNet", "alexnet", "densenet", "googlenet", "inception", "mobilenet", "resnet")
PREFIXES += ("resnext", "shufflenet", "squeezenet", "vgg", "wide_resnet")


@pytest.fixture(scope="module")
def names(paddle3):
    return paddle3(EXPORT).split()


def test_no_model_is_left_out(names):
    assert [name for name in names if not name.startswith(PREFIXES)] == []


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("version", ["paddle3", "paddle2"])
def test_models_match_paddle(request, tmp_path, names, version, prefix):
    """Paddle 2 saves one size of each design: the other sizes have no other ops."""
    chosen = [name for name in names if name.startswith(prefix)]
    chosen = chosen if version == "paddle3" else chosen[:1]
    request.getfixturevalue(version)(EXPORT, tmp_path, *chosen)
    for name in chosen:
        for backend in ("reference", "native"):
            assert_matches_paddle(tmp_path / name, backend)
        shutil.rmtree(tmp_path / name)  # A VGG takes half a gigabyte.
