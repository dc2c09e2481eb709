"""Parses the data rows of delimited text into a DataFrame."""

import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple, override

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Array
from ..._base.optional import import_optional
from ..._base.text import ParseError
from .bounds import Bounds
from .cells import NON_DATA_LINE, DelimitedText, Row
from .numbers import coerce_numbers, could_be_number

# `read_csv` takes 16 bytes per cell of a chunk, and tens of microseconds per column of a chunk.
_CHUNK_CELL_COUNT = 50_000
_MAX_READ_CSV_WIDTH = 250
_BLOCK_SIZE = 1 << 16
_SKIPPED_LINE = re.compile(rf"\n(?:{NON_DATA_LINE}|[ \t]+)(?=\n|\Z)")


class _Chunk(NamedTuple):
    """Rows that are not blank."""

    # Counted as if no cell contained a line break.
    lines: NDArray[Any]
    numbers: Array
    texts: NDArray[Any]


def _share_equal_cells(cells: NDArray[Any]) -> NDArray[Any]:
    """With pyarrow installed, ``read_csv`` creates a separate string for each cell."""
    pandas = import_optional("pandas", "files")
    codes, values = pandas.factorize(cells.ravel(), use_na_sentinel=False)
    shared: NDArray[Any] = values[codes].reshape(cells.shape)
    return shared


class _BodyStream(io.TextIOBase):
    """``header``, and then the data lines, with comments replaced by blank lines."""

    def __init__(self, header: str, data: bytes, span: slice) -> None:
        self._prefix, self._data, self._start, self._stop = (
            header + "\n",
            data,
            span.start,
            span.stop,
        )

    @override
    def read(self, size: int | None = -1) -> str:
        """Returns whole lines, which ``read_csv`` accepts whatever the ``size``."""
        stop = self._data.find(b"\n", self._start + _BLOCK_SIZE, self._stop)
        stop = self._stop if stop < 0 else stop
        block = self._prefix + self._data[self._start : stop].decode()
        self._prefix, self._start = "", stop
        return _SKIPPED_LINE.sub("\n", block)


