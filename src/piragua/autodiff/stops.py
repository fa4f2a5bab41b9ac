"""Where gradients stop."""

from __future__ import annotations

from typing import Any

from piragua.ir import Block, Value
from piragua.tracing import Tensor, prim
from piragua.tracing.recorder import pass_stop_gradient
from piragua.tracing.replay import Replay


def stop_gradient(x: Any) -> Tensor:
    """The same elements, through which no gradient flows. `x` itself stays as it is."""
    return prim.stop_gradient(x)


def refresh_stop_gradient(block: Block) -> None:
    """Pass the flags of arguments, parameters and constants on to every op that is built."""
    for op in block.ops:
        for region in op.regions:
            refresh_stop_gradient(region)
        if op.inputs or op.regions:
            pass_stop_gradient(op)


class KeepingStops(Replay):
    """A replay in which a flag that was set by hand, `y.stop_gradient = True`, still holds."""

    def bind(self, old: Value, new: Tensor) -> None:
        operands = old.producer.inputs if old.producer else []
        was_set = old.stop_gradient and not all(value.stop_gradient for value in operands)
        super().bind(old, stop_gradient(new) if was_set and not new.stop_gradient else new)
