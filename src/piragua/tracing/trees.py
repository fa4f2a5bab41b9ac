"""Values nested in lists, tuples and dicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from piragua.errors import InputError


def map_leaves(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """`tree` with `function` of each leaf, and of what `others` hold in the same place."""
    if isinstance(tree, Mapping):
        for other in others:
            if not isinstance(other, Mapping) or other.keys() != tree.keys():
                raise InputError(f"expected a dict of {list(tree)}, got {_outline(other)}")
        return {k: map_leaves(function, v, *(o[k] for o in others)) for k, v in tree.items()}
    if not isinstance(tree, list | tuple):
        return function(tree, *others)
    for other in others:
        if not isinstance(other, list | tuple) or len(other) != len(tree):
            raise InputError(f"expected {len(tree)} items, got {_outline(other)}")
    items = [map_leaves(function, *parts) for parts in zip(tree, *others, strict=True)]
    return maker(tree)(items)


def maker(sequence: list[Any] | tuple[Any, ...]) -> Callable[[list[Any]], Any]:
    """What builds a sequence of the same kind, a named tuple too."""
    make: Callable[[list[Any]], Any] = getattr(sequence, "_make", type(sequence))
    return make


def leaves_of(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(leaves.append, tree)
    return leaves


def _outline(tree: Any) -> str:
    if isinstance(tree, Mapping):
        return f"a dict of {list(tree)}"
    return f"{len(tree)} items" if isinstance(tree, list | tuple) else type(tree).__name__
