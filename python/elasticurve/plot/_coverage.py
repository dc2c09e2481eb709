"""The plot of a partial matching."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import Array
from .._base.validation import validate_result
from .._datamodel.alignment import Alignment
from .._datamodel.partial_alignment import PartialAlignment
from .._datamodel.polylines import compute_edge_lengths
from ._axes import PRIMARY_COLOUR, SECONDARY_COLOUR, add_legend, format_label, get_or_create_axes
from ._projection import project_to_plane

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_UNMATCHED_COLOUR = "0.7"


def coverage(
    alignment: Alignment, *, names: tuple[str, str] = ("a", "b"), ax: Axes | None = None
) -> Axes:
    """Draws all of b with the arc of a partial matching highlighted, and a moved onto that arc.

    A function a is drawn at the times of b that it matches.
    """
    validate_result("align(a, b, partial=True)", alignment, Alignment)
    if not isinstance(alignment, PartialAlignment):
        raise ValueError("alignment covers all of b; compute it with align(a, b, partial=True)")
    whole = alignment._b.interpolate_points(np.arange(len(alignment._b.times), dtype=float))
    a, arc = _superimpose_curves(alignment)
    is_function = len(alignment.rotation) == 1
    if is_function:
        start, times = alignment.coverage[0], alignment.matched_times[1]
        times = times - times.min() + start
        whole, arc, a = np.c_[alignment._b.times, whole], np.c_[times, arc], np.c_[times, a]
    else:
        whole, arc, a = project_to_plane([whole, arc, a])
    ax = get_or_create_axes(ax)
    ax.plot(*whole.T, color=_UNMATCHED_COLOUR, linewidth=1)
    ax.plot(*arc.T, color=SECONDARY_COLOUR, linewidth=2.5)
    ax.plot(*a.T, color=PRIMARY_COLOUR, linewidth=1.2)
    colours = {
        names[0]: PRIMARY_COLOUR,
        f"arc of {names[1]}": SECONDARY_COLOUR,
        f"rest of {names[1]}": _UNMATCHED_COLOUR,
    }
    if is_function:
        add_legend(ax, colours)
        ax.set_xlabel(f"time of {format_label(names[1])}", parse_math=False)
    else:
        add_legend(ax, colours, loc="upper center", bbox_to_anchor=(0.5, 0))
        ax.set_aspect("equal")
        ax.set_axis_off()
    return ax


def _superimpose_curves(alignment: PartialAlignment) -> tuple[Array, Array]:
    """The matched points of a and of the arc, both in the coordinates of b."""
    a, arc = (points @ alignment.rotation for points in alignment.matched)
    lengths_a, lengths_arc = compute_edge_lengths(a), compute_edge_lengths(arc)
    if alignment._ignores_scale:
        a = a * (lengths_arc.sum() / lengths_a.sum())
    offsets = arc - a
    weights = lengths_arc if lengths_arc.any() else None
    return a + np.average((offsets[1:] + offsets[:-1]) / 2, axis=0, weights=weights), arc
