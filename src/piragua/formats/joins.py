"""Where control flow joins, a variable needs one form on both paths.

Files do not see to that: on one path it may be unset, an array that has no element type yet, or a
one-element stand-in of any type, which Paddle's exporter puts for an unbound Python name.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import TypeAlias

from piragua.errors import InferError
from piragua.formats.arrays import TensorArray, differing_axes
from piragua.ir import DType, Shape
from piragua.ir.dims import Atom, symbols_in
from piragua.tracing import Tensor, full

Content: TypeAlias = Tensor | TensorArray | None


@dataclass(frozen=True)
class Form:
    """`shape` is that of the tensor, or of an array's elements; `ragged` is None for a tensor."""

    dtype: DType
    shape: Shape
    ragged: frozenset[int] | None = None


def form_of(content: Content) -> Form | None:
    if isinstance(content, Tensor):
        return Form(content.dtype, content.shape)
    if content is None or content.data is None:
        return None
    return Form(content.data.dtype, content.data.shape[1:], content.ragged)


def common_form(a: Content, b: Content, visible: Set[Atom]) -> Form | None:
    """Its shape, which only serves to make stand-ins, has `visible` symbols alone."""
    form, other = form_of(a), form_of(b)
    if form is None or other is None:
        form = form or other
    elif _kind(form) != _kind(other):
        if not (_is_stand_in(a) or _is_stand_in(b)):
            raise InferError(f"a variable must keep its element type and rank, got {a} and {b}")
        if _is_stand_in(a) and (a.constant is not None or not _is_stand_in(b)):  # type: ignore[union-attr]
            form = other
    elif form.ragged is not None and other.ragged is not None:
        ragged = form.ragged | other.ragged | differing_axes(form.shape, other.shape)
        form = replace(form, ragged=ragged)
    if form is None:
        return None
    hidden = {axis for axis, size in enumerate(form.shape) if not symbols_in(size) <= visible}
    shape = tuple(1 if axis in hidden else size for axis, size in enumerate(form.shape))
    return Form(form.dtype, shape, None if form.ragged is None else form.ragged | hidden)


def has_form(content: Content, form: Form | None) -> bool:
    own = form_of(content)
    if own is None or form is None:
        return own is form
    return _kind(own) == _kind(form) and own.ragged == form.ragged


def conformed(content: Content, form: Form | None) -> Content:
    if form is None or has_form(content, form):
        return content
    if form.ragged is not None:
        if not isinstance(content, TensorArray) or content.data is None:
            content = TensorArray(full((0, *form.shape), 0, form.dtype))
        return content.loosened(form.ragged)
    return full(form.shape, content.reshape(()) if isinstance(content, Tensor) else 0, form.dtype)


def parts(content: Content) -> list[Tensor]:
    """The tensors that carry it through an `if` or a `while`."""
    tensors = [content.data, content.sizes] if isinstance(content, TensorArray) else [content]
    return [x for x in tensors if x is not None]


def rebuilt(like: Content, tensors: Iterator[Tensor]) -> Content:
    """The inverse of `parts`; it takes from `tensors` as many as it needs."""
    if not isinstance(like, TensorArray):
        return None if like is None else next(tensors)
    data, sizes = (None if x is None else next(tensors) for x in (like.data, like.sizes))
    return TensorArray(data, sizes, like.ragged)


def _kind(form: Form) -> tuple[DType, int, bool]:
    return form.dtype, len(form.shape), form.ragged is None


def _is_stand_in(content: Content) -> bool:
    return isinstance(content, Tensor) and content.size == 1
