"""Symbolic sizes must behave as Python's integers do, whatever values the symbols take."""

import operator
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from piragua.errors import InferError
from piragua.ir import dims
from piragua.ir.parser import parse

H, W = dims.symbol("H"), dims.symbol("W")

# Each operation on dims, then on integers. Generated code divides by zero to zero.
OPERATIONS = [
    (operator.add, operator.add),
    (operator.sub, operator.sub),
    (operator.mul, operator.mul),
    (dims.floor_div, lambda a, b: a // b if b else 0),
    (dims.minimum, min),
    (dims.maximum, max),
]
trees = st.recursive(
    st.integers(-9, 9) | st.sampled_from(["H", "W", "_v0"]),
    lambda inner: (
        st.tuples(st.sampled_from(OPERATIONS), inner, inner)
        | st.tuples(st.just(OPERATIONS[3]), inner, st.integers(2, 6))
    ),
    max_leaves=7,
)
sizes = st.integers(0, 12) | st.integers(0, dims.MAX_SIZE)
values = st.fixed_dictionaries({"H": sizes, "W": sizes, "_v0": st.integers(-40, 40)})


def symbolic(tree):
    if isinstance(tree, tuple):
        return tree[0][0](symbolic(tree[1]), symbolic(tree[2]))
    return dims.symbol(tree) if isinstance(tree, str) else tree


def concrete(tree, values):
    if isinstance(tree, tuple):
        return tree[0][1](concrete(tree[1], values), concrete(tree[2], values))
    return values.get(tree, tree)


@settings(max_examples=300)
@given(trees, values)
def test_simplifying_keeps_the_value_and_the_bounds_hold(tree, values):
    dim, expected = symbolic(tree), concrete(tree, values)
    low, high = dims.bounds(dim)
    assert dims.substitute(dim, values) == expected
    assert low <= expected <= high


@given(trees, values)
def test_substituting_in_steps_keeps_the_value(tree, values):
    in_terms_of_w = dims.substitute(symbolic(tree), {"H": 2 * W + 1})
    expected = concrete(tree, values | {"H": 2 * values["W"] + 1})
    if 2 * values["W"] + 1 <= dims.MAX_SIZE:
        assert dims.substitute(in_terms_of_w, values) == expected


@given(trees, trees, values)
def test_a_decided_condition_is_true_of_every_size(left, right, values):
    a, b = concrete(left, values), concrete(right, values)
    slack = symbolic(left) - symbolic(right)
    assert dims.Condition(slack).decide() in (None, a >= b)
    assert dims.Condition(slack, exact=True).decide() in (None, a == b)


@given(trees, values)
def test_the_text_of_a_dim_parses_to_its_value(tree, values):
    text = f"func @f(%x: f32[H,W], %y: i64[]=[_v0]) {{ op() {{dim={symbolic(tree)}}} return }}"
    parsed = parse(text).body.ops[0].attrs["dim"]
    assert dims.substitute(parsed, values) == concrete(tree, values)


@given(trees)
def test_a_pickled_dim_is_the_same_dim(tree):
    dim = symbolic(tree)
    copy = pickle.loads(pickle.dumps(dim))
    assert (copy, hash(copy), dims.bounds(copy)) == (dim, hash(dim), dims.bounds(dim))
    assert dims.symbols_in(copy) == dims.symbols_in(dim)


@given(trees, trees)
def test_exact_division_undoes_multiplication(left, right):
    a, b = symbolic(left), symbolic(right)
    if b != 0:
        assert dims.exact_div(a * b, b) == a


@given(st.integers(0, 99), st.integers(1, 9))
def test_remainder_and_rounding_up(height, divisor):
    found = dims.substitute((H % divisor, dims.ceil_div(H, divisor), 50 % (H + 1)), {"H": height})
    assert found == (height % divisor, -(-height // divisor), 50 % (height + 1))


@pytest.mark.parametrize(
    ("dim", "text"),
    [
        (H + W - H, "W"),
        ((H + 1) * (H - 1), "H*H-1"),
        ((H - 1) // 2 + 1, "(H+1)//2"),
        (((H + 1) // 2 + 1) // 2, "(H+3)//4"),
        ((4 * H + 2) // 4, "H"),
        (H * W * 6 // (2 * W), "3*H"),
        (2 * H % 2, "0"),
        (dims.maximum(H, 0), "H"),
        (dims.minimum(dims.minimum(H, 8), 8), "min(8,H)"),
        (H * np.int64(2), "2*H"),
    ],
)
def test_the_sizes_of_real_networks_stay_simple(dim, text):
    assert str(dim) == text


def test_what_is_constant_is_an_int():
    assert type(H - H) is int
    assert type(dims.substitute(H // 2, {"H": 7})) is int


def test_an_open_comparison_has_no_truth_value():
    assert H >= 0
    assert not H < 0
    assert not dims.proven(H > W)
    with pytest.raises(InferError, match="cannot tell whether H-W-1 >= 0"):
        bool(H > W)


def test_evaluate_agrees_with_substitute():
    height, width = dims.symbol("H"), dims.symbol("W")
    dim = dims.minimum((height + 1) // 2, 7) * dims.maximum(width - 3, 0) - height // width
    for values in ({"H": 5, "W": 9}, {"H": 40, "W": 2}, {"H": 3, "W": 0}):
        assert dims.evaluate(dim, values) == dims.substitute(dim, values)
