"""The progress bar of long jobs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from .validation import validate_bool

# Receives the number of pairs finished so far.
type ProgressCallback = Callable[[int], None] | None

# With progress=None, shorter jobs show no bar.
_DELAY_SECONDS = 1.0
_NO_BAR = nullcontext()


def offset_progress(finished_count: int, on_progress: ProgressCallback) -> ProgressCallback:
    """The callback for a part of a job that starts after ``finished_count`` pairs."""
    return on_progress and (lambda count: on_progress(finished_count + count))


def track_progress(
    total: int, progress: bool | None, unit: str = "pairs"
) -> AbstractContextManager[ProgressCallback]:
    """A context whose value is the callback that updates the bar, or None if there is no bar."""
    is_shown = _is_interactive() if progress is None else validate_bool(progress, "progress")
    return _show_bar(total, 0 if progress else _DELAY_SECONDS, unit) if is_shown else _NO_BAR


@contextmanager
def _show_bar(total: int, delay_seconds: float, unit: str) -> Iterator[ProgressCallback]:
    """tqdm's own ``delay`` would not spare a short job its import, which takes 60 ms."""
    start_time = time.monotonic() + delay_seconds
    bar: Any = None

    def update_bar(finished_count: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(finished_count - bar.n)
        elif time.monotonic() >= start_time:
            from tqdm.auto import tqdm

            bar = tqdm(total=total, initial=finished_count, unit=f" {unit}")

    try:
        update_bar(0)
        yield update_bar
        update_bar(total)
    finally:
        if bar is not None:
            bar.close()


def _is_interactive() -> bool:
    """tqdm's ``disable=None`` would hide the bar in notebooks, and start a thread in scripts."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
