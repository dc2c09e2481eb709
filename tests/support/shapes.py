"""Curves for the tests."""

import numpy as np
from hypothesis import strategies as st


def make_random_walk(seed, point_count, dim=2):
    return np.random.default_rng(seed).normal(size=(point_count, dim)).cumsum(axis=0)


def make_smooth_curve(seed, point_count, dim=2):
    """Three harmonics in each coordinate. Long ones give the exact solver many windows."""
    random = np.random.default_rng(seed)
    t = np.linspace(0, 1, point_count)[:, None, None]
    waves = np.sin(np.arange(2, 8, 2)[:, None] * t + random.uniform(0, 6, (3, dim)))
    return (random.uniform(0.3, 1, (3, dim)) * waves).sum(axis=1)


def make_outline(seed, point_count=60):
    """A counter-clockwise outline with no symmetry."""
    random = np.random.default_rng(seed)
    angle = np.linspace(0, 2 * np.pi, point_count, endpoint=False)
    waves = np.cos(np.arange(1, 7) * angle[:, None] + random.uniform(0, 6, 6))
    radius = np.exp(waves @ random.uniform(0.03, 0.2, 6))
    return radius[:, None] * np.c_[np.cos(angle), np.sin(angle)]


def make_round_outline(seed, point_count):
    """A smooth, near-circular outline, on which a start-point shift mimics a rotation."""
    random = np.random.default_rng(seed)
    angle, order = np.linspace(0, 2 * np.pi, point_count, endpoint=False), np.arange(1, 5)
    waves = np.cos(order * angle[:, None] + random.uniform(0, 2 * np.pi, 4))
    radius = np.exp(waves @ (0.12 * random.normal(size=4) / order))
    return radius[:, None] * np.c_[np.cos(angle), np.sin(angle)]


def make_coil(seed, point_count, dim, closed):
    """A coil around a ring, or a helix, with a turn count and a smooth deformation by ``seed``.

    Seeds with the same ``seed // 100`` give the same number of turns.
    """
    turn_count = np.random.default_rng(seed // 100).integers(point_count // 30, point_count // 10)
    t = np.linspace(0, 2 * np.pi, point_count, endpoint=False)
    radius = 1 + 0.2 * np.sin(3 * t + 1) + 0.2 * np.sin(7 * t)
    x, z = radius * np.cos(turn_count * t), radius * np.sin(turn_count * t)
    coil = np.c_[(3 + x) * np.cos(t), (3 + x) * np.sin(t), z] if closed else np.c_[x, t, z]
    waves = np.stack([wave(k * t) / k for k in (2, 3, 4) for wave in (np.cos, np.sin)], axis=1)
    deformation = 0.15 * waves @ np.random.default_rng(seed).normal(size=(6, dim))
    return np.pad(coil, [(0, 0), (0, max(dim - 3, 0))])[:, :dim] + deformation


def make_polygon(corner_count, inner_radius=1.0):
    """Regular, or a star if every second corner has radius `inner_radius`."""
    angle = np.linspace(0, 2 * np.pi, corner_count, endpoint=False)
    return (
        np.where(np.arange(corner_count) % 2, inner_radius, 1)[:, None]
        * np.c_[np.cos(angle), np.sin(angle)]
    )


def make_planar_rotation(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def make_random_rotation(seed, dim):
    matrix, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(dim, dim)))
    matrix[:, 0] *= np.sign(np.linalg.det(matrix))
    return matrix


def subdivide_edges(points, seed=0):
    """The same polyline, with extra points on some of its edges."""
    extra = np.random.default_rng(seed).uniform(0, len(points) - 1, len(points))
    positions = np.sort(np.r_[np.arange(len(points)), extra])
    return np.stack([np.interp(positions, np.arange(len(points)), x) for x in points.T], axis=1)


def compute_length(points):
    points = np.asarray(points)
    return np.linalg.norm(np.diff(points.reshape(len(points), -1), axis=0), axis=1).sum()


@st.composite
def draw_curves(draw, count=2, max_edge_count=12, dims=(1, 2, 3)):
    """Curves of one dimension: lattice walks with ties and repeated points, or real walks."""
    dim = draw(st.sampled_from(dims))
    step = draw(st.sampled_from([st.integers(-1, 1), st.floats(-4, 4, width=16)]))
    edges = st.lists(
        st.lists(step, min_size=dim, max_size=dim), min_size=1, max_size=max_edge_count
    )
    return [np.cumsum([[0.0] * dim, *draw(edges)], axis=0) for _ in range(count)]
