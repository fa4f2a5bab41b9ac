"""The operators. A family is a `.yaml` of definitions beside a `.py` of rules.

Every op is an attribute of this package: `ops.softmax(x, axis=-1)`.
"""

from __future__ import annotations

import importlib
import re
from functools import partial
from pathlib import Path

from piragua import tracing
from piragua.schema import registry
from piragua.tracing.calls import OpFunction

_ROOT = Path(__file__).parent


def _load_family(path: Path, text: str) -> None:
    registry.define(text, str(path))
    importlib.import_module(".".join([__name__, *path.relative_to(_ROOT).with_suffix("").parts]))


def _load_twin(name: str) -> None:
    importlib.import_module(f"{__name__}.onednn").define_twin(name)


for _path in sorted(_ROOT.rglob("*.yaml")):
    _text = _path.read_text("utf-8")
    if _path.stem == "onednn":  # It adds to the ops of other families, so it cannot wait for them.
        registry.define(_text, str(_path))
        for _name in registry.onednn_names():
            registry.defer([f"onednn_op.{_name}"], partial(_load_twin, _name))
        continue
    registry.defer(re.findall(r"op *: *([\w.]+)", _text), partial(_load_family, _path, _text))


def __getattr__(name: str) -> OpFunction:
    if name.startswith("_"):
        raise AttributeError(name)
    function: OpFunction = getattr(tracing.ops, name)
    return function


def __dir__() -> list[str]:
    return [name for name in registry.op_names() if "." not in name]
