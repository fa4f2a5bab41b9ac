"""What an op is for in a training step."""

from __future__ import annotations

from enum import IntFlag

# The values of `Origin.role`. A forward op has none.
BACKWARD, LOSS, OPTIMIZE, SCHEDULE = "backward", "loss", "optimize", "schedule"
DIST = "dist"


class OpRole(IntFlag):
    """The legacy attribute `op_role`."""

    Forward = 0
    Backward = 1
    Optimize = 2
    RPC = 4
    Dist = 8
    LRSched = 0x10
    Loss = 0x100
    NotSpecified = 0x1000


# Every value that `op_role` may have, and the role that it stands for.
ROLES: dict[int, str] = {
    OpRole.Forward: "",
    OpRole.Backward: BACKWARD,
    OpRole.Optimize: OPTIMIZE,
    OpRole.RPC: "",
    OpRole.Dist: DIST,
    OpRole.LRSched: SCHEDULE,
    OpRole.Loss | OpRole.Forward: LOSS,
    OpRole.Loss | OpRole.Backward: BACKWARD,
    OpRole.Optimize | OpRole.LRSched: SCHEDULE,
    OpRole.NotSpecified: "",
}
