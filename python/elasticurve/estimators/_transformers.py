"""Registration and the PCAs as transformers."""

from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._api.smoothing import Width
from .._base.arrays import Array
from .._base.validation import validate_choice
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurveLike, CurvesLike
from .._datamodel.methods import Method
from .._datamodel.options import ExecutionOptions, Ignore
from .._datamodel.space import Space
from ..statistics import PCA, Registration, amplitude_pca, joint_pca, phase_pca
from ..statistics._function_inputs import validate_functions
from ..statistics._mean import MeanParameters, compute_mean
from ..statistics._model_fitter import RegistrationParameters
from ..statistics._pca import resolve_component_count
from ..statistics._register import compute_registration
from ..statistics._tangent_pca import fit_tangent_pca
from ._base import CurveEstimator


class _RegistrationEstimator(BaseEstimator):
    """An estimator with the options of ``register`` as its parameters."""

    def _set_options(self, *values: Any) -> None:
        self.t, self.penalty, self.least_slope, self.smoothing, self.method, self.workers = values

    def _set_model_options(self, *values: Any) -> None:
        self.template, self.median, self.denoise, self.channel_weights, self.max_shift = values

    def _register_functions(self, X: CurvesLike) -> Registration:
        values = self.get_params(deep=False)
        names = {field.name for field in fields(RegistrationParameters)} & values.keys()
        parameters = RegistrationParameters(**{name: values[name] for name in names})
        execution = ExecutionOptions(self.workers, progress=False)
        return compute_registration(validate_functions(X, self.t), execution, parameters)


class ElasticRegistration(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, _RegistrationEstimator
):
    """Transforms functions into rows of aligned values. ``registration_`` is the fit's result.

    ``t`` is one grid for all; pass functions with their own grids as Curves. With several
    channels, a row holds all the channels of one time, and then those of the next.
    """

    def __init__(
        self,
        *,
        t: ArrayLike | None = None,
        penalty: float | None = None,
        least_slope: float = 0.1,
        smoothing: float = 1.0,
        template: CurveLike | None = None,
        median: bool = False,
        denoise: Width = "auto",
        channel_weights: ArrayLike | None = "auto",
        max_shift: float | None = None,
        method: Method = "dp",
        workers: int | None = None,
    ) -> None:
        self._set_options(t, penalty, least_slope, smoothing, method, workers)
        self._set_model_options(template, median, denoise, channel_weights, max_shift)

    def fit(self, X: CurvesLike, y: Any = None) -> "ElasticRegistration":
        self.registration_ = self._register_functions(X)
        self._n_features_out = self.registration_.aligned[0].size
        return self

    def transform(self, X: CurvesLike) -> Array:
        check_is_fitted(self)
        aligned = self.registration_.transform(X, self.t, workers=self.workers).aligned
        return aligned.reshape(len(aligned), -1)

    def fit_transform(self, X: CurvesLike, y: Any = None) -> Array:
        return self.fit(X).registration_.aligned.reshape(-1, self._n_features_out).copy()


class _PcaTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin):
    """A transformer to the scores of ``pca_``."""

    def _store_pca(self, pca: PCA) -> None:
        self.pca_, self._n_features_out = pca, len(pca.variances)
        self.explained_variance_, self.explained_variance_ratio_ = pca.variances, pca.explained

    def fit_transform(self, X: CurvesLike, y: Any = None) -> Array:
        return np.array(self.fit(X).pca_.scores)

    def inverse_transform(self, X: ArrayLike) -> list[Curve]:
        check_is_fitted(self)
        return self.pca_.reconstruct(X)


class TangentPCA(_PcaTransformer, CurveEstimator):
    """Transforms curves into their scores in :func:`~elasticurve.statistics.tangent_pca`."""

    def __init__(
        self,
        n_components: int | None = None,
        *,
        closed: bool | None = None,
        ignore: Ignore = (),
        method: Method = "exact",
        penalty: float = 0.0,
        effort: int = 1,
        orient: bool = True,
        space: Space = None,
        workers: int | None = None,
    ) -> None:
        self.n_components = n_components
        self._set_options(closed, ignore, method, penalty, effort, orient, space, workers)

    def fit(self, X: CurvesLike, y: Any = None) -> "TangentPCA":
        curves = self._fit_comparison(X)
        component_count = resolve_component_count(self.n_components, len(curves))
        result = compute_mean(curves, self._comparison, self._get_execution(), MeanParameters())
        self._store_pca(fit_tangent_pca(result, component_count))
        return self

    def transform(self, X: CurvesLike) -> Array:
        curves = self._validate_new_curves(X)
        return self.pca_.transform(curves, workers=self.workers)


class FunctionPCA(_PcaTransformer, _RegistrationEstimator):
    """Registers functions, and transforms them into "amplitude", "phase" or "joint" scores."""

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kind: str = "joint",
        phase_weight: float = 1.0,
        t: ArrayLike | None = None,
        penalty: float | None = None,
        least_slope: float = 0.1,
        smoothing: float = 1.0,
        template: CurveLike | None = None,
        median: bool = False,
        denoise: Width = "auto",
        channel_weights: ArrayLike | None = "auto",
        max_shift: float | None = None,
        method: Method = "dp",
        workers: int | None = None,
    ) -> None:
        self.n_components, self.kind, self.phase_weight = n_components, kind, phase_weight
        self._set_options(t, penalty, least_slope, smoothing, method, workers)
        self._set_model_options(template, median, denoise, channel_weights, max_shift)

    def fit(self, X: CurvesLike, y: Any = None) -> "FunctionPCA":
        validate_choice(self.kind, "kind", ("amplitude", "phase", "joint"))
        registration = self._register_functions(X)
        if self.kind == "joint":
            self._store_pca(joint_pca(registration, self.n_components, self.phase_weight))
        else:
            compute_pca = amplitude_pca if self.kind == "amplitude" else phase_pca
            self._store_pca(compute_pca(registration, self.n_components))
        return self

    def transform(self, X: CurvesLike) -> Array:
        check_is_fitted(self)
        return self.pca_.transform(X, self.t, workers=self.workers)
