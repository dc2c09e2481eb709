"""TPS files, as Rohlf's tpsDig writes them."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Array
from ..._base.text import ParseError, quote_excerpt, read_lines
from ..._datamodel.curve import Curve
from .._options import ReadOptions
from .tps_landmarks import LandmarkAttacher

# The format has no thousands separators, so a comma is a decimal mark.
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?", re.I)
# The product of a coordinate and a scale stays within the limit of a Curve.
_MAX_MAGNITUDE = 1e75
_MISSING_VALUES = ("na", "nan")
# Aligned coordinates are at most this, and -1 is an ordinary value among them. Pixels are larger.
_MAX_ALIGNED_MAGNITUDE = 10


@dataclass
class _Entry:
    """A line such as ``POINTS=12``, and the rows of coordinates below it."""

    line: int
    keyword: str
    value: str
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


@dataclass
class _Specimen:
    landmarks: _Entry
    # Each curve, and whether it is an outline.
    parts: list[tuple[_Entry, bool]] = field(default_factory=list)
    metadata: dict[str, _Entry] = field(default_factory=dict)

    def get_metadata(self, keyword: str) -> str:
        return self.metadata[keyword].value if keyword in self.metadata else ""


def resolve_scaling(paths: Sequence[Path], encoding: str | None) -> bool:
    """Whether every specimen of every file has a scale, since pixels and lengths cannot mix."""
    has_scale: dict[tuple[Path, int], bool] = {}
    for path in paths:
        location = None
        with suppress(ValueError, OSError):  # read_tps reports these.
            for entry in _parse_entries(read_lines(path, encoding) if path.is_file() else [], path):
                if entry.keyword in ("LM", "LM3"):
                    has_scale[location := (path, entry.line)] = False
                elif entry.keyword == "SCALE" and location:
                    has_scale[location] = bool(entry.value)
    unscaled = [location for location, is_scaled in has_scale.items() if not is_scaled]
    if 0 < len(unscaled) < len(has_scale):
        _warn_at_line(*unscaled[0], "this specimen has no scale, so no specimen is scaled")
    return not unscaled


def read_tps(
    path: Path, options: ReadOptions, is_scaled: bool, attacher: LandmarkAttacher | None = None
) -> list[Curve]:
    """``is_scaled`` is the result of :func:`resolve_scaling` for all the files of one call."""
    specimens = _parse_specimens(
        list(_parse_entries(read_lines(path, options.encoding), path)), path
    )
    part = options.part
    if part is None and not any(specimen.parts for specimen in specimens):
        part = "landmarks"
    curves, skipped_lines, missing_lines = [], [], []
    for specimen_number, specimen in enumerate(specimens, 1):
        scale = _parse_scale(specimen.metadata["SCALE"], path) if is_scaled else 1.0
        image = PureWindowsPath(specimen.get_metadata("IMAGE")).stem
        name = specimen.get_metadata("ID") or image or f"{path.stem}/{specimen_number}"
        parts = [(specimen.landmarks, False)] if part == "landmarks" else specimen.parts
        if part not in (None, "landmarks"):
            parts = parts[int(part) - 1 : int(part)]
        if not parts:
            skipped_lines.append(specimen.landmarks.line)
        if attacher and (part == "landmarks" or len(parts) > 1):
            found = "only landmarks" if part == "landmarks" else f"{len(parts)} curves; give part="
            message = f"landmarks= needs one curve of each specimen, got {found}"
            raise ParseError(path, specimen.landmarks.line, message)
        dim = 3 if specimen.landmarks.keyword == "LM3" else 2
        for k, (entry, closed) in enumerate(parts, 1):
            points = _parse_points(entry, dim, path)
            is_missing = _find_missing_points(points)
            missing_lines += [entry.rows[index][0] for index in np.flatnonzero(is_missing)]
            if np.count_nonzero(~is_missing) < 2:
                skipped_lines.append(entry.line)
                continue
            part_name = f"{name}/{k}" if len(parts) > 1 else name
            curves.append(Curve(scale * points[~is_missing], None, closed, part_name))
            if attacher:
                landmarks = _parse_rows(specimen.landmarks, dim, path)
                landmarks[_find_missing_points(landmarks)] = np.nan
                try:
                    curves[-1] = attacher.attach_landmarks(curves[-1], scale * landmarks)
                except ValueError as error:
                    raise ParseError(path, specimen.landmarks.line, str(error)) from None
    if not curves and missing_lines:
        raise ParseError(path, missing_lines[0], "no curve has 2 points that are not missing")
    if not curves:
        raise ParseError(path, skipped_lines[0], f"no specimen has a curve number {part}")
    if skipped_lines:
        _warn_at_line(
            path, skipped_lines[0], f"skipped {len(skipped_lines)} specimens without the curve"
        )
    if missing_lines:
        _warn_at_line(path, missing_lines[0], f"left out {len(missing_lines)} missing points")
    return curves


def _parse_entries(lines: Sequence[str], path: Path) -> Iterator[_Entry]:
    entry = None
    for line_number, line in enumerate(lines, 1):
        keyword, equals, value = line.partition("=")
        cells = [cell for cell in re.split(r"[\s;]+|,\s+", line) if cell]
        if equals:
            entry = _Entry(line_number, keyword.strip().upper(), value.strip())
            yield entry
        elif entry and cells:
            entry.rows.append((line_number, cells))
        elif cells and all(map(_NUMBER.fullmatch, cells)):
            raise ParseError(path, line_number, "coordinates come before the first LM= line")


def _parse_specimens(entries: Sequence[_Entry], path: Path) -> list[_Specimen]:
    specimens: list[_Specimen] = []
    group, pending_count = None, 0
    for entry in entries:
        if entry.keyword in ("CHAIN", "RADII", "RADIIXY"):
            raise ParseError(
                path, entry.line, f"{entry.keyword}= is unsupported; save it as points"
            )
        if not specimens and entry.keyword not in ("LM", "LM3"):
            raise ParseError(
                path, entry.line, f"expected LM= or LM3=, got {quote_excerpt(entry.keyword)}"
            )
        if entry.keyword == "POINTS":
            if group is None or pending_count == 0:
                raise ParseError(
                    path, entry.line, "no CURVES= or OUTLINES= line declares this curve"
                )
            _check_row_count(entry, path)
            specimens[-1].parts.append((entry, group.keyword == "OUTLINES"))
            pending_count -= 1
            continue
        if pending_count:
            break
        if entry.keyword in ("LM", "LM3"):
            _drop_extra_rows(entry, path)
            _check_row_count(entry, path)
            specimens.append(_Specimen(entry))
        elif entry.rows:
            raise ParseError(path, entry.rows[0][0], "no LM= or POINTS= line declares this row")
        elif entry.keyword in ("CURVES", "OUTLINES"):
            group, pending_count = entry, _parse_count(entry, path)
        else:
            specimens[-1].metadata[entry.keyword] = entry
    if group and pending_count:
        raise ParseError(
            path, group.line, f"{pending_count} of these {group.value} curves are missing"
        )
    if not specimens:
        raise ParseError(path, 1, "found no LM= line, which starts each specimen")
    return specimens


def _parse_count(entry: _Entry, path: Path) -> int:
    if not re.fullmatch(r"\d{1,18}", entry.value):
        raise ParseError(
            path, entry.line, f"{entry.keyword} must be a count, got {quote_excerpt(entry.value)}"
        )
    return int(entry.value)


def _drop_extra_rows(entry: _Entry, path: Path) -> None:
    """Some published files have curve points here, whose POINTS= lines were deleted."""
    count = _parse_count(entry, path)
    if extra := entry.rows[count:]:
        _warn_at_line(path, extra[0][0], f"skipped {len(extra)} rows beyond the {count} landmarks")
        del entry.rows[count:]


def _check_row_count(entry: _Entry, path: Path) -> None:
    if _parse_count(entry, path) != len(entry.rows):
        message = f"{entry.value} points are declared, but {len(entry.rows)} rows follow"
        raise ParseError(path, entry.line, message)


def _parse_points(entry: _Entry, dim: int, path: Path) -> Array:
    if len(entry.rows) < 2:
        raise ParseError(
            path, entry.line, f"a curve needs at least 2 points, got {len(entry.rows)}"
        )
    return _parse_rows(entry, dim, path)


def _parse_rows(entry: _Entry, dim: int, path: Path) -> Array:
    rows = []
    for line, cells in entry.rows:
        if len(cells) == 1:  # As a spreadsheet saves a row with the delimiter ",".
            cells = cells[0].split(",")
        row = [math.nan if c.lower() in _MISSING_VALUES else _parse_number(c) for c in cells]
        if len(row) != dim or None in row:
            raise ParseError(
                path, line, f"expected {dim} coordinates, got {quote_excerpt(' '.join(cells))}"
            )
        rows.append(row)
    return np.array(rows, np.float64).reshape(-1, dim)


def _parse_number(cell: str) -> float | None:
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    return value if abs(value) < _MAX_MAGNITUDE else None


def _find_missing_points(points: Array) -> NDArray[np.bool_]:
    """tpsDig writes a missing landmark as -1 -1, and geomorph as NA NA."""
    is_nan, is_flagged = np.isnan(points).any(axis=1), (points == -1).all(axis=1)
    others = points[~is_nan & ~is_flagged]
    is_signed = (others < 0).any() or points.shape[1] == 3
    is_aligned = is_signed and (np.abs(others) <= _MAX_ALIGNED_MAGNITUDE).all()
    return np.logical_or(is_nan, is_flagged & (not is_aligned))


def _parse_scale(entry: _Entry, path: Path) -> float:
    scale = _parse_number(entry.value)
    if scale is None or scale <= 0:
        raise ParseError(
            path, entry.line, f"the scale must be above 0, got {quote_excerpt(entry.value)}"
        )
    return scale


def _warn_at_line(path: Path, line: int, message: str) -> None:
    warnings.warn(f"{path}, line {line}: {message}", stacklevel=2)
