"""Nearest neighbours, merged from those within each tile."""

from threading import Lock

import numpy as np

from .._base.arrays import Array, Indices
from .._base.progress import ProgressCallback
from .._datamodel.collection import CurveCollection, get_matrix_shape
from .._datamodel.tile import Tile, iterate_tiles
from .protocol import Backend

# Distances, and the column indices at which they occur.
type Neighbours = tuple[Array, Indices]


class TopK:
    """The k nearest columns so far for each row. Ties go to the lower index, in any tile order."""

    def __init__(self, row_count: int, k: int, excludes_diagonal: bool) -> None:
        self._k, self._excludes_diagonal, self._lock = k, excludes_diagonal, Lock()
        # Each tile must supply this many, since one of them may lie on the diagonal.
        self.candidate_count = k + excludes_diagonal
        self.distances: Array = np.full((row_count, k), np.inf)
        self.indices: Indices = np.full((row_count, k), -1, np.int64)

    def merge_tile(self, tile: Tile, candidates: list[Neighbours]) -> None:
        """``candidates`` has an entry for each of the tile's regions. Thread-safe."""
        with self._lock:
            for region, neighbours in zip(tile.regions, candidates, strict=True):
                self._merge_region(*region, neighbours)

    def _merge_region(self, rows: slice, columns: slice, candidates: Neighbours) -> None:
        distances = np.hstack([self.distances[rows], candidates[0]])
        indices = np.hstack([self.indices[rows], candidates[1] + columns.start])
        if self._excludes_diagonal:
            distances[indices == np.arange(rows.start, rows.stop)[:, None]] = np.inf
        order = np.lexsort((indices, distances))[:, : self._k]
        self.distances[rows] = np.take_along_axis(distances, order, axis=1)
        self.indices[rows] = np.take_along_axis(indices, order, axis=1)


def select_nearest(matrix: Array, k: int) -> Neighbours:
    """The first k entries of each row's stable sort. It sorts only those and their ties."""
    k = min(k, matrix.shape[1])
    rows, columns = np.nonzero(matrix <= np.partition(matrix, k - 1)[:, k - 1 : k])
    values = matrix[rows, columns]
    row_starts = np.searchsorted(rows, np.arange(len(matrix)))
    selected = np.lexsort((values, rows))[row_starts[:, None] + np.arange(k)]
    return values[selected], columns[selected]


def find_nearest_in_tiles(
    backend: Backend,
    rows: CurveCollection,
    columns: CurveCollection | None,
    k: int,
    tile_size: int,
    on_progress: ProgressCallback,
) -> Neighbours:
    """Computes every distance, but holds only a few tiles in memory."""
    top_k = TopK(len(rows), k, columns is None)

    def merge_blocks(tile: Tile, blocks: list[Array]) -> None:
        top_k.merge_tile(tile, [select_nearest(block, top_k.candidate_count) for block in blocks])

    tiles = iterate_tiles(get_matrix_shape(rows, columns), tile_size, tile_size, columns is None)
    backend.stream_tiles(rows, columns, tiles, merge_blocks, on_progress)
    return top_k.distances, top_k.indices
