"""Dates and clock times, as days since 1970."""

import re
from collections.abc import Iterator, Sequence
from itertools import batched, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import Array
from ..._base.optional import import_optional
from ..._base.text import quote_excerpt
from .numbers import ParseErrorFactory

YEAR_DAYS = 365.0
CENTURY_DAYS = 36_525.0

_BATCH_SIZE = 10_000
_DATE = re.compile(
    r"\d+[-./] ?\d+[-./] ?\d+|\d{1,2}:\d\d|\d{4}[-/]\d\d$|\d+[- ][A-Za-z]{3,9}[- ]\d+"
)
_DAY_AND_MONTH = re.compile(r"(?<![-./\d])\d{1,2}([-./])\d{1,2}(?=[-./]\d{4})")
_CLOCK = re.compile(
    r",?(?:^| |T)(?:at )?(\d{1,2})[:h](\d\d(?::\d\d(?:[.,]\d+)?)?)(?: ?([AP])\.?M\.?)?"
    r" ?(?:Z|UTC|GMT)?([-+]\d\d:?\d\d)?(?![\d.:])",
    re.IGNORECASE,
)
_MINUTES_AND_SECONDS = re.compile(r"\d{1,2}:\d\d[.,]\d+")
# Weekdays, ordinal suffixes, spaces within a numeric date, and the ends of long month names.
_DECORATION = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? (?=\w)|(?<=\d)(?:st|nd|rd|th)\b|(?<=\d[-./]) "
    r"|(?<=\b(?:jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec))(?:[a-z]+\.?|\.)",
    re.IGNORECASE,
)
_ISO_WEEK = re.compile(r"\d{4}-W\d\d")
# `guess_datetime_format` requires a day, a month and a year of four digits.
_OTHER_FORMATS = (
    "%d-%b-%y", "%d %b %y", "%d/%b/%y", "%b %d, %y", "%d%b%Y", "%b %Y", "%b-%Y", "%Y %b", "%Y-%b",
    "%b-%y", "%b-%d", "%d-%b", "%d %b", "%b %d", "%b", "%m/%Y", "%m-%Y", "%G-W%V-%u",
)  # fmt: skip


class Times(NamedTuple):
    values: Array
    # The period after which the values repeat, as for a clock without a date.
    period: float | None = None


def is_date(cell: str) -> bool:
    return _DATE.match(cell) is not None


