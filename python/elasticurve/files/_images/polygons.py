"""Converts a shape that was drawn on an image to a curve in the frame of traced outlines."""

import numpy as np

from ..._api.transforms import resample
from ..._base.arrays import Array
from ..._datamodel.curve import Curve
from ..._datamodel.pixel_contours import smooth_pixel_contour
from ..._datamodel.polylines import compute_signed_area
from .outlines import DEFAULT_POINT_COUNT
from .sampling import sample_outline


def convert_vertices(
    vertices: Array,
    closed: bool,
    height: float,
    point_count: int | None,
    name: str,
    label: str | None = None,
    is_traced: bool = False,
) -> Curve | None:
    """``vertices`` have y down. None if they are too few for a curve.

    A polygon that ``is_traced``, or that follows the pixel grid, is smoothed like a traced outline.
    """
    if not np.isfinite(vertices).all():
        raise ValueError(f"{name} has a coordinate that is not finite")
    points = vertices * [1, -1] + [0, height]
    is_distinct = (points != np.roll(points, -1, axis=0)).any(axis=1)
    is_distinct[-1:] |= not closed
    points = points[is_distinct]
    if len(points) < 2 + closed:
        return None
    if closed and compute_signed_area(points) < 0:
        points = np.roll(points[::-1], 1, axis=0)
    curve = Curve(points, None, closed, name, label)
    if closed and (is_traced or smooth_pixel_contour(curve.points) is not None):
        return Curve(*sample_outline(points, point_count or DEFAULT_POINT_COUNT), True, name, label)
    return curve if point_count is None else resample(curve, point_count)


def make_ellipse(centre: Array, radii: Array | float) -> Array:
    angles = np.linspace(0, 2 * np.pi, DEFAULT_POINT_COUNT, endpoint=False)
    points: Array = centre + radii * np.c_[np.cos(angles), np.sin(angles)]
    return points
