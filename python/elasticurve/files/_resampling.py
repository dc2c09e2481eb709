"""The option ``points=`` of ``read``."""

import numpy as np

from .._api.transforms import resample
from .._datamodel.arcs import space_positions_evenly
from .._datamodel.curve import Curve, unroll_curve
from .._datamodel.landmark_resampling import resample_between_landmarks
from .._datamodel.polylines import interpolate_points


def resample_with_times(curve: Curve, point_count: int) -> Curve:
    """Samples a function uniformly in time, and any other curve uniformly by arc length.

    Each new point gets the time at which the curve reaches it.
    """
    has_times = curve._arrays[1] is not None
    if len(curve.landmarks):
        return resample_between_landmarks(curve, point_count, curve.dim == 1, has_times)
    if curve.dim > 1 and not has_times:
        return resample(curve, point_count)
    vertices, vertex_times = unroll_curve(curve)
    if curve.space is not None:
        positions = space_positions_evenly(vertices, point_count + curve.closed)[:point_count]
        times = interpolate_points(vertex_times[:, None], positions)[:, 0]
        return curve._copy_with_arrays(resample(curve, point_count).points, times, curve.closed)
    lengths = np.r_[0, np.linalg.norm(np.diff(vertices, axis=0), axis=1).cumsum()]
    fractions = np.linspace(0, 1, point_count, endpoint=not curve.closed)
    is_uniform_in_time = curve.dim == 1 or lengths[-1] == 0
    if is_uniform_in_time:
        times = np.linspace(
            vertex_times[0], vertex_times[-1], point_count, endpoint=not curve.closed
        )
    else:
        times = np.interp(fractions * lengths[-1], lengths, vertex_times)
        times[0] = vertex_times[0]  # The curve may pause at its first point.
    points = np.column_stack([np.interp(times, vertex_times, values) for values in vertices.T])
    points = points[:, 0] if curve.points.ndim == 1 else points
    return curve._copy_with_arrays(points, times if has_times else None, curve.closed)
