"""Every known op: its `OpInfo`, its rules and its legacy translation."""

from __future__ import annotations

import difflib
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from piragua.errors import DefinitionError, PiraguaError
from piragua.schema import backward
from piragua.schema.grammar import Addition, parse_entries
from piragua.schema.info import Compat, OneDNN, OpInfo

T = TypeVar("T")
Derivation: TypeAlias = Callable[[OpInfo], Callable[..., Any] | None]

# An op's parts may come from several files, in any order. `_link` joins them into `_infos`.
_declared: dict[str, OpInfo] = {}
_compats: dict[str, Compat] = {}
_onednn: dict[str, OneDNN] = {}
_rules: dict[str, type] = {}
_infos: dict[str, OpInfo] = {}
_by_legacy_name: dict[str, OpInfo] = {}
_unloaded: dict[Callable[[], None], frozenset[str]] = {}
_loading = threading.RLock()
_translations: dict[str, Callable[..., Any]] = {}
_packages: list[Any] | None = None
_derivations: dict[str, list[Derivation]] = {}


def define(text: str, file: str) -> list[str]:
    """Register the entries of one YAML document, and return the names of its ops."""
    return register(list(parse_entries(text, file)))


def register(entries: Sequence[OpInfo | Addition]) -> list[str]:
    with _loading:
        infos: dict[str, OpInfo] = {}
        for info in entries:
            if isinstance(info, OpInfo) and not info.is_legacy:
                if other := infos.get(info.name, _declared.get(info.name)):
                    message = f"{info.name} is defined at {other.where} too; choose another name"
                    raise DefinitionError(f"{info.where}: {message}")
                infos[info.name] = info
        _declared.update(infos)
        for entry in entries:
            if isinstance(entry, Addition):
                _add(entry.name, entry.content)
            elif entry.is_legacy:
                _by_legacy_name[entry.name] = entry
            elif entry.compat:
                _add(entry.name, entry.compat)
        forwards = [info.forward[0] for info in infos.values() if info.forward]
        for name in dict.fromkeys([*(entry.name for entry in entries), *forwards]):
            if name in _declared:
                _link(name)
        return list(infos)


def _add(name: str, content: Compat | OneDNN) -> None:
    if isinstance(content, OneDNN):
        _onednn[name] = content
    else:
        _compats[name] = _compats[name].merged(content) if name in _compats else content


def _link(name: str) -> None:
    info = _declared[name]
    if info.forward and info.forward[0] in _declared and name not in _compats:
        forward = _infos.get(info.forward[0], _declared[info.forward[0]])
        info = _with_compat(info, backward.shared_compat(info, forward))
    else:
        info = _with_compat(info, _compats.get(name))
    grad_op = _declared.get(info.backward)
    if not info.backward and not info.forward and _is_derivable(info):
        grad_op = _declared.get(f"{name}_grad") or backward.made_backward(info)
        info = replace(info, backward=grad_op.name)
    differentiable = backward.differentiable(info, grad_op)
    _publish(replace(info, differentiable=differentiable, onednn=_onednn.get(name)))
    if grad_op and grad_op.name not in _declared:
        grad_op = replace(grad_op, differentiable=backward.differentiable(grad_op, None))
        _publish(_with_compat(grad_op, backward.shared_compat(grad_op, info)))
    elif grad_op and grad_op.name in _infos and grad_op.forward and grad_op.forward[0] == name:
        _link(grad_op.name)


def _is_derivable(info: OpInfo) -> bool:
    stated = any(hasattr(_rules.get(info.name), kind) for kind in ("decompose", "vjp"))
    return bool(stated or info.invoke) and backward.may_have_gradient(info)


def _with_compat(info: OpInfo, compat: Compat | None) -> OpInfo:
    mutable = [name for name, slots in compat.tensors.items() if slots.mutable] if compat else []
    attrs = (replace(attr, mutable=True) if attr.name in mutable else attr for attr in info.attrs)
    return replace(info, attrs=tuple(attrs), compat=compat)


