"""Nearest neighbours on an executor. Each task returns only its tile's candidates."""

from functools import partial

from .._backends.protocol import Backend
from .._backends.top_k import Neighbours, TopK, select_nearest
from .._base.progress import track_progress
from .._datamodel.collection import HostCollection
from .._datamodel.tile import Tile, iterate_tiles
from .job import Job
from .runners import ExecutorRunner, Task
from .sizing import select_strip_shape, select_tile_size


def find_tiled_nearest(job: Job, k: int) -> Neighbours:
    assert isinstance(job.runner, ExecutorRunner)
    top_k, tile_size = TopK(job.shape[0], k, job.columns is None), job.execution.tile
    if job.shape[0] == 0:
        return top_k.distances, top_k.indices
    # A bound prunes a pair for one of its curves only, so a pruned tile cannot be mirrored.
    mirrored = job.is_symmetric and not job.backend.prunes_pairs
    if job.columns is None and not mirrored:
        job.backend.check_curves(job.rows, job.rows)
    if job.backend.prunes_pairs and tile_size is None:
        height, width = select_strip_shape(job)
    else:
        height = width = tile_size or select_tile_size(job)

    def make_task(tile: Tile) -> tuple[Tile, Task]:
        curves = tile.select_curves(job.rows, job.columns)
        return tile, partial(_find_candidates, job.backend, tile, *curves, top_k.candidate_count)

    tasks = map(make_task, iterate_tiles(job.shape, height, width, mirrored))
    pair_count = job.pair_count if mirrored else job.shape[0] * job.shape[1]
    with (
        track_progress(pair_count, job.execution.progress) as on_progress,
        job.runner.submit_tasks(tasks, on_progress) as results,
    ):
        for tile, candidates in results:
            top_k.merge_tile(tile, candidates)
    return top_k.distances, top_k.indices


def _find_candidates(
    backend: Backend, tile: Tile, rows: HostCollection, columns: HostCollection | None, k: int
) -> list[Neighbours]:
    """The nearest neighbours within each of the tile's regions."""
    if backend.prunes_pairs and columns is not None:
        return [backend.find_nearest(rows, columns, min(k, len(columns)))]
    blocks = tile.expand_to_regions(backend.compute_matrix(rows, columns))
    return [select_nearest(block, k) for block in blocks]
