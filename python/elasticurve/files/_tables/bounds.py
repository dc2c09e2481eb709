"""Locates the header and the data rows among titles, units and footers."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._base.arrays import Array
from ..._base.text import ParseError, quote_excerpt
from .cells import Row, count_numbers_and_words
from .dates import is_date
from .headings import Role, are_similar_headings, infer_role
from .numbers import coerce_numbers, could_be_number, is_missing, is_number

# The column count that is inspected, which bounds the time for wide tables.
SAMPLE_COLUMNS = 256

_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?", re.IGNORECASE)
# These may also be the names of curves.
_STATISTIC = re.compile(
    r"(?:avg|median|sd|std|stdev|sem?|min|max|count|n|rows|all):?", re.IGNORECASE
)
# A digit that is not an exponent, as in m2 or s^-1, or a spreadsheet's error value.
_INVALID_VALUE = re.compile(r"(?<![a-zA-Z^-])\d(?!/[a-zA-Z])|^#\w")
_KEY_AND_VALUE = re.compile(r"\W*[^\W\d]\D*[:=]")
_CORNER_ROLES = (Role.ID, Role.LABEL, Role.TRIAL, Role.TIME, Role.CALENDAR, Role.SPECTRAL)
_CORNER_WORDS = {
    "country", "region", "state", "city", "site", "location", "child", "person", "participant",
    "animal", "cell", "gene", "plot", "product", "item", "code", "variable",
}  # fmt: skip
_MIN_YEAR, _MAX_YEAR = 1700, 2200


class Bounds(NamedTuple):
    header: list[str] | None
    groups: list[str] | None
    # The sampled rows from the first row of data on.
    rows: list[Row]
    width: int
    numeric_columns: list[int]


def find_bounds(
    rows: Sequence[Row], origin: object, has_header: bool | None, may_be_ucr: bool
) -> Bounds:
    """``rows`` are the first rows of the file."""
    content = [row for row in rows if not row.is_comment]
    sample = [row.cells for row in content if any(map(is_number, row.cells))]
    if not sample:
        raise ParseError(origin, rows[0].line if rows else 1, "found no rows of numbers")
    # Among equally common widths, that of a later row is less likely to belong to a title.
    width = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    numeric = _find_numeric_columns([cells for cells in sample if len(cells) == width])
    body = content[_find_first_data_row(content, numeric[:SAMPLE_COLUMNS]) :]
    above = [row for row in rows if row.line < body[0].line]
    header_row = None if has_header is False else _select_header(above, len(numeric), width)
    # A row of group names, or a title, may be above a numeric header.
    is_complete = header_row is not None and (
        sum(map(bool, header_row.cells)) >= width - 1 or _count_roles(header_row.cells) > 1
    )
    may_be_header = not is_complete and len(body) > 1 and has_header is not False
    if may_be_header and (
        has_header
        or _has_header_form(body[0].cells, body[1].cells)
        or (not may_be_ucr and _has_times(body, numeric, origin))
    ):
        header_row, body = body[0], body[1:]
    elif header_row is not None:
        _check_no_data_skipped([row for row in above if row.line > header_row.line], origin)
    if header_row is None:
        return Bounds(None, None, body, width, numeric)
    header = header_row.cells
    if len(header) == width - 1 and all(
        row.cells[0] == str(k) for k, row in enumerate(body[:3], 1)
    ):
        header = ["", *header]  # R writes no heading for its row names.
    return Bounds(header, _find_body_parts(above, len(header)), body, len(header), numeric)


def is_summary(cell: str) -> bool:
    return _SUMMARY.fullmatch(cell) is not None


def is_statistic(cell: str) -> bool:
    return _STATISTIC.fullmatch(cell) is not None


def is_footer(line: str, cells: list[str], previous_cells: list[str], bounds: Bounds) -> bool:
    """Whether the last row is a summary or a note. Invalid data must not be skipped as either."""
    filled = [cell for cell in cells if cell]
    if not filled:
        return True
    first = cells.index(filled[0])
    if filled[0] in previous_cells[first : first + 1] or line.count('"') % 2:
        return False
    has_numeric_start = first in bounds.numeric_columns or is_date(
        "".join(previous_cells[first : first + 1])
    )
    if is_summary(filled[0]) or (has_numeric_start and is_statistic(filled[0])):
        return sum(row.cells[first : first + 1] == filled[:1] for row in bounds.rows) < 2
    if _KEY_AND_VALUE.match(filled[0]) and (has_numeric_start or len(filled) < bounds.width):
        return has_numeric_start or len(filled) <= len(bounds.numeric_columns)
    values = [cells[k] for k in bounds.numeric_columns if k < len(cells) and cells[k]]
    if any(could_be_number(v) or is_missing(v) or re.match(r"#\w+[/!?]", v) for v in values):
        return False
    number_count, word_count = count_numbers_and_words(line)
    is_prose = word_count > number_count or number_count < len(bounds.numeric_columns)
    return not is_date(filled[0]) and is_prose and (word_count > 0 or not re.search(r"\d", line))


def _find_numeric_columns(sample: list[list[str]]) -> list[int]:
    """Beyond ``SAMPLE_COLUMNS``, only the last row is inspected."""
    columns = zip(*(cells[:SAMPLE_COLUMNS] for cells in sample), strict=True)
    counts = [sum(map(is_number, column)) for column in columns]
    numeric = [k for k, count in enumerate(counts) if 2 * count > max(counts)]
    last = sample[-1]
    return numeric + [k for k in range(SAMPLE_COLUMNS, len(last)) if is_number(last[k])]


def _find_first_data_row(rows: Sequence[Row], numeric: list[int]) -> int:
    def get_values(row: Row) -> list[str]:
        return [row.cells[k] for k in numeric if k < len(row.cells)]

    def is_invalid_data(row: Row, below: Row) -> bool:
        cells = get_values(row)
        if len(row.cells) > 1 and set(row.cells) <= {"", "-"}:  # A row of absent units.
            return False
        if any(map(could_be_number, cells)) or (any(cells) and all(map(is_missing, cells))):
            return True
        # No heading or unit resembles the cell below it.
        return len(row.cells) == len(below.cells) and any(
            cell == other != "" or (is_date(cell) and is_date(other))
            for cell, other in zip(row.cells, below.cells, strict=True)
        )

    complete = (
        k for k, row in enumerate(rows) if sum(map(is_number, get_values(row))) == len(numeric)
    )
    first = next(complete, None)
    if first is None:
        first = next(k for k, row in enumerate(rows) if any(map(is_number, get_values(row))))
    # A row with a missing or mistyped value must be reported, not skipped as a title.
    while first > 0 and is_invalid_data(rows[first - 1], rows[first]):
        first -= 1
    return first


def _count_roles(cells: list[str]) -> int:
    """Weaker roles do not count, because their words, such as "nm" and "weeks", are also units."""
    roles = [infer_role(cell) for cell in cells[:SAMPLE_COLUMNS] if cell]
    return sum(role not in (None, Role.CALENDAR, Role.SPECTRAL, Role.GRID) for role in roles)


def _select_header(above: list[Row], numeric_count: int, width: int) -> Row | None:
    """The row with most known headings, which distinguishes it from a title or a row of units."""

    def is_candidate(row: Row) -> bool:
        filled_count = sum(map(bool, row.cells))
        has_width = len(row.cells) >= width - 1 and numeric_count - 1 <= filled_count <= width
        return _count_roles(row.cells) > 1 or (has_width and filled_count >= min(2, width))

    def get_rank(row: Row) -> tuple[bool, int, int]:
        return row.cells[0] == "coords", _count_roles(row.cells), sum(map(bool, row.cells))

    return max(filter(is_candidate, above), key=get_rank, default=None)


def _check_no_data_skipped(rows: Sequence[Row], origin: object) -> None:
    """Only units, or more headings, may be between the header and the data."""
    for row in reversed(rows):
        for cell in () if row.is_comment else filter(_INVALID_VALUE.search, row.cells):
            message = f"{quote_excerpt(cell)} is not a heading, a unit or a number"
            raise ParseError(origin, row.line, message)


def _has_header_form(cells: list[str], below: list[str]) -> bool:
    """Whether the row is like "id,0.5,1.0", or numbers the columns as pandas does."""
    if cells[0] and not is_number(cells[0]):
        is_heading = infer_role(cells[0]) in _CORNER_ROLES or cells[0].casefold() in _CORNER_WORDS
        return is_heading and cells[0] != below[0]
    counted = cells if cells[0] else cells[1:]
    min_count = 4 if cells[0] else 2  # "0,1,2" may be a point.
    return len(counted) >= min_count and all(cell == str(k) for k, cell in enumerate(counted))


def _has_times(rows: list[Row], numeric: list[int], origin: object) -> bool:
    """Whether the first row contains the times of the others, as in "country,2000,2001"."""
    cells, below = rows[0].cells, rows[1].cells
    has_name = bool(cells[0]) and not could_be_number(cells[0]) and not is_date(cells[0])
    if has_name and (cells[0] == below[0] or are_similar_headings(cells[0], below[0])):
        return False
    columns = [k for k in numeric[:SAMPLE_COLUMNS] if k < len(cells) and is_number(cells[k])]
    if len(columns) < (3 if has_name or not cells[0] else 4):
        return False
    values = _parse_sample([row.cells for row in rows if len(row.cells) == len(cells)], columns)
    if len(values) < 2 or not _is_monotonic(values[0]):
        return False
    is_text_above_numbers = has_name and numeric[0] == 0
    if (not cells[0] and below[0]) or is_text_above_numbers or _is_outlier(values[0], values[1:]):
        return True
    is_only_monotonic_row = len(values) > 2 and not any(map(_is_monotonic, values[1:]))
    is_only_even_row = _is_even(values[0]) and not any(map(_is_even, values[1:]))
    is_disjoint = not ((values[1:] >= values[0].min()) & (values[1:] <= values[0].max())).any()
    if (has_name and (is_only_even_row or is_disjoint)) or (
        is_only_monotonic_row and len(columns) >= (5 if has_name else 10)
    ):
        raise ParseError(
            origin,
            rows[0].line,
            "this row may contain the times of the other rows; give header=True if it does, or "
            "header=False if it is data",
        )
    return False


def _parse_sample(rows: list[list[str]], columns: list[int]) -> Array:
    cells = [row[k] for row in rows for k in columns]
    values, _ = coerce_numbers(cells, "," if any("," in cell for cell in cells) else ".")
    return np.where(np.isfinite(values), values, np.nan).reshape(len(rows), len(columns))


def _is_monotonic(values: Array) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def _is_even(values: Array) -> bool:
    return bool(np.allclose(np.diff(values), values[1] - values[0], rtol=0.01, atol=0))


def _is_outlier(first: Array, others: Array) -> bool:
    """Whether ``first`` contains years, or is far outside the range of many ``others``."""
    present = others[~np.isnan(others)]
    if present.size == 0:
        return False
    low, high = present.min(), present.max()
    is_in_range = first.min() >= _MIN_YEAR and first.max() <= _MAX_YEAR
    if is_in_range and (first == first.round()).all() and np.abs(np.diff(first)).min() <= 10:
        return bool(low < _MIN_YEAR or high > _MAX_YEAR or (present != present.round()).any())
    is_distant = first.min() - high > 5 * (high - low) and not all(map(_is_monotonic, others))
    return len(others) > 1 and bool(is_distant)


def _find_body_parts(above: list[Row], width: int) -> list[str] | None:
    """DeepLabCut's header has the rows scorer, individuals (optional), bodyparts and coords."""
    levels = [row.cells for row in above if row.cells[0].casefold() in ("individuals", "bodyparts")]
    if not levels or any(len(cells) < width for cells in levels):
        return None
    return ["", *("/".join(cells[k] for cells in levels) for k in range(1, width))]
