"""Plots of means, registrations and modes of variation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import Array
from .._base.validation import validate_result
from .._datamodel.curve import Curve, unroll_curve
from .._datamodel.polylines import as_rows
from ..statistics import PCA, Mean, Registration
from ..statistics._function_pca import FunctionChart
from ..statistics._functions import as_channels
from ._axes import (
    PRIMARY_COLOUR,
    add_legend,
    add_lines,
    format_label,
    get_or_create_axes,
    interpolate_colours,
)
from ._channels import check_axes_count, create_figure, label_channel, resolve_channel_axes
from ._geodesic import draw_row
from ._landmarks import draw_landmarks
from ._maps import (
    are_on_sphere,
    draw_map_series,
    format_map_axes,
    get_map_curves,
    project_curves_to_map,
)
from ._projection import centre_bounding_box, project_to_plane, to_planar_polylines

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def mean(result: Mean, *, ax: Axes | None = None) -> Axes:
    """The result of ``ec.mean`` over its ``posed`` curves.

    On the sphere, it is drawn by longitude and latitude, over the curves as given unless the
    comparison ignored anything.
    """
    centre = validate_result("mean(curves)", result, Mean).curve
    ax = get_or_create_axes(ax)
    if centre.space is not None:
        lines = project_curves_to_map([centre, *get_map_curves(result)])
        _draw_overlaid_lines(ax, lines[0], lines[1:])
        format_map_axes(ax, lines)
        return ax
    lines = [*map(_to_polyline, [centre, *result.posed])]
    mean_line, *others = project_to_plane(lines)
    _draw_overlaid_lines(ax, mean_line, others)
    draw_landmarks(ax, mean_line[centre.landmarks], PRIMARY_COLOUR)
    if centre.dim > 1:
        ax.set_aspect("equal")
        ax.set_axis_off()
    return ax


def registration(result: Registration, *, axes: Sequence[Axes] | None = None) -> list[Axes]:
    """Plots the input functions, the aligned functions with their template, and the warps.

    ``axes`` holds the input and the aligned axes of each channel, and then those of the warps.
    """
    t = validate_result("register(functions)", result, Registration).t
    channel_count = result.template.dim
    if axes is None:
        axes = add_registration_axes(create_figure(12, channel_count), channel_count)
    check_axes_count(axes, 2 * channel_count + 1)
    aligned, template = as_channels(result.aligned), as_rows(result.template.points)
    for channel, (before, after) in enumerate(zip(axes[:-1:2], axes[1::2], strict=True)):
        after.sharey(before)
        given = [np.c_[each.t, as_rows(each.points)[:, channel]] for each in result.functions]
        _draw_overlaid_lines(before, None, given)
        _draw_overlaid_lines(
            after, np.c_[t, template[:, channel]], [np.c_[t, row] for row in aligned[..., channel]]
        )
        label_channel(before, channel, channel_count)
    _draw_overlaid_lines(axes[-1], np.c_[t, t], [np.c_[t, row] for row in result.warps])
    axes[0].set_title("as given")
    axes[1].set_title("aligned")
    axes[-3].set_xlabel("own time")
    axes[-2].set_xlabel("template's time")
    axes[-1].set(title="warps", xlabel="template's time", ylabel="own time")
    return list(axes)


def add_registration_axes(figure: Figure, channel_count: int) -> list[Axes]:
    """A row for each channel, and the warps at the top right."""
    grid = figure.add_gridspec(channel_count, 3)
    axes = [
        figure.add_subplot(grid[row, column]) for row in range(channel_count) for column in (0, 1)
    ]
    return [*axes, figure.add_subplot(grid[:2, 2])]


def modes(
    pca: PCA,
    component: int = 0,
    deviations: Sequence[float] = (-2, -1, 0, 1, 2),
    *,
    ax: Axes | Sequence[Axes] | None = None,
) -> Axes:
    """The curves of ``pca.mode``, from blue to orange: functions overlaid, and shapes in a row.

    Each channel of registered functions is plotted against time on its own axes, which ``ax`` may
    list. The result is then the first of them.
    """
    curves = validate_result("a PCA", pca, PCA).mode(component, deviations)
    if not curves:
        raise ValueError(f"deviations must not be empty, got {deviations!r}")
    labels = [f"{value:+g} sd" if value else "mean" for value in deviations]
    first_ax = draw_reconstructions(ax, pca, curves, labels)
    first_ax.set_title(f"component {component + 1}: {pca.explained[component]:.0%} of the variance")
    return first_ax


def draw_reconstructions(
    ax: Axes | Sequence[Axes] | None, pca: PCA, curves: Sequence[Curve], labels: Sequence[str]
) -> Axes:
    """Draws curves from ``pca``, on one axes or on one per channel. Returns the first."""
    channel_count = curves[0].dim if isinstance(pca._chart, FunctionChart) else 1
    axes = resolve_channel_axes(ax, channel_count)
    if channel_count == 1:
        draw_curve_series(axes[0], curves, labels)
        return axes[0]
    for channel, channel_ax in enumerate(axes):
        draw_curve_series(channel_ax, [Curve(each[:, channel], each.t) for each in curves], labels)
        if channel > 0 and (legend := channel_ax.get_legend()):
            legend.remove()
    return axes[0]


def draw_curve_series(ax: Axes, curves: Sequence[Curve], labels: Sequence[str]) -> None:
    """From blue to orange: functions and curves on the sphere overlaid, and shapes in a row."""
    if are_on_sphere(curves):
        draw_map_series(ax, curves, labels)
    elif curves[0].dim == 1:
        colours = interpolate_colours(len(curves))
        for curve, colour, label in zip(curves, colours, labels, strict=True):
            ax.plot(*_to_polyline(curve).T, color=colour, label=label)
        add_legend(ax, dict(zip(labels, colours, strict=True)), fontsize="small")
    else:
        ax.set_xticks(
            draw_row(ax, [*map(centre_bounding_box, to_planar_polylines(curves))], 1),
            [*map(format_label, labels)],
            parse_math=False,
        )
        ax.set(aspect="equal", yticks=[], frame_on=False)
        ax.tick_params(length=0)


def _to_polyline(curve: Curve) -> Array:
    points, times = unroll_curve(curve)
    return np.c_[times, points] if curve.dim == 1 else points


def _draw_overlaid_lines(ax: Axes, centre: Array | None, lines: Sequence[Array]) -> None:
    # Opacity decreases with the line count, so that the plot shows their density.
    opacity = float(np.clip(3 / np.sqrt(len(lines)), 0.05, 0.7))
    add_lines(ax, lines, colors=PRIMARY_COLOUR, linewidths=0.7, alpha=opacity)
    if centre is not None:
        ax.plot(*centre.T, color="black", linewidth=2)