def _publish(info: OpInfo) -> None:
    _infos[info.name] = info
    if info.compat:
        holder = _by_legacy_name.get(info.compat.op, info)
        if holder.name == info.name and not holder.is_legacy:
            _by_legacy_name[info.compat.op] = info


def defer(names: Iterable[str], load: Callable[[], None]) -> None:
    """Call `load` when one of these PIR or legacy names is first looked up: start-up counts."""
    _unloaded[load] = frozenset(names)


def _load(name: str | None = None) -> None:
    """A family also holds its ops' in-place forms and gradient ops, declared or not."""
    wanted = {name, re.sub(r"(_grad)*_?$", "", name or "")}
    with _loading:
        for load, names in list(_unloaded.items()):
            if (name is None or wanted & names) and _unloaded.pop(load, None) is not None:
                load()


def _load_packages() -> None:
    """Import what installed packages list under the entry point `piragua.ops`.

    Reading their metadata is slow, so it waits until a name is not found.
    """
    global _packages
    with _loading:
        if _packages is None:
            from importlib.metadata import entry_points

            _packages = list(entry_points(group="piragua.ops"))
        while _packages:
            package = _packages.pop()
            try:
                if callable(loaded := package.load()):
                    loaded()
            except (ImportError, AttributeError) as error:
                message = f"the ops of {package.name} ({package.value}) do not load: {error}"
                raise DefinitionError(message) from error


def find(name: str) -> OpInfo | None:
    with _loading:  # Another thread may have defined the op, and not yet its rules.
        if name and name not in _infos:
            _load(name)
            if name.removesuffix("_") not in _infos and name not in _infos:
                _load_packages()
        return _infos.get(name)


def declared(name: str) -> OpInfo | None:
    """An op's own entry, as it was written."""
    _load(name)
    return _declared.get(name)


def op_info(name: str) -> OpInfo:
    """The definition of an op, by its PIR name."""
    info = find(name)
    if info is None and (pure := find(name.removesuffix("_"))) and pure.inplace:
        return replace(pure, writes_inputs=True)
    if info is None:
        close = difflib.get_close_matches(name, op_names(), n=1)
        raise PiraguaError(f"there is no op {name!r}" + "".join(f"; try {c!r}" for c in close))
    return info


def op_names() -> list[str]:
    _load()
    _load_packages()
    return sorted(_infos)


def onednn_names() -> list[str]:
    return list(_onednn)


def legacy_names() -> list[str]:
    _load()
    return sorted(_by_legacy_name)


def rules(*names: str) -> Callable[[type[T]], type[T]]:
    """Class decorator: the class's functions are the rules of the named ops."""

    def register(cls: type[T]) -> type[T]:
        with _loading:
            for name in (op_info(name).name for name in names):
                _rules[name] = cls
                if name in _declared and not _infos[name].backward:
                    _link(name)
        return cls

    return register


def outside_ops() -> set[str]:
    """The ops whose entry or rules do not come with Piragua."""
    package = str(Path(__file__).parents[1])
    with _loading:
        defined = {name for name, info in _infos.items() if not info.where.startswith(package)}
        return defined | {
            n for n, cls in _rules.items() if not cls.__module__.startswith("piragua.")
        }


def rules_of(name: str) -> type | None:
    return _rules.get(name)


def rule(name: str, kind: str) -> Any:
    """One of an op's rules (`infer`, `reference`, `decompose`, ...), stated or derived; or None."""
    if name not in _infos:
        _load(name)
    found = getattr(_rules.get(name), kind, None)
    if found is None and kind in _derivations and name in _infos:
        for derive in _derivations[kind]:
            found = found or derive(_infos[name])
    return found


def derives(kind: str) -> Callable[[Derivation], Derivation]:
    """Decorator: for an op that states no rule of this kind, the function may make one."""

    def register(derivation: Derivation) -> Derivation:
        _derivations.setdefault(kind, []).append(derivation)
        return derivation

    return register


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
    if legacy_name not in _by_legacy_name and legacy_name not in _translations:
        _load_packages()
    return _by_legacy_name.get(legacy_name)
