"""Plots of one alignment."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import Array
from .._base.validation import validate_integer, validate_result
from .._datamodel.alignment import Alignment
from .._datamodel.polylines import compute_edge_lengths, interpolate_points
from ._axes import (
    PRIMARY_COLOUR,
    SECONDARY_COLOUR,
    add_legend,
    add_lines,
    format_label,
    get_or_create_axes,
)
from ._landmarks import draw_landmarks
from ._maps import format_map_axes, locate_on_map, project_to_map
from ._projection import normalize_size, project_to_plane

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The gap between the two curves, as a fraction of their size.
_GAP_FRACTION = 0.35
_MAX_LINE_COUNT = 100_000


def matching(
    alignment: Alignment,
    *,
    names: tuple[str, str] = ("a", "b"),
    lines: int = 40,
    ax: Axes | None = None,
) -> Axes:
    """Draws both curves, with ``lines`` lines between corresponding points.

    Shapes are drawn side by side at equal size, with b aligned. Functions are drawn one above the
    other, over time scaled to [0, 1]. Curves on the sphere are drawn by longitude and latitude.
    Landmarks are numbered.
    """
    lines = validate_integer(lines, "lines", 0, _MAX_LINE_COUNT)
    is_function = len(validate_result("align(a, b)", alignment, Alignment).rotation) == 1
    if alignment.space is not None:
        a, b = alignment.matched
    else:
        a, b = _stack_graphs(alignment) if is_function else _arrange_side_by_side(alignment)
    # Uniform in the summed arc length, so that a segment matched to one point gets lines too.
    steps = compute_edge_lengths(a) + compute_edge_lengths(b)
    arc_lengths = np.r_[0, np.cumsum(steps)]
    line_positions = np.linspace(0, arc_lengths[-1], lines, endpoint=not alignment.closed)
    endpoints = interpolate_points(np.hstack([a, b]), line_positions, arc_lengths)
    if alignment.space is not None:
        positions = np.interp(line_positions, arc_lengths, np.arange(len(a)))
        sides, (a, b) = (a, b), project_to_map([a, b])
        endpoints = np.hstack([*map(locate_on_map, sides, (a, b), (positions, positions))])
    ax = get_or_create_axes(ax)
    add_lines(ax, endpoints.reshape(-1, 2, 2), colors="0.65", linewidths=0.6, zorder=1)
    ax.plot(*a.T, color=PRIMARY_COLOUR)
    ax.plot(*b.T, color=SECONDARY_COLOUR)
    rows = alignment.landmark_rows
    if alignment.space is None:
        marked_a, marked_b = a[rows], b[rows]
    else:
        marked_a, marked_b = map(locate_on_map, sides, (a, b), [rows.astype(np.float64)] * 2)
    if len(rows):
        add_lines(
            ax, np.stack([marked_a, marked_b], axis=1), colors="0.2", linewidths=0.9, zorder=1
        )
    draw_landmarks(ax, marked_a, PRIMARY_COLOUR)
    draw_landmarks(ax, marked_b, SECONDARY_COLOUR)
    second_name = f"{names[1]} (b)" if names[0] == names[1] else names[1]
    colours = {names[0]: PRIMARY_COLOUR, second_name: SECONDARY_COLOUR}
    if alignment.space is not None:
        add_legend(ax, colours, loc="best")
        format_map_axes(ax, [a, b])
        return ax
    add_legend(ax, colours, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    ax.set_aspect("auto" if is_function else "equal")
    ax.set_axis_off()
    return ax


def warp(
    alignment: Alignment, *, names: tuple[str, str] = ("a", "b"), ax: Axes | None = None
) -> Axes:
    """Plots the time of b against the time of a, with the identity warp as a dashed line."""
    times_a, times_b = validate_result("align(a, b)", alignment, Alignment).matched_times
    ax = get_or_create_axes(ax)
    ax.plot(times_a[[0, -1]], times_b[[0, -1]], color="0.65", linestyle="--", linewidth=0.8)
    ax.plot(times_a, times_b, color=PRIMARY_COLOUR)
    draw_landmarks(ax, np.c_[times_a, times_b][alignment.landmark_rows], PRIMARY_COLOUR)
    ax.set_xlabel(f"time of {format_label(names[0])}", parse_math=False)
    ax.set_ylabel(f"time of {format_label(names[1])}", parse_math=False)
    return ax


def _arrange_side_by_side(alignment: Alignment) -> tuple[Array, Array]:
    a, b = map(normalize_size, project_to_plane(alignment.matched))
    return a, b + np.array([a[:, 0].max() - b[:, 0].min() + _GAP_FRACTION, 0])


def _stack_graphs(alignment: Alignment) -> tuple[Array, Array]:
    a, b = (values[:, 0] for values in alignment.matched)
    gap = _GAP_FRACTION * (max(np.ptp(a), np.ptp(b)) or 1)
    times_a, times_b = ((t - t[0]) / (t[-1] - t[0] or 1) for t in alignment.matched_times)
    return np.c_[times_a, a], np.c_[times_b, b - b.max() + a.min() - gap]
