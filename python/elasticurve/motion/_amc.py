"""Acclaim motion files (AMC)."""

import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from .._base.text import ParseError, quote_excerpt, read_lines
from ._asf import read_asf, tokenize_acclaim
from ._parsing import DEGREE, build_recording, convert_rate_to_frame_time, parse_numbers, parse_rows
from ._skeleton import Recording, validate_recording_size

# In Hz. Few files state their rate; this is the rate of most of the CMU database.
_DEFAULT_FRAME_RATE = 120
_ANGLE_UNITS = {":degrees": DEGREE, ":radians": 1.0}

# A bone's channel count, the tokens of its values, and their line numbers.
type _BoneData = tuple[int, list[str], list[int]]


def read_amc(path: Path, skeleton: Path | None, encoding: str | None) -> Recording:
    lines = read_lines(path, encoding)
    skeleton = skeleton or _find_skeleton_file(path, lines[0])
    joints, angle_unit = read_asf(skeleton, encoding)
    frame_time = 1 / _DEFAULT_FRAME_RATE
    bones: dict[str, _BoneData] = {
        joint.name: (len(joint.channels), [], []) for joint in joints if joint.channels
    }
    pending_bones: dict[str, _BoneData] = {}
    line, frame_count, frame = 1, 0, 0

    def check_frame_complete() -> None:
        if pending_bones:
            raise ParseError(
                path, line, f"frame {frame} ends without {next(iter(pending_bones))!r}"
            )

    for line, tokens in tokenize_acclaim(lines):
        name = tokens.pop(0)
        if name in pending_bones:
            channel_count, values, line_numbers = pending_bones.pop(name)
            if len(tokens) != channel_count:
                message = (
                    f"{name!r} has {len(tokens)} values, "
                    f"but {channel_count} channels in {skeleton.name}"
                )
                raise ParseError(path, line, message)
            values += tokens
            line_numbers.append(line)
        elif not tokens and name.isdecimal() and len(name) < 10:
            check_frame_complete()
            if frame_count and int(name) != frame + 1:
                raise ParseError(path, line, f"frame {name} follows frame {frame}")
            frame_count, frame, pending_bones = frame_count + 1, int(name), dict(bones)
        elif name == ":samples-per-second" and not frame_count:
            frame_time = convert_rate_to_frame_time(
                parse_numbers(tokens, 1, path, line)[0], f"{path}, line {line}"
            )
        elif name.startswith(":") and not frame_count:
            angle_unit = _ANGLE_UNITS.get(name, angle_unit)
        elif not frame_count:
            raise ParseError(path, line, f"expected a frame number, got {quote_excerpt(name)}")
        elif name in bones:
            raise ParseError(path, line, f"{name!r} appears twice in frame {frame}")
        elif tokens or all(joint.name != name for joint in joints):
            raise ParseError(
                path, line, f"{skeleton.name} has no channels for {quote_excerpt(name)}"
            )
    check_frame_complete()
    validate_recording_size(frame_count, len(joints), f"{path}, line {line}")
    blocks = [parse_rows(values, line_numbers, path) for _, values, line_numbers in bones.values()]
    # The root's position channels are relative to its position in the skeleton.
    root_offset, joints[0] = joints[0].offset, replace(joints[0], offset=np.zeros(3))
    recording = build_recording(
        joints, np.hstack([np.empty((frame_count, 0)), *blocks]), angle_unit, frame_time
    )
    positions = recording.places.copy()
    positions[:, 0] += root_offset
    return replace(recording, places=positions)


def _find_skeleton_file(path: Path, first_line: str) -> Path:
    candidates = {
        file.stem.lower(): file
        for file in path.parent.glob("*.[aA][sS][fF]")
        if not file.name.startswith(".")
    }
    stem = path.stem.lower()
    prefixes = [stem[: separator.start()] for separator in re.finditer(r"[-_. ]", stem)]
    declared = PureWindowsPath(first_line.lower().removeprefix("#!oml:asf").strip()).stem
    for name in (stem, *reversed(prefixes), declared):
        if name in candidates:
            return candidates[name]
    # A single 02.asf is not the skeleton of 16_01.amc: the subject numbers differ.
    if len(candidates) == 1 and not (prefixes and (prefixes[0] + min(candidates)).isdecimal()):
        return candidates.popitem()[1]
    expected_stem = path.stem[: len(prefixes[0])] if prefixes else path.stem
    raise ValueError(
        f"{path}: cannot identify its skeleton file; save it in the same directory as "
        f"{expected_stem}.asf, or pass skeleton= to read_motion"
    )
