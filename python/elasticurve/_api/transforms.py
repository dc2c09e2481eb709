"""The SRV transform, its inverse, and resampling."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array, as_point_array, as_real_array
from .._base.validation import validate_bool, validate_integer
from .._datamodel.arcs import interpolate_arcs, space_positions_evenly
from .._datamodel.curve import Curve, copy_with_points, get_space
from .._datamodel.inputs import CurveLike, as_curve_arrays, resolve_pair_closed
from .._datamodel.landmark_resampling import resample_between_landmarks
from .._datamodel.landmarks import get_landmarks
from .._datamodel.times import as_time_array

MAX_POINT_COUNT = 100_000_000


def srvt(curve: CurveLike, *, closed: bool | None = None) -> Array:
    """``c' / sqrt(|c'|)`` on each edge, in the curve's own time, of shape ``(edge_count, d)``."""
    return _core.srvt(as_curve_arrays(curve, "curve"), resolve_pair_closed(closed, curve, curve))


def inverse_srvt(
    q: ArrayLike, t: ArrayLike | None = None, start: ArrayLike = 0, *, closed: bool = False
) -> Curve:
    """The curve from the point ``start`` whose :func:`srvt` is ``q``.

    ``t`` holds the times of its ``len(q) + 1`` points. If ``closed``, it may omit the last.
    """
    values = as_point_array(q, "q")
    if values.size == 0:
        raise ValueError(f"q needs at least one edge, got shape {values.shape}")
    is_finite = np.isfinite(values.reshape(len(values), -1)).all(axis=1)
    if not is_finite.all():
        raise ValueError(f"q has a value that is not finite at sample {np.argmin(is_finite)}")
    times = (
        None if t is None else validate_edge_times(t, len(values), validate_bool(closed, "closed"))
    )
    origin, dim = as_real_array(start, "start"), values.size // len(values)
    if origin.shape not in ((), (dim,)) or not np.isfinite(origin).all():
        raise ValueError(
            f"start must be a finite number, or a point of dimension {dim}, got {origin}"
        )
    points = _core.inverse_srvt((values, times), np.full(dim, origin))
    return Curve(points[:, 0] if values.ndim == 1 else points, times, closed)


def validate_edge_times(t: ArrayLike, edge_count: int, closed: bool) -> Array:
    times = as_time_array(t, "t")
    if times.shape != (edge_count + 1,) and not (closed and times.shape == (edge_count,)):
        raise ValueError(
            f"t must have shape ({edge_count + 1},), one more than q, got {times.shape}"
        )
    dummy_curve = (np.arange(len(times), dtype=np.float64), times)
    _core.check_curve(dummy_curve, "t")
    return _core.compute_vertex_times(dummy_curve, len(times) == edge_count)


def resample(curve: CurveLike, n: int, *, closed: bool | None = None) -> Curve:
    """``n`` points equally spaced by arc length, with the same start and direction.

    Landmarks remain points, and the spacing is equal between each two of them.
    """
    arrays, closed = as_curve_arrays(curve, "curve"), resolve_pair_closed(closed, curve, curve)
    n = validate_integer(n, "n", 2, MAX_POINT_COUNT)
    if isinstance(curve, Curve) and get_landmarks(arrays):
        return resample_between_landmarks(curve._copy_with_arrays(*arrays, closed), n)
    if get_space(curve) is None:
        points = _core.resample(arrays, closed, n)
    else:
        vertices = np.r_[arrays[0], arrays[0][:1]] if closed else arrays[0]
        points = interpolate_arcs(vertices, space_positions_evenly(vertices, n + closed)[:n])
    return copy_with_points(curve, points[:, 0] if arrays[0].ndim == 1 else points, closed)
