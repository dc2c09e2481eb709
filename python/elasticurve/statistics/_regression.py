"""Linear regression of shapes on covariates, in the tangent space at their mean."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from .._base.arrays import Array, Indices
from .._datamodel.curve import Curve
from .._datamodel.options import ComparisonKeywords, ExecutionOptions, list_comparison_keywords
from ._covariates import Covariate, split_columns
from ._function_pca import amplitude_pca, phase_pca
from ._observations import Component, Data, Observations
from ._pca import PCA
from ._permutations import PermutationDesign, PermutationTest, compute_f_ratio
from ._random_state import RandomState
from ._registration import Registration
from ._tangent_pca import fit_tangent_pca

# A singular value of the design matrix below this fraction of the largest is 0.
_RANK_TOLERANCE = 1e-8
# A sum of squares below this fraction of the total is a rounding error.
_RESIDUAL_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class ShapeRegression:
    """The result of :func:`regress_shapes`.

    Attributes:
        statistic, r_squared, p_value: The test of all covariates, as in :class:`PermutationTest`.
        terms: The test of each covariate, by name or column index, adjusted for the others.
        pca: The tangent coordinates, or None if the regression used distances.
        residuals: ``pca.scores`` minus the fitted scores, or None.
    """

    statistic: float
    r_squared: float
    p_value: float
    terms: dict[Any, PermutationTest]
    pca: PCA | None = field(repr=False)
    residuals: Array | None = field(repr=False)
    _covariates: dict[Any, Covariate] = field(repr=False)
    _coefficients: Array | None = field(repr=False)

    def predict_shapes(self, covariates: Any) -> list[Curve]:
        """The fitted curve for each row of ``covariates``, in any form that the fit accepts.

        A covariate that a mapping omits is held at its mean, and a single value is broadcast.
        """
        if self.pca is None or self._coefficients is None:
            raise ValueError("a regression on distances has no fitted shapes; fit it to curves")
        columns = split_columns(covariates)
        if not hasattr(covariates, "keys") or columns.keys() == {0}:
            if len(columns) != len(self._covariates):
                raise ValueError(
                    f"covariates must have {len(self._covariates)} columns, got {len(columns)}"
                )
            columns = dict(zip(self._covariates, columns.values(), strict=True))
        if not columns or not columns.keys() <= self._covariates.keys():
            raise ValueError(
                f"covariates must be among {list(self._covariates)}, got {list(columns)}"
            )
        values = {name: self._covariates[name].parse_values(columns[name]) for name in columns}
        if len(counts := {len(column) for column in values.values()} - {1}) > 1:
            raise ValueError(f"covariates must have equal lengths, got {sorted(counts)}")
        count = max(counts, default=1)
        blocks = [
            covariate.encode_values(np.resize(values.get(name, covariate.values), count))
            * (name in values)
            for name, covariate in self._covariates.items()
        ]
        return self.pca.reconstruct(np.hstack(blocks) @ self._coefficients)


@list_comparison_keywords
def regress_shapes(
    data: Data | PCA,
    covariates: Any,
    permutation_count: int = 9999,
    random_state: RandomState = None,
    strata: Any = None,
    *,
    component: Component = "amplitude",
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> ShapeRegression:
    """Fits the curves' tangent vectors as a linear function of covariates, and tests the fit.

    ``covariates`` is an array of shape ``(count,)`` or ``(count, columns)``, a data frame, or a
    mapping from names to columns. Strings and booleans are categorical. ``data`` may also be a
    fitted :class:`PCA`. The other arguments are those of :func:`compare_groups`.
    """
    source: PCA | Observations
    if isinstance(data, PCA):
        if options or component != "amplitude":
            name = next(iter(options), "component")
            raise ValueError(f"{name}= applies only to curves, but data is a PCA")
        source, count = data, len(data.scores)
    else:
        execution = ExecutionOptions(workers, progress=progress)
        source = Observations(data, component, options, execution)
        count = len(source)
    design = PermutationDesign.from_arguments(
        count, permutation_count, random_state, strata, progress
    )
    fitted = {
        name: Covariate.from_column(name, column, count)
        for name, column in split_columns(covariates).items()
    }
    blocks = {name: each.encode_values(each.values) for name, each in fitted.items()}
    matrix = _build_design_matrix(blocks, count)
    design.check_varies_within_strata(matrix, "covariates")

    coordinates = source if isinstance(source, PCA) else _compute_coordinates(source)
    gram = _compute_gram_matrix(coordinates)
    overall = _test_effect(gram, matrix, matrix[:, :0], design)
    terms = dict.fromkeys(blocks, overall)
    for name in blocks if len(blocks) > 1 else ():
        others = np.hstack([block for other, block in blocks.items() if other != name])
        terms[name] = _test_effect(gram, blocks[name], others, design)

    pca = residuals = coefficients = None
    if isinstance(coordinates, PCA):
        pca, coefficients = coordinates, np.linalg.lstsq(matrix, coordinates.scores)[0]
        residuals = pca.scores - matrix @ coefficients
    return ShapeRegression(
        overall.statistic,
        overall.r_squared,
        overall.p_value,
        terms,
        pca,
        residuals,
        fitted,
        coefficients,
    )


def _build_design_matrix(blocks: dict[Any, Array], count: int) -> Array:
    if not blocks:
        raise ValueError("covariates is empty")
    matrix = np.hstack(list(blocks.values()))
    if count < matrix.shape[1] + 2:
        raise ValueError(
            f"covariates has {matrix.shape[1]} degrees of freedom, so data must have at least "
            f"{matrix.shape[1] + 2} curves, got {count}"
        )
    if np.linalg.matrix_rank(matrix, rtol=_RANK_TOLERANCE) < matrix.shape[1]:
        raise ValueError(f"covariates {list(blocks)} are collinear; remove the redundant one")
    return matrix


def _compute_coordinates(observations: Observations) -> PCA | Array:
    """All principal components, or else distances: only functions have a PCA of their warps."""
    if observations.matrix is not None:
        return observations.matrix
    is_phase, fit = observations.component == "phase", observations.fit
    if isinstance(fit, Registration):
        return phase_pca(fit) if is_phase else amplitude_pca(fit)
    return observations.distances if is_phase else fit_tangent_pca(fit, len(observations) - 1)


def _compute_gram_matrix(coordinates: PCA | Array) -> Array:
    """Inner products, up to centering and a positive factor."""
    values = coordinates.scores if isinstance(coordinates, PCA) else coordinates
    values = values / (np.abs(values).max() or 1)
    return np.asarray(values @ values.T if isinstance(coordinates, PCA) else -(values**2))


def _test_effect(
    gram: Array, effect: Array, nuisance: Array, design: PermutationDesign
) -> PermutationTest:
    """Permutes the residuals of the model without ``effect``, as Freedman and Lane do."""
    count, effect_rank = effect.shape
    basis = np.linalg.qr(np.column_stack([np.ones(count), nuisance, effect]))[0]
    total, reduced = np.trace(gram) - gram.sum() / count, basis[:, :-effect_rank]
    residual_gram = gram - reduced @ (reduced.T @ gram)
    residual_gram -= residual_gram @ reduced @ reduced.T
    residual_total = np.trace(residual_gram)
    if residual_total <= _RESIDUAL_TOLERANCE * total:
        return PermutationTest(0.0, 0.0, 1.0)

    def compute_partial_r_squared(permutations: Indices) -> Array:
        # Permuting the basis is equivalent, and cheaper. The intercept explains nothing.
        vectors = basis.T[1:, permutations].reshape(-1, count)
        sums = np.vecdot(vectors @ residual_gram, vectors).reshape(-1, len(permutations))
        unexplained = residual_total - sums[:-effect_rank].sum(axis=0)
        return np.asarray(
            sums[-effect_rank:].sum(axis=0) / np.maximum(unexplained, _RESIDUAL_TOLERANCE * total)
        )

    explained = float(compute_partial_r_squared(np.arange(count)[None])[0])
    return PermutationTest(
        compute_f_ratio(explained, effect_rank, count - basis.shape[1]),
        float(explained * residual_total / total),
        design.compute_p_value(compute_partial_r_squared, count * (basis.shape[1] - 1)),
    )
