import numpy as np
import pytest
from native.guarded_memory import guarded
from native.random_programs import random_program

import piragua as pg


def check(seed):
    program, inputs = random_program(seed)
    native, reference = pg.compile(program, threads=2), pg.compile(program, "reference")
    assert native.executable.host_ops == []
    for x in inputs:
        first = native(guarded(x))
        for found, again, wanted in zip(first, native(x), reference(x), strict=True):
            tolerance = 1e-4 if x.dtype == "float32" else 1e-11
            scale = max(np.abs(wanted).max(), 1)
            np.testing.assert_allclose(found, wanted, 0, tolerance * scale, err_msg=f"seed {seed}")
            np.testing.assert_array_equal(found, again)


@pytest.mark.parametrize("seed", range(4))
def test_native_matches_reference(seed, target, guard_pages, request):
    check(seed + 10 * len(request.node.name))


@pytest.mark.slow
@pytest.mark.parametrize("first", range(1000, 1060, 20))
def test_native_matches_reference_at_length(first, target, guard_pages):
    for seed in range(first, first + 20):
        check(seed)
