"""NumPy references for the closure projection, the sphere's maps and the geodesic."""

import numpy as np


def compute_srv(points):
    """``e / sqrt|e|`` for each edge e."""
    edges = np.diff(points, axis=0)
    norms = np.sqrt(np.linalg.norm(edges, axis=1, keepdims=True))
    return edges / np.where(norms > 0, norms, 1)


def compute_edges(srv):
    return srv * np.linalg.norm(srv, axis=1, keepdims=True)


def project_to_closed(srv):
    """Newton's method, with a dense solve for each step."""
    norm = np.linalg.norm(srv)
    if norm == 0:
        return srv
    srv = srv / norm
    for _ in range(50):
        norms = np.linalg.norm(srv, axis=1, keepdims=True)
        gap = compute_edges(srv).sum(axis=0)
        if np.linalg.norm(gap) < 1e-15:
            break
        multiplier = np.linalg.solve(np.eye(len(gap)) + 3 * srv.T @ srv, gap)
        directions = srv / np.where(norms > 0, norms, 1)
        srv = srv - norms * multiplier - (srv @ multiplier)[:, None] * directions
        srv /= np.linalg.norm(srv) or 1
    return norm * srv


def compute_sphere_log(base, points):
    cosines = points @ base
    tangents = points - cosines[..., None] * base
    angles = np.arctan2(np.linalg.norm(tangents, axis=-1), cosines)
    return tangents / np.sinc(angles / np.pi)[..., None]


def compute_sphere_exp(base, vectors):
    angles = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.cos(angles) * base + np.sinc(angles / np.pi) * vectors


def compute_geodesic_curve(first, last, fraction, closed, ignore_scale):
    """The points at ``fraction`` between two curves whose points correspond."""
    u, v = compute_srv(first), compute_srv(last)
    if ignore_scale:
        norm_u, norm_v = np.linalg.norm(u), np.linalg.norm(v)
        base, target = u.ravel() / norm_u, v.ravel() / norm_v
        point = compute_sphere_exp(base, fraction * compute_sphere_log(base, target))
        srv = norm_u ** (1 - fraction) * norm_v**fraction * point.reshape(u.shape)
    else:
        srv = (1 - fraction) * u + fraction * v
    start = (1 - fraction) * first[0] + fraction * last[0]
    edges = compute_edges(project_to_closed(srv) if closed else srv)
    points = np.cumsum([start, *edges], axis=0)
    if closed:
        points[-1] = start
    return points
