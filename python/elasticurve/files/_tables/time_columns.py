"""Selects and parses the column that orders the points of each curve."""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Array
from ..._base.optional import import_optional
from .column_mapping import ColumnMapping
from .dates import CENTURY_DAYS, YEAR_DAYS, Times, convert_to_days, parse_dates
from .grouping import Grouping
from .headings import Role, split_heading
from .numbers import ParseErrorFactory
from .table import Kind, Table

# The range of the period of each calendar field.
_FIELD_PERIODS = {
    "hour": (24, 24), "day": (28, 31), "week": (52, 53), "month": (12, 12), "quarter": (4, 4),
    "doy": (365, 366),
}  # fmt: skip
_DATE_FIELDS = ({"year", "month"}, {"year", "month", "day"}, {"month", "day"})
_COMPACT_DATE_RANGE = (17_000_101, 20_991_231)


class SortKeys(NamedTuple):
    columns: list[int]
    # One for each row of the table.
    values: Array
    # False for point indices, which only sort the rows.
    are_times: bool


def read_sort_keys(table: Table, mapping: ColumnMapping, grouping: Grouping) -> SortKeys | None:
    if columns := _select_time_columns(table, mapping, grouping):
        return SortKeys(columns, read_times(table, columns, grouping), True)
    orders = mapping.get_columns(Role.ORDER) or [
        k
        for k in mapping.get_columns(Role.TRIAL)
        if k in mapping.values
        and len(mapping.values) > 1
        and not grouping.has_duplicates(table.get_numbers([k])[:, 0])
    ]
    return SortKeys(orders[:1], _read_numbers(table, orders[0]), False) if orders else None


def unwrap_times(times: Times, grouping: Grouping, create_error: ParseErrorFactory) -> Array:
    """Continues periodic times, such as a clock past midnight, into the next period."""
    if times.period is None:
        return times.values
    values, period = grouping.arrange(times.values), times.period
    starts, counts = grouping.offsets[:-1], np.diff(grouping.offsets)
    steps = np.diff(values) * grouping.is_edge
    is_wrap = steps < -period / 2
    wrap_counts = np.r_[0, is_wrap.cumsum()]
    # Two-digit years are more likely to start a century early than to end a century late.
    anchors = starts + counts - 1 if period == CENTURY_DAYS else starts
    unwrapped = values + period * (wrap_counts - np.repeat(wrap_counts[anchors], counts))
    is_forward = np.logical_and.reduceat(np.r_[(steps >= 0) | is_wrap, True], starts)
    is_backward = np.logical_and.reduceat(np.r_[(steps <= 0) & ~is_wrap, True], starts)
    spans = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
    for curve in np.flatnonzero(~is_forward & ~is_backward & (spans > period / 2))[:1]:
        raise create_error(
            grouping.get_row(starts[curve]),
            "these times are not in order, and without a full date their order is unknown; sort "
            "the rows, or write dates with a year of four digits",
        )
    return _restore_order(unwrapped, grouping)


def _restore_order(arranged: Array, grouping: Grouping) -> Array:
    return arranged if grouping.order is None else arranged[np.argsort(grouping.order)]


def _select_time_columns(table: Table, mapping: ColumnMapping, grouping: Grouping) -> list[int]:
    """Several columns are the fields of one date, or a date and a clock time."""
    if table.options.time is not None:
        return [table.find_column(table.options.time)]
    columns = mapping.get_columns(Role.TIME, Role.CALENDAR)
    fields = [k for k in columns if _get_field(table, k) in ("year", "month", "day")]
    are_numeric = all(table.kinds[k] == Kind.NUMBER for k in fields)
    times = mapping.get_columns(Role.TIME)
    if (
        are_numeric
        and {_get_field(table, k) for k in fields} in _DATE_FIELDS
        and {*times} <= {*fields}
    ):
        return fields
    if len(times) == 2 and all(table.kinds[k] == Kind.DATE for k in times):
        has_date = [":" not in str(table.frame[k].iloc[0])[:3] for k in times]
        if sorted(has_date) == [False, True] and all(table.dtype_kinds[k] != "M" for k in times):
            return times if has_date[0] else times[::-1]
    # A column that is constant in each curve, such as a subject's age, is a covariate.
    times = [k for k in times if is_varying(table, k, grouping)]
    calendar = [k for k in mapping.get_columns(Role.CALENDAR) if is_varying(table, k, grouping)]
    is_numeric = len(times) == 1 and table.kinds[times[0]] == Kind.NUMBER
    if calendar and is_numeric and grouping.has_duplicates(table.get_numbers(times)[:, 0]):
        times += calendar  # Such as a year and a week, of which neither is the time alone.
    if len(times) > 1:
        raise table.create_error(
            f"any of {table.format_headings(times)} may be the time; give time="
        )
    return (
        times
        or [
            k
            for k in mapping.get_columns(Role.CALENDAR, Role.SPECTRAL, Role.GRID)
            if _is_argument(table, k, mapping, grouping)
        ][:1]
    )


def is_varying(table: Table, column: int, grouping: Grouping) -> bool:
    if table.dtype_kinds[column] in "iuf":
        return bool(grouping.find_changes(table.get_numbers([column])[:, 0]).any())
    if table.row_count > 1 and grouping.is_edge[0]:  # Avoids hashing a column of timestamps.
        first, second = (str(table.frame[column].iloc[grouping.get_row(k)]).strip() for k in (0, 1))
        if first != second:
            return True
    return bool(grouping.find_changes(table.get_categories(column).codes).any())


