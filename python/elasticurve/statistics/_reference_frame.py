"""The properties of a mean that distances do not determine: position, time span and scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._datamodel.curve import Curve, unroll_curve
from .._datamodel.options import ComparisonOptions
from .._datamodel.polylines import compute_centroid, compute_length

# Of the position of a mean to its length.
_MAX_ANCHOR_RATIO = 1e6


@dataclass(frozen=True)
class ReferenceFrame:
    anchor: Array
    length: float | None  # None unless scale is ignored.
    time_span: Array
    comparison: ComparisonOptions
    has_scalar_points: bool  # Whether the points have shape (n,).

    @classmethod
    def from_curves(
        cls, curves: Sequence[Curve], weights: Array, comparison: ComparisonOptions
    ) -> "ReferenceFrame":
        """The weighted mean of the curves' frames; geometric for length, as along geodesics."""

        def compute_mean(values: Array) -> Array:
            mean: Array = values[0] + weights @ (values - values[0])  # Exact for equal values.
            return mean

        unrolled = [unroll_curve(curve) for curve in curves]
        length = None
        if comparison.ignore_scale:
            lengths = np.array([compute_length(points) for points, _ in unrolled])
            length = float(lengths[0] * np.exp(weights @ np.log(lengths / lengths[0])))
        anchors = np.array([_get_anchor(points, comparison) for points, _ in unrolled])
        anchor = compute_mean(anchors)
        if length is not None and np.abs(anchor).max() > _MAX_ANCHOR_RATIO * length:
            # The sizes differ so much that the mean would vanish in the rounding of its position.
            anchor = length * compute_mean(anchors / lengths[:, None])
        time_span = compute_mean(np.array([times[[0, -1]] for _, times in unrolled]))
        return cls(anchor, length, time_span, comparison, curves[0].points.ndim == 1)

    def make_curve(self, timed_polyline: Array) -> Curve:
        """The last column of ``timed_polyline`` holds non-decreasing times from 0."""
        times = _core.make_strictly_increasing(timed_polyline[:, -1], *self.time_span)
        return self._build_curve(timed_polyline[:, :-1], times, len(times))

    def transform_curve(self, curve: Curve) -> Curve:
        """The curve, translated, scaled and retimed into this frame."""
        points, times = unroll_curve(curve)
        if not np.array_equal(times[[0, -1]], self.time_span):
            times = _core.make_strictly_increasing(times - times[0], *self.time_span)
        return self._build_curve(points, times, len(curve))

    def _build_curve(self, points: Array, times: Array, point_count: int) -> Curve:
        if self.length is not None:
            points = points * (self.length / compute_length(points))
        points = (points + (self.anchor - _get_anchor(points, self.comparison)))[:point_count]
        return Curve(
            points[:, 0] if self.has_scalar_points else points,
            times[:point_count],
            self.comparison.closed,
        )


def _get_anchor(points: Array, comparison: ComparisonOptions) -> Array:
    """The first point, or the centroid if the comparison does not preserve the first point."""
    if comparison.closed or "direction" in comparison.ignore:
        return compute_centroid(points)
    first_point: Array = points[0]
    return first_point
