"""Infers a table's layout, and raises an error if it is ambiguous."""

from ..._datamodel.curve import Curve
from .._options import Layout
from .body_parts import body_parts_to_curves, find_body_parts
from .column_mapping import ColumnMapping, map_columns
from .geographic_columns import find_geographic_columns
from .grouping import group_by_ids
from .headings import ARGUMENT_ROLES, Role, infer_role
from .point_columns import PointColumns, resolve_point_columns, split_unrecognized_curves
from .point_rows import columns_to_curves, point_rows_to_curves
from .table import Kind, Table
from .wide_rows import find_numbered_axes, find_series, wide_rows_to_curves

_MAX_SPATIAL_DIM = 3


def table_to_curves(table: Table, name: str) -> list[Curve]:
    layout = table.options.layout
    if layout == Layout.UCR:
        mapping = ColumnMapping([], 0, list(range(1, table.width)), True, {})
        return wide_rows_to_curves(table, mapping, name)
    if parts := find_body_parts(table):
        return body_parts_to_curves(table, parts, name)
    mapping = map_columns(table)
    if layout == Layout.WIDE or (layout is None and _is_wide(table, mapping)):
        return wide_rows_to_curves(table, mapping, name)
    if layout == Layout.LONG and not (mapping.ids or mapping.get_columns(Role.TRIAL)):
        raise table.create_error("the long layout requires an id column; give id=")
    columns = resolve_point_columns(table, mapping, name)
    if layout != Layout.COLUMNS and (position := find_geographic_columns(table, mapping, columns)):
        columns = columns._replace(values=[*dict.fromkeys(position + columns.values)])
        columns = split_unrecognized_curves(table, mapping, columns)._replace(values=position)
        return point_rows_to_curves(table, columns, mapping.label, is_geographic=True)
    if layout == Layout.COLUMNS or (
        layout is None and _has_function_columns(table, mapping, columns)
    ):
        return columns_to_curves(table, columns)
    return point_rows_to_curves(
        table, split_unrecognized_curves(table, mapping, columns), mapping.label
    )


def _is_wide(table: Table, mapping: ColumnMapping) -> bool:
    if table.options.dim is not None:
        return True
    if not mapping.has_named_values and find_numbered_axes(table, mapping):
        return True
    may_be_wide = (
        table.header is not None and not mapping.has_named_values and table.options.time is None
    )
    series = find_series(table, mapping) if may_be_wide else None
    has_many_values = may_be_wide and len(mapping.values) > _MAX_SPATIAL_DIM
    # Numbers such as wavelengths are times. Headings such as 0, 1, 2 and V1 may be coordinates.
    has_times = series is not None and (
        not series.is_counter or (infer_role(series.stem) in ARGUMENT_ROLES and series.stem != "")
    )
    members = set(series.columns if series else ())
    has_argument = any(k not in members for k in mapping.get_columns(*ARGUMENT_ROLES, Role.ORDER))
    if not mapping.ids:
        has_names = (
            table.kinds[0] == Kind.TEXT and len(table.get_categories(0).names) == table.row_count
        )
        is_only_series = (
            len(members) == len(mapping.values)
            and has_many_values
            and series is not None
            and not series.stem
        )
        return has_times and not has_argument and (has_names or is_only_series)
    id_count = len(table.get_categories(mapping.ids[0]).names)
    if len(mapping.ids) > 1:
        id_count = len(group_by_ids(table, mapping.ids, "").names)
    if id_count == table.row_count:
        if has_times or (
            has_many_values and (series is not None or not mapping.get_columns(Role.TIME))
        ):
            return True
        raise table.create_error(
            f"column {table.format_headings(mapping.ids)} differs in every row; give "
            'layout="single" if a row is a point, or layout="wide" (and dim=) if it is a curve'
        )
    if series is None or has_argument:
        return False
    if has_times:
        return True
    trials = mapping.get_columns(Role.TRIAL)
    if trials and len(group_by_ids(table, mapping.ids + trials, "").names) == table.row_count:
        return len(members) > _MAX_SPATIAL_DIM
    if not series.stem and len(members) > _MAX_SPATIAL_DIM:
        raise table.create_error(
            f"column {table.format_headings(mapping.ids)} has repeated values; give "
            'layout="long" if a row is a point, or layout="wide" if it is a curve'
        )
    return False


def _has_function_columns(table: Table, mapping: ColumnMapping, columns: PointColumns) -> bool:
    """Several values per wavelength are several spectra. Other such tables are ambiguous."""
    if mapping.ids or mapping.has_named_values or len(columns.values) == 1:
        return False
    keys = columns.keys
    has_times = keys is not None and keys.are_times
    if len(columns.values) <= _MAX_SPATIAL_DIM and not has_times:
        return False
    if len(columns.grouping.names) > 1 and has_times:
        return False
    is_spectral = keys is not None and mapping.roles.get(keys.columns[0]) == Role.SPECTRAL
    if keys is not None and is_spectral and not columns.grouping.has_duplicates(keys.values):
        return True
    raise table.create_error(
        f"columns {table.format_headings(columns.values)} are ambiguous; select some "
        'with columns=, or give layout="single" (one curve), "columns" (a function in each), '
        '"wide" (a curve in each row; dim= if not a function) or "ucr" (with a class first)'
    )
