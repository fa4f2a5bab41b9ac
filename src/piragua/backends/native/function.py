"""A module on the native backend: its general executable, and variants for unusual sizes."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from piragua.backends.native import cache
from piragua.backends.native.executable import Executable, GuardFailed, KernelTime
from piragua.backends.native.plan import Artifact, HostCall
from piragua.backends.native.system import default_threads
from piragua.backends.native.target import Options, host_target
from piragua.backends.reference import Interpreter
from piragua.errors import InferError, InputError
from piragua.ir import Array, Block, Function, Module, Operation, TensorType
from piragua.ir.printer import to_text
from piragua.passes.lower import has_code, lower, retrace
from piragua.schema import op_info, registry
from piragua.tracing.recorder import Recorder
from piragua.tracing.replay import Replay

if TYPE_CHECKING:
    from piragua.backends.native.fusion import Fusion

_MAX_VARIANTS = 16


class NativeFunction:
    def __init__(
        self, module: Module, threads: int | None = None, precision: str = "float32"
    ) -> None:
        self.module, self.threads, self.target = module, threads or default_threads(), host_target()
        if precision == "bfloat16" and self.target.bfloat16_dot is None:
            warnings.warn(
                "this processor has no bfloat16 instructions; running float32", stacklevel=3
            )
            precision = "float32"
        self.options = self._options(precision)
        self._identity = _identity(module)
        self._general = self._compile(None)
        self._variants: dict[tuple[TensorType, ...], Executable] = {}

    def _options(self, precision: str) -> Options:
        return Options(self.target, self.threads, precision)

    def _executable(self, artifact: Artifact, constants: Any) -> Executable:
        return Executable(artifact, constants, self.target, self.threads)

    def _compile(self, types: tuple[TensorType, ...] | None) -> Executable:
        def build() -> Any:
            from piragua.backends.native import compiler  # A cached model never needs it.

            return compiler.build(self.module, types, self.options)

        key = cache.key(self._identity, types, self.options)
        artifact, constants = cache.cached(key, build) if self._identity else build()
        return self._executable(artifact, constants)

    def __call__(
        self, inputs: Sequence[Array], times: list[KernelTime] | None = None
    ) -> list[Array]:
        try:
            return self._general(inputs, times)
        except GuardFailed as failure:
            is_early = failure.early
        exact = tuple(TensorType(array.dtype, array.shape) for array in inputs)
        for types in (self._with_small_sizes(exact), exact) if is_early else ():
            try:
                return self._variant(types, exact)(inputs, times)
            except GuardFailed:
                continue
        # Sizes that depend on data broke a guard: the interpreter has the answer or the reason.
        return Interpreter(self.module)(inputs)

    def _with_small_sizes(self, exact: tuple[TensorType, ...]) -> tuple[TensorType, ...]:
        """Most broken assumptions are about sizes of 0 or 1, so fix those alone."""
        return tuple(
            given.with_shape(n if n < 2 else d for n, d in zip(given.shape, arg.shape, strict=True))
            for given, arg in zip(exact, self.module.function.body.args, strict=True)
        )

    def _variant(self, types: tuple[TensorType, ...], exact: tuple[TensorType, ...]) -> Executable:
        if (variant := self._variants.get(types)) is None:
            try:  # Invalid inputs are refused here, before anything is compiled.
                retrace(self.module.function, Replay(), Recorder(Block()), exact)
            except InferError as error:
                raise InputError(f"the inputs {list(exact)} do not fit: {error}") from None
            variant = self._compile(types)
            self._variants = dict([*self._variants.items(), (types, variant)][-_MAX_VARIANTS:])
        return variant

    def profile(self, inputs: Sequence[Array]) -> list[KernelTime]:
        """One run's launches and host calls, in order."""
        times: list[KernelTime] = []
        self(inputs, times)
        return times

    def release_memory(self) -> None:
        for executable in (self._general, *self._variants.values()):
            executable.release_memory()

    @property
    def _host_calls(self) -> list[HostCall]:
        return [x for x in self._general.plans[0].events.values() if isinstance(x, HostCall)]

    @property
    def host_ops(self) -> list[str]:
        return [call.origin.op or call.op for call in self._host_calls]

    @cached_property
    def _fusion(self) -> Fusion:
        from piragua.backends.native import compiler

        return compiler.optimize(self.module, None, self.options)

    def optimized(self) -> Function:
        return self._fusion.function

    def kernels(self) -> list[list[Operation]]:
        """The ops of `optimized()`, by the kernel that computes them."""
        return [group.ops[::-1] for group in reversed(self._fusion.groups.values())]


def _identity(module: Module) -> object:
    """All of a module that shapes its code. Piragua's own source is in every key."""
    function, parameters = module.function, module.parameters
    if outside := registry.outside_ops():
        # A user's rule may depend on anything, so only what it builds can be trusted.
        function, parameters = lower(function, parameters), {}
        if any(op.name in outside and has_code(op_info(op.name)) for op in function.body.walk()):
            return None
    weights = [(name, a.dtype, a.shape, cache.fingerprint(a)) for name, a in parameters.items()]
    return to_text(function, cache.fingerprint), weights, [op.origin for op in function.body.walk()]
