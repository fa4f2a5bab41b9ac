"""Files that Paddle writes give the values that Paddle computes."""

from pathlib import Path

import numpy as np
import pytest

import piragua as pg
from piragua.formats.layouts import read_state
from piragua.ir.verify import verify

pytestmark = pytest.mark.paddle
HERE = Path(__file__).parent


@pytest.fixture(scope="module", params=["paddle2", "paddle3"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    for script in ("export_control_flow.py", "export_layouts.py", "export_decoders.py"):
        request.getfixturevalue(request.param)(HERE / script, folder)
    return folder


@pytest.fixture(params=["reference", "native"])
def backend(request):
    return request.param


def check(path, cases, backend):
    program = pg.load(path)
    verify(program.module.function)
    model = pg.compile(program, backend=backend)
    assert cases
    for case in map(np.load, cases):
        outputs = model({x.name: case[x.name] for x in program.inputs})
        assert len(outputs) == sum(key.startswith("arr_") for key in case)
        for position, output in enumerate(outputs):
            np.testing.assert_allclose(output, case[f"arr_{position}"], 1e-4, 1e-5, strict=True)


@pytest.mark.parametrize(
    "name",
    [
        *("branches", "nested_branches", "switch", "counted_loop", "nested_loops", "growing_loop"),
        *("array_in_loop", "recurrence_in_array", "ragged_array", "straight_array"),
        *("assigned_in_loop", "python_list", "python_break", "python_early_return"),
        *("python_pop", "python_set_item"),
    ],
)
def test_control_flow(folder, name, backend):
    check(folder / name, list(folder.glob(f"{name}-*.npz")), backend)


@pytest.mark.parametrize("name", ["combined", "separate", "training", "gradients"])
def test_layout(folder, name, backend):
    if name == "separate" and (folder / "combined/model.pdmodel").exists():
        pytest.skip("only Paddle 3 writes this layout")
    check(folder / name, [folder / f"{name}.npz"], backend)


@pytest.mark.parametrize("name", ["Cells", "MaskedCell", "Lstm", "PerImage", "Greedy"])
def test_decoder(folder, name, backend):
    check(folder / name, [folder / f"{name}.npz"], backend)


@pytest.mark.parametrize("protocol", [2, 4])
def test_state_dicts(folder, protocol):
    expected = dict(np.load(folder / "state.npz"))
    np.testing.assert_equal(read_state(folder / f"state{protocol}.pdparams")[0], expected)
    nested, _ = read_state(folder / f"nested{protocol}.pdparams")
    np.testing.assert_equal(nested, {"model": expected, "epoch": 3, "rate": 0.5})
    program = pg.load(folder / "combined", weights=folder / f"state{protocol}.pdparams")
    np.testing.assert_equal(program.parameters, pg.load(folder / "combined").parameters)
