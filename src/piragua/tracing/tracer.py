"""The recorder of users' functions: it notes where each op comes from."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from piragua.ir import Origin
from piragua.ir.core import Slot
from piragua.schema import OpInfo
from piragua.tracing.builder import active
from piragua.tracing.recorder import Recorder

_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"


class Tracer(Recorder):
    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        outer = self.origin
        self.origin = Origin(outer.source or _users_line(), outer.scope, outer.role, outer.op)
        try:
            return super().apply(info, operands, attrs)
        finally:
            self.origin = outer


def _users_line() -> str:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


def name_scope(name: str) -> AbstractContextManager[None]:
    """Ops that are traced inside record this scope, nested as `outer/name`. Errors show it."""
    if (builder := active()) is None:
        return nullcontext()
    scope = f"{builder.origin.scope}/{name}".removeprefix("/")
    return builder.located(replace(builder.origin, scope=scope))


def role(name: str) -> AbstractContextManager[None]:
    """Ops that are traced inside have this role."""
    builder = active()
    return builder.located(replace(builder.origin, role=name)) if builder else nullcontext()
