"""Resamples a curve piece by piece, so that its landmarks remain vertices."""

import numpy as np

from .._base.arrays import Array
from .arcs import interpolate_arcs, space_positions_evenly
from .curve import Curve, unroll_curve
from .landmarks import allocate_edges
from .polylines import compute_edge_lengths, interpolate_points


def resample_between_landmarks(
    curve: Curve, point_count: int, is_uniform_in_time: bool = False, keeps_times: bool = False
) -> Curve:
    """Each piece is sampled uniformly, by arc length or in time. The first point is kept."""
    vertices, times = unroll_curve(curve)
    landmarks = curve.landmarks % (len(vertices) - curve.closed)
    boundaries = np.union1d(landmarks, [0, len(vertices) - 1])
    if point_count < (min_count := len(boundaries) - curve.closed):
        raise ValueError(
            f"keeping {len(landmarks)} landmarks needs at least {min_count} points, "
            f"got {point_count}"
        )
    steps = np.diff(times) if is_uniform_in_time else compute_edge_lengths(vertices)
    counts = allocate_edges(np.add.reduceat(steps, boundaries[:-1]), point_count - 1 + curve.closed)

    def sample_piece(first: int, last: int, edge_count: int) -> Array:
        if curve.space is not None:
            return first + space_positions_evenly(vertices[first : last + 1], edge_count + 1)[1:-1]
        piece_steps = steps[first:last] if steps[first:last].any() else np.ones(last - first)
        lengths = np.r_[0, np.cumsum(piece_steps)]
        targets = np.linspace(0, lengths[-1], edge_count + 1)[1:-1]
        return np.asarray(np.interp(targets, lengths, np.arange(first, last + 1)))

    pieces = zip(boundaries[:-1].tolist(), boundaries[1:].tolist(), counts.tolist(), strict=True)
    positions = np.concatenate(
        [*(np.r_[piece[0], sample_piece(*piece)] for piece in pieces), boundaries[-1:]]
    )[:point_count]
    points = (interpolate_points if curve.space is None else interpolate_arcs)(vertices, positions)
    return Curve(
        points[:, 0] if curve.points.ndim == 1 else points,
        interpolate_points(times[:, None], positions)[:, 0] if keeps_times else None,
        curve.closed,
        curve.name,
        curve.label,
        curve.space,
        np.r_[0, np.cumsum(counts)][np.searchsorted(boundaries, landmarks)],
    )
