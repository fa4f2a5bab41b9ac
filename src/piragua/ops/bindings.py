"""The rules that an entry states in YAML: `infer_meta`, `kernel` and `invoke`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from piragua.errors import DefinitionError
from piragua.ir import TensorType
from piragua.ir.types import BOOL
from piragua.schema import OpInfo, op_info, registry
from piragua.schema.attributes import parse_default
from piragua.schema.info import Call
from piragua.tracing.calls import OpFunction
from piragua.tracing.shapes import broadcast_shapes, same_dtype

F = TypeVar("F", bound=Callable[..., Any])

_functions: dict[str, Callable[..., Any]] = {}


def op_function(*names: str) -> Callable[[F], F]:
    """Decorator: entries may name the function as their `infer_meta.func` or `kernel.func`.

    It takes what `param` lists, by position: types for an `infer_meta`, ndarrays for a `kernel`.
    """

    def register(function: F) -> F:
        _functions.update(dict.fromkeys(names, function))
        return function

    return register


@op_function("UnchangedInferMeta", "UnchangedMultiInferMeta", "GeneralUnaryGradInferMeta")
def _unchanged(x: Any) -> Any:
    return _bare(x)


@op_function(*(f"General{n}GradInferMeta" for n in ("Binary", "Ternary", "Quaternary", "Quinary")))
def _all_unchanged(*inputs: Any) -> Any:
    return tuple(map(_bare, inputs))


@op_function("ElementwiseInferMeta")
def _elementwise(x: TensorType, y: TensorType) -> TensorType:
    return TensorType(same_dtype(x, y), broadcast_shapes(x.shape, y.shape))


@op_function("CompareInferMeta")
def _compare(x: TensorType, y: TensorType) -> TensorType:
    return _elementwise(x, y).with_dtype(BOOL)


def _bare(x: Any) -> Any:
    """The type without what is known of its elements, which the result does not share."""
    return list(map(_bare, x)) if isinstance(x, tuple) else x and x.with_content(None)


def has_own_body(name: str) -> bool:
    """Whether an op is computed by what its author wrote, and not from its forward op."""
    stated = any(
        hasattr(registry.rules_of(name), kind)
        for kind in ("decompose", "scalar", "element", "kernel")
    )
    as_host_call = registry.rule(name, "reference") and registry.rule(name, "infer")
    return bool(stated or as_host_call or _other_op(op_info(name)))


def _passing(
    info: OpInfo, call: Call, function: Callable[..., Any], types: Sequence[str] = ()
) -> Callable[..., Any]:
    """A rule of `info` that calls `function`, whose parameters have `types` if it is an op."""

    def rule(*tensors: Any, **attrs: Any) -> Any:
        own = dict(zip((port.name for port in info.tensors), tensors, strict=True)) | attrs

        def value(position: int, text: str) -> Any:
            if text in own:
                return own[text]
            if text.removesuffix(".dtype()") in own:
                return own[text.removesuffix(".dtype()")].dtype
            guessed = "str" if text.startswith('"') else "Scalar[]" if "{" in text else "Scalar"
            try:
                return parse_default(types[position] if position < len(types) else guessed, text)
            except (ValueError, TypeError, KeyError):
                message = f"{call.function} is given {text}, which is no argument of {info.name}"
                raise DefinitionError(f"{info.where}: {message}; use {', '.join(own)}") from None

        return function(*(value(*pair) for pair in enumerate(call.arguments)))

    return rule


def _named(info: OpInfo, call: Call | None) -> Callable[..., Any] | None:
    if call is None or call.function not in _functions:
        return None
    return _passing(info, call, _functions[call.function])


@registry.derives("infer")
def _named_infer_meta(info: OpInfo) -> Callable[..., Any] | None:
    return _named(info, info.infer_meta)


@registry.derives("reference")
def _named_kernel(info: OpInfo) -> Callable[..., Any] | None:
    return _named(info, info.kernel)


@registry.derives("decompose")
def _other_op(info: OpInfo) -> Callable[..., Any] | None:
    """`invoke` names an op, and so may `kernel.func`: its code and gradient are then shared."""
    call = info.invoke or info.kernel
    if call is None or call.function == info.name:
        return None
    if not info.invoke and (
        registry.rule(info.name, "reference") or not registry.find(call.function)
    ):
        return None
    other = op_info(call.function)
    types = ["Tensor"] * len(other.tensors) + [attr.type for attr in other.attrs]
    return _passing(info, call, lambda *args: _results(other, args), types)


def _results(info: OpInfo, args: Sequence[Any]) -> Any:
    results = OpFunction(info).results(*args)
    return results[0] if len(results) == 1 else results
