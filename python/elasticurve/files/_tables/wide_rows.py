"""Tables with a curve in each row."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from ..._base.arrays import Array
from ..._datamodel.curve import Curve
from .bounds import is_statistic, is_summary
from .column_mapping import ColumnMapping
from .dates import Times, is_date, parse_dates
from .grouping import Grouping
from .headings import (
    AXIS_ROLES,
    Role,
    infer_role,
    parse_numbered_axis,
    parse_numbered_heading,
    split_heading,
)
from .numbers import is_number, to_numbers
from .table import Indices, Kind, Table
from .time_columns import unwrap_times

_MIN_SERIES_LENGTH = 3
# Unnumbered headings of the first or last sample of a series.
_SAMPLE_WORDS = {
    "baseline",
    "pre",
    "post",
    "start",
    "end",
    "initial",
    "final",
    "birth",
    "before",
    "after",
}


class Series(NamedTuple):
    """Columns whose headings differ only in a number or a date."""

    columns: list[int]
    # The rest of the headings, such as "week". It is "" for plain numbers and dates.
    stem: str
    # Whether the numbers count the columns from 0 or 1.
    is_counter: bool


def wide_rows_to_curves(table: Table, mapping: ColumnMapping, name: str) -> list[Curve]:
    """Missing values at the end of a row shorten its curve, as in the UCR archive."""
    grid, headings = _arrange_columns(table, mapping)
    times = None if headings is None else _parse_header_times(table, headings)
    columns = grid.ravel().tolist()
    values = table.get_numbers(columns)
    names = _read_names(table, mapping)
    labels = [""] * table.row_count if mapping.label is None else table.get_cells(mapping.label)
    summary_rows = _find_summary_rows(names)
    curves = []
    for row in range(table.row_count):
        if row in summary_rows:
            continue
        points = values[row].reshape(grid.shape)
        point_count = max(2, int(np.flatnonzero(~np.isnan(points).all(axis=1)).max(initial=0)) + 1)
        table.check_present(points[:point_count].reshape(1, -1), columns, row)
        order = slice(point_count) if times is None else np.argsort(times[:point_count])
        curves.append(
            Curve(
                points[order, 0] if grid.shape[1] == 1 else points[order],
                None if times is None else times[order],
                name=names[row] or f"{name}/{row + 1}",
                label=_normalize_label(labels[row]),
            )
        )
    return curves


def find_numbered_axes(table: Table, mapping: ColumnMapping) -> list[list[int]]:
    """The columns of each point, if they have headings like x1, y1, x2, y2, in any order."""
    if table.header is None:
        return []
    matches = [(key, k) for k in mapping.values if (key := parse_numbered_axis(table.header[k]))]
    columns = dict(matches)
    axes, numbers = sorted({axis for axis, _ in columns}), sorted({n for _, n in columns})
    if len(axes) < 2 or len(numbers) < 2:
        return []
    if not len(matches) == len(columns) == len(axes) * len(numbers):
        raise table.create_error(
            f"each point needs exactly one column for each of {', '.join(axes)}"
        )
    return [[columns[axis, number] for axis in axes] for number in numbers]


def find_series(table: Table, mapping: ColumnMapping) -> Series | None:
    """The series that most of the value columns belong to."""
    if table.header is None:
        return None
    parsed = {}
    for column in mapping.values:
        heading = table.header[column]
        is_time = is_number(heading) or is_date(heading)
        if key := ("", heading) if is_time else parse_numbered_heading(heading):
            parsed[column] = key
    for stem, count in Counter(stem for stem, _ in parsed.values()).most_common(1):
        if count >= _MIN_SERIES_LENGTH and 2 * count >= len(mapping.values):
            columns = [k for k, key in parsed.items() if key[0] == stem]
            numbers = [str(parsed[k][1]).removesuffix(".0") for k in columns]
            first = int(numbers[0] == "1")
            return Series(columns, stem, all(n == str(k) for k, n in enumerate(numbers, first)))
    return None


def _arrange_columns(table: Table, mapping: ColumnMapping) -> tuple[Indices, list[str] | None]:
    """The columns, of shape (point_count, dim), and the headings that may be the points' times."""
    if axes := find_numbered_axes(table, mapping):
        return np.array(axes), None
    columns, dim = _select_samples(table, mapping), table.options.dim or 1
    if table.groups and table.header and table.options.dim is None:
        return _arrange_groups(table, table.header, table.groups, columns)
    if len(columns) % dim or len(columns) < 2 * dim:
        raise table.create_error(
            f"{len(columns)} values per row do not form a curve of dimension {dim}"
        )
    headings = [table.header[k] for k in columns] if table.header and dim == 1 else None
    return np.array(columns).reshape(dim, -1).T, headings


