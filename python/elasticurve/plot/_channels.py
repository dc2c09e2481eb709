"""One axes for each channel of functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import Array
from .._base.optional import import_optional
from ._axes import get_or_create_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In inches. It keeps an image within the size that Matplotlib can save.
_MAX_FIGURE_HEIGHT = 300.0


def resolve_channel_axes(ax: Axes | Sequence[Axes] | None, channel_count: int) -> list[Axes]:
    """The given sequence, the rows of the given axes, or those of a new figure."""
    if isinstance(ax, Sequence | np.ndarray):
        axes = list(ax)
    elif channel_count == 1:
        axes = [get_or_create_axes(ax)]
    elif ax is None:
        axes = list(create_figure(6.4, channel_count).subplots(channel_count, sharex=True))
    else:
        axes = _split_axes(ax, channel_count)
    check_axes_count(axes, channel_count)
    for channel, channel_ax in enumerate(axes):
        label_channel(channel_ax, channel, channel_count)
    return axes


def compute_figure_height(channel_count: int) -> float:
    """In inches, for a row of axes per channel."""
    return min(1.8 + 1.8 * channel_count, _MAX_FIGURE_HEIGHT)


def _split_axes(ax: Axes, row_count: int) -> list[Axes]:
    """Shrinks ``ax`` to the first of that many rows in its cell, and adds axes for the others."""
    if (cell := ax.get_subplotspec()) is None:
        raise ValueError(f"ax must be a subplot, or a sequence of {row_count} axes")
    grid = cell.subgridspec(row_count, 1)
    ax.set_subplotspec(grid[0])
    return [ax, *(ax.figure.add_subplot(grid[row], sharex=ax) for row in range(1, row_count))]


def create_figure(width: float, channel_count: int) -> Figure:
    figure: Figure = import_optional("matplotlib.pyplot", "plot").figure(
        figsize=(width, compute_figure_height(channel_count)), layout="constrained"
    )
    return figure


def check_axes_count(axes: Sequence[Axes], expected: int) -> None:
    if len(axes) != expected:
        raise ValueError(f"axes must contain {expected} axes, got {len(axes)}")


def label_channel(ax: Axes, channel: int, channel_count: int) -> None:
    if channel_count > 1:
        ax.set_ylabel(f"channel {channel + 1}")


def resolve_time_axes(
    ax: Axes | Sequence[Axes] | None, channel_count: int, component: str
) -> list[Axes]:
    """Labelled axes for aligned functions, or for warps if ``component`` is "phase"."""
    axes = resolve_channel_axes(ax, channel_count)
    axes[-1].set_xlabel("template's time")
    if component == "phase":
        axes[0].set_ylabel("fraction of own time")
    return axes


def select_legend_location(component: str) -> str:
    """Warps leave the upper left corner free. "best" does not avoid collections of lines."""
    return "upper left" if component == "phase" else "upper right"


def list_graphs(t: Array, values: Array) -> Array:
    """``(channels, count, len(t), 2)`` polylines, from ``(count, len(t)[, channels])`` values."""
    return np.stack(np.broadcast_arrays(t, np.moveaxis(np.atleast_3d(values), 2, 0)), axis=3)
