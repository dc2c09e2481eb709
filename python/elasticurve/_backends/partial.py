"""Partial matching, on the CPU. Each method is one native call."""

from dataclasses import replace
from typing import override

from .. import _core
from .._base.arrays import Array, Indices
from .._base.progress import ProgressCallback
from .._datamodel.alignment import Alignment, CurveInterpolator
from .._datamodel.collection import CurveCollection, get_optional_arrays
from .._datamodel.curve import CurveArrays
from .._datamodel.options import ComparisonOptions, ExecutionOptions
from .._datamodel.partial_alignment import PartialAlignment
from .._datamodel.partial_options import make_partial_error
from .protocol import Backend, PairGradients


class PartialBackend(Backend):
    fixed_tile_size = None
    prunes_pairs = True
    needs_preflight = False
    needs_host_arrays = True

    def __init__(self, comparison: ComparisonOptions, execution: ExecutionOptions) -> None:
        if execution.device != "cpu":
            raise make_partial_error(f"device={execution.device!r}")
        super().__init__(comparison, execution)
        # An open curve has no orientation, so it is tried in both directions of an outline.
        self._planar_comparison = comparison
        if comparison.is_b_closed and comparison.orient:
            self._planar_comparison = replace(comparison, ignore=comparison.ignore | {"direction"})

    @override
    def compute_distance(self, a: CurveArrays, b: CurveArrays) -> float:
        return _core.distance(a, b, self._get_options([a]))

    @override
    def align_pair(self, a: CurveArrays, b: CurveArrays) -> Alignment:
        return self._make_alignments([_core.align(a, b, self._get_options([a]))], [a], [b])[0]

    @override
    def compute_matrix(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        on_progress: ProgressCallback = None,
    ) -> Array:
        native, thread_count = self._get_options(rows.arrays), self.execution.thread_count
        return _core.pairwise(
            rows.arrays, get_optional_arrays(columns), native, thread_count, on_progress
        )

    @override
    def align_pairs(
        self, curves: CurveCollection, others: CurveCollection, on_progress: ProgressCallback = None
    ) -> list[Alignment]:
        native, thread_count = self._get_options(curves.arrays), self.execution.thread_count
        results = _core.align_pairs(curves.arrays, others.arrays, native, thread_count, on_progress)
        return self._make_alignments(results, curves.arrays, others.arrays)

    @override
    def find_nearest(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        k: int,
        on_progress: ProgressCallback = None,
    ) -> tuple[Array, Indices]:
        native, thread_count = self._get_options(rows.arrays), self.execution.thread_count
        return _core.nearest(
            rows.arrays, get_optional_arrays(columns), k, native, thread_count, on_progress
        )

    @override
    def compute_gradients(
        self,
        curves: CurveCollection,
        others: CurveCollection,
        is_requested: tuple[bool, bool] = (True, True),
    ) -> PairGradients:
        raise make_partial_error("gradients")

    def _get_options(self, curves: list[CurveArrays]) -> _core.Options:
        is_planar = bool(curves) and curves[0][0].shape[1:] == (2,)
        return (self._planar_comparison if is_planar else self.comparison).native

    def _make_alignments(
        self,
        results: list[_core.AlignmentResult],
        curves: list[CurveArrays],
        others: list[CurveArrays],
    ) -> list[Alignment]:
        a = [CurveInterpolator(arrays, False) for arrays in curves]
        b = [CurveInterpolator(arrays, self.comparison.is_b_closed) for arrays in others]
        return [
            PartialAlignment(result, a[k % len(a)], b[k % len(b)], self.comparison.ignore_scale)
            for k, result in enumerate(results)
        ]
