"""Number parsing and recording construction, shared by the text formats."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .._base.arrays import Array
from .._base.text import ParseError, quote_excerpt
from ._rotations import remove_euler_flips, unwrap_angles
from ._skeleton import AXES, Joint, Recording

DEGREE = np.pi / 180
# Far above any real length or angle, and low enough that sums cannot overflow.
_MAX_MAGNITUDE = 1e15
# In Hz: from one frame per 17 minutes to above the fastest cameras.
_MIN_FRAME_RATE = 0.001
_MAX_FRAME_RATE = 1_000_000


def convert_rate_to_frame_time(rate: float, name: str) -> float:
    if not _MIN_FRAME_RATE <= rate <= _MAX_FRAME_RATE:
        raise ValueError(
            f"{name}: the frame rate must be in [{_MIN_FRAME_RATE}, {_MAX_FRAME_RATE:,}] Hz, "
            f"got {rate:g}"
        )
    return 1 / rate


def parse_numbers(tokens: Sequence[str], count: int, path: Path, line: int) -> Array:
    """Parses the tokens of one line as exactly ``count`` finite numbers."""
    if len(tokens) != count:
        raise ParseError(path, line, f"expected {count} numbers, got {len(tokens)}")
    for token in tokens:
        if _try_parse_floats([token]) is None:
            raise ParseError(path, line, f"expected a finite number, got {quote_excerpt(token)}")
    return np.array(tokens, dtype=np.float64)


def parse_rows(tokens: Sequence[str], lines: Sequence[int], path: Path) -> Array:
    """Parses ``tokens`` in one conversion, into a row of equal length for each of ``lines``."""
    width, values = len(tokens) // len(lines), _try_parse_floats(tokens)
    if values is not None:
        return values.reshape(len(lines), width)
    rows = (tokens[k * width : (k + 1) * width] for k in range(len(lines)))
    return np.array(
        [parse_numbers(row, width, path, n) for row, n in zip(rows, lines, strict=True)]
    )


def _try_parse_floats(tokens: Sequence[str]) -> Array | None:
    try:
        values = np.array(tokens, dtype=np.float64)
    except ValueError:
        return None
    return values if np.all(np.abs(values) < _MAX_MAGNITUDE) else None


def build_recording(
    joints: Sequence[Joint], values: Array, angle_unit: float, frame_time: float
) -> Recording:
    """From ``values`` of shape ``(frames, channels)``. Position channels replace the offset."""
    angles = np.zeros((len(values), len(joints), 3))
    positions = angles + [joint.offset for joint in joints]
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        for channel in joint.channels:
            target, unit = (angles, angle_unit) if channel[0] == "r" else (positions, 1)
            target[:, index, AXES.index(channel[1])] = unit * next(columns)
        if len(joint.rotation_axes) == 3:
            angles[:, index] = remove_euler_flips(angles[:, index], joint.order)
    times = frame_time * np.arange(len(values), dtype=np.float64)
    return Recording(tuple(joints), times, unwrap_angles(angles), positions, frame_time)
