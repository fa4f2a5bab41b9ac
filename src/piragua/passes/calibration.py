"""Fits 8-bit levels to one layer, from its weights and the inputs that it was seen to get.

Instructions take one step for a whole input, while its channels differ widely in range. So each
channel is first centred and scaled, and the weights and the bias undo that.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np

from piragua.ir import Array

TOP = 127
_KEPT_ROWS = 4096
_STRENGTHS = (0.0, 0.5, 0.75, 1.0)  # How far the channels' ranges are evened out.
_CLIPS = (1.0, 0.85, 0.7)
_LEFT_BY_ROUNDING = 0.3  # About how much of the weights' error `_rounded` cannot cancel.
_LEAST_RANGE = 1e-3  # Of the widest: a channel that was quiet on the samples may not stay so.


class Seen:
    """Each channel's extremes, and a random share of the rows."""

    def __init__(self, samples: int) -> None:
        self._quota, self._rng = -(-_KEPT_ROWS // samples), np.random.default_rng(0)
        self._rows: list[Array] = []
        self._extremes: list[Array] = []
        self.count = 0

    def add(self, rows: Array) -> None:
        if len(rows):
            self.count += len(rows)
            self._extremes += [rows.min(0), rows.max(0)]
            self._rows.append(rows[self._rng.permutation(len(rows))[: self._quota]])

    @property
    def is_usable(self) -> bool:
        return bool(self.count and np.isfinite(self._extremes).all() and np.any(self._extremes))

    def summary(self) -> tuple[Array, Array, Array]:
        return np.min(self._extremes, 0), np.max(self._extremes, 0), np.concatenate(self._rows)


@dataclass(frozen=True)
class Fit:
    """The layer is round(TOP * (x - centre) / reach) / TOP . (levels * largest / TOP) + bias."""

    centre: Array  # Per input channel.
    reach: Array
    levels: Array  # [taps, channels, outputs]
    largest: Array  # Per output.
    bias: Array


def fit(weights: Array, seen: Seen, may_centre: bool) -> Fit:
    """The weights are [taps, channels, outputs]. A layer that pads with zeros may not centre."""
    low, high, rows = seen.summary()
    centre = (low + high) / 2 if may_centre else np.zeros_like(low)
    ranges, rows = np.maximum(high - centre, centre - low), rows - centre
    widest = ranges.max() or np.float32(1)
    ranges = np.maximum(ranges / widest, _LEAST_RANGE)
    energy, peaks, spread = np.square(weights).sum((0, 2)), np.abs(weights).max(0), rows.var(0)

    def squared_error(reach: Array) -> float:
        """Of the outputs, taking the channels' errors to be independent."""
        clipped = np.square(np.maximum(np.abs(rows) - reach, 0)).mean(0)
        of_inputs = (np.square(reach / TOP) / 12 + clipped) @ energy
        steps = (peaks * reach[:, None]).max(0) / TOP
        of_weights = np.square(steps).sum() / 12 * len(weights) * (spread / np.square(reach)).sum()
        return float(of_inputs + _LEFT_BY_ROUNDING * of_weights)

    choices = (widest * clip * ranges**strength for strength, clip in product(_STRENGTHS, _CLIPS))
    reach = min(choices, key=squared_error)
    scaled = weights * reach[:, None]
    largest = np.maximum(np.abs(scaled).max((0, 1)), 1e-20)
    levels = _rounded(scaled / largest * TOP, rows / reach)
    # Rounding the weights moves each output's mean, which the bias takes back.
    lost = (scaled - levels * largest / TOP).sum(0)
    bias = centre @ weights.sum(0) + rows.mean(0) / reach @ lost
    return Fit(centre, reach, levels.astype(np.int8), largest, bias)


def _rounded(weights: Array, rows: Array) -> Array:
    """Channel by channel; those still to come make up for each error, as far as they correlate."""
    (count, channels), centred = rows.shape, (rows - rows.mean(0)).astype(float)
    covariance = centred.T @ centred / count
    # Few rows show correlations that are not there.
    damping = covariance.diagonal() * channels / count + covariance.trace() / channels / 100 + 1e-12
    # covariance = U . U', with U upper triangular.
    factor = np.linalg.cholesky((covariance + np.diag(damping))[::-1, ::-1])[::-1, ::-1]
    feedback = np.ascontiguousarray((factor / factor.diagonal()).T, weights.dtype)
    exact = weights.swapaxes(0, 1).reshape(channels, -1)
    levels, errors = np.empty_like(exact), np.empty_like(exact)
    for n in range(channels):
        levels[n] = np.clip(np.rint(exact[n] + feedback[n, :n] @ errors[:n]), -TOP, TOP)
        errors[n] = exact[n] - levels[n]
    return levels.reshape(channels, len(weights), -1).swapaxes(0, 1)
