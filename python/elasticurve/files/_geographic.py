"""Curves from longitudes and latitudes, for all the readers that have them."""

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._datamodel.curve import Curve
from .._datamodel.space import DEFAULT_SPHERE, Space, Sphere

# Of longitude and latitude. Some files count longitudes from 0 to 360.
DEGREE_LIMITS = np.array([360, 90])
RANGE_DESCRIPTION = "a longitude must be from -360 to 360, and a latitude from -90 to 90"


def is_out_of_range(degrees: Array) -> Any:
    """For each value of the ``(n, 2)`` longitudes and latitudes. True for NaN."""
    return ~(np.abs(degrees) <= DEGREE_LIMITS)


def make_track(
    degrees: Array, times: Array | None, space: Space, name: str, label: Any, closed: bool = False
) -> Curve:
    """With ``space="euclidean"``, it is planar, and its longitude continues past 180 degrees."""
    longitudes, latitudes = degrees.T
    if space == "euclidean":
        points = np.c_[np.unwrap(longitudes, period=360), latitudes]
        return Curve(points, times, closed, name, label)
    points = Sphere.from_degrees(longitudes, latitudes)
    return Curve(points, times, closed, name, label, space=DEFAULT_SPHERE)
