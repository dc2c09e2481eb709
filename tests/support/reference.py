"""Slow reference implementations of what the library computes."""

from itertools import pairwise
from math import gcd

import numpy as np

import elasticurve as ec


def compute_srv(curve, closed=False, unit_length=False, penalty=0.0):
    """e / sqrt|e| for each edge, and the penalty's coordinate last."""
    points = np.asarray(curve, float)
    points = points.reshape(len(points), -1)
    steps = np.diff(curve.t) if isinstance(curve, ec.Curve) else np.ones(len(points) - 1)
    if closed and not np.array_equal(points[0], points[-1]):
        points, steps = np.r_[points, points[:1]], np.r_[steps, steps.mean()]
    edges = np.diff(points, axis=0)
    lengths = np.linalg.norm(edges, axis=1, keepdims=True)
    spatial = edges / np.sqrt(
        np.where(lengths > 0, lengths, 1) * (lengths.sum() if unit_length else 1)
    )
    return np.c_[spatial, np.sqrt(penalty * steps / steps.sum())]


def compute_path_cost(path, u, v):
    """The squared distance along a path whose pieces each lie in one cell."""
    cost = 0.0
    for start, end in pairwise(path):
        dx, dy = end - start
        i, j = np.floor(start).astype(int)
        assert dx >= 0 and dy >= 0 and end[0] <= i + 1 and end[1] <= j + 1
        cost += np.sum((u[i % len(u)] * np.sqrt(dx) - v[j % len(v)] * np.sqrt(dy)) ** 2)
    np.testing.assert_allclose(path[-1] - path[0], [len(u), len(v)])
    return cost


def compute_alignment_cost(alignment, a, b, closed=False, ignore=(), penalty=0.0):
    b = np.asarray(b, float)[::-1] if alignment.reversed else b
    u, v = (compute_srv(curve, closed, "scale" in ignore, penalty) for curve in (a, b))
    v[:, :-1] = v[:, :-1] @ alignment.rotation.T
    return compute_path_cost(alignment.path, u, v)


def compute_step_gain(weights):
    """The gain of the straight line across a block of cells, bypassing the negative ones."""
    a, b = weights.shape
    breakpoints = sorted({*range(0, a * b + 1, b), *range(0, a * b + 1, a)})
    return sum(
        max(weights[s // b, s // a], 0) * (e - s) for s, e in pairwise(breakpoints)
    ) / np.sqrt(a * b)


def compute_dp_cost(u, v, neighbourhood):
    extents = range(1, neighbourhood + 1)
    steps = [(a, b) for a in extents for b in extents if gcd(a, b) == 1]
    weights = u @ v.T
    gain = np.zeros((len(u) + 1, len(v) + 1))
    for i, j in np.ndindex(weights.shape):
        i, j = i + 1, j + 1
        sloped = (
            gain[i - a, j - b] + compute_step_gain(weights[i - a : i, j - b : j])
            for a, b in steps
            if a <= i and b <= j
        )
        gain[i, j] = max(gain[i - 1, j], gain[i, j - 1], *sloped)
    return np.sum(u**2) + np.sum(v**2) - 2 * gain[-1, -1]


def compute_unwarped_cost(a, b):
    """The integral of the squared difference of two open Curves' transforms, times scaled alike."""
    s, t = ((curve.t - curve.t[0]) / (curve.t[-1] - curve.t[0]) for curve in (a, b))
    p, q = (
        compute_srv(a) / np.sqrt(np.diff(s))[:, None],
        compute_srv(b) / np.sqrt(np.diff(t))[:, None],
    )
    breakpoints = np.union1d(s, t)
    midpoints = (breakpoints[:-1] + breakpoints[1:]) / 2
    differences = p[np.searchsorted(s, midpoints) - 1] - q[np.searchsorted(t, midpoints) - 1]
    return np.sum(differences**2, axis=1) @ np.diff(breakpoints)


def search_all_start_vertices(a, b, **options):
    """The distance between closed curves, by opening them at every pair of vertices."""

    def cut_at_each_vertex(points):
        return [ec.Curve(np.r_[points[k:], points[: k + 1]]) for k in range(len(points))]

    return ec.pairwise(cut_at_each_vertex(a), cut_at_each_vertex(b), **options).min()


def alternate_path_and_rotation(a, b, start, max_iterations=40, **options):
    """A local optimum over rotations of open curves, by Procrustes steps from `start`."""
    u, v, best = compute_srv(a)[:, :-1], compute_srv(b)[:, :-1], np.inf
    for _ in range(max_iterations):
        alignment = ec.align(a, b @ start.T, **options)
        if alignment.distance > best - 1e-11:
            break
        best = alignment.distance
        i, j = np.minimum(alignment.path[:-1].astype(int), [len(u) - 1, len(v) - 1]).T
        weights = np.sqrt(np.diff(alignment.path, axis=0).prod(axis=1))
        left, _, right = np.linalg.svd((weights[:, None] * u[i]).T @ v[j])
        left[:, -1] *= np.linalg.det(left @ right)
        start = left @ right
    return best
