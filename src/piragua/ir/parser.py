"""Text -> IR. The grammar is what `printer` writes, plus `//` comments on lines of their own."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from piragua.errors import FormatError
from piragua.ir import dims
from piragua.ir.core import Block, Definition, Function, Operation, Origin, Value, flatten
from piragua.ir.dims import Condition, Dim
from piragua.ir.types import DTYPES, TensorType
from piragua.ir.verify import verify

T = TypeVar("T")

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_NUMBER = r"\d+(?:\.\d*)?(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"[%@](?:{_STRING}|[\w.]+)|{_STRING}|{_NUMBER}|[\w.]+|//|==|>=|\S")
_WORDS = {"none": None, "true": True, "false": False, "inf": np.inf, "nan": np.nan}


def parse(text: str, define: Callable[[str], Definition | None] = lambda name: None) -> Function:
    """`define` looks up an op's definition by name."""
    parser = _Parser(text, define)
    try:
        function = parser.function()
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise FormatError(f"IR text, line {parser.line}: {error}") from None
    verify(function)
    return function


def _unquoted(token: str) -> str:
    return str(json.loads(token)) if token.startswith('"') else token


class _Parser:
    def __init__(self, text: str, define: Callable[[str], Definition | None]) -> None:
        self.define = define
        self.tokens: list[tuple[str, int]] = [
            (token, number)
            for number, line in enumerate(text.splitlines(), 1)
            if not line.lstrip().startswith("//")
            for token in _TOKEN.findall(line)
        ][::-1]
        self.line = 1
        self.values: dict[str, Value] = {}

    def peek(self) -> str:
        return self.tokens[-1][0] if self.tokens else ""

    def take(self) -> str:
        if not self.tokens:
            raise ValueError("the text ends too early")
        token, self.line = self.tokens.pop()
        return token

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, wanted: str) -> None:
        if (token := self.take()) != wanted:
            raise ValueError(f"expected {wanted!r}, found {token!r}")

    def separated(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def enclosed(self, brackets: str, item: Callable[[], T]) -> tuple[T, ...]:
        self.expect(brackets[0])
        items = [] if self.peek() == brackets[1] else self.separated(item)
        self.expect(brackets[1])
        return tuple(items)

    def function(self) -> Function:
        self.expect("func")
        name = self.name("@")
        function = Function(self.block(), name)
        if self.tokens:
            raise ValueError(f"expected the end of the text, found {self.take()!r}")
        return function

    def block(self) -> Block:
        block = Block()

        def argument() -> None:
            name = self.name()
            self.expect(":")
            self.bind(name, block.add_arg(self.type()))

        self.enclosed("()", argument)
        self.expect("{")
        while not self.accept("return"):
            block.insert(self.op())
        block.finish([] if self.peek() == "}" else self.separated(self.use))
        self.expect("}")
        return block

    def op(self) -> Operation:
        names = []
        if self.peek() in ("_", "[") or self.peek().startswith("%"):
            names = self.separated(lambda: self.slot(self.name))
            self.expect("=")
        name = self.take()
        operands = self.enclosed("()", lambda: self.slot(self.use))
        attrs = dict(self.enclosed("{}", self.named_attr)) if self.peek() == "{" else {}
        types = self.separated(lambda: self.slot(self.type)) if self.accept(":") else []
        origin = Origin(f"line {self.line}", role=self.take() if self.accept("!") else "")
        regions = []
        while self.accept("^"):
            regions.append(self.block())
        if name == "prim.constant" and types == [TensorType.of(np.asarray(attrs.get("value")))]:
            types = [TensorType.of(attrs["value"])]
        op = Operation(name, operands, types, attrs, regions, origin, self.define(name))
        if len(flatten(names)) != len(op.outputs):
            raise ValueError(f"{name} needs one type for each result")
        if op.definition is not None:
            op.definition.check(op)
        for result_name, value in zip(flatten(names), op.outputs, strict=True):
            self.bind(result_name, value)
        return op

    def slot(self, item: Callable[[], T]) -> T | tuple[T, ...] | None:
        if self.accept("_"):
            return None
        return self.enclosed("[]", item) if self.peek() == "[" else item()

    def name(self, sigil: str = "%") -> str:
        token = self.take()
        if not token.startswith(sigil):
            raise ValueError(f"expected a name that starts with {sigil}, found {token!r}")
        return _unquoted(token[1:])

    def bind(self, name: str, value: Value) -> None:
        if self.values.setdefault(name, value) is not value:
            raise ValueError(f"%{name} is defined twice")
        value.name = name

    def use(self) -> Value:
        if (name := self.name()) not in self.values:
            raise ValueError(f"%{name} is not defined")
        return self.values[name]

    def type(self) -> TensorType:
        if (name := self.take()) not in DTYPES:
            raise ValueError(f"expected an element type, found {name!r}")
        return self.type_of(name)

    def type_of(self, dtype: str) -> TensorType:
        type = TensorType(DTYPES[dtype], self.enclosed("[]", self.size))
        if self.accept("lod"):
            type = type.with_lod(self.enclosed("[]", lambda: dims.symbol(self.take())))
        if self.accept("="):
            items = self.enclosed("[]", lambda: None if self.accept("?") else self.sum())
            shape: Any = type.shape
            type = type.with_content(np.array(items, object).reshape(shape))
        return type

    def size(self) -> Dim:
        size = self.sum()
        if not isinstance(size, int | dims.Expr) or dims.proven(size < 0):
            raise ValueError(f"{size} is not a size")
        return size

    def named_attr(self) -> tuple[str, Any]:
        name = self.take()
        self.expect("=")
        return name, self.attr()

    def attr(self) -> Any:
        if self.peek() == "[":
            return self.enclosed("[]", self.attr)
        if self.peek().startswith('"'):
            return _unquoted(self.take())
        if self.peek() in DTYPES:
            dtype = self.take()
            return self.array(self.type_of(dtype)) if self.peek() == "[" else DTYPES[dtype]
        value = self.sum()
        if self.peek() in ("==", ">="):
            return Condition(exact=self.take() == "==", slack=value - self.sum())
        return value

    def array(self, type: TensorType) -> Any:
        (data,) = self.enclosed("()", self.attr)
        shape: Any = type.shape
        if isinstance(data, str):
            return np.frombuffer(base64.b64decode(data), type.dtype).reshape(shape)
        return np.array(data, type.dtype).reshape(shape)

    def sum(self) -> Any:
        value = -self.term() if self.accept("-") else self.term()
        while self.peek() in ("+", "-"):
            value = value + self.term() if self.take() == "+" else value - self.term()
        return value

    def term(self) -> Any:
        value = self.factor()
        while self.peek() in ("*", "//"):
            multiply = self.take() == "*"
            value = value * self.factor() if multiply else dims.floor_div(value, self.factor())
        return value

    def factor(self) -> Any:
        if self.peek() == "(":
            (value,) = self.enclosed("()", self.sum)
            return value
        token = self.take()
        functions: dict[str, Any] = {"min": dims.minimum, "max": dims.maximum, "complex": complex}
        if token in functions:
            return functions[token](*self.enclosed("()", self.sum))
        if token in _WORDS:
            return _WORDS[token]
        if token.isidentifier():
            return dims.symbol(token)
        return int(token) if token.isdigit() else float(token)
