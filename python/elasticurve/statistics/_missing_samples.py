"""Fills the missing samples of functions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Array
from .._datamodel.polylines import interpolate_points
from ._denoising import WarpRegularizer, compute_match_weights, pin_weights
from ._functions import SampledFunction, evaluate_functions, has_missing_samples, normalize_times

# Keeps the bridged warps invertible.
_MIN_SLOPE = 0.1


def interpolate_gaps(sample: Sequence[SampledFunction]) -> Sequence[SampledFunction]:
    return [*map(_fill_gaps, sample)] if has_missing_samples(sample) else sample


def _fill_gaps(function: SampledFunction, prediction: Array | None = None) -> SampledFunction:
    """Linearly, or by ``prediction``, scaled to the function and joined to the ends of each gap."""
    values, times = function
    if not np.isnan(values).any():
        return function
    values, fractions = values.copy(), normalize_times(times)
    for channel, column in enumerate(values.T):
        is_observed, trend = ~np.isnan(column), np.zeros(len(column))
        if prediction is not None:
            trend = prediction[:, channel] - prediction[is_observed, channel].mean()
            trend /= np.abs(trend).max() or 1
            if variance := trend[is_observed] @ trend[is_observed]:
                trend *= max(trend[is_observed] @ column[is_observed] / variance, 0)
        residuals = np.interp(fractions, fractions[is_observed], (column - trend)[is_observed])
        column[~is_observed] = (trend + residuals)[~is_observed]
    return SampledFunction(values, times)


def impute_from_template(
    sample: Sequence[SampledFunction], template: Array, warps: Array, grid: Array
) -> list[SampledFunction]:
    """``template`` and the ``warps`` of the functions are on ``grid``."""
    return [
        _fill_gaps(function, interpolate_points(template, normalize_times(function.times), warp))
        for function, warp in zip(sample, warps, strict=True)
    ]


def bridge_warps(
    sample: Sequence[SampledFunction], template: Array, warps: Array, grid: Array, width: float
) -> Array:
    """Smooths the warps of incomplete functions, and continues them across the gaps.

    A warp that was matched to imputed values would only confirm them.
    """
    weights = compute_match_weights(template / (np.ptp(template) or 1), grid)[0]
    observed_fractions = 1 - find_imputed_values(sample, warps).mean(axis=2)
    bridged = warps.copy()
    for index in (k for k, function in enumerate(sample) if has_missing_samples([function])):
        regularizer = WarpRegularizer(grid, pin_weights(weights * observed_fractions[index]), width)
        bridged[index] = regularizer.regularize_warps(warps[index, None])
    return _core.limit_slopes(bridged, grid, _MIN_SLOPE)


def find_imputed_values(sample: Sequence[SampledFunction], fractions: Array) -> NDArray[np.bool_]:
    """Whether each value of ``evaluate_functions`` is nearest to a missing sample."""
    masks = [SampledFunction(np.isnan(values) * 1.0, times) for values, times in sample]
    return evaluate_functions(masks, fractions) > 0.5
