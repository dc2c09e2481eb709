"""Tolerance bands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.arrays import Array
from .._base.optional import import_optional
from .._base.validation import validate_result
from .._datamodel.polylines import as_rows, interpolate_points
from ..statistics import ToleranceBand
from ._channels import resolve_channel_axes, resolve_time_axes
from ._projection import project_to_plane
from ._tints import make_tint

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BAND_TINT = 0.3
# Enough for their union to look like a tube.
_MIN_DISC_COUNT = 1000


def tolerance_band(band: ToleranceBand, *, ax: Axes | Sequence[Axes] | None = None) -> Axes:
    """The result of ``statistics.compute_tolerance_band``: a band over time, or a tube."""
    validate_result("compute_tolerance_band(curves)", band, ToleranceBand)
    colour = make_tint(_BAND_TINT)
    if band.radius.shape == band.center.shape:
        channels = np.stack([as_rows(x).T for x in (band.lower, band.center, band.upper)], axis=1)
        axes = resolve_time_axes(ax, len(channels), band.component)
        for channel_ax, (lower, centre, upper) in zip(axes, channels, strict=True):
            channel_ax.fill_between(band.t, lower, upper, color=colour, linewidth=0)
            channel_ax.plot(band.t, centre, color="black", linewidth=2)
        ax = axes[0]
    else:
        (ax,) = resolve_channel_axes(ax, 1)
        _draw_tube(ax, project_to_plane([band.center])[0], band.radius, colour)
    ax.set_title(f"{100 * band.coverage:g}% coverage, {100 * band.confidence:g}% confidence")
    return ax


def _draw_tube(ax: Axes, centre: Array, radius: Array, colour: Any) -> None:
    positions = np.linspace(0, len(centre) - 1, max(len(centre), _MIN_DISC_COUNT))
    centres, radii = np.hsplit(interpolate_points(np.c_[centre, radius], positions), [2])
    discs = import_optional("matplotlib.collections", "plot").EllipseCollection(
        2 * radii, 2 * radii, 0, units="xy", offsets=centres, offset_transform=ax.transData
    )
    discs.set(facecolor=colour, linewidth=0)
    ax.add_collection(discs, autolim=False)
    ax.update_datalim(np.r_[centres - radii, centres + radii])
    ax.plot(*centre.T, color="black", linewidth=2)
    ax.set_aspect("equal")
    ax.set_axis_off()
