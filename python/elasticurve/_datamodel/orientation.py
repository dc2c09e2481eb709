"""The orientation of closed planar curves, and the reversal of curves and paths."""

import math
from enum import IntEnum

import numpy as np

from .._base.arrays import Array
from .curve import CurveArrays
from .landmarks import attach_landmarks, get_landmarks, reverse_landmarks

# Fractions of the squared length; a circle has 0.08, and a lobe of a figure of eight about 0.02.
_SMALL_AREA = 0.01
_ZERO_AREA = 1e-12
# A small area is ambiguous if it is less than this fraction of the area without signs. Thin and
# spiky outlines have a small area too, but none of it cancels.
_MIN_NET_AREA_FRACTION = 0.5
_SCAN_LINE_COUNT = 64


class Orientation(IntEnum):
    CLOCKWISE = -1
    AMBIGUOUS = 0
    COUNTER_CLOCKWISE = 1


def compute_orientation(points: Array) -> Orientation:
    """Curves that are not planar, or not valid, count as counter-clockwise: they stay as given."""
    if points.shape[1:] != (2,) or len(points) < 2:
        return Orientation.COUNTER_CLOCKWISE
    with np.errstate(all="ignore"):
        vertices = points.view(np.complex128)[:, 0]
        vertices = np.concatenate([vertices, vertices[:1]]) - vertices[0]
        length = float(np.abs(vertices[1:] - vertices[:-1]).sum())
        if not 0 < length < math.inf:
            return Orientation.COUNTER_CLOCKWISE
        vertices /= length
        area = np.vdot(vertices[:-1], vertices[1:]).imag / 2
    if abs(area) < _SMALL_AREA and (abs(area) < _ZERO_AREA or _has_cancelling_areas(vertices)):
        return Orientation.AMBIGUOUS
    return Orientation.COUNTER_CLOCKWISE if area > 0 else Orientation.CLOCKWISE


def _has_cancelling_areas(vertices: np.ndarray) -> bool:
    """Integrates the winding number of a complex polygon, along lines across its principal axis."""
    vertices = vertices - vertices[1:].mean()
    vertices = vertices * np.exp(-0.5j * np.angle(np.square(vertices[1:]).sum()))
    # Line k is at x = k.
    x = (vertices.real - vertices.real.min()) / np.ptp(vertices.real) * _SCAN_LINE_COUNT - 0.5
    next_lines = np.ceil(x).astype(np.intp)
    counts = np.abs(np.diff(next_lines))
    edges = np.repeat(np.arange(len(counts)), counts)
    offsets = np.arange(len(edges)) - (np.cumsum(counts) - counts)[edges]
    lines = np.minimum(next_lines[:-1], next_lines[1:])[edges] + offsets
    steps = np.diff(x)[edges]
    heights = vertices.imag[edges] + (lines - x[edges]) / steps * np.diff(vertices.imag)[edges]
    order = np.lexsort((heights, lines))
    # The winding number returns to 0 at the end of each line.
    areas = np.cumsum(np.sign(steps[order]))[:-1] * np.diff(heights[order])
    return bool(abs(areas.sum()) < _MIN_NET_AREA_FRACTION * np.abs(areas).sum())


def orient_curve(arrays: CurveArrays) -> CurveArrays:
    is_clockwise = compute_orientation(arrays[0]) is Orientation.CLOCKWISE
    return reverse_curve(arrays) if is_clockwise else arrays


def reverse_curve(arrays: CurveArrays) -> CurveArrays:
    """Negating the times makes it exactly its own inverse. The curve is closed."""
    points, times = arrays
    reversed_arrays = points[::-1].copy(), None if times is None else -times[::-1]
    if landmarks := get_landmarks(arrays):
        return attach_landmarks(reversed_arrays, reverse_landmarks(landmarks, len(points), True))
    return reversed_arrays


def reverse_closed_path(path: Array, point_counts: tuple[int, int]) -> Array:
    """The same matching, in the indices of both closed curves reversed."""
    periods = np.round(path[-1] - path[0])
    starts = (np.subtract(point_counts, 1) - path[0]) % periods
    reversed_path: Array = starts + (path[-1] - path[::-1])
    return reversed_path
