"""Distances and gradients on a GPU. The alignments that they come from stay in its memory."""

from typing import Any

import numpy as np

from ..protocol import PairGradients
from .comparison import Comparison
from .device import Device
from .packed_curves import PackedCurves, get_address


def compute_device_gradients(
    comparison: Comparison, pair_count: int, is_requested: tuple[bool, bool]
) -> PairGradients:
    device = comparison.device
    distances = device.cupy.empty(pair_count, np.float64)
    a = _GradientSide(device, comparison.rows, pair_count, is_requested[0])
    b = _GradientSide(device, comparison.columns, pair_count, is_requested[1])
    if pair_count:
        _run_kernels(comparison, a, b, distances)
    arrays = distances, a.gradients, b.gradients
    return PairGradients(
        *(None if array is None else device.export_array(array) for array in arrays)
    )


class _GradientSide:
    """Owns the arrays of the struct ``GradientSide`` in cuda/kernels/gradient_task.hpp."""

    def __init__(
        self, device: Device, curves: PackedCurves, pair_count: int, is_requested: bool
    ) -> None:
        max_point_count = int(curves.counts.max(initial=0))
        shape = pair_count, max_point_count, curves.dim
        self.gradients = device.cupy.empty(shape, np.float64) if is_requested else None
        self._points = curves.points.astype(np.float64, copy=False)
        _, offsets_address, _, _ = curves.fields
        addresses = get_address(self._points), offsets_address, get_address(self.gradients)
        self.fields = *addresses, len(curves), max_point_count


def _run_kernels(
    comparison: Comparison, a: _GradientSide, b: _GradientSide, distances: Any
) -> None:
    device, pair_count = comparison.device, len(distances)
    # Every block reuses the arrays, so each path gets the largest capacity.
    block_size = min(pair_count, comparison.get_block_size())
    path_offsets = comparison.path_capacities.max() * np.arange(block_size + 1, dtype=np.int64)
    alignments = comparison.allocate_alignments(path_offsets)
    for first_pair in range(0, pair_count, block_size):
        count = min(block_size, pair_count - first_pair)
        comparison.align_pairs(first_pair, count, alignments)
        device.kernels.compute_gradients(
            device.session,
            a.fields,
            b.fields,
            comparison.rows.dim,
            comparison.options,
            first_pair,
            count,
            [*map(get_address, alignments)],
            get_address(distances),
        )
