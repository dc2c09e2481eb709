"""Assigns each column of a table a role, from the options or else from its heading."""

import re
from dataclasses import dataclass

from .._options import Layout, list_columns
from .headings import ARGUMENT_ROLES, AXIS_ROLES, Role, infer_role, split_heading
from .table import Kind, Table

# The roles of columns that may contain coordinates.
_VALUE_ROLES = (None, *AXIS_ROLES, Role.TRIAL, Role.CALENDAR, Role.SPECTRAL, Role.GRID)
_PROBABILITY_SUFFIXES = ("score", "prob", "probability")
# A spectrometer's raw channels, from which it computes the other column.
_RAW_CHANNELS = ({"dark", "reference"}, {"dark", "reference", "sample"}, {"dark", "ref", "sample"})


@dataclass(frozen=True)
class ColumnMapping:
    ids: list[int]
    label: int | None
    # The coordinates if `has_named_values`, or else the columns that may be coordinates.
    values: list[int]
    # Whether options or headings selected `values`, as opposed to their numeric type.
    has_named_values: bool
    # The role of each column that is not empty.
    roles: dict[int, Role | None]

    def get_columns(self, *roles: Role) -> list[int]:
        return [column for column, role in self.roles.items() if role in roles]


def map_columns(table: Table) -> ColumnMapping:
    options = table.options
    requested = {
        role: [table.find_column(column) for column in list_columns(getattr(options, role))]
        for role in (Role.ID, Role.TIME, Role.LABEL)
    }
    named_values = [table.find_column(column) for column in list_columns(options.columns)]
    assigned = {*named_values, *(k for columns in requested.values() for k in columns)}
    roles = {k: _infer_column_role(table, k) for k in range(table.width) if k not in assigned}
    roles |= dict.fromkeys(_find_measurements_named_as_ids(table, roles))
    arguments = [k for k, role in roles.items() if role in ARGUMENT_ROLES]
    # After a wavelength or a depth, T is a transmittance or a temperature.
    roles |= {k: None for k in arguments[1:] if re.match(r"T\W*(\(|\[|$)", table.get_heading(k))}
    if options.layout in (Layout.SINGLE, Layout.COLUMNS):
        roles = {k: Role.IGNORED if role == Role.ID else role for k, role in roles.items()}
    ids = requested[Role.ID] or [k for k, role in roles.items() if role == Role.ID]
    if len(ids) > 1 and not requested[Role.ID]:
        raise table.create_error(f"any of {table.format_headings(ids)} may be the id; give id=")
    labels = requested[Role.LABEL] or [k for k, role in roles.items() if role == Role.LABEL]
    axes = [k for axis in AXIS_ROLES for k, role in roles.items() if role == axis]
    if not named_values and [roles[k] for k in axes] in ([Role.X, Role.Y], [*AXIS_ROLES]):
        named_values = axes
    values = named_values or _select_numeric_columns(table, roles)
    if not values:
        raise table.create_error("no column contains coordinates; name them with columns=")
    roles = {k: role for k, role in roles.items() if table.kinds[k] != Kind.EMPTY}
    return ColumnMapping(ids, labels[0] if labels else None, values, bool(named_values), roles)


def _infer_column_role(table: Table, column: int) -> Role | None:
    role = infer_role(table.header[column]) if table.header else None
    kind = table.kinds[column]
    if kind == Kind.EMPTY and role not in AXIS_ROLES:
        return Role.IGNORED
    if kind == Kind.DATE and role in (None, Role.COUNTER, Role.CALENDAR, Role.GRID):
        return Role.TIME
    if kind == Kind.TEXT and column == 0 and (role == Role.COUNTER or table.header is None):
        return Role.ID
    if role in (Role.ORDER, Role.CALENDAR, Role.SPECTRAL, Role.GRID) and kind != Kind.NUMBER:
        return Role.IGNORED
    if role == Role.TRIAL and table.dtype_kinds[column] == "f":
        return None if (table.get_numbers([column]) % 1 > 0).any() else role
    return role


def _find_measurements_named_as_ids(table: Table, roles: dict[int, Role | None]) -> list[int]:
    """A column such as "Sample" that has a different number in most rows."""
    measurements = []
    for column in [k for k, role in roles.items() if role == Role.ID]:
        words = split_heading(table.get_heading(column))
        if len(words) != 1 or words[0] in ("id", "name") or table.kinds[column] != Kind.NUMBER:
            continue
        names = table.get_categories(column).names
        is_fractional = not all(name.removesuffix(".0").isdecimal() for name in names)
        is_first = all(roles.get(k) == Role.COUNTER for k in range(column))
        is_measurement = Role.SPECTRAL in roles.values() or (is_fractional and not is_first)
        if is_measurement and 2 * len(names) > table.row_count:
            measurements.append(column)
    return measurements


def _is_probability(table: Table, column: int) -> bool:
    if table.header is None or not table.header[column].casefold().endswith(_PROBABILITY_SUFFIXES):
        return False
    return not (abs(table.get_numbers([column]) - 0.5) > 0.5).any()


def _select_numeric_columns(table: Table, roles: dict[int, Role | None]) -> list[int]:
    numeric = [k for k in roles if table.kinds[k] == Kind.NUMBER]
    values = [k for k in numeric if roles[k] in _VALUE_ROLES]
    measurements = [k for k in values if roles[k] in (None, *AXIS_ROLES)]
    # Beside one other column, a total is not the sum of that column.
    if len(measurements) < 2:
        values += [k for k in numeric if roles[k] == Role.TOTAL]
    if len(measurements) > 2 and table.options.layout != Layout.COLUMNS:
        values = [k for k in values if not _is_probability(table, k)]
    if not measurements:
        values += [k for k in numeric if roles[k] == Role.AUXILIARY]
    if Role.SPECTRAL in roles.values():
        names = {k: " ".join(split_heading(table.get_heading(k))) for k in measurements}
        raw = {k for k, name in names.items() if any(name in group for group in _RAW_CHANNELS)}
        if {names[k] for k in raw} in _RAW_CHANNELS and len(raw) < len(measurements):
            values = [k for k in values if k not in raw]
    return sorted(values)
