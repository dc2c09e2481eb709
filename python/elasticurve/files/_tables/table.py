"""A DataFrame with a header, whose errors name the line and the column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import filterfalse, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Array
from ..._base.optional import import_optional
from .._options import Column, ReadOptions
from .cells import SAMPLE_ROWS
from .dates import is_date
from .headings import split_heading
from .numbers import ParseErrorFactory, check_magnitude, is_missing, is_number, to_numbers

type Indices = NDArray[np.integer]
type Mask = NDArray[np.bool_]

# Also "5 cm" and "(3)": a column of these must be rejected, not ignored as text.
_NUMBER_LIKE = re.compile(r"\W{0,2}\d[\d.,' ]{0,30}(\W{0,2}|\s?\D{1,3}|\s\D{1,12})")
_MAX_LISTED_COLUMN_COUNT = 8


class Kind(StrEnum):
    """The type of most values in a column."""

    NUMBER = "number"
    DATE = "date"
    TEXT = "text"
    EMPTY = "empty"


class Categories(NamedTuple):
    """Row k has the text ``names[codes[k]]``. Names are in order of first appearance."""

    codes: Indices
    names: list[str]


@dataclass
class Table:
    origin: str
    header: list[str] | None
    # Its column labels count from 0. Its index is each row's position, in `unit`s.
    frame: Any
    unit: str
    options: ReadOptions
    # The decimal mark of text cells, if it is known.
    decimal: str | None = None
    # A second level of headings above `header`, such as the body parts of DeepLabCut.
    groups: list[str] | None = None
    _categories: dict[int, Categories] = field(default_factory=dict)

    @property
    def width(self) -> int:
        return int(self.frame.shape[1])

    @property
    def row_count(self) -> int:
        return len(self.frame)

    @cached_property
    def dtype_kinds(self) -> list[str]:
        return [dtype.kind for dtype in self.frame.dtypes]

    @cached_property
    def kinds(self) -> list[Kind]:
        is_empty = self.frame.isna().to_numpy().all(axis=0).tolist()
        return [Kind.EMPTY if is_empty[k] else self._infer_kind(k) for k in range(self.width)]

    def _infer_kind(self, column: int) -> Kind:
        if self.dtype_kinds[column] in "iufM":
            return Kind.DATE if self.dtype_kinds[column] == "M" else Kind.NUMBER
        cells = map(_format_cell, self.frame[column].dropna())
        sample = list(islice(filterfalse(is_missing, cells), SAMPLE_ROWS))
        if not sample:
            return Kind.EMPTY
        for kind, has_kind in (Kind.NUMBER, is_number), (Kind.DATE, is_date):
            if 2 * sum(map(has_kind, sample)) >= len(sample):
                return kind
        return Kind.NUMBER if all(map(_NUMBER_LIKE.fullmatch, sample)) else Kind.TEXT

    def get_heading(self, column: int) -> str:
        return (self.header[column] if self.header else "") or str(column + 1)

    def format_headings(self, columns: Sequence[int]) -> str:
        headings = [self.get_heading(k)[:40] for k in columns[:_MAX_LISTED_COLUMN_COUNT]]
        return ", ".join(headings + ["..."] * (len(columns) > _MAX_LISTED_COLUMN_COUNT))

    @cached_property
    def _columns_by_heading(self) -> dict[object, list[int]]:
        columns: dict[object, list[int]] = {}
        for column, heading in enumerate(self.header or ()):
            for key in _list_heading_keys(heading):
                columns.setdefault(key, []).append(column)
        return columns

    def find_column(self, requested: Column) -> int:
        """The column with this heading, in any letter case, or else with this one-based index."""
        for key in _list_heading_keys(requested) if isinstance(requested, str) else ():
            columns = self._columns_by_heading.get(key, [])
            if len(columns) > 1:
                raise self.create_error(f"several columns are named {requested!r}; give its number")
            if columns:
                return columns[0]
        if str(requested).isdecimal() and 1 <= int(requested) <= self.width:
            return int(requested) - 1
        raise self.create_error(
            f"no column {requested!r} is among {self.format_headings(range(self.width))}"
        )

    def get_cells(self, column: int) -> list[str]:
        """The column as text, with "" for missing values."""
        return [*map(_format_cell, self.frame[column].to_numpy(object, na_value=""))]

    def get_categories(self, column: int) -> Categories:
        if column not in self._categories:
            series = self.frame[column]
            if import_optional("pandas", "files").api.types.infer_dtype(series).startswith("mixed"):
                series = series.map(str, na_action="ignore")  # Cells may be unhashable.
            codes, values = series.factorize(use_na_sentinel=False)
            texts = map(_format_cell, values.to_numpy(object, na_value=""))
            names: dict[str, int] = {}
            merged_codes = np.array(
                [names.setdefault(text, len(names)) for text in texts], np.int32
            )
            self._categories[column] = Categories(merged_codes[codes], list(names))
        return self._categories[column]

    def get_numbers(self, columns: Sequence[int]) -> Array:
        """``(row_count, len(columns))`` values, with NaN where one is missing. Do not modify it."""
        text_indices = [j for j, k in enumerate(columns) if self.dtype_kinds[k] not in "iuf"]
        if text_indices:
            text_columns = [columns[j] for j in text_indices]
            rows = self.frame[text_columns].to_numpy(object, na_value="")
            parsed = to_numbers(
                [*map(_format_cell, rows.flat)],
                self.options.decimal or self.decimal,
                self.get_error_factory(text_columns),
            )
            typed_indices = np.delete(np.arange(len(columns)), text_indices).tolist()
            values = np.empty((self.row_count, len(columns)))
            values[:, text_indices] = parsed.reshape(rows.shape)
            values[:, typed_indices] = self.get_numbers([columns[j] for j in typed_indices])
            return values
        numbers: Array = self.frame[list(columns)].to_numpy(np.float64, na_value=np.nan)
        check_magnitude(numbers, self.get_error_factory(columns))
        return numbers

    def check_present(self, values: Array, columns: Sequence[int], first_row: int = 0) -> None:
        for row, index in np.argwhere(np.isnan(values))[:1].tolist():
            raise self.create_error(
                "a value is missing; fill it or drop it", first_row + row, columns[index]
            )

    def get_position(self, row: int) -> str:
        """Such as "line 3"."""
        position = int(self.frame.index[row])
        if self.unit == "line":  # Quoted cells may span several lines.
            text_columns = [k for k, kind in enumerate(self.dtype_kinds) if kind == "O"]
            cells = self.frame[text_columns].iloc[:row].to_numpy(object, na_value="")
            position += "".join(cells.flat).count("\n")
        return f"{self.unit} {position}"

    def create_error(
        self, message: str, row: int | None = None, column: int | None = None
    ) -> ValueError:
        """An error about a row, or else about the table that starts at the first row."""
        location = f"{self.origin}, {self.get_position(row or 0)}"
        if row is None:
            location += " on"
        if column is not None:
            location += f", column {self.get_heading(column)[:40]}"
        return ValueError(f"{location}: {message}")

    def get_error_factory(self, columns: Sequence[int]) -> ParseErrorFactory:
        """For indices into the cells of ``columns``, in row-major order."""
        count = len(columns)
        return lambda index, message: self.create_error(
            message, index // count, columns[index % count]
        )


def _format_cell(value: object) -> str:
    return str(value).strip()


def _list_heading_keys(heading: str) -> list[object]:
    """In decreasing order of strictness."""
    return [(0, heading), (1, heading.casefold()), (2, *split_heading(heading))]
