"""Warps between SRVs that are sampled at the nodes of a grid, and linear in between."""

import numpy as np

from .. import _core
from .._backends.selection import select_backend
from .._base.arrays import Array
from .._datamodel.curve import CurveArrays
from .._datamodel.methods import DP, Method
from .._datamodel.options import ComparisonOptions
from .._datamodel.warps import convert_paths_to_warps

# Thirty steps lower the true cost by under 1% more.
_REFINEMENT_STEP_COUNT = 3
# A jump has no cost in the solvers, but spans a whole step of a sampled warp. An initial warp with
# this penalty, on SRVs of unit norm, has few jumps, and lowers rough functions' cost by 1-3%.
_INITIAL_WARP_PENALTY = 0.1
# Both curves are sampled on one grid, and the warp is refined afterwards.
_GRID_DP = DP(subdivide=False)


def compute_node_warp(q1: Array, q2: Array, grid: Array, penalty: float) -> Array:
    """The warp at the nodes that aligns ``q2`` to ``q1``.

    The SRVs have shape ``(nodes, d)`` and a mean square of about 1, and the grid runs from 0
    to 1.
    """
    fine_grid = _insert_midpoints(grid)  # Polylines on this grid approximate q more closely.
    fine = (
        _integrate_srv(_insert_midpoints(q1), fine_grid),
        _integrate_srv(_insert_midpoints(q2), fine_grid),
    )
    initial_warps = [
        _compute_initial_warp(*fine, fine_grid, _GRID_DP, penalty + _INITIAL_WARP_PENALTY)[::2]
    ]
    if q1.shape[1] == 1 and penalty == 0:  # Only here is the exact solver cheap on the fine grid.
        initial_warps.append(_compute_initial_warp(*fine, fine_grid, "exact", 0.0)[::2])
    elif penalty < _INITIAL_WARP_PENALTY:
        initial_warps.append(
            _compute_initial_warp(
                _integrate_srv(q1, grid), _integrate_srv(q2, grid), grid, "exact", penalty
            )
        )
    if penalty > 0:
        constant = np.full(len(grid), np.sqrt(penalty))
        q1, q2 = np.column_stack([q1, constant]), np.column_stack([q2, constant])
    return _core.optimize_node_warp(q1, q2, grid, np.array(initial_warps), _REFINEMENT_STEP_COUNT)


def _insert_midpoints(values: Array) -> Array:
    """Inserts a node at the midpoint of each edge."""
    fine = np.repeat(values, 2, axis=0)
    refined: Array = (fine[1:] + fine[:-1]) / 2
    return refined


def _integrate_srv(q: Array, grid: Array) -> CurveArrays:
    """The polyline with the SRV ``q``, by the trapezoid rule."""
    velocities, points = _core.convert_srv_to_edges(q), np.zeros(q.shape)
    steps = (velocities[1:] + velocities[:-1]) / 2 * (grid[1:] - grid[:-1])[:, None]
    np.cumsum(steps, axis=0, out=points[1:])
    return points, grid


def _compute_initial_warp(
    a: CurveArrays, b: CurveArrays, grid: Array, method: Method, penalty: float
) -> Array:
    comparison = ComparisonOptions.from_keywords({"method": method, "penalty": penalty}, False)
    path = select_backend(comparison).align_pair(a, b).path
    warp: Array = convert_paths_to_warps([path], grid)[0]
    return warp
