"""The partition of a table's rows into curves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .table import Categories, Indices, Mask, Table


@dataclass(frozen=True)
class Grouping:
    """Its order lists the rows of the first curve, then those of the second, and so on."""

    categories: Categories

    @classmethod
    def create_single(cls, name: str, row_count: int) -> Self:
        return cls(Categories(np.zeros(row_count, np.int32), [name]))

    @property
    def names(self) -> list[str]:
        return self.categories.names

    @cached_property
    def order(self) -> Indices | None:
        """None if the rows are already in order."""
        codes = self.categories.codes
        return None if (codes[1:] >= codes[:-1]).all() else np.argsort(codes, kind="stable")

    @cached_property
    def offsets(self) -> Indices:
        return np.r_[0, np.bincount(self.categories.codes).cumsum()]

    @cached_property
    def is_edge(self) -> Mask:
        """For each two consecutive rows, whether they belong to the same curve."""
        is_edge = np.ones(self.offsets[-1] - 1, bool)
        is_edge[self.offsets[1:-1] - 1] = False
        return is_edge

    @property
    def min_row_count(self) -> int:
        return int(np.diff(self.offsets).min())

    def arrange(self, values: NDArray[Any]) -> NDArray[Any]:
        """``values`` of the table's rows, in this grouping's order."""
        return values if self.order is None else values[self.order]

    def get_row(self, index: int) -> int:
        return int(index if self.order is None else self.order[index])

    def find_changes(self, values: NDArray[Any]) -> Mask:
        """For each two consecutive rows, whether ``values`` change within a curve."""
        arranged = self.arrange(values)
        changes: Mask = (arranged[1:] != arranged[:-1]) & self.is_edge
        if values.dtype.kind == "f":
            changes &= ~(np.isnan(arranged[1:]) & np.isnan(arranged[:-1]))
        return changes

    def is_monotonic(self, values: NDArray[Any]) -> bool:
        """Whether ``values`` strictly increase in every curve, or strictly decrease."""
        arranged, is_gap = self.arrange(values), ~self.is_edge
        increases, decreases = arranged[1:] > arranged[:-1], arranged[1:] < arranged[:-1]
        return bool((increases | is_gap).all() or (decreases | is_gap).all())

    def has_duplicates(self, values: NDArray[Any]) -> bool:
        if self.is_monotonic(values):
            return False
        ordered = values[np.lexsort((values, self.categories.codes))]
        return bool(((ordered[1:] == ordered[:-1]) & self.is_edge).any())

    def subdivide(self, other: Categories, keeps_name: bool = True) -> Self:
        """Splits the curves by ``other``, whose names follow theirs if ``keeps_name``."""
        keys = self.categories.codes.astype(np.int64) * len(other.names) + other.codes
        distinct, first_rows, codes = np.unique(keys, return_index=True, return_inverse=True)
        order = np.argsort(first_rows)
        pairs = [divmod(key, len(other.names)) for key in distinct[order].tolist()]
        names = [f"{self.names[j]}/" * keeps_name + other.names[k] for j, k in pairs]
        return type(self)(Categories(np.argsort(order).astype(np.int32)[codes], names))


def group_by_ids(table: Table, columns: Sequence[int], name: str) -> Grouping:
    """Without ``columns``, all rows form the curve ``name``."""
    grouping = None
    for column in columns:
        codes, names = categories = table.get_categories(column)
        if "" in names:
            raise table.create_error(
                "the id is missing", int(np.argmax(codes == names.index(""))), column
            )
        grouping = Grouping(categories) if grouping is None else grouping.subdivide(categories)
    return grouping or Grouping.create_single(name, table.row_count)
