"""The `onednn_op` dialect: a twin, with the extra attributes, of each op that has a oneDNN entry.

A twin means the same on every backend. Only `add` of 8-bit integers differs from its plain op.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import DType
from piragua.ir.types import FLOAT32
from piragua.ops.spatial import check_choice
from piragua.schema import OpInfo, op_info, registry, rule
from piragua.tracing import Tensor, ops
from piragua.tracing.calls import OpFunction

PREFIX = "onednn_op."


def is_byte(dtype: DType) -> bool:
    return dtype in (np.int8, np.uint8)


def add_factors(*, scale_x: float, scale_y: float, scale_out: float, **_: Any) -> Any:
    """What brings each operand to the scale of the result."""
    if not all(0 < scale < np.inf for scale in (scale_x, scale_y, scale_out)):
        raise InferError(f"scales must be positive, got {scale_x}, {scale_y} and {scale_out}")
    return np.float32(scale_out) / np.array([scale_x, scale_y], FLOAT32)


def _scaled_add(x: Any, y: Any, **attrs: Any) -> Any:
    library: Any = ops if isinstance(x, Tensor) else np
    (left, right), limits = add_factors(**attrs), np.iinfo(x.dtype)
    total = library.rint(x.astype(FLOAT32) * left + y.astype(FLOAT32) * right)
    return library.minimum(library.maximum(total, limits.min), limits.max).astype(x.dtype)


def _run(plain: OpInfo, function: Any, /, *tensors: Any, **attrs: Any) -> Any:
    choices = ("float32", "bfloat16", "int8")
    check_choice("mkldnn_data_type", attrs.get("mkldnn_data_type", "float32"), choices)
    if plain.name == "add" and all(is_byte(x.dtype) for x in tensors):
        return _scaled_add(*tensors, **attrs)
    return function(*tensors, **{attr.name: attrs[attr.name] for attr in plain.attrs})


def define_twin(name: str) -> None:
    plain = op_info(name)
    assert plain.onednn is not None
    extra, compat = plain.onednn.extra_args, plain.compat
    if compat:  # The legacy op spells some of the extra attributes with a capital.
        legacy = {attr.name.lower(): attr.name for attr in compat.extra}
        moved = {attr.name: legacy[attr.name] for attr in extra if attr.name in legacy}
        rest = tuple(attr for attr in compat.extra if attr.name not in moved.values())
        compat = replace(compat, attrs={**compat.attrs, **moved}, extra=rest)
    twin = replace(plain, name=PREFIX + name, attrs=plain.attrs + extra, compat=compat, inplace={})
    registry.register([twin])

    def call(*tensors: Any, **attrs: Any) -> Any:
        results = OpFunction(plain).results(*tensors, **attrs)
        return results[0] if len(results) == 1 else results

    members = {"__doc__": f"`{name}`, with oneDNN's attributes.", "__module__": __name__}
    stated: dict[str, Any] = {"decompose": partial(_run, plain, call)}
    if not plain.forward:
        stated["reference"] = partial(_run, plain, rule(name, "reference"))
        stated["samples"] = rule(name, "samples")
    registry.rules(twin.name)(type("Twin", (), members | stated))
