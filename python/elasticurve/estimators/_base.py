"""The base class of the estimators that compare curves."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._api.batches import compute_matrix
from .._base.arrays import Array
from .._base.resources import check_matrix_fits
from .._datamodel.collection import (
    CurveCollection,
    get_matrix_shape,
    make_collections,
    resolve_closed,
    resolve_comparison,
    resolve_partial_comparison,
)
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.methods import Method
from .._datamodel.options import COMPARISON_DEFAULTS, ExecutionOptions, Ignore
from .._datamodel.partial_options import check_open_patterns, is_partial
from .._datamodel.space import Space
from ..statistics._sample import copy_sample, validate_sample


class CurveEstimator(BaseEstimator):
    """An estimator with the options of ``pairwise`` as its parameters."""

    # Estimators that compute a mean do not have these two parameters.
    partial = False
    min_coverage = 0.0

    def __init__(
        self,
        *,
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
        self._set_options(closed, ignore, method, penalty, effort, orient, space, workers)
        self.partial, self.min_coverage = partial, min_coverage

    def _set_options(self, *values: Any) -> None:
        self.closed, self.ignore, self.method, self.penalty, self.effort = values[:5]
        self.orient, self.space, self.workers = values[5:]

    def _fit_comparison(self, X: CurvesLike) -> list[Curve]:
        """Validates the options and ``X``. Returns copies, which the caller cannot modify."""
        keywords = {name: getattr(self, name) for name in COMPARISON_DEFAULTS}
        if is_partial(keywords):
            collection = CurveCollection(X)
            self._comparison = resolve_partial_comparison(keywords, collection)
            curves = copy_sample(collection, self._comparison)
        else:
            curves, self._comparison = validate_sample(X, keywords)
        self.closed_ = self._comparison.closed or self._comparison.is_b_closed
        self.space_ = self._comparison.space
        return curves

    def _validate_new_curves(self, X: CurvesLike) -> list[Curve]:
        """Arrays are closed if the fitted curves were, and Curves must agree with those.

        All are in the fitted space, so that no result depends on the rest of ``X``.
        """
        check_is_fitted(self, "closed_")
        # A wrong layout gives a wrong dimension, which the comparison rejects.
        collection = CurveCollection(X, "X", trusts_axes=True)
        given_curves = collection.list_given_curves()
        closed = self._comparison.closed
        if self._comparison.partial:
            check_open_patterns(self.closed, "X", given_curves)
        resolve_closed(self.closed, X=given_curves, fitted=[Curve([0, 1], closed=closed)])
        keywords = {"closed": closed, "space": self.space_ or "euclidean"}
        return copy_sample(collection, resolve_comparison(keywords, collection))

    def _get_execution(self) -> ExecutionOptions:
        return ExecutionOptions(self.workers, progress=False)

    def _compute_matrix(self, curves: list[Curve], others: list[Curve] | None = None) -> Array:
        rows, columns = make_collections(curves, others)
        check_matrix_fits(*get_matrix_shape(rows, columns), "pass fewer curves in X")
        matrix: Array = compute_matrix(rows, columns, self._comparison, self._get_execution())
        return matrix
