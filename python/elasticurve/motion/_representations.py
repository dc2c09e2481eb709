"""The three representations of a recording as the points of a curve."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from .._base.arrays import Array
from ._kinematics import (
    compute_headings,
    compute_local_up_vectors,
    compute_tilt_increments,
    compute_world_positions,
)
from ._rotations import compute_increments, from_rotation_vectors
from ._skeleton import AXES, ROTATIONS, Recording

# The left one of a pair of markers, such as LASI, LeftHip, L.Heel or hip_left.
_LEFT_SIDE = re.compile(r"^(LEFT|L)|(?<=[._ -])(LEFT|L)$|LEFT$")

# The name of each coordinate, and the points.
type Columns = tuple[list[str], Array]


def compute_angle_columns(recording: Recording, joint_indices: Sequence[int]) -> Columns:
    base, names, blocks = recording.base, [], []
    for index in joint_indices:
        joint = recording.joints[index]
        if index == base:
            names += [f"{joint.name}.up{axis}" for axis in AXES]
            blocks.append(compute_local_up_vectors(recording))
        else:
            names += [f"{joint.name}.{ROTATIONS[axis]}" for axis in joint.rotation_axes]
            blocks.append(recording.angles[:, index, joint.rotation_axes])
    return names, np.hstack(blocks)


def compute_rotation_columns(recording: Recording, joint_indices: Sequence[int]) -> Columns:
    """The development of the curve in SO(3)^k in its Lie algebra. It has the Lie group's SRV."""
    base = recording.base
    increments = np.hstack(
        [
            compute_tilt_increments(recording)
            if k == base
            else compute_increments(recording.rotation(k))
            for k in joint_indices
        ]
    )
    names = [f"{recording.joints[index].name}.w{axis}" for index in joint_indices for axis in AXES]
    return names, np.cumsum(np.vstack([np.zeros(len(names)), increments]), axis=0)


def compute_position_columns(recording: Recording, joint_indices: Sequence[int]) -> Columns:
    names, points = compute_world_positions(recording, joint_indices)
    if recording.is_markers:
        origin = points.mean(axis=1, keepdims=True)
        headings = _compute_marker_headings(recording, joint_indices)
    else:
        origin = compute_world_positions(recording, [recording.base])[1][:, :1]
        headings = compute_headings(recording)
    columns = [f"{name}.{axis}" for name in names for axis in AXES]
    return columns, ((points - origin) @ headings).reshape(len(points), -1)


def _compute_marker_headings(recording: Recording, joint_indices: Sequence[int]) -> Array:
    """Rotations from x to the body's left, from marker pairs or else the direction of travel."""
    left = _sum_lateral_vectors(recording, joint_indices)
    if left is None:
        points = recording.places[:, joint_indices]
        left = np.cross(recording.up, (points[-1:] - points[:1]).mean(axis=1))
        # The displacement of a subject that stays in place is noise.
        if np.linalg.norm(left) <= np.ptp(np.cross(recording.up, points[0]), axis=0).max():
            return np.eye(3)
    horizontal = np.eye(3)[0 if recording.up[0] == 0 else 1]
    angle = np.arctan2(left @ np.cross(recording.up, horizontal), left @ horizontal)
    return from_rotation_vectors(angle[:, None] * recording.up)


def _sum_lateral_vectors(recording: Recording, joint_indices: Sequence[int]) -> Array | None:
    """Over the pairs such as LASI and RASI, of the first selected subject that has any."""
    is_complete = np.isfinite(recording.places).all(axis=(0, 2))
    keys = [joint.name.upper().rpartition(":")[::2] for joint in recording.joints]
    indices = {key: k for k, key in enumerate(keys) if is_complete[k]}
    vectors: dict[str, Array] = {}
    for (subject, name), index in indices.items():
        for side in _LEFT_SIDE.finditer(name):
            right = "R" if side[0] == "L" else "RIGHT"
            right_index = indices.get((subject, name[: side.start()] + right + name[side.end() :]))
            if right_index is not None:
                lateral = recording.places[:, index] - recording.places[:, right_index]
                vectors[subject] = vectors.get(subject, 0) + lateral
    return next((vectors[keys[k][0]] for k in joint_indices if keys[k][0] in vectors), None)


REPRESENTATIONS: dict[str, Callable[[Recording, Sequence[int]], Columns]] = {
    "angles": compute_angle_columns,
    "positions": compute_position_columns,
    "rotations": compute_rotation_columns,
}
