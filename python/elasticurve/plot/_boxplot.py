"""Box plots of amplitude and phase, ordered by depth."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from .._base.arrays import Array
from .._datamodel.options import ComparisonKeywords, ExecutionOptions, list_comparison_keywords
from ..statistics import Mean
from ..statistics._aligned_values import sample_aligned_values
from ..statistics._depths import (
    DEFAULT_FENCE_FACTOR,
    compute_fence,
    compute_median_distances,
    validate_fence_factor,
)
from ..statistics._observations import Component, Data, Observations
from ._axes import PRIMARY_COLOUR, add_legend, add_lines
from ._channels import list_graphs, resolve_channel_axes, resolve_time_axes, select_legend_location
from ._maps import format_map_axes, get_map_curves, project_curves_to_map
from ._projection import to_planar_polylines
from ._tints import make_tint

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OUTLIER_COLOUR = "tab:red"
_CENTRAL_TINT, _INLIER_TINT = 0.6, 0.2


@list_comparison_keywords
def boxplot(
    data: Data,
    component: Component = "amplitude",
    *,
    factor: float = DEFAULT_FENCE_FACTOR,
    ax: Axes | Sequence[Axes] | None = None,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Axes:
    """The deepest curve, the deeper half, the other inliers and the outliers, after alignment.

    The arguments are those of ``statistics.find_outliers``. For a distance matrix, which has no
    curves to draw, it plots the median distances.
    """
    factor = validate_fence_factor(factor)
    observations = Observations(
        data, component, options, ExecutionOptions(workers, progress=progress)
    )
    medians = compute_median_distances(observations)
    order = np.argsort(medians, kind="stable")
    inlier_count = np.count_nonzero(medians <= compute_fence(medians, factor))
    inliers, central = order[:inlier_count], order[: (len(order) + 1) // 2]
    outliers = order[inlier_count:]
    if observations.matrix is not None:
        (ax,) = resolve_channel_axes(ax, 1)
        return _draw_median_distances(ax, medians[order], outliers.tolist())

    fit = observations.fit
    inlier_colour, central_colour = make_tint(_INLIER_TINT), make_tint(_CENTRAL_TINT)
    regions = (inliers, inlier_colour), (central, central_colour)
    placement: dict[str, Any] = {"loc": select_legend_location(component)}
    if isinstance(fit, Mean) and fit.curve.dim > 1 and component == "amplitude":
        axes = resolve_channel_axes(ax, 1)
        if fit.curve.space is None:
            channels = [to_planar_polylines(fit.posed)]
            axes[0].set_aspect("equal")
            axes[0].set_axis_off()
        else:
            channels = [project_curves_to_map(get_map_curves(fit))]
            format_map_axes(axes[0], channels[0])
        for members, colour in regions:
            add_lines(axes[0], [channels[0][k] for k in members], colors=[colour], linewidths=1)
        placement = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    else:
        t, values, _ = sample_aligned_values(fit, component)
        graphs = list_graphs(t, values)
        axes, channels = resolve_time_axes(ax, len(graphs), component), [*map(list, graphs)]
        for channel_ax, rows in zip(axes, graphs[..., 1], strict=True):
            for members, colour in regions:
                limits = rows[members].min(axis=0), rows[members].max(axis=0)
                channel_ax.fill_between(t, *limits, color=colour, linewidth=0)
    for channel_ax, lines in zip(axes, channels, strict=True):
        add_lines(channel_ax, [lines[k] for k in outliers], colors=_OUTLIER_COLOUR, linewidths=1)
        add_lines(channel_ax, [lines[order[0]]], colors="black", linewidths=2)
    ax = axes[0]
    colours = {"deepest": "black", "deeper half": central_colour, "other inliers": inlier_colour}
    colours[f"outliers: {len(outliers)}"] = _OUTLIER_COLOUR
    add_legend(ax, colours, fontsize="small", **placement)
    ax.set_title(component)
    return ax


def _draw_median_distances(ax: Axes, medians: Array, outliers: list[int]) -> Axes:
    """``medians`` increase, and the last of them belong to ``outliers``."""
    inliers, fliers = np.split(medians, [len(medians) - len(outliers)])
    box = dict(zip(("q1", "med", "q3"), np.quantile(medians, [0.25, 0.5, 0.75]), strict=True))
    ax.bxp(
        [box | {"whislo": inliers[0], "whishi": inliers[-1], "fliers": fliers}],
        medianprops={"color": PRIMARY_COLOUR},
        flierprops={"markeredgecolor": _OUTLIER_COLOUR},
    )
    for index, median in zip(outliers, fliers, strict=True):
        ax.annotate(str(index), (1, median), (8, 0), textcoords="offset points", va="center")
    ax.set(xticks=[], ylabel="median distance from the other curves")
    return ax
