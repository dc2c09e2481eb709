"""Estimators that pass elastic distances to scikit-learn's own algorithms."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix, identity
from sklearn.base import ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.validation import check_consistent_length

from .._api.nearest import find_nearest
from .._base.arrays import Array
from .._base.validation import validate_integer
from .._datamodel.collection import make_collections
from .._datamodel.inputs import CurvesLike
from .._datamodel.methods import Method
from .._datamodel.options import Ignore
from .._datamodel.space import Space
from ._base import CurveEstimator


class ElasticDistances(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CurveEstimator):
    """Transforms curves into their distances to the fitted ones, for ``metric="precomputed"``."""

    def fit(self, X: CurvesLike, y: Any = None) -> "ElasticDistances":
        self.curves_ = self._fit_comparison(X)
        self._n_features_out = len(self.curves_)
        return self

    def transform(self, X: CurvesLike) -> Array:
        return self._compute_matrix(self._validate_new_curves(X), self.curves_)

    def fit_transform(self, X: CurvesLike, y: Any = None) -> Array:
        """The square matrix, for half the work of ``transform``."""
        if self.partial:  # It is asymmetric, and X must be open.
            curves = X if hasattr(X, "__len__") else list(cast(Iterable[Any], X))
            return self.fit(curves).transform(curves)
        return self._compute_matrix(self.fit(X).curves_)


class ElasticNeighborsClassifier(ClassifierMixin, CurveEstimator):
    """Votes among the nearest curves. ``weights`` is as in ``KNeighborsClassifier``."""

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        weights: Any = "uniform",
        closed: bool | None = None,
        ignore: Ignore = (),
        method: Method = "exact",
        penalty: float = 0.0,
        effort: int = 1,
        orient: bool = True,
        space: Space = None,
        partial: bool = False,
        min_coverage: float = 0.0,
        workers: int | None = None,
    ) -> None:
        self.n_neighbors, self.weights = n_neighbors, weights
        self._set_options(closed, ignore, method, penalty, effort, orient, space, workers)
        self.partial, self.min_coverage = partial, min_coverage

    def fit(self, X: CurvesLike, y: ArrayLike) -> "ElasticNeighborsClassifier":
        self.curves_ = self._fit_comparison(X)
        check_consistent_length(self.curves_, y)
        curve_count = len(self.curves_)
        validate_integer(self.n_neighbors, "n_neighbors", 1, curve_count)
        # Voting needs no distances among the fitted curves, so a matrix of zeros replaces them.
        voter = KNeighborsClassifier(self.n_neighbors, weights=self.weights, metric="precomputed")
        self.voter_ = voter.fit(identity(curve_count, format="csr") * 0, y)
        self.classes_ = self.voter_.classes_
        return self

    def kneighbors(self, X: CurvesLike) -> Any:
        """The distances and indices of the nearest fitted curves, as ``nearest`` gives them."""
        rows, columns = make_collections(self._validate_new_curves(X), self.curves_)
        return find_nearest(
            rows, columns, self.n_neighbors, self._comparison, self._get_execution()
        )

    def predict(self, X: CurvesLike) -> Any:
        graph = self._build_neighbour_graph(X)
        return self.voter_.predict(graph)

    def predict_proba(self, X: CurvesLike) -> Any:
        graph = self._build_neighbour_graph(X)
        return self.voter_.predict_proba(graph)

    def _build_neighbour_graph(self, X: CurvesLike) -> Any:
        distances, indices = self.kneighbors(X)
        row_starts = np.arange(len(indices) + 1) * self.n_neighbors
        shape = len(indices), len(self.curves_)
        return csr_matrix((distances.ravel(), indices.ravel(), row_starts), shape)
