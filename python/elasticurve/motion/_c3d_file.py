"""The parameters and the point data of a C3D file, whose header often contradicts them."""

import io
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.optional import import_optional
from .._base.text import MAX_FILE_BYTES

_BLOCK_BYTES = 512
_HEADER_MAGIC = 0x50
_MAX_16_BIT_COUNT = 65_535


class _FrameLayout(NamedTuple):
    """A frame is four words for each point, followed by the analog samples."""

    point_count: int
    analog_count: int
    # Negative if the words are floats, and otherwise the length of one integer step.
    scale: float

    @property
    def word_bytes(self) -> int:
        return 4 if self.scale < 0 else 2

    @property
    def frame_bytes(self) -> int:
        return (4 * self.point_count + self.analog_count) * self.word_bytes


class C3dFile:
    def __init__(self, path: Path) -> None:
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise ValueError(
                f"{path}: {size:,} bytes exceeds the limit of {MAX_FILE_BYTES:,} bytes; split it"
            )
        self._path, self._content = path, path.read_bytes()
        if size < _BLOCK_BYTES or self._content[0] == 0 or self._content[1] != _HEADER_MAGIC:
            raise ValueError(f"{path}: does not start with a C3D header")
        self._c3d = import_optional("c3d.c3d", "motion")
        # The library's check rejects many valid files. _resolve_layout replaces it.
        reader_class = type("Reader", (self._c3d.Reader,), {"_check_metadata": lambda _: None})
        try:
            self._reader = reader_class(io.BytesIO(self._content))
            self._processor = self._reader.proc_type
        except Exception as error:  # It raises many types for corrupt files.
            raise ValueError(f"{path}: is not a readable C3D file ({error!s:.200})") from error

    def get_strings(self, key: str) -> list[str]:
        """A parameter holds at most 255 strings; KEY2, KEY3 and so on continue it."""
        strings: list[str] = []
        parameter, part_number = self._reader.get(key), 1
        while parameter is not None and parameter.bytes_per_element == -1:
            width = max([*parameter.dimensions, 1][0], 1)
            for start in range(0, len(parameter.bytes), width):
                text = self._c3d.DataTypes().decode_string(parameter.bytes[start : start + width])
                strings.append(text.partition("\0")[0].strip())
            part_number += 1
            parameter = self._reader.get(f"{key}{part_number}")
        return strings

    def get_rate(self) -> float:
        return self._get_number("POINT:RATE") or float(self._reader.header.frame_rate)

    def read_points(self) -> Array:
        """``(frames, points, 3)``, with NaN for the samples that are marked as missing."""
        start_block = self._reader.header.data_block
        if start_block <= self._reader.header.parameter_block:
            start_block = int(self._get_number("POINT:DATA_START"))
        data = memoryview(self._content)[max(start_block - 1, 1) * _BLOCK_BYTES :]
        layout, frame_count = self._resolve_layout(len(data))
        # The library's own loop decodes each frame and its analog samples separately.
        frames = np.frombuffer(data, np.uint8, frame_count * layout.frame_bytes)
        point_bytes = 4 * layout.point_count * layout.word_bytes
        raw = frames.reshape(frame_count, layout.frame_bytes)[:, :point_bytes].tobytes()
        byte_order = ">" if self._processor == "MIPS" else "<"
        if layout.scale < 0 and self._processor == "DEC":
            words = self._c3d.DEC_to_IEEE_BYTES(raw)
        else:
            words = np.frombuffer(raw, byte_order + ("f4" if layout.scale < 0 else "i2"))
        words = words.reshape(frame_count, layout.point_count, 4)
        is_valid = np.isfinite(words).all(axis=2) & (words[..., 3] >= 0)
        points: Array = np.where(is_valid[..., None], words[..., :3], np.nan).astype(np.float64)
        return points if layout.scale < 0 else points * layout.scale

    def _get_number(self, key: str) -> float:
        """0 if it is absent. A count may be a float, or an unsigned integer."""
        with suppress(AttributeError, ValueError):
            parameter = self._reader.get(key)
            value = float(
                parameter.float_value
                if parameter.bytes_per_element == 4
                else parameter.uint16_value
            )
            return value if np.isfinite(value) else 0
        return 0

    def _list_frame_counts(self) -> list[int]:
        """In decreasing reliability. Cropping a trial often leaves its frame ranges unchanged."""
        header = self._reader.header
        counts = [self._get_number("POINT:LONG_FRAMES")]
        if (count := self._get_number("POINT:FRAMES")) != _MAX_16_BIT_COUNT:
            counts.append(count)
        with suppress(AttributeError, AssertionError, ValueError):
            first, last = (
                self._reader.get(f"TRIAL:ACTUAL_{end}_FIELD").uint16_array.ravel() @ [1, 2**16]
                for end in ("START", "END")
            )
            counts.append(last - first + 1)
        if header.last_frame != _MAX_16_BIT_COUNT:
            counts.append(header.last_frame - header.first_frame + 1)
        return [int(count) for count in counts if count > 0]

    def _list_layouts(self) -> list[_FrameLayout]:
        """Those that the header and the parameters describe."""
        header, rate = self._reader.header, self.get_rate()
        ratio = self._get_number("ANALOG:RATE") / rate if rate > 0 else 0
        sample_count = round(ratio) if 0 < ratio <= _MAX_16_BIT_COUNT else header.analog_per_frame
        analog_counts = [header.analog_count]
        if (analog_used := int(self._get_number("ANALOG:USED"))) > 0:
            analog_counts.append(analog_used * sample_count)
        point_counts = [header.point_count, int(self._get_number("POINT:USED"))]
        scales = [self._get_number("POINT:SCALE"), float(header.scale_factor)]
        layouts = map(_FrameLayout._make, product(point_counts, analog_counts, scales))
        return [layout for layout in layouts if layout.point_count > 0 and abs(layout.scale) > 0]

    def _resolve_layout(self, data_bytes: int) -> tuple[_FrameLayout, int]:
        """The layout and the frame count that account for the data, apart from block padding."""
        layouts, counts = self._list_layouts(), self._list_frame_counts()
        if not layouts:
            raise ValueError(f"{self._path}: has no points, or POINT:SCALE is 0")
        for count, layout in product(counts, layouts):
            if 0 <= data_bytes - count * layout.frame_bytes < _BLOCK_BYTES:
                return layout, count
        # Otherwise the file is truncated, has trailing bytes, or is too long for 16-bit counts.
        count = counts[0] if counts else _MAX_16_BIT_COUNT - self._reader.header.first_frame
        fitting = [layout for layout in layouts if count * layout.frame_bytes <= data_bytes]
        if not fitting:
            raise ValueError(
                f"{self._path}: the header declares {count} frames, "
                f"but {data_bytes // layouts[0].frame_bytes} follow"
            )
        if len(sizes := {layout.frame_bytes for layout in fitting}) > 1:
            raise ValueError(
                f"{self._path}: the header and the parameters disagree on the size of a frame: "
                f"{min(sizes)} or {max(sizes)} bytes"
            )
        available_count = data_bytes // fitting[0].frame_bytes
        if not counts:
            return fitting[0], available_count
        wrap_count, extra_count = divmod(available_count - count, 2**16)
        has_wrapped = extra_count * fitting[0].frame_bytes < _BLOCK_BYTES
        return fitting[0], count + 2**16 * wrap_count * has_wrapped
