"""PERMANOVA and the test of dispersion, on a distance matrix and group codes."""

import numpy as np

from .._base.arrays import Array, Indices
from ._permutations import PermutationDesign, PermutationTest, compute_f_ratio

# Indexing an entry costs about as much as 100 entries of a matrix product.
_MAX_INDEXED_FRACTION = 0.1
# The two members of a smaller group are equidistant from its centroid.
_MIN_DISPERSION_GROUP_SIZE = 3
# Distances from the centroids that are equal up to rounding have no variance to explain.
_VARIANCE_TOLERANCE = 1e-12


class _Partition:
    """Squared distances, scaled to a maximum of 1, and the indices of each group."""

    def __init__(self, distances: Array, codes: Indices) -> None:
        self.scale = float(distances.max()) or 1
        self.squares = np.square(distances / self.scale)
        self.groups = [np.flatnonzero(codes == code) for code in np.unique(codes)]
        self.identity = np.arange(len(codes))[None]
        self._max_indexed_size = _MAX_INDEXED_FRACTION * len(codes)
        sizes = [len(group) for group in self.groups if len(group) <= self._max_indexed_size]
        self.values_per_permutation = max(len(codes), max(sizes, default=0) ** 2)
        self.ranks = len(self.groups) - 1, len(codes) - len(self.groups)

    def compute_mean_squares(self, permutations: Indices) -> list[Array]:
        """For each permuted group, each member's mean squared distance from the members."""
        return [self._sum_rows(permutations[:, group]) / len(group) for group in self.groups]

    def compute_radii(self, permutations: Indices) -> list[Array]:
        """Distances from the centroid, with Bessel's correction for fitting it."""
        return [
            np.sqrt(
                np.maximum(rows - rows.mean(axis=1, keepdims=True) / 2, 0)
                * (len(group) / max(len(group) - 1, 1))
            )
            for rows, group in zip(
                self.compute_mean_squares(permutations), self.groups, strict=True
            )
        ]

    def _sum_rows(self, members: Indices) -> Array:
        if members.shape[1] <= self._max_indexed_size:
            return np.asarray(self.squares[members[:, :, None], members[:, None]].sum(axis=2))
        indicator = np.zeros((len(members), len(self.squares)))
        np.put_along_axis(indicator, members, 1, axis=1)
        return np.take_along_axis(indicator @ self.squares, members, axis=1)


def run_permanova(distances: Array, codes: Indices, design: PermutationDesign) -> PermutationTest:
    partition = _Partition(distances, codes)
    total = partition.squares.sum() / len(codes)
    if total == 0:
        return PermutationTest(0.0, 0.0, 1.0)

    def compute_r_squared(permutations: Indices) -> Array:
        within = sum(rows.sum(axis=1) for rows in partition.compute_mean_squares(permutations))
        return np.asarray(1 - within / total)

    r_squared = float(compute_r_squared(partition.identity)[0])
    return PermutationTest(
        compute_f_ratio(r_squared, *partition.ranks),
        r_squared,
        design.compute_p_value(compute_r_squared, partition.values_per_permutation),
    )


def compute_dispersions(distances: Array, codes: Indices) -> list[float]:
    partition = _Partition(distances, codes)
    radii = partition.compute_radii(partition.identity)
    return [partition.scale * float(group_radii.mean()) for group_radii in radii]


def run_dispersion_test(
    distances: Array, codes: Indices, design: PermutationDesign
) -> PermutationTest:
    """An analysis of variance of the distances from the centroids, with the larger of two p-values.

    Permuting the curves is exact if the groups have one distribution, but not if their centroids
    differ. Permuting the distances from the centroids allows that, but alone it rejected 10% to 16%
    of samples from one skewed distribution at a level of 5%.
    """
    members = np.flatnonzero(np.bincount(codes)[codes] >= _MIN_DISPERSION_GROUP_SIZE)
    if len(np.unique(codes[members])) < 2:
        return PermutationTest(np.nan, np.nan, np.nan)
    partition = _Partition(distances[np.ix_(members, members)], codes[members])
    design = design.select_items(members)

    def permute_curves(permutations: Indices) -> Array:
        return _compute_r_squared([*map(_expand_deviations, partition.compute_radii(permutations))])

    radii = np.empty(len(members))
    for group, values in zip(
        partition.groups, partition.compute_radii(partition.identity), strict=True
    ):
        radii[group] = _expand_deviations(values)[0]

    def permute_radii(permutations: Indices) -> Array:
        return _compute_r_squared([radii[permutations[:, group]] for group in partition.groups])

    r_squared = float(permute_radii(partition.identity)[0])
    p_value = max(
        design.compute_p_value(permute_curves, partition.values_per_permutation),
        design.compute_p_value(permute_radii, len(members)),
    )
    return PermutationTest(compute_f_ratio(r_squared, *partition.ranks), r_squared, p_value)


def _expand_deviations(radii: Array) -> Array:
    """Radii about a fitted centroid are correlated, so their variance understates their mean's."""
    size, means = radii.shape[1], radii.mean(axis=1, keepdims=True)
    return np.asarray(means + (radii - means) * np.sqrt(size / (size - 2)))


def _compute_r_squared(groups: list[Array]) -> Array:
    """Of a one-way analysis of variance, for each row."""
    values = np.concatenate(groups, axis=1)
    means = values.mean(axis=1)
    between = sum(group.shape[1] * (group.mean(axis=1) - means) ** 2 for group in groups)
    total = values.shape[1] * (values.var(axis=1) + _VARIANCE_TOLERANCE * means**2)
    return np.asarray(between / np.where(total > 0, total, 1))
