"""Runs tasks in the calling thread, on an executor, or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from .._base.progress import ProgressCallback
from .._base.resources import resolve_worker_count
from .._datamodel.tile import Tile

# A task must pickle.
type Task = Callable[[], Any]

# One running and one queued, so that no worker idles while its result is transferred.
_TASKS_PER_SLOT = 2
# For executors that do not expose their concurrency: the core count of a large node.
_DEFAULT_SLOT_COUNT = 64
# The maximum delay before workers that join a cluster receive tasks.
_POLL_INTERVAL_SECONDS = 1.0


class LocalRunner:
    """Runs a task in the calling thread, where Ctrl-C interrupts it."""

    def run_task(self, task: Task) -> Any:
        return task()


class ExecutorRunner:
    """Runs tasks through ``submit``, which returns futures."""

    def __init__(self, submit: Callable[..., Any], count_slots: Callable[[], int]) -> None:
        self._submit, self._count_slots = submit, count_slots

    def count_slots(self) -> int:
        """The number of tasks that can run at once, which changes as a cluster scales."""
        return max(1, self._count_slots())

    def run_task(self, task: Task) -> Any:
        return self._submit(task).result()

    @contextmanager
    def submit_tasks(
        self, tasks: Iterable[tuple[Tile, Task]], on_progress: ProgressCallback
    ) -> Iterator[Iterator[tuple[Tile, Any]]]:
        """Yields the results in order of completion. On exit, it cancels the tasks in flight."""
        in_flight: dict[Any, Tile] = {}
        try:
            yield self._iterate_results(iter(tasks), in_flight, on_progress)
        finally:
            for future in in_flight:
                with suppress(Exception):  # A lost cluster must not hide the first error.
                    future.cancel()

    def _iterate_results(
        self,
        tasks: Iterator[tuple[Tile, Task]],
        in_flight: dict[Any, Tile],
        on_progress: ProgressCallback,
    ) -> Iterator[tuple[Tile, Any]]:
        completed: SimpleQueue[Any] = SimpleQueue()
        finished_count = 0
        while True:
            capacity = _TASKS_PER_SLOT * self.count_slots() - len(in_flight)
            for tile, task in islice(tasks, max(0, capacity)):
                future = self._submit(task)
                in_flight[future] = tile
                future.add_done_callback(completed.put)
            if not in_flight:
                return
            try:
                future = completed.get(timeout=_POLL_INTERVAL_SECONDS)
            except Empty:
                continue
            tile = in_flight.pop(future)
            yield tile, future.result()
            finished_count += tile.pair_count
            if on_progress:
                on_progress(finished_count)


def select_runner(executor: Any) -> LocalRunner | ExecutorRunner:
    if executor is None:
        return LocalRunner()
    dask = sys.modules.get("distributed")
    if dask and isinstance(executor, dask.Client):
        # Dask's own futures recompute a result that was lost with its worker, and leave results on
        # the workers until they are requested. With pure=True, it would hash every task.
        submit = partial(executor.submit, pure=False)
        return ExecutorRunner(submit, partial(_count_dask_threads, executor))
    if not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, got {executor!r}"
        )
    default_slot_count = max(_DEFAULT_SLOT_COUNT, resolve_worker_count())
    slot_count = getattr(executor, "_max_workers", None) or default_slot_count
    return ExecutorRunner(executor.submit, lambda: slot_count)


def _count_dask_threads(client: Any) -> int:
    if client.scheduler is None:
        raise ConnectionError("the Dask client is closed, or has lost its scheduler")
    return int(sum(client.nthreads().values()))
