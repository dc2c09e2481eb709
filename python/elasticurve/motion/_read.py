"""``read_motion``: reads a motion-capture file as a Motion."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from .._base.validation import validate_choice, validate_float
from ._amc import read_amc
from ._bvh import read_bvh
from ._c3d import read_c3d
from ._joint_selection import select_joints
from ._kinematics import is_z_up, starts_with_rest_pose
from ._marker_gaps import resolve_marker_gaps
from ._motion import Motion
from ._parsing import convert_rate_to_frame_time
from ._representations import REPRESENTATIONS
from ._skeleton import AXES, Recording, validate_recording_size


def read_motion(
    path: str | os.PathLike[str],
    representation: str | None = None,
    joints: str | Iterable[str] | None = None,
    *,
    frames: slice | None = None,
    up: str | None = None,
    rate: float | None = None,
    skeleton: str | os.PathLike[str] | None = None,
    longest_gap: float = 0.1,
    encoding: str | None = None,
) -> Motion:
    """Reads an .amc, .bvh or .c3d file as a curve, without the body's position or heading.

    Args:
        representation: "angles", "positions" or "rotations". By default rotations, or for the
            markers of a C3D file, positions.
        joints: Names, or patterns such as "Left*", in any case. By default, all but
            the markers with long gaps.
        frames: The zero-based slice of frames to keep. By default, all but a prepended T-pose.
        up: The up axis: "x", "y" or "z". By default y, or z for a skeleton that is upright
            along z; for C3D, the file's axis, or else z.
        rate: The frame rate in Hz. By default the file's, or 120 for an AMC file without one.
        skeleton: The ASF file of an AMC file. By default, it is searched for in the same directory.
        longest_gap: The longest marker gap, in seconds, that is linearly interpolated.
        encoding: The text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    """
    path = Path(path)
    if representation is not None:
        validate_choice(representation, "representation", REPRESENTATIONS)
    if up is not None:
        validate_choice(up, "up", tuple(AXES))
    if not validate_float(longest_gap, "longest_gap") >= 0:
        raise ValueError(f"longest_gap must be at least 0, got {longest_gap}")
    frame_time = (
        None if rate is None else convert_rate_to_frame_time(validate_float(rate, "rate"), "rate")
    )
    recording = _read_recording(path, skeleton, encoding)
    if frames is None and not recording.is_markers and starts_with_rest_pose(recording):
        frames = slice(1, None)
    recording = _slice_frames(recording, frames, frame_time, path)
    if up is None and not recording.is_markers and is_z_up(recording):
        up = "z"
    if up is not None:
        recording = replace(recording, up=np.eye(3)[AXES.index(up)])
    representation = representation or ("positions" if recording.is_markers else "rotations")
    joint_indices = select_joints(recording, joints, representation != "positions", path)
    if recording.is_markers:
        requested = None if joints is None else joint_indices
        recording, joint_indices = resolve_marker_gaps(recording, requested, longest_gap, path)
    has_all_markers = recording.is_markers and joints is None
    return Motion(
        recording, representation, joint_indices, path.stem, has_all_markers=has_all_markers
    )


def _read_recording(
    path: Path, skeleton: str | os.PathLike[str] | None, encoding: str | None
) -> Recording:
    suffix = path.suffix.lower()
    if suffix == ".amc":
        return read_amc(path, None if skeleton is None else Path(skeleton), encoding)
    if skeleton is not None:
        raise ValueError(f"{path}: skeleton applies only to .amc files, got {str(skeleton)!r}")
    if suffix not in (".bvh", ".c3d"):
        raise ValueError(f"{path}: the suffix must be .amc, .bvh or .c3d, got {path.suffix!r}")
    return read_bvh(path, encoding) if suffix == ".bvh" else read_c3d(path)


def _slice_frames(
    recording: Recording, frames: slice | None, frame_time: float | None, path: Path
) -> Recording:
    frames = slice(None) if frames is None else frames
    if not isinstance(frames, slice):
        raise TypeError(f"frames must be a slice, such as slice(1, None), got {frames!r}")
    frame_indices = range(len(recording.times))[frames]
    validate_recording_size(len(frame_indices), len(recording.joints), path)
    step = abs(frame_indices.step) * (frame_time or recording.frame_time)
    times = step * np.arange(len(frame_indices), dtype=np.float64)
    return replace(
        recording,
        times=times,
        angles=recording.angles[frames],
        places=recording.places[frames],
        frame_time=step,
    )
