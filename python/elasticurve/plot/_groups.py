"""The mean of each group of curves."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from .._api.compare import align
from .._base.arrays import Array, Indices
from .._datamodel.curve import unroll_curve
from .._datamodel.options import ComparisonKeywords, ExecutionOptions, list_comparison_keywords
from .._datamodel.polylines import compute_centroid, compute_length
from ..statistics import Mean
from ..statistics._aligned_values import sample_aligned_values
from ..statistics._groups import encode_labels
from ..statistics._observations import Component, Data, Observations
from ._axes import (
    PRIMARY_COLOUR,
    add_legend,
    add_lines,
    assign_class_colours,
    format_label,
)
from ._channels import list_graphs, resolve_channel_axes, resolve_time_axes, select_legend_location
from ._maps import format_map_axes, get_map_curves, project_curves_to_map
from ._projection import project_to_plane

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_SINGLE_ROW_COUNT = 4
# The distance between the centres of adjacent groups, relative to the extent of their curves.
_SPACING_FACTORS = np.array([1.05, 1.2])

# The polyline of a group's mean, then those of its members.
type GroupLines = list[Array]


@list_comparison_keywords
def group_means(
    data: Data,
    labels: Any = None,
    *,
    component: Component = "amplitude",
    ax: Axes | Sequence[Axes] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Axes:
    """Each group's mean over its aligned curves, for the arguments of ``compare_groups``.

    Functions and warps are overlaid. Shapes are side by side, in a common pose. Curves on the
    sphere are drawn by longitude and latitude.
    """
    execution = ExecutionOptions(workers, progress=progress)
    return draw_group_means(Observations(data, component, options, execution), labels, ax)


def draw_group_means(
    observations: Observations, labels: Any, ax: Axes | Sequence[Axes] | None
) -> Axes:
    groups, codes = encode_labels(observations, labels)
    members = [np.flatnonzero(codes == code) for code in range(len(groups))]
    channels, kind = _compute_group_lines(observations, members)
    are_shapes = kind == "shapes"
    names = [f"{group} ({len(each)})" for group, each in zip(groups, members, strict=True)]
    palette, component = assign_class_colours(names), observations.component
    if are_shapes:
        axes = resolve_channel_axes(ax, 1)
        channels = [_arrange_in_grid(axes[0], channels[0], names)]
    else:
        if kind == "map":
            axes = resolve_channel_axes(ax, 1)
            format_map_axes(axes[0], [line for lines in channels[0] for line in lines])
        else:
            axes = resolve_time_axes(ax, len(channels), component)
        if palette:
            add_legend(axes[0], palette, fontsize="small", loc=select_legend_location(component))
    for channel_ax, lines in zip(axes, channels, strict=True):
        for (mean_line, *member_lines), name in zip(lines, names, strict=True):
            colour = palette.get(name, PRIMARY_COLOUR)
            opacity = float(np.clip(2 / np.sqrt(len(member_lines)), 0.05, 0.4))
            add_lines(channel_ax, member_lines, colors=[colour], linewidths=0.7, alpha=opacity)
            mean_colour = "black" if are_shapes else colour
            add_lines(channel_ax, [mean_line], colors=[mean_colour], linewidths=2, zorder=3)
    return axes[0]


def _compute_group_lines(
    observations: Observations, members: list[Indices]
) -> tuple[list[list[GroupLines]], Literal["graphs", "shapes", "map"]]:
    """The lines of each channel and group, and what they show."""
    if observations.component == "phase":
        t, warps, _ = sample_aligned_values(observations.fit, "phase")
        samples = [(t, warps[indices]) for indices in members]
    else:
        fits = [observations.fit_subset(indices) for indices in members]
        if shapes := [fit for fit in fits if isinstance(fit, Mean) and fit.curve.dim > 1]:
            if shapes[0].curve.space is None:
                return [_pose_shapes(shapes)], "shapes"
            return [_project_groups_to_map(shapes)], "map"
        samples = [sample_aligned_values(fit, "amplitude")[:2] for fit in fits]
    graphs = [list_graphs(t, np.r_[[values.mean(axis=0)], values]) for t, values in samples]
    return [[*map(list, channel)] for channel in zip(*graphs, strict=True)], "graphs"


def _project_groups_to_map(means: list[Mean]) -> list[GroupLines]:
    groups = [[result.curve, *get_map_curves(result)] for result in means]
    lines = iter(project_curves_to_map([curve for group in groups for curve in group]))
    return [list(islice(lines, len(group))) for group in groups]


def _pose_shapes(means: list[Mean]) -> list[GroupLines]:
    """Centres each group, and gives it the first one's pose as far as the comparison ignores it."""
    polylines = []
    for result in means:
        points = unroll_curve(result.curve)[0]
        transform = align(means[0].curve, result.curve, **result.options).rotation.T
        if "scale" in result.options["ignore"]:
            transform = transform / compute_length(points)
        for curve in result.curve, *result.posed:
            polylines.append((unroll_curve(curve)[0] - compute_centroid(points)) @ transform)
    planar = iter(project_to_plane(polylines))
    return [list(islice(planar, 1 + len(result.curves))) for result in means]


def _arrange_in_grid(ax: Axes, groups: list[GroupLines], names: list[str]) -> list[GroupLines]:
    points = np.concatenate([line for group in groups for line in group])
    # One long curve must not shrink all the means.
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    spacing = _SPACING_FACTORS * np.maximum(high - low, (high - low).max() / 2)
    count, arranged = len(groups), list[GroupLines]()
    column_count = count if count <= _MAX_SINGLE_ROW_COUNT else int(np.ceil(np.sqrt(1.5 * count)))
    for index, (lines, name) in enumerate(zip(groups, names, strict=True)):
        offset = spacing * [index % column_count, -(index // column_count)]
        arranged.append([line + offset for line in lines])
        x, y = offset[0] + (low[0] + high[0]) / 2, offset[1] + low[1] - 0.03 * spacing[1]
        ax.text(x, y, format_label(name), ha="center", va="top", parse_math=False)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return arranged