def _is_argument(table: Table, column: int, mapping: ColumnMapping, grouping: Grouping) -> bool:
    is_unusable = mapping.has_named_values and table.dtype_kinds[column] not in "iuf"
    if is_unusable or mapping.values == [column] or not is_varying(table, column, grouping):
        return False
    role, is_monotonic = (
        mapping.roles[column],
        grouping.is_monotonic(table.get_numbers([column])[:, 0]),
    )
    if mapping.has_named_values and table.options.columns is None:
        return is_monotonic and role == Role.CALENDAR and not mapping.get_columns(Role.ORDER)
    is_first = all(column <= k for k in mapping.values if mapping.roles.get(k) != Role.TRIAL)
    if role == Role.GRID or mapping.has_named_values:
        return is_monotonic and (is_first or role != Role.GRID)
    is_spelled_out = _get_field(table, column).startswith(("wavelength", "wavenumber"))
    return is_monotonic or (is_first and is_spelled_out) or role == Role.CALENDAR


def _get_field(table: Table, column: int) -> str:
    return " ".join(split_heading(table.get_heading(column)))


def _read_numbers(table: Table, column: int) -> Array:
    values = table.get_numbers([column])
    table.check_present(values, [column])
    return values[:, 0]


def read_times(table: Table, columns: list[int], grouping: Grouping) -> Array:
    column, date_format = columns[0], table.options.date_format
    create_error = table.get_error_factory([column])
    if table.dtype_kinds[column] == "M":
        days = convert_to_days(table.frame[column])
        table.check_present(days[:, None], [column])
        return days
    if table.kinds[column] != Kind.NUMBER:
        cells = [*map(" ".join, zip(*map(table.get_cells, columns), strict=True))]
        return unwrap_times(parse_dates(cells, date_format, create_error), grouping, create_error)
    if len(columns) > 1:
        return unwrap_times(_combine_date_fields(table, columns), grouping, create_error)
    if date_format is not None:
        cells = table.get_cells(column)
        return unwrap_times(parse_dates(cells, date_format, create_error), grouping, create_error)
    values, field = _read_numbers(table, column), _get_field(table, column)
    if "date" in field.split():
        return _interpret_numeric_dates(values, grouping, create_error)
    return (
        _unwrap_field(values, _FIELD_PERIODS[field], grouping)
        if field in _FIELD_PERIODS
        else values
    )


def _combine_date_fields(table: Table, columns: list[int]) -> Times:
    fields = {_get_field(table, k): _read_numbers(table, k) for k in columns}
    pandas = import_optional("pandas", "files")
    dates = pandas.to_datetime(pandas.DataFrame({"year": 1970, "day": 1} | fields), errors="coerce")
    days = convert_to_days(dates)
    for row in np.flatnonzero(np.isnan(days))[:1].tolist():
        raise table.create_error(
            f"{table.format_headings(columns)} are not a date; give time=", row
        )
    return Times(days, None if "year" in fields else YEAR_DAYS)


def _interpret_numeric_dates(
    values: Array, grouping: Grouping, create_error: ParseErrorFactory
) -> Array:
    """Parses dates such as 20240131, and rejects those, such as 31012024, that sort wrongly."""
    are_integers = (values % 1 == 0).all()
    months = values // 100 % 100
    low, high = _COMPACT_DATE_RANGE
    if are_integers and ((values >= low) & (values <= high) & (months >= 1) & (months <= 12)).all():
        return parse_dates([f"{value:.0f}" for value in values], "%Y%m%d", create_error).values
    is_day_and_month = not are_integers and values.min() >= 1 and values.max() < 32
    is_year_month = ((values >= low // 100) & (values <= high // 100) & (values % 100 <= 12)).all()
    has_year_last = are_integers and 100_000 < values.max() < 32_000_000 and not is_year_month
    is_sorted = (np.diff(grouping.arrange(values))[grouping.is_edge] >= 0).all()
    if (is_day_and_month or has_year_last) and not is_sorted:
        raise create_error(0, "these numbers may be dates; give date_format=, such as %d%m%Y")
    return values


def _unwrap_field(values: Array, period_range: tuple[int, int], grouping: Grouping) -> Array:
    """Continues a calendar field, such as the weeks 51, 52, 1, 2, if its rows are in order."""
    arranged = grouping.arrange(values)
    drops = -np.diff(arranged) * grouping.is_edge
    is_wrap = drops > 0
    if not is_wrap.any() or values.max() > period_range[1] or grouping.has_duplicates(values):
        return values
    if (drops[is_wrap] < 0.75 * period_range[0]).any() or is_wrap.sum() == grouping.is_edge.sum():
        return values
    starts, ends = grouping.offsets[:-1], grouping.offsets[1:] - 1
    has_wrap = np.logical_or.reduceat(np.r_[is_wrap, False], starts)
    if (has_wrap & (arranged[ends] > arranged[starts])).any():  # Unsorted, as in 1, 14, 28, 7.
        return values
    periods = np.maximum(drops + 1, period_range[0]) * is_wrap
    shifts = np.r_[0, periods.cumsum()]
    shifts -= np.repeat(shifts[starts], np.diff(grouping.offsets))
    return _restore_order(arranged + shifts, grouping)
