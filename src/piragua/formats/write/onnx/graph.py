"""The builder that turns ops into ONNX nodes, which it records as ops named `onnx.*`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar

import onnx

from piragua.formats.write.translation import Translation, Unsupported
from piragua.ir import Condition, DType, Expr, Operation, Shape, TensorType, Value, flatten
from piragua.ir.core import Slot
from piragua.ir.dims import minimum, symbols_in
from piragua.ir.types import BOOL, FLOAT32, INT64
from piragua.passes.lower import Lowering
from piragua.schema import OpInfo, op_info, rule
from piragua.tracing import Tensor, as_tensor
from piragua.tracing.recorder import Recorder

F = TypeVar("F", bound=Callable[..., Any])

FORMS: dict[str, Callable[..., Any]] = {}
_UNFOLDED: set[str] = set()
_FIXED_TYPES: dict[tuple[str, ...], DType] = {("tensor(bool)",): BOOL, ("tensor(int64)",): INT64}


def form(*names: str, folds: bool = True) -> Callable[[F], F]:
    """Decorator: the function is the `onnx` rule of those of these ops that have none."""

    def register(function: F) -> F:
        FORMS.update(dict.fromkeys(names, function))
        _UNFOLDED.update(() if folds else names)
        return function

    return register


def element_type(dtype: DType) -> int:
    code: int = onnx.helper.np_dtype_to_tensor_dtype(dtype)
    return code


class Unknown(TensorType):
    """The type of a node inside a form: it has a dtype, but its shape means nothing."""


class Graph(Translation, Lowering):
    """`graph.Conv(x, filter, group=2)` adds a node; `outputs=n` makes it return n tensors.

    An input may be None, an array, a number, which takes the dtype of the first tensor, or a list
    of dims, which becomes an int64 vector. A node that the opset lacks, or lacks for these element
    types, makes the op fall back to its decomposition, as returning `NotImplemented` does.
    """

    def __init__(self, opset: int) -> None:
        super().__init__()
        self.opset, self.format = opset, f"ONNX (opset {opset})"
        self.keep = lambda info: _form_of(info) is not None

    def apply(
        self, info: OpInfo, operands: Sequence[Slot], attrs: Mapping[str, Any]
    ) -> tuple[Slot, ...]:
        if info.name == "prim.guard" and attrs["condition"].decide() is None:
            self.assumed(**attrs)  # A traced function's own, which may be of either kind.
        apply = Recorder.apply if info.name in _UNFOLDED else Lowering.apply
        return apply(self, info, operands, attrs)

    def assumed(self, condition: Condition, message: str) -> None:
        """A node that fails, with the message in its name, on sizes that break the assumption."""
        slack = minimum(condition.slack, -condition.slack if condition.exact else 0)
        with self.located(self.origin.within(f"assumes that {condition}: {message}")):
            check = self.node("Gather", [0], self.size(slack - 1)).get_defining_op()
        check.definition = op_info("prim.guard")  # It has no user, and must stay.

    def express(self, info: OpInfo, op: Operation) -> tuple[Slot, ...]:
        if info.name == "prim.constant":
            return self.record(op)
        if (function := _form_of(info)) is None:
            raise Unsupported("it has neither an `onnx` rule nor a decomposition")
        results: tuple[Slot, ...] = self.call(function, info, op, self)
        if any(new is None and old for old, new in zip(op.results, results, strict=True)):
            # A form may leave out the results that only training needs.
            results = self._completed(info, op, results)
        for old_slot, new_slot in zip(op.results, results, strict=True):
            for old, new in zip(flatten([old_slot]), flatten([new_slot]), strict=False):
                if isinstance(new.type, Unknown) or (
                    new.type.content is None and old.type.constant is None and new not in op.inputs
                ):
                    new.type = (
                        old.type if old.type.constant is None else old.type.with_content(None)
                    )
        return results

    def _completed(self, info: OpInfo, op: Operation, found: Sequence[Slot]) -> tuple[Slot, ...]:
        """The missing results come from the decomposition, which is dropped if they go unused."""
        if not (decompose := rule(info.name, "decompose")):
            return tuple(found)
        others = self.call(decompose, info, op)
        return tuple(first or second for first, second in zip(found, others, strict=True))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if not name[0].isupper():
            raise AttributeError(name)
        return partial(self.node, name)

    def node(self, kind: str, /, *inputs: Any, outputs: int = 1, **attrs: Any) -> Any:
        like = next((x.dtype for x in inputs if isinstance(x, Tensor) and x.dtype != BOOL), None)
        operands = [self._operand(x, like) for x in inputs]
        while operands and operands[-1] is None:
            operands.pop()
        if symbols_in(tuple(tuple(flatten([value])) for value in attrs.values())):
            raise Unsupported(f"the attributes of {kind} must be known before the call")
        dtypes = tuple(x and x.dtype for x in operands)
        results = _result_dtypes(kind, self.opset, dtypes, tuple(attrs), outputs)
        if "to" in attrs:
            results, attrs["to"] = (attrs["to"],), element_type(attrs["to"])
        types = [Unknown(dtype, ()) for dtype in results]
        op = Operation(f"onnx.{kind}", operands, types, attrs, (), self.origin)
        self.record(op)
        return Tensor(op.result) if outputs == 1 else list(map(Tensor, op.outputs))

    def _operand(self, x: Any, like: DType | None) -> Value | None:
        if isinstance(x, list | tuple):
            return self.dims(x).value
        if isinstance(x, Expr):
            return self.cast(self.size(x).reshape(()), like or INT64).value
        return None if x is None else as_tensor(x, like).value

    @staticmethod
    def typed(x: Tensor, shape: Shape) -> Tensor:
        """States the shape of a node's result, so that ordinary ops can take it."""
        x.value.type = TensorType(x.dtype, shape)
        return x

    def cast(self, x: Tensor, dtype: DType) -> Tensor:
        """Like `astype`, but also for the result of a node."""
        return x if x.dtype == dtype else self.node("Cast", x, to=dtype)

    def reduce(self, kind: str, x: Tensor, axes: Sequence[int], keepdims: bool = True) -> Any:
        """Opset 18 made the axes an input, which for ReduceSum they already were."""
        if self.opset >= 18 or kind == "ReduceSum":
            return self.node(kind, x, list(axes), keepdims=keepdims)
        return self.node(kind, x, axes=tuple(axes), keepdims=keepdims)


