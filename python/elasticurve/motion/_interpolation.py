"""The skeleton poses at a point on the geodesic between two motions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._base.arrays import Array
from ._kinematics import compute_headings, compute_local_up_vectors
from ._rotations import (
    compute_shortest_rotation,
    from_rotation_vectors,
    integrate_increments,
    interpolate_rotations,
    invert_rotations,
    rotate_vectors,
    to_euler,
    to_rotation_vectors,
)
from ._skeleton import ROTATIONS, Joint, Recording

# The minimum time step, in frames. Keeps times strictly increasing where the warp is constant.
_MIN_STEP_FRACTION = 1e-9


def check_compatible_skeletons(a: Recording, b: Recording) -> None:
    def get_topology(recording: Recording) -> list[tuple[int, int]]:
        return [(joint.parent, len(joint.tips)) for joint in recording.joints]

    if get_topology(a) != get_topology(b) or a.base != b.base or not np.array_equal(a.up, b.up):
        raise ValueError(
            "interpolating poses requires the same joint hierarchy and the same up axis, got "
            f"{len(a.joints)} joints with up {a.up.tolist()} and {len(b.joints)} joints with up "
            f"{b.up.tolist()}; for a geodesic of the curves only, pass their .points"
        )


def build_geodesic_recording(
    first: Recording,
    last: Recording,
    fraction: float,
    representation: str,
    joint_indices: Sequence[int],
    points: Array,
) -> Recording:
    """Interpolates two recordings with corresponding frames.

    The joints in ``joint_indices`` take their values from the geodesic's ``points``.
    """
    interpolated = interpolate_recordings(first, last, fraction)
    base, column = interpolated.base, 0
    angles, joints = interpolated.angles.copy(), list(interpolated.joints)
    for index in joint_indices:
        joint, first_joint = interpolated.joints[index], first.joints[index]
        width = (
            len(first_joint.rotation_axes) if representation == "angles" and index != base else 3
        )
        block, column = points[:, column : column + width], column + width
        if index == base:
            angles[:, index] = _to_joint_angles(
                _apply_tilt(interpolated, block, representation), joint
            )
        elif representation == "rotations":
            rotation = integrate_increments(np.diff(block, axis=0), interpolated.rotation(index)[0])
            angles[:, index] = _to_joint_angles(rotation, joint)
        else:
            check_same_euler_order(first_joint, last.joints[index])
            # Interpolates the initial angle along the shorter arc, as from 179 to -179 degrees.
            period_counts = np.round((last.angles[0, index] - first.angles[0, index]) / (2 * np.pi))
            angles[:, index] = 0
            angles[:, index, first_joint.rotation_axes] = (
                block - 2 * np.pi * fraction * period_counts[first_joint.rotation_axes]
            )
            joints[index] = replace(joint, channels=first_joint.channels)
    return replace(interpolated, joints=tuple(joints), angles=angles)


def _apply_tilt(interpolated: Recording, block: Array, representation: str) -> Array:
    """The base joint's rotation, after the minimal rotation to the tilt on the geodesic."""
    current_up, target_up = compute_local_up_vectors(interpolated), block
    if representation == "rotations":
        target_up = rotate_vectors(
            integrate_increments(np.diff(block, axis=0), np.eye(3)), current_up[0]
        )
    correction = from_rotation_vectors(compute_shortest_rotation(current_up, target_up))
    matrices: Array = interpolated.rotation(interpolated.base) @ invert_rotations(correction)
    return matrices


def interpolate_recordings(first: Recording, last: Recording, fraction: float) -> Recording:
    """Interpolates corresponding poses, for the data that the curves do not represent."""

    def interpolate_linearly(a: Array, b: Array) -> Array:
        return (1 - fraction) * a + fraction * b

    # Aligns the headings first; otherwise the displacements of opposite walks would cancel.
    heading_difference = to_rotation_vectors(
        compute_headings(last)[0] @ invert_rotations(compute_headings(first)[0])
    )
    to_first_heading = from_rotation_vectors(-heading_difference)
    to_result_heading = from_rotation_vectors(fraction * heading_difference)
    joints, angles = [], []
    for index, (a, b) in enumerate(zip(first.joints, last.joints, strict=True)):
        joint = replace(
            a,
            offset=interpolate_linearly(a.offset, b.offset),
            channels=tuple(dict.fromkeys(a.channels + b.channels + ROTATIONS)),
            basis=interpolate_rotations(a.basis[None], b.basis[None], fraction)[0],
            tips=tuple(map(interpolate_linearly, a.tips, b.tips)),
        )
        start, end = first.rotation(index), last.rotation(index)
        if index == 0:
            rotation = to_result_heading @ interpolate_rotations(
                start, to_first_heading @ end, fraction
            )
        else:
            rotation = interpolate_rotations(start, end, fraction)
        joints.append(joint)
        angles.append(_to_joint_angles(rotation, joint))
    positions = interpolate_linearly(first.places, last.places)
    first_displacement, last_displacement = (r.places[:, 0] - r.places[0, 0] for r in (first, last))
    displacement = interpolate_linearly(
        first_displacement, rotate_vectors(to_first_heading, last_displacement)
    )
    positions[:, 0] = positions[0, 0] + rotate_vectors(to_result_heading, displacement)
    frame_time = (1 - fraction) * first.frame_time + fraction * last.frame_time
    steps = np.maximum(
        np.diff(interpolate_linearly(first.times, last.times)), _MIN_STEP_FRACTION * frame_time
    )
    times = np.r_[0, np.cumsum(steps)]
    return Recording(tuple(joints), times, np.stack(angles, 1), positions, frame_time, first.up)


def _to_joint_angles(rotation: Array, joint: Joint) -> Array:
    return to_euler(joint.basis.T @ rotation @ joint.basis, joint.order)


def check_same_euler_order(a: Joint, b: Joint) -> None:
    def get_recorded_order(joint: Joint) -> list[str]:
        return [axis for axis in joint.order if f"r{axis}" in joint.channels]

    if get_recorded_order(a) != get_recorded_order(b):
        raise ValueError(
            f"joint {a.name!r} has the Euler order {''.join(get_recorded_order(a))!r} in the "
            f"first motion but {''.join(get_recorded_order(b))!r} in the second; "
            'read both with representation="rotations"'
        )
