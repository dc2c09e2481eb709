"""The fitted shapes of a regression."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.validation import validate_result
from ..statistics import ShapeRegression
from ._axes import format_label
from ._statistics import draw_reconstructions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_VALUE_COUNT = 5


def regression(
    result: ShapeRegression,
    covariate: Any = None,
    values: Any = None,
    *,
    ax: Axes | Sequence[Axes] | None = None,
) -> Axes:
    """The fitted shapes at ``values`` of one covariate, with the others at their means.

    By default, it shows the first covariate, at five values across its range or at each level.
    """
    covariates = validate_result("regress_shapes", result, ShapeRegression)._covariates
    name = next(iter(covariates)) if covariate is None else covariate
    if name not in covariates:
        raise ValueError(f"covariate must be one of {list(covariates)}, got {covariate!r}")
    if values is None:
        fitted = covariates[name]
        values = fitted.levels or np.linspace(min(fitted.values), max(fitted.values), _VALUE_COUNT)
    if not len(values):
        raise ValueError(f"values must not be empty, got {values!r}")
    curves, test = result.predict_shapes({name: values}), result.terms[name]
    assert result.pca is not None
    ax = draw_reconstructions(ax, result.pca, curves, _format_values(values))
    title = format_label(name if isinstance(name, str) else f"covariate {name}")
    ax.set_title(f"{title}: R² = {test.r_squared:.2g}, p = {test.p_value:.2g}", parse_math=False)
    return ax


def _format_values(values: Any) -> list[str]:
    """With enough digits to distinguish them."""
    for digit_count in (4, 8, 17):
        labels = [f"{v:.{digit_count}g}" if isinstance(v, float) else str(v) for v in values]
        if len(set(labels)) == len(labels):
            break
    return labels
