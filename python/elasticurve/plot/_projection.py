"""Projects curves of any dimension onto the plane of the plot."""

from collections.abc import Sequence

import numpy as np

from .._base.arrays import Array
from .._datamodel.curve import Curve, unroll_curve
from .._datamodel.inputs import CurveLike, as_curve_arrays
from ._maps import are_on_sphere, compute_longitude_scale, project_curves_to_map

# The width of a function's graph, relative to its height.
_GRAPH_ASPECT_RATIO = 1.5


def as_curve(curve: CurveLike, name: str) -> Curve:
    return curve if isinstance(curve, Curve) else Curve(*as_curve_arrays(curve, name))


def project_to_plane(curves: Sequence[Array]) -> list[Array]:
    """Projects onto the first two principal axes of the curves, each centred at its mean."""
    if curves[0].shape[1] == 2:
        return list(curves)
    centred_points = np.concatenate([points - points.mean(axis=0) for points in curves])
    plane = np.linalg.svd(centred_points, full_matrices=False)[2][:2].T
    return [points @ plane for points in curves]


def to_planar_polylines(curves: Sequence[Curve]) -> list[Array]:
    """Polylines at a common scale. Functions become graphs; closed curves repeat their start."""
    if len(dims := sorted({curve.dim for curve in curves})) != 1:
        raise ValueError(f"curves must be non-empty and of one dimension, got dimensions {dims}")
    if curves[0].dim == 1:
        width = _GRAPH_ASPECT_RATIO * max(float(np.ptp(curve.points)) for curve in curves) or 1
        times = (curve.t - curve.t[0] for curve in curves)
        return [np.c_[width * t / t[-1], c.points] for t, c in zip(times, curves, strict=True)]
    if are_on_sphere(curves):
        return [line * [compute_longitude_scale(line), 1] for line in project_curves_to_map(curves)]
    return project_to_plane([unroll_curve(curve)[0] for curve in curves])


def centre_bounding_box(points: Array) -> Array:
    """Translates the centre of the bounding box to the origin."""
    centred_points: Array = points - (points.min(axis=0) + points.max(axis=0)) / 2
    return centred_points


def normalize_size(points: Array) -> Array:
    return centre_bounding_box(points) / (float(np.ptp(points, axis=0).max()) or 1)
