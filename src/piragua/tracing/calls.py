"""Ops as Python functions: `ops.softmax(x, axis=-1)`, and `prim.reduce(...)` for primitives."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from inspect import Signature
from typing import Any

import numpy as np

from piragua.errors import InferError, PiraguaError
from piragua.ir import DType, Value, flatten, map_slots
from piragua.ir.types import BOOL
from piragua.schema import REQUIRED, Attribute, OpInfo, describe, op_info, rule
from piragua.schema.attributes import coerce, is_list_type
from piragua.tracing import builder, evaluator, tensor


class OpFunction:
    # Inside a trace it records the op; outside one it takes and returns ndarrays.

    def __init__(self, info: OpInfo) -> None:
        self.info = info
        self.__name__ = info.name + "_" * info.writes_inputs
        self._names = [port.name for port in info.tensors] + [attr.name for attr in info.attrs]

    @property
    def __doc__(self) -> str:  # type: ignore[override]
        return describe.reference(self.info)

    @property
    def __signature__(self) -> Signature:
        return describe.signature(self.info)

    def __call__(self, *args: Any, **keywords: Any) -> tensor.Tensor:
        """For an op with one visible result; `results` is the same call, typed for several."""
        pairs = zip(self.info.outputs, self.results(*args, **keywords), strict=True)
        visible: Any = tuple(result for port, result in pairs if not port.intermediate)
        only: tensor.Tensor = visible[0] if len(visible) == 1 else visible
        return only

    def results(self, *args: Any, **keywords: Any) -> list[Any]:
        """Every result, intermediate ones too: a tensor, a list of tensors, or None."""
        active = builder.active()
        with evaluator.Evaluator() if active is None else nullcontext():
            slots = builder.current().apply(self.info, *self._bind(args, keywords))
        wrap = _new_array if active is None else tensor.Tensor
        results = [list(x) if isinstance(x, tuple) else x for x in map_slots(wrap, slots)]
        if self.info.writes_inputs:
            self._write(dict(zip(self._names, args, strict=False)) | keywords, results)
        return results

    def _write(self, given: dict[str, Any], results: list[Any]) -> None:
        """An in-place form: a traced input now stands for the result, and an array receives it."""
        for position, port in enumerate(self.info.outputs):
            names = (name for name, output in self.info.inplace.items() if output == port.name)
            target = given.get(next(names, ""))
            for old, new in zip(flatten([target]), flatten([results[position]]), strict=False):
                if isinstance(old, tensor.Tensor):
                    old.value = new.value
                elif not isinstance(old, np.ndarray) or not isinstance(new, np.ndarray):
                    raise InferError(f"{self.info.name}_ cannot write to a constant")
                elif old.shape != new.shape:
                    message = f"cannot write a result of shape {new.shape} to one of {old.shape}"
                    raise InferError(f"{self.info.name}_ {message}")
                else:
                    old[...] = new
                    results[position] = target if old.dtype == new.dtype else results[position]

    def _bind(self, args: Sequence[Any], keywords: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        info = self.info
        given = dict(zip(self._names, args, strict=False))
        if len(args) > len(self._names) or not keywords.keys() <= set(self._names[len(args) :]):
            found = [*(["..."] * len(args)), *keywords]
            raise InferError(f"{info.name} takes ({', '.join(self._names)}), got {found}")
        given |= keywords
        inputs: list[Any] = [given.get(port.name) for port in info.tensors]
        for position, port in enumerate(info.tensors):
            if inputs[position] is None and not port.optional:
                raise InferError(f"{info.name}: the input {port.name} is missing")
            if inputs[position] is not None and port.is_list:
                inputs[position] = tuple(inputs[position])
            elif isinstance(inputs[position], list | tuple):
                inputs[position] = tensor.literal(inputs[position])
        like = _common_dtype(flatten(inputs))
        operands = list(map_slots(lambda x: tensor.as_tensor(x, like).value, inputs))
        if promote := rule(info.name, "promote"):  # As in Paddle, promotion inserts casts.
            operands = [x.value for x in promote(*map(tensor.Tensor, operands))]
        attrs = {}
        for attr in info.attrs:
            value = given.get(attr.name)
            operand, value = self._attribute(attr, attr.default if value is None else value)
            if attr.mutable:
                operands.append(operand)
            if operand is None:
                attrs[attr.name] = value
        return operands, attrs

    def _attribute(self, attr: Attribute, value: Any) -> tuple[Any, Any]:
        """An operand if the value is computed at run time, else the constant."""
        if value is REQUIRED:
            raise InferError(f"{self.info.name}: the attribute {attr.name} is missing")
        members = flatten([value])
        if any(isinstance(member, tensor.Tensor) for member in members):
            if not all(map(_is_settled, members)):
                if not attr.mutable:
                    raise InferError(f"{self.info.name}: {attr.name} must be a constant")
                (operand,) = map_slots(lambda x: tensor.as_tensor(x).value, [value])
                return operand, None
            arrays: Any = (x.constant if isinstance(x, tensor.Tensor) else x for x in members)
            value = [item for array in arrays for item in np.ravel(array).tolist()]
            value = value[0] if len(value) == 1 and not is_list_type(attr.type) else value
        try:
            return None, coerce(attr.type, value)
        except (TypeError, ValueError):
            message = f"{attr.name} must be of type {attr.type}, got {value!r}"
            raise InferError(f"{self.info.name}: {message}") from None


def _new_array(value: Value) -> Any:
    array = value.type.content
    assert array is not None
    return array if array.flags.owndata and array.flags.writeable else array.copy()


def _is_settled(member: Any) -> bool:
    if not isinstance(member, tensor.Tensor):
        return True
    return member.constant is not None and member.stop_gradient


def _common_dtype(inputs: list[Any]) -> DType | None:
    """The dtype that Python numbers take: that of a traced tensor, or else of an array."""
    for kind in (tensor.Tensor, np.ndarray | np.generic):
        dtypes: list[DType] = [x.dtype for x in inputs if isinstance(x, kind)]
        if numeric := [dtype for dtype in dtypes if dtype != BOOL]:
            return next((dtype for dtype in numeric if dtype.kind not in "iu"), numeric[0])
    return None


class Namespace:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def forget(self) -> None:
        """Later entries can change an op's definition, so look each one up again."""
        self.__dict__ = {"_prefix": self._prefix}

    def __getattr__(self, name: str) -> OpFunction:
        try:
            function = OpFunction(op_info(self._prefix + name))
        except PiraguaError as error:
            raise AttributeError(str(error)) from None
        setattr(self, name, function)
        return function


ops = Namespace("")
prim = Namespace("prim.")
