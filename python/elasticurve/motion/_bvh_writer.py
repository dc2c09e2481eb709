"""Writing BVH files."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._base.arrays import Array
from .._base.atomic_write import write_atomically
from ._bvh import CHANNEL_NAMES
from ._motion import Motion, validate_motion
from ._rotations import to_euler
from ._skeleton import POSITIONS, Joint, Recording

# The order in Biovision's own files, which every reader supports.
_EULER_ORDER = "zxy"
_ROTATION_CHANNELS = tuple(f"r{axis}" for axis in _EULER_ORDER)


def write_bvh(motion: Motion, path: str | os.PathLike[str]) -> None:
    """Writes the whole skeleton, including unselected joints, at a uniform frame rate."""
    if validate_motion(motion, "motion").recording.is_markers:
        raise ValueError(f"{motion.name!r} has markers but no skeleton, which BVH requires")
    recording = _normalize_channels(motion.recording.evenly())
    header = [
        "HIERARCHY",
        *_format_hierarchy(recording.joints),
        "MOTION",
        f"Frames: {len(recording.times)}",
        f"Frame Time: {recording.frame_time:.10f}",
    ]
    scales = [
        180 / np.pi if c in _ROTATION_CHANNELS else 1 for j in recording.joints for c in j.channels
    ]
    with write_atomically(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\n".join(header) + "\n")
        np.savetxt(file, recording.channels * scales, fmt="%.6f")


def _normalize_channels(recording: Recording) -> Recording:
    """Gives every joint three rotation channels, about the axes of its offset."""
    joints, angles = [], []
    for index, joint in enumerate(recording.joints):
        channels = (
            POSITIONS + _ROTATION_CHANNELS if joint.moves or index == 0 else _ROTATION_CHANNELS
        )
        # Some readers add the root's offset to its position, and others replace it.
        offset = joint.offset if index else np.zeros(3)
        joints.append(
            Joint(joint.name, joint.parent, offset, channels, _EULER_ORDER, tips=joint.tips)
        )
        angles.append(to_euler(recording.rotation(index), _EULER_ORDER))
    return replace(recording, joints=tuple(joints), angles=np.stack(angles, axis=1))


def _format_hierarchy(joints: tuple[Joint, ...]) -> Iterator[str]:
    joint_stack: list[int] = []
    for index, joint in enumerate(joints):
        indent = "\t" * len(joint_stack)
        # Readers split at spaces and braces.
        name = re.sub(r"[\s{}]", "_", joint.name) or "joint"
        channels = " ".join(CHANNEL_NAMES[channel] for channel in joint.channels)
        yield f"{indent}{'JOINT' if index else 'ROOT'} {name}"
        yield indent + "{"
        yield f"{indent}\t{_format_offset(joint.offset)}"
        yield f"{indent}\tCHANNELS {len(joint.channels)} {channels}"
        for tip in joint.tips:
            yield from (
                f"{indent}\t{line}" for line in ("End Site", "{", "\t" + _format_offset(tip), "}")
            )
        joint_stack.append(index)
        next_parent = joints[index + 1].parent if index + 1 < len(joints) else -1
        while joint_stack and joint_stack[-1] != next_parent:
            joint_stack.pop()
            yield "\t" * len(joint_stack) + "}"


def _format_offset(vector: Array) -> str:
    return "OFFSET " + " ".join(f"{value:.6f}" for value in vector)
