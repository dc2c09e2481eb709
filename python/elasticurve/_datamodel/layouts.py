"""Detects arrays whose axes follow another library's order, and padded collections."""

import math
from collections.abc import Sequence

import numpy as np

from .._base.arrays import Array

# A bare array with so few points, in so many dimensions, counts as transposed.
_MAX_SUSPECT_POINT_COUNT = 3
MIN_SUSPECT_DIM = 8
# An array with more dimensions than points is accepted if the mean step between its rows is at most
# this fraction of that between its columns. White noise has 1, and a random walk of 4 points 0.47.
_MAX_STEP_RATIO = 0.65
# Nor may adjacent columns be much closer than distant ones, as the samples of a series are.
_MIN_COLUMN_STEP_RATIO = 0.4


def has_transposed_shape(shape: Sequence[int]) -> bool:
    return (
        len(shape) == 2 and 0 < shape[0] <= _MAX_SUSPECT_POINT_COUNT and shape[1] >= MIN_SUSPECT_DIM
    )


def has_more_dims_than_points(shape: Sequence[int]) -> bool:
    return len(shape) == 2 and shape[1] >= MIN_SUSPECT_DIM and 0 < shape[0] < shape[1]


def is_transposed(points: Array) -> bool:
    """Whether time runs along the second axis, as in aeon and in PyTorch's convolutions."""
    if not has_more_dims_than_points(points.shape):
        return False
    if has_transposed_shape(points.shape):
        return True
    with np.errstate(all="ignore"):  # The core reports values that are not finite.
        row_step, column_step = (np.abs(np.diff(points, axis=axis)).mean() for axis in (0, 1))
        distant_step = np.abs(points - np.roll(points, points.shape[1] // 3, axis=1)).mean()
    is_series = column_step < _MIN_COLUMN_STEP_RATIO * distant_step
    return bool(is_series or row_step > _MAX_STEP_RATIO * column_step)


def check_not_transposed(shape: Sequence[int], name: str) -> None:
    if has_transposed_shape(shape):
        raise make_transposed_error(shape, name)


def make_transposed_error(shape: Sequence[int], name: str) -> ValueError:
    return ValueError(
        f"{name} has shape {tuple(shape)}: {shape[0]} points in {shape[1]} dimensions. "
        f"Points are rows, so pass {name}.T, or wrap it in Curve to skip this check"
    )


def check_not_one_curve(shape: Sequence[int], name: str) -> None:
    if len(shape) == 2 and shape[0] > 1 and shape[1] <= _MAX_SUSPECT_POINT_COUNT:
        raise ValueError(
            f"{name} has shape {tuple(shape)}, which looks like one curve, not {shape[0]} "
            f"functions. Pass [{name}], or wrap each row in Curve to skip this check"
        )


def has_dims_first_shape(shape: Sequence[int]) -> bool:
    """Whether it could be fdasrsf's ``(d, points, count)``, for planar or space curves."""
    return len(shape) == 3 and shape[0] in (2, 3) and min(shape[1:]) > _MAX_SUSPECT_POINT_COUNT


def make_layout_error(shape: Sequence[int], name: str, is_channels_first: bool) -> ValueError:
    """For a stacked collection."""
    advice = []
    if is_channels_first:
        advice.append(f"(count, channels, time), as in aeon, pass {name}.transpose(0, 2, 1)")
    if has_dims_first_shape(shape):
        advice.append(f"(d, points, count), as in fdasrsf, pass {name}.transpose(2, 1, 0)")
    return ValueError(
        f"{name} has shape {tuple(shape)}: {shape[0]} curves of {shape[1]} points in {shape[2]} "
        f"dimensions. If it is {'; if it is '.join(advice)}. To skip this check, pass "
        f"[Curve(points) for points in {name}]"
    )


def ends_with_nan(points: Array) -> bool:
    return points.size > 0 and math.isnan(points.item(-1))


def count_unpadded_points(points: Array) -> int:
    """Excludes the trailing points that are NaN in every coordinate, unless fewer than 2 remain."""
    indices = np.flatnonzero(~np.isnan(points.reshape(len(points), -1)).all(axis=1))
    return int(indices[-1]) + 1 if len(indices) and indices[-1] > 0 else len(points)
