"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

import math
import tokenize
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..._datamodel.curve import Curve
from .._options import Layout, ReadOptions
from .._tables.headings import ARGUMENT_ROLES, infer_role

type StoredArray = NDArray[Any]

# A billion coordinates, far more than can be compared.
MAX_UNCOMPRESSED_BYTES = 8_000_000_000
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    SyntaxError,
    tokenize.TokenError,
)


def read_arrays(path: Path, options: ReadOptions) -> list[Curve]:
    try:
        return _convert_arrays_to_curves(_load_arrays(path), path.stem, options)
    except (ValueError, TypeError, OSError, *_CORRUPTION_ERRORS) as error:
        raise ValueError(f"{path}: {error or 'unexpected end of file'}") from error


def _load_arrays(path: Path) -> dict[str, StoredArray]:
    if path.suffix.lower() == ".npy":
        _check_size(size := path.stat().st_size)
        with path.open("rb") as file:
            return {"points": _read_array(file, size)}
    with zipfile.ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
        arrays = {}
        for member in archive.infolist():
            with archive.open(member) as member_file:
                arrays[member.filename.removesuffix(".npy")] = _read_array(
                    member_file, member.file_size
                )
        return arrays


def _check_size(size: int) -> None:
    if size > MAX_UNCOMPRESSED_BYTES:
        raise ValueError(
            f"{size:,} bytes exceeds the limit of {MAX_UNCOMPRESSED_BYTES:,}; split it"
        )


def _read_array(file: IO[bytes], size: int) -> StoredArray:
    """Validates the header first, since NumPy allocates the declared shape unconditionally."""
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise ValueError(
            "contains pickled objects, which are unsafe to load; save curves of different "
            "lengths with np.savez(path, *curves)"
        )
    if math.prod(max(n, 1) for n in shape) * max(dtype.itemsize, 1) > size:
        raise ValueError(f"the header declares shape {shape}, too large for {size:,} bytes")
    file.seek(0)
    array: StoredArray = npy.read_array(file, allow_pickle=False)
    return array


def _convert_arrays_to_curves(
    arrays: dict[str, StoredArray], stem: str, options: ReadOptions
) -> list[Curve]:
    offsets, times, names, labels = (
        arrays.pop(k, None) for k in ("offsets", _find_time_key(arrays), "names", "labels")
    )
    if offsets is not None:
        if "points" not in arrays:
            raise ValueError("has an array 'offsets', but no array 'points'")
        groups = {stem: _split_at_offsets(arrays["points"], offsets)}
    elif {"x", "y"} <= {key.lower() for key in arrays}:
        raise ValueError("arrays 'x' and 'y' are ambiguous; save them as 'points' (and 'labels')")
    else:
        if options.layout == Layout.UCR and len(arrays) == 1:
            (rows,) = arrays.values()
            labels, arrays = _split_ucr_labels(rows)
        has_several_arrays = len(arrays) > 1
        groups = {
            key if has_several_arrays else stem: _split_by_layout(arrays[key], options)
            for key in arrays
        }
    point_arrays = [points for group in groups.values() for points in group]
    if not point_arrays:
        raise ValueError("contains no curves")
    default_names = [
        f"{key}/{k + 1}" if len(group) > 1 else key
        for key, group in groups.items()
        for k in range(len(group))
    ]
    return [
        Curve(points[:, 0] if points.shape[1:] == (1,) else points, t, name=str(name), label=label)
        for points, t, name, label in zip(
            point_arrays,
            _split_times(times, point_arrays),
            _list_per_curve(names, "names", len(point_arrays)) or default_names,
            _list_per_curve(labels, "labels", len(point_arrays)) or [None] * len(point_arrays),
            strict=True,
        )
    ]


def _find_time_key(arrays: dict[str, StoredArray]) -> str:
    """The key "t", or else that of a monotonic vector with a name such as "time" or "wl"."""
    for key, array in arrays.items() if "t" not in arrays and len(arrays) > 1 else ():
        is_vector = array.size == max(array.shape, default=0) and array.dtype.kind in "iufM"
        if is_vector and infer_role(key) in ARGUMENT_ROLES:
            values = array.ravel()
            if (
                "offsets" in arrays
                or (values[1:] > values[:-1]).all()
                or (values[1:] < values[:-1]).all()
            ):
                return key
    return "t"


def _split_ucr_labels(rows: StoredArray) -> tuple[StoredArray, dict[str, StoredArray]]:
    if rows.ndim != 2:
        raise ValueError(f"the UCR layout requires a 2-D array, got shape {rows.shape}")
    return np.array([f"{label:.10g}" for label in rows[:, 0]]), {"points": rows[:, 1:, None]}


def _split_at_offsets(points: StoredArray, offsets: StoredArray) -> list[StoredArray]:
    is_list = offsets.ndim == 1 and offsets.dtype.kind in "iu" and len(offsets) > 1
    covers_points = is_list and offsets[0] == 0 and offsets[-1] == len(points)
    if not covers_points or (offsets[1:] <= offsets[:-1]).any():
        raise ValueError(
            f"offsets must be integers that increase from 0 to {len(points)}, "
            f"got {np.array2string(offsets, threshold=10)}"
        )
    return np.split(points, offsets[1:-1].tolist())


def _split_by_layout(array: StoredArray, options: ReadOptions) -> list[StoredArray]:
    layout = options.layout or (Layout.WIDE if options.dim else None)
    if array.ndim == 3:
        if array.shape[1] <= 3 < array.shape[2] and layout is None:
            raise ValueError(
                f"shape {array.shape} looks like (count, dimension, points); swap the last two "
                'axes, or confirm it with layout="single"'
            )
        return list(array)
    if array.ndim != 2 or layout == Layout.SINGLE or (layout is None and array.shape[1] <= 3):
        return [array]
    if layout == Layout.COLUMNS:
        return list(array.T)
    if layout == Layout.WIDE:
        return [row.reshape(options.dim or 1, -1).T for row in array]
    raise ValueError(
        f'shape {array.shape} is ambiguous; give layout="single" (one curve), '
        '"wide" (a curve in each row), "columns" (a function in each) or "ucr"'
    )


def _split_times(
    times: StoredArray | None, point_arrays: list[StoredArray]
) -> list[StoredArray | None]:
    """``times`` is either common to all curves, or has one value for each point."""
    ends = np.cumsum([len(points) for points in point_arrays])
    if times is not None and times.size == ends[-1]:
        return list(np.split(times.ravel(), ends[:-1]))
    return [times if times is None else times.squeeze()] * len(point_arrays)


def _list_per_curve(values: StoredArray | None, key: str, count: int) -> list[Any]:
    if values is None:
        return []
    if values.shape != (count,):
        raise ValueError(f"{key} has shape {values.shape}, but there are {count} curves")
    return list((values.astype(str) if values.dtype.kind == "S" else values).tolist())
