"""Validated collections, with the backend and the runner that compute their tiles."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from .._backends.protocol import TileConsumer
from .._backends.selection import select_backend
from .._base.pipeline import consume_concurrently
from .._base.progress import ProgressCallback
from .._datamodel.collection import CurveCollection, count_matrix_pairs, get_matrix_shape
from .._datamodel.options import ComparisonOptions, ExecutionOptions
from .._datamodel.tile import Tile
from .runners import ExecutorRunner, Task, select_runner


class Job:
    def __init__(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        comparison: ComparisonOptions,
        execution: ExecutionOptions,
    ) -> None:
        self.execution, self.runner = execution, select_runner(execution.executor)
        if execution.executor is not None:
            # The executor already runs a task on each core, and each task is a single tile.
            workers = execution.workers or 1
            execution = replace(execution, executor=None, workers=workers, tile=None)
        self.backend = select_backend(comparison, execution)
        self.rows, self.columns = rows.to_host(), None if columns is None else columns.to_host()
        self.backend.check_curves(self.rows, self.columns)
        self.shape = get_matrix_shape(rows, columns)
        self.pair_count = count_matrix_pairs(rows, columns, comparison.partial)
        self.is_symmetric = columns is None and not comparison.partial

    def make_matrix_task(self, tile: Tile) -> Task:
        """The task holds only the tile's curves."""
        return partial(self.backend.compute_matrix, *tile.select_curves(self.rows, self.columns))

    def stream_tiles(
        self, tiles: Iterable[Tile], consume_tile: TileConsumer, on_progress: ProgressCallback
    ) -> None:
        """The consumer runs in other threads, and can rely only on the first region's array."""
        if not isinstance(self.runner, ExecutorRunner):
            self.backend.stream_tiles(
                self.rows, self.columns, tiles, consume_tile, on_progress, with_mirror=False
            )
            return
        tasks = ((tile, self.make_matrix_task(tile)) for tile in tiles)
        with self.runner.submit_tasks(tasks, on_progress) as results:
            consume_concurrently(results, lambda result: consume_tile(result[0], [result[1]]))
