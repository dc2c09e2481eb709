"""The Curve class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, override

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _core
from .._base.arrays import Array, Indices, as_point_array, copy_read_only
from .._base.validation import validate_bool
from .arcs import normalize_points
from .landmarks import attach_landmarks, get_landmarks, parse_landmarks, reverse_landmarks
from .polylines import as_rows
from .space import Space, Sphere, parse_space
from .times import as_time_array, get_index_times, is_descending, sort_by_time

# Points, and times or None for uniform steps: a curve as the core takes it.
type CurveArrays = tuple[Array, Array | None]


class Curve:
    """The polyline through ``points``, of shape ``(n,)`` or ``(n, d)``. It keeps a read-only copy.

    ``t`` holds the time of each point, as numbers, dates or durations. If the times descend, the
    points are stored in reverse. The default is a pandas object's index, or else uniform steps over
    [0, 1], which for a closed curve is one period. A closed curve may repeat its first point; its
    closing edge takes the mean time step, unless the repeated point has a time. With
    ``space=Sphere()``, the points are unit vectors, and the edges are great-circle arcs.

    ``landmarks`` holds indices of points, and landmark k of one curve matches landmark k of
    another. They increase on an open curve, and are in cyclic order on a closed one.
    """

    __slots__ = ("_arrays", "_closed", "_space", "label", "name")

    def __init__(
        self,
        points: ArrayLike,
        t: ArrayLike | None = None,
        closed: bool = False,
        name: str = "",
        label: Any = None,
        space: Space = None,
        landmarks: ArrayLike | None = None,
    ) -> None:
        display_name = f"curve {name!r}" if name else "curve"
        values = as_point_array(points, display_name)
        if t is None:
            times = get_index_times(points, display_name)
        else:
            times = as_time_array(t, f"t of {display_name}")
        if times is not None and times.shape != values.shape[:1]:
            raise ValueError(
                f"t of {display_name} must have shape {values.shape[:1]}, got {times.shape}"
            )
        given_times = times
        values, times = sort_by_time(values, times)
        times = None if times is None else copy_read_only(times)
        self._arrays: CurveArrays = (copy_read_only(values), times)
        self._space = None if space is None else parse_space(space)
        check_curve = _core.check_curve if self._space is None else _core.check_sphere_curve
        check_curve(self._arrays, display_name)
        self._closed = validate_bool(closed, "closed")
        if landmarks is not None and (indices := parse_landmarks(landmarks, display_name)):
            _core.check_landmarks(
                attach_landmarks(self._arrays, indices), self._closed, display_name
            )
            if is_descending(given_times):
                indices = reverse_landmarks(indices, len(values), self._closed)
            self._arrays = attach_landmarks(self._arrays, indices)
        self.name = name
        self.label = label

    @property
    def points(self) -> Array:
        return self._arrays[0]

    @property
    def t(self) -> Array:
        """The time of each point."""
        return _core.compute_vertex_times(self._arrays, self._closed)[: len(self)]

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def space(self) -> Sphere | None:
        """The sphere that it lies on, or None for Euclidean space."""
        return self._space

    @property
    def landmarks(self) -> Indices:
        """The indices of the points that are landmarks; empty if there are none."""
        indices = np.array(get_landmarks(self._arrays), np.int64)
        indices.flags.writeable = False
        return indices

    @property
    def dim(self) -> int:
        return 1 if self.points.ndim == 1 else int(self.points.shape[1])

    def _check_comparable(self, other: Curve) -> None:
        """A subclass with named coordinates raises ValueError if those of ``other`` differ."""

    def _copy_with_arrays(self, points: Array, times: Array | None, closed: bool) -> Curve:
        """A curve with the same name, label and landmarks, and in a subclass coordinate names.

        If this one is on the sphere, ``points`` are projected onto it.
        """
        points = points if self._space is None else normalize_points(points)
        landmarks = get_landmarks(self._arrays) or None
        return Curve(points, times, closed, self.name, self.label, self._space, landmarks)

    def _make_geodesic_step(
        self, other: object, path: Array, points: Array, fraction: float
    ) -> Curve:
        """The curve through ``points``, at ``fraction`` of the geodesic to ``other``.

        A subclass whose points represent something else, such as rotations, rebuilds that here.
        """
        return Curve(points)

    def _make_mean(
        self, mean: Curve, curves: Sequence[Curve], weights: Array, warps: Sequence[Array]
    ) -> Curve:
        """``mean``, as the type of the ``curves``, whose first is this one.

        ``weights`` sum to 1, and ``warps`` hold each curve's times that match those of ``mean``.
        """
        return mean

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, index: Any) -> Any:
        return self.points[index]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.points, dtype) if copy else np.asarray(self.points, dtype)

    @override
    def __reduce__(self) -> tuple[type[Curve], tuple[Any, ...]]:
        landmarks = get_landmarks(self._arrays) or None
        return Curve, (*self._arrays, self._closed, self.name, self.label, self._space, landmarks)

    @override
    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        kind = "closed" if self._closed else "open"
        space = f"dimension {self.dim}" if self._space is None else "on the sphere"
        landmarks = f", {count} landmarks" if (count := len(get_landmarks(self._arrays))) else ""
        return f"<Curve{name}: {kind}, {len(self)} points, {space}{landmarks}>"


def get_space(curve: object) -> Sphere | None:
    return curve._space if isinstance(curve, Curve) else None


def build_curve(arrays: CurveArrays, closed: bool = False, space: Space = None) -> Curve:
    """Unlike ``Curve(*arrays)``, it keeps their landmarks."""
    return Curve(*arrays, closed, space=space, landmarks=get_landmarks(arrays) or None)


def wrap_arrays(arrays: CurveArrays) -> Curve:
    """A Curve that only holds validated ``arrays``, whose landmarks may be a closed curve's."""
    curve = Curve(*arrays)
    curve._arrays = attach_landmarks(curve._arrays, get_landmarks(arrays))
    return curve


def copy_with_landmarks(curve: Curve, landmarks: ArrayLike) -> Curve:
    """The curve itself, if neither it nor the copy would have landmarks."""
    if not np.size(landmarks) and not get_landmarks(curve._arrays):
        return curve
    return Curve(*curve._arrays, curve.closed, curve.name, curve.label, curve.space, landmarks)


def copy_with_points(source: object, points: Array, closed: bool) -> Curve:
    """A curve through ``points`` that keeps the name and label of ``source``, if it is a Curve."""
    if isinstance(source, Curve):
        return source._copy_with_arrays(points, None, closed)
    return Curve(points, None, closed)


def unroll_curve(curve: Curve) -> tuple[Array, Array]:
    """The ``(n, d)`` points and their times, with a closed curve's first point repeated."""
    times, points = _core.compute_vertex_times(curve._arrays, curve.closed), as_rows(curve.points)
    if curve.closed:
        points = np.concatenate([points[: len(times) - 1], points[:1]])
    return points, times
