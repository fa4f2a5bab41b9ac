"""A module -> object code, a plan and packed constants."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

from piragua.backends.native import jit
from piragua.backends.native.fusion import Fusion
from piragua.backends.native.homes import Constants
from piragua.backends.native.plan import Artifact
from piragua.backends.native.planner import KernelTable, Planner
from piragua.backends.native.schedule import Scheduler, shares_evenly
from piragua.backends.native.selection import select_kernels
from piragua.backends.native.splitting import split_sums
from piragua.backends.native.storage import pads_to_concats
from piragua.backends.native.target import Options
from piragua.ir import Array, Expr, Module, TensorType
from piragua.passes.lower import lower
from piragua.passes.pipeline import PORTABLE, dump, run_passes
from piragua.passes.typical import typical, typical_sizes

_SMALL_SIDE = 64


def optimize(module: Module, types: Sequence[TensorType] | None, options: Options) -> Fusion:
    if options.delegate:
        delegate = import_module(options.delegate)
        function, first = delegate.lower(module, types, options), delegate.passes(options)
    else:
        function, first = lower(module.function, module.parameters, types), PORTABLE
    dump(function, "lower")
    with typical_sizes(function):
        own = {
            "split_sums": split_sums,
            "select_kernels": select_kernels(options.target, options.precision),
            "pads_to_concats": pads_to_concats,
        }
        run_passes(function, {**first, **own})
        fusion = Fusion(function)
    dump(function, "fuse")
    return fusion


def build(
    module: Module, types: Sequence[TensorType] | None, options: Options
) -> tuple[Artifact, Array]:
    fusion, target, threads = optimize(module, types, options), options.target, options.threads
    kernels, constants = KernelTable(), Constants()
    function = fusion.function
    with typical_sizes(function):
        scheduler = Scheduler(fusion, target, threads)
        general = Planner(function.body, scheduler, kernels, constants)
        plans = [general.plan()]
    # With many small samples, each thread can take its own through whole stretches of the network.
    batch = next((arg.shape[0] for arg in function.body.args if arg.shape), 0)
    with typical_sizes(function, batch=2 * threads, side=_SMALL_SIDE):
        if isinstance(batch, Expr):
            batched = Planner(function.body, scheduler, kernels, constants)
            whole = [x for x in batched.launches if x.units == batch and len(x.kernels) > 1]
            widest = max((launch.live_bytes for launch in whole), key=typical, default=0)
            if len(batched.launches) < len(general.launches) // 2 and batched.is_early(widest):
                suits = shares_evenly(batch, threads), 2 * target.l2_bytes - widest
                plans.insert(0, batched.plan(suits))
    code = jit.compile_object(kernels.functions, target)
    return Artifact(tuple(plans), code, tuple(kernels.functions)), constants.to_bytes()
