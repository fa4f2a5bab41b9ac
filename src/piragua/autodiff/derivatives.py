"""The derivatives that users ask for. All are made of reverse mode."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from piragua.autodiff.reverse import given_or_zeros, pull_back
from piragua.autodiff.stops import stop_gradient
from piragua.errors import InferError, PiraguaError
from piragua.ir import Shape
from piragua.ir.dims import product, proven
from piragua.ir.types import is_inexact
from piragua.schema.roles import BACKWARD, LOSS
from piragua.tracing import Tensor, as_tensor, full, iota, scan, stack, zeros_like
from piragua.tracing.builder import active, current
from piragua.tracing.recorder import Recorder
from piragua.tracing.shapes import same_size
from piragua.tracing.trees import leaves_of, map_leaves

# Up to this many rows of a Jacobian are separate ops, which fuse; more are a loop.
_MAX_UNROLLED = 4


def grad(outputs: Any, inputs: Any, grad_outputs: Any = None) -> Any:
    """The gradient of the outputs' sum, each weighted by its `grad_outputs` (by default ones).

    It returns a list, or what is nested like `inputs` if those are a dict or nested.
    """
    results, sources = _traced(outputs, "an output"), _sources(inputs)
    with current().located(replace(current().origin, role=BACKWARD)):
        seeds = _seeds(results, outputs, grad_outputs, "grad_outputs")
        gradients = iter(_gradients(results, sources, seeds))
    for result in results:
        if result.size == 1 and (op := result.get_defining_op()) and not op.origin.role:
            op.origin = replace(op.origin, role=LOSS)
    return _nested_like(inputs, gradients)


def jvp(outputs: Any, inputs: Any, tangents: Any = None) -> Any:
    """Forward mode: how the outputs change as the inputs move along `tangents` (default ones).

    It returns a list, or what is nested like `outputs` if those are a dict or nested.
    """
    results, sources = _traced(outputs, "an output"), _sources(inputs)
    directions = _seeds(sources, inputs, tangents, "tangents")
    return _nested_like(outputs, iter(_transposed(results, sources)(directions)))


def jacobian(output: Tensor, input: Tensor, batched: bool = False) -> Tensor:
    """Every d output / d input, shaped [*output.shape, *input.shape].

    With `batched`, rows along axis 0 do not depend on each other, and that axis appears once.
    """
    (output,), (input,) = _traced([output], "the output"), _sources([input])
    if batched and not (output.rank and input.rank):
        raise InferError(f"a batched jacobian needs a batch axis, got {output} and {input}")
    batch = (same_size(output.shape[0], input.shape[0], "the batch sizes"),) if batched else ()
    rows, columns = output.shape[len(batch) :], input.shape[len(batch) :]
    if proven(product(columns) < product(rows)):
        push = _transposed([output], [input])
        matrix = _over_basis(lambda seed: push([seed])[0], input, columns).moveaxis(0, -1)
    else:
        matrix = _over_basis(lambda seed: _gradients([output], [input], [seed])[0], output, rows)
        matrix = matrix.moveaxis(0, len(batch))
    return matrix.reshape((*batch, *rows, *columns))


def hessian(output: Tensor, input: Tensor, batched: bool = False) -> Tensor:
    """The second derivatives of one number (per row, if `batched`): [*input.shape] twice."""
    (output,) = _traced([output], "the output")
    if product(output.shape[int(batched) :]) != 1:
        raise InferError(f"hessian needs one number{' per row' * batched}, got {output}")
    return jacobian(grad(output, input)[0], input, batched)


def _gradients(
    results: Sequence[Tensor], sources: Sequence[Tensor], seeds: Sequence[Tensor]
) -> list[Tensor]:
    values = [source.value for source in sources]
    found = pull_back(zip((result.value for result in results), seeds, strict=True), values)
    return [given_or_zeros(found, value) for value in values]


def _transposed(
    results: Sequence[Tensor], sources: Sequence[Tensor]
) -> Callable[[Sequence[Tensor]], list[Tensor]]:
    """A gradient is linear in its seeds, so its gradient in them is the forward mode."""
    seeds = list(map(stop_gradient, results))  # Any values will do: nothing comes to use them.
    for seed in seeds:
        seed.stop_gradient = False
    gradients = _gradients(results, sources, seeds)
    return lambda directions: _gradients(gradients, seeds, directions)


def _over_basis(function: Callable[[Tensor], Tensor], like: Tensor, shape: Shape) -> Tensor:
    """`function` of each one-hot tensor of `shape`, broadcast to `like`; stacked."""
    count = product(shape)

    def of(position: Tensor | int) -> Tensor:
        seed = (iota([count]) == position).astype(like.dtype).reshape(shape)
        return function(seed.broadcast_to(like.shape))

    if isinstance(count, int) and 0 < count <= _MAX_UNROLLED:
        return stack(list(map(of, range(count))))
    return scan(lambda position: [of(position)], [], [iota([count])])[0]


def _traced(tree: Any, what: str) -> list[Tensor]:
    if not isinstance(active(), Recorder):
        raise PiraguaError("derivatives are taken inside a trace: wrap the function in pg.jit")
    leaves = leaves_of(tree)
    for leaf in leaves:
        if not isinstance(leaf, Tensor):
            raise PiraguaError(
                f"{what} of a derivative must be a traced tensor, got {type(leaf).__name__}; "
                "pass it to the traced function as an array"
            )
    return leaves


def _sources(inputs: Any) -> list[Tensor]:
    sources = _traced(inputs, "an input")
    for source in sources:
        if source.stop_gradient:
            why = "stop_gradient is set" if is_inexact(source.dtype) else "it is not a float tensor"
            raise PiraguaError(f"{source.value!r} has no gradient: {why}")
    return sources


def _seeds(tensors: Sequence[Tensor], tree: Any, given: Any, what: str) -> list[Tensor]:
    if isinstance(tree, Mapping) and isinstance(given, Mapping) and tree.keys() == given.keys():
        given = map_leaves(lambda _, seed: seed, tree, given)
    seeds = [None] * len(tensors) if given is None else leaves_of(given)
    if len(seeds) != len(tensors):
        raise PiraguaError(f"{what} must have {len(tensors)} entries, got {len(seeds)}")

    def seed(x: Tensor, given: Any) -> Tensor:
        if not is_inexact(x.dtype):
            return zeros_like(x)
        if given is None or isinstance(given, int | float):
            return full(x.shape, 1 if given is None else given, x.dtype)
        return as_tensor(given, x.dtype)

    return list(map(seed, tensors, seeds))


def _nested_like(tree: Any, tensors: Any) -> Any:
    nested = map_leaves(lambda _: next(tensors), tree)
    return (
        [nested] if isinstance(nested, Tensor) else list(nested) if type(tree) is tuple else nested
    )
