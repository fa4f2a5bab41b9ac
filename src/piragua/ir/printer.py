"""IR -> text. `parser` reads it back."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from piragua.ir.core import Block, Function, Operation, Slot, Value
from piragua.ir.dims import Condition, Expr
from piragua.ir.types import DTYPES, Array, TensorType, is_float

_MAX_LISTED_ELEMENTS = 16


def encode_array(array: Array) -> str:
    return base64.b64encode(array.tobytes()).decode()


def to_text(function: Function, encode: Callable[[Array], str] = encode_array) -> str:
    """`encode` spells large constants; only the default can be parsed back."""
    printer = _Printer(encode)
    printer.block(function.body, f"func @{_quoted(function.name)}", "")
    return "\n".join(printer.lines) + "\n"


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name, re.ASCII) else json.dumps(name)


class _Printer:
    def __init__(self, encode: Callable[[Array], str]) -> None:
        self.encode = encode
        self.lines: list[str] = []
        self.names: dict[Value, str] = {}
        self.taken: set[str] = set()
        self.symbols: dict[str, int] = {}

    def block(self, block: Block, head: str, indent: str) -> None:
        args = ", ".join(f"{self.value(arg)}: {self.dims(arg.type)}" for arg in block.args)
        self.lines.append(f"{indent}{head}({args}) {{")
        for op in block:
            self.lines.append(f"{indent}  {self.op(op)}".rstrip())
            for region in op.regions:
                self.block(region, "^", indent + "  ")
        self.lines.append(f"{indent}}}")

    def op(self, op: Operation) -> str:
        operands = self.slots(op.operands, self.value)
        if op.name == "return":
            return f"return {operands}"
        text = f"{op.name}({operands})"
        if op.attrs:
            text += " {" + ", ".join(f"{k}={self.attr(v)}" for k, v in op.attrs.items()) + "}"
        if op.outputs:
            types = self.slots(op.results, lambda value: self.dims(value.type))
            text = f"{self.slots(op.results, self.value)} = {text} : {types}"
        return f"{text} !{op.origin.role}" if op.origin.role else text

    def slots(self, slots: Iterable[Slot], show: Callable[[Value], str]) -> str:
        parts = [
            f"[{', '.join(map(show, slot))}]"
            if isinstance(slot, tuple)
            else ("_" if slot is None else show(slot))
            for slot in slots
        ]
        while parts and parts[-1] == "_":
            parts.pop()
        return ", ".join(parts)

    def value(self, value: Value) -> str:
        if value not in self.names:
            name, serial = value.name, len(self.names)
            while not name or name in self.taken:
                name, serial = f"{value.name}{'.' if value.name else ''}{serial}", serial + 1
            self.taken.add(name)
            self.names[value] = "%" + _quoted(name)
        return self.names[value]

    def dims(self, item: TensorType | Expr | Condition) -> str:
        """Renumbers the compiler's symbols, so that equal functions print equally."""

        def renumber(match: re.Match[str]) -> str:
            return f"{match[1]}{self.symbols.setdefault(match[0], len(self.symbols))}"

        return re.sub(r"\b(_[nv])\d+", renumber, str(item))

    def attr(self, value: Any) -> str:
        match value:
            case None:
                return "none"
            case bool() | str():
                return json.dumps(value)
            case int() | float():
                return repr(value)
            case complex():
                return f"complex({value.real!r},{value.imag!r})"
            case tuple():
                return f"[{','.join(map(self.attr, value))}]"
            case np.dtype():
                return DTYPES.key_of(value)
            case Expr() | Condition():
                return self.dims(value)
            case np.ndarray():
                if value.size > _MAX_LISTED_ELEMENTS:
                    return f"{TensorType.of(value)}({json.dumps(self.encode(value))})"
                items = value.astype(float) if is_float(value.dtype) else value
                return f"{TensorType.of(value)}({self.attr(tuple(items.ravel().tolist()))})"
        raise TypeError(f"{value!r} is not an attribute")
