"""The values of ``space=``."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array, as_real_array

SPACE_NAMES = ("sphere", "euclidean")
# A normalized vector's norm is this close to 1. Normalizing it again could change its last digit.
UNIT_NORM_TOLERANCE = 1e-15


@dataclass(frozen=True, init=False)
class Sphere:
    """The unit sphere. Curves are 3-D unit vectors, joined by great-circle arcs.

    They are compared by their transported SRVs, in the tangent plane at ``reference``.

    Attributes:
        reference: A 3-D vector, which is normalized. The default is the reference that the curves
            have, or else the normalized mean of all points in the call.
    """

    reference: tuple[float, ...] | None

    def __init__(self, reference: ArrayLike | None = None) -> None:
        point = None if reference is None else _normalize_reference(reference)
        object.__setattr__(self, "reference", point)

    @staticmethod
    def from_degrees(longitude: ArrayLike, latitude: ArrayLike) -> Array:
        """Unit vectors along a new last axis, for degrees east and degrees north."""
        east, north = as_real_array(longitude, "longitude"), as_real_array(latitude, "latitude")
        for name, values, limit in ("longitude", east, math.inf), ("latitude", north, 90):
            for index in np.flatnonzero(~np.isfinite(values) | (np.abs(values) > limit))[:1]:
                requirement = "finite" if name == "longitude" else "from -90 to 90"
                raise ValueError(
                    f"{name} must be {requirement}, got {values.flat[index]} at sample {index}"
                )
        if east.shape != north.shape and 1 not in (east.size, north.size):
            raise ValueError(
                f"longitude and latitude must have one shape, got {east.shape} and {north.shape}"
            )
        # Without this reduction, 180 and -180 would differ by rounding, and make an edge.
        east = np.where((east > 180) | (east <= -180), 180 - (180 - east) % 360, east)
        east, north = np.broadcast_arrays(np.radians(east), np.radians(north))
        radius = np.cos(north)
        return np.stack([radius * np.cos(east), radius * np.sin(east), np.sin(north)], axis=-1)

    @staticmethod
    def to_degrees(points: ArrayLike) -> Array:
        """Longitude, from -180 to 180, and latitude, along the last axis of 3-D ``points``."""
        vectors = as_real_array(points, "points")
        if vectors.shape[-1:] != (3,):
            raise ValueError(f"points must have shape (..., 3), got {vectors.shape}")
        x, y, z = np.moveaxis(vectors, -1, 0)
        angles = np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1)
        return np.asarray(np.degrees(angles))

    def _get_reference(self) -> tuple[float, ...]:
        """It is resolved once for a whole call, so that no tile or subset derives its own."""
        assert self.reference is not None, "the reference is not resolved"
        return self.reference


type Space = Sphere | Literal["sphere", "euclidean"] | None

DEFAULT_SPHERE = Sphere()


def _normalize_reference(reference: ArrayLike) -> tuple[float, ...]:
    vector = as_real_array(reference, "reference")
    if vector.shape != (3,):
        raise ValueError(
            f"reference must have shape (3,), got {vector.shape}; convert a longitude and a "
            "latitude with Sphere.from_degrees"
        )
    values = vector.tolist()
    if not 0 < (norm := math.hypot(*values)) < math.inf:
        raise ValueError(f"reference must be finite and not zero, got {values}")
    return tuple(values if abs(norm - 1) <= UNIT_NORM_TOLERANCE else (vector / norm).tolist())


def parse_space(space: object) -> Sphere | None:
    """None stands for Euclidean space."""
    if space is None or isinstance(space, Sphere):
        return space
    if not isinstance(space, str) or space not in SPACE_NAMES:
        error_type = ValueError if isinstance(space, str) else TypeError
        raise error_type(f'space must be Sphere(), "sphere", "euclidean" or None, got {space!r}')
    return DEFAULT_SPHERE if space == "sphere" else None


def infer_space(requested: object, curve_spaces: Iterable[Sphere | None]) -> Sphere | None:
    """The curves supply what ``requested`` leaves open. Conflicting references are dropped."""
    space = parse_space(requested)
    if requested is not None and (space is None or space.reference is not None):
        return space
    if not (references := {each.reference: each for each in curve_spaces if each is not None}):
        return space
    references.pop(None, None)
    return next(iter(references.values())) if len(references) == 1 else DEFAULT_SPHERE


def make_sphere_error(feature: str, remedy: str) -> ValueError:
    return ValueError(f"space=Sphere does not support {feature}; {remedy}")
