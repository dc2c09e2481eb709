"""Selects the reader for a file of the kind "table"."""

from itertools import islice
from pathlib import Path

from .._base.text import read_utf8
from .._datamodel.curve import Curve
from ._formats.arff import read_arff
from ._formats.hurdat2 import is_hurdat2, parse_storm_tracks
from ._formats.ts import read_ts
from ._options import ReadOptions
from ._sources import remove_gzip_suffix
from ._tables.cells import SAMPLE_ROWS, iterate_lines
from ._tables.delimited import parse_table
from ._tables.layouts import table_to_curves
from ._tables.workbooks import parse_workbook


def read_table_file(path: Path, options: ReadOptions) -> list[Curve]:
    inner_path = remove_gzip_suffix(path)
    name = inner_path.stem
    match inner_path.suffix.lower():
        case ".ts":
            return read_ts(path, name, options)
        case ".arff":
            return read_arff(path, name, options)
        case ".xlsx":
            return table_to_curves(parse_workbook(path, options), name)
    data = read_utf8(path, options.encoding)
    if is_hurdat2(list(islice(iterate_lines(data), SAMPLE_ROWS))):
        return parse_storm_tracks(list(iterate_lines(data)), path)
    table = parse_table(data, str(path), name, options)
    del data  # Lowers the peak memory by the size of the file.
    return table_to_curves(table, name)
