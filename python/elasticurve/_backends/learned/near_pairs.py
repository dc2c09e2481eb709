"""Solves exactly the pairs that are nearer than a network can resolve."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import batched

import numpy as np

from ... import _core
from ..._base.arrays import Array, Indices
from ..._base.progress import ProgressCallback
from ..._datamodel.collection import CurveCollection, HostCollection
from ..._datamodel.curve import CurveArrays
from ..._datamodel.methods import Exact
from ..._datamodel.options import ComparisonOptions, ExecutionOptions
from ..cpu import CpuBackend
from .matching import select_resolution
from .space import Space, compute_mean_tangents

# This line bounded the estimates that were more than 25% wrong, for bent, noisy and resampled
# copies of 70 curves from each of eight collections.
_THRESHOLD_OFFSET = 0.12
_THRESHOLD_SLOPE = 0.5
# Two curves of this size are at the exact solver's limit, which a network does not have.
_MAX_POINT_COUNT = 32_768
_PAIRS_PER_TASK = 16
# Bounds the memory of the task queue.
_QUEUED_TASKS_PER_WORKER = 64

# A row index, and the indices of some of its columns.
type RowPairs = tuple[int, Indices]


def find_near_pairs(
    unit_estimates: Array,
    rows: CurveCollection,
    columns: CurveCollection | None,
    comparison: ComparisonOptions,
) -> list[RowPairs]:
    """The pairs whose estimate at unit length is below the threshold of either curve."""
    row_thresholds = _compute_thresholds(rows, comparison)
    thresholds = row_thresholds if columns is None else _compute_thresholds(columns, comparison)
    pairs = list[RowPairs]()
    for index, (row, row_threshold) in enumerate(zip(unit_estimates, row_thresholds, strict=True)):
        near = np.flatnonzero(row < np.maximum(thresholds, row_threshold))
        near = near[near > index] if columns is None else near
        pairs += [
            (index, near[k : k + _PAIRS_PER_TASK]) for k in range(0, len(near), _PAIRS_PER_TASK)
        ]
    return pairs


def solve_near_pairs(
    matrix: Array,
    pairs: list[RowPairs],
    rows: CurveCollection,
    columns: CurveCollection | None,
    comparison: ComparisonOptions,
    workers: int,
    on_progress: ProgressCallback,
) -> None:
    """Overwrites the entries of ``pairs``. ``on_progress`` receives the finished element count."""
    solver = CpuBackend(replace(comparison, method=Exact()), ExecutionOptions(workers=1))

    def select_curves(collection: CurveCollection, indices: Indices | list[int]) -> HostCollection:
        return HostCollection([_limit_size(collection.arrays[k], comparison) for k in indices])

    def solve_row(row_pairs: RowPairs) -> None:
        index, near = row_pairs
        others = select_curves(rows if columns is None else columns, near)
        matrix[index, near] = solver.compute_matrix(select_curves(rows, [index]), others)[0]
        if columns is None:
            matrix[near, index] = matrix[index, near]

    finished_count = 0
    with ThreadPoolExecutor(workers) as threads:
        for batch in batched(pairs, _QUEUED_TASKS_PER_WORKER * workers):
            for _ in threads.map(solve_row, batch):
                finished_count += 1
                if on_progress:
                    on_progress(finished_count)


def _compute_thresholds(curves: CurveCollection, comparison: ComparisonOptions) -> Array:
    """Grows with the detail within a token, which is encoded differently after a small shift."""
    space = Space.from_options(curves.arrays[0][0], comparison.curve_options)
    token_count, _ = select_resolution(space)
    straightness = [
        np.linalg.norm(compute_mean_tangents(points, space.closed, token_count), axis=1).mean()
        for points, _ in curves.arrays
    ]
    thresholds: Array = _THRESHOLD_OFFSET + _THRESHOLD_SLOPE * np.sqrt(
        1 - np.minimum(straightness, 1)
    )
    return thresholds


def _limit_size(curve: CurveArrays, comparison: ComparisonOptions) -> CurveArrays:
    if len(curve[0]) <= _MAX_POINT_COUNT:
        return curve
    return _core.resample(curve, comparison.closed, _MAX_POINT_COUNT), None
