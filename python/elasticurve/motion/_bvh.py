"""Reading Biovision hierarchy files (BVH)."""

import re
from collections import deque
from dataclasses import replace
from pathlib import Path

from .._base.arrays import Array
from .._base.text import ParseError, quote_excerpt, read_lines
from ._parsing import DEGREE, build_recording, convert_rate_to_frame_time, parse_numbers, parse_rows
from ._skeleton import (
    AXES,
    MAX_JOINT_COUNT,
    Joint,
    Recording,
    complete_axis_order,
    validate_recording_size,
)

CHANNEL_NAMES = {
    kind + axis: axis.upper() + token
    for kind, token in (("t", "position"), ("r", "rotation"))
    for axis in AXES
}
_CHANNELS = {name.upper(): channel for channel, name in CHANNEL_NAMES.items()}


class _HeaderTokenizer:
    """Reads the tokens before the frame data, in order."""

    def __init__(self, path: Path, lines: list[str]) -> None:
        self.path, self.line, self._lines = path, 0, lines
        self._pending: deque[str] = deque()

    def create_error(self, message: str) -> ValueError:
        return ParseError(self.path, self.line, message)

    def read_token(self) -> str:
        while not self._pending:
            if self.line == len(self._lines):
                raise self.create_error("unexpected end of file in the header")
            self._pending.extend(re.findall(r"[{}:]|[^\s{}:]+", self._lines[self.line]))
            self.line += 1
        return self._pending.popleft()

    def expect_token(self, *choices: str) -> str:
        token = self.read_token()
        if token.upper() not in choices:
            raise self.create_error(f"expected {' or '.join(choices)}, got {quote_excerpt(token)}")
        return token.upper()

    def read_name(self) -> str:
        """The rest of the line before any brace, since names may contain spaces and colons."""
        tokens = []
        while self._pending and self._pending[0] != "{":
            tokens.append(self._pending.popleft())
        return re.sub(" ?: ?", ":", " ".join(tokens))

    def read_numbers(self, count: int) -> Array:
        tokens = [self.read_token().replace(",", ".") for _ in range(count)]
        return parse_numbers(tokens, count, self.path, self.line)

    def read_labelled_number(self, *label: str) -> float:
        for token in (*label, ":"):
            self.expect_token(token)
        value = float(self.read_numbers(1)[0])
        if self._pending:
            raise self.create_error(
                f"expected the end of the line, got {quote_excerpt(self._pending[0])}"
            )
        return value

    def read_offset(self) -> Array:
        self.expect_token("{")
        self.expect_token("OFFSET")
        return self.read_numbers(3)


def read_bvh(path: Path, encoding: str | None) -> Recording:
    lines = read_lines(path, encoding)
    header = _HeaderTokenizer(path, lines)
    joints = _parse_hierarchy(header)
    if header.expect_token("MOTION", "ROOT") == "ROOT":
        raise header.create_error("a second skeleton starts here; save each in a separate file")
    frame_count = header.read_labelled_number("FRAMES")
    frames_line = header.line
    frame_time = header.read_labelled_number("FRAME", "TIME")
    convert_rate_to_frame_time(1 / frame_time if frame_time else 0, f"{path}, line {header.line}")

    data_lines = [k + 1 for k in range(header.line, len(lines)) if lines[k].strip()]
    if len(data_lines) != frame_count:
        raise ParseError(
            path,
            frames_line,
            f"declares {frame_count:.15g} frames, but {len(data_lines)} rows follow",
        )
    validate_recording_size(len(data_lines), len(joints), f"{path}, line {frames_line}")
    channel_count, tokens = sum(len(joint.channels) for joint in joints), []
    for line in data_lines:
        # Only spaces separate values, so a comma is a decimal mark.
        row = lines[line - 1].replace(",", ".").split()
        if len(row) != channel_count:
            raise ParseError(
                path, line, f"has {len(row)} values, but the joints have {channel_count} channels"
            )
        tokens += row
    return build_recording(joints, parse_rows(tokens, data_lines, path), DEGREE, frame_time)


def _parse_hierarchy(header: _HeaderTokenizer) -> list[Joint]:
    header.expect_token("HIERARCHY")
    header.expect_token("ROOT")
    joints, joint_stack = [Joint(header.read_name(), -1, header.read_offset())], [0]
    while joint_stack:
        index = joint_stack[-1]
        keyword = header.expect_token("CHANNELS", "JOINT", "END", "}")
        if keyword == "CHANNELS":
            joints[index] = _parse_channels(joints[index], header)
        elif keyword == "JOINT":
            joint_stack.append(len(joints))
            joints.append(Joint(header.read_name(), index, header.read_offset()))
        elif keyword == "END":
            header.read_name()
            joints[index] = replace(joints[index], tips=(*joints[index].tips, header.read_offset()))
            header.expect_token("}")
        else:
            joint_stack.pop()
        if max(len(joints), len(joints[index].tips)) > MAX_JOINT_COUNT:
            raise header.create_error(f"a skeleton may have at most {MAX_JOINT_COUNT:,} joints")
    return joints


def _parse_channels(joint: Joint, header: _HeaderTokenizer) -> Joint:
    count = int(header.expect_token(*"0123456"))
    channels = tuple(_CHANNELS[header.expect_token(*_CHANNELS)] for _ in range(count))
    if joint.channels or len(set(channels)) < count:
        raise header.create_error(f"{joint.name!r} lists its channels twice")
    order = "".join(channel[1] for channel in channels if channel[0] == "r")
    return replace(joint, channels=channels, order=complete_axis_order(order))
