"""Decides which rows form a curve, and which columns are its coordinates."""

from typing import NamedTuple

import numpy as np

from ..._base.arrays import Array
from .._options import Layout
from .column_mapping import ColumnMapping
from .continuity import Continuity, measure_continuity
from .grouping import Grouping, group_by_ids
from .headings import LATITUDE_WORDS, LONGITUDE_WORDS, Role, are_similar_headings, split_heading
from .table import Categories, Mask, Table
from .time_columns import SortKeys, is_varying, read_sort_keys

# The steps of a spectrometer's wavelengths vary slowly.
_MAX_GRID_STEP_RATIO = 1.5
_MIN_WAVELENGTH = 100
_MIN_SPECTRUM_LENGTH = 10
_MAX_GRID_CANDIDATE_COUNT = 4
_COORDINATE_WORDS = LONGITUDE_WORDS | LATITUDE_WORDS | {
    "east", "easting", "north", "northing", "col", "column", "horizontal",
    "vertical", "left", "top", "re", "real", "im", "imag",
}  # fmt: skip


class PointColumns(NamedTuple):
    grouping: Grouping
    keys: SortKeys | None
    values: list[int]


def resolve_point_columns(table: Table, mapping: ColumnMapping, name: str) -> PointColumns:
    layout = table.options.layout
    grouping = group_by_ids(table, mapping.ids, name)
    if layout == Layout.BLOCKS:
        grouping = _split_blocks(table, grouping)
    elif layout in (None, Layout.LONG) and table.options.id is None:
        grouping = _split_trials(table, mapping, grouping)
    keys = read_sort_keys(table, mapping, grouping)
    columns = PointColumns(grouping, keys, _select_values(table, mapping, grouping, keys))
    if layout == Layout.COLUMNS:
        return _separate_grid(table, mapping, columns)
    return columns


def split_unrecognized_curves(
    table: Table, mapping: ColumnMapping, columns: PointColumns
) -> PointColumns:
    """Prevents concatenating curves that only blank lines or another column distinguish."""
    if table.options.layout == Layout.SINGLE:
        return columns
    if not mapping.ids and table.options.layout is None and _are_blocks_curves(table, columns):
        columns = columns._replace(grouping=_split_blocks(table, columns.grouping))
    used = {*columns.values, *mapping.ids, *(columns.keys.columns if columns.keys else ())}
    excluded_roles = (Role.AUXILIARY, Role.CALENDAR, Role.TOTAL)
    candidates = [
        k for k, role in mapping.roles.items() if k not in used and role not in excluded_roles
    ]
    for column in dict.fromkeys([mapping.label, *candidates]):
        if column is None or not _separates_curves(table, column, columns, bool(mapping.ids)):
            continue
        if column != mapping.label or not mapping.ids:
            raise _create_id_error(table, column, mapping)
        columns = columns._replace(
            grouping=columns.grouping.subdivide(table.get_categories(column))
        )
    has_times = columns.keys is not None and columns.keys.are_times
    if not mapping.has_named_values and not has_times and len(columns.values) > 1:
        for column in columns.values[:_MAX_GRID_CANDIDATE_COUNT]:
            if _may_be_argument(table, column, columns):
                raise _create_id_error(table, column, mapping)
    return columns


def measure_block_continuity(table: Table, columns: PointColumns, is_boundary: Mask) -> Continuity:
    points = np.nan_to_num(columns.grouping.arrange(table.get_numbers(columns.values)))
    return measure_continuity(points, is_boundary, columns.grouping.is_edge)


def _create_id_error(table: Table, column: int, mapping: ColumnMapping) -> ValueError:
    remedy = (
        "list all id columns with id=, or give time= if it is the time, or columns= if it is a "
        'coordinate; layout="long" with id= confirms the ids'
        if mapping.ids
        else 'give id= or time= if it is, or layout="single" if not'
    )
    return table.create_error(
        f"column {table.get_heading(column)} may be a curve id or a time; {remedy}"
    )


