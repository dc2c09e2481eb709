"""Phase distances, and the depths and outliers that follow from a distance matrix."""

from typing import Unpack

import numpy as np

from .._base.arrays import Array, Indices
from .._base.validation import validate_float
from .._datamodel.options import ComparisonKeywords, ExecutionOptions, list_comparison_keywords
from ._observations import Component, Data, Observations

DEFAULT_FENCE_FACTOR = 2.0
# Distances that are equal up to rounding are all inside the fence.
_FENCE_TOLERANCE = 1e-9


@list_comparison_keywords
def compute_phase_distances(
    data: Data,
    *,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Array:
    """The matrix of Fisher-Rao distances between the warps that align curves with their mean.

    ``data`` is curves, or the result of :func:`register` or :func:`mean`.
    """
    execution = ExecutionOptions(workers, progress=progress)
    return Observations(data, "phase", options, execution).distances


@list_comparison_keywords
def compute_depths(
    data: Data,
    *,
    component: Component = "amplitude",
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Array:
    """Each curve's depth, ``1 / (1 + m)``, where m is its median distance from the other curves.

    The arguments are those of :func:`compare_groups`. The most central curve is the deepest.
    """
    execution = ExecutionOptions(workers, progress=progress)
    return 1 / (1 + compute_median_distances(Observations(data, component, options, execution)))


@list_comparison_keywords
def find_outliers(
    data: Data,
    *,
    component: Component = "amplitude",
    factor: float = DEFAULT_FENCE_FACTOR,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Indices:
    """The increasing indices of the curves whose median distance from the others is extreme.

    The fence is ``factor`` interquartile ranges above the upper quartile, on a logarithmic scale.
    The other arguments are those of :func:`compare_groups`.
    """
    factor = validate_fence_factor(factor)
    execution = ExecutionOptions(workers, progress=progress)
    medians = compute_median_distances(Observations(data, component, options, execution))
    return np.flatnonzero(medians > compute_fence(medians, factor))


def validate_fence_factor(factor: float) -> float:
    if not 0 <= validate_float(factor, "factor") <= 100:
        raise ValueError(f"factor must be in [0, 100], got {factor}")
    return float(factor)


def compute_median_distances(observations: Observations) -> Array:
    observations.check_count(2)
    # The smallest entry of a row is the curve's distance from itself.
    medians: Array = np.median(np.sort(observations.distances, axis=1)[:, 1:], axis=1)
    return medians


def compute_fence(medians: Array, factor: float) -> float:
    """Median distances are skewed, so Tukey's fence would flag too many on a linear scale."""
    lower, upper = np.quantile(medians, [0.25, 0.75])
    with np.errstate(over="ignore"):
        return float(upper * (upper / lower if lower else 1) ** factor * (1 + _FENCE_TOLERANCE))
