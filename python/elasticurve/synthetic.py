"""Random curves: the functions of Hartman et al. (2021), section 4.3, and training shapes.

The ranges in the other generators are not fitted to data: they are wide, for variety.
"""

import numpy as np

from ._api.transforms import resample
from ._base.arrays import Array
from ._base.validation import validate_integer
from ._datamodel.curve import Curve

Seed = int | np.random.Generator | None

# Outlines are generated with this many points, and then resampled.
_DENSE_POINT_COUNT = 512
_MAX_CURVE_COUNT = 100_000_000
_MAX_SAMPLE_COUNT = 1_000_000


def functions(
    count: int, extrema: tuple[float, float] = (18, 6), samples: int = 90, seed: Seed = None
) -> Array:
    """``(count, samples)`` functions; ``extrema`` is the mean and deviation of their number.

    The paper specifies nothing else. Here each monotone run has a height in U(0, 1), the total
    variation is scaled to a uniform draw from (1, 10), the extrema fall on random samples, and the
    steps between them are random.
    """
    rng = np.random.default_rng(seed)
    edge_count = _validate_samples(samples, 2) - 1
    values = np.zeros((_validate_count(count), edge_count + 1))
    for row in values:
        extremum_count = int(np.clip(round(rng.normal(*extrema)), 0, edge_count - 1))
        extremum_indices = rng.permutation(edge_count - 1)[:extremum_count] + 1
        run_indices = np.cumsum(np.bincount(extremum_indices, minlength=edge_count))
        heights = rng.uniform(size=extremum_count + 1)
        heights *= rng.uniform(1, 10) / heights.sum()
        steps = rng.exponential(size=edge_count)
        signs = rng.choice([-1, 1]) * (-1.0) ** run_indices
        row[1:] = np.cumsum(
            signs * steps * (heights / np.bincount(run_indices, steps))[run_indices]
        )
    return values


def synthetic_1(count: int, seed: Seed = None) -> Array:
    """The paper's Synthetic I: 90 samples, with an extremum count of mean 18 and deviation 6."""
    return functions(count, (18, 6), seed=seed)


def synthetic_2(count: int, seed: Seed = None) -> Array:
    """The paper's Synthetic II: 90 samples, with an extremum count of mean 30 and deviation 10."""
    return functions(count, (30, 10), seed=seed)


def bursts(count: int, samples: int = 90, seed: Seed = None) -> Array:
    """``(count, samples)`` functions that are zero between bursts of widely varying heights."""
    rng = np.random.default_rng(seed)
    values = np.zeros((_validate_count(count), _validate_samples(samples, 2)))
    for row in values:
        noise = rng.normal(size=samples + 1)
        level = noise[1:] + rng.uniform() * noise[:-1]
        threshold = np.quantile(level, rng.uniform(0.2, 0.95))
        row[:] = np.maximum(level - threshold, 0) ** rng.uniform(1, 3)
    return values


def outlines(count: int, samples: int = 100, seed: Seed = None) -> list[Curve]:
    """Closed, counter-clockwise blobs and polygons, some with lobes, teeth, limbs or noise.

    Four in five are sampled evenly by arc length, and the rest very unevenly.
    """
    rng = np.random.default_rng(seed)
    samples = _validate_samples(samples, 3)
    return [_generate_outline(rng, samples) for _ in range(_validate_count(count))]


def space_curves(count: int, seed: Seed = None) -> list[Curve]:
    """Open curves in space, of 10 to 100 points: nearly straight to coiled, smooth to jagged."""
    rng = np.random.default_rng(seed)
    return [_generate_space_curve(rng) for _ in range(_validate_count(count))]


def _validate_count(count: int) -> int:
    return validate_integer(count, "count", 0, _MAX_CURVE_COUNT)


def _validate_samples(samples: int, min_samples: int) -> int:
    return validate_integer(samples, "samples", min_samples, _MAX_SAMPLE_COUNT)


def _sample_log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.uniform())


