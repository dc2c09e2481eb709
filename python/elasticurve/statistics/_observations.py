"""The input of a test or a depth: curves, a fitted result, or a distance matrix."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .._api.batches import compute_matrix
from .._base.arrays import Array, as_real_array
from .._base.validation import validate_choice
from .._datamodel.collection import CurveCollection, resolve_comparison
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.options import ExecutionOptions
from .._datamodel.polylines import as_rows
from .._datamodel.space import Sphere
from ._aligned_values import sample_aligned_values
from ._functions import get_function_landmarks
from ._mds import validate_distance_matrix
from ._mean import Mean, mean
from ._register import register
from ._registration import Registration

type Component = Literal["amplitude", "phase"]
type Data = CurvesLike | Registration | Mean

COMPONENTS = ("amplitude", "phase")
# Relative to the largest entry. A matrix within it is validated, and is never read as functions.
_MATRIX_TOLERANCE = 1e-3
# Phase distances from inner products have this rounding error.
_PHASE_TOLERANCE = 1e-6


class Observations:
    """Validates the arguments at once, and computes the distances and the template on demand."""

    def __init__(
        self, data: Data, component: str, keywords: Mapping[str, Any], execution: ExecutionOptions
    ) -> None:
        self.component = validate_choice(component, "component", COMPONENTS)
        self._execution = execution
        self._fit = data if isinstance(data, Registration | Mean) else None
        self.matrix = None if self._fit is not None else _parse_distance_matrix(data)
        if keywords and (self._fit is not None or self.matrix is not None):
            kind = "distance matrix" if self._fit is None else type(data).__name__
            raise ValueError(
                f"{next(iter(keywords))}= applies only to curves, but data is a {kind}"
            )
        if self.matrix is not None:
            if component == "phase":
                raise ValueError(
                    'component="phase" applies only to curves, but data is a distance matrix; '
                    "omit it for a matrix from compute_phase_distances"
                )
            self.labels: list[Any] = [None] * len(self.matrix)
            return
        if isinstance(data, Mean):
            keywords, data = data.options, data.curves
        elif isinstance(data, Registration):
            # The functions as they were matched. Noise would dominate their distances.
            weights = data.channel_weights
            data = [
                Curve(values * weights, times, landmarks=get_function_landmarks(observed))
                for (values, times), observed in zip(
                    data._sample.denoised, data._sample.observed, strict=True
                )
            ]
        self._collection = CurveCollection(data, "data")
        if not len(self._collection):
            raise ValueError("data is empty")
        self.labels = [getattr(curve, "label", None) for curve in self._collection.curves]
        self._comparison = resolve_comparison(keywords, self._collection)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def space(self) -> Sphere | None:
        return None if self.matrix is not None else self._comparison.space

    def check_count(self, minimum: int) -> None:
        if len(self) < minimum:
            raise ValueError(f"data must have at least {minimum} curves, got {len(self)}")

    @cached_property
    def distances(self) -> Array:
        if self.matrix is not None:
            return self.matrix
        if self.component == "phase":
            return _compute_warp_distances(sample_aligned_values(self.fit, "phase").values)
        return np.asarray(compute_matrix(self._collection, None, self._comparison, self._execution))

    @cached_property
    def fit(self) -> Registration | Mean:
        """The registration of functions, or the mean of other curves."""
        return self._fit or self.fit_subset(range(len(self)))

    def fit_subset(self, indices: Any) -> Registration | Mean:
        if self.matrix is not None:
            raise ValueError("data must be curves, since a distance matrix has no mean curve")
        comparison, workers = self._comparison, self._execution.workers
        fit, progress = self._fit, self._execution.progress
        given = fit.functions if isinstance(fit, Registration) else self._collection.curves
        curves = [given[int(index)] for index in indices]
        is_function = as_rows(self._collection.arrays[0][0]).shape[1] == 1
        if isinstance(fit, Registration) or (
            fit is None and is_function and not (comparison.closed or comparison.ignore)
        ):
            penalty = comparison.penalty or None
            return register(curves, penalty=penalty, workers=workers, progress=progress)
        return mean(curves, workers=workers, progress=progress, **comparison.to_keywords())


def _parse_distance_matrix(data: Any) -> Array | None:
    """A square array is a matrix if it is symmetric or its diagonal is 0, and else functions."""
    if isinstance(data, list | tuple):
        is_square = all(
            not isinstance(row, Curve) and np.shape(row) == (len(data),) for row in data
        )
    else:
        shape: tuple[int, ...] = getattr(data, "shape", ())
        is_square = len(shape) == 2 and shape[0] == shape[1]
        if len(shape) == 1 and getattr(data.dtype, "kind", None) == "f":
            raise ValueError(
                f"data must be curves or a square matrix, got shape {shape}; "
                "expand a condensed matrix with scipy.spatial.distance.squareform"
            )
    if not is_square or not len(values := as_real_array(data, "data")):
        return None
    finite = np.where(np.isfinite(values), values, 0)
    tolerance = _MATRIX_TOLERANCE * np.ptp(finite)
    if min(np.abs(finite.diagonal()).max(), np.abs(finite - finite.T).max()) > tolerance:
        return None
    try:
        distances = validate_distance_matrix(values) / 2
    except ValueError as error:
        raise ValueError(
            f"data is read as a distance matrix, but {error}; if its rows are functions, "
            "wrap each in Curve"
        ) from None
    distances = distances + distances.T
    np.fill_diagonal(distances, 0)
    return distances


def _compute_warp_distances(unit_warps: Array) -> Array:
    srvs = np.sqrt(np.abs(np.diff(unit_warps)))
    distances: Array = np.arccos(np.minimum(srvs @ srvs.T, 1))
    distances[distances < _PHASE_TOLERANCE] = 0
    return distances
