"""Landmarks: point indices that travel with a curve's arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array, Indices

type Landmarks = tuple[int, ...]

_MAX_INDEX = 2**31 - 1


class LandmarkArrays(tuple[Array, Array | None]):
    """The points and times of a curve that has landmarks. The core reads the attribute."""

    landmarks: Landmarks


def get_landmarks(arrays: object) -> Landmarks:
    return arrays.landmarks if type(arrays) is LandmarkArrays else ()


def attach_landmarks(
    arrays: tuple[Array, Array | None], landmarks: Landmarks
) -> tuple[Array, Array | None]:
    if not landmarks:
        return arrays
    marked = LandmarkArrays(arrays)
    marked.landmarks = landmarks
    return marked


def parse_landmarks(landmarks: ArrayLike, name: str) -> Landmarks:
    """The core checks their range and their order."""
    values = np.asarray(landmarks, dtype=object)
    indices: list[Any] = values.tolist() if values.ndim == 1 else [None]
    if any(isinstance(k, bool) or not isinstance(k, int | np.integer) for k in indices):
        raise TypeError(
            f"landmarks of {name} must be a sequence of integer point indices, "
            f"got {landmarks!r:.80}"
        )
    return tuple(min(max(int(k), -_MAX_INDEX), _MAX_INDEX) for k in indices)


def reverse_landmarks(landmarks: Landmarks, point_count: int, closed: bool) -> Landmarks:
    """For the points in reverse order. Those of an open curve are renumbered, to increase."""
    mirrored = tuple(point_count - 1 - index for index in landmarks)
    return mirrored if closed else mirrored[::-1]


def locate_landmarks(landmarks: Landmarks, positions: Array) -> Landmarks:
    """Their indices among increasing fractional ``positions``, which include every vertex."""
    return tuple(np.searchsorted(positions, np.subtract(landmarks, 1e-9)).tolist())


def round_landmarks(landmark_times: Array, times: Array) -> Landmarks:
    """The distinct indices of ``times`` that are nearest to the increasing ``landmark_times``."""
    ranks = np.arange(len(landmark_times))
    indices = np.round(np.interp(landmark_times, times, np.arange(len(times)))).astype(np.int64)
    offsets = np.minimum(np.maximum.accumulate(indices - ranks), len(times) - len(ranks))
    return tuple((offsets + ranks).tolist())


def allocate_edges(sizes: Array, edge_count: int) -> Indices:
    """At least one edge for each piece, and otherwise in proportion to ``sizes``."""
    sizes = sizes if sizes.any() else np.ones_like(sizes)
    # The sizes in units of the common edge size, beyond the edge that each piece gets anyway.
    excess = np.maximum(sizes / sizes.sum() * edge_count - 1, 0)
    spare_count = edge_count - len(sizes)
    ends = np.round(np.cumsum(excess) / (excess.sum() or 1) * spare_count).astype(np.int64)
    return 1 + np.diff(ends, prepend=0)


def make_landmark_error(feature: str, advice: str = "") -> ValueError:
    advice = advice or "give curves without landmarks"
    return ValueError(f"landmarks are not supported by {feature}; {advice}")


def reject_device(device: str) -> None:
    """For curves that have landmarks."""
    if device != "cpu":
        raise make_landmark_error(f'device="{device}"', 'give device="cpu"')


def reject_landmarks(curves: Iterable[object], feature: str, advice: str = "") -> None:
    """``curves`` holds Curves, bare arrays or the arrays of the core."""
    for curve in curves:
        if type(getattr(curve, "_arrays", curve)) is LandmarkArrays:
            raise make_landmark_error(feature, advice)
