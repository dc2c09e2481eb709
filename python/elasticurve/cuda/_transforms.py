"""Transforms, interpolation and warps, for whole batches."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from .. import _core
from .._api.transforms import MAX_POINT_COUNT, validate_edge_times
from .._backends.cuda.device import Device, activate_device
from .._backends.cuda.packed_curves import Counts, PackedCurves, RowLayout, get_address
from .._base.arrays import as_real_array, is_on_gpu
from .._base.validation import validate_integer
from .._datamodel.collection import as_curve_sequence, resolve_closed

# Its size checks have no limit on the product of two point counts.
_UNLIMITED_OPTIONS = _core.Options()
_UNLIMITED_OPTIONS.method = _core.Method.none


def srvt(curves: Any, *, device: str = "cuda") -> Any:
    """Each curve's ``ec.srvt``."""
    curves = as_curve_sequence(curves, "curves")
    closed = resolve_closed(None, curves=curves)
    with activate_device(device, curves) as gpu:
        packed = _pack_curves(gpu, curves, "curves")
        # Only Curves are closed, and they are on the host, where their edges can be counted.
        vertex_counts = (
            np.array([len(_core.compute_vertex_times(c._arrays, True)) for c in curves])
            if closed
            else packed.layout.counts
        )
        return _run_kernel(gpu, "srvt", packed, vertex_counts - 1, closed=closed, allow_flat=False)


def inverse_srvt(
    q: Any, t: Sequence[Any] | None = None, start: Any = None, *, device: str = "cuda"
) -> Any:
    """The points of each transform's ``ec.inverse_srvt``.

    ``t`` holds, on the host, the times of each curve's points. ``start`` is ``(count, d)``, and
    the origin by default.
    """
    q = as_curve_sequence(q, "q")
    with activate_device(device, q) as gpu:
        packed = PackedCurves(gpu, q, "q", holds_curves=False)
        _core.check_sizes(packed.sizes + np.array([1, 0]), None, _UNLIMITED_OPTIONS, "q")
        if t is not None:
            _check_entry_count(packed, t, "t")
            packed.set_times(
                [
                    validate_edge_times(times, n, False)
                    for times, n in zip(t, packed.counts, strict=True)
                ],
                packed.counts + 1,
            )
        if start is None:
            start = gpu.cupy.zeros((len(packed), packed.dim), packed.points.dtype)
        start = start if is_on_gpu(start) else as_real_array(start, "start")
        if tuple(start.shape) != (len(packed), packed.dim):
            raise ValueError(
                f"start must have shape {(len(packed), packed.dim)}, got {tuple(start.shape)}"
            )
        starts = _pack_values(gpu, packed, start, "start")
        return _run_kernel(gpu, "inverse_srvt", packed, packed.layout.counts + 1, starts)


def interpolate(curves: Any, t: Any, *, closed: bool | None = None, device: str = "cuda") -> Any:
    """Each curve's points at its row of times ``t``. Closed curves wrap; open ones clamp."""
    curves, t = as_curve_sequence(curves, "curves"), as_curve_sequence(t, "t")
    closed = resolve_closed(closed, curves=curves)
    with activate_device(device, curves, t) as gpu:
        packed = _pack_curves(gpu, curves, "curves")
        times = _pack_values(gpu, packed, t, "t")
        return _run_kernel(gpu, "interpolate", packed, times.layout.counts, times, closed=closed)


def resample(curves: Any, n: int, *, closed: bool | None = None, device: str = "cuda") -> Any:
    """The points of each curve's ``ec.resample``, as one array."""
    curves = as_curve_sequence(curves, "curves")
    closed = resolve_closed(closed, curves=curves)
    count = validate_integer(n, "n", 2, MAX_POINT_COUNT)
    with activate_device(device, curves) as gpu:
        packed = _pack_curves(gpu, curves, "curves")
        packed.is_stacked = True
        return _run_kernel(gpu, "resample", packed, count, closed=closed)


def apply_warp(curves: Any, warps: Any, *, device: str = "cuda") -> Any:
    """The transform of each open curve after its warp: ``(q o warp) sqrt(warp')``.

    A warp holds non-decreasing times of its curve, scaled to [0, 1], at k uniform knots. The result
    is the transform's exact mean over each of the k - 1 intervals.
    """
    curves, warps = as_curve_sequence(curves, "curves"), as_curve_sequence(warps, "warps")
    _check_open(curves=curves)
    with activate_device(device, curves, warps) as gpu:
        packed = _pack_curves(gpu, curves, "curves")
        knots = _pack_values(gpu, packed, warps, "warps")
        _core.check_sizes(knots.sizes, None, _UNLIMITED_OPTIONS, "warps")
        row_counts = knots.layout.counts - 1
        return _run_kernel(gpu, "apply_warp", packed, row_counts, knots, allow_flat=False)


