"""Numbered markers at landmarks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._base.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_landmarks(ax: Axes, points: Array, colour: Any, is_numbered: bool = True) -> None:
    """The numbers are the indices into ``Curve.landmarks``."""
    if not len(points):
        return
    ax.scatter(
        points[:, 0],
        points[:, 1],
        s=28,
        facecolors="white",
        edgecolors=[colour],
        zorder=4,
        clip_on=False,
    )
    for number, (x, y) in enumerate(points if is_numbered else ()):
        ax.annotate(str(number), (x, y), (4, 4), textcoords="offset points", fontsize="small")
