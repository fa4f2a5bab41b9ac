"""The text form: printing and parsing are inverses, and bad text gets a FormatError."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from piragua.errors import FormatError, PiraguaError
from piragua.ir import Block, Function, Operation, TensorType, dims
from piragua.ir.parser import parse
from piragua.ir.printer import to_text
from piragua.ir.types import DTYPES, FLOAT32

EVERYTHING = """\
func @main(%x: f32[N,3]lod[_n0], %"a b": bool[], %size: i64[2]=[N,?]) {
  [%left, %right] = split(%x) {axis=1, sections=[1,2]} : [f32[N,1], f32[N,2]]
  %y, _, %rest = norm(%left, _, [%right, %x]) {epsilon=1e-05} : f32[N,1], _, f32[(N+1)//2] !Loss
  guard() {condition=N-2 >= 0, message="too \\"few\\""}
  %z = if(%"a b") : f32[_n1,1]
  ^() {
    return %y
  }
  ^() {
    %c = constant() {value=f32[1,1]([-0.5]), dtype=f64, empty=none} : f32[1,1]
    return %c
  }
  return %z, %rest
}
"""

attributes = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.complex_numbers()
    | st.sampled_from(list(DTYPES.values())),
    lambda inner: st.lists(inner, max_size=3).map(tuple),
    max_leaves=5,
)


def through_text(value):
    block = Block()
    block.insert(Operation("op", attrs={"value": value}))
    block.finish([])
    return parse(to_text(Function(block))).body.ops[0].attrs["value"]


def test_every_construct_prints_as_it_was_written():
    assert to_text(parse(EVERYTHING)) == EVERYTHING


def test_parsing_builds_slots_regions_and_roles():
    split, norm, _, branch = parse(EVERYTHING).body.ops
    assert norm.operands[:2] == (split.results[0][0], None)
    assert norm.results[1] is None
    assert norm.origin.role == "Loss"
    assert branch.regions[0].captures() == [norm.result]


@given(attributes)
def test_attributes_survive(value):
    assert repr(through_text(value)) == repr(value)


@given(
    st.sampled_from(list(DTYPES.values())), arrays.array_shapes(min_dims=0, min_side=0), st.data()
)
def test_constants_survive(dtype, shape, data):
    source = np.float32 if dtype.name == "bfloat16" else dtype
    with np.errstate(all="ignore"):
        array = data.draw(arrays.arrays(source, shape)).astype(dtype)
    copy = through_text(array)
    assert (copy.dtype, copy.shape) == (dtype, shape)
    assert repr(copy.tolist()) == repr(array.tolist())


@given(st.lists(st.text(max_size=4), min_size=1, max_size=4))
def test_any_names_survive_and_stay_distinct(names):
    block = Block()
    block.finish([block.add_arg(TensorType(FLOAT32, ()), name) for name in names * 2])
    body = parse(to_text(Function(block, names[0]))).body
    assert body.results == body.args
    assert body.args[0].name == (names[0] or "0")


def test_functions_that_differ_only_in_fresh_symbols_print_alike():
    def text():
        block = Block()
        block.finish([block.add_arg(TensorType(FLOAT32, (dims.fresh_size(),)))])
        return to_text(Function(block))

    assert text() == text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%y = exp(%z) : f32[2]", "%z is not defined"),
        ("%x = exp(%x) : f32[2]", "%x is defined twice"),
        ("%y = exp(%x)", "exp needs one type for each result"),
        ("%y = exp(%x) : float[2]", "expected an element type, found 'float'"),
        ("%y = exp(%x) : f32[-2]", "-2 is not a size"),
        ("%y = exp(%x) : f32[1.5]", "1.5 is not a size"),
        ("%y = exp(x) : f32[2]", "expected a name that starts with %, found 'x'"),
        ("%y = exp(%x : f32[2]", r"expected '\)', found ':'"),
        ("op() {value=f32[3]([1.0])}", "cannot reshape"),
    ],
)
def test_errors_name_the_line_and_the_cause(line, message):
    with pytest.raises(FormatError, match=f"line 3: .*{message}"):
        parse(f"// A comment.\nfunc @f(%x: f32[2]) {{\n  {line}\n  return %x\n}}")


def test_text_after_the_function_is_an_error():
    with pytest.raises(FormatError, match="expected the end of the text"):
        parse(EVERYTHING + "}")


@settings(max_examples=400)
@given(
    st.integers(0, len(EVERYTHING)),
    st.integers(0, 12),
    st.sampled_from(["", "%x", "_", "[", "]", "-", "N", "0", "1.5", '"', "none", "//", "min", "="]),
)
def test_damaged_text_is_refused_or_is_a_printable_function(start, length, patch):
    try:
        text = to_text(parse(EVERYTHING[:start] + patch + EVERYTHING[start + length :]))
    except PiraguaError:
        return
    assert to_text(parse(text)) == text
