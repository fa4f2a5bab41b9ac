"""Builds contractions. Ordinary ops pack the weights: constants fold, and others get a kernel."""

from __future__ import annotations

from dataclasses import astuple

from piragua.backends.native import tiles
from piragua.backends.native.target import Dot, Target
from piragua.ir import TensorType
from piragua.ir.dims import ceil_div, product
from piragua.ops.primitives.movement import pad_axis
from piragua.passes.rules import private_op
from piragua.passes.typical import typical
from piragua.tracing import Tensor

_FEW_ROWS = 3  # Serves an unknown batch well, be it one or many.
_SMALL_DEPTH = 64
_ROWS_WORTH_PACKING = 64


def contract(a: Tensor, b: Tensor, outer: int, target: Target, dot: Dot | None = None) -> Tensor:
    """[*batch, *rows, G, *depth] x [*batch, G, K, N] -> [*batch, *rows, G * N].

    `outer` counts the batch and row axes.
    """
    batch, (groups, depth, columns) = b.rank - 3, b.shape[-3:]
    rows = product(a.shape[batch:outer])
    height = rows if isinstance(rows, int) else max(typical(rows), _FEW_ROWS)
    pack, dtype = (dot.pack, dot.sum) if dot else (1, a.dtype)
    is_packed = bool(dot) or b.constant is not None or not isinstance(columns, int)
    is_packed = is_packed or height > _ROWS_WORTH_PACKING or _contiguous_run(b) != columns
    run = max(_contiguous_run(a) // pack, 1) if is_packed else 1
    # Without a fused multiply-add, a product needs a register too.
    spare = 2 if target.name == "sse2" or (dot and not dot.accumulates) else 1
    sizes = height, typical(columns), typical(depth) // pack, run
    tile = tiles.choose_tile(*sizes, target.lanes_of(dtype), target.registers - spare)
    # A kernel has no masks, so an unknown width is computed to the end of its last panel.
    width = columns if isinstance(columns, int) else ceil_div(columns, tile.columns) * tile.columns
    y = private_op(
        "native.contract",
        [a, _panels(b, tile.columns, tile.fold * pack) if is_packed else b.unsqueeze(-3)],
        TensorType(dtype, (*a.shape[:outer], groups * width)),
        batch=batch,
        outer=outer,
        columns=width,
        tile=astuple(tile),
        packed=is_packed,
        dot="" if dot is None else "integer" if dot is target.integer_dot else "bfloat16",
    )
    y = (
        y.reshape((*a.shape[:outer], groups, width)).narrow(-1, 0, columns)
        if width != columns
        else y
    )
    return y.reshape((*a.shape[:outer], groups * columns))


def _panels(b: Tensor, width: int, together: int) -> Tensor:
    """[..., K, N] -> [..., panels, K / together, width * together]."""
    depth, columns = b.shape[-2:]
    panels = ceil_div(columns, width)
    padded = pad_axis(b, b.rank - 1, 0, panels * width - columns)
    split = padded.reshape((*b.shape[:-2], depth // together, together, panels, width))
    packed = split.moveaxis(-3, -1).moveaxis(-3, -4)
    packed = packed.reshape((*packed.shape[:-2], width * together))
    # Padding has copied it once, which is enough while its rows stay in the cache.
    if b.constant is None and (padded is b or typical(depth) > _SMALL_DEPTH):
        return private_op("native.copy", [packed], packed.type.with_shape(packed.shape))
    return packed


def _contiguous_run(x: Tensor) -> int:
    """The size of the last axis, unless a transpose has spread it out."""
    value = x.value
    while (op := value.producer) and op.name in ("prim.reshape", "prim.patches", "transpose"):
        if op.name == "transpose" and op.attrs["perm"][-1] != value.type.rank - 1:
            return 1
        value = op.inputs[0]
    return size if isinstance(size := x.shape[-1], int) and size else 1
