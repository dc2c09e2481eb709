"""A user's pandas DataFrame as a ``Table``."""

from datetime import timedelta
from typing import Any

from ..._base.optional import import_optional
from .._options import ReadOptions
from .headings import AXIS_ROLES, infer_role
from .table import Table


def is_dataframe(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "reset_index")


def dataframe_to_table(frame: Any, options: ReadOptions, origin: str = "DataFrame") -> Table:
    if frame.empty:
        raise ValueError(f"{origin} is empty")
    header, groups = _split_column_levels(frame.columns)
    has_header = list(frame.columns) != list(range(frame.shape[1]))
    index = frame.index
    frame = frame.set_axis(range(frame.shape[1]), axis=1)
    if any(name is not None for name in index.names) or index.dtype.kind not in "iu":
        unnamed = "time" if index.dtype.kind in "fmM" or hasattr(index, "to_timestamp") else "id"
        names = [unnamed if name is None else str(name) for name in index.names]
        frame = frame.reset_index(names=[f"level {k}" for k in range(len(names))])
        header, has_header = names + header, True
        groups = groups and [""] * len(names) + groups
    frame = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
    period_dtype = import_optional("pandas", "files").PeriodDtype
    for column, dtype in enumerate(frame.dtypes):
        if dtype.kind == "m":
            frame[column] = frame[column].dt.total_seconds()
        elif isinstance(dtype, period_dtype):
            frame[column] = frame[column].dt.to_timestamp()
    return Table(origin, header if has_header else None, frame, "row", options, groups=groups)


def _split_column_levels(columns: Any) -> tuple[list[str], list[str] | None]:
    """The headings, and the other levels of a MultiIndex that vary, joined by slashes."""
    levels = [[*map(_format_heading, columns.get_level_values(k))] for k in range(columns.nlevels)]
    if len(levels) == 1:
        return levels[0], None
    # `reset_index` names a column in the first level only.
    is_data = [all(keys) for keys in zip(*levels, strict=True)]
    distinct = [{key for key, keep in zip(level, is_data, strict=True) if keep} for level in levels]
    varying = [k for k, keys in enumerate(distinct) if len(keys) > 1] or [len(levels) - 1]
    has_axes = [k for k in varying if sum(infer_role(key) in AXIS_ROLES for key in distinct[k]) > 1]
    heading_level = (has_axes or varying)[-1]
    header, groups = [], []
    for keys, keep in zip(zip(*levels, strict=True), is_data, strict=True):
        header.append(keys[heading_level] if keep else " ".join(filter(None, keys)))
        groups.append("/".join(keys[k] for k in varying if k != heading_level) if keep else "")
    return header, groups if any(groups) else None


def _format_heading(value: object) -> str:
    return str(value.total_seconds() if isinstance(value, timedelta) else value)
