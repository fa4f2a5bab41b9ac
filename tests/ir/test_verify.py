import pytest

from piragua.ir import Operation
from piragua.ir.parser import parse
from piragua.ir.verify import VerifyError, verify


@pytest.fixture
def function():
    return parse("""
        func @f(%x: f32[N], %p: bool[]) {
          %a = exp(%x) : f32[N]
          %b = if(%p) : f32[N]
          ^() {
            %inner = log(%a) : f32[N]
            return %inner
          }
          return %b
        }
    """)


def test_a_use_before_the_definition(function):
    exp, branch = function.body.ops
    exp.set_operands(branch.results)
    with pytest.raises(VerifyError, match=r"uses %b: f32\[N\] where it is not defined"):
        verify(function)


def test_a_value_that_escapes_its_region(function):
    function.body.terminator.set_operands(function.body.ops[1].regions[0].results)
    with pytest.raises(VerifyError, match="uses %inner"):
        verify(function)


def test_a_block_without_a_return(function):
    function.body.terminator.erase()
    with pytest.raises(VerifyError, match="must end in a return"):
        verify(function)


def test_a_return_in_the_middle(function):
    function.body.insert(Operation("return"), function.body.first)
    with pytest.raises(VerifyError, match="must be the last op"):
        verify(function)


def test_a_use_that_the_value_does_not_list(function):
    function.body.args[0].users.clear()
    with pytest.raises(VerifyError, match="missing from the users of %x"):
        verify(function)


def test_a_user_outside_the_function(function):
    Operation("exp", [function.body.args[0]])
    with pytest.raises(VerifyError, match="lists a user that does not use it"):
        verify(function)


def test_a_region_of_another_op(function):
    Operation("if", regions=function.body.ops[1].regions)
    with pytest.raises(VerifyError, match="belongs to another op"):
        verify(function)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%y = tile(%x) {times=M} : f32[N]", "uses the size M where it is not defined"),
        ("%y = tile(%x) : f32[2*M]", "nothing defines the size M"),
    ],
)
def test_an_unknown_size(line, message):
    with pytest.raises(VerifyError, match=message):
        parse(f"func @f(%x: f32[N]) {{ {line} return %y }}")


def test_a_result_defines_a_size_that_depends_on_data():
    text = "func @f(%x: f32[N]) { %y = nonzero(%x) : i64[_n0] %z = twice(%y) : i64[2*_n0] return }"
    nonzero, twice = parse(text).body.ops
    assert (nonzero.new_symbols, twice.new_symbols) == ({"_n0"}, set())


def test_erasing_an_op_releases_what_its_regions_used(function):
    exp, branch = function.body.ops
    branch.result.replace_uses(exp.result)
    branch.erase()
    verify(function)
    assert list(exp.result.users) == [function.body.terminator]
