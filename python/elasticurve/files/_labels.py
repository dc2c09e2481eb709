"""A directory's labels.csv."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .._base.text import ParseError, read_lines
from ._sources import Source, remove_gzip_suffix
from ._tables.cells import SAMPLE_ROWS, Row, is_data_line, sniff_delimiter, split_rows
from ._tables.headings import Role, infer_role


def read_labels(path: Path, sources: Sequence[Source], encoding: str | None) -> dict[Path, str]:
    """The label of each source that the table lists, with or without its suffix."""
    files: dict[str, list[Path]] = {}
    for source in sources:
        for variant in _list_name_variants(source.relative_path):
            files.setdefault(variant, []).append(source.path)
    lines = read_lines(path, encoding)
    # The last lines are the least likely to be titles.
    sample = [*filter(is_data_line, lines)][-SAMPLE_ROWS:][::-1]
    rows = list(split_rows(lines, sniff_delimiter(sample), path))
    name_column = _find_name_column(rows, files)
    if name_column is None:
        return {}
    matching_rows = [row for row in rows if _get_file_key(row, name_column) in files]
    column = _find_label_column(rows, matching_rows, name_column, path)
    labels: dict[Path, str] = {}
    for row in matching_rows:
        label = _get_cell(row, column)
        for file in files[_get_file_key(row, name_column)] if label else ():
            if labels.setdefault(file, label) != label:
                raise ParseError(
                    path, row.line, f"{file.name} already has the label {labels[file]!r}"
                )
    return labels


def _list_name_variants(relative_path: Path) -> set[str]:
    inner_path = remove_gzip_suffix(relative_path)
    paths = (relative_path, inner_path, inner_path.with_suffix(""))
    names = {text.casefold() for path in paths for text in (path.as_posix(), path.name)}
    return {unicodedata.normalize("NFC", name) for name in names}


def _get_cell(row: Row, column: int) -> str:
    return "".join(row.cells[column : column + 1])


def _get_file_key(row: Row, column: int) -> str:
    return _get_cell(row, column).casefold().replace("\\", "/").removeprefix("./")


def _find_name_column(rows: Sequence[Row], files: dict[str, list[Path]]) -> int | None:
    """If the files are numbered, row numbers and numeric labels also match their names."""
    matches = [
        (row, k) for row in rows for k in range(len(row.cells)) if _get_file_key(row, k) in files
    ]
    if not matches:
        return None
    header = next(
        (row for row in reversed(rows[: rows.index(matches[0][0])]) if len(row.cells) > 1), None
    )
    file_counts = Counter(k for k, _ in {(k, _get_file_key(row, k)) for row, k in matches})
    has_text = {k for row, k in matches if not _get_file_key(row, k).isdecimal()}

    def get_rank(column: int) -> tuple[bool, bool, bool, int, bool, int]:
        role = None
        if header is not None and len(header.cells) == len(matches[0][0].cells):
            role = infer_role(header.cells[column]) if column < len(header.cells) else None
        cells = [_get_cell(row, column) for row in rows[rows.index(matches[0][0]) :]]
        is_counter = len(matches[0][0].cells) > 2 and _is_counter(cells)
        is_other_role = role in (Role.COUNTER, Role.LABEL)
        return (
            not is_other_role,
            column in has_text,
            not is_counter,
            file_counts[column],
            role == Role.ID,
            -column,
        )

    return max(file_counts, key=get_rank)


def _is_counter(cells: list[str]) -> bool:
    return all(cell == str(k) for k, cell in enumerate(cells, int(cells[0] == "1")))


def _find_label_column(
    rows: Sequence[Row], matching_rows: Sequence[Row], name_column: int, path: Path
) -> int:
    first = matching_rows[0]
    first_index = rows.index(first)
    has_row_numbers = name_column > 0 and _is_counter([row.cells[0] for row in rows[first_index:]])
    for row in rows[:first_index]:
        # R writes no heading for its row names.
        offset = int(has_row_numbers and len(row.cells) == len(first.cells) - 1)
        for k, heading in enumerate(row.cells, offset):
            if k != name_column and infer_role(heading) == Role.LABEL:
                return k
    other_columns = [k for k, cell in enumerate(first.cells) if cell and k != name_column]
    if has_row_numbers and len(other_columns) > 1:
        other_columns.remove(0)
    if len(other_columns) != 1:
        raise ParseError(
            path, first.line, "the label column is ambiguous; give it the heading 'label'"
        )
    return other_columns[0]
