"""Losses over classes. A label that is neither a class nor the `ignore_index` is an error."""

from __future__ import annotations

from typing import Any

import numpy as np

from piragua.errors import InferError
from piragua.ir import Array
from piragua.ir.types import INT64, is_integer
from piragua.ops.activations import LogSoftmax
from piragua.ops.elementwise import halves_in_float32
from piragua.ops.losses import reduced
from piragua.schema import rules, translates
from piragua.tracing import LegacyOp, Outputs, Tensor, full, iota, ops, prim
from piragua.tracing.samples import case, f32, f64, i32, i64
from piragua.tracing.shapes import normalize_axis, replaced, same_shape, static


def _classes(label: Tensor, x: Tensor, axis: int) -> Tensor:
    """The labels, with an axis of size 1 where x has its classes."""
    if not is_integer(label.dtype):
        raise InferError(f"the labels must be integers, got {label}")
    label = label.unsqueeze(axis) if label.rank < x.rank else label
    same_shape(label.shape, replaced(x.shape, axis, 1), "the shapes of the labels and the input")
    return label.astype(INT64)


def _picked(x: Tensor, classes: Tensor, axis: int, counts: Tensor) -> Tensor:
    """The entry of each label's class, and zero for a label that does not count."""
    index = [iota(classes.shape, other) for other in range(x.rank)]
    return ops.where(
        counts, prim.gather(x, replaced(index, axis, ops.where(counts, classes, 0)), 0), 0
    )


def _numpy_picked(x: Array, label: Array, axis: int, ignore_index: int | None = None) -> Any:
    label = np.expand_dims(label, axis) if label.ndim < x.ndim else label
    counts = label != ignore_index
    if (label[counts] < 0).any():
        raise IndexError(f"the label {label[counts].min()} is negative")
    return np.where(counts, np.take_along_axis(x, label * counts, axis), 0)


@rules("cross_entropy_with_softmax")
class CrossEntropyWithSoftmax:
    """The probabilities, and their cross entropy with class numbers or with soft labels."""

    samples = [
        case(f32[9, 5], i64[9, 1].between(0, 5), ignore_index=2),
        case(f64[2, 4, 3], i32[2, 1, 3].between(0, 4), axis=1),
        case(f32[2, 3, 4], f32[2, 3, 4].between(0, 1), soft_label=True),
        case(f32[3, 4].between(0.2, 1), i64[3, 1].between(0, 4), use_softmax=False),
        case(
            f32[3, 4].between(0.2, 1), f32[3, 4].between(0, 1), use_softmax=False, soft_label=True
        ),
    ]

    def reference(
        input: Array,
        label: Array,
        *,
        soft_label: bool,
        use_softmax: bool,
        ignore_index: int,
        axis: int,
        **_: Any,
    ) -> Any:
        logs = LogSoftmax.reference(input, axis=axis) if use_softmax else np.log(input)
        if soft_label:
            return np.exp(logs), -np.where(label == 0, 0, label * logs).sum(axis, keepdims=True)
        return np.exp(logs), -_numpy_picked(logs, label, axis, ignore_index)

    @halves_in_float32
    def decompose(
        input: Tensor,
        label: Tensor,
        *,
        soft_label: bool,
        use_softmax: bool,
        ignore_index: int,
        axis: int,
        **_: Any,
    ) -> tuple[Tensor, Tensor]:
        """It is always computed as in Paddle's `numeric_stable_mode`."""
        axis = normalize_axis(axis, input.rank)
        logs = ops.log_softmax(input, axis) if use_softmax else ops.log(input)
        softmax = ops.softmax(input, axis) if use_softmax else input
        if soft_label:
            same_shape(label.shape, input.shape, "the shapes of soft labels and the input")
            return softmax, -ops.where(label == 0, 0, label * logs).sum(axis, keepdims=True)
        classes = _classes(label, input, axis)
        return softmax, -_picked(logs, classes, axis, classes != ignore_index)

    def vjp(
        grad: Any,
        out: Any,
        input: Tensor,
        label: Tensor,
        *,
        soft_label: bool,
        use_softmax: bool,
        ignore_index: int,
        axis: int,
        **_: Any,
    ) -> tuple[Tensor, None]:
        (softmax_grad, loss_grad), softmax = grad, out[0]
        axis = normalize_axis(axis, softmax.rank)
        if soft_label:
            wanted = label * loss_grad
            total = wanted.sum(axis, keepdims=True)
        else:
            classes = _classes(label, softmax, axis)
            total = ops.where(classes == ignore_index, 0, loss_grad)
            wanted = ops.where(iota(softmax.shape, axis) == classes, total, 0)
        if not use_softmax:
            return softmax_grad - wanted / ops.where(softmax == 0, 1, softmax), None
        spread = (softmax_grad * softmax).sum(axis, keepdims=True)
        return softmax * (total + softmax_grad - spread) - wanted, None

    def recover(softmax: Tensor, **_: Any) -> dict[str, Tensor]:
        return {"input": softmax}  # Only its type counts.


@translates("cross_entropy", "cross_entropy2")
def translate_cross_entropy(op: LegacyOp) -> Outputs:
    x, label = op["X"], op["Label"]
    attrs = {name: op.attrs[name] for name in ("soft_label", "ignore_index") if name in op.attrs}
    _, loss = ops.cross_entropy_with_softmax.results(x, label, use_softmax=False, **attrs)
    return {"Y": loss if label.rank == x.rank else ops.squeeze(loss, [-1])}


