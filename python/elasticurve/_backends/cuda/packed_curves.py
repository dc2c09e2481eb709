"""A collection of curves, packed contiguously in GPU memory."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _core
from ..._base.arrays import Array, as_real_array, is_on_gpu
from ..._datamodel.curve import Curve, CurveArrays
from ..._datamodel.layouts import check_not_one_curve, check_not_transposed
from .device import Device

Counts = NDArray[np.int64]


def get_address(array: Any) -> int:
    return 0 if array is None else int(array.data.ptr)


def compute_offsets(counts: Counts) -> Counts:
    offsets: Counts = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
    return offsets


class RowLayout:
    """The struct in cuda/kernels/transform_tasks.hpp.

    ``counts`` is each curve's row count. If it is one integer, nothing takes time for each curve.
    """

    def __init__(self, device: Device, counts: int | Counts, curve_count: int) -> None:
        self._device, self.counts, self.curve_count = device, counts, curve_count
        self.row_count = counts * curve_count if isinstance(counts, int) else int(counts.sum())

    @cached_property
    def offsets(self) -> Counts:
        return compute_offsets(np.broadcast_to(self.counts, self.curve_count))

    @cached_property
    def device_offsets(self) -> Any:
        return self._device.cupy.asarray(self.offsets)

    @property
    def fields(self) -> tuple[int, int, int]:
        offsets = None if isinstance(self.counts, int) else self.device_offsets
        return get_address(offsets), self.row_count, self.curve_count


class PackedCurves:
    """Error messages call it ``name``. ``holds_curves`` enables the checks for transposed input."""

    def __init__(self, device: Device, curves: Any, name: str, holds_curves: bool = True) -> None:
        self.name, self._device = name, device
        self.is_stacked = getattr(curves, "ndim", 0) >= 2
        arrays = (
            [self._convert_array(curves, name)]
            if self.is_stacked
            else [self._convert_array(curve, f"{name}[{k}]") for k, curve in enumerate(curves)]
        )
        shapes = [arrays[0].shape[1:]] if self.is_stacked else [array.shape for array in arrays]
        for k, shape in enumerate(shapes):
            if len(shape) not in (1, 2):
                raise ValueError(f"{name}[{k}] must have shape (n,) or (n, d), got {shape}")
            if holds_curves and (self.is_stacked or not isinstance(curves[k], Curve)):
                check_not_transposed(shape, f"{name}[{k}]")
        if (
            holds_curves
            and len(set(shapes)) == 1
            and (self.is_stacked or not any(isinstance(c, Curve) for c in curves))
        ):
            check_not_one_curve((len(curves), *shapes[0]), name)

        self.is_flat = all(len(shape) == 1 for shape in shapes)
        self._sizes = [(shape[0], math.prod(shape[1:])) for shape in shapes if len(curves)]
        self.dim = self._sizes[0][1] if self._sizes else 1
        counts = [count for count, _ in self._sizes]
        self.layout = RowLayout(
            device, counts[0] if len(set(counts)) == 1 else np.array(counts, np.int64), len(curves)
        )
        self.points = self._concatenate_arrays(arrays)
        self._times: Any = None
        self._host_copy: CurveArrays | None = None
        if not self.is_stacked:
            self.set_times(
                [curve._arrays[1] if isinstance(curve, Curve) else None for curve in curves],
                self.counts,
            )

    def __len__(self) -> int:
        return self.layout.curve_count

    @property
    def sizes(self) -> Counts:
        """The point count and dimension of each curve, or only of the first if they are stacked."""
        return np.array(self._sizes, np.int64).reshape(-1, 2)

    @cached_property
    def counts(self) -> Counts:
        return np.full(len(self), self.layout.counts, np.int64)

    @property
    def fields(self) -> tuple[int, int, int, int]:
        """Of the struct ``PackedCurves``."""
        addresses = get_address(self.points), get_address(self.layout.device_offsets)
        return *addresses, get_address(self._times), self.dim

    @property
    def row_fields(self) -> tuple[int, int, int, tuple[int, int, int]]:
        """Of the struct ``PackedRows``."""
        return get_address(self.points), get_address(self._times), self.dim, self.layout.fields

    def set_times(self, times: Sequence[Array | None], counts: Counts) -> None:
        if any(t is not None for t in times):
            rows = [
                np.full(n, np.nan) if t is None else t for t, n in zip(times, counts, strict=True)
            ]
            self._times = self._device.cupy.asarray(np.concatenate(rows))

    def cache_on_host(self) -> None:
        """Downloads all the curves once, for later calls of ``get_host_curve``."""
        self._host_copy = self._host_copy or self._download_points(0, self.layout.row_count)

    def get_host_curve(self, index: int) -> CurveArrays:
        first, last = self.layout.offsets[index : index + 2].tolist()
        points, times = self._host_copy or self._download_points(first, last)
        point_range = slice(first, last) if self._host_copy else slice(None)
        return points[point_range], None if times is None or np.isnan(
            times[point_range][0]
        ) else times[point_range]

    def _download_points(self, first: int, last: int) -> CurveArrays:
        copy = self._device.cupy.asnumpy
        points = copy(self.points[first * self.dim : last * self.dim]).astype(np.float64)
        times = None if self._times is None else copy(self._times[first:last])
        return points.reshape(-1, self.dim), times

    def check_values(self, index: int) -> None:
        """Raises the CPU's error for a curve that a kernel has rejected."""
        points = self.get_host_curve(index)[0]
        _core.check_curve(
            (points if len(points) > 1 else np.tile(points, (2, 1)), None), f"{self.name}[{index}]"
        )

    def _convert_array(self, values: Any, name: str) -> Any:
        if not is_on_gpu(values):
            host_array = as_real_array(values, name)
            is_float32 = str(getattr(values, "dtype", "")).endswith("float32")
            return host_array.astype(np.float32) if is_float32 else host_array
        array = self._device.import_array(values)
        if array.dtype.kind not in "fiub":
            raise TypeError(f"{name} must hold real numbers, got {array.dtype}")
        return array

    def _concatenate_arrays(self, arrays: list[Any]) -> Any:
        cupy = self._device.cupy
        dtype = np.float32 if all(array.dtype == np.float32 for array in arrays) else np.float64
        if len(arrays) == 1:
            return cupy.asarray(arrays[0], dtype, "C").reshape(-1)
        if any(map(is_on_gpu, arrays)):
            return cupy.concatenate([cupy.asarray(array, dtype).reshape(-1) for array in arrays])
        return cupy.asarray(
            np.concatenate([np.empty(0, dtype), *(a.ravel() for a in arrays)], dtype=dtype)
        )
