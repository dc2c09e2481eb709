"""A collection, split by curve into a training set and a test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from .._backends.learned.space import compute_arc_length
from .._backends.learned.tensor_files import compute_digest
from .._datamodel.curve import Curve
from ._labels import GROUP_SIZE, Groups, sample_random_groups, sample_training_groups

# Gives the mean error with a relative standard error of about 5%.
_MAX_TEST_PAIR_COUNT = 2000


@dataclass(frozen=True)
class Split:
    """Groups of indices into ``curves``. No curve is in both sets."""

    curves: list[Curve]
    training: Groups
    test: Groups

    def compute_fingerprint(self) -> str:
        return compute_digest("curves", (curve.points for curve in self.curves))


def split_curves(curves: Sequence[Curve], max_pair_count: int, holdout: float, seed: int) -> Split:
    """Removes duplicates, which would leak into the test set, and curves of zero length."""
    distinct = {c.points.tobytes(): c for c in curves if compute_arc_length(c.points, c.closed) > 0}
    usable = list(distinct.values())
    test_count = max(GROUP_SIZE, round(holdout * len(usable)))
    if len(usable) - test_count < GROUP_SIZE:
        raise ValueError(
            f"training needs {GROUP_SIZE} distinct curves besides the {test_count} held out, "
            f"got {len(usable)} in total"
        )
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(usable))
    # Sampling twice the number of possible pairs covers most of them; more would be duplicates.
    training_pair_count = min(max_pair_count, 2 * comb(len(usable) - test_count, 2))
    test_pair_count = min(max_pair_count, _MAX_TEST_PAIR_COUNT, comb(test_count, 2))
    training = sample_training_groups(usable, order[test_count:], training_pair_count, rng)
    return Split(usable, training, sample_random_groups(order[:test_count], test_pair_count, rng))
