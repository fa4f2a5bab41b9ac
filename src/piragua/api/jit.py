"""Python functions that compile themselves when they are called."""

from __future__ import annotations

import functools
import operator
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from piragua.api.model import compile
from piragua.api.program import Program
from piragua.api.trace import Spec, trace
from piragua.errors import InputError
from piragua.ir import Array, Expr
from piragua.tracing import Tensor, as_tensor
from piragua.tracing.builder import active
from piragua.tracing.trees import maker, map_leaves

_MAX_VARIANTS = 64
_ARRAYS = (np.ndarray, np.generic)

Assemble = Callable[[Sequence[Array]], Any]


class _Variant(NamedTuple):
    run: Callable[[Sequence[Array]], list[Array]]
    assemble: Assemble


class Jitted:
    """One compilation per set of array types and static arguments."""

    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._options = function, options
        self._variants: dict[Hashable, _Variant] = {}
        self._compiling = threading.Lock()

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if active() is not None:
            return self._inline(args, keywords)
        arrays: list[Array] = []
        signature: list[Any] = []
        _split((args, keywords) if keywords else args, arrays, signature)
        key = (bool(keywords), *signature)
        try:
            variant = self._variants.get(key)
        except TypeError as error:
            raise InputError(f"an argument must be an array or else hashable: {error}") from None
        run, assemble = variant or self._compile(key, args, keywords)
        return assemble(run(arrays))

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., Any]:
        return self if instance is None else functools.partial(self, instance)

    def trace(self, *args: Any, **keywords: Any) -> Program:
        """The program that these arguments run. Its inputs are their arrays, in order."""
        return self._trace(args, keywords)[0]

    def _inline(self, args: Any, keywords: Any) -> Any:
        def traced(leaf: Any) -> Any:
            if not isinstance(leaf, _ARRAYS):
                return leaf
            x = as_tensor(leaf)
            x.stop_gradient = False
            return x

        return self._function(*map_leaves(traced, args), **map_leaves(traced, keywords))

    def _compile(self, key: Hashable, args: Any, keywords: Any) -> _Variant:
        with self._compiling:
            if key not in self._variants:
                program, assemble = self._trace(args, keywords)
                model = compile(program, **self._options)
                if len(self._variants) >= _MAX_VARIANTS:
                    del self._variants[next(iter(self._variants))]
                # The key has settled the types, so only LoD needs the model's own handling.
                has_lod = any(value.type.lod for value in program.inputs + program.outputs)
                run = (lambda arrays: model(*arrays)) if has_lod else model.executable
                self._variants[key] = _Variant(run, assemble)
            return self._variants[key]

    def _trace(self, args: Any, keywords: Any) -> tuple[Program, Assemble]:
        arrays: list[Array] = []
        _split((args, keywords), arrays, [])
        assemblers: list[Assemble] = []

        def flat(*tensors: Tensor) -> list[Any]:
            given = iter(tensors)
            positional, named = map_leaves(
                lambda leaf: next(given) if isinstance(leaf, _ARRAYS) else leaf, (args, keywords)
            )
            results: list[Any] = []
            assemblers.append(_assembler(self._function(*positional, **named), results))
            return results

        return trace(flat, *map(Spec.of, arrays)), assemblers[0]


def jit(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Trace and compile `function` when it is called; `options` are those of `pg.compile`.

    Arrays, in any nesting of lists, tuples and dicts, are its inputs. All else is static: a new
    value compiles anew, so pass a number that changes as a NumPy scalar.
    """
    return functools.partial(jit, **options) if function is None else Jitted(function, options)


def _split(items: Any, arrays: list[Array], signature: list[Any]) -> None:
    """Collect the arrays, and all else that tells one call from another. Every call runs this."""
    for item in items:
        kind = type(item)
        if kind is np.ndarray:
            arrays.append(item)
            signature += item.shape, item.dtype
        elif kind is dict or isinstance(item, Mapping):
            signature += dict, tuple(item)
            _split(item.values(), arrays, signature)
        elif isinstance(item, list | tuple):
            signature += kind, len(item)
            _split(item, arrays, signature)
        elif isinstance(item, _ARRAYS):
            arrays.append(np.asanyarray(item))
            signature += (item.shape, item.dtype), len(getattr(item, "lod", ()))
        else:
            # Equality would confuse -0.0 with 0.0, and never find a NaN again.
            signature += kind, item.hex() if kind is float else item


def _assembler(tree: Any, results: list[Any]) -> Assemble:
    """Add the tensors of `tree` to `results`; return what puts their arrays in their places."""
    if isinstance(tree, Mapping):
        named = [(name, _assembler(item, results)) for name, item in tree.items()]
        return lambda arrays: {name: part(arrays) for name, part in named}
    if isinstance(tree, list | tuple):
        make, parts = maker(tree), [_assembler(item, results) for item in tree]
        return lambda arrays: make([part(arrays) for part in parts])
    if isinstance(tree, (Tensor, Expr, *_ARRAYS)):
        results.append(tree)
        return operator.itemgetter(len(results) - 1)
    return lambda arrays: tree
