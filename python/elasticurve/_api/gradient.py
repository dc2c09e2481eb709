"""The gradient of the distance with respect to the points of both curves."""

from typing import NamedTuple, Unpack

from .._backends.selection import select_backend
from .._base.arrays import Array
from .._datamodel.inputs import CurveLike, convert_curve, resolve_pair_comparison
from .._datamodel.options import ComparisonKeywords, list_comparison_keywords
from .._datamodel.pixel_contours import SmoothedContour
from .._datamodel.times import get_index_times, is_descending


class Gradient(NamedTuple):
    """The distance, and its gradients for the points of a and of b, in their shapes."""

    distance: float
    a: Array
    b: Array


@list_comparison_keywords
def gradient(a: CurveLike, b: CurveLike, **options: Unpack[ComparisonKeywords]) -> Gradient:
    """:func:`distance`, which describes the options, and its gradients for both curves' points.

    They are 0 at zero distance, and an edge of zero length contributes 0 to them.
    """
    comparison = resolve_pair_comparison(options, a, b)
    arrays_a, contour_a = convert_curve(a, "a", comparison.closed)
    arrays_b, contour_b = convert_curve(b, "b", comparison.closed)
    distance, gradient_a, gradient_b = select_backend(comparison).compute_gradient(
        arrays_a, arrays_b
    )
    return Gradient(
        distance,
        _restore_layout(gradient_a, a, contour_a),
        _restore_layout(gradient_b, b, contour_b),
    )


def _restore_layout(gradient: Array, curve: CurveLike, contour: SmoothedContour | None) -> Array:
    """The gradient for the given points, in their order and their shape."""
    if contour:
        gradient = contour.pull_back_gradient(gradient)
    if is_descending(get_index_times(curve, "curve")):
        return gradient[::-1].copy()
    return gradient[:, None] if getattr(curve, "ndim", 0) == 3 else gradient
