"""The kind of curves that a model supports, and their sampling-independent geometry."""

from dataclasses import dataclass
from typing import override

import numpy as np

from ... import _core
from ..._base.arrays import Array
from ..._base.validation import validate_bool, validate_integer
from ..._datamodel.polylines import (
    as_rows,
    compute_centroid,
    compute_edge_lengths,
    compute_length,
    interpolate_points,
)

_MAX_DIM = 512
_PROFILE_TANGENT_COUNT = 64
_PROFILE_SCALE_COUNT = 6


@dataclass(frozen=True)
class Space:
    """Excludes scale, reflection and direction: every model can keep or ignore each of them."""

    dim: int
    closed: bool
    ignore_rotation: bool

    def __post_init__(self) -> None:
        validate_integer(self.dim, "the dimension", 1, _MAX_DIM)
        validate_bool(self.closed, "closed")
        validate_bool(self.ignore_rotation, "ignore_rotation")

    @classmethod
    def from_options(cls, points: Array, options: _core.Options) -> "Space":
        if options.penalty:
            raise ValueError(
                f"learned distances support no penalty, got {options.penalty}; "
                "use method='exact' or 'dp'"
            )
        dim = as_rows(points).shape[1]
        return cls(dim, options.closed, options.ignore_rotation and dim > 1)

    @override
    def __str__(self) -> str:
        ends = "closed" if self.closed else "open"
        if self.dim == 1:
            return f"{ends} functions"
        rotation = "ignoring" if self.ignore_rotation else "keeping"
        return f"{ends} curves in {self.dim} dimensions, {rotation} rotation"


def get_vertices(points: Array, closed: bool) -> Array:
    """The points, with the first again at the end of a closed curve."""
    rows = as_rows(points)
    return np.r_[rows, rows[:1]] if closed else rows


def compute_arc_length(points: Array, closed: bool) -> float:
    return compute_length(get_vertices(points, closed))


def normalize_path(points: Array, closed: bool) -> Array:
    """The :func:`get_vertices` of the curve at unit length, from the origin."""
    path = get_vertices(points, closed)
    return np.asarray((path - path[0]) / (compute_arc_length(points, closed) or 1))


def compute_mean_tangents(points: Array, closed: bool, count: int) -> Array:
    """The mean unit tangent on each of ``count`` equal arcs; shorter where the curve bends.

    A closed curve starts at the point furthest from its centroid, whatever its first point.
    """
    path = normalize_path(points, closed)
    knots, positions = np.r_[0, np.cumsum(compute_edge_lengths(path))], np.linspace(0, 1, count + 1)
    if closed:
        start_index = np.linalg.norm(path - compute_centroid(path), axis=1).argmax()
        positions = (positions + knots[start_index]) % 1
    return np.asarray(count * np.diff(interpolate_points(path, positions, knots), axis=0))


def compute_straightness_profile(points: Array, closed: bool) -> Array:
    """The mean tangent length at several scales: an inexpensive shape descriptor."""
    fine = compute_mean_tangents(points, closed, _PROFILE_TANGENT_COUNT)
    coarse = (
        fine.reshape(-1, 2**k, fine.shape[1]).mean(axis=1) for k in range(_PROFILE_SCALE_COUNT)
    )
    return np.array([np.linalg.norm(level, axis=1).mean() for level in coarse])


def list_variants(points: Array, options: _core.Options) -> list[Array]:
    """The curve, then its mirror image and reversals, as far as the options ignore them."""
    rows = as_rows(points)
    mirror_image = np.c_[-rows[:, 0], rows[:, 1:]]
    return [
        (mirror_image if is_mirrored else rows)[:: -1 if is_reversed else 1]
        for is_mirrored, is_reversed in _core.get_variants(options, rows.shape[1])
    ]
