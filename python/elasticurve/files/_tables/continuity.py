"""Whether consecutive blocks of points are parts of one curve or separate curves."""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Array
from .table import Mask

_MIN_BLOCK_LENGTH = 3
# Relative to the longest edge of the two adjacent blocks.
_JUMP_RATIO = 3
_LARGE_JUMP_RATIO = 10
# A loop's extent is at least this many times its longest edge, which excludes noise.
_MIN_LOOP_EXTENT = 2
# A shorter block has too few edges to tell noise from a coarse curve.
_MIN_NOISE_LENGTH = 10


class Continuity(NamedTuple):
    # At most boundaries, the next block is discontinuous with the previous one.
    is_broken: bool
    # Enough boundaries could be either that concatenating the blocks is unsafe.
    is_doubtful: bool
    # Almost every block is a closed outline.
    has_loops: bool


def measure_continuity(points: Array, is_boundary: Mask, is_edge: Mask) -> Continuity:
    """Both masks refer to consecutive rows. ``is_edge`` is False between known curves."""
    starts = np.r_[0, np.flatnonzero(is_boundary | ~is_edge) + 1]
    lengths = np.diff(starts, append=len(points))
    # A block that is too short to be a curve belongs to the previous one.
    min_length = 2 if len(starts) > 2 and lengths.min() == 2 else _MIN_BLOCK_LENGTH
    is_kept = np.r_[
        True, ((lengths[1:] >= min_length) & (starts[1:] >= min_length)) | ~is_edge[starts[1:] - 1]
    ]
    starts = starts[is_kept]
    is_tested = is_edge[starts[1:] - 1]
    if not is_tested.any():
        return Continuity(False, False, False)
    ends = np.r_[starts[1:], len(points)] - 1
    edge_lengths = np.r_[np.abs(np.diff(points, axis=0)).max(axis=1), 0]
    jumps = edge_lengths[ends[:-1]]
    edge_lengths[ends] = 0
    max_edges = np.maximum.reduceat(edge_lengths, starts)
    extents = (np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)).max(
        axis=1
    )
    gaps = np.abs(points[ends] - points[starts]).max(axis=1)
    is_loop = (gaps <= 1.5 * max_edges) & (extents > _MIN_LOOP_EXTENT * max_edges)
    is_outline = is_loop & (points.shape[1] > 1)
    local_edges = np.maximum(max_edges[:-1], max_edges[1:])
    restarts = np.abs(np.diff(points[starts], axis=0)).max(axis=1) < jumps
    is_broken = (jumps > _JUMP_RATIO * local_edges) | (restarts & (jumps > local_edges))
    is_broken |= is_outline[:-1] & is_outline[1:]
    # In noise, any two points look consecutive.
    is_noise = (extents <= _MIN_LOOP_EXTENT * max_edges) & (ends - starts >= _MIN_NOISE_LENGTH)
    is_uninformative = (is_loop[:-1] & is_loop[1:]) | is_noise[:-1] | is_noise[1:]
    is_doubtful = is_broken | restarts | is_uninformative
    return Continuity(
        bool(is_broken[is_tested].mean() > 0.5),
        bool(
            is_doubtful[is_tested].mean() > 1 / 3
            or (jumps > _LARGE_JUMP_RATIO * local_edges)[is_tested].any()
        ),
        bool(is_outline.mean() >= 0.9 and lengths.min() >= _MIN_BLOCK_LENGTH),
    )
