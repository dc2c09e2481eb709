"""Default tile sizes. The solvers' results do not depend on them."""

import math
import time
from dataclasses import replace
from functools import partial

from .._backends.protocol import Backend
from .._backends.selection import select_backend
from .._datamodel.collection import HostCollection
from .job import Job
from .runners import ExecutorRunner

# A tile of this size takes 8 MiB, and two seconds of one core at 2 µs per pair.
MAX_DEFAULT_TILE_SIZE = 1024
# The maximum bounds the work lost to a killed process; the minimum amortizes a task's overhead.
_MAX_TILE_SECONDS, _MIN_TILE_SECONDS = 5.0, 0.2
# With this many, workers that finish early idle for a few percent of the job.
_TILES_PER_SLOT = 32
# For the rows or the columns of a task. Dask warns of tasks above 10 MB.
_MAX_COLLECTION_BYTES = 4 << 20
# Each task of `nearest` receives and prepares all its columns, which its rows must amortize.
_MIN_STRIP_HEIGHT = 8
# Timing takes the matrix of this many rows and columns, and stops after a round of this length.
_TIMING_CURVE_COUNTS, _MIN_TIMING_SECONDS = (1, 4, 16), 0.005


def select_tile_size(job: Job) -> int:
    """A power of two, so that the blocks of later readers tend to align with it."""
    if not all(job.shape):
        return 1
    if job.backend.fixed_tile_size is not None:
        return job.backend.fixed_tile_size
    size = min(math.isqrt(_select_tile_pair_count(job)), MAX_DEFAULT_TILE_SIZE)
    if isinstance(job.runner, ExecutorRunner):
        size = min(size, *map(_get_max_task_curve_count, (job.rows, job.columns or job.rows)))
    return 1 << (size.bit_length() - 1)


def select_strip_shape(job: Job) -> tuple[int, int]:
    """As wide as a task allows, since bounds prune a larger fraction of a longer row."""
    strip_count = math.ceil(job.shape[1] / _get_max_task_curve_count(job.columns or job.rows))
    width = math.ceil(job.shape[1] / strip_count)
    height = max(_MIN_STRIP_HEIGHT, _select_tile_pair_count(job) // width)
    return min(height, _get_max_task_curve_count(job.rows)), width


def _select_tile_pair_count(job: Job) -> int:
    rows, columns = job.rows, job.columns or job.rows
    if job.columns is None and len(rows) > 1:  # A curve against itself would be unusually fast.
        rows, columns = rows[::2], rows[1::2]
    execution = job.backend.execution
    serial_backend = select_backend(job.backend.comparison, replace(execution, workers=1))
    task = partial(_measure_pair_seconds, serial_backend, *map(_sample_curves, (rows, columns)))
    pair_seconds = job.runner.run_task(task) / execution.thread_count
    tile_seconds = _MAX_TILE_SECONDS
    if isinstance(job.runner, ExecutorRunner):
        tile_count = _TILES_PER_SLOT * job.runner.count_slots()
        balanced_seconds = job.pair_count * pair_seconds / tile_count
        tile_seconds = min(tile_seconds, max(balanced_seconds, _MIN_TILE_SECONDS))
    return max(1, int(tile_seconds / pair_seconds))


def _measure_pair_seconds(backend: Backend, rows: HostCollection, columns: HostCollection) -> float:
    """In this thread's CPU time, which other load on the machine does not affect."""
    for count in _TIMING_CURVE_COUNTS:
        start = time.thread_time()
        pair_count: int = backend.compute_matrix(rows[:count], columns[:count]).size
        seconds = time.thread_time() - start
        if seconds > _MIN_TIMING_SECONDS:
            break
    return max(seconds / pair_count, 1e-9)


def _sample_curves(curves: HostCollection) -> HostCollection:
    count = min(_TIMING_CURVE_COUNTS[-1], _get_max_task_curve_count(curves))
    return curves[:: math.ceil(len(curves) / count)]


def _get_max_task_curve_count(curves: HostCollection) -> int:
    byte_count = sum(part.nbytes for curve in curves.arrays for part in curve if part is not None)
    return max(1, _MAX_COLLECTION_BYTES * len(curves) // byte_count)
