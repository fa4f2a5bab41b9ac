"""Text in, text out. Each case is also verified, and must compute the same before and after."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import parse_argv_options
from filecheck.parser import Parser, pattern_for_opts

from piragua.backends.reference import Interpreter
from piragua.ir import Module
from piragua.ir.dims import substitute, symbols_in
from piragua.ir.parser import parse
from piragua.ir.printer import to_text
from piragua.ir.verify import verify
from piragua.passes.lower import lower
from piragua.passes.pipeline import PORTABLE
from piragua.passes.typical import typical_sizes
from piragua.schema import registry

CASES = [
    pytest.param(case, id=f"{path.stem}-{re.search(r'func @(.*?)[(]', case)[1]}")
    for path in sorted(Path(__file__).parent.glob("*.pir"))
    for case in path.read_text().split("// -----")
]


def evaluate(function):
    rng = np.random.default_rng(0)
    shapes = [arg.shape for arg in function.body.args]
    sizes = dict.fromkeys(symbols_in(tuple(shapes)), 4)
    inputs = [rng.standard_normal(substitute(shape, sizes), "float32") for shape in shapes]
    return Interpreter(Module(function, {}, []))(inputs)


def matches(checks, text):
    options = parse_argv_options(["filecheck", "checks"])
    parser = Parser(options, io.StringIO(checks), *pattern_for_opts(options))
    return Matcher(options, FInput("output", text), parser).run() == 0


@pytest.mark.parametrize("case", CASES)
def test_pass(case):
    function = parse(case, registry.find)
    expected = evaluate(function)
    for name in re.search(r"// RUN: (.*)", case)[1].split():
        with typical_sizes(function):
            if name == "lower":
                function = lower(function)
            else:
                PORTABLE[name](function)
        verify(function)
    text = to_text(function)
    assert matches(case, text), text
    for found, wanted in zip(evaluate(function), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-5)


def test_a_check_can_fail():
    assert not matches("// CHECK: transpose", "func @main() {\n  return\n}\n")
