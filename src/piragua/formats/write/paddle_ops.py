"""Raises a program to the ops that Paddle has, for both of its formats."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

import piragua.ops
from piragua.formats.write.names import Names
from piragua.formats.write.paddle_limits import LIMITS
from piragua.formats.write.rewrites import flat_index, reshape_target
from piragua.formats.write.translation import Translation, Unsupported
from piragua.ir import Array, Dim, Expr, Module, Operation, Shape, TensorType, flatten, map_slots
from piragua.ir.core import Slot
from piragua.ir.dims import symbols_in, total
from piragua.ir.types import BOOL, FLOAT32, FLOAT64, INT32, INT64, is_float
from piragua.schema import Attribute, OpInfo, op_info, rule
from piragua.tracing import (
    Tensor,
    assume,
    concat,
    from_dims,
    full,
    ops,
    prim,
    while_loop,
)
from piragua.tracing.replay import Replay
from piragua.tracing.shapes import replaced

_MAX_INLINE_ELEMENTS = 64


def is_users(info: OpInfo) -> bool:
    return not info.where.startswith(str(Path(piragua.ops.__file__).parent))


def is_wide(op: Operation) -> bool:
    """Whether the op's numbers need more than a float32."""
    return any(x.dtype.itemsize >= 8 for x in op.inputs[:1] + op.outputs[:1])


def declared_shape(type: TensorType) -> list[int]:
    return [size if isinstance(size, int) else -1 for size in type.shape]


class Raising(Translation):
    """Ops that Paddle has stay as they are, with their symbolic attributes as operands."""

    def raised(self, module: Module) -> Module:
        function = self.translate(module.function, Replay())
        stored = (op.attrs["name"] for op in function.body.walk() if op.name == "builtin.parameter")
        parameters = {name: module.parameters[name] for name in stored}
        raised = replace(module, function=function, parameters=parameters)
        names = Names(function.body, module.output_names, module.parameters)
        for op in function.body.walk():
            if op.name == "prim.constant":
                _spell_constant(op, raised.parameters, names)
        return raised

    def insert(self, op: Operation) -> tuple[Slot, ...]:
        if op.name != "scan":
            return super().insert(op)
        results = tuple(x.value for x in _scan_as_while(op))
        op.erase()
        return results

    def express(self, info: OpInfo, op: Operation) -> tuple[Slot, ...]:
        if form := self.form(info):
            results: tuple[Any, ...] = self.call(form, info, op, self)
            if len(op.outputs) == 1 and results[0] not in op.inputs:
                results[0].type = op.result.type  # The same sizes, without Paddle's clamping.
            return results
        if info.name not in ("prim.constant", "builtin.parameter"):
            self.check(info, op)
            self._compute_attributes(info, op)
        return _with_unchanged_state(info, op, self.record(op))

    def form(self, info: OpInfo) -> Callable[..., Any] | None:
        return _FORMS.get(info.name)

    def check(self, info: OpInfo, op: Operation) -> None:
        """Raise `Unsupported` unless the op can be written under its own name."""
        if is_users(info) or info.forward:
            if rule(info.name, "decompose"):
                raise Unsupported
        elif any(x.dtype.kind == "u" and x.dtype.itemsize > 1 for x in op.inputs + op.outputs):
            raise Unsupported("Paddle has no unsigned integers beyond 8 bits")
        elif "." in info.name:
            raise Unsupported("Paddle has no such op")
        elif limit := LIMITS.get(info.name):
            limit(op)
        if "Random" in info.traits and op.attrs.get("seed", 0) < 0:
            op.attrs["seed"] = 0  # The loader made it up, to tell unseeded ops apart.

    def as_operand(self, info: OpInfo, attr: Attribute, tensors: list[Tensor]) -> Any:
        """The tensor, or the list of them, in which the format takes a computed attribute."""
        if not attr.mutable:
            raise Unsupported(f"{attr.name} must be known before the call")
        return tensors if len(tensors) > 1 else tensors[0]

    def _compute_attributes(self, info: OpInfo, op: Operation) -> None:
        operands = dict(zip((port.name for port in info.inputs), op.operands, strict=False))
        computed = {}
        for attr in info.attrs:
            if attr.name not in op.attrs:
                tensors = list(map(Tensor, flatten([operands[attr.name]])))
            elif symbols_in(op.attrs[attr.name]):
                tensors = [self.dims(flatten([op.attrs[attr.name]]))]
            else:
                continue
            (computed[attr.name],) = map_slots(
                attrgetter("value"), [self.as_operand(info, attr, tensors)]
            )
        op.attrs = {name: value for name, value in op.attrs.items() if name not in computed}
        op.set_operands([(operands | computed).get(port.name) for port in info.inputs])


