"""Several processes, on loopback alone."""

import sys
from pathlib import Path

import numpy as np
import pytest

import piragua as pg

EXAMPLES = Path(__file__).parents[2] / "examples"
MPIEXEC = [Path(sys.executable).with_name("mpiexec"), "-hosts", "127.0.0.1", "-n"]

EVERY_REDUCTION = """
import numpy as np, piragua as pg
from piragua import distributed

rank = distributed.init().rank
x = np.float32([2, -3] if rank else [4, 5])
results = pg.jit(lambda x: [pg.ops.all_reduce(x, 0, kind) for kind in range(5)], threads=1)(x)
assert np.array(results).tolist() == [[6, 2], [4, 5], [2, -3], [8, -15], [3, 1]]

tree = {"a": x, "b": [np.float64(rank), x.reshape(2, 1) * 2]}
mean = distributed.average(tree)
assert (mean["a"].tolist(), mean["b"][0], mean["b"][1].tolist()) == ([3, 1], 0.5, [[6], [2]])

ops = pg.jit(distributed.average).trace(tree).ops
assert [op.origin.role for op in ops if op.name == "all_reduce"] == ["dist", "dist"]
print("checked")
"""


@pytest.mark.slow
def test_two_ranks_reach_the_weights_of_one_process(offline, tmp_path):
    for ranks in (1, 2):
        script = EXAMPLES / "data_parallel.py"
        printed = offline(*MPIEXEC, ranks, sys.executable, script, tmp_path / f"{ranks}.npz")
        assert f"on {ranks} ranks" in printed
        assert float(printed.split()[1]) < 0.02
    one, two = (np.load(tmp_path / f"{ranks}.npz") for ranks in (1, 2))
    for name, weights in one.items():
        np.testing.assert_allclose(two[name], weights, rtol=0, atol=1e-5)


@pytest.mark.slow
def test_every_reduction(offline):
    assert offline(*MPIEXEC, 2, sys.executable, "-c", EVERY_REDUCTION).count("checked") == 2


@pytest.mark.slow
def test_ray_workers_compile_a_pickled_program(offline):
    printed = offline(sys.executable, EXAMPLES / "ray_inference.py", RAY_USAGE_STATS_ENABLED="0")
    assert "{7: 1000}" in printed


@pytest.mark.parametrize(
    ("attrs", "message"),
    [({"ring_id": 3}, "no ring 3"), ({"reduce_type": 5}, "0 to 4"), ({"reduce_type": 4}, "floats")],
)
def test_all_reduce_refuses(attrs, message):
    with pytest.raises(pg.InferError, match=message):
        pg.ops.all_reduce(np.arange(3), **attrs)
