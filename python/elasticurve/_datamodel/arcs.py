"""Great-circle arcs between ``(n, 3)`` points on the unit sphere."""

import numpy as np

from .. import _core
from .._base.arrays import Array
from .space import UNIT_NORM_TOLERANCE

# Each iteration shrinks the error by about the points' mean squared angle from their mean.
_MAX_MEAN_ITERATION_COUNT = 100


def normalize_points(points: Array) -> Array:
    """Unit vectors stay exactly as they are."""
    norms = np.linalg.norm(points, axis=-1, keepdims=True)
    is_unchanged = (np.abs(norms - 1) <= UNIT_NORM_TOLERANCE) | (norms == 0)
    return np.asarray(points / np.where(is_unchanged, 1, norms))


def compute_arc_angles(start: Array, end: Array) -> Array:
    """Unlike the arc cosine, it is accurate near 0 and pi."""
    chords, sums = np.linalg.norm(end - start, axis=-1), np.linalg.norm(end + start, axis=-1)
    return np.asarray(2 * np.arctan2(chords, sums))


def interpolate_arcs(points: Array, positions: Array) -> Array:
    """The points at fractional vertex indices. A pause gives exactly equal points."""
    points = normalize_points(points)
    indices = np.clip(np.floor(positions).astype(np.intp), 0, len(points) - 1)
    start, end = points[indices], points[np.minimum(indices + 1, len(points) - 1)]
    turns, fractions = compute_arc_angles(start, end) / np.pi, positions - indices
    start_weights = (1 - fractions) * np.sinc((1 - fractions) * turns)
    end_weights = fractions * np.sinc(fractions * turns)
    # Scaling both weights alike keeps the point's direction.
    chord_fractions = end_weights / (start_weights + end_weights)
    return normalize_points(start + chord_fractions[:, None] * (end - start))


def space_positions_evenly(points: Array, count: int) -> Array:
    """``count`` fractional vertex indices at equal arc lengths, from the first to the last."""
    lengths = np.r_[0, np.cumsum(compute_arc_angles(points[:-1], points[1:]))]
    indices = np.arange(len(points), dtype=np.float64)
    knots = lengths if lengths[-1] > 0 else indices
    positions: Array = np.interp(np.linspace(0, knots[-1], count), knots, indices)
    positions[0] = 0  # The curve may pause at its first point.
    return positions


def compute_karcher_point(points: Array, weights: Array) -> Array:
    """Minimizes the weighted sum of squared arc lengths. ``weights`` sum to 1."""
    points = normalize_points(points)
    mean: Array = points[int(np.argmax(points @ (weights @ points)))]
    for _ in range(_MAX_MEAN_ITERATION_COUNT):
        step = weights @ _core.compute_sphere_log(mean, points)
        if np.abs(step).max() <= UNIT_NORM_TOLERANCE:
            break
        mean = normalize_points(_core.compute_sphere_exp(mean, step))
    return mean
