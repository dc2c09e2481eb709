"""Removes the staircase from closed contours that were traced on a pixel grid."""

import math
from itertools import pairwise

import numpy as np

from .. import _core
from .._base.arrays import Array
from .curve import CurveArrays
from .polylines import compute_centroid, compute_edge_lengths, compute_length, interpolate_points

# The Gaussian's sigma along the contour is at least this, which reduces the error in a disc's
# circumference from 5% to under 1%, and at least the mean edge length, to prevent aliasing.
_MIN_SIGMA_PIXELS = 1.5
# Smaller point counts get the smoothing of this one, since more would erase the shape.
_MIN_SMOOTHING_POINT_COUNT = 200
SAMPLES_PER_SIGMA = 20
# A smoothed array has at most 300 points. With fewer, uniform samples cut its corners.
_POINTS_PER_SIGMA = 1.5

# The lattice test counts runs: edges, after collinear ones are merged.
_MIN_RUN_COUNT = 24
# Of the mean of exp(8i angle) over the runs, which is 1 if all angles are multiples of 45 degrees.
_MIN_ALIGNMENT = 0.9
# In radians and in pixels. Single-precision coordinates must pass.
_TOLERANCE = 0.01
# Not the median, since a nearly horizontal side alternates between long runs and single steps.
_RUN_QUANTILE, _MAX_RUN_PIXELS = 0.4, 4.0
# The fraction of corners that turn against the previous one. A comb has 0.5.
_MIN_ALTERNATING_FRACTION = 0.6

_KERNEL_RADIUS = 4 * SAMPLES_PER_SIGMA
_KERNEL = np.exp(-0.5 * (np.arange(-_KERNEL_RADIUS, _KERNEL_RADIUS + 1) / SAMPLES_PER_SIGMA) ** 2)
_KERNEL /= _KERNEL.sum()


class SmoothedContour:
    """The ``points`` that replace the pixel contour ``source``, and the map back to its indices.

    They do not follow its vertices, since a tracer may have dropped those inside straight runs.
    """

    def __init__(self, source: CurveArrays, pixel_size: float) -> None:
        self.source = source[0].copy(), source[1]
        self._edge_count = len(_core.compute_vertex_times((source[0], None), True)) - 1
        vertices = source[0][: self._edge_count]
        contour = (vertices - vertices[0]) / pixel_size
        arc_lengths = _compute_arc_lengths(contour)
        self._vertex_fractions = arc_lengths / arc_lengths[-1]
        # Canonical starts make the samples independent of the given start, direction and angle.
        first_vertex = _find_farthest_point(contour)
        dense = smooth_contour(np.roll(contour, -first_vertex, axis=0))
        first_sample = _find_farthest_point(dense)
        dense, self._dense_count = np.roll(dense, -first_sample, axis=0), len(dense)
        knots = _compute_arc_lengths(dense)
        count = round(_POINTS_PER_SIGMA * len(dense) / SAMPLES_PER_SIGMA)
        positions = np.interp(np.linspace(0, knots[-1], count + 1), knots, np.arange(len(knots)))
        samples = interpolate_points(np.r_[dense, dense[:1]], positions[:-1])
        self.points: Array = vertices[0] + pixel_size * samples
        # Of the source's length, for each point and for the end of the period.
        self._fractions = (first_sample + positions) / len(dense)
        self._fractions += self._vertex_fractions[first_vertex]

    def map_to_source(self, indices: Array, is_reversed: bool) -> Array:
        """Converts a column of a path. With ``is_reversed``, both index the reversed curves."""
        point_indices, source_indices = self._get_knots()
        if is_reversed:
            point_indices = len(self.points) - 1 - point_indices[::-1]
            source_indices = len(self.source[0]) - 1 - source_indices[::-1]
        mapped = _interpolate_periodically(indices, point_indices, source_indices)
        shifted: Array = mapped - mapped[0] // self._edge_count * self._edge_count
        return shifted

    def interpolate_points(self, source_indices: Array) -> Array:
        indices = _interpolate_periodically(source_indices, *self._get_knots()[::-1])
        return interpolate_points(np.r_[self.points, self.points[:1]], indices % len(self.points))

    def pull_back_gradient(self, gradient: Array) -> Array:
        """The gradient for the source's points, with the arc lengths of the samples fixed."""
        count = self._dense_count
        dense_indices = self._convert_to_indices(np.arange(count) / count)
        columns = (_scatter(axis, self._fractions[:-1] * count, count) for axis in gradient.T)
        result = np.column_stack(
            [_scatter(apply_periodic_gaussian(c), dense_indices, self._edge_count) for c in columns]
        )
        if len(result) == len(self.source[0]):
            return result
        result[0] /= 2  # As in the core, each copy of a repeated first point gets half.
        return np.concatenate([result, result[:1]])

    def _get_knots(self) -> tuple[Array, Array]:
        return np.arange(len(self.points) + 1.0), self._convert_to_indices(self._fractions)

    def _convert_to_indices(self, fractions: Array) -> Array:
        vertex_indices = np.arange(self._edge_count + 1.0)
        return _interpolate_periodically(fractions, self._vertex_fractions, vertex_indices)


def smooth_pixel_contour(points: Array, times: Array | None = None) -> SmoothedContour | None:
    """None if the closed curve is not a pixel contour."""
    pixel_size = find_pixel_size(points)
    return None if pixel_size is None else SmoothedContour((points, times), pixel_size)


