"""A network's distances between all pairs of two sets of curves, at unit length."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from math import ceil

import numpy as np
import torch
from numpy.typing import NDArray

from ..._base.arrays import Array
from .devices import use_single_thread
from .network import Network

Ranks = NDArray[np.intp]

# The workspace of one call. Smaller calls have more Python overhead. From 32 MiB, malloc maps new
# pages for each call, which took 1.5 times as long. The GPU value is not tuned.
_CPU_WORKSPACE_BYTES = 28 * 2**20
_GPU_WORKSPACE_BYTES = 2**30
_ENCODING_BATCH_SIZE = 256
# Bounds the memory of the task queue.
_QUEUED_TILES_PER_WORKER = 16


class EncodedCurves:
    """Curves, each encoded once. ``ranks`` is an ordering that depends only on their shapes.

    The curve of lower rank is always the query, so distances are symmetric. Equal curves have
    equal rank, and their distance is zero.
    """

    def __init__(self, network: Network, curves: Sequence[Array], device: torch.device) -> None:
        self._network, self._device = network, device
        inputs = network.prepare_batch(curves).numpy()
        total_curvature = np.linalg.norm(np.diff(inputs, axis=1), axis=2).sum(axis=1)
        keys = np.c_[total_curvature, inputs.reshape(len(inputs), -1)]
        _, unique_indices, ranks = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        self.ranks: Ranks = ranks.reshape(-1)
        with use_single_thread(), torch.inference_mode():
            batches = torch.split(torch.from_numpy(inputs[unique_indices]), _ENCODING_BATCH_SIZE)
            codes = [network.encode_inputs(batch.to(device)) for batch in batches]
            self._queries, self._references = (
                [torch.cat(parts) for parts in zip(*role, strict=True)]
                for role in zip(*codes, strict=True)
            )

    def compute_distances(
        self, rows: Ranks, columns: Ranks, workers: int, advance: Callable[[int], None]
    ) -> NDArray[np.float32]:
        """The matrix between two lists of ranks. ``advance`` receives the new entry count."""
        unique_rows, row_indices = np.unique(rows, return_inverse=True)
        unique_columns, column_indices = np.unique(columns, return_inverse=True)
        matrix = np.zeros((len(unique_rows), len(unique_columns)), np.float32)
        if np.array_equal(unique_rows, unique_columns):
            self._fill_lower(
                matrix,
                unique_rows,
                unique_columns,
                workers,
                lambda pair_count: advance(2 * pair_count),
            )
            matrix += matrix.T
        else:
            self._fill_lower(matrix, unique_rows, unique_columns, workers, advance)
            self._fill_lower(matrix.T, unique_columns, unique_rows, workers, advance)
        return matrix[np.ix_(row_indices, column_indices)]

    def _fill_lower(
        self,
        matrix: NDArray[np.float32],
        references: Ranks,
        queries: Ranks,
        workers: int,
        advance: Callable[[int], None],
    ) -> None:
        """Sets the entries whose query ranks below their reference."""

        def fill_tile(tile: tuple[slice, slice]) -> int:
            tile_references, tile_queries = references[tile[0]], queries[tile[1]]
            is_lower = tile_references[:, None] > tile_queries
            np.copyto(
                matrix[tile], self._compare_tile(tile_references, tile_queries), where=is_lower
            )
            return int(is_lower.sum())

        on_cpu = self._device.type == "cpu"
        workspace_bytes = _CPU_WORKSPACE_BYTES if on_cpu else _GPU_WORKSPACE_BYTES
        tiles = _generate_tiles(
            references, queries, max(1, workspace_bytes // self._network.bytes_per_pair)
        )
        with ThreadPoolExecutor(workers if on_cpu else 1) as threads:
            while tile_batch := list(islice(tiles, _QUEUED_TILES_PER_WORKER * workers)):
                for pair_count in threads.map(fill_tile, tile_batch):
                    advance(pair_count)

    def _compare_tile(self, references: Ranks, queries: Ranks) -> NDArray[np.float32]:
        tile_references, tile_queries = (
            torch.from_numpy(ranks).to(self._device) for ranks in (references, queries)
        )
        with use_single_thread(), torch.inference_mode():
            rows = [code.index_select(0, tile_queries) for code in self._queries]
            distances = self._network.compare_codes(
                [row.expand(len(tile_references), *row.shape) for row in rows],
                [code.index_select(0, tile_references) for code in self._references],
            )
        return distances.cpu().numpy()


def _generate_tiles(
    references: Ranks, queries: Ranks, max_pair_count: int
) -> Iterator[tuple[slice, slice]]:
    """Tiles of at most ``max_pair_count`` pairs that cover all whose query has the lower rank."""
    query_counts = np.searchsorted(queries, references)
    stop = len(references)
    while stop > 0 and (count := int(query_counts[stop - 1])):
        start = max(0, stop - max(1, max_pair_count // count))
        width = ceil(count / ceil(count / max_pair_count))
        for first in range(0, count, width):
            yield slice(start, stop), slice(first, min(count, first + width))
        stop = start
