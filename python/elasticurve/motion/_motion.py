"""A curve that keeps the recording from which it was computed."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, override

import numpy as np

from .._base.arrays import Array
from .._datamodel.curve import Curve
from ._interpolation import (
    build_geodesic_recording,
    check_compatible_skeletons,
    check_same_euler_order,
)
from ._kinematics import compute_world_positions, list_bones
from ._mean_poses import build_marker_recording, build_mean_recording
from ._representations import REPRESENTATIONS
from ._skeleton import Recording


class MotionCurve(Curve):
    """A curve with a motion's coordinates, such as a resampled one. It has no poses."""

    # `_has_all_markers`: its markers are all those that were seen, and not a user's selection.
    __slots__ = ("_has_all_markers", "columns", "representation")
    _has_all_markers: bool
    columns: tuple[str, ...]
    representation: str

    @override
    def _check_comparable(self, other: Curve) -> None:
        """Joints with different names may correspond, but equal names must have equal indices."""
        if not isinstance(other, MotionCurve) or other.columns == self.columns:
            return
        if self.representation != other.representation:
            raise ValueError(
                f"{self.name!r} is read as {self.representation}, "
                f"but {other.name!r} as {other.representation}"
            )
        column_indices = {name: index for index, name in enumerate(self.columns)}
        is_reordered = any(
            column_indices.get(name, index) != index for index, name in enumerate(other.columns)
        )
        # Markers are sorted by name, so different ones share an index only by chance.
        has_other_markers = self._has_all_markers and other._has_all_markers
        if is_reordered or has_other_markers or self.dim != other.dim:
            raise ValueError(
                f"{self.name!r} and {other.name!r} differ in their joints, or in their order; "
                "read both with joints= naming the same ones"
            )

    @override
    def _copy_with_arrays(self, points: Array, times: Array | None, closed: bool) -> Curve:
        curve = MotionCurve(points, times, closed, self.name, self.label)
        for name in MotionCurve.__slots__:
            setattr(curve, name, getattr(self, name))
        return curve

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        state = {name: getattr(self, name) for name in MotionCurve.__slots__}
        return MotionCurve, super().__reduce__()[1], (None, state)


