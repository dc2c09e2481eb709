"""NumPy versions of the inner steps of a mean.

A timed polyline has the coordinates relative to its first vertex, then the time in [0, 1].
"""

from typing import NamedTuple

import numpy as np

import elasticurve as ec
from elasticurve import _core
from geodesic_reference import compute_edges, compute_sphere_exp, project_to_closed

POSITION_RESOLUTION = 2.0**-30
CUT_SNAP_DISTANCE = 1e-5
NEGLIGIBLE_LOSS = 1e-15
FUNCTION_TIME_WEIGHT = 0.01


class Matching(NamedTuple):
    polyline: np.ndarray
    path: np.ndarray
    distance: float


class IntervalAverages(NamedTuple):
    positions: np.ndarray
    widths: np.ndarray
    srv: np.ndarray


def convert_edges_to_srv(edges):
    scale = np.sqrt(np.linalg.norm(edges, axis=-1, keepdims=True))
    return edges / np.where(scale > 0, scale, 1)


def compute_timed_srv(timed_edges):
    return np.c_[convert_edges_to_srv(timed_edges[:, :-1]), np.sqrt(timed_edges[:, -1])]


def compute_segment_srvs(polyline, path_positions):
    """The timed SRV of the part of the polyline along each segment of a path."""
    srv = compute_timed_srv(np.diff(polyline, axis=0))
    edges = ((path_positions[:-1] + path_positions[1:]) / 2).astype(int) % len(srv)
    return srv[edges] * np.sqrt(np.diff(path_positions))[:, None]


def compute_matching_cost(template, matching, penalty):
    """The squared distance along the matching's path."""
    x, y = matching.path.T
    residuals = compute_segment_srvs(template, x) - compute_segment_srvs(matching.polyline, y)
    return np.sum(residuals[:, :-1] ** 2) + penalty * np.sum(residuals[:, -1] ** 2)


def average_matchings(matchings, weights, edge_count, split_edges):
    rounded = [
        np.round(m.path[:, 0] / POSITION_RESOLUTION) * POSITION_RESOLUTION for m in matchings
    ]
    starts = np.concatenate([x[:-1] for x in rounded])
    widths = np.concatenate([np.diff(x) for x in rounded])
    srvs = np.concatenate(
        [
            weight * compute_segment_srvs(matching.polyline, matching.path[:, 1])
            for weight, matching in zip(weights, matchings, strict=True)
        ]
    )
    # An open path may end with segments along the curve alone, after the last template edge.
    starts = np.where((starts == edge_count) & (widths == 0), edge_count, starts % edge_count)
    bounds = (
        np.unique(np.append(starts, edge_count)) if split_edges else np.arange(edge_count + 1.0)
    )

    has_width = widths > 0
    overlaps = np.minimum(bounds[1:, None], (starts + widths)[has_width])
    overlaps = np.maximum(overlaps - np.maximum(bounds[:-1, None], starts[has_width]), 0)
    averages = overlaps / np.sqrt(np.outer(np.diff(bounds), widths[has_width])) @ srvs[has_width]
    # A segment of zero width becomes a new interval.
    is_inserted = ~has_width & split_edges
    positions = np.r_[starts[is_inserted], bounds[:-1]]
    order = np.argsort(positions, kind="stable")
    return IntervalAverages(
        positions[order],
        np.r_[widths[is_inserted], np.diff(bounds)][order],
        np.r_[srvs[is_inserted], averages][order],
    )


