"""The result of aligning two curves."""

import math
from functools import cached_property
from typing import Any, NamedTuple, override

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array, Indices
from .arcs import interpolate_arcs
from .curve import CurveArrays
from .landmarks import LandmarkArrays, get_landmarks, reverse_landmarks
from .orientation import reverse_closed_path, reverse_curve
from .pixel_contours import SmoothedContour
from .polylines import as_rows, compute_length
from .space import Sphere
from .tangent_plane import lift_rotation
from .times import as_time_array
from .warps import interpolate_across_jumps

# A curve with fewer points is a polygon, whose vertices are too sparse to represent a warp.
_MIN_PHASE_POINT_COUNT = 16
# Binomial, with a standard deviation of 1.4 samples. The optimal path joins the two curves' extreme
# samples, which lie up to half a step from the true extrema.
_PHASE_KERNEL = np.array([math.comb(8, k) for k in range(9)]) / 2**8
# A time within this fraction of the period from a landmark is that landmark's.
_TIME_TOLERANCE = 1e-12


class CurveInterpolator:
    """One curve of an alignment, evaluated at fractional vertex indices. Closed curves wrap."""

    def __init__(self, arrays: CurveArrays, closed: bool) -> None:
        # A copy, since the caller may change the array before the alignment is read.
        # Only a Curve has landmarks, and its arrays are read-only.
        self.arrays = arrays if type(arrays) is LandmarkArrays else (arrays[0].copy(), arrays[1])
        self.closed = closed

    @property
    def point_count(self) -> int:
        return len(self.arrays[0])

    @cached_property
    def times(self) -> Array:
        """The time of each vertex; for a closed curve, also the end of the period."""
        return _core.compute_vertex_times(self.arrays, self.closed)

    @property
    def period(self) -> float:
        return float(self.times[-1] - self.times[0])

    def interpolate_times(self, index: Array) -> Array:
        edge_count = len(self.times) - 1
        periods, index = np.divmod(index, edge_count) if self.closed else (0, index)
        times: Array = (
            np.interp(index, np.arange(edge_count + 1), self.times) + periods * self.period
        )
        return times

    def interpolate_points(self, index: Array) -> Array:
        points = as_rows(self.arrays[0])
        vertex_count = len(self.times) - self.closed
        edge_index = np.floor(index).astype(np.intp)
        start, end = points[edge_index % vertex_count], points[(edge_index + 1) % vertex_count]
        interpolated: Array = start + (index - edge_index)[:, None] * (end - start)
        return interpolated


class ContourInterpolator(CurveInterpolator):
    """A pixel contour's indices and times, with the points of its smoothed copy."""

    def __init__(self, contour: SmoothedContour) -> None:
        super().__init__(contour.source, closed=True)
        self._contour = contour

    @override
    def interpolate_points(self, index: Array) -> Array:
        return self._contour.interpolate_points(index)


class ArcInterpolator(CurveInterpolator):
    """An open curve on the sphere."""

    def __init__(self, arrays: CurveArrays) -> None:
        super().__init__(arrays, closed=False)

    @override
    def interpolate_points(self, index: Array) -> Array:
        return interpolate_arcs(self.arrays[0], index)


class AlignmentFields(NamedTuple):
    """The fields of ``_core.AlignmentResult``, built in Python. The arrays may be on a GPU."""

    distance: float
    angle: float
    path: Any
    rotation: Any
    reversed: bool
    proven: bool
    history: Any
    converged: bool
    lower_bound: float