def warp_gain(curves: Any, others: Any, warps: Any, *, device: str = "cuda") -> tuple[Any, Any]:
    """The gain of matching each open curve with its other by its warp, and the gain's gradient.

    A warp holds, for each point of the curve, a time of the other, scaled to [0, 1]. If it spans
    [0, 1], the squared distance is the sum of the two lengths minus twice the gain.
    """
    curves, others, warps = (
        as_curve_sequence(curves, "curves"),
        as_curve_sequence(others, "others"),
        as_curve_sequence(warps, "warps"),
    )
    _check_open(curves=curves, others=others)
    with activate_device(device, curves, others, warps) as gpu:
        packed, second = _pack_curves(gpu, curves, "curves"), PackedCurves(gpu, others, "others")
        _check_entry_count(packed, second, "others")
        _core.check_sizes(packed.sizes, second.sizes, _UNLIMITED_OPTIONS)
        second.points = second.points.astype(packed.points.dtype, copy=False)
        knots = _pack_values(gpu, packed, warps, "warps")
        if len(packed) and np.any(knots.layout.counts != packed.layout.counts):
            index = np.argmax(knots.counts != packed.counts)
            raise ValueError(
                f"warps[{index}] must have one time for each point of its curve, "
                f"{packed.counts[index]}, got {knots.counts[index]}"
            )
        gains = gpu.cupy.empty(len(packed), packed.points.dtype)
        gradients = _run_kernel(
            gpu, "warp_gain", packed, packed.layout.counts, knots, second, gains
        )
        return gpu.export_array(gains), gradients


def _check_open(**groups: Sequence[Any]) -> None:
    if resolve_closed(None, **groups):
        raise ValueError(
            "warps act on open curves; cut closed curves at their matched start points first"
        )


def _check_entry_count(packed: PackedCurves, values: Any, name: str) -> None:
    if len(values) != len(packed):
        raise ValueError(
            f"{name} must have {len(packed)} entries, one for each curve, got {len(values)}"
        )


def _pack_curves(gpu: Device, curves: Sequence[Any], name: str) -> PackedCurves:
    packed = PackedCurves(gpu, curves, name)
    _core.check_sizes(packed.sizes, None, _UNLIMITED_OPTIONS)
    return packed


def _pack_values(gpu: Device, packed: PackedCurves, rows: Sequence[Any], name: str) -> PackedCurves:
    _check_entry_count(packed, rows, name)
    values = PackedCurves(gpu, rows, name, holds_curves=False)
    if not values.is_flat:
        raise ValueError(f"{name} must hold one row of numbers for each curve")
    values.points = values.points.astype(packed.points.dtype, copy=False)
    return values


def _run_kernel(
    gpu: Device,
    operation: str,
    packed: PackedCurves,
    row_counts: int | Counts,
    values: PackedCurves | None = None,
    others: PackedCurves | None = None,
    gains: Any = None,
    closed: bool = False,
    allow_flat: bool = True,
) -> Any:
    """The result for each curve, of ``row_counts`` rows."""
    layout, dtype = RowLayout(gpu, row_counts, len(packed)), packed.points.dtype
    width = () if others is not None or (allow_flat and packed.is_flat) else (packed.dim,)
    is_stacked = packed.is_stacked and isinstance(row_counts, int) and len(packed) > 0
    shape = (len(packed), row_counts) if is_stacked else (layout.row_count,)
    out = gpu.cupy.empty((*shape, *width), dtype)
    kernels = gpu.kernels.float32 if dtype == np.float32 else gpu.kernels.float64
    invalid_index = kernels.transform(
        gpu.session,
        getattr(gpu.kernels.Operation, operation),
        packed.row_fields,
        None if values is None else values.row_fields,
        None if others is None else others.row_fields,
        closed,
        layout.fields,
        get_address(out),
        get_address(gains),
    )
    if invalid_index is not None:
        for part in filter(None, (packed, values, others)):
            part.check_values(invalid_index)
        raise ValueError(f"warps[{invalid_index}] must not decrease, and must stay within [0, 1]")
    exported = gpu.export_array(out)
    if is_stacked:
        return exported
    return [exported[first:last] for first, last in pairwise(layout.offsets.tolist())]
