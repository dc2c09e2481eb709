"""Converts between curves on the sphere and their planar images, whose SRVs are transported."""

from collections.abc import Sequence

import numpy as np

from .. import _core
from .._base.arrays import Array
from .curve import Curve, CurveArrays
from .landmarks import attach_landmarks, get_landmarks, locate_landmarks
from .polylines import compute_edge_lengths, interpolate_points, subdivide_edges
from .space import Sphere

# In radians. An edge of pi or more would turn into the shorter arc between its ends.
_MAX_EDGE_LENGTH = 3.0
_IDENTITY = np.eye(3)


def flatten_curves(curves: Sequence[CurveArrays], space: Sphere, name: str) -> list[CurveArrays]:
    """Each image starts at the origin, with east and north at the reference as its axes."""
    images = _core.flatten_curves(curves, space._get_reference(), name, True)
    return [*map(attach_landmarks, images, map(get_landmarks, curves))]


def flatten_curve(curve: CurveArrays, space: Sphere, name: str) -> CurveArrays:
    image = _core.flatten_curves([curve], space._get_reference(), name, False)[0]
    return attach_landmarks(image, get_landmarks(curve))


def integrate_curve(planar: CurveArrays, start: Array, space: Sphere) -> Curve:
    """The curve from ``start`` with this image. Only edges of almost pi or more gain points."""
    (points, times), landmarks = planar, get_landmarks(planar)
    if (lengths := compute_edge_lengths(points)).max() > _MAX_EDGE_LENGTH:
        positions = subdivide_edges(np.ceil(lengths / _MAX_EDGE_LENGTH))
        timed_points = np.c_[points, _core.compute_vertex_times(planar, False)]
        timed_points = interpolate_points(timed_points, positions)
        points, times = timed_points[:, :2].copy(), timed_points[:, 2]
        landmarks = locate_landmarks(landmarks, positions)
    integrated = _core.integrate_curve(points, start.tolist(), space._get_reference())
    return Curve(integrated, times, space=space, landmarks=landmarks)


def lift_rotation(rotation: Array, space: Sphere) -> Array:
    """The rotation about the reference, or the reflection, that acts so on the planar images."""
    if rotation.tolist() == [[1, 0], [0, 1]]:
        return _IDENTITY.copy()
    frame, block = np.array(_core.compute_tangent_frame(space._get_reference())), np.eye(3)
    block[:2, :2] = rotation
    return np.asarray(frame.T @ block @ frame)
