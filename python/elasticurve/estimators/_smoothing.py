"""Smoothing as a transformer."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._api.smoothing import Width, copy_curves, fit_smoothing
from .._base.validation import validate_bool
from .._datamodel.curve import Curve, unroll_curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.polylines import compute_length
from .._datamodel.space import make_sphere_error


class ElasticSmoother(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Transforms curves into a list of smoothed Curves, as :func:`~elasticurve.smooth` does.

    With ``rescale``, it divides all curves by ``scale_``, so that the ``penalty`` of a later step
    is relative to their length.

    Attributes:
        width_: The width that was given, or estimated from the fitted curves.
        scale_: With ``rescale``, the mean length of the smoothed fitted curves; otherwise 1. The
            length of a function is its total variation.
    """

    def __init__(
        self, width: Width = "auto", *, closed: bool | None = None, rescale: bool = False
    ) -> None:
        self.width, self.closed, self.rescale = width, closed, rescale

    def fit(self, X: CurvesLike, y: Any = None) -> "ElasticSmoother":
        self.fit_transform(X)
        return self

    def fit_transform(self, X: CurvesLike, y: Any = None) -> list[Curve]:
        rescale, curves = validate_bool(self.rescale, "rescale"), copy_curves(X, self.closed)
        if not curves:
            raise ValueError("X is empty")
        if rescale and any(curve.space is not None for curve in curves):
            raise make_sphere_error("rescale=True", "scale the later step's penalty instead")
        self._smoothing = fit_smoothing(curves, self.width)
        smoothed = self._smoothing.smooth_curves(curves)
        self.closed_, self.width_, self.scale_ = curves[0].closed, self._smoothing.width, 1.0
        if rescale:
            lengths = [compute_length(unroll_curve(curve)[0]) for curve in smoothed]
            self.scale_ = float(np.mean(lengths)) or 1.0
        return self._rescale_curves(smoothed)

    def transform(self, X: CurvesLike) -> list[Curve]:
        check_is_fitted(self)
        return self._rescale_curves(self._smoothing.smooth_curves(copy_curves(X, self.closed_)))

    def set_output(self, *, transform: Any = None) -> "ElasticSmoother":
        """Has no effect, since the output is curves. A pipeline calls it on every step."""
        return self

    def _rescale_curves(self, curves: list[Curve]) -> list[Curve]:
        return [
            curve._copy_with_arrays(curve.points / self.scale_, curve._arrays[1], curve.closed)
            for curve in curves
        ]