def _split_trials(table: Table, mapping: ColumnMapping, grouping: Grouping) -> Grouping:
    """A trial column with one row for each trial does not split: it is the argument."""
    for column in mapping.get_columns(Role.TRIAL):
        if mapping.values == [column] or not is_varying(table, column, grouping):
            continue
        codes, names = table.get_categories(column)
        trials = Categories(codes, [name.removesuffix(".0") for name in names])
        split = grouping.subdivide(trials, keeps_name=bool(mapping.ids) or len(grouping.names) > 1)
        if np.median(np.diff(split.offsets)) >= 2:
            grouping = split
    return grouping


def _find_block_boundaries(table: Table) -> Mask:
    """For each two consecutive rows, whether blank lines or comments separate them."""
    gaps = np.diff(table.frame.index.to_numpy())
    # In a double-spaced file, a boundary has more blank lines than usual.
    is_boundary: Mask = gaps > (gaps.min() if gaps.size else 1)
    return is_boundary


def _split_blocks(table: Table, grouping: Grouping) -> Grouping:
    codes = np.r_[0, _find_block_boundaries(table).cumsum()]
    return grouping.subdivide(Categories(codes, [str(k + 1) for k in range(codes[-1] + 1)]))


def _are_blocks_curves(table: Table, columns: PointColumns) -> bool:
    is_boundary = _find_block_boundaries(table)
    if len(columns.grouping.names) > 1 or not is_boundary.any():
        return False
    if columns.keys is not None:
        keys, blocks = columns.keys.values, _split_blocks(table, columns.grouping)
        is_one_sequence = columns.grouping.is_monotonic(keys)
        if is_one_sequence or blocks.min_row_count < 2 or not blocks.is_monotonic(keys):
            return False
        if not columns.grouping.has_duplicates(keys):
            raise _create_blocks_error(table, is_boundary)
        return True
    continuity = measure_block_continuity(table, columns, is_boundary)
    if continuity.is_doubtful and not continuity.has_loops:
        raise _create_blocks_error(table, is_boundary)
    return continuity.has_loops


def _create_blocks_error(table: Table, is_boundary: Mask) -> ValueError:
    return table.create_error(
        f"blank lines or comments divide the rows into {is_boundary.sum() + 1:,} blocks; give "
        'layout="blocks" if each is a curve, or layout="single" if they form one curve',
        int(np.argmax(is_boundary)) + 1,
    )


def _select_values(
    table: Table, mapping: ColumnMapping, grouping: Grouping, keys: SortKeys | None
) -> list[int]:
    if mapping.has_named_values:
        return mapping.values
    values = [k for k in mapping.values if keys is None or k not in keys.columns]

    def is_coordinate(column: int) -> bool:
        if mapping.roles[column] in (Role.TRIAL, Role.CALENDAR):
            return False
        # A covariate, such as a dose, is constant in each curve.
        may_be_covariate = len(grouping.names) > 1 and _has_descriptive_heading(table, column)
        return not (may_be_covariate and grouping.min_row_count > 2) or is_varying(
            table, column, grouping
        )

    coordinates = [*filter(is_coordinate, values)]
    # In a table such as "trial,time", the unsorted time is the measurement.
    are_counters = all(mapping.roles[k] in (Role.TRIAL, Role.CALENDAR) for k in values)
    if coordinates or (
        are_counters and keys is not None and not grouping.is_monotonic(keys.values)
    ):
        values = coordinates
    if not values:
        raise table.create_error("no column contains coordinates; name them with columns=")
    return values


