"""Computes a matrix tile by tile, into memory or a store."""

import math
import os
from functools import partial
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.progress import offset_progress, track_progress
from .._datamodel.tile import Tile, iterate_tiles
from .fingerprint import compute_fingerprint
from .job import Job
from .sizing import MAX_DEFAULT_TILE_SIZE, select_tile_size
from .store import Store

# Limits a store to a quarter of a million files, however slow the pairs are.
_MAX_CHUNKS_PER_AXIS = 512


def compute_tiled_matrix(job: Job) -> Array:
    matrix = np.empty(job.shape)

    def copy_tile(tile: Tile, blocks: list[Array]) -> None:
        for region, block in zip(tile.regions, tile.expand_to_regions(blocks[0]), strict=True):
            matrix[region] = block

    with track_progress(job.pair_count, job.execution.progress) as on_progress:
        tile_size = job.execution.tile or select_tile_size(job)
        tiles = iterate_tiles(job.shape, tile_size, tile_size, job.is_symmetric)
        job.stream_tiles(tiles, copy_tile, on_progress)
    return matrix


def compute_stored_matrix(job: Job, path: str | os.PathLike[str]) -> Any:
    """Creates or resumes the store, and returns its Zarr array."""
    store = Store(path, compute_fingerprint(job))
    if not store.exists:
        _run_preflight_check(job)
        store.create_array(job.shape, job.execution.tile or _select_chunk_size(job))
    iterate_all_tiles = partial(
        iterate_tiles, job.shape, store.tile_size, store.tile_size, job.is_symmetric
    )
    missing_tiles = [tile for tile in iterate_all_tiles() if not store.has_tile(tile)]
    missing_pair_count = sum(tile.pair_count for tile in missing_tiles)
    store.check_disk_space(missing_pair_count * (1 + job.is_symmetric))
    with track_progress(job.pair_count, job.execution.progress) as on_progress:
        if missing_tiles:  # A complete store needs no GPU.
            job.stream_tiles(
                # The same job in another process may have written a tile since.
                (tile for tile in missing_tiles if not store.has_tile(tile)),
                lambda tile, blocks: store.write_tile(tile, blocks[0]),
                offset_progress(job.pair_count - missing_pair_count, on_progress),
            )
    return store.finalize_array(iterate_all_tiles())


def _select_chunk_size(job: Job) -> int:
    min_size = math.isqrt(job.shape[0] * job.shape[1]) // _MAX_CHUNKS_PER_AXIS
    return max(select_tile_size(job), min(1 << min_size.bit_length(), MAX_DEFAULT_TILE_SIZE))


def _run_preflight_check(job: Job) -> None:
    """Computes one pair, so that a backend that cannot run fails before a file is created."""
    if all(job.shape) and job.backend.needs_preflight:
        job.runner.run_task(job.make_matrix_task(Tile(slice(0, 1), slice(-1, None), False)))
