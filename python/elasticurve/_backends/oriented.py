"""Gives any backend its closed planar curves counter-clockwise, and converts the results back."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, override

import numpy as np

from .. import _core
from .._base.arrays import Array, Indices, copy_to_device, copy_to_host
from .._base.progress import ProgressCallback, offset_progress
from .._datamodel.alignment import Alignment
from .._datamodel.collection import (
    CurveCollection,
    HostCollection,
    count_matrix_pairs,
    get_matrix_shape,
    get_optional_arrays,
)
from .._datamodel.curve import CurveArrays
from .._datamodel.orientation import Orientation, compute_orientation, reverse_curve
from .._datamodel.tile import Tile
from .protocol import Backend, PairGradients, RowConsumer, TileConsumer


class _Side:
    """One argument of a call. In ``collection``, its clockwise curves are reversed."""

    def __init__(self, given: CurveCollection) -> None:
        arrays = given.to_host().arrays if given.is_planar else []
        orientations = np.ones(len(given), np.int8)
        orientations[: len(arrays)] = [compute_orientation(points) for points, _ in arrays]
        self.is_reversed = orientations == Orientation.CLOCKWISE
        self.is_ambiguous = orientations == Orientation.AMBIGUOUS
        self.point_counts = [len(points) for points, _ in arrays]
        self.collection = given.replace_curves(
            {k: reverse_curve(arrays[k]) for k in np.flatnonzero(self.is_reversed).tolist()}
        )

    def split_by_ambiguity(self) -> list[tuple[bool, Indices]]:
        groups = ((flag, np.flatnonzero(self.is_ambiguous == flag)) for flag in (False, True))
        return [group for group in groups if len(group[1])]

    def select_pairs(self, pairs: Indices) -> CurveCollection:
        """A single curve is broadcast."""
        return self.collection.select_curves(pairs) if len(self.collection) > 1 else self.collection


class _Block(NamedTuple):
    """A submatrix whose pairs all need the same backend."""

    backend: Backend
    row_indices: Indices
    column_indices: Indices
    rows: CurveCollection
    columns: CurveCollection | None


class OrientedBackend(Backend):
    """Pairs with a curve of ambiguous orientation go to ``undirected``, which ignores direction."""

    def __init__(self, directed: Backend, undirected: Backend) -> None:
        super().__init__(directed.comparison, directed.execution)
        self._directed, self._undirected = directed, undirected
        self.fixed_tile_size, self.prunes_pairs = directed.fixed_tile_size, directed.prunes_pairs
        self.needs_preflight = directed.needs_preflight
        self.needs_host_arrays = directed.needs_host_arrays

    @override
    def compute_distance(self, a: CurveArrays, b: CurveArrays) -> float:
        backend, arrays, _ = self._orient_pair(a, b)
        return backend.compute_distance(*arrays)

    @override
    def align_pair(self, a: CurveArrays, b: CurveArrays) -> Alignment:
        backend, arrays, is_reversed = self._orient_pair(a, b)
        alignment = backend.align_pair(*arrays)
        alignment._undo_reversals(is_reversed)
        return alignment

    @override
    def compute_gradient(self, a: CurveArrays, b: CurveArrays) -> tuple[float, Array, Array]:
        backend, arrays, is_reversed = self._orient_pair(a, b)
        distance, *gradients = backend.compute_gradient(*arrays)
        gradient_a, gradient_b = (
            gradient[::-1].copy() if flag else gradient
            for gradient, flag in zip(gradients, is_reversed, strict=True)
        )
        return distance, gradient_a, gradient_b

    @override
    def compute_matrix(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        on_progress: ProgressCallback = None,
    ) -> Any:
        first, second = self._orient_sides(rows, columns)
        if backend := self._select_common_backend(first, second):
            return backend.compute_matrix(*_get_collections(first, second), on_progress)
        return self._assemble_matrix(first, second, on_progress)

    @override
    def stream_rows(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        consume_rows: RowConsumer,
        on_progress: ProgressCallback = None,
    ) -> Array:
        first, second = self._orient_sides(rows, columns)
        if backend := self._select_common_backend(first, second):
            return backend.stream_rows(*_get_collections(first, second), consume_rows, on_progress)
        return super().stream_rows(rows, columns, consume_rows, on_progress)

    @override
    def stream_tiles(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        tiles: Iterable[Tile],
        consume_tile: TileConsumer,
        on_progress: ProgressCallback = None,
        with_mirror: bool = True,
    ) -> None:
        first, second = self._orient_sides(rows, columns)
        backend = self._select_common_backend(first, second)
        (backend.stream_tiles if backend else super().stream_tiles)(
            *_get_collections(first, second), tiles, consume_tile, on_progress, with_mirror
        )

    @override
    def find_nearest(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        k: int,
        on_progress: ProgressCallback = None,
    ) -> tuple[Array, Indices]:
        first, second = self._orient_sides(rows, columns)
        if backend := self._select_common_backend(first, second):
            return backend.find_nearest(*_get_collections(first, second), k, on_progress)
        distances, indices = np.full((len(rows), k), np.inf), np.zeros((len(rows), k), np.int64)
        finished_count = 0
        for block in self._iterate_blocks(first, second):
            if not (count := min(k, len(block.column_indices) - (block.columns is None))):
                continue
            # Without columns, the total counts each pair once, but two blocks compute it.
            is_repeated = columns is None and block.row_indices[0] > block.column_indices[0]
            callback = None if is_repeated else offset_progress(finished_count, on_progress)
            found = block.backend.find_nearest(block.rows, block.columns, count, callback)
            finished_count += 0 if is_repeated else count_matrix_pairs(block.rows, block.columns)
            merged_distances = np.hstack([distances[block.row_indices], found[0]])
            merged_indices = np.hstack([indices[block.row_indices], block.column_indices[found[1]]])
            order = np.lexsort((merged_indices, merged_distances))[:, :k]
            distances[block.row_indices] = np.take_along_axis(merged_distances, order, axis=1)
            indices[block.row_indices] = np.take_along_axis(merged_indices, order, axis=1)
        return distances, indices

    @override
    def align_pairs(
        self, curves: CurveCollection, others: CurveCollection, on_progress: ProgressCallback = None
    ) -> list[Alignment]:
        first, second = self._orient_paired_sides(curves, others)
        by_pair: dict[int, Alignment] = {}
        for backend, pairs, collections in self._iterate_pair_groups(first, second):
            results = backend.align_pairs(*collections, offset_progress(len(by_pair), on_progress))
            by_pair.update(zip(pairs.tolist(), results, strict=True))
        for pair, alignment in by_pair.items():
            i, j = pair % len(curves), pair % len(others)
            alignment._undo_reversals((bool(first.is_reversed[i]), bool(second.is_reversed[j])))
        return [by_pair[pair] for pair in range(len(by_pair))]

    @override
    def compute_gradients(
        self,
        curves: CurveCollection,
        others: CurveCollection,
        is_requested: tuple[bool, bool] = (True, True),
    ) -> PairGradients:
        first, second = self._orient_paired_sides(curves, others)
        groups = [
            (pairs, backend.compute_gradients(*collections, is_requested))
            for backend, pairs, collections in self._iterate_pair_groups(first, second)
        ]
        distances, curve_gradients, other_gradients = (
            _merge_groups([(pairs, result[field]) for pairs, result in groups])
            for field in range(len(PairGradients._fields))
        )
        return PairGradients(
            distances,
            _restore_point_order(curve_gradients, first),
            _restore_point_order(other_gradients, second),
        )

    @override
    def check_curves(self, rows: HostCollection, columns: HostCollection | None) -> None:
        self._directed.check_curves(rows, columns)

    @override
    def get_method_id(self) -> str:
        return self._directed.get_method_id()

    def _orient_pair(
        self, a: CurveArrays, b: CurveArrays
    ) -> tuple[Backend, tuple[CurveArrays, CurveArrays], tuple[bool, bool]]:
        orientations = compute_orientation(a[0]), compute_orientation(b[0])
        is_a_reversed, is_b_reversed = (each is Orientation.CLOCKWISE for each in orientations)
        return (
            self._undirected if Orientation.AMBIGUOUS in orientations else self._directed,
            (reverse_curve(a) if is_a_reversed else a, reverse_curve(b) if is_b_reversed else b),
            (is_a_reversed, is_b_reversed),
        )

    def _orient_sides(
        self, rows: CurveCollection, columns: CurveCollection | None
    ) -> tuple[_Side, _Side | None]:
        first, second = _Side(rows), None if columns is None else _Side(columns)
        sides = [first] if second is None else [first, second]
        if any(side.is_reversed.any() or side.is_ambiguous.any() for side in sides):
            # Errors must give the caller's indices, not those of a block or a reversed curve.
            _core.check_curves(
                rows.to_host().arrays,
                get_optional_arrays(None if columns is None else columns.to_host()),
                self.comparison.curve_options,
            )
        return first, second

    def _orient_paired_sides(
        self, curves: CurveCollection, others: CurveCollection
    ) -> tuple[_Side, _Side]:
        first, second = self._orient_sides(curves, others)
        assert second is not None
        return first, second

    def _select_common_backend(self, first: _Side, second: _Side | None) -> Backend | None:
        """None if only some of the matrix's pairs have a curve of ambiguous orientation."""
        flags = first.is_ambiguous, (second or first).is_ambiguous
        if not any(each.any() for each in flags):
            return self._directed
        return self._undirected if any(each.all() for each in flags) else None

    def _iterate_blocks(self, first: _Side, second: _Side | None) -> Iterator[_Block]:
        for has_ambiguous_rows, row_indices in first.split_by_ambiguity():
            for has_ambiguous_columns, column_indices in (second or first).split_by_ambiguity():
                is_diagonal = second is None and has_ambiguous_rows == has_ambiguous_columns
                is_ambiguous = has_ambiguous_rows or has_ambiguous_columns
                columns = (second or first).collection
                yield _Block(
                    self._undirected if is_ambiguous else self._directed,
                    row_indices,
                    column_indices,
                    first.collection.select_curves(row_indices),
                    None if is_diagonal else columns.select_curves(column_indices),
                )

    def _assemble_matrix(
        self, first: _Side, second: _Side | None, on_progress: ProgressCallback
    ) -> Any:
        matrix, finished_count = np.empty(get_matrix_shape(*_get_collections(first, second))), 0
        for block in self._iterate_blocks(first, second):
            if second is None and block.row_indices[0] > block.column_indices[0]:
                continue  # The transpose of another block.
            callback = offset_progress(finished_count, on_progress)
            result = block.backend.compute_matrix(block.rows, block.columns, callback)
            distances = matrix[np.ix_(block.row_indices, block.column_indices)] = copy_to_host(
                result
            )
            if second is None:
                matrix[np.ix_(block.column_indices, block.row_indices)] = distances.T
            finished_count += count_matrix_pairs(block.rows, block.columns)
        return copy_to_device(matrix, result)

    def _iterate_pair_groups(
        self, first: _Side, second: _Side
    ) -> Iterator[tuple[Backend, Indices, tuple[CurveCollection, CurveCollection]]]:
        """Each backend, the indices of its pairs, and their curves."""
        pair_count = _core.get_paired_count(len(first.collection), len(second.collection))
        is_ambiguous = np.resize(first.is_ambiguous, pair_count) | np.resize(
            second.is_ambiguous, pair_count
        )
        if is_ambiguous.all() or not is_ambiguous.any():
            backend = self._undirected if is_ambiguous.any() else self._directed
            yield backend, np.arange(pair_count), (first.collection, second.collection)
            return
        for backend, mask in (self._directed, ~is_ambiguous), (self._undirected, is_ambiguous):
            pairs = np.flatnonzero(mask)
            yield backend, pairs, (first.select_pairs(pairs), second.select_pairs(pairs))


def _get_collections(
    first: _Side, second: _Side | None
) -> tuple[CurveCollection, CurveCollection | None]:
    return first.collection, None if second is None else second.collection


def _merge_groups(groups: list[tuple[Indices, Any]]) -> Any:
    """One array from each group's pair indices and values. The second axis is padded with zeros."""
    example = groups[0][1]
    if len(groups) == 1 or example is None:
        return example
    pair_count = sum(len(pairs) for pairs, _ in groups)
    merged = np.zeros((pair_count, *max(tuple(values.shape[1:]) for _, values in groups)))
    for pairs, values in groups:
        region: Any = pairs, *map(slice, values.shape[1:])
        merged[region] = copy_to_host(values)
    return copy_to_device(merged, example)


def _restore_point_order(gradients: Any, side: _Side) -> Any:
    if gradients is None or not side.is_reversed.any():
        return gradients
    positions, counts = np.arange(gradients.shape[1]), np.array(side.point_counts)[:, None]
    is_moved = side.is_reversed[:, None] & (positions < counts)
    order = np.where(is_moved, counts - 1 - positions, positions)
    return gradients[np.arange(len(gradients))[:, None], order]
