"""Registration under noise: smooths the functions, and then the warps that match them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from .. import _core
from .._api.smoothing import Width
from .._api.splines import NoiseEstimate, Series, SplineSmoother, minimize_over_widths
from .._base.arrays import Array
from ._functions import SampledFunction, has_missing_samples, normalize_times

# Less noise than this fraction of the mean total variation does not disturb the warps.
_MIN_RELATIVE_NOISE = 1e-4
# In units of the smallest width. Correlated noise gives no width, or one below a sample step.
_MAX_CORRELATED_WIDTHS = 4
# The price of a degree of freedom of a warp, in noise variances. Mallows' Cp has 2, but matching
# also fits the noise by moving extrema.
_DOF_PENALTY = 8.0
# Relative to the mean weight. On flatter parts a match is off by more than a linear model predicts.
_FLAT_WEIGHT = 0.3
# Relative to the mean weight. The end weight is also multiplied by the node count.
_MIN_WEIGHT, _END_WEIGHT = 1e-6, 1e3
_MIN_WIDTH_STEPS, _MAX_WIDTH = 0.25, 0.5


def estimate_noise(sample: Sequence[SampledFunction], scales: Array, width: Width) -> NoiseEstimate:
    """Of the channels as multiplied by ``scales``. A numeric ``width`` is kept."""
    if width == 0 or not scales.any():
        return NoiseEstimate(0.0, 0.0)
    if len(scales) > 1:
        is_used = scales > 0
        sample = [SampledFunction(values[:, is_used] * scales[is_used], t) for values, t in sample]
    smoother = SplineSmoother(_make_series(sample))
    factor = float(scales[0]) if len(scales) == 1 else 1.0
    if width == "auto":
        width, noise = smoother.estimate_noise()
        if width < _MAX_CORRELATED_WIDTHS * smoother.min_width:
            width, noise = smoother.estimate_correlated_noise() or (width, noise)
        return NoiseEstimate(width, factor * noise)
    return NoiseEstimate(width, factor * smoother.measure_noise(width))


def smooth_functions(sample: Sequence[SampledFunction], width: float) -> Sequence[SampledFunction]:
    """Missing samples stay missing."""
    if width == 0:
        return sample
    fits = iter(SplineSmoother(_make_series(sample)).smooth_values(width))
    if not has_missing_samples(sample):
        return [SampledFunction(next(fits), times) for _, times in sample]
    smoothed = [SampledFunction(values.copy(), times) for values, times in sample]
    for column in (column for values, _ in smoothed for column in values.T):
        column[~np.isnan(column)] = next(fits)[:, 0]
    return smoothed


def _make_series(sample: Sequence[SampledFunction]) -> list[Series]:
    """One per function, or if any sample is missing, one of each channel's observed samples."""
    if has_missing_samples(sample):
        return [
            Series(column[mask, None], np.diff(normalize_times(times)[mask]))
            for values, times in sample
            for column, mask in zip(values.T, ~np.isnan(values.T), strict=True)
        ]
    grids = {id(times): times for _, times in sample}  # Functions usually share one.
    steps = {key: np.diff(normalize_times(times)) for key, times in grids.items()}
    return [Series(values, steps[id(times)]) for values, times in sample]


@dataclass(frozen=True, eq=False)
class WarpRegularizer:
    """A cubic smoothing spline of each warp, weighted by the template's squared slope.

    Where the template is flat, the noise alone determines a matched warp. The spline continues the
    warp from the steep parts instead.
    """

    grid: Array
    weights: Array
    width: float

    def regularize_warps(self, warps: Array) -> Array:
        shifts = _fit_shifts(warps, self.grid, self.weights, self.width)[0].T
        shifts = shifts - shifts[:, :1] * (1 - self.grid) - shifts[:, -1:] * self.grid
        return np.ascontiguousarray(self.grid + shifts)


def fit_warp_regularizer(
    warps: Array, grid: Array, template: Array, noise: float, sample_count: float
) -> WarpRegularizer | None:
    """With one width for all the warps, or None if the noise is negligible.

    ``template`` and the standard deviation ``noise`` are relative to the mean total variation.
    ``sample_count`` is the mean number of samples of a function.
    """
    weights, mean_squared_slope = compute_match_weights(template, grid)
    if noise < _MIN_RELATIVE_NOISE or mean_squared_slope == 0:
        return None
    weights = pin_weights(weights**2 / (weights + _FLAT_WEIGHT))
    precision = mean_squared_slope / noise**2 * sample_count / len(grid)

    @cache
    def compute_score(width: float) -> float:
        _, residual_sum, residual_dof = _fit_shifts(warps, grid, weights, width)
        return float(
            precision * residual_sum / len(warps) + _DOF_PENALTY * (len(grid) - residual_dof)
        )

    width = minimize_over_widths(compute_score, _MIN_WIDTH_STEPS / (len(grid) - 1), _MAX_WIDTH)
    return WarpRegularizer(grid, weights, width)


def compute_match_weights(template: Array, grid: Array) -> tuple[Array, float]:
    """The template's squared slope at each node over its mean, and that mean."""
    rises = np.square(np.diff(template, axis=0)).sum(axis=1)
    # Dividing the sums of both sides is safe beside a step that is nearly 0.
    spans = np.maximum(np.convolve(np.diff(grid) ** 2, [1, 1]), 1e-30)
    squared_slopes = np.convolve(rises, [1, 1]) / spans
    mean = float(squared_slopes.mean())
    return squared_slopes / (mean or 1), mean


def pin_weights(weights: Array) -> Array:
    """Positive weights that hold both ends of a warp."""
    weights = np.maximum(weights, _MIN_WEIGHT)
    weights[[0, -1]] = _END_WEIGHT * len(weights)
    return weights


def _fit_shifts(
    warps: Array, grid: Array, weights: Array, width: float
) -> tuple[Array, float, float]:
    shifts = np.ascontiguousarray((warps - grid).T)
    return _core.fit_smoothing_spline(shifts, np.diff(grid), weights, False, 2, width)
