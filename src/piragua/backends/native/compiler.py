"""A module -> object code, a plan and packed constants."""

from __future__ import annotations

from collections.abc import Sequence

from piragua.backends.native import jit
from piragua.backends.native.fusion import Fusion
from piragua.backends.native.homes import Constants
from piragua.backends.native.plan import Artifact
from piragua.backends.native.planner import KernelTable, Planner
from piragua.backends.native.schedule import Scheduler
from piragua.backends.native.selection import select_kernels
from piragua.backends.native.storage import pads_to_concats
from piragua.backends.native.target import Target
from piragua.ir import Array, Function, Module, TensorType
from piragua.passes.lower import lower
from piragua.passes.pipeline import PORTABLE, dump, run_passes
from piragua.passes.typical import typical_sizes


def optimize(module: Module, types: Sequence[TensorType] | None, target: Target) -> Fusion:
    function: Function = lower(module.function, module.parameters, types)
    dump(function, "lower")
    with typical_sizes(function):
        own = {"select_kernels": select_kernels(target), "pads_to_concats": pads_to_concats}
        run_passes(function, {**PORTABLE, **own})
        fusion = Fusion(function)
    dump(function, "fuse")
    return fusion


def build(
    module: Module, types: Sequence[TensorType] | None, target: Target, threads: int
) -> tuple[Artifact, Array]:
    fusion = optimize(module, types, target)
    kernels, constants = KernelTable(), Constants()
    with typical_sizes(fusion.function):
        scheduler = Scheduler(fusion, target, threads)
        plan = Planner(fusion.function.body, scheduler, kernels, constants).plan()
    code = jit.compile_object(kernels.functions, target)
    return Artifact(plan, code, tuple(kernels.functions)), constants.to_bytes()