class Alignment:
    """The optimal matching of a curve a with a curve b.

    Attributes:
        distance: The cost of this matching, as ``distance`` gives it.
        angle: The arc between the two aligned transforms, each scaled to the unit sphere.
        path: ``(k, 2)`` non-decreasing fractional vertex indices into a and b. For closed curves,
            each column spans one period from its first entry.
        rotation: ``(d, d)``; ``b @ rotation.T`` aligns b with a. A reflection has determinant -1.
        reversed: Whether b is traversed against the direction of a, as for outlines of opposite
            orientations; ``path`` then indexes ``b[::-1]``.
        lower_bound: No warp and no allowed pose gives a smaller distance.
        proven: Whether the method is exact, and ``lower_bound`` is within 1e-6 of ``distance``.
        history: For a ResNet, the distance before each step and after the last; otherwise None.
        converged: For a ResNet, whether training reached its tolerance; otherwise True.
        space: The ``Sphere`` with the reference that was used, or None for Euclidean space.
    """

    space: Sphere | None = None

    def __init__(
        self,
        result: _core.AlignmentResult | AlignmentFields,
        a: CurveInterpolator,
        b: CurveInterpolator,
    ) -> None:
        self.distance, self.angle = result.distance, result.angle
        self.path: Array = result.path
        self.rotation: Array = result.rotation
        self.history: Array | None = result.history
        self.reversed, self.proven = result.reversed, result.proven
        self.converged, self.lower_bound = result.converged, result.lower_bound
        self._a, self._b = a, b

    @override
    def __repr__(self) -> str:
        return (
            f"<Alignment: distance={self.distance:.6g}, angle={self.angle:.6g}, "
            f"reversed={self.reversed}, proven={self.proven}>"
        )

    @property
    def matched(self) -> tuple[Array, Array]:
        """Corresponding points on a and on ``b @ rotation.T``, one for each point of the path."""
        return self._a.interpolate_points(self.path[:, 0]), self._b.interpolate_points(
            self._indices_b
        ) @ self.rotation.T

    @property
    def matched_times(self) -> tuple[Array, Array]:
        """The times of the :attr:`matched` points, each in its curve's own units."""
        return self._a.interpolate_times(self.path[:, 0]), self._b.interpolate_times(
            self._indices_b
        )

    @property
    def landmark_rows(self) -> Indices:
        """For each landmark of a, the row of ``path`` and of :attr:`matched` that holds it."""
        landmarks_a, landmarks_b = get_landmarks(self._a.arrays), get_landmarks(self._b.arrays)
        if self.reversed:
            landmarks_b = reverse_landmarks(landmarks_b, self._b.point_count, self.closed)
        offsets = np.column_stack([landmarks_a, landmarks_b]) - self.path[0]
        if self.closed:
            offsets %= np.round(self.path[-1] - self.path[0])
        rows: Indices = np.searchsorted((self.path - self.path[0]).sum(axis=1), offsets.sum(axis=1))
        return rows

    @property
    def closed(self) -> bool:
        """Whether the curves were compared as closed."""
        return self._a.closed

    @property
    def coverage(self) -> tuple[float, float]:
        """The first and last time of the arc of b that is matched; all of b unless ``partial``.

        On a closed b, the first is within the first period, and the last is not wrapped.
        """
        start, end = sorted(self._b.interpolate_times(self._indices_b[[0, -1]]).tolist())
        first, period = self._b.times[0], self._b.period
        shift = float(np.floor((start - first) / period + 1e-12) * period) if self._b.closed else 0
        return start - shift, end - shift

    @property
    def covered_fraction(self) -> float:
        """The length of that arc over the length of b, which ``min_coverage`` limits."""
        vertices = np.arange(len(self._b.times), dtype=float)
        arc_length, length = (
            compute_length(self._b.interpolate_points(indices))
            for indices in (self._indices_b, vertices)
        )
        return min(arc_length / length, 1.0) if length else 1.0

    @property
    def phase(self) -> float:
        """The Fisher-Rao distance from the identity of the warp at the sample times.

        Those are the times of the curve with fewer points, or of both if the counts are equal.
        The warp's slope is averaged over a few samples, since finer detail of the optimal path only
        compensates for the sampling.
        """
        sides = [(self._a, self.path[:, 0]), (self._b, self._indices_b)]
        counts = [curve.point_count for curve, _ in sides]
        count = min(counts) if min(counts) >= _MIN_PHASE_POINT_COUNT else max(counts)
        phases = [_measure_phase(*sides[k], *sides[1 - k]) for k in (0, 1) if counts[k] == count]
        return sum(phases) / len(phases)

    def warp(self, t: ArrayLike | None = None) -> Array:
        """The times of b that correspond to times ``t`` of a; by default, those of a's points.

        Where the warp jumps, this is the middle of the jump, or else the landmark in it. It
        decreases if ``reversed``. For closed curves it starts within b's first period, and is not
        wrapped.
        """
        mapped = _map_times(t, "a", self._a, self._b, self.path[:, 0], self._indices_b)
        return self._pin_landmarks(t, mapped, source_side=0)

    def inverse_warp(self, t: ArrayLike | None = None) -> Array:
        """The times of a that correspond to times ``t`` of b, by the rules of :meth:`warp`.

        It is NaN outside the :attr:`coverage` of a partial matching.
        """
        increasing = slice(None, None, -1 if self.reversed else 1)
        mapped = _map_times(
            t, "b", self._b, self._a, self._indices_b[increasing], self.path[increasing, 0]
        )
        return self._pin_landmarks(t, mapped, source_side=1)

    def _pin_landmarks(self, t: ArrayLike | None, mapped: Array, source_side: int) -> Array:
        """``mapped``, with the times of landmarks mapped to those of their counterparts."""
        if not get_landmarks(self._a.arrays):
            return mapped
        rows, order = self.landmark_rows, slice(None, None, 1 - 2 * source_side)
        source, target = [self._a, self._b][order]
        source_times, target_times = (times[rows] for times in [*self.matched_times][order])
        times = source.times[: source.point_count] if t is None else as_time_array(t, "t")
        # Fractions of the period. The tolerance keeps a rounded start from wrapping around.
        keys, queries = (
            ((values - source.times[0]) / source.period + _TIME_TOLERANCE)
            % (1 if self.closed else 2)
            for values in (source_times, times)
        )
        ranking = np.argsort(keys)
        nearest = ranking[np.searchsorted(keys[ranking[:-1]], queries - _TIME_TOLERANCE)]
        pinned = target_times[nearest]
        if self.closed:
            pinned = pinned + np.round((mapped - pinned) / target.period) * target.period
        return np.where(np.abs(keys[nearest] - queries) < _TIME_TOLERANCE, pinned, mapped)

    def _undo_reversals(self, is_reversed: tuple[bool, bool]) -> None:
        """Refers the result to the input's closed curves, which were reversed as flagged."""
        if is_reversed[0]:
            self.path = reverse_closed_path(self.path, (self._a.point_count, self._b.point_count))
            self._a = CurveInterpolator(reverse_curve(self._a.arrays), closed=True)
        if is_reversed[1]:
            self._b = CurveInterpolator(reverse_curve(self._b.arrays), closed=True)
        self.reversed ^= is_reversed[0] != is_reversed[1]

    def _undo_smoothing(self, a: SmoothedContour | None, b: SmoothedContour | None) -> None:
        """Refers the result to the input's pixel contours, whose smoothed copies were compared."""
        indices_a, indices_b = self.path.T
        if a:
            indices_a, self._a = a.map_to_source(indices_a, False), ContourInterpolator(a)
        if b:
            indices_b, self._b = b.map_to_source(indices_b, self.reversed), ContourInterpolator(b)
        self.path = np.column_stack([indices_a, indices_b])

    def _undo_flattening(self, space: Sphere, a: ArcInterpolator, b: ArcInterpolator) -> None:
        """Refers the result to the input's curves on the sphere, whose images were compared."""
        self.space, self._a, self._b = space, a, b
        self.rotation = lift_rotation(self.rotation, space)

    @property
    def _indices_b(self) -> Array:
        return self._b.point_count - 1 - self.path[:, 1] if self.reversed else self.path[:, 1]


