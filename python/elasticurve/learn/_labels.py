"""Exact distances as training labels.

Curves are labelled in small groups, all pairs in each, so that one encoding serves many pairs.
"""

from collections.abc import Sequence
from math import ceil, comb

import numpy as np
import torch
from numpy.typing import NDArray

from .._backends.learned.space import Space, compute_straightness_profile
from .._backends.selection import select_backend
from .._base.arrays import Array
from .._base.progress import track_progress
from .._datamodel.collection import CurveCollection
from .._datamodel.curve import Curve
from .._datamodel.options import ComparisonOptions, ExecutionOptions
from ._checkpoint import Checkpoint

Groups = NDArray[np.int64]

GROUP_SIZE = 8
PAIRS_PER_GROUP = comb(GROUP_SIZE, 2)

# Similar curves are sampled from this fraction of the collection, with this minimum count.
_NEIGHBOUR_FRACTION = 0.02
_MIN_NEIGHBOUR_COUNT = 4 * GROUP_SIZE


def sample_random_groups(
    curve_indices: Groups, pair_count: int, rng: np.random.Generator
) -> Groups:
    group_count = ceil(pair_count / PAIRS_PER_GROUP)
    return np.array(
        [rng.choice(curve_indices, GROUP_SIZE, replace=False) for _ in range(group_count)]
    )


def sample_training_groups(
    curves: Sequence[Curve], curve_indices: Groups, pair_count: int, rng: np.random.Generator
) -> Groups:
    """Every second group has similar curves, since random pairs rarely have small distances."""
    groups = sample_random_groups(curve_indices, pair_count, rng)
    profiles = np.array(
        [compute_straightness_profile(curves[k].points, curves[k].closed) for k in curve_indices]
    )
    neighbour_count = min(
        len(curve_indices), max(_MIN_NEIGHBOUR_COUNT, int(_NEIGHBOUR_FRACTION * len(curve_indices)))
    )
    for group in groups[1::2]:
        squared_distances = np.square(profiles - rng.choice(profiles)).sum(axis=1)
        nearest = np.sort(np.argpartition(squared_distances, neighbour_count - 1)[:neighbour_count])
        group[:] = rng.choice(curve_indices[nearest], GROUP_SIZE, replace=False)
    return groups


def compute_labels(
    curves: Sequence[Curve],
    groups: Groups,
    space: Space,
    checkpoint: Checkpoint,
    workers: int,
    progress: bool | None,
) -> Array:
    """The matrix of exact distances within each group, at unit length."""
    ignore = ("scale", "rotation") if space.ignore_rotation else ("scale",)
    # The network sees each curve in its given direction.
    comparison = ComparisonOptions.from_keywords({"ignore": ignore, "orient": False}, space.closed)
    backend = select_backend(comparison, ExecutionOptions(workers))
    matrices = np.zeros((len(groups), GROUP_SIZE, GROUP_SIZE))
    if checkpoint.completed_count:
        matrices[:] = checkpoint.state["distances"].numpy()
    with track_progress(len(groups) * PAIRS_PER_GROUP, progress) as on_progress:
        for k in range(checkpoint.completed_count, len(groups)):
            group = [curves[index] for index in groups[k]]
            matrices[k] = backend.compute_matrix(CurveCollection(group), None)
            checkpoint.save_if_due(
                k + 1, len(groups), lambda: {"distances": torch.tensor(matrices)}
            )
            if on_progress:
                on_progress((k + 1) * PAIRS_PER_GROUP)
    return matrices
