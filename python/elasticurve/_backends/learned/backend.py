"""Distances that a trained network estimates, except between near copies."""

from typing import override

import numpy as np

from ... import _core
from ..._base.arrays import Array, Indices
from ..._base.progress import ProgressCallback
from ..._datamodel.alignment import Alignment
from ..._datamodel.collection import CurveCollection, count_matrix_pairs, get_optional_arrays
from ..._datamodel.landmarks import reject_landmarks
from ..._datamodel.methods import LearnedMethod
from ..protocol import Backend, PairGradients
from ..top_k import find_nearest_in_tiles
from . import import_dependencies
from .space import compute_arc_length

# Estimates round differently in other batches, so the tile size must not depend on timing.
_TILE_SIZE = 512


class LearnedBackend(Backend):
    fixed_tile_size = _TILE_SIZE
    prunes_pairs = False
    needs_preflight = True
    needs_host_arrays = True

    @override
    def compute_matrix(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        on_progress: ProgressCallback = None,
    ) -> Array:
        self.check_curves(rows, columns)
        comparison, workers = self.comparison, self.execution.thread_count
        # The network and the exact solver each advance half of the progress bar.
        matrix = self._load_model().estimate_matrix(
            rows.arrays,
            get_optional_arrays(columns),
            comparison.curve_options,
            self.execution.device,
            workers,
            on_progress and (lambda count: on_progress(count // 2)),
        )
        if not matrix.size:
            return matrix
        from .near_pairs import find_near_pairs, solve_near_pairs

        pairs = find_near_pairs(matrix, rows, columns, comparison)
        if not comparison.ignore_scale:
            _restore_scale(matrix, rows, rows if columns is None else columns, comparison.closed)
        total = count_matrix_pairs(rows, columns)
        on_solved = on_progress and (
            lambda count: on_progress(total * (len(pairs) + count) // (2 * len(pairs)))
        )
        solve_near_pairs(matrix, pairs, rows, columns, comparison, workers, on_solved)
        if on_progress:
            on_progress(total)
        return matrix

    @override
    def align_pairs(
        self, curves: CurveCollection, others: CurveCollection, on_progress: ProgressCallback = None
    ) -> list[Alignment]:
        raise self.comparison.make_no_matching_error()

    @override
    def compute_gradients(
        self,
        curves: CurveCollection,
        others: CurveCollection,
        is_requested: tuple[bool, bool] = (True, True),
    ) -> PairGradients:
        raise self.comparison.make_no_matching_error()

    @override
    def find_nearest(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        k: int,
        on_progress: ProgressCallback = None,
    ) -> tuple[Array, Indices]:
        collections = rows.to_host(), None if columns is None else columns.to_host()
        self.check_curves(*collections)
        tile_size = self.execution.tile or _TILE_SIZE
        return find_nearest_in_tiles(self, *collections, k, tile_size, on_progress)

    @override
    def check_curves(self, rows: CurveCollection, columns: CurveCollection | None) -> None:
        """A network resamples its input, so the solvers' size limits do not apply."""
        for side in (rows, columns or rows):
            reject_landmarks(side.arrays, "learned methods", 'give method="exact"')
        _core.check_curves(rows.arrays, get_optional_arrays(columns), self.comparison.curve_options)

    @override
    def get_method_id(self) -> str:
        return f"learned {self._load_model().compute_digest()}"

    def _load_model(self) -> LearnedMethod:
        if isinstance(self.comparison.method, LearnedMethod):
            return self.comparison.method
        import_dependencies()
        from .shipped import SHIPPED

        return SHIPPED


def _restore_scale(
    matrix: Array, rows: CurveCollection, columns: CurveCollection, closed: bool
) -> None:
    """Exact, since scaling a curve scales its SRV and does not change the optimal warp."""
    left, right = (
        np.sqrt([compute_arc_length(points, closed) for points, _ in side.arrays])
        for side in (rows, columns)
    )
    for row, row_norm in zip(matrix, left, strict=True):
        row[:] = np.hypot(row_norm - right, np.sqrt(row_norm * right) * row)