def _form_of(info: OpInfo) -> Callable[..., Any] | None:
    return rule(info.name, "onnx") or FORMS.get(info.name)


@cache
def _result_dtypes(
    kind: str, opset: int, dtypes: tuple[DType | None, ...], attrs: tuple[str, ...], outputs: int
) -> tuple[DType, ...]:
    """Checks a node against ONNX's own definition of it."""
    try:
        schema = onnx.defs.get_schema(kind, opset)
    except onnx.defs.SchemaError:
        raise Unsupported(
            f"{kind} needs a later opset" if onnx.defs.has(kind) else f"ONNX has no {kind}"
        ) from None
    if unknown := set(attrs) - set(schema.attributes):
        raise Unsupported(f"{kind} has no attribute {min(unknown)} in this opset")
    bound: dict[str, DType] = {}
    for position, dtype in enumerate(dtypes):
        formal = schema.inputs[min(position, len(schema.inputs) - 1)]
        if dtype is not None:
            name = onnx.TensorProto.DataType.Name(element_type(dtype)).lower()
            if f"tensor({name})" not in formal.types:
                raise Unsupported(f"{kind} takes no {dtype} tensors")
            bound.setdefault(formal.type_str, dtype)
    formals = (schema.outputs[min(n, len(schema.outputs) - 1)] for n in range(outputs))
    return tuple(bound.get(f.type_str, _FIXED_TYPES.get(tuple(f.types), FLOAT32)) for f in formals)