class Motion(MotionCurve):
    """A curve with a point for each frame, and times in seconds. See :func:`read_motion`.

    Attributes:
        representation: "angles", "positions" or "rotations".
        columns: The name of each coordinate of the points.
        recording: The whole skeleton and its poses, including unselected joints.
    """

    __slots__ = ("_joint_indices", "recording")

    def __init__(
        self,
        recording: Recording,
        representation: str,
        chosen: tuple[int, ...],
        name: str = "",
        label: Any = None,
        points: Array | None = None,
        has_all_markers: bool = False,
    ) -> None:
        columns, computed_points = REPRESENTATIONS[representation](recording, chosen)
        super().__init__(
            computed_points if points is None else points, recording.times, False, name
        )
        self.recording, self.representation, self._joint_indices = recording, representation, chosen
        self.columns, self.label = tuple(columns), label
        self._has_all_markers = has_all_markers

    @property
    def joints(self) -> tuple[str, ...]:
        """The names of the selected joints."""
        return tuple(self.recording.joints[index].name for index in self._joint_indices)

    @property
    def bones(self) -> list[tuple[int, int]]:
        """Each bone, as two indices into the points of :meth:`positions`."""
        return list_bones(self.recording)

    @property
    def position_names(self) -> list[str]:
        first_pose = self.recording.at(self.t[:1])
        return compute_world_positions(first_pose, range(len(first_pose.joints)))[0]

    def positions(self) -> Array:
        """``(frames, points, 3)``: every joint and bone tip, in world coordinates."""
        return compute_world_positions(self.recording, range(len(self.recording.joints)))[1]

    def rotations(self) -> Array:
        """``(frames, k, 3, 3)``: the rotation of each of ``joints`` in its parent's frame."""
        return np.stack([self.recording.rotation(index) for index in self._joint_indices], axis=1)

    def _replace_recording(self, recording: Recording) -> Motion:
        fields = self.representation, self._joint_indices, self.name, self.label
        return Motion(recording, *fields, has_all_markers=self._has_all_markers)

    @override
    def _make_geodesic_step(
        self, other: object, path: Array, points: Array, fraction: float
    ) -> Curve:
        # A geodesic of positions changes the bone lengths, so its points are not skeleton poses.
        if not isinstance(other, Motion) or self.representation == "positions":
            return super()._make_geodesic_step(other, path, points, fraction)
        check_compatible_skeletons(self.recording, other.recording)
        if self._joint_indices != other._joint_indices:
            raise ValueError(
                f"{self.name!r} and {other.name!r} must select the same joints, "
                f"got {self.joints} and {other.joints}"
            )
        first, last = (
            motion.recording.at(np.interp(index, np.arange(len(motion)), motion.t))
            for motion, index in zip((self, other), path.T, strict=True)
        )
        recording = build_geodesic_recording(
            first, last, fraction, self.representation, self._joint_indices, points
        )
        return Motion(recording, self.representation, self._joint_indices, points=points)

    @override
    def _make_mean(
        self, mean: Curve, curves: Sequence[Curve], weights: Array, warps: Sequence[Array]
    ) -> Curve:
        motions = [curve for curve in curves if isinstance(curve, Motion)]
        indices = self._joint_indices
        if self.recording.is_markers:
            recording = build_marker_recording(self.recording, indices, mean)
            indices = tuple(range(len(indices)))
        elif len(motions) == len(curves) and all(map(self._has_same_skeleton, motions)):
            matched = [each.recording.at(warp) for each, warp in zip(motions, warps, strict=True)]
            starts = np.array([motion.points[0] for motion in motions])
            recording = build_mean_recording(
                matched, weights, starts, self.representation, indices, mean
            )
        else:
            return mean
        return Motion(recording, self.representation, indices, points=mean.points)

    def _has_same_skeleton(self, other: Motion) -> bool:
        try:
            check_compatible_skeletons(self.recording, other.recording)
            for index in self._joint_indices if self.representation == "angles" else ():
                check_same_euler_order(self.recording.joints[index], other.recording.joints[index])
        except ValueError:
            return False
        return self._joint_indices == other._joint_indices

    @override
    def __reduce__(self) -> tuple[type[Curve], tuple[Any, ...]]:
        fields = self.recording, self.representation, self._joint_indices, self.name, self.label
        return Motion, (*fields, self.points, self._has_all_markers)

    @override
    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Motion{name}: {len(self)} frames, {self.representation}, dimension {self.dim}>"


def keep_common_markers(motions: Sequence[Motion]) -> list[Motion]:
    """Restricts trials to the markers that all have, unless that is under half of any trial's."""
    trials = [motion for motion in motions if motion._has_all_markers]
    names = [set(trial.joints) for trial in trials]
    common, union = set.intersection(*names or [set()]), set().union(*names)
    if common == union or 2 * len(common) < max(map(len, names)):
        return list(motions)
    warnings.warn(
        f"left out the markers {', '.join(sorted(union - common))}, which some trials lack",
        stacklevel=3,
    )

    def restrict_markers(motion: Motion) -> Motion:
        joints = motion.recording.joints
        indices = tuple(k for k in motion._joint_indices if joints[k].name in common)
        # Marking the others as missing also keeps them out of the heading.
        positions = np.full_like(motion.recording.places, np.nan)
        positions[:, indices] = motion.recording.places[:, indices]
        recording = replace(motion.recording, places=positions)
        fields = motion.representation, indices, motion.name, motion.label
        return Motion(recording, *fields, has_all_markers=True)

    return [restrict_markers(motion) if motion._has_all_markers else motion for motion in motions]


def validate_motion(value: object, name: str) -> Motion:
    if not isinstance(value, Motion):
        raise TypeError(f"{name} must be a Motion from read_motion, got {type(value).__name__}")
    return value
