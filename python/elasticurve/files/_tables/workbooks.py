"""Excel workbooks, converted to delimited text so that both follow the same rules."""

import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ..._base.optional import import_optional
from ..._base.text import check_file_size, normalize_text
from .._options import ReadOptions
from .delimited import parse_table
from .numbers import find_decimal_marks, is_number
from .table import Table

_DELIMITER = "\t"


def parse_workbook(path: Path, options: ReadOptions) -> Table:
    calamine = import_optional("python_calamine", "files")
    try:
        with zipfile.ZipFile(path) as archive:
            check_file_size(path, sum(member.file_size for member in archive.infolist()))
        with calamine.CalamineWorkbook.from_path(path) as workbook:
            sheet = _select_sheet(workbook, options.sheet, path)
            decimal = options.decimal or _infer_decimal_mark(sheet)
            origin, data = f"{path}, sheet {sheet.name}", _convert_to_text(sheet, decimal or ".")
    except (zipfile.BadZipFile, calamine.CalamineError) as error:
        raise ValueError(f"{path}: not a readable .xlsx workbook: {error}") from error
    del sheet
    return parse_table(
        data, origin, path.stem, replace(options, delimiter=_DELIMITER, decimal=decimal), "row"
    )


def _select_sheet(workbook: Any, requested: str | int | None, path: Path) -> Any:
    names = workbook.sheet_names
    load_sheet = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    if requested is not None:
        matches = [name for name in names if name.casefold() == str(requested).casefold()]
        if isinstance(requested, str) and matches:
            return load_sheet(matches[0])
        if str(requested).isdecimal() and 1 <= int(requested) <= len(names):
            return load_sheet(names[int(requested) - 1])
        raise ValueError(f"{path}: no sheet {requested!r} is among {', '.join(names)}")
    calamine = import_optional("python_calamine", "files")
    visible = [
        metadata.name
        for metadata in workbook.sheets_metadata
        if metadata.visible == calamine.SheetVisibleEnum.Visible
        and metadata.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    sheets = [sheet for sheet in map(load_sheet, visible) if _has_table(sheet)]
    if len(sheets) > 1:
        listed = ", ".join(sheet.name for sheet in sheets)
        raise ValueError(f"{path}: the sheets {listed} all contain numbers; select one with sheet=")
    if not sheets:
        raise ValueError(f"{path}: no visible sheet contains rows of numbers")
    return sheets[0]


def _has_table(sheet: Any) -> bool:
    """A sheet of notes may contain one number."""
    numbers = (cell for cell in _iterate_cells(sheet) if is_number(str(cell)))
    return next(numbers, None) is not None and next(numbers, None) is not None


def _infer_decimal_mark(sheet: Any) -> str | None:
    """That of the numbers that are stored as text."""
    marks = find_decimal_marks(cell for cell in _iterate_cells(sheet) if isinstance(cell, str))
    return "," if list(marks) == [","] else None


def _iterate_cells(sheet: Any) -> Iterator[Any]:
    return chain.from_iterable(sheet.iter_rows() if sheet.height else ())


def _convert_to_text(sheet: Any, decimal: str) -> bytes:
    """Each row becomes one line."""

    def format_cell(value: Any) -> str:
        value = value.total_seconds() if isinstance(value, timedelta) else value
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", decimal)
        return " ".join(str(getattr(value, "value", value)).splitlines())  # Errors have a `value`.

    output = io.StringIO()
    rows = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
    writer = csv.writer(output, delimiter=_DELIMITER, lineterminator="\n")
    writer.writerows(map(format_cell, row) for row in rows)
    return normalize_text(output.getvalue())
