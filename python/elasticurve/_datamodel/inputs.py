"""Converts a user's curve or pair of curves to the arrays that the core takes."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array, as_point_array
from .._base.validation import validate_bool
from .curve import Curve, CurveArrays, get_space
from .layouts import MIN_SUSPECT_DIM, is_transposed, make_transposed_error
from .options import ComparisonOptions
from .partial_options import check_open_patterns, is_partial
from .pixel_contours import SmoothedContour, smooth_pixel_contour
from .space import infer_space
from .times import get_index_times, sort_by_time

type CurveLike = Curve | ArrayLike
type CurvesLike = Iterable[CurveLike] | ArrayLike

# The core's tolerance for a repeated first point, relative to the curve's extent.
_REPEAT_TOLERANCE = 1e-13
# For single-precision coordinates, in which sin(2 pi) is 2e-7.
_FLOAT32_REPEAT_TOLERANCE = 1e-6


def as_curve_arrays(curve: CurveLike, name: str, closed: bool = False) -> CurveArrays:
    """If ``closed``, a bare array that is a pixel contour is smoothed."""
    if isinstance(curve, Curve):
        return curve._arrays
    points, times = as_point_array(curve, name), None
    if points.ndim > 1 and points.shape[1] >= MIN_SUSPECT_DIM and is_transposed(points):
        raise make_transposed_error(points.shape, name)
    if points is not curve:  # Saves two calls in the common case.
        points, times = sort_by_time(points, get_index_times(curve, name))
    if closed and (contour := smooth_pixel_contour(points)):
        return contour.points, None
    return points, times


def convert_curve(
    curve: CurveLike, name: str, closed: bool
) -> tuple[CurveArrays, SmoothedContour | None]:
    """:func:`as_curve_arrays`, and the contour that maps results back if it was smoothed."""
    arrays = as_curve_arrays(curve, name)
    contour = smooth_pixel_contour(*arrays) if closed and not isinstance(curve, Curve) else None
    return (contour.points, None) if contour else arrays, contour


def is_closed(curve: object) -> bool:
    return isinstance(curve, Curve) and curve._closed


def repeats_first_point(points: Array) -> bool:
    """Whether the last point equals the first, up to rounding. False for functions."""
    if points.ndim < 2 or points.shape[1] < 2 or len(points) < 3:
        return False
    first = points[0].tolist()
    if (gap := math.dist(first, points[-1].tolist())) == 0:
        return True
    # Rejects most open curves without a pass over their points. It also rejects a NaN.
    second, later = points[1].tolist(), points[len(points) // 3].tolist()
    if not gap < 0.01 * (math.dist(first, second) + math.dist(first, later)):
        return False
    with np.errstate(all="ignore"):
        is_float32 = np.array_equal(points, points.astype(np.float32))
        tolerance = _FLOAT32_REPEAT_TOLERANCE if is_float32 else _REPEAT_TOLERANCE
        offsets = np.abs(points - points[0])
    return bool(offsets[-1].max() <= tolerance * offsets.max())


def resolve_pair_closed(closed: bool | None, a: Any, b: Any) -> bool:
    """The explicit ``closed``, or else the value on which both curves agree.

    Bare arrays are closed if all repeat their first point, and no Curve is open.
    """
    if closed is not None:
        return validate_bool(closed, "closed")
    if _may_be_closed(a) and _may_be_closed(b):
        return True
    if (is_a_closed := is_closed(a)) or is_closed(b):
        raise make_closed_mismatch_error(*("ab" if is_a_closed else "ba"))
    return False


def _may_be_closed(curve: Any) -> bool:
    if isinstance(curve, Curve):
        return curve._closed
    try:
        return repeats_first_point(as_point_array(curve, "curve"))
    except (TypeError, ValueError):  # The caller's own conversion reports it, with its name.
        return False


def resolve_pair_comparison(keywords: Mapping[str, Any], a: object, b: object) -> ComparisonOptions:
    """The options for comparing two curves, after checking that they are comparable."""
    if "partial" in keywords and is_partial(keywords):
        closed = resolve_pair_closed(keywords.get("closed"), b, b)
        check_open_patterns(keywords.get("closed"), "a", [a])
        keywords = {**keywords, "closed": closed}
    # Functions and Curves make no calls: each would add 1% to the distance of two short ones.
    if (
        type(a) is Curve
        and type(b) is Curve
        and a._closed is b._closed
        and a._space is b._space
        and "closed" not in keywords
    ):
        if a._space is None:
            return ComparisonOptions.from_keywords(keywords, a._closed)
        if "space" not in keywords:
            return ComparisonOptions.from_keywords({**keywords, "space": a._space}, a._closed)
    if type(a) is np.ndarray and a.ndim == 1 and type(b) is np.ndarray and "closed" not in keywords:
        return ComparisonOptions.from_keywords(keywords, False)
    may_have_space = type(a) is not np.ndarray or type(b) is not np.ndarray or "space" in keywords
    if may_have_space and (space := infer_space(keywords.get("space"), map(get_space, (a, b)))):
        closed = resolve_sphere_closed(keywords.get("closed"), (a, b))
        return ComparisonOptions.from_keywords({**keywords, "space": space}, closed)
    closed = resolve_pair_closed(keywords.get("closed"), a, b)
    if type(a) is not Curve and isinstance(a, Curve) and isinstance(b, Curve):
        a._check_comparable(b)
    return ComparisonOptions.from_keywords(keywords, closed)


def resolve_sphere_closed(closed: bool | None, curves: Iterable[object]) -> bool:
    """A bare array that returns to its first point is a round trip, and stays open."""
    return any(map(is_closed, curves)) if closed is None else validate_bool(closed, "closed")


def make_closed_mismatch_error(closed_name: str, open_name: str) -> ValueError:
    return ValueError(
        f"{closed_name} is closed but {open_name} is open; pass closed= to override both"
    )
