"""Slow references for curves with landmarks, and random curves that have them."""

from itertools import pairwise

import numpy as np
from scipy.optimize import minimize_scalar

import elasticurve as ec
from reference import compute_dp_cost, compute_srv
from shapes import make_outline, make_planar_rotation, make_random_walk


def make_marked_walk(seed, point_count=12, dim=2, landmark_count=2, closed=False):
    rng = np.random.default_rng(seed)
    landmarks = np.sort(rng.choice(point_count, landmark_count, replace=False))
    landmarks = np.roll(landmarks, seed) if closed else landmarks
    return ec.Curve(make_random_walk(seed, point_count, dim), closed=closed, landmarks=landmarks)


def make_marked_outlines(count, point_count=24):
    third = point_count // 3
    return [
        ec.Curve(
            make_outline(seed, point_count),
            closed=True,
            landmarks=[third + seed % 3, 2 * third, seed % 2],
        )
        for seed in range(count)
    ]


def reverse_points(curve):
    landmarks = len(curve) - 1 - curve.landmarks
    landmarks = landmarks if curve.closed else landmarks[::-1]
    return ec.Curve(curve.points[::-1], closed=curve.closed, landmarks=landmarks)


def split_curve(curve, unit_length=False):
    """The points of each piece. A closed curve's landmarks must increase cyclically."""
    points, landmarks = curve.points.reshape(len(curve), -1), curve.landmarks
    if curve.closed:
        points = np.roll(points, -landmarks[0], axis=0)
        points, landmarks = np.r_[points, points[:1]], (landmarks[1:] - landmarks[0]) % len(curve)
    if unit_length:
        points = points / np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
    pieces = [points[i : j + 1] for i, j in pairwise([0, *landmarks, len(points) - 1])]
    return [piece if len(piece) > 1 else np.r_[piece, piece] for piece in pieces]


def sum_piece_distances(a, b, rotation=None, unit_length=False, method=None):
    """Solves each piece separately, as a pair of curves without landmarks."""
    rotation, method = np.eye(a.dim) if rotation is None else rotation, method or "exact"
    pieces_a = [*map(ec.Curve, split_curve(a, unit_length))]
    pieces_b = [ec.Curve(piece @ rotation.T) for piece in split_curve(b, unit_length)]
    distances = [ec.distance(p, q, method=method) for p, q in zip(pieces_a, pieces_b, strict=True)]
    return float(np.linalg.norm(distances))


def scan_planar_rotations(a, b, unit_length=False, angle_count=48):
    """Refines the best three of evenly spaced angles."""

    def compute_distance(angle):
        return sum_piece_distances(a, b, make_planar_rotation(angle), unit_length)

    angles, step = np.linspace(0, 2 * np.pi, angle_count, endpoint=False, retstep=True)
    starts = sorted(angles, key=compute_distance)[:3]
    return min(minimize_scalar(compute_distance, bounds=(x - step, x + step)).fun for x in starts)


def search_lattice_paths(a, b, subdivision_count):
    """Uses no solver of the library. It converges to the distance from above."""
    cost = 0.0
    for piece_pair in zip(split_curve(a), split_curve(b), strict=True):
        u, v = (np.repeat(compute_srv(piece), subdivision_count, axis=0) for piece in piece_pair)
        cost += compute_dp_cost(u, v, 4) / subdivision_count
    return float(np.sqrt(cost))
