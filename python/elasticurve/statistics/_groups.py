"""Whether groups of curves differ in location (PERMANOVA) or in dispersion."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any, Unpack

import numpy as np

from .._base.arrays import Array, Indices
from .._base.progress import track_progress
from .._datamodel.options import ComparisonKeywords, ExecutionOptions, list_comparison_keywords
from ._categories import encode_categories
from ._group_tests import compute_dispersions, run_dispersion_test, run_permanova
from ._observations import Component, Data, Observations
from ._permutations import PermutationDesign, PermutationTest, adjust_p_values
from ._random_state import RandomState


@dataclass(frozen=True)
class PairComparison(PermutationTest):
    """The PERMANOVA of two groups.

    Attributes:
        adjusted_p_value: ``p_value``, adjusted over all pairs by Holm's method.
    """

    adjusted_p_value: float


@dataclass(frozen=True, eq=False)
class GroupComparison:
    """The result of :func:`compare_groups`.

    Attributes:
        statistic, r_squared, p_value: The PERMANOVA of all groups, as in :class:`PermutationTest`.
        dispersion: The test of equal dispersion, among the groups of at least 3 curves. Its
            values are NaN if there are fewer than two such groups.
        sizes: The number of curves with each label.
        dispersions: Each group's mean distance from its centroid, corrected for its size.
        distances: The distance matrix.
    """

    statistic: float
    r_squared: float
    p_value: float
    dispersion: PermutationTest
    sizes: dict[Any, int]
    dispersions: dict[Any, float] = field(repr=False)
    distances: Array = field(repr=False)
    _codes: Indices = field(repr=False)
    _design: PermutationDesign = field(repr=False)

    @cached_property
    def pairwise(self) -> dict[tuple[Any, Any], PairComparison]:
        """The test of each pair of labels, in the order of ``sizes``. Computed on first use."""
        labels, tests = list(self.sizes), dict[tuple[Any, Any], PermutationTest]()
        design = replace(self._design, progress=False)
        with track_progress(comb(len(labels), 2), self._design.progress, "tests") as on_progress:
            for first, second in combinations(range(len(labels)), 2):
                members = np.flatnonzero(np.isin(self._codes, (first, second)))
                tests[labels[first], labels[second]] = run_permanova(
                    self.distances[np.ix_(members, members)],
                    self._codes[members],
                    design.select_items(members),
                )
                if on_progress:
                    on_progress(len(tests))
        adjusted = adjust_p_values(np.array([test.p_value for test in tests.values()])).tolist()
        return {
            pair: PairComparison(test.statistic, test.r_squared, test.p_value, p_value)
            for (pair, test), p_value in zip(tests.items(), adjusted, strict=True)
        }


@list_comparison_keywords
def compare_groups(
    data: Data,
    labels: Any = None,
    permutation_count: int = 9999,
    random_state: RandomState = None,
    strata: Any = None,
    *,
    component: Component = "amplitude",
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> GroupComparison:
    """Tests whether groups of curves differ, by permuting their labels.

    Args:
        data: Curves, the result of :func:`register` or :func:`mean`, or a distance matrix.
        labels: The group of each curve; by default, each ``Curve.label``.
        permutation_count: The smallest possible p-value is ``1 / (permutation_count + 1)``.
        random_state: A seed or a NumPy generator.
        strata: A value for each curve, such as its subject. Labels are permuted within each.
        component: "amplitude" compares by the elastic distance, and "phase" by the warps.
    """
    observations = Observations(
        data, component, options, ExecutionOptions(workers, progress=progress)
    )
    design = PermutationDesign.from_arguments(
        len(observations), permutation_count, random_state, strata, progress
    )
    return compare_observations(observations, labels, design)


def encode_labels(observations: Observations, labels: Any) -> tuple[list[Any], Indices]:
    if labels is None and all(label is None for label in observations.labels):
        raise ValueError("labels is required, since data has no Curve with a label")
    return encode_categories(
        observations.labels if labels is None else labels, len(observations), "labels"
    )


def compare_observations(
    observations: Observations, labels: Any, design: PermutationDesign
) -> GroupComparison:
    groups, codes = encode_labels(observations, labels)
    if not 2 <= len(groups) < len(codes):
        raise ValueError(
            "labels must define at least 2 groups, one of them with 2 or more curves, "
            f"got {len(groups)} for {len(codes)} curves"
        )
    design.check_varies_within_strata(codes, "labels")
    distances = observations.distances
    location = run_permanova(distances, codes, design)
    return GroupComparison(
        location.statistic,
        location.r_squared,
        location.p_value,
        dispersion=run_dispersion_test(distances, codes, design),
        sizes=dict(zip(groups, np.bincount(codes).tolist(), strict=True)),
        dispersions=dict(zip(groups, compute_dispersions(distances, codes), strict=True)),
        distances=distances,
        _codes=codes,
        _design=design,
    )
