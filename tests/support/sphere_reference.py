"""Tracks on the sphere, and their transported SRV by rotation matrices, an edge at a time."""

import numpy as np
from scipy.spatial.transform import Rotation

import elasticurve as ec


def make_track(seed, count=12, longitude=-50.0, latitude=25.0, step=3.0):
    """Unit vectors of a random walk that drifts north-west."""
    rng = np.random.default_rng(seed)
    steps = step * (rng.normal(size=(count, 2)) * 0.6 + [-0.7, 0.4])
    return ec.Sphere.from_degrees(*(np.cumsum(steps, axis=0) + np.array([longitude, latitude])).T)


def make_curves(count, **options):
    return [
        ec.Curve(make_track(k, 8 + k, **options), name=f"t{k}", label="ab"[k % 2], space="sphere")
        for k in range(count)
    ]


def compute_mean_point(curves):
    total = np.concatenate(curves).sum(axis=0)
    return total / np.linalg.norm(total)


def compute_arc_lengths(points):
    start, end = np.asarray(points)[:-1], np.asarray(points)[1:]
    return np.arctan2(np.linalg.norm(np.cross(start, end), axis=1), np.sum(start * end, axis=1))


def flatten_track(points, reference):
    """A 3-D polyline in the tangent plane. Each tangent is rotated about the arc's axis."""
    points, edges = np.asarray(points), [np.zeros(3)]
    for start, end, length in zip(points, points[1:], compute_arc_lengths(points), strict=False):
        midpoint = (start + end) / np.linalg.norm(start + end)
        tangent = length * (end - start) / (np.linalg.norm(end - start) or 1)
        axis = np.cross(midpoint, reference)
        angle = compute_arc_lengths([midpoint, reference])[0]
        edges.append(
            Rotation.from_rotvec(angle * axis / (np.linalg.norm(axis) or 1)).apply(tangent)
        )
    return np.cumsum(edges, axis=0)


def compute_distance(a, b, reference, **options):
    return ec.distance(flatten_track(a, reference), flatten_track(b, reference), **options)


def assert_on_sphere(*curves):
    for curve in curves:
        assert isinstance(curve.space, ec.Sphere)
        np.testing.assert_allclose(np.linalg.norm(curve.points, axis=1), 1, atol=1e-14)
