"""Random programs, saved and run by Paddle 3 (PIR) and Paddle 2 (ProgramDesc), then run here.

For a wider search, set PIRAGUA_TEST_SEED, or PIRAGUA_TEST_ROUNDS to more than 2. A failure names
the folder of each model that differs, which has its inputs and Paddle's outputs too.
"""

import functools
import json
import os
import re
from pathlib import Path

import pytest
from differential.comparison import assert_matches_paddle

pytestmark = pytest.mark.paddle

HERE = Path(__file__).parent
SOURCES = {path.stem: path.read_text() for path in sorted(HERE.glob("recipes/[a-z]*.py"))}
SEED, ROUNDS = os.getenv("PIRAGUA_TEST_SEED", "0"), os.getenv("PIRAGUA_TEST_ROUNDS", "2")
VERSIONS = ("paddle3", "paddle2")
EXPORTS = [
    (v, family) for v in VERSIONS for family in SOURCES if (v, family) != ("paddle3", "legacy")
]

WITHOUT_RECIPE = {
    "they hold or train layers, and build no op": """
        Layer LayerDict LayerList Module ModuleDict ModuleList Parameter ParameterDict
        ParameterList RNNCellBase ClipGradByGlobalNorm ClipGradByNorm ClipGradByValue""",
    "Paddle has no CPU kernel to compare with": """
        SyncBatchNorm rms_norm margin_cross_entropy sparse_attention moe_permute moe_unpermute
        flashmask_attention flash_attn_qkvpacked flash_attn_varlen_qkvpacked
        flash_attention_v3_varlen""",
    "Paddle cannot build them into a static program": """
        AdaptiveLogSoftmaxWithLoss adaptive_log_softmax_with_loss""",
    "the result is a random sample": "class_center_sample",
}


@pytest.fixture(scope="module")
def exported(request, tmp_path_factory):
    @functools.cache
    def export(version, family):
        folder = tmp_path_factory.mktemp(f"{version}-{family}")
        request.getfixturevalue(version)(HERE / "export.py", folder, SEED, ROUNDS, family)
        return folder

    return export


@pytest.mark.parametrize("backend", ["reference", "native"])
@pytest.mark.parametrize(("version", "family"), EXPORTS)
def test_values_match(exported, version, family, backend):
    folders = sorted(path.parent for path in exported(version, family).glob("*/outputs0.npz"))
    assert folders
    failures = []
    for folder in folders:
        try:
            assert_matches_paddle(folder, backend)
        except Exception as error:  # One fault must not hide the others.
            failures.append(f"{folder}: {error!r:.400}")
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("family", SOURCES)
def test_some_paddle_runs_each_recipe(exported, family):
    first, *others = (
        json.loads((exported(version, name) / "refused.json").read_text())
        for version, name in EXPORTS
        if name == family
    )
    assert {name: why for name, why in first.items() if all(name in o for o in others)} == {}


def test_recipes_cover_paddle_nn(paddle3):
    def plain(name):
        """Conv2d is another spelling of Conv2D, and logsigmoid of log_sigmoid."""
        return name[0], name.lower().replace("_", "", not name.endswith("_"))

    public = paddle3("-c", "from paddle import nn; print(*nn.__all__, *nn.functional.__all__)")
    used = re.findall(r"\b(?:F|nn)\.(\w+)", "".join(SOURCES.values()))
    known = set(map(plain, used + " ".join(WITHOUT_RECIPE.values()).split()))
    assert [name for name in public.split() if plain(name) not in known] == []
