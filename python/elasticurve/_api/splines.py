"""Smoothing splines of many series with one width, and the choice of that width."""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Array

# At this width a closed curve keeps 94% of its first harmonic.
_MAX_AUTO_WIDTH = 0.1
# In sample steps. A spline of this width nearly interpolates.
_MIN_WIDTH_STEPS = 0.25
# In fewer samples, noise cannot be told from shape.
_MIN_SAMPLE_COUNT = 10
# White noise lowers the score to 0.45 of that of interpolation. Clean series only raise it.
_MAX_SCORE_RATIO = 0.9
# A clean series has this multiple of its least score within a few widths, which ends the scan.
_SCAN_STOP_RATIO = 1.2
# The ratio of the median residual to the root mean square one is 0.67 for noise. Below this ratio,
# the residuals are those of isolated corners and steps.
_MIN_RESIDUAL_DENSITY = 0.05
# The median residual of white noise at the smallest width, in units of its standard deviation times
# the residual degrees of freedom per sample.
_MEDIAN_RESIDUAL_FACTOR = 1.17
# The decimated series must keep this many samples. In them, correlated noise must have a width of
# this many steps, which self-similar detail lacks.
_MIN_DECIMATED_COUNT, _MIN_DECIMATED_WIDTH_STEPS = 40, 1.1
# Correlated residuals are noise if they are small beside the signal, as dense as Gaussian ones, and
# not periodic: a ripple's autocorrelation approaches -1.
_MAX_RELATIVE_NOISE, _MIN_GAUSSIAN_DENSITY, _MIN_AUTOCORRELATION = 0.25, 0.55, -0.45


class Series(NamedTuple):
    values: Array  # (n, d)
    steps: Array  # The n - 1 time steps, or n if it is periodic, as fractions of the span.


class NoiseEstimate(NamedTuple):
    width: float  # 0 if smoothing would remove more signal than noise.
    # For correlated noise, that of the white noise which disturbs a fit as much.
    standard_deviation: float


class _Block(NamedTuple):
    """The series that share a grid, as the columns of one matrix."""

    indices: list[int]
    values: Array
    steps: Array

    def fit_spline(self, width: float) -> tuple[Array, float, float]:
        """The fitted values, their residual sum of squares, and its degrees of freedom."""
        closed = len(self.steps) == len(self.values)
        return _core.fit_smoothing_spline(self.values, self.steps, None, closed, 3, width)

    def decimate_samples(self, stride: int) -> "_Block":
        """Of open series."""
        times = np.r_[0, np.cumsum(self.steps)][::stride]
        return _Block(self.indices, self.values[::stride].copy(), np.diff(times))