def find_pixel_size(points: Array) -> float | None:
    """The lattice's spacing, in any unit and at any angle. None if it is not a pixel contour."""
    if points.shape[1:] != (2,) or len(points) < _MIN_RUN_COUNT or not _starts_on_lattice(points):
        return None
    with np.errstate(all="ignore"):
        return _estimate_pixel_size(points) if np.isfinite(points).all() else None


def _compute_arc_lengths(vertices: Array) -> Array:
    return np.append(0.0, np.cumsum(compute_edge_lengths(np.r_[vertices, vertices[:1]])))


def _find_farthest_point(vertices: Array) -> int:
    """From the centroid. The offsets break the ties of a symmetric shape."""
    offsets = vertices - compute_centroid(np.r_[vertices, vertices[:1]])
    return int(np.argmax(np.linalg.norm(offsets, axis=1) + offsets @ [1e-7, 6e-8]))


def _interpolate_periodically(queries: Array, x: Array, y: Array) -> Array:
    """Extends the increasing function through one period of knots."""
    periods, offsets = np.divmod(queries - x[0], x[-1] - x[0])
    values: Array = np.interp(x[0] + offsets, x, y) + periods * (y[-1] - y[0])
    return values


def _scatter(values: Array, positions: Array, count: int) -> Array:
    """The transpose of linear interpolation among ``count`` periodic samples."""
    indices, fractions = np.floor(positions).astype(np.intp), positions % 1
    weights = np.r_[values * (1 - fractions), values * fractions]
    return np.bincount(np.r_[indices, indices + 1] % count, weights, count).astype(np.float64)


def _starts_on_lattice(points: Array) -> bool:
    """Whether most of the first corners are multiples of 45 degrees: a fast necessary condition."""
    rows = points[:10].tolist()
    angles = [math.atan2(y1 - y0, x1 - x0) for (x0, y0), (x1, y1) in pairwise(rows)]
    corners = [8 * (after - before) for before, after in pairwise(angles)]
    return sum(abs(math.sin(corner / 2)) < 4 * _TOLERANCE for corner in corners) >= 4


def _estimate_pixel_size(points: Array) -> float | None:
    runs = _merge_collinear_edges(points)
    if len(runs) < _MIN_RUN_COUNT:
        return None
    lengths = np.abs(runs)
    alignment = np.mean((runs / lengths) ** 8)
    if not abs(alignment) > _MIN_ALIGNMENT:
        return None
    angles = np.angle(runs) - np.angle(alignment) / 8
    is_axial, is_diagonal = (np.abs(f(2 * angles)) < 2 * _TOLERANCE for f in (np.sin, np.cos))
    # Axial runs are whole pixels. Diagonal ones depend on the tracer and its level.
    distinct_lengths = np.unique(lengths[is_axial if is_axial.any() else is_diagonal])
    steps = np.diff(distinct_lengths, prepend=0)
    pixel_size = float(steps[steps > _TOLERANCE * steps[:1]].min(initial=np.inf))
    if not 0 < np.quantile(lengths, _RUN_QUANTILE) / pixel_size <= _MAX_RUN_PIXELS:
        return None
    has_diagonals = is_axial.any() and is_diagonal.any()
    has_large_integer_steps = pixel_size > 1.5 and np.array_equal(points, points.round())
    if has_diagonals and not has_large_integer_steps:
        return pixel_size
    # Otherwise it could be a drawing on a grid, so it must be mostly a staircase.
    is_left_turn = (runs * np.roll(runs, 1).conj()).imag > 0
    is_staircase = np.mean(is_left_turn != np.roll(is_left_turn, 1)) > _MIN_ALTERNATING_FRACTION
    return pixel_size if is_staircase and (has_diagonals or not has_large_integer_steps) else None


def _merge_collinear_edges(points: Array) -> np.ndarray:
    """The runs of a closed planar curve, as complex numbers."""
    vertices = points.view(np.complex128)[:, 0]
    vertices = vertices[vertices != np.roll(vertices, -1)]
    angles = np.angle(np.roll(vertices, -1) - vertices)
    corners = vertices[np.abs(np.sin((angles - np.roll(angles, 1)) / 2)) > _TOLERANCE / 2]
    runs: np.ndarray = np.roll(corners, -1) - corners
    return runs


def compute_relative_sigma(length: float, point_count: int = _MIN_SMOOTHING_POINT_COUNT) -> float:
    """The Gaussian's sigma, as a fraction of a contour's ``length`` in pixels."""
    return max(_MIN_SIGMA_PIXELS / length, 1 / max(point_count, _MIN_SMOOTHING_POINT_COUNT))


def smooth_contour(contour: Array, point_count: int = _MIN_SMOOTHING_POINT_COUNT) -> Array:
    """``SAMPLES_PER_SIGMA`` smoothed points per sigma, at uniform arc lengths of ``contour``.

    ``contour`` is in pixels. ``point_count`` is the number of points that will represent it.
    """
    sigma = compute_relative_sigma(compute_length(np.r_[contour, contour[:1]]), point_count)
    uniform = _core.resample(
        (np.ascontiguousarray(contour), None), True, round(SAMPLES_PER_SIGMA / sigma)
    )
    return np.column_stack([apply_periodic_gaussian(axis) for axis in uniform.T])


def apply_periodic_gaussian(values: Array) -> Array:
    """Filters a 1-D array, with a sigma of ``SAMPLES_PER_SIGMA`` samples."""
    return np.convolve(np.pad(values, _KERNEL_RADIUS, "wrap"), _KERNEL, "valid")
