"""The delimiter of a text file, and its rows as lists of strings."""

import csv
import io
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..._base.optional import import_optional
from ..._base.text import ParseError
from .numbers import is_number

# The row count that is inspected for titles, headers and types.
SAMPLE_ROWS = 200
# A comment, Excel's declaration of the delimiter, or a Markdown code fence.
NON_DATA_LINE = r"#[ \t].*|#|sep=.|```.*"

_NON_DATA_LINE = re.compile(NON_DATA_LINE)
_MAX_SAMPLE_LINE_LENGTH = 300
_MAX_SNIFFED_LINE_COUNT = 20
_QUOTED_CELL = re.compile(r'"[^"]*"')
_DIGIT_COMMA = re.compile(r"(?<=\d),(?=\d)")
_ADJACENT_NUMBERS = re.compile(
    r"(?:^|[ ,])[-+]?\d[-+\de]* [-+]?\d[-+\de]*(?:[ ,]|$)", re.IGNORECASE
)
# Two decimal marks in one number, unless it is a date such as 31.01.2024.
_QUOTE_OR_TWO_MARKS = re.compile(r'"|\d\.\d+\.(?!\d{4}\b)\d')
# CleverCSV sets and restores a module-level field size limit.
_SNIFFER_LOCK = threading.Lock()


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_comment: bool


class DelimitedText(NamedTuple):
    origin: str
    # In the form of `normalize_text`.
    data: bytes
    delimiter: str

    def iterate_rows(self) -> Iterator[Row]:
        return split_rows(iterate_lines(self.data), self.delimiter, self.origin)


def iterate_lines(data: bytes) -> Iterator[str]:
    return (line.decode().removesuffix("\n") for line in io.BytesIO(data))


def is_data_line(line: str) -> bool:
    return bool(line.strip()) and not _NON_DATA_LINE.fullmatch(line)


def split_rows(lines: Iterable[str], delimiter: str, origin: object) -> Iterator[Row]:
    """The rows that are not empty. The delimiter " " matches any run of whitespace."""
    comment_indices, is_exhausted = set(), False

    def prepare_lines() -> Iterator[str]:
        nonlocal is_exhausted
        for index, line in enumerate(lines):
            if _NON_DATA_LINE.fullmatch(line):
                comment_indices.add(index)
                line = line.lstrip("# ") if line.startswith("#") else ""
            yield (" ".join(line.split()) if delimiter == " " else line) + "\n"
        is_exhausted = True

    reader = csv.reader(prepare_lines(), delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            if is_exhausted:
                raise ParseError(origin, start + 1, "a quotation mark is never closed")
            stripped = [*map(str.strip, cells)]
            if any(stripped):
                yield Row(start + 1, stripped, start in comment_indices)
            start = reader.line_num
    except csv.Error as error:
        raise ParseError(
            origin, start + 1, f"a cell is too long, or a quotation mark is never closed: {error}"
        ) from None


def count_numbers_and_words(line: str) -> tuple[int, int]:
    """Under any delimiter. Dates and other tokens without a leading letter are neither."""
    tokens = re.findall(r'[^\s,;|"]+', line[:_MAX_SAMPLE_LINE_LENGTH])
    return sum(map(is_number, tokens)), sum(token[0].isalpha() for token in tokens)


def sniff_table_delimiter(lines: Sequence[str], decimal: str | None) -> str:
    """Sniffs the most numeric of ``lines``, which excludes titles and footers."""
    counts = [count_numbers_and_words(line) for line in lines]
    indices = [k for k, (number_count, _) in enumerate(counts) if number_count]
    if not indices:
        return sniff_delimiter(lines)
    ranked = sorted(reversed(indices), key=lambda k: counts[k][1] - counts[k][0])
    sample = [
        re.sub(" +", " ", lines[k].strip())[:_MAX_SAMPLE_LINE_LENGTH]
        for k in ranked[: min(len(ranked) // 2 + 1, _MAX_SNIFFED_LINE_COUNT)]
    ]
    # The sniffer takes the commas of "1,5 2,5" for delimiters.
    header = lines[indices[0] - 1] if indices[0] else ""
    has_spaced_header = "," not in header and len(header.split()) == len(sample[0].split()) > 1
    if decimal == "," and '"' not in "".join(sample):
        sample = [line.replace(",", ".") for line in sample]
    elif has_spaced_header or _is_majority(map(_ADJACENT_NUMBERS.search, sample)):
        masked = [_DIGIT_COMMA.sub(".", line) for line in sample]
        if not any(map(_QUOTE_OR_TWO_MARKS.search, masked)):
            sample = masked
    delimiter = sniff_delimiter(sample)
    mixes_whitespace = delimiter == "\t" and any(
        "\t" not in line and len(line.split()) > 1 and all(map(is_number, line.split()))
        for line in lines
    )
    return " " if mixes_whitespace else delimiter


def sniff_delimiter(lines: Sequence[str]) -> str:
    """A delimiter that most of ``lines`` contain. Whitespace has the lowest priority."""
    unquoted = [_QUOTED_CELL.sub("_", line).strip(" ") for line in lines]
    candidates = [mark for mark in "\t;|, " if _is_majority(mark in line for line in unquoted)]
    is_decimal = "," not in _DIGIT_COMMA.sub("", "".join(unquoted))
    if is_decimal and "," in candidates[1:]:  # The sniffer splits "68,35;1 094,86" at the commas.
        candidates.remove(",")
    if len(marks := [mark for mark in candidates if mark != " "]) > 1:
        sniffer = import_optional("clevercsv", "files").Sniffer()
        sample = [line[:_MAX_SAMPLE_LINE_LENGTH] for line in unquoted[:_MAX_SNIFFED_LINE_COUNT]]
        with _SNIFFER_LOCK:
            dialect = sniffer.sniff("\n".join(sample), delimiters=marks)
        if dialect is not None and dialect.delimiter in marks:
            return str(dialect.delimiter)
    return candidates[0] if candidates else "\t"


def _is_majority(values: Iterable[object]) -> bool:
    flags = [*map(bool, values)]
    return 2 * sum(flags) > len(flags)
