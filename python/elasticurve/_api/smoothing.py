"""Removes noise and pixel staircases from curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.validation import validate_float
from .._datamodel.collection import CurveCollection, infer_closed
from .._datamodel.curve import Curve, copy_with_landmarks, unroll_curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.landmarks import get_landmarks, locate_landmarks
from .._datamodel.pixel_contours import SAMPLES_PER_SIGMA, compute_relative_sigma, find_pixel_size
from .._datamodel.polylines import (
    compute_edge_lengths,
    compute_length,
    interpolate_points,
    subdivide_edges,
)
from .splines import Series, SplineSmoother

type Width = float | Literal["auto"]

MAX_WIDTH = 0.25
# One width must remove the staircase from the small contours of a collection too.
_CONTOUR_LENGTH_QUANTILE = 0.1
_MAX_SAMPLES_PER_PIXEL = 8
# Longer edges are straight runs, which smoothing bends.
_MAX_EDGE_PIXELS = 2.5
# Arc length replaces the index as the time if it divides the residuals by this much. It divides
# those of isotropic noise by about 1.5, since it absorbs their tangential part.
_MIN_ARC_LENGTH_GAIN = 3
# Relative to the mean edge length. Smaller residuals mean that the spacing is regular.
_MIN_SPACING_RESIDUAL = 1e-3


@overload
def smooth(curves: Curve, width: Width = "auto", *, closed: bool | None = None) -> Curve: ...
@overload
def smooth(curves: CurvesLike, width: Width = "auto", *, closed: bool | None = None) -> Any: ...
def smooth(curves: Any, width: Width = "auto", *, closed: bool | None = None) -> Any:
    """Smooths all the curves with one width. Each keeps its point count, times, name and label.

    Only a pixel contour gains points, inside its long straight runs.

    Args:
        curves: Functions, open curves or closed curves, on any grids. The result is a list of
            Curves, or one Curve for one Curve or one array of shape ``(n,)``, ``(n, 2)`` or
            ``(n, 3)``.
        width: A fraction of each curve's time span, from 0 to 0.25. It acts like the standard
            deviation of a Gaussian filter: a sine whose period is ``2 pi width`` is halved.
            "auto" estimates it from the noise or the pixel size, and keeps clean curves unchanged.
        closed: As in :func:`distance`.
    """
    is_single = _is_one_curve(curves)
    sample = copy_curves([curves] if is_single else curves, closed)
    smoothed = fit_smoothing(sample, width).smooth_curves(sample)
    return smoothed[0] if is_single else smoothed


def _is_one_curve(curves: Any) -> bool:
    shape = tuple(getattr(curves, "shape", ()))
    if len(shape) == 1:  # An array of objects holds curves.
        return getattr(curves.dtype, "kind", None) != "O"
    return isinstance(curves, Curve) or (len(shape) == 2 and shape[1] <= 3 < shape[0])


def validate_width(width: object, name: str) -> Width:
    if isinstance(width, str):
        if width == "auto":
            return "auto"
    elif 0 <= (value := validate_float(width, name)) <= MAX_WIDTH:
        return value
    raise ValueError(
        f'{name} must be "auto" or a fraction of the time span from 0 to {MAX_WIDTH}, got {width!r}'
    )


def copy_curves(curves: CurvesLike, closed: bool | None) -> list[Curve]:
    """Validated Curves. Unlike in a comparison, pixel contours are as given."""
    collection = CurveCollection(curves)
    closed, sample = infer_closed(closed, collection), []
    for index, (curve, arrays) in enumerate(zip(collection.curves, collection.arrays, strict=True)):
        _core.check_curve(arrays, f"curves[{index}]")
        if not isinstance(curve, Curve):
            curve = Curve(*arrays, closed)
        elif curve.closed != closed:
            curve = curve._copy_with_arrays(*arrays, closed)
        sample.append(curve)
    return sample


@dataclass(frozen=True)
class Smoothing:
    """The smoothing that was chosen for one collection, which also applies to new curves."""

    width: float
    uses_arc_length: bool  # As the time of curves that have no times, in 2 or more dimensions.

    def smooth_curves(self, curves: Sequence[Curve]) -> list[Curve]:
        if self.width == 0 or not curves:
            return [_rebuild_curve(curve, curve.points) for curve in curves]
        pixel_lengths = [*map(_measure_pixel_length, curves)]
        series = [
            _sample_contour(curve, length, self.width)
            if length
            else _make_series(curve, self.uses_arc_length)
            for curve, length in zip(curves, pixel_lengths, strict=True)
        ]
        smoothed = SplineSmoother(series).smooth_values(self.width)
        return [
            _rebuild_contour(curve, values, max(self.width, _MAX_EDGE_PIXELS / length))
            if length
            else _rebuild_curve(curve, values)
            for curve, length, values in zip(curves, pixel_lengths, smoothed, strict=True)
        ]


def fit_smoothing(curves: Sequence[Curve], width: Width) -> Smoothing:
    width = validate_width(width, "width")
    pixel_lengths = np.array([*map(_measure_pixel_length, curves)])
    others = [curve for curve, length in zip(curves, pixel_lengths, strict=True) if not length]
    uses_arc_length = _has_irregular_spacing([*filter(_has_free_spacing, others)])
    if width != "auto":
        return Smoothing(width, uses_arc_length)
    width = 0.0
    if pixel_lengths.any():
        length = np.quantile(pixel_lengths[pixel_lengths > 0], _CONTOUR_LENGTH_QUANTILE)
        width = compute_relative_sigma(float(length))
    # A minority of other curves is usually contours that are too small to be recognized.
    if 2 * len(others) > len(curves):
        smoother = SplineSmoother([_make_series(curve, uses_arc_length) for curve in others])
        width = max(width, smoother.estimate_noise().width)
    return Smoothing(width, uses_arc_length)


def _has_free_spacing(curve: Curve) -> bool:
    return curve.dim > 1 and curve._arrays[1] is None


def _has_irregular_spacing(curves: Sequence[Curve]) -> bool:
    """Whether the curves are much smoother as functions of arc length than of the index."""
    if not curves:
        return False
    by_index, by_arc_length = (
        SplineSmoother([_make_series(curve, choice) for curve in curves])
        for choice in (False, True)
    )
    index_residual, arc_residual = (
        smoother.measure_noise(by_index.min_width) for smoother in (by_index, by_arc_length)
    )
    edge_length = np.mean([compute_length(curve.points) / len(curve) for curve in curves])
    return index_residual > max(
        _MIN_ARC_LENGTH_GAIN * arc_residual, _MIN_SPACING_RESIDUAL * float(edge_length)
    )


def _make_series(curve: Curve, uses_arc_length: bool) -> Series:
    points, times = unroll_curve(curve)
    steps = np.diff(times)
    if uses_arc_length and _has_free_spacing(curve) and np.ptp(points, axis=0).any():
        steps = compute_edge_lengths(points)
    return Series(points[: len(points) - curve.closed], steps / steps.sum())


def _measure_pixel_length(curve: Curve) -> float:
    """The length of a pixel contour in pixels, and 0 for any other curve."""
    pixel_size = find_pixel_size(curve.points) if _has_free_spacing(curve) else None
    return compute_length(unroll_curve(curve)[0]) / pixel_size if pixel_size else 0.0


def _sample_contour(contour: Curve, pixel_length: float, width: float) -> Series:
    """Samples the edges too: a tracer may have dropped the vertices inside straight runs."""
    count = math.ceil(min(SAMPLES_PER_SIGMA / width, _MAX_SAMPLES_PER_PIXEL * pixel_length))
    points = _core.resample(contour._arrays, contour.closed, count + (not contour.closed))
    return Series(points, np.full(count, 1 / count))


def _rebuild_contour(contour: Curve, samples: Array, max_step: float) -> Curve:
    """The smoothed ``samples`` at the contour's vertices, and inside edges longer than a step."""
    points = unroll_curve(contour)[0]
    arc_lengths = np.r_[0, np.cumsum(compute_edge_lengths(points))]
    fractions = arc_lengths / arc_lengths[-1]
    positions = subdivide_edges(np.ceil(np.diff(fractions) / max_step))
    fractions = interpolate_points(fractions[:, None], positions)[:, 0]
    samples = np.r_[samples, samples[:1]] if contour.closed else samples
    smoothed = interpolate_points(samples, fractions * (len(samples) - 1))
    repeats_first_point = len(points) == len(contour)
    result = copy_with_landmarks(contour, ())._copy_with_arrays(
        smoothed if repeats_first_point else smoothed[:-1], None, contour.closed
    )
    return copy_with_landmarks(result, locate_landmarks(get_landmarks(contour._arrays), positions))


def _rebuild_curve(curve: Curve, values: Array) -> Curve:
    # Resizing repeats the first point where a closed curve did.
    points = np.resize(values, curve.points.shape)
    return curve._copy_with_arrays(points, curve._arrays[1], curve.closed)