def convert_to_days(timestamps: Any) -> Array:
    """Of anything that ``pandas.DatetimeIndex`` accepts. Missing values become NaN."""
    index = import_optional("pandas", "files").DatetimeIndex(timestamps)
    values = (index if index.tz is None else index.tz_convert(None)).to_numpy()
    days: Array = (values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return days


def parse_dates(
    cells: Sequence[str], date_format: str | None, create_error: ParseErrorFactory
) -> Times:
    """Parses ``cells`` with one date format. Without ``date_format``, a clock time is optional."""
    if date_format is None and any(map(_MINUTES_AND_SECONDS.fullmatch, cells[:_BATCH_SIZE])):
        clocks = [f"1970-01-01 00:{cell.replace(',', '.')}" for cell in cells]
        times = Times(_apply_format(clocks, "ISO8601"), 1 / 24)
    elif date_format is not None:
        times = Times(_apply_format(cells, date_format), _get_period(date_format))
    elif (days := _parse_iso_dates(cells)) is not None:
        times = Times(days)
    else:
        times = _parse_dates_and_clocks(cells, create_error)
    for index in np.flatnonzero(np.isnan(times.values))[:1].tolist():
        cause = (
            "is not a time or a date in the column's format; give date_format=, such as %d/%m/%Y"
            if date_format is None
            else f"does not match date_format={date_format!r}"
        )
        raise create_error(index, f"{quote_excerpt(cells[index])} {cause}")
    return times


def _parse_iso_dates(cells: Sequence[str]) -> Array | None:
    batches = []
    for batch in (
        cells[:1],
        *(cells[k : k + _BATCH_SIZE] for k in range(1, len(cells), _BATCH_SIZE)),
    ):
        batches.append(_apply_format(batch, "ISO8601"))
        if np.isnan(batches[-1]).any():
            return None
    return np.concatenate(batches)


def _apply_format(cells: Sequence[str], date_format: str) -> Array:
    """NaN where a cell does not match."""
    pandas, texts = import_optional("pandas", "files"), np.asarray(cells, dtype=object)
    if _get_period(date_format) not in (None, CENTURY_DAYS):  # `strptime` requires a year.
        texts, date_format = texts + " 1970", date_format + " %Y"
    return convert_to_days(
        pandas.to_datetime(texts, format=date_format, utc=True, errors="coerce", cache=False)
    )


def _fits_format(cells: Sequence[str], date_format: str) -> bool:
    return not np.isnan(_apply_format(cells, date_format)).any()


def _get_period(date_format: str) -> float | None:
    periods = {"YG": None, "y": CENTURY_DAYS, "mbBj": YEAR_DAYS, "d": 31.0, "HI": 1.0, "M": 1 / 24}
    directives = set(re.findall("%(.)", date_format))
    return next((period for keys, period in periods.items() if directives & set(keys)), None)


def _parse_dates_and_clocks(cells: Sequence[str], create_error: ParseErrorFactory) -> Times:
    """Parses the two parts separately, because spreadsheets omit the clock time at midnight."""
    date_codes: dict[str, int] = {}
    code_batches, fraction_batches = [], []
    for batch in batched(cells, _BATCH_SIZE):
        dates, clocks = zip(*map(_split_clock, batch), strict=True)
        code_batches.append(np.array([date_codes.setdefault(d, len(date_codes)) for d in dates]))
        fraction_batches.append(_apply_format(clocks, "ISO8601"))
    codes, fractions = np.concatenate(code_batches), np.concatenate(fraction_batches)
    if list(date_codes) == [""]:
        return Times(np.where([*map(bool, cells)], fractions, np.nan), 1.0)
    distinct = [
        f"{date}-1" if _ISO_WEEK.fullmatch(date) else _DECORATION.sub("", date)
        for date in date_codes
    ]
    days, period = _infer_days(distinct, create_error)
    return Times(days[codes] + fractions, period)


def _split_clock(cell: str) -> tuple[str, str]:
    """The date, and the clock time as an ISO timestamp on the first day of 1970."""
    match = _CLOCK.search(cell)
    if match is None:
        return cell, "1970-01-01"
    hour = int(match[1]) if match[3] is None else int(match[1]) % 12 + 12 * (match[3] in "Pp")
    date = f"{cell[: match.start()]} {cell[match.end() :].strip()}".strip(" ,")
    return date, f"1970-01-01 {hour:02}:{match[2].replace(',', '.')}{match[4] or ''}"


def _infer_days(dates: list[str], create_error: ParseErrorFactory) -> Times:
    formats = [f for f in dict.fromkeys(_guess_formats(dates)) if _fits_format(dates[:1], f)]
    if "%b-%y" in formats and all(a[:3] != b[:3] for a, b in pairwise(dates)):
        formats = [f for f in formats if not f.endswith("-%d")]  # Excel's format for months.
    readings = {f: _apply_format(dates, f) for f in formats}
    complete = [f for f, days in readings.items() if not np.isnan(days).any()]
    if not complete:
        return Times(
            min(
                readings.values(),
                key=lambda days: np.isnan(days).sum(),
                default=np.full(len(dates), np.nan),
            )
        )
    for other in complete[1:]:
        if not np.array_equal(readings[complete[0]], readings[other]):
            raise create_error(
                0,
                f"dates such as {quote_excerpt(dates[0])} match both {complete[0]} and {other}; "
                "give date_format=",
            )
    return Times(readings[complete[0]], _get_period(complete[0]))


def _guess_formats(dates: list[str]) -> Iterator[str]:
    guess_format = import_optional("pandas.tseries.api", "files").guess_datetime_format
    # pandas warns if it has to guess that the day is first, so it is given the 2nd of January.
    example, is_numeric = _DAY_AND_MONTH.subn(r"01\g<1>02", dates[0][:100].title(), count=1)
    is_complete = re.search(r"\d{4}", example) and not re.match(r"\d{5}", example)
    if is_complete and (guessed := guess_format(example)):
        yield guessed.replace("%B", "%b")  # "May" is both.
        if is_numeric:
            yield guessed.translate(str.maketrans("dm", "md"))
    yield from _OTHER_FORMATS
