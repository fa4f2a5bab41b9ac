"""What is written about ops, generated from their definitions: docstrings, reference and stubs."""

from __future__ import annotations

import inspect
import keyword
from collections.abc import Iterator
from typing import Any

import numpy as np

from piragua.schema import registry
from piragua.schema.attributes import element_type, is_list_type
from piragua.schema.info import REQUIRED, Attribute, OpInfo, Port

_PYTHON_TYPES = {
    "bool": "builtins.bool",
    "int": "_Dim",
    "int64_t": "_Dim",
    "float": "builtins.float",
    "double": "builtins.float",
    "Scalar": "builtins.complex | _Dim",
    "DataType": "_DTypeLike",
}
_STUB_HEAD = '''\
# mypy: disable-error-code="overload-overlap"
"""The operators. Generated from their definitions by `piragua.schema.describe.stub`."""

import builtins
from collections.abc import Sequence as _Sequence
from typing import Any as _Any, overload as _overload

from numpy.typing import ArrayLike as _ArrayLike, DTypeLike as _DTypeLike

from piragua.ir import Array as _Array, Dim as _Dim
from piragua.tracing import Tensor as _Tensor

def __getattr__(name: builtins.str) -> _Any: ...
'''


def public_names() -> list[str]:
    """The ops of `pg.ops`, without the gradient ops."""
    names = (name for name in registry.op_names() if "." not in name)
    return [name for name in names if not registry.op_info(name).forward]


def signature(info: OpInfo) -> inspect.Signature:
    """Python has no required argument after an optional one, so those show `REQUIRED`."""
    parameters: list[inspect.Parameter] = []
    defaults = [(port.name, None if port.optional else REQUIRED) for port in info.tensors]
    for name, default in defaults + [(attr.name, attr.default) for attr in info.attrs]:
        if default is REQUIRED and all(p.default is p.empty for p in parameters):
            default = inspect.Parameter.empty
        parameters.append(
            inspect.Parameter(
                name + "_" * keyword.iskeyword(name),
                inspect.Parameter.POSITIONAL_OR_KEYWORD,
                default=default.name if isinstance(default, np.dtype) else default,
            )
        )
    return inspect.Signature(parameters)


def summary(info: OpInfo) -> str:
    """The docstring of the op's rules."""
    if (rules := registry.rules_of(info.name)) and rules.__doc__:
        return inspect.cleandoc(rules.__doc__)
    return f"The gradient of {info.forward[0]}." if info.forward else ""


def headline(info: OpInfo) -> str:
    visible = [port.name for port in info.outputs if not port.intermediate]
    return f"{info.name}{signature(info)} -> {', '.join(visible) or 'nothing'}"


def reference(info: OpInfo) -> str:
    """One op's page: signature, arguments, gradients, legacy names and backends."""
    paragraphs = [headline(info), summary(info), _table(info), "\n".join(_facts(info))]
    return "\n\n".join(filter(None, paragraphs))


def _table(info: OpInfo) -> str:
    compat = info.compat
    legacy = {**compat.inputs, **compat.attrs} if compat else {}
    items: list[tuple[str, Port | Attribute, Any]] = [
        *(("input", port, legacy) for port in info.tensors),
        *(("attribute", attr, legacy) for attr in info.attrs),
        *(("output", port, compat.outputs if compat else {}) for port in info.outputs),
    ]
    rows = []
    for kind, item, renames in items:
        notes = [flag for flag in ("optional", "intermediate") if getattr(item, flag, False)]
        notes += ["may be a tensor"] * getattr(item, "mutable", False)
        notes += ["has a gradient"] * (kind != "output" and item.name in info.differentiable)
        notes += [f"legacy {renames[item.name]}"] if item.name in renames else []
        rows.append((kind, item.name, item.type, ", ".join(notes)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows)


def _facts(info: OpInfo) -> Iterator[str]:
    if info.compat:
        yield f"Legacy op: {info.compat.op}"
    if info.inplace and not info.name.endswith("_"):
        yield f"In place: {info.name}_"
    orders, lower = [], info
    while (higher := registry.find(lower.backward)) and higher.name not in orders:
        orders.append((lower := higher).name)
    if orders:
        yield f"Gradient ops: {', '.join(orders)}"
    if any(registry.rule(info.name, kind) for kind in ("scalar", "element", "kernel")):
        how = "its own code"
    else:
        how = "decomposed" if registry.rule(info.name, "decompose") else "a host call to NumPy"
    yield f"Backends: native ({how}), reference"


def stub() -> str:
    """The text of `piragua/ops/__init__.pyi`, for every op that is registered now."""
    infos = [registry.op_info(name) for name in registry.op_names() if "." not in name]
    named = [(info.name, info) for info in infos]
    named += [(f"{i.name}_", i) for i in infos if i.inplace and not i.name.endswith("_")]
    kept = sorted(dict(reversed(named)).items())
    return _STUB_HEAD + "".join(_stub_of(*pair) for pair in kept if not keyword.iskeyword(pair[0]))


def _stub_of(name: str, info: OpInfo) -> str:
    """Arrays give arrays, and traced tensors give traced tensors."""
    text = f"\n    {reference(info)!r}\n"
    if not info.tensors:
        return f"def {name}{_typed(info, '', '_Any')}:{text}"
    forms = ("_ArrayLike", "_Array"), ("_Tensor | _ArrayLike", "_Tensor")
    return "".join(f"@_overload\ndef {name}{_typed(info, *form)}:{text}" for form in forms)


def _typed(info: OpInfo, operand: str, result: str) -> str:
    types = [
        (f"_Sequence[{operand}]" if port.is_list else operand) + " | None" * port.optional
        for port in info.tensors
    ]
    for attr in info.attrs:
        type = _PYTHON_TYPES.get(element_type(attr.type), "builtins.str")
        type += " | _Tensor | _Array" * attr.mutable
        types.append(f"_Sequence[{type}] | {type}" if is_list_type(attr.type) else type)
    parameters = [
        f"{p.name}: {type}{'' if p.default is p.empty else ' = ...'}"
        for p, type in zip(signature(info).parameters.values(), types, strict=True)
    ]
    visible = [port for port in info.outputs if not port.intermediate]
    results = [f"builtins.list[{result}]" if port.is_list else result for port in visible]
    returned = results[0] if len(results) == 1 else f"builtins.tuple[{', '.join(results) or '()'}]"
    return f"({', '.join(parameters)}) -> {returned}"
