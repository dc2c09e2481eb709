"""Two collections on a GPU, prepared once for all their pairs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ... import _core
from ..._base.arrays import Array
from ..._base.progress import ProgressCallback
from ..._datamodel.tile import Tile
from .device import Device
from .packed_curves import Counts, PackedCurves, get_address

# The alignments of one block of pairs may take this fraction of the free memory.
_ALIGNMENT_MEMORY_FRACTION = 0.125


class AlignmentArrays(NamedTuple):
    """The arrays of the struct ``AlignmentOutput`` in cuda/kernels/pairs.hpp."""

    fields: Any
    paths: Any
    path_offsets: Any
    rotations: Any
    histories: Any


class Comparison:
    """With ``others=None``, it compares ``curves`` with each other."""

    def __init__(
        self,
        device: Device,
        curves: Sequence[Any],
        others: Sequence[Any] | None,
        options: _core.Options,
        on_progress: ProgressCallback,
    ) -> None:
        self.device, self.options = device, options
        self._on_progress, self._finished_count = on_progress, 0
        self.rows = PackedCurves(device, curves, "curves")
        self.columns = self.rows if others is None else PackedCurves(device, others, "others")
        self.shape, self.is_symmetric = (len(self.rows), len(self.columns)), others is None
        _core.check_sizes(self.rows.sizes, None if others is None else self.columns.sizes, options)
        rows = self._prepare_curves(self.rows)
        self._collections = rows, rows if others is None else self._prepare_curves(self.columns)

    def compute_tile(
        self, tile: Tile, with_mirror: bool, cutoffs: Array | None = None
    ) -> list[Any]:
        """The device array for the tile's first region, or ``with_mirror`` for each region.

        ``cutoffs`` are those of the struct ``MatrixOutput`` in cuda/kernels/pairs.hpp.
        """
        origin = tile.rows.start, tile.columns.start
        shape = tile.rows.stop - origin[0], tile.columns.stop - origin[1]
        empty = self.device.cupy.empty
        blocks = [empty(shape, np.float64)]
        mirror = blocks[0] if tile.on_diagonal else None
        if with_mirror and len(tile.regions) > 1:
            blocks.append(mirror := empty(shape[::-1], np.float64))
        arrays = blocks[0], mirror, None if cutoffs is None else self.device.cupy.asarray(cutoffs)
        self._call_dispatch(
            self.device.kernels.compute_tile, origin, shape, *map(get_address, arrays)
        )
        return blocks

    @cached_property
    def path_capacities(self) -> Counts:
        """For each pair of ``align_pairs``."""
        point_counts = self.rows.counts, self.columns.counts
        capacities: Counts = self.device.kernels.get_path_capacity(*point_counts, self.options)
        return capacities

    def get_block_size(self) -> int:
        """How many alignments fit in device memory at once."""
        history_capacity = self.device.kernels.get_history_capacity(self.options)
        float_count = 2 * int(self.path_capacities.max()) + self.rows.dim**2 + history_capacity
        byte_count = _ALIGNMENT_MEMORY_FRACTION * self.device.session.get_available_bytes()
        return max(1, int(byte_count / (8 * float_count)))

    def allocate_alignments(self, path_offsets: Counts) -> AlignmentArrays:
        cupy, kernels, dim = self.device.cupy, self.device.kernels, self.rows.dim
        count = len(path_offsets) - 1
        return AlignmentArrays(
            fields=cupy.empty((count, kernels.ALIGNMENT_FIELD_COUNT), np.float64),
            paths=cupy.empty((int(path_offsets[-1]), 2), np.float64),
            path_offsets=cupy.asarray(path_offsets),
            rotations=cupy.empty((count, dim, dim), np.float64),
            histories=cupy.empty((count, kernels.get_history_capacity(self.options)), np.float64),
        )

    def align_pairs(self, first_pair: int, pair_count: int, arrays: AlignmentArrays) -> None:
        self._call_dispatch(
            self.device.kernels.align_pairs, first_pair, pair_count, [*map(get_address, arrays)]
        )

    def _call_dispatch(self, function: Any, *arguments: Any) -> None:
        on_progress = None if self._on_progress is None else self._add_finished_pairs
        function(self.device.session, *self._collections, self.options, *arguments, on_progress)

    def _add_finished_pairs(self, pair_count: int) -> None:
        self._finished_count += pair_count
        if self._on_progress is not None:
            self._on_progress(self._finished_count)

    def _prepare_curves(self, curves: PackedCurves) -> Any:
        prepare = getattr(self.device.kernels, curves.points.dtype.name).prepare
        collection = prepare(self.device.session, curves.fields, curves.counts, self.options)
        if (index := collection.find_invalid_curve()) is not None:
            curves.check_values(index)
            _core.raise_zero_length_error(f"{curves.name}[{index}]")
        return collection
