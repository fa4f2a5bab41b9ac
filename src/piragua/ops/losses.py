"""Losses that compare a prediction with its label, element by element."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ops.elementwise import halves_in_float32
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, full, ops, zeros_like
from piragua.tracing.samples import case, f32
from piragua.tracing.shapes import normalize_axis, same_shape

_PROBABILITIES = f32[2, 9].between(0.1, 0.9)


def _paired(x: Tensor, label: Tensor) -> None:
    same_shape(x.shape, label.shape, "the shapes of the input and the label")


def reduced(loss: Any, reduction: str) -> Any:
    if reduction not in ("none", "sum", "mean"):
        raise InferError(f"there is no reduction {reduction!r}")
    return loss if reduction == "none" else getattr(loss, reduction)()


@rules("bce_loss")
class BceLoss:
    """The binary cross entropy of probabilities. A logarithm counts as at least -100."""

    samples = [case(_PROBABILITIES, _PROBABILITIES)]

    def reference(input: Array, label: Array) -> Any:
        logs = np.maximum([np.log(input), np.log1p(-input)], -100)
        return -label * logs[0] - (1 - label) * logs[1]

    def decompose(input: Tensor, label: Tensor) -> Tensor:
        _paired(input, label)
        yes, no = (ops.maximum(log, -100) for log in (ops.log(input), ops.log1p(-input)))
        return (label - 1) * no - label * yes

    def vjp(grad: Tensor, out: Tensor, input: Tensor, label: Tensor) -> tuple[Tensor, None]:
        """Paddle's floor on the divisor keeps it finite at 0 and 1."""
        return grad * (input - label) / ops.maximum(input * (1 - input), 1e-12), None


@rules("log_loss")
class LogLoss:
    """The binary cross entropy of probabilities, with `epsilon` added under the logarithms."""

    samples = [case(f32[5, 1].between(0.1, 0.9), f32[5, 1].between(0, 1), epsilon=0.01)]

    def reference(input: Array, label: Array, *, epsilon: float) -> Any:
        return -label * np.log(input + epsilon) - (1 - label) * np.log(1 - input + epsilon)

    def decompose(input: Tensor, label: Tensor, *, epsilon: float) -> Tensor:
        _paired(input, label)
        return (label - 1) * ops.log(1 - input + epsilon) - label * ops.log(input + epsilon)


@rules("sigmoid_cross_entropy_with_logits")
class SigmoidCrossEntropyWithLogits:
    """The binary cross entropy of sigmoid(x). `pos_weight` multiplies the log(sigmoid(x)) term
    of its form (1 - label) * x - log(sigmoid(x)); `normalize` divides by the labels that count."""

    samples = [
        case(f32[2, 9], _PROBABILITIES, None),
        case(f32[2, 9], _PROBABILITIES, f32[2, 9].between(1, 2)),
        case(f32[4], np.array([0, 1, -1, 1], np.float32), None, normalize=True, ignore_index=-1),
    ]

    def reference(
        x: Array, label: Array, pos_weight: Array | None, *, normalize: bool, ignore_index: int
    ) -> Any:
        counts = label != ignore_index
        loss = (1 - label) * x + (1 if pos_weight is None else pos_weight) * np.logaddexp(0, -x)
        return np.where(counts, loss, 0) / (max(counts.sum(), 1) if normalize else 1)

    @halves_in_float32
    def decompose(
        x: Tensor, label: Tensor, pos_weight: Tensor | None, *, normalize: bool, ignore_index: int
    ) -> Tensor:
        _paired(x, label)
        counts = label != ignore_index
        weight = label if pos_weight is None else label + (pos_weight - 1)
        loss = ops.where(counts, (label - 1) * ops.logsigmoid(-x) - weight * ops.logsigmoid(x), 0)
        return loss / ops.maximum(counts.astype(x.dtype).sum(), 1) if normalize else loss


@translates("sigmoid_cross_entropy_with_logits")
def translate_weighted_entropy(op: LegacyOp) -> Outputs:
    """Before 3.0, `pos_weight` multiplied only the term log(1 + exp(-|x|))."""
    if op.version >= 3_000_000 or (weight := op.get("pos_weight")) is None:
        return op.build(op.type)
    plain = op.build(op.type, pos_weight=None)["Out"]
    return {"Out": plain + (1 - weight) * ops.logsigmoid(abs(op["X"]))}