class SplineSmoother:
    """Quintic smoothing splines. A sine whose period is ``2 pi width`` is halved."""

    def __init__(self, series: Sequence[Series]) -> None:
        self._series = series
        groups: dict[tuple[int, bytes], list[int]] = {}
        for index, (values, steps) in enumerate(series):
            groups.setdefault((len(values), steps.tobytes()), []).append(index)
        matrices = [np.hstack([series[k].values for k in group]) for group in groups.values()]
        matrices = [matrix - matrix[0] for matrix in matrices]
        # A power of 2 scales without rounding, and keeps the squares in range.
        extent = max(float(np.abs(matrix).max()) for matrix in matrices)
        self._unit = math.ldexp(1, math.frexp(extent)[1])
        self._blocks = [
            _Block(group, np.ascontiguousarray(matrix / self._unit), series[group[0]].steps)
            for group, matrix in zip(groups.values(), matrices, strict=True)
        ]

    @cached_property
    def min_width(self) -> float:
        return _compute_min_width(self._blocks)

    def smooth_values(self, width: float) -> list[Array]:
        smoothed = [values for values, _ in self._series]
        for block in self._blocks if width > 0 else ():
            # Narrower splines also interpolate, and their filters would overflow.
            fitted = block.fit_spline(max(width, 1e-3 * self.min_width))[0]
            residuals, start = (block.values - fitted) * self._unit, 0
            for index in block.indices:
                end = start + smoothed[index].shape[1]
                smoothed[index], start = smoothed[index] - residuals[:, start:end], end
        return smoothed

    def measure_noise(self, width: float) -> float:
        """The standard deviation of the noise, if the residuals at ``width`` are all noise."""
        return self._unit * _measure_noise(self._blocks, max(width, self.min_width))

    def estimate_noise(self) -> NoiseEstimate:
        """Of independent noise, by generalized cross-validation (GCV), summed over the series."""
        blocks = [block for block in self._blocks if len(block.values) >= _MIN_SAMPLE_COUNT]
        if not blocks:
            return NoiseEstimate(0.0, 0.0)
        width = _cross_validate(blocks, self.min_width)
        if width > self.min_width / _MIN_WIDTH_STEPS:
            return NoiseEstimate(width, self.measure_noise(width))
        residuals = np.concatenate([_compute_scaled_residuals(b, self.min_width) for b in blocks])
        if width and _measure_density(residuals) > _MIN_RESIDUAL_DENSITY:
            return NoiseEstimate(width, self.measure_noise(width))
        return NoiseEstimate(
            0.0, self._unit * float(np.median(residuals)) / _MEDIAN_RESIDUAL_FACTOR
        )

    def estimate_correlated_noise(self) -> NoiseEstimate | None:
        """Of open series. Filtered or interpolated noise is independent in distant samples."""
        min_count = min(len(block.values) for block in self._blocks)
        for stride in (2**k for k in range(1, (min_count // _MIN_DECIMATED_COUNT).bit_length())):
            blocks = [block.decimate_samples(stride) for block in self._blocks]
            width = _cross_validate(blocks, stride * self.min_width)
            if width < _MIN_DECIMATED_WIDTH_STEPS * stride * self.min_width / _MIN_WIDTH_STEPS:
                continue
            if not _are_residuals_noise(self._blocks, width, 4 * stride):
                return None
            return NoiseEstimate(width, self._unit * _measure_noise(blocks, width) * stride**0.5)
        return None


def _compute_min_width(blocks: Sequence[_Block]) -> float:
    """From the median step instead of the mean one, which a long gap would dominate."""

    def get_median_step(steps: Array) -> float:
        return max(float(np.partition(steps, len(steps) // 2)[len(steps) // 2]), 1e-6 / len(steps))

    return min(_MIN_WIDTH_STEPS * min(get_median_step(b.steps) for b in blocks), _MAX_AUTO_WIDTH)


def _cross_validate(blocks: Sequence[_Block], min_width: float) -> float:
    """The width of least GCV score, or 0 if it is hardly better than interpolation."""

    @cache
    def compute_score(width: float) -> float:
        fits = ((len(block.values), *block.fit_spline(width)[1:]) for block in blocks)
        return sum(total * (count / dof) ** 2 for count, total, dof in fits if dof)

    width = minimize_over_widths(compute_score, min_width, _MAX_AUTO_WIDTH, _SCAN_STOP_RATIO)
    return width if compute_score(width) < _MAX_SCORE_RATIO * compute_score(min_width) else 0.0


def _measure_noise(blocks: Sequence[_Block], width: float) -> float:
    residual_sum, dof = 0.0, 0.0
    for block in blocks:
        _, block_sum, block_dof = block.fit_spline(width)
        residual_sum, dof = residual_sum + block_sum, dof + block_dof * block.values.shape[1]
    return math.sqrt(residual_sum / dof) if dof else 0.0


def _measure_density(residuals: Array) -> float:
    """The median magnitude, over the root mean square."""
    return float(np.median(np.abs(residuals)) / (np.sqrt(np.mean(residuals**2)) or 1))


def _are_residuals_noise(blocks: Sequence[_Block], width: float, max_lag: int) -> bool:
    residuals = [block.values - block.fit_spline(width)[0] for block in blocks]
    signal = sum(block.values.var(axis=0).sum() * len(block.values) for block in blocks)
    lags = range(0, max_lag + 1, max(max_lag // 16, 1))
    products = [sum(np.vdot(r[lag:], r[: len(r) - lag]) for r in residuals) for lag in lags]
    return bool(
        products[0] < _MAX_RELATIVE_NOISE**2 * signal
        and min(products) > _MIN_AUTOCORRELATION * products[0]
        and _measure_density(np.concatenate(residuals, None)) > _MIN_GAUSSIAN_DENSITY
    )


def _compute_scaled_residuals(block: _Block, width: float) -> Array:
    fitted, _, dof = block.fit_spline(width)
    residuals: Array = np.abs(block.values - fitted).ravel() * (len(fitted) / dof if dof else 0)
    return residuals


def minimize_over_widths(
    compute_score: Callable[[float], float],
    min_width: float,
    max_width: float,
    stop_ratio: float = math.inf,
) -> float:
    """The width of least positive score, within a few percent. ``compute_score`` should cache.

    The scan of increasing widths stops once the score is ``stop_ratio`` times its minimum.
    """

    def get_width(octave: float) -> float:
        return min(max(min_width * 2.0**octave, min_width), max_width)

    def get_score(octave: float) -> float:
        return compute_score(get_width(octave))

    best: float = 0
    for octave in range(1, math.ceil(math.log2(max_width / min_width)) + 1):
        if get_score(octave) < get_score(best):
            best = octave
        elif get_score(octave) >= stop_ratio * get_score(best):
            break
    if best == 0:
        return get_width(0)
    best = min((best, best - 0.5, best + 0.5), key=get_score)
    lower, middle, upper = (get_score(best + offset) for offset in (-0.5, 0, 0.5))
    curvature = lower - 2 * middle + upper
    # Rounding the parabola's vertex makes it independent of the order of the sums in the score.
    return get_width(best + (round(16 * (lower - upper) / curvature) / 64 if curvature > 0 else 0))