def _measure_phase(
    source: CurveInterpolator,
    source_indices: Array,
    target: CurveInterpolator,
    target_indices: Array,
) -> float:
    """Of the warp that is linear between the vertices of ``source``."""

    def compute_fractions(curve: CurveInterpolator, indices: Array) -> Array:
        times = curve.interpolate_times(indices)
        fractions: Array = np.abs(times - times[0]) / curve.period
        return fractions

    start, end = source_indices[[0, -1]]
    vertices = np.arange(np.floor(min(start, end)) + 1, max(start, end))
    nodes = compute_fractions(source, np.r_[start, vertices[:: 1 if start < end else -1]])[1:]
    warp = interpolate_across_jumps(
        nodes, compute_fractions(source, source_indices), compute_fractions(target, target_indices)
    )
    steps = [np.abs(np.diff(np.r_[0, values, 1])) for values in (nodes, warp)]
    if source.point_count >= _MIN_PHASE_POINT_COUNT:
        radius = len(_PHASE_KERNEL) // 2
        padded = (np.pad(each, radius, "wrap" if source.closed else "symmetric") for each in steps)
        steps = [np.convolve(each, _PHASE_KERNEL, "valid") for each in padded]
    identity_srv, srv = np.sqrt(steps)
    return float(2 * np.arcsin(np.linalg.norm(srv - identity_srv) / 2))


def _map_times(
    t: ArrayLike | None,
    name: str,
    source: CurveInterpolator,
    target: CurveInterpolator,
    source_indices: Array,
    target_indices: Array,
) -> Array:
    """Maps times of ``source`` to ``target``. ``source_indices`` must not decrease."""
    first, last = source.times[0], source.times[-1]
    times = source.times[: source.point_count] if t is None else as_time_array(t, "t")
    if not np.isfinite(times).all():
        raise ValueError(f"t must be finite, got {times[~np.isfinite(times)][0]}")
    if source.closed:
        return _map_periodic_times(times, source, target, source_indices, target_indices)
    tolerance = 1e-9 * source.period
    if np.any(times < first - tolerance) or np.any(times > last + tolerance):
        raise ValueError(
            f"t must lie within {name}'s times, from {first} to {last}, "
            f"got values from {times.min()} to {times.max()}"
        )
    return interpolate_across_jumps(
        np.clip(times, first, last),
        source.interpolate_times(source_indices),
        target.interpolate_times(target_indices),
    )


def _map_periodic_times(
    times: Array,
    source: CurveInterpolator,
    target: CurveInterpolator,
    source_indices: Array,
    target_indices: Array,
) -> Array:
    # Extends the path periodically, so that it covers the source's first period with a margin.
    periods = np.arange(-2, 4)[:, None]
    x, y = (
        curve.interpolate_times((indices[:-1] + periods * (indices[-1] - indices[0])).ravel())
        for curve, indices in ((source, source_indices), (target, target_indices))
    )
    source_periods = np.floor((times - source.times[0]) / source.period)
    start = interpolate_across_jumps(source.times[:1], x, y)[0]
    target_periods = np.sign(target_indices[-1] - target_indices[0]) * source_periods
    target_periods -= np.floor((start - target.times[0]) / target.period + 1e-12)
    mapped: Array = (
        interpolate_across_jumps(times - source_periods * source.period, x, y)
        + target_periods * target.period
    )
    return mapped
