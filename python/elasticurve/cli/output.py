"""Writes results as CSV, .npy and figures. Each file is replaced atomically."""

import csv
import re
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array
from .._base.atomic_write import write_atomically
from .._base.optional import import_optional
from .._datamodel.curve import Curve
from .._datamodel.polylines import as_rows
from .._datamodel.space import Sphere
from ..files._sources import get_file_kind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = {"output": (".csv", ".npy"), "plot": (".png", ".pdf", ".svg")}
_FORMULA_PATTERN = re.compile(r"[\t\r]|\s*(?![-+]\d+\.?\d*$)[-+=@]")


def print_notice(message: str) -> None:
    """Prints one line to the standard error. The standard output is reserved for results."""
    print(" ".join(message.splitlines()), file=sys.stderr)


def check_outputs(args: Namespace, inputs: Sequence[str]) -> None:
    """Validates ``--output`` and ``--plot`` before the computation starts."""
    for option, suffixes in _SUFFIXES.items():
        path = getattr(args, option, None)
        if path is None:
            continue
        if path.suffix.lower() not in suffixes:
            raise ValueError(f"--{option} must end in {' or '.join(suffixes)}, got {path}")
        check_writable(path, inputs)
        if path.suffix.lower() == ".npy":
            check_writable(_get_names_path(path), inputs)
        if option == "plot":
            import_optional("matplotlib", "plot")


def check_writable(path: Path, inputs: Sequence[str]) -> None:
    target = path.resolve()
    if not target.parent.is_dir() or target.is_dir():
        reason = "it is a directory" if target.is_dir() else f"there is no directory {path.parent}"
        raise ValueError(f"cannot write {path}: {reason}")
    for source in map(Path, inputs):
        if target.exists() and source.exists() and target.samefile(source):
            raise ValueError(f"cannot write {path}: it is one of the inputs")
    if get_file_kind(target):
        check_outside_inputs(path, inputs)
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from error


def check_outside_inputs(path: Path, inputs: Sequence[str]) -> None:
    for source in inputs:
        if Path(source).resolve() in path.resolve().parents:
            raise ValueError(
                f"{path} would count as an input, since it is in the directory {source}; "
                "write it to another directory"
            )


def write_table(
    path: Path | None,
    header: Sequence[str],
    rows: Iterable[Iterable[Any]],
    array: ArrayLike,
    named_curves: Sequence[Curve] = (),
) -> None:
    """Writes the rows as CSV, to the standard output if there is no path.

    A .npy path receives ``array`` instead, and a second file the names of ``named_curves``.
    """
    if path is None:
        _write_rows(sys.stdout, chain([header], rows))
    elif path.suffix.lower() == ".npy":
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            np.save(file, array, allow_pickle=False)
            if named_curves:
                write_names(_get_names_path(path), named_curves)
    else:
        # Without the byte-order mark, Excel misreads names that are not ASCII.
        with (
            write_atomically(path) as temporary_path,
            temporary_path.open("w", encoding="utf-8-sig", newline="") as text,
        ):
            _write_rows(text, chain([header], rows))


def write_names(path: Path, curves: Sequence[Curve]) -> None:
    write_table(path, ("name", "label"), ((curve.name, curve.label) for curve in curves), ())


def get_axis_names(curve: Curve) -> list[str]:
    if curve.space is not None:
        return ["longitude", "latitude"]
    dim = curve.dim
    return list("xyz"[:dim]) if dim in (2, 3) else [f"value{k + 1}" for k in range(dim)]


def convert_to_coordinates(points: Array, curve: Curve) -> Array:
    """Points in the space of ``curve``, with a column for each of its ``get_axis_names``."""
    return as_rows(points) if curve.space is None else Sphere.to_degrees(points)


def write_curves(path: Path | None, curves: Sequence[Curve]) -> None:
    """Curves of equal length: a long table that ``read`` takes, or an array (count, n[, d])."""
    rows = (
        (curve.name, time, *point)
        for curve in curves
        for time, point in zip(curve.t, convert_to_coordinates(curve.points, curve), strict=True)
    )
    is_array = path is not None and path.suffix.lower() == ".npy"
    array = [curve.points for curve in curves] if is_array else ()
    write_table(path, ["id", "t", *get_axis_names(curves[0])], rows, array, curves)


@contextmanager
def open_figure(path: Path, width: float, height: float) -> Iterator["Figure"]:
    """Yields a figure of that size in inches, and then saves it. It needs no display."""
    figure = import_optional("matplotlib.figure", "plot").Figure(
        (width, height), layout="constrained"
    )
    yield figure
    with write_atomically(path) as temporary_path:
        figure.savefig(temporary_path, dpi=130)


def _get_names_path(path: Path) -> Path:
    return path.with_suffix(".names.csv")


def _write_rows(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(_escape_cell, row) for row in rows)


def _escape_cell(value: Any) -> Any:
    """Spreadsheets evaluate text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    return ("'" if _FORMULA_PATTERN.match(value) else "") + value.replace("\r", " ")
