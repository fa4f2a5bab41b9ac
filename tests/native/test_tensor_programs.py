import numpy as np
import pytest
from native.guarded_memory import guarded
from native.tensor_programs import tensor_program

import piragua as pg

SEEDS = [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 150))]


@pytest.mark.parametrize("seed", SEEDS)
def test_native_equals_reference(seed, guard_pages):
    program, inputs = tensor_program(seed)
    native, reference = pg.compile(program, threads=2), pg.compile(program, "reference")
    for x in inputs:
        for found, wanted in zip(native(guarded(x)), reference(x), strict=True):
            np.testing.assert_array_equal(found, wanted, f"input {x.shape}", strict=True)
