"""CPU and memory limits."""

import os
from functools import cache

from .validation import validate_integer

_MAX_WORKER_COUNT = 4096


class TooLargeError(ValueError, MemoryError):
    """The result would not fit in memory."""


def validate_workers(workers: int | None) -> int | None:
    """None, like joblib's -1, selects the default."""
    if workers is None or workers == -1:
        return None
    return validate_integer(workers, "workers", 1, _MAX_WORKER_COUNT)


def resolve_worker_count(workers: int | None = None) -> int:
    """The default is the usable CPU count, capped by OMP_NUM_THREADS, which joblib sets."""
    if worker_count := validate_workers(workers):
        return worker_count
    cpu_count: int = getattr(os, "process_cpu_count", os.cpu_count)() or 1  # New in Python 3.13.
    limit = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return min(cpu_count, int(limit)) if limit.isdecimal() and int(limit) > 0 else cpu_count


@cache
def get_memory_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def check_matrix_fits(row_count: int, column_count: int, advice: str) -> None:
    required_bytes, memory_bytes = 8 * row_count * column_count, get_memory_bytes()
    if required_bytes > memory_bytes:
        raise TooLargeError(
            f"a {row_count:,} x {column_count:,} matrix needs {required_bytes:,} bytes, but this "
            f"machine has {memory_bytes:,}; {advice}"
        )
