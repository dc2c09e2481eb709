"""Monte Carlo permutation tests, evaluated in batches."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.arrays import Array, Indices
from .._base.progress import track_progress
from .._base.validation import validate_integer
from ._categories import encode_categories
from ._random_state import RandomState, make_generator

_MAX_PERMUTATION_COUNT = 10**8
# The size of a batch's largest array. It fits the L2 cache.
_VALUES_PER_BATCH = 2**17
# Matrix products of fewer rows are limited by memory bandwidth.
_MIN_PRODUCT_ROW_COUNT = 64
# Statistics that are equal up to rounding count as ties.
_TIE_TOLERANCE = 1e-10


@dataclass(frozen=True)
class PermutationTest:
    """The result of one test.

    Attributes:
        statistic: The pseudo-F ratio.
        r_squared: The fraction of the total sum of squares that the effect explains.
        p_value: The fraction of the permutations, with the identity, that are at least as extreme.
    """

    statistic: float
    r_squared: float
    p_value: float


@dataclass(frozen=True, eq=False)
class PermutationDesign:
    """Which permutations are drawn. ``strata`` has a code per item; items move within a code."""

    permutation_count: int
    seed: int
    strata: Indices
    progress: bool | None

    @classmethod
    def from_arguments(
        cls,
        item_count: int,
        permutation_count: int,
        random_state: RandomState,
        strata: Any,
        progress: bool | None,
    ) -> "PermutationDesign":
        codes = np.zeros(item_count, np.int64)
        if strata is not None:
            _, codes = encode_categories(strata, item_count, "strata")
        return cls(
            validate_integer(permutation_count, "permutation_count", 1, _MAX_PERMUTATION_COUNT),
            int(make_generator(random_state).integers(2**63)),
            codes,
            progress,
        )

    def select_items(self, indices: Indices) -> "PermutationDesign":
        return replace(self, strata=self.strata[indices])

    def check_varies_within_strata(self, values: Array | Indices, name: str) -> None:
        _, first_indices = np.unique(self.strata, return_index=True)
        if np.array_equal(values, values[first_indices[self.strata]]):
            raise ValueError(
                f"{name} is constant within every stratum, so no permutation changes it; "
                "for a nested design, test one mean curve per stratum"
            )

    def compute_p_value(
        self, compute_statistics: Callable[[Indices], Array], values_per_permutation: int
    ) -> float:
        """``compute_statistics`` maps each row of permutations to a statistic of magnitude 1.

        Counting the identity makes the test exact for any permutation count.
        """
        item_count, rng = len(self.strata), np.random.default_rng(self.seed)
        threshold = compute_statistics(np.arange(item_count)[None])[0] - _TIE_TOLERANCE
        batch_size = max(
            _VALUES_PER_BATCH // values_per_permutation,
            _MIN_PRODUCT_ROW_COUNT * item_count // values_per_permutation,
            1,
        )
        extreme_count = 1
        with track_progress(self.permutation_count, self.progress, "permutations") as on_progress:
            for start in range(0, self.permutation_count, batch_size):
                stop = min(start + batch_size, self.permutation_count)
                statistics = compute_statistics(self._draw_permutations(rng, stop - start))
                extreme_count += int(np.count_nonzero(statistics >= threshold))
                if on_progress:
                    on_progress(stop)
        return extreme_count / (self.permutation_count + 1)

    def _draw_permutations(self, rng: np.random.Generator, count: int) -> Indices:
        # Each stratum's keys lie in an interval of their own.
        shuffled = np.argsort(self.strata + rng.random((count, len(self.strata))) / 2, axis=1)
        return shuffled[:, np.argsort(np.argsort(self.strata, kind="stable"))]


def compute_f_ratio(explained: float, effect_rank: int, residual_rank: int) -> float:
    """``explained`` is the effect's sum of squares, divided by its sum with the residual one."""
    return explained / (1 - explained) * residual_rank / effect_rank if explained < 1 else np.inf


def adjust_p_values(p_values: Array) -> Array:
    """Holm's step-down method, which controls the family-wise error rate."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
