"""The times of a track's fixes, some of which may be missing or wrong."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import numpy as np

from ..._base.arrays import Array

SECONDS_PER_DAY = 86_400


def find_increasing_indices(times: Sequence[float]) -> list[int]:
    """The longest increasing subsequence, so that one wrong time costs only its own fix."""
    end_times: list[float] = []
    lengths = []
    for time in reversed(times):
        length = bisect_left(end_times, -time)
        end_times[length : length + 1] = [-time]
        lengths.append(length + 1)
    kept: list[int] = []
    for index, length in enumerate(reversed(lengths)):
        if length == len(end_times) - len(kept) and (not kept or times[index] > times[kept[-1]]):
            kept.append(index)
    return kept


def parse_fix_times(texts: Iterable[object]) -> Array | None:
    """Days since 1970, from ISO 8601. None unless two of the times are valid and increase.

    A time that is missing, repeated or out of order is interpolated, so that its fix is kept.
    """
    days = np.array([*map(_parse_day, texts)])
    indices = np.flatnonzero(~np.isnan(days))
    indices = indices[find_increasing_indices(days[indices].tolist())]
    if len(indices) < 2:
        return None
    positions, step = np.arange(len(days)), np.median(np.diff(days[indices]) / np.diff(indices))
    overshoots = positions - np.clip(positions, indices[0], indices[-1])
    times: Array = np.interp(positions, indices, days[indices]) + step * overshoots
    return times if (np.diff(times) > 0).all() else None


def _parse_day(text: object) -> float:
    try:
        time = datetime.fromisoformat(str(text).strip())
    except ValueError:
        return math.nan
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() / SECONDS_PER_DAY
