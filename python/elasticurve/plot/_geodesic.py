"""The steps of a geodesic, in a row."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import Array
from .._datamodel.collection import as_curve_sequence
from .._datamodel.inputs import CurvesLike
from ._axes import add_lines, get_or_create_axes, interpolate_colours
from ._landmarks import draw_landmarks
from ._maps import are_on_sphere, draw_map_series
from ._projection import as_curve, centre_bounding_box, normalize_size, to_planar_polylines

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The distance between the centres of adjacent steps, relative to the largest width.
_SPACING_FACTOR = 1.15


def geodesic(steps: CurvesLike, *, same_size: bool = False, ax: Axes | None = None) -> Axes:
    """Draws the curves that ``ec.geodesic`` returns, from left to right.

    ``same_size`` draws all steps at equal size, which suits a geodesic that ignores scale.
    Otherwise, steps on the sphere are drawn by longitude and latitude.
    """
    curves = [
        as_curve(step, f"steps[{k}]") for k, step in enumerate(as_curve_sequence(steps, "steps"))
    ]
    if are_on_sphere(curves) and not same_size:
        ax = get_or_create_axes(ax)
        draw_map_series(ax, curves)
        return ax
    shapes = [
        (normalize_size if same_size else centre_bounding_box)(points)
        for points in to_planar_polylines(curves)
    ]
    ax = get_or_create_axes(ax)
    x_positions, colours = draw_row(ax, shapes, 0.5), interpolate_colours(len(shapes))
    for curve, shape, x, colour in zip(curves, shapes, x_positions, colours, strict=True):
        draw_landmarks(ax, shape[curve.landmarks] + [x, 0], colour, is_numbered=False)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax


def draw_row(ax: Axes, shapes: list[Array], min_aspect_ratio: float) -> Array:
    """Returns the shapes' x positions. Each gets a width of at least min_aspect_ratio * height."""
    width, height = np.max([np.ptp(points, axis=0) for points in shapes], axis=0)
    spacing = float(_SPACING_FACTOR * max(width, min_aspect_ratio * height) or 1)
    x_positions: Array = np.arange(len(shapes), dtype=np.float64) * spacing
    row = [points + np.array([x, 0]) for points, x in zip(shapes, x_positions, strict=True)]
    add_lines(ax, row, colors=interpolate_colours(len(row)))
    return x_positions
