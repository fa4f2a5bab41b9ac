"""Data-parallel training: start a script under `mpiexec`, and average its gradients."""

from __future__ import annotations

from typing import Any

from piragua.api.jit import jit
from piragua.errors import PiraguaError
from piragua.ir import Dim
from piragua.ops.collective import AVERAGE, rings
from piragua.schema.roles import DIST
from piragua.tracing import Tensor, concat, ops
from piragua.tracing.tracer import role
from piragua.tracing.trees import leaves_of, map_leaves


def init(communicator: Any = None, ring_id: int = 0) -> Any:
    """Make an mpi4py communicator a ring of `all_reduce`, and return it. By default, the world."""
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise PiraguaError(f"this needs mpi4py (the `mpi` extra) and an MPI: {error}") from None
    rings[ring_id] = MPI.COMM_WORLD if communicator is None else communicator
    return rings[ring_id]


def average(tree: Any) -> Any:
    """Each array's mean over the processes of ring 0, in the same nesting. All must call it."""
    if rings[0] is None:
        init()
    return _average(tree)


@jit
def _average(tree: Any) -> Any:
    """One message per element type: latency would dominate one per tensor."""
    leaves: list[Tensor] = leaves_of(tree)
    means = {}
    with role(DIST):
        for dtype in dict.fromkeys(x.dtype for x in leaves):
            members = {n: x for n, x in enumerate(leaves) if x.dtype == dtype}
            joined = concat([x.reshape((x.size,)) for x in members.values()])
            mean = ops.all_reduce(joined, reduce_type=AVERAGE)
            start: Dim = 0
            for n, x in members.items():
                means[n] = mean.narrow(0, start, x.size).reshape(x.shape)
                start += x.size
    in_order = (means[n] for n in range(len(leaves)))
    return map_leaves(lambda _: next(in_order), tree)