@rules("huber_loss")
class HuberLoss:
    """Half the squared difference up to `delta`, and linear beyond."""

    samples = [case(f32[2, 9], f32[2, 9], delta=1.5)]

    def reference(input: Array, label: Array, *, delta: float) -> Any:
        size = np.abs(label - input)
        return np.where(size <= delta, size**2 / 2, delta * (size - delta / 2)), label - input

    def decompose(input: Tensor, label: Tensor, *, delta: float) -> tuple[Tensor, Tensor]:
        residual = label - input
        slope = ops.clip(residual, -delta, delta)
        return slope * (residual - slope * 0.5), residual

    def recover(residual: Tensor, **_: Any) -> dict[str, Tensor]:
        return {"input": zeros_like(residual), "label": residual}


@rules("hinge_loss")
class HingeLoss:
    """max(0, 1 - logits * sign), where the labels 0 and 1 have the signs -1 and 1."""

    samples = [case(f32[4, 1], np.array([[0], [1], [1], [0]], np.float32))]

    def reference(logits: Array, labels: Array) -> Any:
        return np.maximum(1 - logits * (2 * labels - 1), 0)

    def decompose(logits: Tensor, labels: Tensor) -> Tensor:
        _paired(logits, labels)
        return ops.relu(1 - logits * (labels * 2 - 1))


@rules("kldiv_loss")
class KldivLoss:
    """label * (log(label) - x), for logarithms x. `batchmean` is the sum over the row count."""

    samples = [
        *(
            case(f32[2, 9], f32[2, 9].between(-0.2, 1), reduction=kind)
            for kind in ("none", "batchmean")
        ),
        case(f32[2, 9], f32[2, 9], log_target=True),
    ]

    def reference(x: Array, label: Array, *, reduction: str, log_target: bool) -> Any:
        target = np.exp(label) if log_target else label
        loss = np.where(target > 0, target * (np.log(target) - x), 0)
        if reduction == "batchmean":
            return loss.sum() / len(np.atleast_1d(x))
        return reduced(loss, reduction)

    @halves_in_float32
    def decompose(x: Tensor, label: Tensor, *, reduction: str, log_target: bool) -> Tensor:
        _paired(x, label)
        if log_target:
            loss = ops.exp(label) * (label - x)
        else:
            loss = ops.where(label <= 0, 0, label * (ops.log(ops.where(label <= 0, 1, label)) - x))
        if reduction == "batchmean":
            return loss.sum() / (x.shape or (1,))[0]
        out: Tensor = reduced(loss, reduction)
        return out


@rules("label_smooth")
class LabelSmooth:
    """Mixes the share `epsilon` of a distribution, by default the uniform one, into the labels."""

    samples = [
        case(_PROBABILITIES, prior, epsilon=0.1) for prior in (None, f32[1, 9].between(0, 1))
    ]

    def reference(label: Array, prior_dist: Array | None, *, epsilon: float) -> Any:
        prior = 1 / label.shape[-1] if prior_dist is None else prior_dist.ravel()
        return label + epsilon * (prior - label)

    def decompose(label: Tensor, prior_dist: Tensor | None, *, epsilon: float) -> Tensor:
        classes = label.shape[normalize_axis(-1, label.rank)]
        if prior_dist is None:
            return label * (1 - epsilon) + epsilon / full((), classes, label.dtype)
        return label * (1 - epsilon) + prior_dist.reshape((classes,)) * epsilon


@rules("identity_loss")
class IdentityLoss:
    """The sum of x for the reduction 0, its mean for 1, and x itself for 2."""

    samples = [case(f32[2, 3], reduction=reduction) for reduction in range(3)]

    def reference(x: Array, *, reduction: int) -> Any:
        return (x.sum(), x.mean(), x)[reduction]

    def decompose(x: Tensor, *, reduction: int) -> Any:
        return reduced(x, {0: "sum", 1: "mean", 2: "none"}.get(reduction, str(reduction)))
