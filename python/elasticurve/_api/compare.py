"""Comparing two curves."""

from typing import Unpack

from .._backends.selection import select_backend
from .._datamodel.alignment import Alignment
from .._datamodel.inputs import CurveLike, as_curve_arrays, convert_curve, resolve_pair_comparison
from .._datamodel.options import ComparisonKeywords, list_comparison_keywords


@list_comparison_keywords
def distance(a: CurveLike, b: CurveLike, **options: Unpack[ComparisonKeywords]) -> float:
    """The elastic distance: the minimum L2 distance between the two curves' SRV transforms.

    Args:
        a, b: Curves, or arrays of shape ``(n,)`` or ``(n, d)``. Their point counts may differ.
        closed: Join the ends and ignore the start point. The default is ``Curve.closed``, and for
            arrays, whether all repeat their first point. A closed array that is a pixel contour is
            smoothed.
        ignore: Any of "rotation", "scale", "reflection" and "direction". Translation and
            parametrization are always ignored.
        method: "exact", "dp", "resnet", "learned" or "none" (no warping); or an ``Exact``, a
            ``DP``, a ``ResNet`` or a trained model.
        penalty: The weight of the integral of ``(sqrt(warp') - 1)**2``, added under the square
            root, with time scaled to [0, 1].
        effort: Multiplies the number of poses searched, where the optimum is not proven.
        orient: Compare closed planar curves counter-clockwise, whichever way they are given. Pairs
            with a curve of nearly zero area are tried in both directions.
        space: A ``Sphere`` for open curves of unit vectors, or "euclidean". The default is
            ``Curve.space``, and Euclidean for arrays.
        partial: Match all of the open curve a to the best arc of b, which makes the distance
            asymmetric. ``closed`` then applies to b only.
        min_coverage: With ``partial``, the minimum length of the arc, as a fraction of b's.
    """
    comparison = resolve_pair_comparison(options, a, b)
    return select_backend(comparison).compute_distance(
        as_curve_arrays(a, "a", comparison.closed), as_curve_arrays(b, "b", comparison.closed)
    )


@list_comparison_keywords
def align(a: CurveLike, b: CurveLike, **options: Unpack[ComparisonKeywords]) -> Alignment:
    """The matching and pose that attain :func:`distance`, which describes the options."""
    comparison = resolve_pair_comparison(options, a, b)
    arrays_a, contour_a = convert_curve(a, "a", comparison.closed)
    arrays_b, contour_b = convert_curve(b, "b", comparison.closed)
    alignment = select_backend(comparison).align_pair(arrays_a, arrays_b)
    if contour_a or contour_b:
        alignment._undo_smoothing(contour_a, contour_b)
    return alignment
