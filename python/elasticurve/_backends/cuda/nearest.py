"""The order of the tiles of ``nearest``, and the cutoffs by which the kernels prune their pairs."""

from collections.abc import Iterator

import numpy as np

from ..._base.arrays import Array
from ..._datamodel.tile import Tile, iterate_tiles
from ..top_k import TopK

# A first tile has no cutoffs. On the diagonal, this size has about enough pairs to fill a GPU.
_FIRST_ROUND_SIZE = 128


def iterate_rounds(shape: tuple[int, int], tile_size: int, mirrored: bool) -> Iterator[list[Tile]]:
    """Covers the matrix once. Each round doubles the curves that a row has been compared with.

    So only a fraction of a round's pairs can be nearer than a row's neighbours so far.
    """
    row_count, column_count = shape

    def split_block(top: int, left: int, height: int, width: int) -> list[Tile]:
        block_shape = min(height, row_count - top), min(width, column_count - left)
        return [
            Tile(_shift_slice(tile.rows, top), _shift_slice(tile.columns, left), mirrored)
            for tile in iterate_tiles(block_shape, tile_size, tile_size, mirrored and top == left)
        ]

    def split_diagonal_blocks(size: int, offset: int) -> list[Tile]:
        tops = range(0, row_count, size + offset)
        return [tile for top in tops for tile in split_block(top, top + offset, size, size)]

    size = _FIRST_ROUND_SIZE
    yield split_diagonal_blocks(size, 0) if mirrored else split_block(0, 0, row_count, size)
    while size < column_count:
        yield (
            split_diagonal_blocks(size, size) if mirrored else split_block(0, size, row_count, size)
        )
        size *= 2


def get_tile_cutoffs(top_k: TopK, tile: Tile) -> Array:
    """Other threads may be merging tiles, but they only lower the distances that this reads."""
    farthest = top_k.distances[:, -1]
    width = tile.columns.stop - tile.columns.start
    return np.r_[farthest[tile.rows], farthest[tile.columns] if tile.mirrored else np.zeros(width)]


def _shift_slice(indices: slice, offset: int) -> slice:
    return slice(indices.start + offset, indices.stop + offset)
