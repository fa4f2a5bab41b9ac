"""Options, the check of the result, and the safety of the files."""

from pathlib import Path

import numpy as np
import pytest
from write.programs import network, normal, run, with_weights

import piragua as pg
from piragua.api.convert import distance
from piragua.testing.calls import assert_same

IMAGE = [normal(2, 3, 6, 8)]


@pytest.fixture
def source(tmp_path):
    pg.save(network(), path := tmp_path / "source" / "inference.pdmodel")
    path.with_name("inference.yml").write_text("Global: {model_name: é}\n", "utf-8")
    return path


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("suffix", [".json", ".pdmodel", ".onnx"])
def test_a_conversion_is_checked_and_keeps_the_settings(source, suffix, tmp_path):
    conversion = pg.convert(source.parent, target := tmp_path / "out" / f"model{suffix}")
    assert conversion.difference < 1e-5
    assert sorted(conversion.files) == sorted(target.parent.iterdir())
    assert contents(target.parent)["inference.yml"] == contents(source.parent)["inference.yml"]
    assert f"wrote {target}" in str(conversion)


def test_a_wrong_result_is_not_written(source, tmp_path, monkeypatch):
    from piragua.formats.write.onnx import graph, model  # noqa: F401

    monkeypatch.setitem(graph.FORMS, "leaky_relu", lambda graph, x, **_: graph.Relu(x))
    with pytest.raises(pg.PiraguaError, match="differs from the source by"):
        pg.convert(source, target := tmp_path / "out" / "model.onnx", inputs={"image": IMAGE[0]})
    assert not contents(target.parent)
    assert pg.convert(source, target, tolerance=1).difference > 0.01
    assert pg.convert(source, target, verify=False).difference is None


def test_distance_sees_every_kind_of_difference():
    x = np.float32([4, np.nan, np.inf])
    assert distance([x], [x]) == 0
    assert distance([x], [np.float32([3, np.nan, np.inf])]) == 0.25
    assert distance([np.arange(4)], [np.arange(4) % 3]) == 0.25
    for other in (x[:2], x.astype(float), np.float32([4, 0, np.inf]), x * [1, 1, -1]):
        assert distance([x], [other]) == np.inf


def test_fixed_shapes_and_chosen_outputs(source, tmp_path):
    target = tmp_path / "model.json"
    pg.convert(source, target, shapes={"image": [-1, 3, 6, 8]}, outputs=["large"])
    program = pg.load(target)
    assert [x.shape[1:] for x in program.inputs + program.outputs] == [(3, 6, 8), (4, 6, 8)]
    assert "dense" not in program.parameters
    assert_same(run(program, IMAGE), run(network(), IMAGE)[1:], "large")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shapes": {"x": [1]}}, r"no input 'x'; the inputs are \['image'\]"),
        ({"shapes": {"image": [1, 4, 8, 8]}}, r"cannot be \[1, 4, 8, 8\]"),
        ({"shapes": {"image": [1, 3]}}, r"cannot be \[1, 3\]"),
        ({"outputs": ["nothing"]}, r"among \['scores', 'large'\]"),
        ({"inputs": {"x": IMAGE[0]}}, "expected the inputs"),
    ],
)
def test_bad_options(source, options, message, tmp_path):
    with pytest.raises(pg.PiraguaError, match=message):
        pg.convert(source, tmp_path / "model.json", **options)


def test_folding_removes_batch_norm_and_constant_ops(source, tmp_path):
    pg.convert(source, target := tmp_path / "model.json", fold=True)
    program = pg.load(target)
    names = [op.name for op in program.ops if op.name != "builtin.parameter"]
    assert names == ["conv2d", "add", "leaky_relu", "nearest_interp", "mean", "matmul", "softmax"]
    assert_same(run(program, IMAGE), run(network(), IMAGE), "folded")


def test_converting_in_place_shares_the_weights(tmp_path):
    def function(x, a, b):
        return {"first": x * a, "second": x * b}

    program = with_weights(function, pg.Spec([2]), a=normal(2), b=normal(2) + 1)
    pg.save(program, source := tmp_path / "model.pdmodel")
    before = contents(tmp_path)
    pg.convert(source, target := tmp_path / "model.json", outputs=["second"])
    assert contents(tmp_path) == {**before, target.name: target.read_bytes()}
    assert_same(run(pg.load(target), [normal(2)]), run(program, [normal(2)])[1:], "shared")


@pytest.mark.parametrize(
    ("name", "message"),
    [("inference.json", "belongs to inference.pdmodel"), ("inference.pdmodel", "source itself")],
)
def test_the_source_is_never_overwritten(source, name, message):
    before = contents(source.parent)
    with pytest.raises(pg.PiraguaError, match=message):
        pg.convert(source, source.with_name(name), fold=True)
    assert contents(source.parent) == before


@pytest.mark.parametrize("is_done", [False, True])
@pytest.mark.parametrize("step", range(3))
def test_an_interrupted_save_leaves_a_whole_model(step, is_done, tmp_path, monkeypatch):
    new = with_weights(lambda x, w: x * w, pg.Spec([2]), w=normal(2))
    pg.save(new, tmp_path / "new" / "model.json")
    pg.save(network(), path := tmp_path / "old" / "model.json")
    before, calls, replace = contents(path.parent), iter(range(99)), Path.replace

    def interrupted(source, destination):
        is_now = next(calls) == step
        if is_done or not is_now:
            replace(source, destination)
        if is_now:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pg.save(new, path)
    is_committed = step == 2 and is_done
    assert contents(path.parent) == (contents(tmp_path / "new") if is_committed else before)


def test_stale_weights_are_removed(tmp_path):
    pg.save(network(), path := tmp_path / "model.json")
    assert pg.save(pg.trace(pg.ops.relu, pg.Spec([2])), path) == list(tmp_path.iterdir())


def test_a_detector_that_finds_nothing_converts_to_onnx(tmp_path):
    program = pg.trace(lambda x: pg.ops.sigmoid(x - 13), pg.Spec([None, 64], name="x"))
    pg.save(program, tmp_path / "model.json")
    pg.convert(tmp_path / "model.json", tmp_path / "model.onnx")
    assert (tmp_path / "model.onnx").exists()
