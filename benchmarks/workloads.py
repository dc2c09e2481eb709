"""Synthetic curves to time, and the peer's distance between curves."""

import numpy as np


def make_smooth_curves(count, point_count, dim, seed=0):
    """Four random harmonics in each coordinate."""
    rng = np.random.default_rng(seed)
    t = np.linspace(0, 1, point_count)[:, None, None]
    order = np.arange(1, 5)[:, None]
    size = (count, 1, 4, dim)
    waves = np.sin(np.pi * order * t + rng.uniform(0, 2 * np.pi, size))
    return (rng.normal(size=size) / order * waves).sum(axis=2)


def make_random_walks(count, point_count, dim, seed=0):
    return np.random.default_rng(seed).normal(size=(count, point_count, dim)).cumsum(axis=1)


def compute_fdasrsf_distance(a, b, closed=False, rotation=False):
    """fdasrsf's distance between unit-length curves, converted from the arc to the chord."""
    from fdasrsf.curve_functions import elastic_distance_curve

    # fdasrsf takes (dimension, points), and modifies its arguments.
    a, b = (np.array(np.asarray(curve).T, order="C") for curve in (a, b))
    return 2 * np.sin(elastic_distance_curve(a, b, closed=int(closed), rotation=rotation)[0] / 2)


def compute_percent_error(values, exact):
    return 100 * np.mean(np.abs(np.asarray(values) / exact - 1))
