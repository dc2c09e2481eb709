"""Warps of [0, 1], as rows of values on a grid."""

from collections.abc import Iterable

import numpy as np

from .. import _core
from .._base.arrays import Array


def interpolate_across_jumps(queries: Array, x: Array, y: Array) -> Array:
    """Interpolates y over a non-decreasing x, averaging the limits from the left and the right."""
    # Among equal x, np.interp takes the last; mirroring makes that the first.
    midpoints: Array = (np.interp(queries, x, y) + np.interp(-queries, -x[::-1], y[::-1])) / 2
    return midpoints


def convert_paths_to_warps(paths: Iterable[Array], grid: Array) -> Array:
    """Each path joins two curves whose vertex times are ``grid``."""
    return np.array([_core.convert_path_to_warp(path, grid) for path in paths])
