"""Collections with a known structure, for the tests of statistics."""

import numpy as np

from shapes import make_planar_rotation


def make_bumps(shifts, heights, point_count=60):
    """One bump, under the warps t + shift sin(pi t)."""
    t = np.linspace(0, 1, point_count)
    warps = t + np.outer(shifts, np.sin(np.pi * t))
    return np.c_[heights] * np.exp(-(((warps - 0.5) / 0.15) ** 2))


def make_random_bumps(count):
    random = np.random.default_rng(0)
    return make_bumps(random.uniform(-0.15, 0.15, count), random.uniform(1, 1.5, count))


def make_lobed_outline(lobe_count, depth, point_count=30, angle=0.0):
    polar_angles = np.linspace(0, 2 * np.pi, point_count, endpoint=False)
    radius = 1 + depth * np.cos(lobe_count * polar_angles) + 0.1 * np.sin(polar_angles) ** 3
    return (
        radius[:, None]
        * np.c_[np.cos(polar_angles), np.sin(polar_angles)]
        @ make_planar_rotation(angle)
    )


def make_waves(count):
    """Functions of mixed lengths, and their peak counts, which alternate between 1 and 2."""
    random, peaks = np.random.default_rng(1), 1 + np.arange(count) % 2
    grids = [np.linspace(0, 1, random.integers(25, 40)) ** random.uniform(0.7, 1.4) for _ in peaks]
    heights = random.uniform(1, 1.3, count)
    return [
        h * np.sin(np.pi * k * t) ** 2 for h, k, t in zip(heights, peaks, grids, strict=True)
    ], peaks
