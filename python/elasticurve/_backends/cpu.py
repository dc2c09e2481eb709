"""The CPU solvers. Each method is one native call."""

from typing import override

from .. import _core
from .._base.arrays import Array, Indices
from .._base.progress import ProgressCallback
from .._datamodel.alignment import Alignment, CurveInterpolator
from .._datamodel.collection import CurveCollection, get_optional_arrays
from .._datamodel.curve import CurveArrays
from .protocol import Backend, PairGradients


class CpuBackend(Backend):
    fixed_tile_size = None
    prunes_pairs = True
    needs_preflight = False
    needs_host_arrays = True

    @override
    def compute_distance(self, a: CurveArrays, b: CurveArrays) -> float:
        return _core.distance(a, b, self.comparison.curve_options)

    @override
    def align_pair(self, a: CurveArrays, b: CurveArrays) -> Alignment:
        result, closed = _core.align(a, b, self.comparison.curve_options), self.comparison.closed
        return Alignment(result, CurveInterpolator(a, closed), CurveInterpolator(b, closed))

    @override
    def compute_gradient(self, a: CurveArrays, b: CurveArrays) -> tuple[float, Array, Array]:
        return _core.compute_gradient(a, b, self.comparison.curve_options)

    @override
    def compute_matrix(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        on_progress: ProgressCallback = None,
    ) -> Array:
        native, thread_count = self.comparison.curve_options, self.execution.thread_count
        return _core.pairwise(
            rows.arrays, get_optional_arrays(columns), native, thread_count, on_progress
        )

    @override
    def align_pairs(
        self, curves: CurveCollection, others: CurveCollection, on_progress: ProgressCallback = None
    ) -> list[Alignment]:
        native, thread_count = self.comparison.curve_options, self.execution.thread_count
        results = _core.align_pairs(curves.arrays, others.arrays, native, thread_count, on_progress)
        a, b = (
            [CurveInterpolator(arrays, self.comparison.closed) for arrays in collection.arrays]
            for collection in (curves, others)
        )
        return [Alignment(result, a[k % len(a)], b[k % len(b)]) for k, result in enumerate(results)]

    @override
    def compute_gradients(
        self,
        curves: CurveCollection,
        others: CurveCollection,
        is_requested: tuple[bool, bool] = (True, True),
    ) -> PairGradients:
        native, thread_count = self.comparison.curve_options, self.execution.thread_count
        return PairGradients(
            *_core.compute_pair_gradients(
                curves.arrays, others.arrays, native, thread_count, is_requested
            )
        )

    @override
    def find_nearest(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        k: int,
        on_progress: ProgressCallback = None,
    ) -> tuple[Array, Indices]:
        native, thread_count = self.comparison.curve_options, self.execution.thread_count
        return _core.nearest(
            rows.arrays, get_optional_arrays(columns), k, native, thread_count, on_progress
        )
