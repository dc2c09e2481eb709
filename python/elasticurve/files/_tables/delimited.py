"""Reads delimited text into a ``Table``."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

from ..._base.text import ParseError
from .._options import Layout, ReadOptions, list_columns
from .body_parser import BodyParser
from .bounds import SAMPLE_COLUMNS, Bounds, find_bounds, is_footer
from .cells import (
    SAMPLE_ROWS,
    DelimitedText,
    Row,
    count_numbers_and_words,
    is_data_line,
    iterate_lines,
    sniff_table_delimiter,
    split_rows,
)
from .headings import Role, infer_role, split_heading
from .numbers import could_be_number, find_decimal_marks, is_missing
from .table import Table

# The sample of a wide table ends at this size, provided that it has enough rows of numbers.
_MAX_SAMPLE_BYTES = 100_000
_MIN_SAMPLE_ROWS = 3
_MAX_FOOTER_LINE_COUNT = 200
_UCR_NAME = re.compile(r".*_(TRAIN|TEST)", re.IGNORECASE)


def parse_table(
    data: bytes, origin: str, name: str, options: ReadOptions, unit: str = "line"
) -> Table:
    """``data`` is in the form of ``normalize_text``. ``name`` is the file's stem."""
    lines = _sample_lines(data)
    text = DelimitedText(
        origin, data, options.delimiter or sniff_table_delimiter(lines, options.decimal)
    )
    has_ucr_name = options.layout is None and _UCR_NAME.fullmatch(name) is not None
    may_be_ucr = has_ucr_name or options.layout == Layout.UCR
    bounds = find_bounds(_sample_rows(text, len(lines)), origin, options.header, may_be_ucr)
    if has_ucr_name and bounds.header is None and bounds.width > 3:
        options = replace(options, layout=Layout.UCR)
    if text.delimiter == "," and not (options.decimal or options.delimiter or bounds.header):
        _check_not_decimal_commas(bounds.rows, origin)
    marks = find_decimal_marks(
        row.cells[k]
        for row in bounds.rows
        for k in bounds.numeric_columns[:SAMPLE_COLUMNS]
        if k < len(row.cells)
    )
    decimal = options.decimal or (next(iter(marks)) if len(marks) == 1 else None)
    start = sum(map(len, islice(io.BytesIO(data), bounds.rows[0].line - 1)))
    span = slice(start, _find_footer(text, start, bounds))
    parser = BodyParser(text, span, bounds, decimal, _select_text_columns(bounds, options))
    frame = parser.parse_frame()
    return Table(origin, bounds.header, frame, unit, options, parser.decimal, bounds.groups)


def _sample_lines(data: bytes) -> list[str]:
    lines, byte_count, numeric_line_count = [], 0, 0
    for line in islice(filter(is_data_line, iterate_lines(data)), SAMPLE_ROWS):
        lines.append(line)
        byte_count += len(line)
        if numeric_line_count < _MIN_SAMPLE_ROWS:
            numeric_line_count += count_numbers_and_words(line)[0] > 0
        if numeric_line_count >= _MIN_SAMPLE_ROWS and byte_count > _MAX_SAMPLE_BYTES:
            break
    return lines


def _sample_rows(text: DelimitedText, row_count: int) -> list[Row]:
    """The first ``row_count`` rows, with the comments among them."""
    rows = []
    for row in text.iterate_rows():
        rows.append(row)
        row_count -= not row.is_comment
        if row_count <= 0:
            break
    return rows


def _find_footer(text: DelimitedText, start: int, bounds: Bounds) -> int:
    """The offset at which the data ends."""

    def iterate_backwards() -> Iterator[tuple[int, str, list[str]]]:
        stop = len(text.data)
        while stop > start:
            previous_stop = text.data.rfind(b"\n", 0, stop)
            line = text.data[previous_stop + 1 : stop].decode()
            if is_data_line(line) and line.strip(text.delimiter + " "):
                cells = [line]
                with suppress(ParseError):  # The line may end a quoted cell of several lines.
                    cells = next((row.cells for row in split_rows([line], text.delimiter, "")), [])
                yield stop, line, cells
            stop = previous_stop

    stop = len(text.data)
    rows = pairwise(islice(iterate_backwards(), _MAX_FOOTER_LINE_COUNT))
    for (_, line, cells), (previous_stop, _, previous_cells) in rows:
        if not is_footer(line, cells, previous_cells, bounds):
            break
        stop = previous_stop
    return stop


def _select_text_columns(bounds: Bounds, options: ReadOptions) -> set[int]:
    """Includes ids, labels and dates, in which 01 differs from 1."""
    cells = bounds.rows[0].cells
    columns = {k for k, cell in enumerate(cells) if not (could_be_number(cell) or is_missing(cell))}
    requested = [*list_columns(options.id), *list_columns(options.label)]
    requested += list_columns(options.time) if options.date_format else []
    columns |= {int(column) - 1 for column in requested if str(column).isdecimal()}
    names = [split_heading(column) for column in requested if isinstance(column, str)]
    roles = (Role.ID, Role.LABEL, Role.TIME) if options.date_format else (Role.ID, Role.LABEL)
    for k, heading in enumerate(bounds.header or ()):
        if infer_role(heading) in roles or (names and split_heading(heading) in names):
            columns.add(k)
    if options.layout == Layout.UCR:
        columns.add(0)
    return {k for k in columns if 0 <= k < bounds.width}


def _check_not_decimal_commas(rows: list[Row], origin: str) -> None:
    lines = [",".join(row.cells) for row in rows]
    if all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines):
        for row, line in zip(rows, lines, strict=True):
            if len(row.cells) == 2:
                raise ParseError(
                    origin,
                    row.line,
                    f'{line!r} may be one number or two; give decimal="," for one, '
                    'or decimal="." for two',
                )
