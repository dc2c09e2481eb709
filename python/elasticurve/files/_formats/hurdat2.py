"""HURDAT2 best tracks, from the US National Hurricane Center."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._base.text import ParseError, quote_excerpt
from ..._datamodel.curve import Curve
from .._geographic import make_track
from .fix_times import SECONDS_PER_DAY, find_increasing_indices

# The fields identify themselves, so any delimiter is accepted, and a missing one too.
_DELIMITER = r"[\s,;|\"']"
_DEGREES = r"(-?\d{1,3}(?:[.,]\d+)?) ?"
_FIX = re.compile(
    rf"{_DELIMITER}*(\d{{4}})(\d\d)(\d\d){_DELIMITER}+(\d{{1,4}}){_DELIMITER}+"
    rf"(?:[A-Z]{_DELIMITER}+)?(?:([A-Z]{{2}}){_DELIMITER}*)?"
    rf"{_DEGREES}([NS]){_DELIMITER}*{_DEGREES}([EW])",
    re.IGNORECASE,
)
# A fix that is malformed still starts with a digit, or has a coordinate.
_DAMAGED_FIX = re.compile(rf"^{_DELIMITER}*\d|\d[.,]\d ?[NSEW]\b")
_STORM_ID = re.compile(rf"{_DELIMITER}*[A-Z]{{2}}\d{{6}}\b", re.IGNORECASE)
# A header whose storm id is mistyped still ends the previous storm.
_DAMAGED_ID = re.compile(rf"{_DELIMITER}*(?=[A-Z])\w*\d{{3}}", re.IGNORECASE)
_HEADER_FIELD = re.compile(r"[^\s,;|\"']+")
_SAMPLED_LINE_COUNT = 100
# The status codes of each label, in decreasing intensity.
_CLASSES = {"hurricane": {"HU"}, "storm": {"TS", "SS"}, "depression": {"TD", "SD"}}


class _Fix(NamedTuple):
    line: int
    day: float
    latitude: float
    longitude: float
    status: str


@dataclass
class _Storm:
    line: int
    name: str
    declared_count: int | None
    # The line number and the text of each fix.
    rows: list[tuple[int, str]] = field(default_factory=list)


def is_hurdat2(lines: Sequence[str]) -> bool:
    """Whether a storm's header and a fix are among the first ``lines``."""
    sample = lines[:_SAMPLED_LINE_COUNT]
    return any(map(_STORM_ID.match, sample)) and any(map(_FIX.match, sample))


def parse_storm_tracks(lines: Sequence[str], path: Path) -> list[Curve]:
    """Curves on the sphere, with times in days since 1970."""
    storms = _split_storms(lines, path)
    tracks, short_storms, skipped_lines = [], [], []
    for storm in storms:
        _check_fix_count(storm, storm is storms[-1], path)
        fixes = list(filter(None, (_parse_fix(*row) for row in storm.rows)))
        fixes = [fixes[k] for k in find_increasing_indices([fix.day for fix in fixes])]
        skipped_lines += sorted({line for line, _ in storm.rows} - {fix.line for fix in fixes})
        if len(fixes) > 1:
            tracks.append(_build_track(storm.name, fixes))
        else:
            short_storms.append(storm.name)
    if skipped_lines:
        error = ParseError(
            path,
            skipped_lines[0],
            f"skipped {len(skipped_lines)} fixes that are out of order or unlike '20140522, 0600, "
            f", TS, 10.1N, 106.4W', such as {quote_excerpt(lines[skipped_lines[0] - 1])}",
        )
        if not tracks or 2 * len(skipped_lines) > sum(len(storm.rows) for storm in storms):
            raise error
        warnings.warn(str(error), stacklevel=2)
    if not tracks:
        raise ParseError(path, storms[0].line, "no storm has more than one fix")
    if short_storms:
        warnings.warn(
            f"{path}: skipped {len(short_storms)} storms with one fix, such as {short_storms[0]}",
            stacklevel=2,
        )
    return tracks


def _split_storms(lines: Sequence[str], path: Path) -> list[_Storm]:
    storms: list[_Storm] = []
    for line, text in enumerate(lines, 1):
        if _STORM_ID.match(text) or (storms and _DAMAGED_ID.match(text)):
            fields = _HEADER_FIELD.findall(text)
            has_count = re.fullmatch(r"[0-9]{1,9}", fields[-1])
            count = int(fields.pop()) if has_count else None
            storms.append(_Storm(line, " ".join(fields), count))
        elif storms and _DAMAGED_FIX.search(text):
            storms[-1].rows.append((line, text))
        elif _FIX.match(text):
            raise ParseError(path, line, "this fix precedes the first storm header")
    return storms


def _check_fix_count(storm: _Storm, is_last: bool, path: Path) -> None:
    """One lost or repeated row is tolerated. More indicate a lost header or a truncated file."""
    if storm.declared_count in (None, len(storm.rows)):
        return
    code = storm.name.partition(" ")[0]
    message = f"{code} declares '{storm.declared_count}' fixes, but {len(storm.rows)} follow"
    missing_count = (storm.declared_count or 0) - len(storm.rows)
    if abs(missing_count) > 1 or (is_last and missing_count > 0):
        raise ParseError(path, storm.line, message)
    warnings.warn(str(ParseError(path, storm.line, message)), stacklevel=2)


def _parse_fix(line: int, text: str) -> _Fix | None:
    if (match := _FIX.match(text)) is None:
        return None
    # Spreadsheets drop the leading zero of 0600.
    year, month, day, clock = map(int, match.group(1, 2, 3, 4))
    try:
        time = datetime(year, month, day, clock // 100, clock % 100, tzinfo=UTC)
    except ValueError:
        return None
    latitude, longitude = (
        float(degrees.replace(",", ".")) * (-1 if direction in "SsWw" else 1)
        for degrees, direction in (match.group(6, 7), match.group(8, 9))
    )
    if abs(latitude) > 90 or abs(longitude) > 360:
        return None
    status = (match[5] or "").upper()
    return _Fix(line, time.timestamp() / SECONDS_PER_DAY, latitude, longitude, status)


def _build_track(name: str, fixes: Sequence[_Fix]) -> Curve:
    degrees = np.array([(fix.longitude, fix.latitude) for fix in fixes])
    statuses = {fix.status for fix in fixes}
    label = next((label for label, codes in _CLASSES.items() if codes & statuses), None)
    return make_track(degrees, np.array([fix.day for fix in fixes]), "sphere", name, label)
