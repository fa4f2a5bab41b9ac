"""What happens when an op is called: it is recorded, or evaluated at once.

Rules and users call ops the same way everywhere. The active builder gives the call its meaning.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

from piragua.errors import InferError, PiraguaError
from piragua.ir import Array, Condition, Origin, Value
from piragua.ir.core import Slot
from piragua.schema import OpInfo

_active: ContextVar[Builder | None] = ContextVar("builder", default=None)


class Builder(ABC):
    """A context manager: while it is entered, ops go to it."""

    def __init__(self, origin: Origin | None = None) -> None:
        self.origin = origin or Origin()

    def __enter__(self) -> Self:
        self._token = _active.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _active.reset(self._token)

    @abstractmethod
    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        """One slot per `info.inputs` goes in, and one per `info.outputs` comes out."""

    @abstractmethod
    def constant(self, array: Array) -> Value: ...

    @abstractmethod
    def guard(self, condition: Condition, message: str) -> None:
        """See to it that a condition which cannot be proved now is checked at the call."""

    def assumed(self, condition: Condition, message: str) -> None:
        """A guard that valid inputs may break. Where no variant can be compiled, that matters."""
        self.guard(condition, message)

    @contextmanager
    def located(self, origin: Origin) -> Iterator[None]:
        """Ops built inside come from `origin`."""
        outer, self.origin = self.origin, origin
        try:
            yield
        finally:
            self.origin = outer


def active() -> Builder | None:
    return _active.get()


def current() -> Builder:
    builder = _active.get()
    if builder is None:
        raise PiraguaError("this works only inside a trace (pg.trace or pg.jit)")
    return builder


def require(condition: bool | Condition, message: str, hint: str = "") -> None:
    """An op's demand on sizes: an error now if it is false, a guard if it is not yet known."""
    if isinstance(condition, Condition) and condition.decide() is None:
        current().guard(condition, message)
    elif not condition:
        raise InferError(message, hint)


def assume(condition: bool | Condition, message: str = "an assumption on sizes") -> bool:
    """Choose the usual case of two valid ones. Sizes that break it compile a variant."""
    if not isinstance(condition, Condition):
        return bool(condition)
    decided = condition.decide()
    if decided is None:
        current().assumed(condition, message)
    return decided is not False
