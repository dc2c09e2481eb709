"""Partial matching by a search over the two ends of the arc."""

import numpy as np
from scipy.optimize import minimize

import elasticurve as ec


def unroll_points(b, closed):
    points = np.reshape(b, (len(b), -1))
    return np.r_[points, points, points[:1]] if closed else points


def cut_arc(points, start, end):
    """``start`` and ``end`` are fractional vertex indices."""
    indices = np.r_[start, np.arange(np.floor(start) + 1, end), end]
    return np.column_stack([np.interp(indices, np.arange(len(points)), axis) for axis in points.T])


def search_arc_ends(a, b, closed=False, min_coverage=0.0, ignore=(), grid_size=14):
    """The smallest full distance on a grid of starts and lengths, after a local refinement."""
    points = unroll_points(b, closed)
    offsets = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    offsets /= offsets[-1] / (1 + closed)

    def compute_distance(parameters):
        length = np.clip(parameters[1], max(min_coverage, 1e-9), 1)
        start = parameters[0] % 1 if closed else np.clip(parameters[0], 0, 1 - length)
        ends = np.interp([start, start + length], offsets, np.arange(len(points)))
        return ec.distance(a, cut_arc(points, *ends), closed=False, ignore=ignore)

    grid = np.linspace(0, 1, grid_size)
    candidates = [(s, length) for s in grid for length in grid if closed or s + length < 1.1]
    best = min(candidates, key=compute_distance)
    simplex = best + np.array([[0, 0], [0.04, 0], [0, 0.04]])
    options = {"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-10, "maxfev": 120}
    return minimize(compute_distance, best, method="Nelder-Mead", options=options).fun