@dataclass
class BodyParser:
    text: DelimitedText
    # The offsets of the data rows in `text.data`.
    span: slice
    bounds: Bounds
    # None if it is unknown. It becomes None if a later cell contradicts it.
    decimal: str | None
    text_columns: set[int]
    # Columns that were expected to be numeric, but contain text.
    _invalid_columns: set[int] = field(default_factory=set)
    _has_other_convention: bool = False

    def parse_frame(self) -> Any:
        """The numeric columns are one block of floats. The index holds the line numbers."""
        frame = self._collect_chunks()
        if self._has_other_convention:  # `Table` infers the mark from the columns that are used.
            self.decimal, self._invalid_columns = None, set(range(self.bounds.width))
        if self._invalid_columns:
            del frame
            self.text_columns |= self._invalid_columns
            frame = self._collect_chunks()
        return frame

    def _count_lines(self) -> int:
        return self.text.data.count(b"\n", self.span.start, self.span.stop) + 1

    def _collect_chunks(self) -> Any:
        pandas, width = import_optional("pandas", "files"), self.bounds.width
        textual = np.array(sorted(self.text_columns), int)
        numeric = np.delete(np.arange(width), textual)
        capacity, row_count = self._count_lines(), 0
        lines = np.empty(capacity, np.int32)
        numbers = np.empty(
            (capacity, len(numeric)), order="F" if width <= _MAX_READ_CSV_WIDTH else "C"
        )
        texts = np.empty((capacity, len(textual)), object, order="F")
        read_chunks = self._read_columns if width <= _MAX_READ_CSV_WIDTH else self._read_rows
        for chunk in read_chunks(numeric, textual):
            rows = slice(row_count, row_count + len(chunk.lines))
            lines[rows], numbers[rows], texts[rows] = chunk
            row_count = rows.stop
        index = pandas.Index(lines[:row_count], copy=False)
        blocks = [
            pandas.DataFrame(block[:row_count], index, columns, dtype=block.dtype, copy=False)
            for block, columns in ((numbers, numeric), (texts, textual))
            if len(columns)
        ]
        return pandas.concat(blocks, axis=1).sort_index(axis=1)

    def _read_columns(self, numeric: NDArray[Any], textual: NDArray[Any]) -> Iterator[_Chunk]:
        width, may_be_ragged = self.bounds.width, False
        last_numeric_column = min(self.bounds.numeric_columns[-1], width - 1)
        for frame in self._read_csv():
            is_absent = frame.isna().to_numpy()
            is_filled = ~is_absent.all(axis=1)
            may_be_ragged |= (~is_absent[:, width] | is_absent[:, last_numeric_column])[
                is_filled
            ].any()
            # Columns with thousands marks or with markers of missing values remain text.
            is_typed = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])[numeric]
            numbers = np.empty((len(frame), len(numeric)), order="F")
            numbers[:, is_typed] = frame.take(numeric[is_typed], axis=1).to_numpy(np.float64)
            if not is_typed.all():
                cells = frame.take(numeric[~is_typed], axis=1).to_numpy(object, na_value="")
                numbers[:, ~is_typed] = self._coerce_cells(
                    [str(cell).strip() for cell in cells.flat], numeric[~is_typed]
                )
            yield _Chunk(
                frame.index.to_numpy()[is_filled] + self.bounds.rows[0].line,
                numbers[is_filled],
                _share_equal_cells(frame.take(textual, axis=1).to_numpy(object)[is_filled]),
            )
        if may_be_ragged:  # `read_csv` pads short rows, whose values may belong to other columns.
            deque(self._iterate_valid_rows(), maxlen=0)

    def _read_csv(self) -> Iterator[Any]:
        """Reads one extra column, in which the surplus cells of long rows appear."""
        pandas, delimiter = import_optional("pandas", "files"), self.text.delimiter
        columns = range(self.bounds.width + 1)
        try:
            with pandas.read_csv(
                _BodyStream(delimiter.join(map(str, columns)), self.text.data, self.span),
                sep=r"\s+" if delimiter == " " else delimiter,
                decimal=self.decimal or ".",
                usecols=columns,
                dtype=dict.fromkeys(self.text_columns, object),
                index_col=False,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=max(_CHUNK_CELL_COUNT // len(columns), self._count_lines() // 40),
            ) as chunks:
                yield from chunks
        except pandas.errors.ParserError as error:
            deque(self._iterate_valid_rows(), maxlen=0)  # Raises an error with the line number.
            raise ValueError(f"{self.text.origin}: {error}") from error

    def _read_rows(self, numeric: NDArray[Any], textual: NDArray[Any]) -> Iterator[_Chunk]:
        """For wide tables, in which the cost per column of ``read_csv`` would dominate."""
        break_count = 0
        for row in self._iterate_valid_rows():
            cells = np.full(self.bounds.width, "", object)
            cells[: len(row.cells)] = row.cells[: len(cells)]
            numbers = self._coerce_cells(cells[numeric].tolist(), numeric)
            yield _Chunk(np.array([row.line - break_count]), numbers, cells[None, textual])
            break_count += "".join(cells[textual]).count("\n")

    def _iterate_valid_rows(self) -> Iterator[Row]:
        first_line, width = self.bounds.rows[0].line, self.bounds.width
        stop_line = first_line + self._count_lines()
        for row in takewhile(lambda row: row.line < stop_line, self.text.iterate_rows()):
            if row.is_comment or row.line < first_line:
                continue
            count = len(row.cells)
            if count != width and (
                any(row.cells[width:]) or count <= self.bounds.numeric_columns[-1]
            ):
                message = f"this row has {count} cells, but the table has {width}"
                raise ParseError(self.text.origin, row.line, message)
            yield row

    def _coerce_cells(self, cells: list[str], columns: NDArray[Any]) -> Array:
        """``cells`` are whole rows of ``columns``."""
        numbers, invalid_indices = coerce_numbers(cells, self.decimal or ".")
        self._invalid_columns.update(
            columns[np.array(invalid_indices, int) % len(columns)].tolist()
        )
        doubtful = (
            (cells[k] for k in invalid_indices)
            if self.decimal
            else (cell for cell in cells if "," in cell)
        )
        self._has_other_convention |= any(map(could_be_number, doubtful))
        return numbers.reshape(-1 if cells else 1, len(columns))