def simplify_polyline(timed_edges, max_edge_count, options):
    """The first edge of each run to merge. ``options`` is a ``_core.Options``."""
    dim = timed_edges.shape[1] - 1
    length = np.linalg.norm(timed_edges[:, :-1], axis=1).sum() or 1
    time_weight = 1 if options.method == _core.Method.none else FUNCTION_TIME_WEIGHT * (dim == 1)
    edges = timed_edges * np.append(
        np.full(dim, 1 / length), time_weight + options.penalty / length
    )
    first_edges = np.arange(len(edges))
    while len(edges) > 1:
        srv = compute_timed_srv(edges)
        lengths = np.sum(srv**2, axis=1) + 1e-150
        squared_chords = np.sum(np.diff(srv / np.sqrt(lengths)[:, None], axis=0) ** 2, axis=1)
        losses = np.minimum(squared_chords, 1) / (1 / lengths[:-1] + 1 / lengths[1:])
        candidate_count = max(
            min(len(edges) - max_edge_count, len(edges) // 2), np.sum(losses < NEGLIGIBLE_LOSS)
        )
        if candidate_count == 0:
            break
        merged_edges = set()
        for pair in sorted(np.argsort(losses, kind="stable")[:candidate_count]):
            if pair not in merged_edges:
                merged_edges.add(pair + 1)
        run_starts = [edge for edge in range(len(edges)) if edge not in merged_edges]
        edges, first_edges = np.add.reduceat(edges, run_starts), first_edges[run_starts]
    return first_edges


def update_template(template, averages, max_edge_count, options):
    """The next timed polyline, and the positions of its vertices on ``template``."""
    srv, durations = averages.srv[:, :-1], averages.srv[:, -1] ** 2
    if options.ignore_scale:
        template_srv = convert_edges_to_srv(np.diff(template[:, :-1], axis=0))
        edge_indices = np.minimum(averages.positions.astype(int), len(template_srv) - 1)
        base = template_srv[edge_indices] * np.sqrt(averages.widths)[:, None]
        tangent = srv - np.vdot(srv, base) * base
        srv = compute_sphere_exp(base.ravel(), tangent.ravel()).reshape(base.shape)
    edges = np.c_[compute_edges(srv), durations / (durations.sum() or 1)]
    run_starts = simplify_polyline(edges, max_edge_count, options)
    edges = np.add.reduceat(edges, run_starts)
    srv = convert_edges_to_srv(edges[:, :-1])
    if options.closed:
        closed_srv = project_to_closed(srv)
        srv = closed_srv * np.vdot(srv, closed_srv) / (np.vdot(closed_srv, closed_srv) or 1)
    if options.ignore_scale:
        srv = srv / (np.linalg.norm(srv) or 1)
    edges[:, :-1] = compute_edges(srv)
    return np.r_[np.zeros_like(edges[:1]), np.cumsum(edges, axis=0)], averages.positions[run_starts]


def update_matching(matching, template, cut_vertex, previous_position, comparison):
    """One open solve from the cut, then one Procrustes fit if rotation is ignored."""
    position = 0
    if comparison.closed:
        x, y = matching.path.T
        position = np.interp(x[0] + (previous_position - x[0]) % (x[-1] - x[0]), x, y)
    template_positions, opened_template = open_polyline(template, cut_vertex * comparison.closed)
    curve_positions, opened_curve = open_polyline(matching.polyline, position)
    alignment = ec.align(
        opened_template, opened_curve, method=comparison.method, penalty=comparison.penalty
    )
    x = alignment.path[:, 0] + template_positions[0]
    y = np.interp(alignment.path[:, 1], np.arange(len(curve_positions)), curve_positions)
    updated = Matching(matching.polyline.copy(), np.c_[x, y], alignment.distance)
    if "rotation" not in comparison.ignore:
        return updated
    u, v = compute_segment_srvs(template, x), compute_segment_srvs(matching.polyline, y)
    left, _, right = np.linalg.svd(u[:, :-1].T @ v[:, :-1])
    left[:, -1] *= np.sign(np.linalg.det(left @ right))
    updated.polyline[:, :-1] = matching.polyline[:, :-1] @ (left @ right).T
    cost = compute_matching_cost(template, updated, comparison.penalty)
    return updated._replace(distance=np.sqrt(cost))


def open_polyline(polyline, position):
    """One period from a fractional vertex index: the positions of its points, and the curve."""
    edge_count = len(polyline) - 1
    if abs(position - round(position)) < CUT_SNAP_DISTANCE:
        position = round(position)
    start = position % edge_count
    inner_vertices = np.arange(np.floor(start) + 1, np.ceil(start) + edge_count)
    positions = np.r_[start, inner_vertices, start + edge_count]
    two_periods = np.r_[polyline, polyline[1:] + polyline[-1]]
    columns = [np.interp(positions, np.arange(len(two_periods)), x) for x in two_periods.T]
    return positions, ec.Curve(np.column_stack(columns[:-1]), columns[-1])