@rules("nll_loss")
class NllLoss:
    """Minus the logarithm that `input` holds on axis 1 for each label, and the labels' weight."""

    samples = [
        case(f32[9, 4], i64[9].between(0, 4), f32[4].between(1, 2), ignore_index=1),
        case(f32[2, 3, 2, 2], i64[2, 2, 2].between(0, 3), None, reduction="none"),
        case(f32[3, 4], i64[3].between(0, 4), None, reduction="sum"),
    ]

    def reference(
        input: Array, label: Array, weight: Array | None, *, ignore_index: int, reduction: str
    ) -> Any:
        picked = _numpy_picked(input, label, 1, ignore_index)[:, 0]
        counts = label != ignore_index
        weights = counts * (1 if weight is None else weight[label * counts])
        if reduction == "none":
            return -picked * weights, 0
        divisor = weights.sum() if reduction == "mean" and weights.sum() else 1
        return -(picked * weights).sum() / divisor, weights.sum()

    @halves_in_float32
    def decompose(
        input: Tensor, label: Tensor, weight: Tensor | None, *, ignore_index: int, reduction: str
    ) -> tuple[Tensor, Tensor]:
        classes = _classes(label, input, normalize_axis(1, input.rank))
        counts = classes != ignore_index
        weights = counts.astype(input.dtype)
        if weight is not None:
            same_shape(weight.shape, input.shape[1:2], "the numbers of weights and classes")
            weights = weights * weight.take(ops.where(counts, classes, 0))
        loss, total = -_picked(input, classes, 1, counts) * weights, weights.sum()
        if reduction == "mean":
            return loss.sum() / ops.where(total == 0, 1, total), total
        return reduced(loss.squeeze(1), reduction), total if reduction == "sum" else full(
            (), 0, input.dtype
        )


@rules("margin_cross_entropy")
class MarginCrossEntropy:
    """The cross entropy of cosines times `scale`, where the labelled one, cos(t), has become
    cos(margin1 * t + margin2) - margin3."""

    samples = [
        case(f32[3, 4].between(-0.8, 0.8), i64[3].between(0, 4), margin1=1.1, margin3=0.1, scale=4)
    ]

    def reference(logits: Array, label: Array, **attrs: Any) -> Any:
        at = np.arange(len(logits)), label.ravel()
        scores = logits.copy()
        scores[at] = (
            np.cos(attrs["margin1"] * np.arccos(logits[at]) + attrs["margin2"]) - attrs["margin3"]
        )
        logs = LogSoftmax.reference(scores * attrs["scale"], axis=1)
        return np.exp(logs), -_numpy_picked(logs, label, 1)

    def decompose(logits: Tensor, label: Tensor, **attrs: Any) -> Any:
        if attrs["nranks"] != 1:
            raise InferError(f"the classes must be on one rank, got nranks={attrs['nranks']}")
        classes = _classes(label, logits, normalize_axis(1, logits.rank))
        angle = ops.acos(_picked(logits, classes, 1, classes == classes))
        moved = ops.cos(angle * attrs["margin1"] + attrs["margin2"]) - attrs["margin3"]
        scores = ops.where(iota(logits.shape, 1) == classes, moved, logits)
        return ops.cross_entropy_with_softmax(scores * attrs["scale"], classes)


@rules("hsigmoid_loss")
class HsigmoidLoss:
    """The binary cross entropies at the nodes on each label's path through a tree of classes.

    The tree is a complete one unless `path` and `code` give it. As in Paddle, each step by which a
    path is shorter than the longest adds log(2).
    """

    samples = [
        case(
            f32[4, 3],
            i64[4, 1].between(0, 5),
            f32[4, 3],
            f32[4, 1],
            None,
            None,
            num_classes=5,
            is_sparse=False,
        ),
        case(
            f32[2, 3],
            i64[2, 1].between(0, 4),
            f32[4, 3],
            None,
            np.array([[0, 2, -1], [0, 1, 3]]),
            np.array([[1, 0, -1], [0, 1, 1]]),
            num_classes=4,
            is_sparse=False,
        ),
    ]

    def reference(
        x: Array,
        label: Array,
        w: Array,
        bias: Array | None,
        path: Any,
        code: Any,
        *,
        num_classes: int,
        is_sparse: bool,
    ) -> Any:
        if path is None:
            leaves = label.reshape(-1, 1) + num_classes
            steps = leaves >> np.arange((num_classes - 1).bit_length())
            path, code = steps // 2 - 1, steps % 2
        scores = np.einsum("nd,nsd->ns", x, w[path]) + (0 if bias is None else bias.ravel()[path])
        scores = np.where(path < 0, 0, np.clip(scores, -40, 40))
        softplus = np.logaddexp(0, scores)
        return (softplus - code * scores).sum(1, keepdims=True), softplus, w

    def decompose(
        x: Tensor,
        label: Tensor,
        w: Tensor,
        bias: Tensor | None,
        path: Tensor | None,
        code: Tensor | None,
        *,
        num_classes: int,
        is_sparse: bool,
    ) -> Any:
        if path is None or code is None:
            depth = (static(num_classes, "num_classes") - 1).bit_length()
            steps = (label.astype(INT64).reshape((-1, 1)) + num_classes) // 2 ** np.arange(depth)
            path, code = steps // 2 - 1, steps % 2
        nodes = ops.maximum(path, 0)
        scores = (x.unsqueeze(1) * w.take(nodes)).sum(2)
        scores = scores if bias is None else scores + bias.reshape((-1,)).take(nodes)
        scores = ops.where(path < 0, 0, ops.clip(scores, -40, 40))
        softplus = -ops.logsigmoid(-scores)
        return (softplus - code.astype(x.dtype) * scores).sum(1, keepdims=True), softplus, w
