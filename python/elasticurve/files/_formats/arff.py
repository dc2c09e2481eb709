"""Weka's ARFF format, which the UCR and UEA archives also use."""

import csv
import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ..._base.optional import import_optional
from ..._base.text import ParseError, read_utf8
from ..._datamodel.curve import Curve
from .._options import ReadOptions
from .._tables.cells import iterate_lines
from .._tables.dataframes import dataframe_to_table
from .._tables.headings import Role, infer_role, parse_numbered_axis
from .._tables.layouts import table_to_curves
from .ts import create_series

_QUOTED_VALUE = re.compile("'[^']*'|\"[^\"]*\"")


def read_arff(path: Path, name: str, options: ReadOptions) -> list[Curve]:
    """Reads a series in each row as the archives store it, and any other file as a table."""
    records, types = _load_records(path, options.encoding)
    fields = list(records.dtype.names)
    has_label = types[-1] == "nominal" or infer_role(fields[-1]) == Role.LABEL
    value_fields = fields[: -1 if has_label else None]
    has_options = any(
        option is not None
        for option in (
            options.layout,
            options.id,
            options.time,
            options.columns,
            options.label,
            options.dim,
        )
    )
    if "relational" in types:
        field = fields[types.index("relational")]
        # The relation has a row for each channel.
        series = [structured_to_unstructured(channels, np.float64).T for channels in records[field]]
    elif has_label and not has_options and _are_samples(value_fields, types):
        series = list(structured_to_unstructured(records[value_fields], np.float64)[:, :, None])
    else:
        columns = {
            html.unescape(field): _decode_cells(records[field])
            if type_name == "nominal"
            else records[field]
            for field, type_name in zip(fields, types, strict=True)
        }
        frame = import_optional("pandas", "files").DataFrame(columns)
        return table_to_curves(dataframe_to_table(frame, options, str(path)), name)
    labels = _decode_cells(records[fields[-1]]) if has_label else [None] * len(series)
    return [
        create_series(points, None, f"{name}/{k}", label)
        for k, (points, label) in enumerate(zip(series, labels, strict=True), 1)
    ]


def _are_samples(fields: list[str], types: list[str]) -> bool:
    has_numbered_axes = len({key[0] for key in map(parse_numbered_axis, fields) if key}) > 1
    is_series = len(fields) > 3 or all(field[-1].isdecimal() for field in fields)
    has_roles = any(map(infer_role, fields)) or has_numbered_axes
    return {*types[: len(fields)]} == {"numeric"} and is_series and not has_roles


def _load_records(path: Path, encoding: str | None) -> tuple[Any, list[str]]:
    arff, data, line_number = (
        import_optional("scipy.io.arff", "files"),
        read_utf8(path, encoding),
        0,
    )

    class LineReader(Iterator[str]):
        """Counts lines for errors, and escapes characters that SciPy's byte strings reject."""

        read = None  # SciPy recognizes a file by this attribute.
        lines = iterate_lines(data)

        def __next__(self) -> str:
            nonlocal line_number
            line = next(self.lines)
            line_number += 1
            return (
                line.strip().replace("&", "&amp;").encode("ascii", "xmlcharrefreplace").decode()
                + "\n"
            )

    try:
        records, metadata = arff.loadarff(LineReader())
    except (StopIteration, IndexError) as error:
        cause = (
            "this row has too few values" if isinstance(error, IndexError) else "@data is missing"
        )
        raise ParseError(path, line_number, cause) from error
    except (arff.ArffError, ValueError, NotImplementedError, csv.Error) as error:
        raise ParseError(path, line_number, f"invalid or unsupported ARFF: {error}") from error
    if len(records) == 0 or not metadata.types():
        raise ParseError(path, line_number, "no row follows @data")
    _check_no_surplus_values(data, len(metadata.types()), path)
    return records, metadata.types()


def _check_no_surplus_values(data: bytes, attribute_count: int, path: Path) -> None:
    """SciPy ignores them, although the other values may belong to other attributes."""
    for number, line in enumerate(iterate_lines(data), 1):
        values = _QUOTED_VALUE.sub("_", line).partition("%")[0].strip().rstrip(",")
        if not values.startswith("@") and values.count(",") >= attribute_count:
            raise ParseError(path, number, f"this row has more than {attribute_count} values")


def _decode_cells(cells: Any) -> list[str | None]:
    texts = [html.unescape(text) for text in cells.astype(str).tolist()]
    return [None if text in ("?", "nan") else text for text in texts]