def _with_unchanged_state(info: OpInfo, op: Operation, results: Sequence[Slot]) -> tuple[Slot, ...]:
    """Outside training Paddle leaves the results unset that would update its state in place."""
    given = dict(zip((port.name for port in info.tensors), op.operands, strict=False))
    state = {new: given[old] for old, new in info.inplace.items() if op.attrs.get("is_test")}
    pairs = zip(info.outputs[1:], results[1:], strict=True)
    return (*results[:1], *(slot and (state.get(port.name) or slot) for port, slot in pairs))


def _scan_as_while(op: Operation) -> list[Tensor]:
    (region,), count, operands = op.regions, op.attrs["carried"], list(map(Tensor, op.inputs))
    length = from_dims(operands[count].shape[:1])

    def step(done: Tensor, *state: Tensor) -> list[Tensor]:
        at = length - 1 - done if op.attrs["reverse"] else done
        rows = (sequence.take(at).squeeze(0) for sequence in operands[count:])
        replay = Replay()
        replay.values = {x: Tensor(x) for x in region.captures()}
        results = replay.block(region, *state[:count], *rows)
        pairs = zip(state[count:], results[count:], strict=True)
        filled = (prim.scatter(so_far, row.unsqueeze(0), [at], 0) for so_far, row in pairs)
        return [done + 1 < length, done + 1, *results[:count], *filled]

    blanks = (full(x.shape, 0, x.dtype) for x in op.outputs[count:])
    return while_loop(length > 0, step, [from_dims([0]), *operands[:count], *blanks])[1:]


def _spell_constant(op: Operation, parameters: dict[str, Array], names: Names) -> None:
    """Paddle keeps the numbers of `full` and `assign_value` as doubles; the rest are stored."""
    array: Array = op.attrs["value"]
    op.attrs = {"shape": array.shape, "dtype": array.dtype}
    is_exact = array.dtype in (FLOAT32, FLOAT64, BOOL, INT32) or (
        array.dtype == INT64 and bool(np.all((array >= -(2**53)) & (array <= 2**53)))
    )
    first = array.ravel()[:1]
    if not array.size or (is_exact and array.tobytes() == first.tobytes() * array.size):
        op.name = "full"
        op.attrs |= {"value": first.item() if array.size else 0, "place": "cpu"}
    elif is_exact and array.size <= _MAX_INLINE_ELEMENTS:
        op.name = "assign_value"
        op.attrs |= {"values": tuple(array.ravel().tolist()), "place": "cpu"}
    else:
        op.name, op.attrs["name"] = "builtin.parameter", names.fresh(op.result.name or "constant")
        parameters[op.attrs["name"]] = array
    op.definition = op_info(op.name)


def _reshape(builder: Raising, x: Tensor, *, shape: Shape) -> Tensor:
    return full(shape, 0, x.dtype) if 0 in shape else ops.reshape(x, reshape_target(x, shape))


def _broadcast(builder: Raising, x: Tensor, *, shape: Shape) -> Tensor:
    if 0 in shape:
        filled = full([size or 1 for size in shape], 0, x.dtype)
        return filled[tuple(slice(0 if size == 0 else None) for size in shape)]
    return ops.expand(
        x, [-1 if old == new else new for old, new in zip(x.shape, shape, strict=True)]
    )


def _slice(builder: Raising, x: Tensor, *, starts: Shape, sizes: Shape, steps: Shape) -> Tensor:
    ranges = []
    for axis, (start, size, step) in enumerate(zip(starts, sizes, steps, strict=True)):
        if not assume(step > 0):
            x, start, step = ops.flip(x, [axis]), x.shape[axis] - 1 - start, -step
        if (start, size, step) != (0, x.shape[axis], 1):
            ranges.append((axis, start, start + size * step, step))
    if not ranges:
        return x
    axes, starts, ends, steps = zip(*ranges, strict=True)
    if all(step == 1 for step in steps):
        return ops.slice(x, axes, starts, ends, (1,) * len(axes), ())
    return ops.strided_slice(x, axes, starts, ends, steps)


def _pad(builder: Raising, x: Tensor, *, before: Shape, after: Shape, value: float) -> Tensor:
    """As a concatenation, which unlike `pad` takes any rank, dtype and computed widths."""
    for axis, widths in enumerate(zip(before, after, strict=True)):
        # A computed width may be 0, which Paddle 2 refuses: it gets one more, to be cut off again.
        spare, size = [int(isinstance(n, Expr)) for n in widths], total([x.shape[axis], *widths])
        ends = [
            [full(replaced(x.shape, axis, n + more), value, x.dtype)] if n != 0 else []
            for n, more in zip(widths, spare, strict=True)
        ]
        x = concat([*ends[0], x, *ends[1]], axis).narrow(axis, spare[0], size)
    return x


