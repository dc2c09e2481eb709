"""A row of a skeleton's poses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._base.arrays import Array
from .._base.optional import import_optional
from .._base.validation import validate_float, validate_integer
from ..motion._kinematics import compute_world_positions
from ..motion._motion import Motion, validate_motion
from ._axes import add_lines

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_POSE_COUNT = 200
# The gap between adjacent poses, as a fraction of their height.
_GAP_FRACTION = 0.12
_FIGURE_INCHES = 11


def poses(
    motions: Motion | Sequence[Motion],
    count: int = 10,
    *,
    azimuth: float = 20.0,
    ax: Axes | None = None,
) -> Axes:
    """Draws a row of ``count`` poses, evenly spaced in time, for each motion.

    The view is perpendicular to the horizontal principal axis of each motion, rotated by
    ``azimuth`` degrees about the up axis. Markers are drawn as dots.
    """
    motion_list = list(motions) if isinstance(motions, Sequence) else [motions]
    if not motion_list:
        raise ValueError(f"motions must contain at least one motion, got {motions!r}")
    count = validate_integer(count, "count", 1, _MAX_POSE_COUNT)
    angle = np.radians(validate_float(azimuth, "azimuth"))
    rows = [
        _project_side_view(validate_motion(motion, "motions"), count, angle)
        for motion in motion_list
    ]
    height = max(np.nanmax(row[..., 1]) for row in rows) or 1.0
    width = 2 * max(np.nanmax(np.abs(row[..., 0])) for row in rows) + _GAP_FRACTION * height
    if ax is None:
        figure_height = _FIGURE_INCHES * 1.2 * len(rows) * height / (count * width) + 0.4
        size = _FIGURE_INCHES, min(figure_height, _FIGURE_INCHES)
        ax = import_optional("matplotlib.pyplot", "plot").subplots(
            figsize=size, layout="constrained"
        )[1]
    baselines = -(1 + _GAP_FRACTION) * height * np.arange(len(rows))
    for k, (motion, row, baseline) in enumerate(zip(motion_list, rows, baselines, strict=True)):
        translated = row + np.c_[width * np.arange(count), np.full(count, baseline)][:, None]
        ax.plot(
            [-width / 2, width * (count - 0.5)], [baseline, baseline], color="0.85", linewidth=1
        )
        if motion.bones:
            endpoints = translated[:, np.array(motion.bones)].reshape(-1, 2, 2)
            add_lines(ax, endpoints, color=f"C{k}", linewidth=1.4, capstyle="round")
        else:
            ax.plot(*translated.reshape(-1, 2).T, ".", color=f"C{k}", markersize=3)
    ax.set_yticks(baselines + height / 2, [motion.name for motion in motion_list], parse_math=False)
    ax.set(aspect="equal", xticks=[], frame_on=False, xmargin=0.01, ymargin=0.03)
    ax.tick_params(length=0)
    ax.autoscale_view()
    return ax


def _project_side_view(motion: Motion, count: int, azimuth: float) -> Array:
    """``(count, points, 2)``: each pose centred horizontally, with the lowest point at height 0."""
    recording = motion.recording.at(np.linspace(motion.t[0], motion.t[-1], count))
    points = compute_world_positions(recording, range(len(recording.joints)))[1]
    points[:, : recording.base] = np.nan  # Ancestors of the base joint remain at the origin.
    up = recording.up
    horizontal = points - (points @ up)[..., None] * up
    centres = np.nanmean(horizontal, axis=1)
    deviations = np.nan_to_num(horizontal - centres.mean(axis=0)).reshape(-1, 3)
    principal_axis = np.linalg.eigh(deviations.T @ deviations - np.outer(up, up))[1][:, -1]
    if (centres[-1] - centres[0]) @ principal_axis < 0:
        principal_axis = -principal_axis
    right = np.cos(azimuth) * principal_axis + np.sin(azimuth) * np.cross(up, principal_axis)
    heights = points @ up
    return np.stack(
        [(horizontal - centres[:, None]) @ right, heights - np.nanmin(heights)], axis=-1
    )
