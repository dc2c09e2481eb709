"""Numbers with either decimal mark, thousands marks and missing values."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..._base.arrays import Array
from ..._base.optional import import_optional
from ..._base.text import quote_excerpt

# Creates the error for the cell at an index, from its cause.
type ParseErrorFactory = Callable[[int, str], ValueError]

MAX_MAGNITUDE = 1e150  # The library's limit on coordinates.

_MINUS = "\N{MINUS SIGN}"
_TO_ASCII = {ord(_MINUS): "-"} | {0xFF10 + digit: str(digit) for digit in range(10)}
# A number in each convention, by its decimal mark.
_NUMBERS = {
    mark: re.compile(
        rf"[-+{_MINUS}]?(?:(?:(?:\d+|[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+)(?:[{mark}]\d+)?"
        rf"|[{mark}]\d+|\d+\.)(?:e[-+{_MINUS}]?\d+)?|inf|infinity)",
        re.IGNORECASE,
    )
    for mark, thousands in ((".", ","), (",", ". "))
}
_MISSING = frozenset(("", "nan", "na", "n/a", "#n/a", "null", "none", "<na>", "nat", "?", "-"))


def could_be_number(cell: str) -> bool:
    """Whether ``cell`` is a number in either convention. 31.01.2024 is not."""
    return bool(_NUMBERS["."].fullmatch(cell) or _NUMBERS[","].fullmatch(cell))


def is_number(cell: str) -> bool:
    """Excludes 1 234, which may be two numbers."""
    return " " not in cell and could_be_number(cell)


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def find_decimal_marks(cells: Iterable[str]) -> dict[str, int]:
    """For each decimal mark, the index of the first cell that is a number only with that mark."""
    indices: dict[str, int] = {}
    for index, cell in enumerate(cells):
        if "," in cell or "." in cell:
            marks = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                indices.setdefault(marks[0], index)
    return indices


def coerce_numbers(cells: Sequence[str], decimal: str) -> tuple[Array, list[int]]:
    """The values, with NaN for missing and invalid cells, and the indices of the invalid cells."""
    joined, texts = "".join(cells), cells
    if decimal == "," or "," in joined or not joined.isascii():
        # pandas' `thousands=` does not check the grouping, and would read 1.5 as 15.
        marks = {",": ""} if decimal == "." else {".": "", " ": "", ",": "."}
        translation, matches = _TO_ASCII | str.maketrans(marks), _NUMBERS[decimal].fullmatch
        texts = [cell.translate(translation) if matches(cell) else "" for cell in cells]
    pandas = import_optional("pandas", "files")
    values = pandas.to_numeric(np.array(texts, dtype=object), errors="coerce").astype(np.float64)
    return values, [
        k for k in np.flatnonzero(np.isnan(values)).tolist() if not is_missing(cells[k])
    ]


def to_numbers(cells: Sequence[str], decimal: str | None, create_error: ParseErrorFactory) -> Array:
    """The values of ``cells``, with NaN for the missing ones."""
    decimal = decimal or _infer_decimal_mark(cells, create_error)
    values, invalid_indices = coerce_numbers(cells, decimal)
    for index in invalid_indices[:1]:
        mark = f" with the decimal mark {decimal!r}" if is_number(cells[index]) else ""
        raise create_error(index, f"{quote_excerpt(cells[index])} is not a number{mark}")
    check_magnitude(values, create_error)
    return values


def check_magnitude(values: Array, create_error: ParseErrorFactory) -> None:
    for index in np.flatnonzero((values > MAX_MAGNITUDE) | (values < -MAX_MAGNITUDE))[:1].tolist():
        raise create_error(
            index,
            f"the magnitude of {values.flat[index]} is too large; the limit is {MAX_MAGNITUDE}",
        )


def _infer_decimal_mark(cells: Sequence[str], create_error: ParseErrorFactory) -> str:
    comma_index = next(
        (k for k, cell in enumerate(cells) if "," in cell and could_be_number(cell)), None
    )
    if comma_index is None:
        return "."
    indices = find_decimal_marks(cells)
    if len(indices) == 2:
        first, second = (quote_excerpt(cells[index]) for index in indices.values())
        raise create_error(max(indices.values()), f"{second} and {first} differ in decimal mark")
    if not indices:
        raise create_error(
            comma_index,
            f"{quote_excerpt(cells[comma_index])} may contain a decimal mark or a thousands mark; "
            'give decimal="," or decimal="."',
        )
    return next(iter(indices))
