"""Forward kinematics, and the heading and tilt of the body."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from .._base.arrays import Array
from ._rotations import (
    compute_increments,
    compute_shortest_rotation,
    from_rotation_vectors,
    integrate_increments,
    invert_rotations,
    rotate_vectors,
)
from ._skeleton import Recording

# is_z_up samples at most this many frames, and requires this ratio of the z to the y extent.
_MAX_SAMPLED_FRAME_COUNT = 50
_MIN_Z_UP_RATIO = 1.25
# A first step of this many times every later one, and of this many radians, leaves a rest pose.
_MIN_REST_STEP_RATIO, _MIN_REST_STEP = 4, 0.5
_REST_POSE_TEST_FRAME_COUNT = 12


def compute_world_positions(
    recording: Recording, joint_indices: Iterable[int]
) -> tuple[list[str], Array]:
    """The names and positions ``(frames, points, 3)`` of joints, each followed by its tips."""
    rotations: list[Array] = []
    positions: list[Array] = []
    for index, joint in enumerate(recording.joints):
        rotation, position = recording.rotation(index), recording.places[:, index]
        if joint.parent >= 0:
            position = positions[joint.parent] + rotate_vectors(rotations[joint.parent], position)
            rotation = rotations[joint.parent] @ rotation
        rotations.append(rotation)
        positions.append(position)
    names, points = [], []
    for index in joint_indices:
        joint = recording.joints[index]
        names += [joint.name] + [f"{joint.name}.tip"] * len(joint.tips)
        points += [positions[index] + rotations[index] @ tip for tip in (np.zeros(3), *joint.tips)]
    return names, np.stack(points, axis=1)


def is_z_up(recording: Recording) -> bool:
    """Whether the z extent clearly exceeds the y extent, in the rest pose and in most frames.

    Neither test suffices alone: a body can lie down, and the root rotation can make it upright.
    Travel overrules the rest pose, since the z extent of a quadruped may be its length.
    """
    sampled_frames = slice(None, None, 1 + len(recording.times) // _MAX_SAMPLED_FRAME_COUNT)
    sampled = replace(
        recording,
        times=recording.times[sampled_frames],
        angles=recording.angles[sampled_frames],
        places=recording.places[sampled_frames],
    )
    rest_points, points = (
        compute_world_positions(poses, range(recording.base, len(recording.joints)))[1]
        for poses in (replace(sampled, angles=np.zeros_like(sampled.angles)), sampled)
    )
    (_, rest_y, rest_z), (_, y, z) = (
        np.median(np.ptp(values, axis=1), axis=0) for values in (rest_points, points)
    )
    if z <= _MIN_Z_UP_RATIO * y:
        return False
    _, travel_y, travel_z = np.ptp(points[:, 0], axis=0)
    if max(travel_y, travel_z) > z:
        return bool(travel_y > travel_z)
    return bool(rest_z > _MIN_Z_UP_RATIO * rest_y)


def starts_with_rest_pose(recording: Recording) -> bool:
    """Whether the first frame is a T-pose that a converter prepended, and the motion jumps from."""
    if len(recording.times) < _REST_POSE_TEST_FRAME_COUNT:
        return False
    start = recording.at(recording.times[:_REST_POSE_TEST_FRAME_COUNT])
    increments = [compute_increments(start.rotation(k)) for k in range(len(start.joints))]
    steps = np.linalg.norm(np.hstack(increments), axis=1)
    return bool(steps[0] > max(_MIN_REST_STEP, _MIN_REST_STEP_RATIO * steps[1:].max()))


def list_bones(recording: Recording) -> list[tuple[int, int]]:
    """Each bone as two indices into :func:`compute_world_positions`, from the base joint down."""
    rows = np.cumsum([0] + [1 + len(joint.tips) for joint in recording.joints]).tolist()
    base, pairs = recording.base, []
    for index, joint in enumerate(recording.joints):
        if joint.parent >= base:
            pairs.append((rows[joint.parent], rows[index]))
        pairs += [(rows[index], tip) for tip in range(rows[index] + 1, rows[index + 1])]
    return pairs


def compute_base_rotation(recording: Recording) -> Array:
    """``(frames, 3, 3)``: the rotation of the base joint in world coordinates."""
    rotation = recording.rotation(0)
    for index in range(1, recording.base + 1):
        rotation = rotation @ recording.rotation(index)
    return rotation


def compute_local_up_vectors(recording: Recording) -> Array:
    """The up vector in the base joint's frame: its rotation without the heading.

    Two angles would be equivalent, but any such pair has a singularity.
    """
    return rotate_vectors(invert_rotations(compute_base_rotation(recording)), recording.up)


def compute_tilt_increments(recording: Recording) -> Array:
    up_vectors = compute_local_up_vectors(recording)
    return compute_shortest_rotation(up_vectors[:-1], up_vectors[1:])


def compute_headings(recording: Recording) -> Array:
    """``(frames, 3, 3)``: the initial plus the accumulated rotation about the up axis."""
    start = from_rotation_vectors(
        compute_shortest_rotation(recording.up, compute_local_up_vectors(recording)[0])
    )
    matrices: Array = compute_base_rotation(recording) @ integrate_increments(
        compute_tilt_increments(recording), start
    )
    return matrices
