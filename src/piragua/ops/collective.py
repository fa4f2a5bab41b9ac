"""Ops that several processes run together, over MPI."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array, TensorType
from piragua.ir.types import BOOL, is_inexact
from piragua.schema import rules
from piragua.tracing.samples import case, f32, i64

SUM, MAX, MIN, PROD, AVERAGE = range(5)

# mpi4py communicators by ring id. Ring 0 is this process alone until `distributed.init`.
rings: dict[int, Any] = {0: None}


@rules("all_reduce")
class AllReduce:
    """Combines x over a ring's processes: 0 sum, 1 maximum, 2 minimum, 3 product, 4 mean."""

    samples = [case(f32[2, 3], reduce_type=AVERAGE), case(i64[4])]

    def infer(x: TensorType, *, ring_id: int, reduce_type: int) -> TensorType:
        if not SUM <= reduce_type <= AVERAGE:
            raise InferError(f"reduce_type must be from 0 to 4, got {reduce_type}")
        if x.dtype == BOOL or (reduce_type == AVERAGE and not is_inexact(x.dtype)):
            raise InferError(f"x must hold numbers, and floats for a mean, got {x}")
        return x.with_content(None)

    def reference(x: Array, *, ring_id: int, reduce_type: int) -> Array:
        if ring_id not in rings:
            raise InferError(f"there is no ring {ring_id}", "call piragua.distributed.init")
        if (ring := rings[ring_id]) is None:
            return x
        from mpi4py import MPI

        out = np.array(x, order="C")
        ring.Allreduce(
            MPI.IN_PLACE, out, (MPI.SUM, MPI.MAX, MPI.MIN, MPI.PROD, MPI.SUM)[reduce_type]
        )
        return out / ring.size if reduce_type == AVERAGE else out