def _separates_curves(table: Table, column: int, columns: PointColumns, has_ids: bool) -> bool:
    grouping, keys = columns.grouping, columns.keys
    if has_ids and table.options.id is not None and table.options.layout == Layout.LONG:
        return False
    has_duplicate_keys = keys is not None and grouping.has_duplicates(keys.values)
    if keys is not None and has_ids and not has_duplicate_keys:
        return False
    # This avoids formatting a column of measurements as text.
    is_typed = table.dtype_kinds[column] in "iuf"
    if is_typed and 2 * len(np.unique(table.frame[column].dropna())) > table.row_count:
        return False
    codes, names = categories = table.get_categories(column)
    changes = grouping.find_changes(codes)
    if not changes.any() or "" in names or 2 * len(names) > table.row_count:
        return False
    split = grouping.subdivide(categories)
    if 2 * len(split.names) > table.row_count:
        return False
    if keys is not None and has_duplicate_keys:
        return not split.has_duplicates(keys.values)
    is_contiguous = changes.sum() == len(split.names) - len(grouping.names)
    if has_ids:
        return bool(is_contiguous) and measure_block_continuity(table, columns, changes).is_broken
    return bool(is_contiguous) or keys is None


def _may_be_argument(table: Table, column: int, columns: PointColumns) -> bool:
    """Whether a coordinate may instead be an id, a point index or a sampling grid."""
    grouping, is_first = columns.grouping, column == columns.values[0]
    is_descriptive, has_one_curve = (
        _has_descriptive_heading(table, column),
        len(grouping.names) == 1,
    )
    if grouping.min_row_count < (3 if is_descriptive and not has_one_curve else 4):
        return False
    is_coordinate = _COORDINATE_WORDS.intersection(split_heading(table.get_heading(column)))
    if is_coordinate or not (is_first or is_descriptive):
        return False
    values = table.get_numbers([column])[:, 0]
    are_counts = bool(((values % 1 == 0) & (values >= 0)).all())
    is_counter = are_counts and (np.diff(grouping.arrange(values))[grouping.is_edge] >= 0).all()
    if is_first and is_counter and (has_one_curve or is_descriptive):
        return True
    if not grouping.is_monotonic(values):
        return False
    is_regular = _is_regular_grid(values, grouping)
    is_shared = 2 * len(np.unique(values)) <= len(values)
    is_long = grouping.min_row_count >= _MIN_SPECTRUM_LENGTH
    if not is_first:
        return is_shared or (is_regular and is_long)
    if is_descriptive:
        return are_counts or is_regular or is_shared or is_long
    is_spectrum = values.min() >= _MIN_WAVELENGTH and is_long
    return is_regular and (is_spectrum or (are_counts and is_shared and len(columns.values) > 2))


def _separate_grid(table: Table, mapping: ColumnMapping, columns: PointColumns) -> PointColumns:
    """In the columns layout, the first column may be a grid with any heading."""
    first, *others = columns.values
    has_times = columns.keys is not None and columns.keys.are_times
    if mapping.has_named_values or has_times or not others or table.row_count < 4:
        return columns
    heading = table.get_heading(first)
    is_function = heading.casefold() != "x" and are_similar_headings(
        heading, table.get_heading(others[0])
    )
    if table.header and is_function:
        return columns
    grid, second = table.get_numbers([first, others[0]]).T
    if not columns.grouping.is_monotonic(grid):
        return columns
    if _is_regular_grid(grid, columns.grouping):
        return PointColumns(columns.grouping, SortKeys([first], grid, True), others)
    if not columns.grouping.is_monotonic(second) and not np.isnan(second).any():
        raise table.create_error(
            f"column {table.get_heading(first)} may be the time; give time= if it is, or list all "
            "functions with columns= if not"
        )
    return columns


def _is_regular_grid(values: Array, grouping: Grouping) -> bool:
    steps = np.abs(np.diff(grouping.arrange(values))[grouping.is_edge])
    return bool(steps.max() <= _MAX_GRID_STEP_RATIO * steps.min())


def _has_descriptive_heading(table: Table, column: int) -> bool:
    """False for headings such as u, V1, px and x_mm."""
    words = split_heading(table.header[column]) if table.header else []
    if not words or len(words[-1]) == 1 or words[-1].isdecimal():
        return False
    return not any(len(word) <= 2 and {*word} & {*"xyz"} for word in words)
