"""The tiles of a distance matrix."""

from collections.abc import Iterator
from typing import NamedTuple

from .._base.arrays import Array
from .collection import HostCollection, count_pairs


class Tile(NamedTuple):
    """A ``mirrored`` tile also represents its transpose, across the diagonal."""

    rows: slice
    columns: slice
    mirrored: bool

    @property
    def on_diagonal(self) -> bool:
        return self.mirrored and self.rows == self.columns

    @property
    def pair_count(self) -> int:
        height, width = (int(axis.stop - axis.start) for axis in (self.rows, self.columns))
        return count_pairs(height, None if self.on_diagonal else width)

    @property
    def regions(self) -> list[tuple[slice, slice]]:
        """The matrix index of its distances, followed by that of their transpose, if any."""
        if self.mirrored and not self.on_diagonal:
            return [(self.rows, self.columns), (self.columns, self.rows)]
        return [(self.rows, self.columns)]

    def expand_to_regions(self, distances: Array) -> list[Array]:
        return [distances, distances.T][: len(self.regions)]

    def select_curves(
        self, rows: HostCollection, columns: HostCollection | None
    ) -> tuple[HostCollection, HostCollection | None]:
        """The collections whose matrix is this tile."""
        columns = rows if columns is None else columns
        return rows[self.rows], None if self.on_diagonal else columns[self.columns]


def iterate_tiles(
    shape: tuple[int, int], height: int, width: int, mirrored: bool
) -> Iterator[Tile]:
    """Covers the matrix once. If ``mirrored``, ``height`` must equal ``width``."""
    for top in range(0, shape[0], height):
        rows = slice(top, min(top + height, shape[0]))
        for left in range(top if mirrored else 0, shape[1], width):
            yield Tile(rows, slice(left, min(left + width, shape[1])), mirrored)
