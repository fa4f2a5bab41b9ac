"""Runs a model that Paddle has saved on the inputs beside it, and compares the outputs."""

import numpy as np

import piragua as pg

TOLERANCE = 1e-4


def assert_matches_paddle(folder, backend):
    model = pg.compile(pg.load(folder / "model"), backend=backend)
    runs = sorted(folder.glob("inputs*.npz"))
    assert runs
    for run in runs:
        with np.load(run) as inputs, np.load(folder / run.name.replace("in", "out")) as outputs:
            found = model({value.name: inputs[value.name] for value in model.program.inputs})
            for position, pair in enumerate(zip(found, outputs.values(), strict=True)):
                _assert_close(*pair, f"output {position} for {run.name}")


def _assert_close(found, wanted, where):
    types = [f"{x.dtype}{list(x.shape)}" for x in (found, wanted)]
    assert types[0] == types[1], f"{where} is {types[0]}, in Paddle {types[1]}"
    if wanted.dtype.kind in "biu":
        np.testing.assert_array_equal(found, wanted, where)
        return
    # Paddle marks what is absent with the largest float, which must not set the scale.
    sizes = np.abs(wanted.astype(float))
    scale = sizes[sizes < 1e30].max(initial=0)
    np.testing.assert_allclose(found, wanted, TOLERANCE, TOLERANCE * scale + 1e-7, err_msg=where)
