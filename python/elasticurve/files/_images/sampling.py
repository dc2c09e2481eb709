"""Samples a traced outline, almost independently of its rotation in the image.

The constants were tuned on the benchmark ``test_rotated_jpegs``. Uniform samples from an arbitrary
start leave a third of its rotated copies too distant from their originals, since each cuts the
corners differently. A canonical start leaves a twentieth, and curvature-adaptive spacing almost
none.
"""

import numpy as np

from ..._api.transforms import resample
from ..._base.arrays import Array
from ..._datamodel.pixel_contours import apply_periodic_gaussian, smooth_contour
from ..._datamodel.polylines import interpolate_points

# The fraction of the points that is distributed by curvature instead of by arc length.
_CURVATURE_WEIGHT = 0.6


def sample_outline(trace: Array, point_count: int) -> tuple[Array, Array]:
    """``point_count`` points on the smoothed trace, and their normalized arc lengths."""
    smoothed = smooth_contour(trace, point_count)
    dense = resample(smoothed, len(smoothed), closed=True).points
    farthest = np.linalg.norm(dense - dense.mean(axis=0), axis=1).argmax()
    dense = np.roll(dense, -farthest, axis=0)
    edges = (np.roll(dense, -1, axis=0) - dense) @ np.array([1, 1j])
    curvature = apply_periodic_gaussian(np.abs(np.angle(edges * np.roll(edges, 1).conj())))
    # This exponent minimizes the squared error in the directions of the chords.
    density = curvature ** (2 / 3)
    weights = (1 - _CURVATURE_WEIGHT) / len(dense) + _CURVATURE_WEIGHT * density / density.sum()
    times = np.linspace(0, 1, len(dense) + 1)
    sample_times = np.interp(
        np.arange(point_count) / point_count, np.r_[0, np.cumsum(weights)], times
    )
    return interpolate_points(np.r_[dense, dense[:1]], sample_times, times), sample_times
