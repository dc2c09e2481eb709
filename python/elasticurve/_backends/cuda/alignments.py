"""Alignments on a GPU, a block of pairs at a time."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, override

import numpy as np

from ..._base.arrays import copy_to_device, copy_to_host
from ..._datamodel.alignment import Alignment, AlignmentFields, ArcInterpolator, CurveInterpolator
from ..._datamodel.pixel_contours import SmoothedContour
from ..._datamodel.space import Sphere
from ..._datamodel.tangent_plane import lift_rotation
from .comparison import Comparison
from .packed_curves import Counts, compute_offsets


class DeviceAlignment:
    """An ``Alignment`` of curves that are on a GPU, where its arrays stay.

    ``distance``, ``lower_bound``, ``angle``, ``reversed``, ``proven`` and ``converged`` are Python
    scalars.
    """

    space: Sphere | None = None
    _is_input_reversed = False, False
    _contours: tuple[SmoothedContour | None, SmoothedContour | None] = None, None

    def __init__(self, block: "_Block", index: int) -> None:
        self._block, self._index = block, index
        self.distance, self.lower_bound, self.angle, _, _, *flags = block.scalars[index]
        self.reversed, self.proven, self.converged = map(bool, flags)

    @cached_property
    def path(self) -> Any:
        path = self._fields.path
        is_remapped = self._is_input_reversed[0] or any(self._contours)
        return copy_to_device(self.to_host().path, path) if is_remapped else path

    @property
    def rotation(self) -> Any:
        rotation = self._fields.rotation
        if self.space is None:
            return rotation
        return copy_to_device(lift_rotation(copy_to_host(rotation), self.space), rotation)

    @property
    def history(self) -> Any:
        return self._fields.history

    def to_host(self) -> Alignment:
        """Copies it, with its two curves, to a host ``Alignment``."""
        alignment = self._block.copy_to_host(self._index)
        alignment._undo_reversals(self._is_input_reversed)
        if any(self._contours):
            alignment._undo_smoothing(*self._contours)
        if self.space is not None:
            alignment._undo_flattening(self.space, *self._arcs)
        return alignment

    def _undo_reversals(self, is_reversed: tuple[bool, bool]) -> None:
        """As for ``Alignment``."""
        self._is_input_reversed = is_reversed
        self.reversed ^= is_reversed[0] != is_reversed[1]

    def _undo_smoothing(self, a: SmoothedContour | None, b: SmoothedContour | None) -> None:
        self._contours = a, b

    def _undo_flattening(self, space: Sphere, a: ArcInterpolator, b: ArcInterpolator) -> None:
        self.space, self._arcs = space, (a, b)

    @override
    def __repr__(self) -> str:
        names = "distance", "angle", "reversed", "proven", "converged"
        return f"DeviceAlignment({', '.join(f'{name}={getattr(self, name)}' for name in names)})"

    # Slicing device arrays for every pair would take longer than aligning them.
    @cached_property
    def _fields(self) -> AlignmentFields:
        return self._block.get_fields(self._index, self._block.exported_arrays, lambda view: view)


def align_in_blocks(comparison: Comparison) -> list[Any]:
    """``DeviceAlignment`` objects if the curves are on the GPU, and otherwise ``Alignment``."""
    device, capacities = comparison.device, comparison.path_capacities
    block_size, alignments = comparison.get_block_size(), list[Any]()
    for first in range(0, len(capacities), block_size):
        block = _Block(comparison, first, capacities[first : first + block_size])
        alignments += block.list_on_device() if device.keeps_results else block.list_on_host()
    return alignments


class _Block:
    """Aligns the pairs from index ``first`` on, one for each of the path ``capacities``."""

    def __init__(self, comparison: Comparison, first: int, capacities: Counts) -> None:
        device = comparison.device
        self._device, self._closed, self._first = device, comparison.options.closed, first
        self._collections = comparison.rows, comparison.columns
        self._offsets = compute_offsets(capacities)
        out = comparison.allocate_alignments(self._offsets)
        comparison.align_pairs(first, len(capacities), out)
        self.scalars = device.cupy.asnumpy(out.fields).tolist()
        self._arrays = out.paths, out.rotations, out.histories

    def list_on_host(self) -> list[Alignment]:
        for collection in self._collections:
            collection.cache_on_host()
        arrays = [*map(self._device.cupy.asnumpy, self._arrays)]
        return [self._build_alignment(index, arrays, np.copy) for index in range(len(self.scalars))]

    def list_on_device(self) -> list[DeviceAlignment]:
        self.exported_arrays = [*map(self._device.export_array, self._arrays)]
        return [DeviceAlignment(self, index) for index in range(len(self.scalars))]

    def copy_to_host(self, index: int) -> Alignment:
        return self._build_alignment(index, self._arrays, self._device.cupy.asnumpy)

    def get_fields(
        self, index: int, arrays: Sequence[Any], copy: Callable[[Any], Any]
    ) -> AlignmentFields:
        paths, rotations, histories = arrays
        distance, lower_bound, angle, size, step_count, *flags = self.scalars[index]
        is_reversed, proven, converged = flags
        return AlignmentFields(
            distance=distance,
            angle=angle,
            path=copy(paths[self._offsets[index] : self._offsets[index] + int(size)]),
            rotation=copy(rotations[index]),
            reversed=bool(is_reversed),
            proven=bool(proven),
            history=copy(histories[index, : int(step_count)]) if step_count else None,
            converged=bool(converged),
            lower_bound=lower_bound,
        )

    def _build_alignment(
        self, index: int, arrays: Sequence[Any], copy: Callable[[Any], Any]
    ) -> Alignment:
        curves = (
            collection.get_host_curve((self._first + index) % len(collection))
            for collection in self._collections
        )
        interpolators = (CurveInterpolator(curve, self._closed) for curve in curves)
        return Alignment(self.get_fields(index, arrays, copy), *interpolators)
