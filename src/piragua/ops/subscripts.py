"""Einstein summation, as transposes, sums and matrix products."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, Shape
from piragua.ir.dims import product
from piragua.schema import rules
from piragua.tracing import Tensor, iota, ops
from piragua.tracing.samples import case, f32, f64
from piragua.tracing.shapes import broadcast_shapes, same_size

_TERM = re.compile(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*")
_FIRST_UNNAMED = 0x100  # The axes under an ellipsis get labels that no equation can hold.


def _parse(equation: str, ranks: Sequence[int]) -> tuple[list[str], str]:
    """One label per axis of each operand, and of the result."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(ranks) or not all(map(_TERM.fullmatch, [*terms, right])):
        raise InferError(f"{equation!r} is no equation for {len(ranks)} operands")
    spans = [rank - len(term.replace("...", "")) for term, rank in zip(terms, ranks, strict=True)]
    if any(span < 0 or (span and "." not in t) for span, t in zip(spans, terms, strict=True)):
        raise InferError(f"{equation!r} does not fit operands of the ranks {list(ranks)}")
    unnamed = "".join(chr(_FIRST_UNNAMED + n) for n in range(max(spans)))
    if not arrow:
        right = "..." + "".join(sorted(c for c in left if c.isalpha() and left.count(c) == 1))
    elif any(right.count(c) > 1 or c not in left for c in right.replace("...", "")):
        raise InferError(
            f"each label of the result must be new to it and in an operand: {equation!r}"
        )
    inputs = [
        t.replace("...", unnamed[len(unnamed) - n :]) for t, n in zip(terms, spans, strict=True)
    ]
    return inputs, right.replace("...", unnamed)


@dataclass(frozen=True)
class Labelled:
    x: Tensor
    labels: str

    def sizes(self, labels: str) -> Shape:
        return tuple(self.x.shape[self.labels.index(label)] for label in labels)

    def arranged(self, labels: str) -> Tensor:
        return self.x.transpose(map(self.labels.index, labels))

    def keeping(self, wanted: str) -> Labelled:
        """Repeated labels become diagonals, and those that are not wanted are summed over."""
        x, dropped = self.x, []
        for axis, label in enumerate(self.labels):
            if (first := self.labels.index(label)) != axis:
                same_size(x.shape[first], x.shape[axis], f"the sizes of the label {label}")
                x = ops.where(iota(x.shape, first) == iota(x.shape, axis), x, 0)
            if first != axis or label not in wanted:
                dropped.append(axis)
        return Labelled(
            x.sum(dropped), "".join(c for c in dict.fromkeys(self.labels) if c in wanted)
        )


def _contract(a: Labelled, b: Labelled, wanted: str) -> Labelled:
    def stretched(of: Labelled, to: Labelled) -> set[str]:
        return {c for c in of.labels if c in to.labels and of.sizes(c) == (1,) != to.sizes(c)}

    def without(of: Labelled, labels: set[str]) -> Labelled:
        return of.keeping("".join(c for c in of.labels if c not in labels))

    # An axis of size 1 that broadcasts is as good as absent.
    a, b = without(a, stretched(a, b)), without(b, stretched(b, a))
    a, b = a.keeping(wanted + b.labels), b.keeping(wanted + a.labels)
    shared = "".join(c for c in a.labels if c in b.labels)
    broadcast_shapes(a.sizes(shared), b.sizes(shared))
    batch, depth = ("".join(c for c in shared if (c in wanted) == kept) for kept in (True, False))
    rows, columns = ("".join(c for c in t.labels if c not in shared) for t in (a, b))
    left, right = a.arranged(batch + rows + depth), b.arranged(batch + depth + columns)
    row_sizes = a.sizes(rows) if rows and not batch else (product(a.sizes(rows)),)
    left = left.reshape((*a.sizes(batch), *row_sizes, product(a.sizes(depth))))
    right = right.reshape((*b.sizes(batch), product(b.sizes(depth)), product(b.sizes(columns))))
    out = left @ right if depth else left * right
    return Labelled(out.reshape(a.sizes(batch + rows) + b.sizes(columns)), batch + rows + columns)


@rules("einsum")
class Einsum:
    """NumPy's einsum. The other two results are the operands again, for `einsum_grad`."""

    samples = [
        case([f32[2, 3, 4], f32[2, 5, 4]], equation="bij,bkj->bik"),
        case([f32[2, 3, 4, 2], f32[3, 5]], equation="nchw,ck->nkhw"),
        case([f64[2, 2, 2, 3], f64[2, 2, 3, 2]], equation="...ij,...jk->...ik"),
        case([f32[2, 3, 3]], equation="bii->ib"),
        case([f32[2, 3], f32[4]], equation="ji,k->ijk"),
        case([f32[2, 3], f32[3]], equation="ij,j->"),
    ]

    def reference(x: tuple[Array, ...], *, equation: str) -> Any:
        inputs, output = _parse(equation, [array.ndim for array in x])
        number = list(dict.fromkeys("".join(inputs))).index
        pairs = zip(x, inputs, strict=True)
        operands = [item for array, labels in pairs for item in (array, list(map(number, labels)))]
        return np.einsum(*operands, list(map(number, output)), optimize=True), x, x

    def decompose(x: tuple[Tensor, ...], *, equation: str) -> Any:
        inputs, output = _parse(equation, [operand.rank for operand in x])
        result, *others = (
            Labelled(t, labels).keeping(labels) for t, labels in zip(x, inputs, strict=True)
        )
        for position, other in enumerate(others, 2):
            result = _contract(result, other, output + "".join(inputs[position:]))
        return result.keeping(output).arranged(output), x, x

    def recover(x_shape: tuple[Tensor, ...], **_: Any) -> dict[str, Any]:
        return {"x": x_shape}