def _arrange_groups(
    table: Table, header: list[str], groups: list[str], columns: list[int]
) -> tuple[Indices, list[str]]:
    """Two levels of headings, as from ``DataFrame.pivot``: the coordinate and the time."""
    has_axis_headings = any(infer_role(header[k]) in AXIS_ROLES for k in columns)
    channels, times = (header, groups) if has_axis_headings else (groups, header)
    cells = {(times[k], channels[k]): k for k in columns}
    distinct_times = list(dict.fromkeys(times[k] for k in columns))
    distinct_channels = list(dict.fromkeys(channels[k] for k in columns))
    if not len(columns) == len(cells) == len(distinct_times) * len(distinct_channels):
        raise table.create_error("each coordinate needs exactly one column for each time")
    return np.array(
        [[cells[t, c] for c in distinct_channels] for t in distinct_times]
    ), distinct_times


def _select_samples(table: Table, mapping: ColumnMapping) -> list[int]:
    """Excludes covariates and summaries, such as sex and Total."""
    if mapping.has_named_values:
        return mapping.values
    columns = [k for k in mapping.values if mapping.roles.get(k) != Role.TRIAL]
    series = find_series(table, mapping)
    if table.header is not None:
        summaries = {k for k in columns if is_summary("".join(split_heading(table.header[k])[:1]))}
        if series is None and len(columns) > _MIN_SERIES_LENGTH and _ends_with_sum(table, columns):
            summaries.add(columns[-1])
        if 2 * len(summaries) < len(columns):  # Otherwise they are like mean_1, mean_2.
            columns = [k for k in columns if k not in summaries]
    if series is None or table.options.dim not in (None, 1):
        return columns
    for column in mapping.get_columns(Role.COUNTER):
        is_adjacent = max(1, series.columns[0] - 1) <= column < series.columns[-1]
        if is_adjacent and table.header and not table.header[column]:
            raise table.create_error("the heading is missing", column=column)
    others = sorted({*columns} - {*series.columns})
    if any(_SAMPLE_WORDS.intersection(split_heading(table.get_heading(k))) for k in others):
        return columns
    # Headings such as 6m, 9m, 1y, 2y have several stems.
    return (
        columns if any(re.search(r"\d", table.get_heading(k)) for k in others) else series.columns
    )


def _ends_with_sum(table: Table, columns: list[int]) -> bool:
    """Whether, in each of several rows, the last value is the sum of the others."""
    values = table.get_numbers(columns)
    is_sum = np.isclose(values[:, -1], np.nansum(values[:, :-1], axis=1), rtol=1e-3, atol=0)
    return bool(is_sum.all() and np.count_nonzero(values[:, -1]) > 1)


def _parse_header_times(table: Table, headings: list[str]) -> Array | None:
    def create_error(index: int, message: str) -> ValueError:
        return table.create_error(f"in the header, {message}")

    date_format, grouping = table.options.date_format, Grouping.create_single("", len(headings))
    if all(map(is_number, headings)):
        times = Times(to_numbers(headings, table.options.decimal, create_error))
    elif all(map(is_date, headings)):
        times = parse_dates(headings, date_format, create_error)
    else:
        return None
    values = unwrap_times(times, grouping, create_error)
    if not grouping.is_monotonic(values):
        raise create_error(0, "the times neither increase nor decrease")
    return values


def _read_names(table: Table, mapping: ColumnMapping) -> list[str]:
    """Without an id, a first column of text names the rows if its values are distinct."""
    if not mapping.ids:
        has_names = mapping.label != 0 and table.kinds[0] == Kind.TEXT
        names = table.get_cells(0) if has_names else []
        return names if len({*names}) == table.row_count else [""] * table.row_count
    names = [*map("/".join, zip(*map(table.get_cells, mapping.ids), strict=True))]
    for column in mapping.get_columns(Role.TRIAL) if len({*names}) < len(names) else ():
        trials = table.get_cells(column)
        names = [f"{a}/{b.removesuffix('.0')}" for a, b in zip(names, trials, strict=True)]
    return names


def _find_summary_rows(names: list[str]) -> set[int]:
    """Totals, and a final block such as Mean and SD. A mean among other rows is a curve."""
    rows = {
        row for row, name in enumerate(names) if is_summary(name) and infer_role(name) == Role.TOTAL
    }
    start = len(names)
    while start > 0 and (is_summary(names[start - 1]) or is_statistic(names[start - 1])):
        start -= 1
    if any(is_summary(name) or name == "All" for name in names[start:]):  # pandas' margin is All.
        rows.update(range(start, len(names)))
    return rows if len(names) - len(rows) > 1 else set()


def _normalize_label(label: str) -> str | None:
    """Older UCR files write the class 1 as 1.0000000e+00."""
    is_decimal = re.fullmatch(r"-?\d[.,]\d+e[-+]0\d|-?\d{1,9}[.,]0+", label, re.IGNORECASE)
    return f"{float(label.replace(',', '.')):.10g}" if is_decimal else label or None
