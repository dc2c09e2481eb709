"""The initial template of a mean."""

import numpy as np

from .. import _core
from .._api.transforms import resample
from .._backends.selection import select_backend
from .._base.arrays import Array, Indices
from .._datamodel.collection import CurveCollection
from .._datamodel.curve import Curve, build_curve, unroll_curve
from .._datamodel.inputs import CurveLike, as_curve_arrays
from .._datamodel.options import ComparisonOptions, ExecutionOptions
from .._datamodel.orientation import Orientation, compute_orientation, reverse_curve
from .._datamodel.polylines import compute_length

# The medoid is estimated from the distances of a few candidates to a few reference curves.
_CANDIDATE_COUNT = 6
_REFERENCE_COUNT = 18
_COARSE_POINT_COUNT = 32


def select_medoid(
    curves: list[Curve], weights: Array, exponent: int, comparison: ComparisonOptions, workers: int
) -> Curve:
    """The curve that approximately minimizes the weighted sum of ``distance**exponent``."""
    if len(curves) <= 2:
        return curves[int(np.argmax(weights))]
    are_functions = curves[0].dim == 1
    point_count = _COARSE_POINT_COUNT + len(curves[0].landmarks)

    def make_coarse_collection(indices: Indices) -> CurveCollection:
        return CurveCollection(
            [curves[k] if are_functions else resample(curves[k], point_count) for k in indices]
        )

    candidates, _ = _sample_systematically(weights, _CANDIDATE_COUNT)
    references, multiplicities = _sample_systematically(weights, _REFERENCE_COUNT)
    keywords = {
        "ignore": comparison.ignore,
        "method": "exact" if are_functions else "dp",
        "orient": comparison.orient,
    }
    backend = select_backend(
        ComparisonOptions.from_keywords(keywords, comparison.closed), ExecutionOptions(workers)
    )
    matrix = backend.compute_matrix(
        make_coarse_collection(candidates), make_coarse_collection(references)
    )
    return curves[int(candidates[np.argmin(matrix**exponent @ multiplicities)])]


def orient_template(template: Curve, curves: list[Curve], comparison: ComparisonOptions) -> Curve:
    """Counter-clockwise, unless none of the curves is. A mean keeps its template's direction."""
    if (
        not comparison.orients_curves
        or compute_orientation(template.points) != Orientation.CLOCKWISE
    ):
        return template
    if all(compute_orientation(curve.points) != Orientation.COUNTER_CLOCKWISE for curve in curves):
        return template
    return build_curve(reverse_curve(template._arrays), closed=True)


def _sample_systematically(weights: Array, count: int) -> tuple[Indices, Indices]:
    """The indices at ``count`` evenly spaced quantiles of the weights, and their multiplicities."""
    indices = np.searchsorted(np.cumsum(weights), (np.arange(count) + 0.5) / count)
    return np.unique(indices, return_counts=True)


def validate_start(start: CurveLike, dim: int, comparison: ComparisonOptions) -> Curve:
    arrays = as_curve_arrays(start, "start", comparison.closed)
    _core.check_curve(arrays, "start")
    curve = build_curve(arrays, comparison.closed)
    if curve.dim != dim:
        raise ValueError(f"start has dimension {curve.dim}, but the curves have dimension {dim}")
    if comparison.ignore_scale and compute_length(unroll_curve(curve)[0]) == 0:
        _core.raise_zero_length_error("start")
    return curve
