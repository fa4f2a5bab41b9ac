"""Every registered op, on its own samples. No op is excused."""

import pytest

from piragua.schema import rule
from piragua.testing import sweep

pytestmark = pytest.mark.parametrize("name", sweep.checked_ops())


def test_first_order(name):
    assert rule(name, "reference"), f"{name} has no reference"
    calls = sweep.samples_of(name)
    for call in calls:
        sweep.check_values(call, backends=["native"] if call is calls[0] else [], sizes=["dynamic"])
    sweep.check_derivatives(calls[0], backends=[], order=1)


@pytest.mark.slow
def test_third_order(name):
    sweep.check_op(name, backends=[], order=3)


@pytest.mark.slow
def test_native_gradients(name):
    sweep.check_op(name, backends=["native"], order=1)