def _generate_noise(rng: np.random.Generator, samples: int, decay: float) -> Array:
    """Periodic noise of deviation 1, whose k-th harmonic has an amplitude near ``k ** -decay``."""
    orders = np.arange(1, samples // 2 + 1)
    harmonics = rng.normal(size=(len(orders), 2)) @ [1, 1j] / orders**decay
    values = np.fft.irfft(np.r_[0, harmonics], samples)
    return np.asarray(values / values.std())


def _generate_radii(rng: np.random.Generator, angles: Array) -> Array:
    """The distance of a star-shaped outline from its centre, at each angle."""
    radii = np.exp(
        _sample_log_uniform(rng, 0.03, 0.5) * _generate_noise(rng, len(angles), rng.uniform(1.3, 3))
    )
    if rng.uniform() < 0.5:
        lobes = np.abs(np.sin(rng.integers(2, 20) * angles / 2)) ** rng.uniform(0.7, 3)
        radii *= 1 + _sample_log_uniform(rng, 0.05, 1.5) * lobes * rng.uniform(0.5, 1) * np.exp(
            0.4 * _generate_noise(rng, len(angles), 2)
        )
    for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 2, 3, 4, 6])):
        angular_distance = np.abs((angles - rng.uniform(0, 2 * np.pi)) % (2 * np.pi) - np.pi)
        limb = np.exp(
            -((angular_distance / _sample_log_uniform(rng, 0.02, 0.4)) ** rng.uniform(1, 4))
        )
        radii *= 1 + rng.uniform(-0.7, 2) * limb
    return radii


def _generate_outline(rng: np.random.Generator, samples: int) -> Curve:
    angles = np.linspace(0, 2 * np.pi, _DENSE_POINT_COUNT, endpoint=False)
    points = _generate_radii(rng, angles)[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    if rng.uniform() < 0.15:
        corner_count = rng.integers(4, 16)
        points = points[
            (
                (np.arange(corner_count) + rng.uniform(0, 0.9, corner_count))
                * len(points)
                / corner_count
            ).astype(int)
        ]
    points[:, 0] *= _sample_log_uniform(rng, 1, 4) if rng.uniform() < 0.6 else 1
    points = resample(points / points.std(), _DENSE_POINT_COUNT, closed=True).points.copy()
    for axis in (0, 1):  # Shears bend the outline without creating self-intersections.
        wave = np.sin(rng.uniform(0.5, 2) * points[:, 1 - axis] + rng.uniform(0, 2 * np.pi))
        points[:, axis] += _sample_log_uniform(rng, 0.02, 0.7) * wave
    steps = np.ones(samples)
    if rng.uniform() < 0.2:
        steps = np.exp(rng.uniform(0.5, 2) * _generate_noise(rng, samples, 1.5))
    positions = (np.cumsum(steps) / steps.sum() + rng.uniform()) % 1
    dense_points = resample(points, _DENSE_POINT_COUNT, closed=True).points
    spacing = np.linalg.norm(dense_points[1] - dense_points[0]) * _DENSE_POINT_COUNT / samples
    dense_positions = np.arange(_DENSE_POINT_COUNT) / _DENSE_POINT_COUNT
    points = np.column_stack(
        [np.interp(positions, dense_positions, axis, period=1) for axis in dense_points.T]
    )
    jitter = _sample_log_uniform(rng, 0.005, 0.25) * spacing * np.minimum(steps / steps.mean(), 1)
    return Curve(points + jitter[:, None] * rng.normal(size=points.shape), closed=True)


def _generate_space_curve(rng: np.random.Generator) -> Curve:
    edge_count = int(rng.integers(9, 100))
    bend, decay = _sample_log_uniform(rng, 0.03, 2), rng.uniform(0.8, 2.5)
    # Half of a period, so that the two ends are uncorrelated.
    heading, elevation, log_speed = (
        _generate_noise(rng, 2 * edge_count, decay)[:edge_count] for _ in range(3)
    )
    jitter = _sample_log_uniform(rng, 0.01, 0.4) * rng.normal(size=(2, edge_count))
    flatness = _sample_log_uniform(rng, 0.02, 1) if rng.uniform() < 0.5 else 1
    heading, elevation = bend * heading + jitter[0], flatness * (bend * elevation + jitter[1])
    if rng.uniform() < 0.1:
        heading += np.linspace(0, rng.uniform(-15, 15), edge_count)
    steps = np.c_[
        np.cos(heading) * np.cos(elevation), np.sin(heading) * np.cos(elevation), np.sin(elevation)
    ]
    steps *= np.exp(rng.uniform(0, 0.8) * log_speed)[:, None]
    return Curve(np.r_[np.zeros((1, 3)), np.cumsum(steps, axis=0)])
