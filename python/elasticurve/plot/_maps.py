"""Curves on the sphere, by longitude and latitude."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import Array
from .._datamodel.arcs import compute_arc_angles, interpolate_arcs
from .._datamodel.curve import Curve, unroll_curve
from .._datamodel.polylines import interpolate_points, subdivide_edges
from .._datamodel.space import Sphere
from ._axes import add_legend, interpolate_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..statistics import Mean

# Longer arcs are subdivided, since a great circle is not a straight line on the map.
_MAX_ARC_DEGREES = 1.0
# Nearer a pole, equal scales in both directions would leave the map without width.
_MAX_STANDARD_PARALLEL = 80.0


def are_on_sphere(curves: Sequence[Curve]) -> bool:
    return bool(curves) and all(curve.space is not None for curve in curves)


def project_to_map(polylines: Sequence[Array]) -> list[Array]:
    """Longitudes and latitudes. The longitudes have no jumps, and may exceed 180 degrees."""
    centre = Sphere.to_degrees(np.sum([points.mean(axis=0) for points in polylines], axis=0))[0]
    lines = []
    for points in polylines:
        line = Sphere.to_degrees(interpolate_arcs(points, _subdivide_arcs(points)))
        line[:, 0] = np.unwrap(line[:, 0], period=360)
        line[:, 0] -= 360 * np.round((line[:, 0].mean() - centre) / 360)
        lines.append(line)
    return lines


def project_curves_to_map(curves: Sequence[Curve]) -> list[Array]:
    return project_to_map([unroll_curve(curve)[0] for curve in curves])


def locate_on_map(points: Array, line: Array, positions: Array) -> Array:
    """The points at fractional vertex indices, on the ``line`` that ``points`` project to."""
    return interpolate_points(line, positions, _subdivide_arcs(points))


def _subdivide_arcs(points: Array) -> Array:
    angles = np.degrees(compute_arc_angles(points[:-1], points[1:]))
    return subdivide_edges(np.ceil(angles / _MAX_ARC_DEGREES))


def get_map_curves(result: Mean) -> list[Curve]:
    """The curves at their own locations, unless the comparison changed their poses."""
    return result.posed if result.options["ignore"] else result.curves


def compute_longitude_scale(line: Array) -> float:
    """The length of a degree of longitude, in degrees of latitude, at the line's middle."""
    parallel = abs(line[:, 1].min() + line[:, 1].max()) / 2
    return float(np.cos(np.radians(min(parallel, _MAX_STANDARD_PARALLEL))))


def draw_map_series(ax: Axes, curves: Sequence[Curve], labels: Sequence[str] = ()) -> None:
    """From blue to orange, with a legend if there are ``labels``."""
    lines = project_curves_to_map(curves)
    colours = interpolate_colours(len(lines))
    for line, colour in zip(lines, colours, strict=True):
        ax.plot(*line.T, color=colour)
    if labels:
        add_legend(ax, dict(zip(labels, colours, strict=True)), fontsize="small")
    format_map_axes(ax, lines)


def format_map_axes(ax: Axes, lines: Sequence[Array]) -> None:
    ax.set_aspect(1 / compute_longitude_scale(np.concatenate(lines)))
    ax.xaxis.set_major_formatter(_format_longitude)
    ax.yaxis.set_major_formatter(_format_latitude)
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 3, 6, 10])
    ax.set(xlabel="longitude", ylabel="latitude")
    ax.grid(color="0.9", linewidth=0.6)
    ax.set_axisbelow(True)


def _format_longitude(degrees: float, _: float) -> str:
    return _format_degrees((degrees + 180) % 360 - 180, "WE")


def _format_latitude(degrees: float, _: float) -> str:
    return _format_degrees(degrees, "SN") if abs(degrees) <= 90 else ""


def _format_degrees(degrees: float, hemispheres: str) -> str:
    magnitude = round(abs(degrees), 7)
    suffix = "" if magnitude in (0, 180) else hemispheres[int(degrees > 0)]
    return f"{magnitude:.10g}\N{DEGREE SIGN}{suffix}"
