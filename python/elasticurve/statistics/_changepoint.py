"""One change in the distribution of a sequence of curves."""

from dataclasses import dataclass, field
from typing import Unpack

import numpy as np

from .._base.arrays import Array, Indices
from .._base.validation import validate_integer
from .._datamodel.options import ComparisonKeywords, ExecutionOptions, list_comparison_keywords
from ._observations import Component, Data, Observations
from ._permutations import PermutationDesign
from ._random_state import RandomState


@dataclass(frozen=True, eq=False)
class Changepoint:
    """The result of :func:`find_changepoint`.

    Attributes:
        index: The first curve after the change: the segments are ``[:index]`` and ``[index:]``.
        statistic: The energy statistic of the two segments.
        p_value: Of the hypothesis that there is no change. It allows for the search over indices.
        statistics: The energy statistic at each index, or NaN where a segment is too short.
    """

    index: int
    statistic: float
    p_value: float
    statistics: Array = field(repr=False)


@list_comparison_keywords
def find_changepoint(
    data: Data,
    permutation_count: int = 999,
    random_state: RandomState = None,
    *,
    component: Component = "amplitude",
    min_segment_size: int = 2,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Changepoint:
    """Finds and tests the split of a sequence of curves into the two most different segments.

    Each segment has at least ``min_segment_size`` curves. The other arguments are those of
    :func:`compare_groups`. The test assumes that the curves are independent.
    """
    observations = Observations(
        data, component, options, ExecutionOptions(workers, progress=progress)
    )
    count, min_size = len(observations), validate_integer(min_segment_size, "min_segment_size", 1)
    observations.check_count(2 * min_size)
    design = PermutationDesign.from_arguments(
        count, permutation_count, random_state, None, progress
    )
    scale = float(observations.distances.max()) or 1
    distances, splits = observations.distances / scale, np.arange(min_size, count - min_size + 1)

    statistics = np.full(count, np.nan)
    statistics[splits] = scale * _compute_energies(distances, np.arange(count)[None], splits)[0]
    index = int(np.nanargmax(statistics))
    p_value = design.compute_p_value(
        lambda ranks: _compute_energies(distances, ranks, splits).max(axis=1), count**2
    )
    return Changepoint(index, float(statistics[index]), p_value, statistics)


def _compute_energies(distances: Array, ranks: Indices, splits: Indices) -> Array:
    """The statistic of every split in quadratic time. ``ranks`` has each curve's new index."""
    count, narrow_ranks = len(distances), ranks.astype(np.int32)
    is_earlier = narrow_ranks[:, None, :] < narrow_ranks[:, :, None]
    to_earlier, to_all = np.einsum("pij,ij->pi", is_earlier, distances), distances.sum(axis=1)
    order = np.argsort(ranks, axis=1)
    first, until_split = (
        np.take_along_axis(sums, order, axis=1).cumsum(axis=1)[:, splits - 1]
        for sums in (to_earlier, to_all - to_earlier)
    )
    total = to_all.sum() / 2
    second = total - until_split
    energies: Array = 2 * (total / count - first / splits - second / (count - splits))
    return energies