def _reduce(builder: Raising, x: Tensor, *, kind: str, axes: tuple[int, ...]) -> Tensor:
    if not axes:
        return x
    name = ("any" if kind == "max" else "all") if x.dtype == BOOL else kind
    whole = {"reduce_all": False} if name == "prod" else {}
    reduced: Tensor = getattr(ops, name)(x, axis=axes, keepdim=True, **whole)
    return reduced.astype(x.dtype)


def _conv(
    builder: Raising,
    x: Tensor,
    filter: Tensor,
    *,
    strides: Shape,
    dilations: Shape,
    before: Shape,
    after: Shape,
    groups: int,
) -> Any:
    if x.rank == 3:
        geometry = (1, *strides), (1, *dilations), (0, *before), (0, *after)
        return prim.conv(x.unsqueeze(1), filter.unsqueeze(0), *geometry, groups).squeeze(1)
    if x.rank > 5:
        return NotImplemented
    paddings = [width for pair in zip(before, after, strict=True) for width in pair]
    if any(isinstance(width, Expr) for width in paddings):
        x, paddings = prim.pad(x, (0, *before, 0), (0, *after, 0)), [0] * len(paddings)
    return (ops.conv2d if x.rank == 4 else ops.conv3d)(
        x.moveaxis(-1, 1),
        filter.transpose((x.rank - 1, x.rank - 2, *range(x.rank - 2))),
        strides=strides,
        paddings=paddings,
        dilations=dilations,
        groups=groups,
    ).moveaxis(1, -1)


def _gather(builder: Raising, x: Tensor, indices: Sequence[Tensor], *, axis: int) -> Tensor:
    x, index = flat_index(x, indices, axis)
    numbers = x.astype(INT32 if x.dtype == BOOL else x.dtype)
    taken = ops.gather(numbers, index.reshape((index.size,)), axis).astype(x.dtype)
    return taken.reshape((*x.shape[:axis], *index.shape, *x.shape[axis + 1 :]))


def _scatter(
    builder: Raising, x: Tensor, updates: Tensor, indices: Any, *, axis: int, accumulate: bool
) -> Tensor:
    flat, index = flat_index(x, indices, axis)
    updates = updates.reshape(replaced(flat.shape, axis, index.size)).moveaxis(axis, 0)
    rows = flat.moveaxis(axis, 0).astype(INT32 if x.dtype == BOOL else x.dtype)
    scatter = ops.scatter_nd_add if accumulate else ops.scatter
    places = index.reshape((index.size, 1) if accumulate else (index.size,))
    out = scatter(rows, places, updates.astype(rows.dtype))
    return out.moveaxis(0, axis).reshape(x.shape).astype(x.dtype)


def round_to_even(builder: Raising, x: Tensor) -> Tensor:
    """`rint`, for the Paddles whose `round` sends ties away from zero."""
    if not is_float(x.dtype):
        return x
    below = ops.floor(x)
    rest, is_odd = x - below, ops.floor(below * 0.5) * 2 != below
    return ops.where((rest > 0.5) | ((rest == 0.5) & is_odd), below + 1, below)


def _argsort(builder: Raising, x: Tensor, *, k: Dim, descending: bool) -> Tensor:
    keys = x.astype(INT32) if x.dtype == BOOL else x
    order: Tensor = ops.argsort.results(keys, -1, descending, stable=True)[1]
    return order.narrow(-1, 0, k)


def _iota(builder: Raising, *, size: Dim) -> Tensor:
    return ops.cumsum(full((size,), 1, INT64), 0) - 1


_FORMS: dict[str, Callable[..., Any]] = {
    "prim.reshape": _reshape,
    "prim.broadcast": _broadcast,
    "prim.slice": _slice,
    "prim.pad": _pad,
    "prim.concat": lambda builder, x, axis: ops.concat(x, axis),
    "prim.reduce": _reduce,
    "prim.cumsum": lambda builder, x, axis: ops.cumsum(x, axis).astype(x.dtype),
    "prim.matmul": lambda builder, x, y: ops.matmul(x, y),
    "prim.conv": _conv,
    "prim.gather": _gather,
    "prim.scatter": _scatter,
    "prim.nonzero": lambda builder, x: ops.nonzero(x) if x.rank else ops.nonzero(x[None])[:, :0],
    "prim.argsort": _argsort,
    "prim.search": lambda builder, row, values, right: ops.searchsorted(row, values, right=right),
    "prim.iota": _iota,
    "prim.dims": lambda builder, values: builder.dims(values),
    "prim.read_dims": lambda builder, x: ops.assign(x),
}
