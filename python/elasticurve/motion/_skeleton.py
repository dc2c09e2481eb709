"""A skeleton and a recording of its joints, independent of the file format."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from .._base.arrays import Array
from ._rotations import from_euler

AXES = "xyz"
ROTATIONS = ("rx", "ry", "rz")
POSITIONS = ("tx", "ty", "tz")

# A face rig has a few hundred joints; an hour of 50 joints at 100 Hz is 18 million joint poses.
MAX_JOINT_COUNT = 2_000
MAX_JOINT_POSE_COUNT = 20_000_000


@dataclass(frozen=True, eq=False)
class Joint:
    """A node of a skeleton. A marker is a joint with no parent and only position channels.

    Attributes:
        parent: The index of an earlier joint, or -1.
        offset: The rest position, in its parent's frame.
        channels: The recorded channels in file order, among "tx", "ty", "tz", "rx", "ry", "rz".
        order: The three axes of its Euler angles, in matrix multiplication order.
        basis: Those axes, as columns.
        tips: The end points of its leaf bones, in its own frame.
    """

    name: str
    parent: int
    offset: Array
    channels: tuple[str, ...] = ()
    order: str = AXES
    basis: Array = field(default_factory=lambda: np.eye(3))
    tips: tuple[Array, ...] = ()

    @property
    def rotation_axes(self) -> list[int]:
        return [axis for axis in range(3) if ROTATIONS[axis] in self.channels]

    @property
    def moves(self) -> bool:
        return any(channel in POSITIONS for channel in self.channels)


@dataclass(frozen=True, eq=False)
class Recording:
    """The pose of a skeleton at each of ``times``, in seconds.

    Attributes:
        joints: The skeleton, in depth-first order.
        angles: ``(frames, joints, 3)`` continuous Euler angles about x, y and z, in radians.
        places: ``(frames, joints, 3)``: each joint's position in its parent's frame.
        up: The up axis, as a unit vector.
    """

    joints: tuple[Joint, ...]
    times: Array
    angles: Array
    places: Array
    frame_time: float
    up: Array = field(default_factory=lambda: np.eye(3)[1])

    def __post_init__(self) -> None:
        for array in (self.times, self.angles, self.places):
            array.flags.writeable = False

    @property
    def is_markers(self) -> bool:
        return all(joint.parent < 0 and not joint.rotation_axes for joint in self.joints)

    @property
    def base(self) -> int:
        """The index of the body's root: the first joint, or the hips below a reference joint."""
        parents = [joint.parent for joint in self.joints]
        branch_index = 0
        while parents.count(branch_index) == 1:
            branch_index += 1
        translating = [index for index in range(branch_index + 1) if self.joints[index].moves]
        return (
            branch_index
            if branch_index in parents and branch_index in translating
            else min(translating, default=0)
        )

    @property
    def channels(self) -> Array:
        """``(frames, channels)``: the values in the skeleton's order, with angles in radians."""
        columns = [
            (self.angles if kind == "r" else self.places)[:, index, AXES.index(axis)]
            for index, joint in enumerate(self.joints)
            for kind, axis in map(tuple, joint.channels)
        ]
        return np.stack(columns, axis=1)

    def rotation(self, index: int) -> Array:
        """``(frames, 3, 3)``: the rotation of one joint in its parent's frame."""
        joint = self.joints[index]
        local_rotation = from_euler(self.angles[:, index], joint.order)
        matrices: Array = joint.basis @ local_rotation @ joint.basis.T
        return matrices

    def at(self, times: Array) -> Recording:
        """The poses at ``times``, linearly interpolated between frames."""
        index = np.interp(times, self.times, np.arange(len(self.times)))
        lower_index = np.minimum(index.astype(np.intp), len(self.times) - 2)
        weight = (index - lower_index)[:, None, None]
        angles, positions = (
            (1 - weight) * values[lower_index] + weight * values[lower_index + 1]
            for values in (self.angles, self.places)
        )
        return replace(self, times=times.copy(), angles=angles, places=positions)

    def evenly(self) -> Recording:
        """Resamples uniformly over the same duration, with the step closest to ``frame_time``."""
        duration = self.times[-1] - self.times[0]
        step_count = max(1, round(duration / self.frame_time))
        validate_recording_size(step_count + 1, len(self.joints), "the motion")
        resampled = self.at(np.linspace(self.times[0], self.times[-1], step_count + 1))
        return replace(resampled, frame_time=float(duration / step_count))


def validate_recording_size(frame_count: int, joint_count: int, name: object) -> None:
    if frame_count < 2:
        raise ValueError(f"{name}: a motion needs at least 2 frames, got {frame_count}")
    if frame_count * joint_count > MAX_JOINT_POSE_COUNT:
        raise ValueError(
            f"{name}: {frame_count:,} frames of {joint_count:,} joints exceed the limit of "
            f"{MAX_JOINT_POSE_COUNT:,} joint poses; split the recording"
        )


def complete_axis_order(axes: str) -> str:
    """Appends the missing axes, whose angles are always zero."""
    return axes + "".join(axis for axis in AXES if axis not in axes)
