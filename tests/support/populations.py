"""Random samples from known distributions of functions and outlines."""

import numpy as np

import elasticurve as ec

TIME = np.linspace(0, 1, 40)
SHAPE = {"ignore": ("rotation", "scale")}


def draw_functions(rng, count, heights=0.0, shifts=0.0):
    """Two peaks. ``heights`` raise the first, and ``shifts`` move both."""
    noise = rng.normal(size=(4, count, 1))
    warps = TIME + (0.03 * noise[0] + np.reshape(shifts, (-1, 1))) * np.sin(np.pi * TIME)
    warps += 0.01 * noise[1] * np.sin(2 * np.pi * TIME)
    first, second = (np.exp(-(((warps - centre) / 0.12) ** 2)) for centre in (0.3, 0.7))
    scales = 1 + 0.1 * noise[2:]
    return (scales[0] + np.reshape(heights, (-1, 1))) * first + scales[1] * second


def draw_outlines(rng, lobe_depths, point_count=18, noise=0.02):
    """Three-lobed outlines, each with a random size, rotation and start."""
    angles, outlines = np.linspace(0, 2 * np.pi, point_count, endpoint=False), []
    for depth in lobe_depths:
        radii = 1 + depth * np.cos(3 * angles) + noise * rng.normal() * np.cos(2 * angles)
        points = rng.uniform(1, 3) * radii * np.exp(1j * (angles + rng.uniform(0, 2 * np.pi)))
        points = np.roll(points, rng.integers(point_count))
        outlines.append(ec.Curve(np.c_[points.real, points.imag], closed=True))
    return outlines


def assert_nominal_size(p_values, is_exact=True):
    """The rejection rates at 5% and 20% are within three standard errors of those levels."""
    for level in (0.05, 0.2):
        excess = np.mean(np.asarray(p_values) <= level) - level
        margin = 3 * np.sqrt(level * (1 - level) / len(p_values))
        assert (abs(excess) if is_exact else excess) <= margin, f"level={level}, excess={excess}"
