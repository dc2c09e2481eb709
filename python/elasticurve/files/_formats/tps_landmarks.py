"""Attaches a TPS specimen's landmarks to its curve."""

from collections.abc import Sequence

import numpy as np

from ..._base.arrays import Array, Indices
from ..._base.validation import validate_integer
from ..._datamodel.curve import Curve, unroll_curve
from ..._datamodel.polylines import interpolate_points

# Fractions of the diagonal of the curve's bounding box. A landmark within the first of a vertex
# adds no vertex, and one beyond the second from the curve does not belong to it.
_SNAP_DISTANCE, _MAX_DISTANCE = 0.005, 0.05


class LandmarkAttacher:
    """Serves all the files of one call, whose landmarks must lie in the same order."""

    def __init__(self, selection: bool | Sequence[int]) -> None:
        """``selection`` is True for all the landmarks, or else their one-based numbers."""
        self._numbers: list[int] | None = None
        self._first: tuple[str, list[int]] | None = None  # A specimen's name, and its order.
        if isinstance(selection, bool | np.bool_):
            return
        if np.ndim(selection) != 1 or not len(selection):
            raise ValueError(
                f"landmarks= must be True or a list of one-based numbers, got {selection!r}"
            )
        self._numbers = sorted({validate_integer(k, "landmarks", 1) for k in selection})

    def attach_landmarks(self, curve: Curve, landmarks: Array) -> Curve:
        """``landmarks`` has a row of NaN for a missing one. Errors do not name the file."""
        numbers = np.array(self._numbers or range(1, len(landmarks) + 1), np.int64)
        if not len(numbers) or numbers[-1] > len(landmarks):
            raise ValueError(
                f"{curve.name} has {len(landmarks)} landmarks, "
                f"but landmarks= needs {max(numbers, default=1)}"
            )
        vertices = unroll_curve(curve)[0]
        positions = np.array(
            [_project_landmark(vertices, landmarks[k - 1], f"{k} of {curve.name}") for k in numbers]
        )
        positions = positions % (len(vertices) - 1) if curve.closed else positions
        if len(np.unique(positions)) < len(positions):
            raise ValueError(
                f"two landmarks of {curve.name} are nearest to the same point of its curve; "
                "select distinct ones with landmarks="
            )
        order = _order_landmarks(positions, curve.closed)
        self._check_order(curve.name, numbers[order].tolist())
        all_positions = np.union1d(np.arange(len(curve)), positions)
        points = interpolate_points(vertices, all_positions)
        indices = np.searchsorted(all_positions, positions[order])
        if not curve.closed and indices[0] > indices[-1]:
            points, indices = points[::-1], len(points) - 1 - indices
        return Curve(points, None, curve.closed, curve.name, curve.label, landmarks=indices)

    def _check_order(self, name: str, numbers: list[int]) -> None:
        first_name, expected = self._first = self._first or (name, numbers)
        if numbers != expected:
            raise ValueError(
                f"the landmarks of {name} lie along its curve in the order {numbers}, "
                f"but those of {first_name} in the order {expected}"
            )


def _project_landmark(vertices: Array, landmark: Array, name: str) -> float:
    """The fractional vertex index of the curve's nearest point."""
    if np.isnan(landmark).any():
        raise ValueError(f"landmark {name} is missing; select the others with landmarks=")
    size = float(np.linalg.norm(np.ptp(vertices, axis=0))) or 1.0
    offsets, edges = (landmark - vertices[:-1]) / size, np.diff(vertices, axis=0) / size
    squared_lengths = np.maximum(np.square(edges).sum(axis=1), np.finfo(np.float64).tiny)
    fractions = np.clip((offsets * edges).sum(axis=1), 0, squared_lengths) / squared_lengths
    distances = np.linalg.norm(offsets - fractions[:, None] * edges, axis=1)
    edge = int(np.argmin(distances))
    if distances[edge] > _MAX_DISTANCE:
        raise ValueError(
            f"landmark {name} is {distances[edge]:.0%} of the curve's size away from it; "
            "select those on the curve with landmarks="
        )
    fraction = float(fractions[edge])
    vertex_distance = abs(fraction - round(fraction)) * np.sqrt(squared_lengths[edge])
    return edge + (round(fraction) if vertex_distance <= _SNAP_DISTANCE else fraction)


def _order_landmarks(positions: Array, closed: bool) -> Indices:
    """Their order along the curve, which does not depend on its start or its direction."""
    order = np.argsort(positions)
    if not closed:
        return order if order[0] <= order[-1] else order[::-1]
    order = np.roll(order, -int(np.argmin(order)))
    return order if len(order) < 3 or order[1] < order[-1] else np.r_[order[:1], order[:0:-1]]
