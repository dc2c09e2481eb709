"""The shortest path between two shapes."""

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from .. import _core
from .._backends.selection import select_backend
from .._base.arrays import Array, Indices
from .._base.validation import validate_integer
from .._datamodel.alignment import Alignment
from .._datamodel.arcs import interpolate_arcs
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurveLike, as_curve_arrays, resolve_pair_comparison
from .._datamodel.landmarks import attach_landmarks, get_landmarks
from .._datamodel.options import ComparisonKeywords, ComparisonOptions, list_comparison_keywords
from .._datamodel.space import Sphere
from .._datamodel.tangent_plane import flatten_curve, integrate_curve

_MAX_STEP_COUNT = 100_000


@list_comparison_keywords
def geodesic(
    a: CurveLike, b: CurveLike, steps: int = 7, **options: Unpack[ComparisonKeywords]
) -> list[Curve]:
    """``steps`` curves, evenly spaced from a to b as aligned, with the options of :func:`distance`.

    All have the points of the alignment's path, so the k-th points correspond. Start points move
    linearly. With scale ignored, shapes move along the sphere and the length changes geometrically.
    Each step between closed curves is projected onto a nearby closed curve. With a ``Sphere``,
    each step lies on it, and the start points move along a great circle.
    """
    return sample_geodesic(a, b, steps, resolve_pair_comparison(options, a, b))


def sample_geodesic(
    a: CurveLike, b: CurveLike, step_count: int, comparison: ComparisonOptions
) -> list[Curve]:
    fractions = np.linspace(0, 1, validate_integer(step_count, "steps", 2, _MAX_STEP_COUNT))
    return evaluate_geodesic(a, b, fractions.tolist(), comparison)


def evaluate_geodesic(
    a: CurveLike, b: CurveLike, fractions: Iterable[float], comparison: ComparisonOptions
) -> list[Curve]:
    """The curves at these ``fractions``, from 0 to 1, of the :func:`geodesic`."""
    closed = comparison.closed
    arrays_a, arrays_b = as_curve_arrays(a, "a", closed), as_curve_arrays(b, "b", closed)
    alignment = select_backend(comparison).align_pair(arrays_a, arrays_b)
    if alignment.space is not None:
        return _evaluate_on_sphere(alignment, fractions, alignment.space, comparison.ignore_scale)
    native = _core.Geodesic(*_get_endpoints(alignment), closed, comparison.ignore_scale)
    is_warp_only = not (closed or alignment.reversed) and np.array_equal(
        alignment.rotation, np.eye(len(alignment.rotation))
    )

    landmarks = _locate_step_landmarks(alignment) if get_landmarks(arrays_a) else None

    def build_curve(fraction: float) -> Curve:
        points = native.compute_curve(fraction)
        if arrays_a[0].ndim == 1:
            points = points[:, 0]
        if is_warp_only and landmarks is None and isinstance(a, Curve):
            return a._make_geodesic_step(b, alignment.path, points, fraction)
        return Curve(points, closed=closed, landmarks=landmarks)

    return [build_curve(fraction) for fraction in fractions]


def _evaluate_on_sphere(
    alignment: Alignment, fractions: Iterable[float], space: Sphere, ignore_scale: bool
) -> list[Curve]:
    # The parts of an arc are transported separately, so that the ends integrate to the inputs.
    first, last = alignment.matched
    images = flatten_curve((first, None), space, "a"), flatten_curve((last, None), space, "b")
    native = _core.Geodesic(images[0][0], images[1][0], False, ignore_scale)
    positions = np.fromiter(fractions, np.float64)
    starts = interpolate_arcs(np.array([first[0], last[0]]), positions)
    landmarks = tuple(alignment.landmark_rows.tolist())
    return [
        integrate_curve(
            attach_landmarks((native.compute_curve(fraction), None), landmarks), start, space
        )
        for fraction, start in zip(positions.tolist(), starts, strict=True)
    ]


def _get_endpoints(alignment: Alignment) -> tuple[Array, Array]:
    """The matched points. Closed curves start where the path passes the first point of a."""
    first, last = alignment.matched
    if not alignment.closed:
        return first, last
    indices = (_find_start_row(alignment) + np.arange(len(first))) % (len(first) - 1)
    return first[indices], last[indices]


def _find_start_row(alignment: Alignment) -> int:
    positions = alignment.path[:, 0]
    edge_count = round(positions[-1] - positions[0])
    return int(np.argmax(positions[:-1] % edge_count == 0))


def _locate_step_landmarks(alignment: Alignment) -> Indices:
    rows = alignment.landmark_rows
    if alignment.closed:
        return (rows - _find_start_row(alignment)) % (len(alignment.path) - 1)
    return rows
