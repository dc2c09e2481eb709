"""Converts users' arrays to the layout that the core reads."""

import sys
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Indices = NDArray[np.int64]

_FLOAT64 = np.dtype(np.float64)


def is_on_gpu(values: Any) -> bool:
    """Uses DLPack's device codes for CUDA memory and CUDA managed memory."""
    return hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] in (2, 13)


def copy_to_host(array: Any) -> Any:
    """Converts a PyTorch or CuPy array on a GPU to NumPy. Other values pass through."""
    if not is_on_gpu(array):
        return array
    return array.detach().cpu().numpy() if hasattr(array, "cpu") else array.get()


def copy_to_device(array: Array, example: Any) -> Any:
    """Converts ``array`` to the type and GPU of ``example``, unless that is on the host."""
    if not is_on_gpu(example):
        return array
    if hasattr(example, "cpu"):
        return sys.modules["torch"].tensor(array, device=example.device)
    with example.device:
        copy: Any = np.empty_like(example, array.dtype, "C", shape=array.shape)  # CuPy's version.
        copy.set(np.ascontiguousarray(array))
    return copy


def as_real_array(values: Any, name: str) -> Array:
    """The values as contiguous float64, without a copy if they are that already."""
    if type(values) is np.ndarray and values.dtype is _FLOAT64 and values.flags.carray:
        return values
    if is_on_gpu(values):
        raise TypeError(f'{name} is on a GPU; copy it to the host, or use pairwise(device="cuda")')
    if (sample := _find_masked_sample(values)) is not None:
        raise ValueError(f"{name} has a masked value at sample {sample}; fill it or drop it")
    try:
        array = np.asarray(values.as_py() if hasattr(values, "as_py") else values)  # Arrow scalars.
        if array.dtype.kind == "O" and array.size and isinstance(array.flat[0], np.ndarray | list):
            array = np.array(array.tolist())  # Arrow and pandas keep each point as an object.
    except ValueError as error:
        raise ValueError(f"{name} must have the same number of values in each sample") from error
    if array.dtype.kind == "O" and all(isinstance(value, Real) for value in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind == "c":
        raise TypeError(f"{name} is complex; for a planar curve, pass np.c_[z.real, z.imag]")
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, got {array.dtype}")
    return np.require(array, np.float64, ["C", "A"])


def _find_masked_sample(values: Any) -> int | None:
    def is_masked(part: Any) -> bool:
        return hasattr(part, "mask") and np.ma.is_masked(part)

    if isinstance(values, list | tuple):
        return next((sample for sample, row in enumerate(values) if is_masked(row)), None)
    return int(np.argwhere(np.atleast_1d(values.mask))[0, 0]) if is_masked(values) else None


def is_core_array(values: Any) -> bool:
    """Whether the core reads it as a curve's points, without conversion."""
    is_float64 = type(values) is np.ndarray and values.dtype is _FLOAT64
    return is_float64 and 0 < values.ndim < 3 and values.flags.carray


def as_point_array(values: Any, name: str) -> Array:
    if is_core_array(values):
        return values  # type: ignore[no-any-return]
    points = as_real_array(values, name)
    if points.ndim in (1, 2):
        return points
    if has_opencv_shape(points.shape):
        return points[:, 0]
    raise ValueError(f"{name} must have shape (n,) or (n, d), got {points.shape}")


def has_opencv_shape(shape: tuple[int, ...]) -> bool:
    """OpenCV stores n points as an ``(n, 1, 2)`` or ``(n, 1, 3)`` array."""
    return shape[1:] in ((1, 2), (1, 3))


def copy_read_only(array: Array) -> Array:
    copy = array.copy()
    copy.flags.writeable = False
    return copy
