"""Principal components of data that a chart maps to vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, override

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array, as_real_array
from .._base.validation import validate_integer
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from ._random_state import RandomState, make_generator

_MAX_SAMPLE_COUNT = 10**7

# Relative to the largest feature. Smaller singular values are rounding errors.
_RANK_TOLERANCE = 1e-13


class Chart(Protocol):
    """Local coordinates in which Euclidean distances approximate elastic distances."""

    def encode_curves(self, curves: CurvesLike, t: Any, workers: int | None) -> Array: ...

    def decode_vector(self, vector: Array) -> Curve: ...


@dataclass(frozen=True, eq=False, repr=False)
class PCA:
    """The principal modes of variation of a collection.

    Attributes:
        scores: ``(count, components)``, of the fitted curves.
        variances: Of each column of ``scores``, in decreasing order.
        explained: The fraction of the total variance that each component explains.
    """

    scores: Array
    variances: Array
    explained: Array
    _chart: Chart
    _mean_vector: Array
    _axes: Array

    @override
    def __repr__(self) -> str:
        return f"<PCA: {len(self.variances)} components explain {self.explained.sum():.1%}>"

    def transform(self, curves: CurvesLike, t: Any = None, *, workers: int | None = None) -> Array:
        """The scores of new curves. ``t`` is for functions, as in ``Registration.transform``."""
        vectors = self._chart.encode_curves(curves, t, workers)
        scores: Array = (vectors - self._mean_vector) @ self._axes.T
        return scores

    def reconstruct(self, scores: ArrayLike) -> list[Curve]:
        """A curve for each row of ``scores``. Omitted trailing components are 0."""
        rows, component_count = as_real_array(scores, "scores"), len(self._axes)
        if rows.ndim != 2 or rows.shape[1] > component_count:
            raise ValueError(
                f"scores must have shape (count, at most {component_count}), got {rows.shape}"
            )
        for i, j in np.argwhere(~np.isfinite(rows))[:1].tolist():
            raise ValueError(f"scores[{i}, {j}] must be finite, got {rows[i, j]}")
        axes = self._axes[: rows.shape[1]]
        return [self._chart.decode_vector(self._mean_vector + row @ axes) for row in rows]

    def sample_curves(self, count: int, random_state: RandomState = None) -> list[Curve]:
        """Random curves, whose scores are independent and normal with the fitted variances."""
        shape = validate_integer(count, "count", 0, _MAX_SAMPLE_COUNT), len(self.variances)
        return self.reconstruct(
            make_generator(random_state).normal(size=shape) * self.variances**0.5
        )

    def mode(self, component: int, deviations: Sequence[float] = (-2, -1, 0, 1, 2)) -> list[Curve]:
        """The curves at these numbers of standard deviations along a component, counted from 0."""
        component = validate_integer(component, "component", 0, len(self._axes) - 1)
        scores = as_real_array(deviations, "deviations") * np.sqrt(self.variances[component])
        return self.reconstruct(np.outer(scores, np.eye(1, component + 1, component)))


def resolve_component_count(components: int | None, curve_count: int) -> int:
    if curve_count < 2:
        raise ValueError(f"a PCA needs at least 2 curves, got {curve_count}")
    if components is None:
        return curve_count - 1
    return validate_integer(components, "components", 1, curve_count - 1)


def fit_pca(chart: Chart, vectors: Array, component_count: int) -> PCA:
    mean_vector = vectors.mean(axis=0)
    centered = vectors - mean_vector
    _, singular_values, axes = np.linalg.svd(centered, full_matrices=False)
    axes = axes[:component_count]
    # The SVD's signs are arbitrary. Make the entry of largest magnitude in each axis positive.
    axes = axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1))
    # An axis without variance is arbitrary, so no curve gets a score along it.
    axes[singular_values[: len(axes)] <= _RANK_TOLERANCE * np.abs(vectors).max()] = 0
    all_variances = singular_values**2 / (len(vectors) - 1)
    variances = all_variances[:component_count]
    explained = variances / (all_variances.sum() or 1)
    return PCA(centered @ axes.T, variances, explained, chart, mean_vector, axes)
