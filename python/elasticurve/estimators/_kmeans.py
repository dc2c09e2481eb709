"""k-means with Karcher means as centres. scikit-learn's own averages coordinates."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state

from .._base.arrays import Array
from .._base.validation import validate_integer
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.methods import Method
from .._datamodel.options import Ignore
from .._datamodel.space import Space
from ..statistics._mean import MeanParameters, compute_mean
from ..statistics._sample import compute_geodesic_lengths, validate_weights
from ._base import CurveEstimator


class _Clustering(NamedTuple):
    inertia: float
    centres: list[Curve]
    labels: np.ndarray
    iteration_count: int


class ElasticKMeans(
    ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, CurveEstimator
):
    """Lloyd's algorithm from the best of ``n_init`` k-means++ seedings.

    Attributes:
        cluster_centers_: A Curve for each cluster.
        labels_: The nearest centre to each fitted curve.
        inertia_: The weighted sum of the squared distances to those; arcs, if scale is ignored.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 3,
        max_iter: int = 30,
        random_state: Any = None,
        closed: bool | None = None,
        ignore: Ignore = (),
        method: Method = "exact",
        penalty: float = 0.0,
        effort: int = 1,
        orient: bool = True,
        space: Space = None,
        workers: int | None = None,
    ) -> None:
        self.n_clusters, self.n_init, self.max_iter = n_clusters, n_init, max_iter
        self.random_state = random_state
        self._set_options(closed, ignore, method, penalty, effort, orient, space, workers)

    def fit(
        self, X: CurvesLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> "ElasticKMeans":
        curves = self._fit_comparison(X)
        weights = validate_weights(sample_weight, len(curves))
        validate_integer(self.n_clusters, "n_clusters", 1, int(np.count_nonzero(weights)))
        validate_integer(self.max_iter, "max_iter", 1, 1_000_000)
        random_state = check_random_state(self.random_state)
        runs = (
            self._run_lloyd(curves, weights, self._select_seeds(curves, weights, random_state))
            for _ in range(validate_integer(self.n_init, "n_init", 1, 1_000_000))
        )
        best = min(runs, key=lambda run: run.inertia)
        self.inertia_ = best.inertia * (
            1 if sample_weight is None else float(np.asarray(sample_weight).max())
        )
        _, self.cluster_centers_, self.labels_, self.n_iter_ = best
        self._n_features_out = self.n_clusters
        return self

    def transform(self, X: CurvesLike) -> Array:
        """The distances to the centres."""
        return self._compute_centre_distances(X)

    def predict(self, X: CurvesLike) -> Any:
        return self._compute_centre_distances(X).argmin(axis=1)

    def score(self, X: CurvesLike, y: Any = None) -> float:
        """The negative sum of the squared distances to the nearest centres."""
        return -float(np.sum(self._compute_centre_distances(X).min(axis=1) ** 2))

    def _compute_centre_distances(self, X: CurvesLike) -> Array:
        """Always an array, whereas ``set_output`` converts the result of ``transform``."""
        return self._compute_distances(self._validate_new_curves(X), self.cluster_centers_)

    def _compute_distances(self, curves: list[Curve], centres: list[Curve]) -> Array:
        return compute_geodesic_lengths(self._compute_matrix(curves, centres), self._comparison)

    def _select_seeds(self, curves: list[Curve], weights: Array, random_state: Any) -> list[Curve]:
        """Greedy k-means++, with as many trials for each seed as scikit-learn uses."""
        seeds: list[Curve] = []
        costs, probabilities = np.full(len(curves), np.inf), weights
        for _ in range(self.n_clusters):
            trial_count = 2 + int(np.log(self.n_clusters)) if seeds else 1
            candidates = [
                curves[k]
                for k in random_state.choice(
                    len(curves), trial_count, p=probabilities / probabilities.sum()
                )
            ]
            trial_costs = np.minimum(
                costs[:, None], self._compute_distances(curves, candidates) ** 2
            )
            best = int(np.argmin(weights @ trial_costs))
            seeds.append(candidates[best])
            costs = trial_costs[:, best]
            probabilities = weights * costs if weights @ costs > 0 else weights
        return seeds

    def _run_lloyd(self, curves: list[Curve], weights: Array, centres: list[Curve]) -> _Clustering:
        distances = self._compute_distances(curves, centres)
        labels, changed, iteration_count = distances.argmin(axis=1), np.arange(len(centres)), 0
        while len(changed) and iteration_count < self.max_iter:
            iteration_count += 1
            for cluster in changed:
                member_indices = np.flatnonzero((labels == cluster) & (weights > 0))
                if len(member_indices) == 0:  # Reseed with the curve of highest cost.
                    centres[cluster] = curves[int(np.argmax(weights * distances.min(axis=1) ** 2))]
                else:
                    centres[cluster] = compute_mean(
                        [curves[k] for k in member_indices],
                        self._comparison,
                        self._get_execution(),
                        MeanParameters(weights[member_indices], start=centres[cluster]),
                    ).curve
                distances[:, cluster] = self._compute_distances(curves, [centres[cluster]])[:, 0]
            previous_labels, labels = labels, distances.argmin(axis=1)
            changed = np.union1d(
                previous_labels[previous_labels != labels], labels[previous_labels != labels]
            )
        return _Clustering(
            float(weights @ distances.min(axis=1) ** 2), centres, labels, iteration_count
        )
