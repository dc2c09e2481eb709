"""Measurements of polylines, given as ``(n, d)`` points."""

import numpy as np

from .._base.arrays import Array


def as_rows(points: Array) -> Array:
    """A function's values as points of dimension 1."""
    return points.reshape(len(points), -1)


def compute_edge_lengths(points: Array) -> Array:
    # Unlike a sum of squares, hypot neither overflows nor underflows.
    lengths: Array = np.hypot.reduce(np.diff(points, axis=0), axis=1, initial=0.0)
    return lengths


def compute_length(points: Array) -> float:
    return float(compute_edge_lengths(points).sum())


def compute_centroid(points: Array) -> Array:
    """Weighted by edge length. A polyline of zero length gives its first point."""
    lengths = compute_edge_lengths(points)
    midpoints = (points[:-1] + points[1:]) / 2
    centroid: Array = lengths / lengths.sum() @ midpoints if lengths.any() else points[0]
    return centroid


def compute_signed_area(points: Array) -> float:
    """Positive for a counter-clockwise polygon."""
    x, y = (points - points[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def subdivide_edges(part_counts: Array) -> Array:
    """The fractional vertex indices that split each edge evenly. A count of 0 acts as 1."""
    knots = np.append(0, np.cumsum(np.maximum(part_counts, 1)))
    positions: Array = np.interp(np.arange(knots[-1] + 1), knots, np.arange(len(knots)))
    return positions


def interpolate_points(points: Array, positions: Array, knots: Array | None = None) -> Array:
    """Linear interpolation. The points lie at ``knots``, by default at their indices."""
    knots = np.arange(len(points), dtype=np.float64) if knots is None else knots
    return np.column_stack([np.interp(positions, knots, axis) for axis in points.T])
