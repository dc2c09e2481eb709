"""Tables with a point in each row."""

import warnings
from itertools import pairwise

import numpy as np

from ..._base.arrays import Array
from ..._base.text import quote_excerpt
from ..._datamodel.curve import Curve
from .._geographic import make_track
from .bounds import is_summary
from .geographic_columns import convert_to_degrees
from .headings import LONGITUDE_WORDS, split_heading
from .point_columns import PointColumns, measure_block_continuity
from .table import Indices, Mask, Table


def point_rows_to_curves(
    table: Table, columns: PointColumns, label_column: int | None, is_geographic: bool = False
) -> list[Curve]:
    """One curve for each group of rows, in order of first appearance.

    If ``is_geographic``, the values are a longitude and a latitude.
    """
    grouping = columns.grouping
    values = table.get_numbers(columns.values)
    table.check_present(values, columns.values)
    if is_geographic:
        values = convert_to_degrees(table, values, columns.values)
    for curve in np.flatnonzero(np.diff(grouping.offsets) < 2)[:1].tolist():
        raise table.create_error(
            f"the curve {quote_excerpt(grouping.names[curve])} has only one point",
            grouping.get_row(grouping.offsets[curve]),
        )
    order, times = _sort_rows(table, columns)
    longitudes = [
        index
        for index, column in enumerate(columns.values)
        if LONGITUDE_WORDS.intersection(split_heading(table.get_heading(column))[:1])
        and np.abs(values[:, index]).max() <= 360
    ]
    curves = []
    for name, label, (start, stop) in zip(
        grouping.names,
        _get_common_labels(table, columns, label_column),
        pairwise(grouping.offsets.tolist()),
        strict=True,
    ):
        points = values[start:stop] if order is None else values[order[start:stop]]
        curve_times = None if times is None else times[start:stop]
        if is_geographic:
            curves.append(make_track(points, curve_times, "sphere", name, label))
            continue
        if longitudes:  # Crossing the antimeridian is not a step of 360 degrees.
            points = points.copy()
            points[:, longitudes] = np.unwrap(points[:, longitudes], period=360, axis=0)
        points = points[:, 0] if len(columns.values) == 1 else points
        curves.append(Curve(points, curve_times, name=name, label=label))
    return curves


def columns_to_curves(table: Table, columns: PointColumns) -> list[Curve]:
    """One function for each column. Trailing missing values shorten it."""
    if table.row_count < 2:
        raise table.create_error("there is only one point", 0)
    values = table.get_numbers(columns.values)
    order, times = _sort_rows(table, columns)
    order = np.arange(table.row_count) if order is None else order
    curves = []
    for index, column in enumerate(columns.values):
        series, heading = values[:, index], table.get_heading(column)
        if table.options.columns is None and is_summary(heading) and _is_mean(values, index):
            continue
        point_count = max(2, int(np.flatnonzero(~np.isnan(series)).max(initial=0)) + 1)
        table.check_present(series[:point_count, None], [column])
        is_kept = order < point_count
        name = f"{table.groups[column]}/{heading}" if table.groups else heading
        curves.append(
            Curve(series[order[is_kept]], None if times is None else times[is_kept], name=name)
        )
    return curves


def _is_mean(values: Array, index: int) -> bool:
    """Whether the column ``index`` is the mean of at least two others, up to rounding."""
    if values.shape[1] < 3:
        return False
    errors = values[:, index] - np.delete(values, index, axis=1).mean(axis=1)
    return bool(np.abs(errors).max() <= 0.01 * np.ptp(values[:, index]))


def _sort_rows(table: Table, columns: PointColumns) -> tuple[Indices | None, Array | None]:
    """The rows by curve and time, or None if they are in order, and their increasing times."""
    grouping, keys = columns.grouping, columns.keys
    if keys is None:
        return grouping.order, None
    order, values = grouping.order, grouping.arrange(keys.values)
    if ((values[1:] < values[:-1]) & grouping.is_edge).any():
        # Equal times of a descending table are in reverse order too.
        is_descending = not ((values[1:] > values[:-1]) & grouping.is_edge).any()
        rows = np.arange(table.row_count, dtype=np.int32)[:: -1 if is_descending else 1]
        order = rows[np.lexsort((keys.values[rows], grouping.categories.codes[rows]))]
        values = keys.values[order]
    is_repeat = (values[1:] == values[:-1]) & grouping.is_edge
    if is_repeat.any():
        _check_repeats(
            table, columns, np.arange(table.row_count) if order is None else order, is_repeat
        )
        values = _spread_repeated_times(values, is_repeat, grouping.offsets)
    return order, values if keys.are_times else None


def _check_repeats(table: Table, columns: PointColumns, order: Indices, is_repeat: Mask) -> None:
    """Equal times are valid in consecutive rows of a continuous curve, as from a coarse clock."""
    grouping, keys = columns.grouping, columns.keys
    assert keys is not None
    ranks = order if grouping.order is None else np.argsort(grouping.order)[order]
    is_invalid = is_repeat & (np.abs(np.diff(ranks)) > 1)
    if not is_invalid.any():
        are_runs_long = is_repeat.sum() > 0.7 * grouping.is_edge.sum()
        changes = grouping.find_changes(keys.values)
        if keys.are_times and not (
            are_runs_long and measure_block_continuity(table, columns, changes).is_broken
        ):
            return
        is_invalid = is_repeat
    index = int(np.argmax(is_invalid))
    first, second = sorted(order[index : index + 2].tolist())
    raise table.create_error(
        f"duplicates the value in {table.get_position(first)}; if the points belong to different "
        "curves, give their id columns with id=",
        second,
        keys.columns[0],
    )


def _spread_repeated_times(times: Array, is_repeat: Mask, offsets: Indices) -> Array:
    """Spaces equal times evenly over the clock's resolution: the curve's least positive step."""
    starts = np.flatnonzero(np.r_[True, ~is_repeat])
    counts = np.diff(starts, append=len(times))
    steps = np.r_[np.diff(times), np.inf]
    steps[offsets[1:] - 1] = steps[:-1][is_repeat] = np.inf
    resolutions = np.minimum.reduceat(steps, offsets[:-1])
    resolutions[np.isinf(resolutions)] = 1
    fractions = (np.arange(len(times)) - np.repeat(starts, counts)) / np.repeat(counts, counts)
    spread: Array = times + fractions * np.repeat(resolutions, np.diff(offsets))
    return spread


def _get_common_labels(table: Table, columns: PointColumns, column: int | None) -> list[str | None]:
    grouping = columns.grouping
    if column is None:
        return [None] * len(grouping.names)
    codes, names = table.get_categories(column)
    codes, starts = grouping.arrange(codes), grouping.offsets[:-1]
    is_present = np.array([*map(bool, names)])[codes]
    lows = np.minimum.reduceat(np.where(is_present, codes, len(names)), starts)
    highs = np.maximum.reduceat(np.where(is_present, codes, -1), starts)
    for curve in np.flatnonzero(lows < highs)[:1].tolist():
        message = (
            "the curve that starts here has several labels, so it is left unlabelled; this "
            f"affects {(lows < highs).sum():,} of {len(starts):,} curves"
        )
        error = table.create_error(message, grouping.get_row(starts[curve]), column)
        warnings.warn(str(error), stacklevel=2)
    return [
        names[low] if low == high else None
        for low, high in zip(lows.tolist(), highs.tolist(), strict=True)
    ]
