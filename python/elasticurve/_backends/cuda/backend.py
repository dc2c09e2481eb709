"""The solvers on a GPU. Host threads consume each tile while the GPU computes the next."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, override

import numpy as np

from ... import _core
from ..._base.arrays import Array, Indices
from ..._base.pipeline import consume_concurrently
from ..._base.progress import ProgressCallback
from ..._datamodel.alignment import Alignment
from ..._datamodel.collection import CurveCollection
from ..._datamodel.options import ComparisonOptions, ExecutionOptions
from ..._datamodel.tile import Tile, iterate_tiles
from ..protocol import Backend, PairGradients, RowConsumer, TileConsumer
from ..top_k import TopK, select_nearest
from .alignments import align_in_blocks
from .comparison import Comparison
from .device import activate_device, parse_gpu_index
from .gradients import compute_device_gradients
from .nearest import get_tile_cutoffs, iterate_rounds

# A million pairs: 5 ms of the fastest kernel, which amortizes the launches and a tile's idle end.
_LOCAL_TILE_SIZE = 1024
# One thread cannot fault in the result's pages as fast as the GPU compares short functions.
_MAX_CONSUMER_THREADS = 8
# The tiles in flight may take this fraction of the free memory.
_TILE_MEMORY_FRACTION = 0.1


class CudaBackend(Backend):
    """Each method uploads and prepares the curves once, for all its tiles."""

    fixed_tile_size = 512  # A few pairs do not measure a GPU's throughput.
    prunes_pairs = False  # On an executor, mirrored tiles save more than pruning would.
    needs_preflight = True

    def __init__(self, comparison: ComparisonOptions, execution: ExecutionOptions) -> None:
        parse_gpu_index(execution.device)
        super().__init__(comparison, execution)

    @override
    def compute_matrix(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        on_progress: ProgressCallback = None,
    ) -> Any:
        with self._prepare_curves(rows, columns, on_progress) as prepared:
            if not prepared.device.keeps_results:
                return self._compute_host_matrix(prepared, lambda finished_rows: None)
            height, width = prepared.shape
            tile = Tile(slice(0, height), slice(0, width), prepared.is_symmetric)
            return prepared.device.export_array(prepared.compute_tile(tile, with_mirror=False)[0])

    @override
    def align_pairs(
        self, curves: CurveCollection, others: CurveCollection, on_progress: ProgressCallback = None
    ) -> list[Alignment]:
        pair_count = _core.get_paired_count(len(curves), len(others))
        with self._prepare_curves(curves, others, on_progress) as prepared:
            return align_in_blocks(prepared) if pair_count else []

    @override
    def compute_gradients(
        self,
        curves: CurveCollection,
        others: CurveCollection,
        is_requested: tuple[bool, bool] = (True, True),
    ) -> PairGradients:
        pair_count = _core.get_paired_count(len(curves), len(others))
        with self._prepare_curves(curves, others, None) as prepared:
            return compute_device_gradients(prepared, pair_count, is_requested)

    @override
    def find_nearest(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        k: int,
        on_progress: ProgressCallback = None,
    ) -> tuple[Array, Indices]:
        tile_size = self.execution.tile or _LOCAL_TILE_SIZE
        top_k = TopK(len(rows), k, columns is None)

        def merge_blocks(tile: Tile, blocks: list[Array]) -> None:
            candidates = [select_nearest(block, top_k.candidate_count) for block in blocks]
            top_k.merge_tile(tile, candidates)

        get_cutoffs = partial(get_tile_cutoffs, top_k)
        with self._prepare_curves(rows, columns, on_progress) as prepared:
            for tiles in iterate_rounds(prepared.shape, tile_size, prepared.is_symmetric):
                self._run_tiles(prepared, tiles, merge_blocks, True, get_cutoffs=get_cutoffs)
        return top_k.distances, top_k.indices

    @override
    def stream_rows(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        consume_rows: RowConsumer,
        on_progress: ProgressCallback = None,
    ) -> Array:
        with self._prepare_curves(rows, columns, on_progress) as prepared:
            return self._compute_host_matrix(prepared, consume_rows)

    @override
    def stream_tiles(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        tiles: Iterable[Tile],
        consume_tile: TileConsumer,
        on_progress: ProgressCallback = None,
        with_mirror: bool = True,
    ) -> None:
        with self._prepare_curves(rows, columns, on_progress) as prepared:
            self._run_tiles(prepared, tiles, consume_tile, with_mirror)

    @contextmanager
    def _prepare_curves(
        self, rows: CurveCollection, columns: CurveCollection | None, on_progress: ProgressCallback
    ) -> Iterator[Comparison]:
        curves, others = rows.curves, None if columns is None else columns.curves
        with activate_device(
            self.execution.device, curves, () if others is None else others
        ) as device:
            yield Comparison(device, curves, others, self.comparison.native, on_progress)

    def _compute_host_matrix(self, prepared: Comparison, consume_rows: RowConsumer) -> Array:
        matrix = np.empty(prepared.shape)

        def store_tile(tile: Tile, blocks: list[Array]) -> None:
            for region, block in zip(tile.regions, blocks, strict=True):
                matrix[region] = block

        def emit_finished_rows(tile: Tile) -> None:
            if tile.columns.stop == matrix.shape[1]:
                consume_rows(matrix[tile.rows])

        tile_size = self.execution.tile or _select_tile_size(prepared)
        tiles = iterate_tiles(prepared.shape, tile_size, tile_size, prepared.is_symmetric)
        self._run_tiles(prepared, tiles, store_tile, True, emit_finished_rows)
        return matrix

    def _run_tiles(
        self,
        prepared: Comparison,
        tiles: Iterable[Tile],
        consume_tile: TileConsumer,
        with_mirror: bool,
        on_consumed: Callable[[Tile], None] = lambda tile: None,
        get_cutoffs: Callable[[Tile], Array | None] = lambda tile: None,
    ) -> None:
        def transfer_tile(result: tuple[Tile, list[Any]]) -> Tile:
            tile, blocks = result
            consume_tile(tile, [*map(prepared.device.download_pinned, blocks)])
            return tile

        results = (
            (tile, prepared.compute_tile(tile, with_mirror, get_cutoffs(tile))) for tile in tiles
        )
        thread_count = min(self.execution.thread_count, _MAX_CONSUMER_THREADS)
        consume_concurrently(results, transfer_tile, thread_count, on_consumed)


def _select_tile_size(prepared: Comparison) -> int:
    byte_count = _TILE_MEMORY_FRACTION * prepared.device.session.get_available_bytes()
    block_count = 2 * (_MAX_CONSUMER_THREADS + 1)
    return max(1, min(_LOCAL_TILE_SIZE, math.isqrt(int(byte_count) // (8 * block_count))))
