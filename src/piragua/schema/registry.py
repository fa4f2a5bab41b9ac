"""Every known op: its `OpInfo`, its rules and its legacy translation."""

from __future__ import annotations

import difflib
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from piragua.errors import DefinitionError, PiraguaError
from piragua.schema.grammar import parse_entries
from piragua.schema.info import OpInfo

T = TypeVar("T")

_infos: dict[str, OpInfo] = {}
_rules: dict[str, type] = {}
_by_legacy_name: dict[str, OpInfo] = {}
_unloaded: dict[Callable[[], None], frozenset[str]] = {}
_loading = threading.RLock()
_translations: dict[str, Callable[..., Any]] = {}


def define(text: str, file: str) -> list[str]:
    """Register the entries of one YAML document, and return their names."""
    entries = list(parse_entries(text, file))
    _by_legacy_name.update({info.name: info for info in entries if info.is_legacy})
    infos = {info.name: info for info in entries if not info.is_legacy}
    for name, info in infos.items():
        if name in _infos:
            raise DefinitionError(f"{info.where}: {name} is defined at {_infos[name].where} too")
    for name, info in infos.items():
        _infos[name] = _with_grad_semantics(info, infos.get(info.backward))
        if info.compat:
            _by_legacy_name.setdefault(info.compat.op, _infos[name])
    return list(infos)


def defer(names: Iterable[str], load: Callable[[], None]) -> None:
    """Call `load` when one of these PIR or legacy names is first looked up: start-up counts."""
    _unloaded[load] = frozenset(names)


def _load(name: str | None = None) -> None:
    with _loading:
        for load, names in list(_unloaded.items()):
            if (name is None or name in names) and _unloaded.pop(load, None) is not None:
                load()


def _with_grad_semantics(info: OpInfo, backward: OpInfo | None) -> OpInfo:
    if "Primitive" in info.traits:
        return replace(info, differentiable=frozenset(port.name for port in info.tensors))
    if backward is None or backward.forward is None:
        return info
    graded = {port.name[: -len("_grad")] for port in backward.outputs}
    pairs = zip(info.tensors, backward.forward[1].inputs, strict=True)
    names = {own.name for own, theirs in pairs if theirs.name in graded}
    return replace(info, differentiable=frozenset(names | graded & {a.name for a in info.attrs}))


def find(name: str) -> OpInfo | None:
    with _loading:  # Another thread may have defined the op, and not yet its rules.
        if name not in _infos:
            _load(name)
        return _infos.get(name)


def op_info(name: str) -> OpInfo:
    """The definition of an op, by its PIR name."""
    info = find(name)
    if info is None:
        close = difflib.get_close_matches(name, op_names(), n=1)
        raise PiraguaError(f"there is no op {name!r}" + "".join(f"; try {c!r}" for c in close))
    return info


def op_names() -> list[str]:
    _load()
    return sorted(_infos)


def rules(*names: str) -> Callable[[type[T]], type[T]]:
    """Class decorator: the class's functions are the rules of the named ops."""

    def register(cls: type[T]) -> type[T]:
        for name in names:
            _rules[op_info(name).name] = cls
        return cls

    return register


def rule(name: str, kind: str) -> Any:
    """One of an op's rules (`infer`, `reference`, `decompose`, ...), or None."""
    return getattr(_rules.get(name), kind, None)


def translates(*legacy_names: str) -> Callable[[T], T]:
    """Decorator: the function translates these legacy ops, which no compat map can."""

    def register(function: Any) -> Any:
        _translations.update(dict.fromkeys(legacy_names, function))
        return function

    return register


def translation(legacy_name: str) -> Callable[..., Any] | None:
    _load(legacy_name)
    return _translations.get(legacy_name)


def find_legacy(legacy_name: str) -> OpInfo | None:
    """The `legacy_op` entry of this name, or else the op whose compat entry has it."""
    _load(legacy_name)
    return _by_legacy_name.get(legacy_name)
