"""A band that contains a given fraction of a population of aligned curves."""

from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array
from .._base.validation import validate_float
from .._datamodel.inputs import CurvesLike
from .._datamodel.options import ComparisonKeywords, ExecutionOptions, list_comparison_keywords
from .._datamodel.space import make_sphere_error
from ._aligned_values import AlignedValues, sample_aligned_values
from ._mean import Mean
from ._observations import Component, Data, Observations
from ._registration import Registration

_MIN_CURVE_COUNT = 8
# The fraction of the time-averaged spread that is added at every time. Without it, the times of
# least spread, whose residuals have the heaviest tails, would determine the whole band's width.
_SPREAD_OFFSET = 0.5
# Relative to the largest value. Residuals below it are rounding errors.
_RESIDUAL_TOLERANCE = 1e-9
_QUADRATURE_NODE_COUNT = 256


@dataclass(frozen=True, eq=False)
class ToleranceBand:
    """The result of :func:`compute_tolerance_band`.

    Attributes:
        coverage, confidence, component: As requested.
        is_distribution_free: Whether there were enough curves to use an order statistic.
        t: The times of the template.
        center: The mean at each time, of the aligned curves or of the warps scaled to [0, 1].
        radius: At each time, the half-width for each channel, or the radius of a ball for curves.
    """

    coverage: float
    confidence: float
    component: str
    is_distribution_free: bool
    t: Array = field(repr=False)
    center: Array = field(repr=False)
    radius: Array = field(repr=False)
    _fit: Registration | Mean = field(repr=False)

    @property
    def lower(self) -> Array:
        """The lower limit of each value or coordinate, in the shape of ``center``."""
        return self._offset_center(-1)

    @property
    def upper(self) -> Array:
        """The upper limit of each value or coordinate, in the shape of ``center``."""
        return self._offset_center(1)

    def contains_curves(
        self, curves: CurvesLike, *, workers: int | None = None
    ) -> NDArray[np.bool_]:
        """Whether each curve, aligned with the template, lies inside the band at all times."""
        sample = sample_aligned_values(self._fit, self.component, curves, workers)
        is_inside = _compute_residuals(sample, self.center) <= self.radius
        return np.asarray(is_inside.all(axis=tuple(range(1, is_inside.ndim))))

    def _offset_center(self, sign: int) -> Array:
        limit = (self.center.T + sign * self.radius.T).T
        return np.clip(limit, 0, 1) if self.component == "phase" else limit


@list_comparison_keywords
def compute_tolerance_band(
    data: Data,
    coverage: float = 0.95,
    confidence: float = 0.95,
    *,
    component: Component = "amplitude",
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> ToleranceBand:
    """A band around the aligned curves, or around their warps for ``component="phase"``.

    With probability ``confidence``, at least the fraction ``coverage`` of the population lies
    inside it at all times. ``data`` is curves, or the result of :func:`register` or :func:`mean`.
    """
    for name, value in ("coverage", coverage), ("confidence", confidence):
        if not 0.5 <= validate_float(value, name) < 1:
            raise ValueError(f"{name} must be in [0.5, 1), got {value}")
    observations = Observations(
        data, component, options, ExecutionOptions(workers, progress=progress)
    )
    observations.check_count(_MIN_CURVE_COUNT)
    if component == "amplitude" and observations.space is not None:
        raise make_sphere_error("tolerance bands of amplitude", "use find_outliers")
    sample, count = sample_aligned_values(observations.fit, component), len(observations)
    center = sample.values.mean(axis=0)
    magnitudes = np.abs(sample.values).max(axis=None if sample.is_geometric else (0, 1))
    unit = np.where(magnitudes > 0, magnitudes, 1)
    residuals = _compute_residuals(sample, center) / unit

    # Each curve is scored against the mean and spread of the others, as a new curve would be.
    inflation, total = count / (count - 1), residuals.sum(axis=0)
    spreads = _regularize_spreads(np.maximum(total - inflation * residuals, 0) / (count - 1))
    scores = (inflation * residuals / spreads).reshape(count, -1).max(axis=1)
    limit = _find_order_statistic(scores, coverage, confidence)
    is_distribution_free = limit is not None
    if limit is None:
        limit = _estimate_lognormal_limit(scores, coverage, confidence)
    radius = unit * max(limit, 1) * _regularize_spreads(total[None] / count)[0]
    return ToleranceBand(
        coverage,
        confidence,
        component,
        is_distribution_free,
        sample.t,
        center,
        radius,
        observations.fit,
    )


def _compute_residuals(sample: AlignedValues, center: Array) -> Array:
    differences = np.abs(sample.values - center)
    return np.asarray(np.hypot.reduce(differences, axis=2) if sample.is_geometric else differences)


def _regularize_spreads(spreads: Array) -> Array:
    """They are mean residuals, which an outlier inflates less than a variance. Axis 1 is time."""
    offsets = _SPREAD_OFFSET * spreads.mean(axis=1, keepdims=True)
    return np.asarray(spreads + offsets + _RESIDUAL_TOLERANCE)


def _find_order_statistic(scores: Array, coverage: float, confidence: float) -> float | None:
    """Wilks's upper tolerance limit, or None if even the largest score is too low."""
    count, ranks = len(scores), np.arange(len(scores))
    log_binomials = np.append(0, np.cumsum(np.log((count - ranks[:-1]) / ranks[1:])))
    log_masses = log_binomials + ranks * np.log(coverage) + (count - ranks) * np.log1p(-coverage)
    rank = np.searchsorted(np.cumsum(np.exp(log_masses)), confidence)
    return float(np.sort(scores)[rank]) if rank < count else None


def _estimate_lognormal_limit(scores: Array, coverage: float, confidence: float) -> float:
    """It is at least the largest score, which is the limit for a slightly larger sample."""
    logarithms = np.log(np.maximum(scores, _RESIDUAL_TOLERANCE))
    factor = compute_tolerance_factor(len(scores), coverage, confidence)
    return float(max(np.exp(logarithms.mean() + factor * logarithms.std(ddof=1)), scores.max()))


def compute_tolerance_factor(count: int, coverage: float, confidence: float) -> float:
    """The one-sided normal tolerance factor, a quantile of the noncentral t distribution.

    It integrates over the sample's standard deviation, since SciPy is an optional dependency.
    """
    normal, rank = NormalDist(), count - 1
    width = 8 / np.sqrt(2 * rank)
    deviations = np.linspace(max(1 - width, 1e-6), 1 + width, _QUADRATURE_NODE_COUNT)
    log_weights = (rank - 1) * np.log(deviations) - rank * deviations**2 / 2
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    factor = quantile = normal.inv_cdf(coverage)
    # The confidence is concave in the factor from here on, so Newton's method converges.
    for _ in range(100):
        margins = np.sqrt(count) * (factor * deviations - quantile)
        error = weights @ [normal.cdf(margin) for margin in margins.tolist()] - confidence
        slope = weights @ (deviations * np.exp(-(margins**2) / 2)) * np.sqrt(count / (2 * np.pi))
        factor -= (step := float(error / slope))
        if abs(step) < 1e-6:
            break
    return factor
