"""Tables with the columns x, y and optionally z for each body part, as from DeepLabCut."""

import warnings

import numpy as np

from ..._datamodel.curve import Curve
from .._options import list_columns
from .grouping import Grouping
from .headings import AXIS_ROLES, Role, infer_role
from .table import Kind, Table
from .time_columns import read_times


def find_body_parts(table: Table) -> dict[str, list[int]]:
    """The coordinate columns of the requested parts, or {} if the options select other columns."""
    options = table.options
    if not (table.groups and table.header) or options.layout or options.id is not None:
        return {}
    axes: dict[str, dict[Role | None, int]] = {}
    for column, (group, heading) in enumerate(zip(table.groups, table.header, strict=True)):
        if group and (role := infer_role(heading)) in AXIS_ROLES:
            axes.setdefault(group, {})[role] = column
    parts = {
        group: [columns[axis] for axis in AXIS_ROLES if axis in columns]
        for group, columns in axes.items()
        if Role.X in columns and Role.Y in columns
    }
    has_ids = any(
        not group and infer_role(h) == Role.ID and h != "id"
        for group, h in zip(table.groups, table.header, strict=True)
    )
    if (
        not parts
        or has_ids
        or (
            all(part.replace(".", "").isdecimal() for part in parts) and table.kinds[0] == Kind.TEXT
        )
    ):
        return {}
    if options.columns is None:
        return parts
    selections = [
        [
            part
            for part in parts
            if str(requested).casefold() in (part.casefold(), *part.casefold().split("/"))
        ]
        for requested in list_columns(options.columns)
    ]
    if not any(selections):
        return {}
    for requested, selection in zip(list_columns(options.columns), selections, strict=True):
        if not selection:
            raise table.create_error(f"no body part {requested!r} is among {', '.join(parts)}")
    return {part: parts[part] for selection in selections for part in selection}


def body_parts_to_curves(table: Table, parts: dict[str, list[int]], name: str) -> list[Curve]:
    """One track for each part, without the frames in which it was not detected."""
    assert table.groups is not None
    times = np.arange(table.row_count, dtype=np.float64)
    has_time = not table.groups[0] and table.kinds[0] in (Kind.NUMBER, Kind.DATE)
    if table.options.time is not None or has_time:
        column = 0 if table.options.time is None else table.find_column(table.options.time)
        grouping = Grouping.create_single(name, table.row_count)
        times = read_times(table, [column], grouping)
        if grouping.has_duplicates(times):
            raise table.create_error("a time occurs in several rows", column=column)
    order = np.argsort(times)
    is_only_part = len({*table.groups} - {""}) == 1
    curves, undetected = [], []
    for part, columns in parts.items():
        points = table.get_numbers(columns)
        rows = order[~np.isnan(points).any(axis=1)[order]]
        if len(rows) < 2:
            undetected.append(part)
        else:
            curves.append(Curve(points[rows], times[rows], name=name if is_only_part else part))
    if undetected:
        error = table.create_error(f"fewer than 2 frames contain {', '.join(undetected)}")
        if not curves:
            raise error
        warnings.warn(f"{error}; skipped", stacklevel=2)
    return curves
