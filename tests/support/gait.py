"""Simulated gait cycles with known warps."""

from typing import NamedTuple

import numpy as np


class Cycles(NamedTuple):
    t: np.ndarray
    functions: np.ndarray
    warps: np.ndarray  # Their mean is the identity.
    aligned: np.ndarray  # Without noise.


def evaluate_peak(t, center, width):
    return np.exp(-(((t - center) / width) ** 2))


def evaluate_knee(t):
    return 5 + 18 * evaluate_peak(t, 0.15, 0.08) + 60 * evaluate_peak(t, 0.72, 0.12)


def evaluate_leg(t):
    """The hip and knee in degrees, and the ankle in radians."""
    ankle = 0.17 * evaluate_peak(t, 0.45, 0.15) - 0.35 * evaluate_peak(t, 0.63, 0.06)
    return np.c_[10 + 20 * np.cos(2 * np.pi * t), evaluate_knee(t), ankle]


def simulate_cycles(sample_count, noise, evaluate=evaluate_knee, count=12, seed=0):
    """``noise`` is the standard deviation, as a fraction of each channel's range."""
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, sample_count)
    harmonics = np.arange(1, 4)
    coefficients = rng.uniform(-0.06, 0.06, (count, 3)) / harmonics**1.5
    warps = t + (coefficients - coefficients.mean(axis=0)) @ np.sin(np.pi * harmonics[:, None] * t)
    template = evaluate(t)
    factors = rng.uniform(0.85, 1.15, (count, 1, *template.shape[1:]))
    functions = factors * np.array([evaluate(np.interp(t, warp, t)) for warp in warps])
    functions += noise * np.ptp(template, axis=0) * rng.normal(size=functions.shape)
    return Cycles(t, functions, warps, factors * template)


def compute_rmse(actual, expected):
    return float(np.sqrt(np.mean((np.asarray(actual) - expected) ** 2)))


def compute_phase_variance(cycles):
    cosines = np.sqrt(np.diff(cycles.warps) * np.diff(cycles.t)).sum(axis=1)
    return float(np.mean(np.arccos(np.minimum(cosines, 1)) ** 2))
