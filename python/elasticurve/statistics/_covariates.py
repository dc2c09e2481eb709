"""The design matrix of a regression, from numeric and categorical covariates."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from .._base.arrays import Array
from ._categories import encode_categories, list_items


@dataclass(frozen=True, eq=False)
class Covariate:
    """One fitted covariate. ``levels`` is None if it is numeric; else ``values`` index them."""

    name: Any
    values: Array
    levels: list[Any] | None

    @classmethod
    def from_column(cls, name: Any, column: Any, count: int) -> "Covariate":
        items = list_items(column, count, label := f"covariates[{name!r}]")
        is_categorical = str(getattr(column, "dtype", "")) == "category" or all(
            isinstance(item, str | bool) for item in items
        )
        levels, codes = encode_categories(items, count, label)
        if len(levels) < 2:
            raise ValueError(f"{label} must vary, but every value is {levels[0]!r}")
        if is_categorical:
            return cls(name, codes.astype(np.float64), levels)
        return cls(name, _parse_numbers(items, label), None)

    def encode_values(self, values: Array) -> Array:
        """Centered columns: the scaled number, or an indicator of each level but the first."""
        if self.levels is None:
            return np.asarray((values - self.values.mean()) / np.ptp(self.values))[:, None]
        codes = np.arange(1, len(self.levels))
        return np.asarray((values[:, None] == codes) - (self.values[:, None] == codes).mean(axis=0))

    def parse_values(self, column: Any) -> Array:
        items = list_items(np.atleast_1d(column), None, label := f"covariates[{self.name!r}]")
        if self.levels is None:
            return _parse_numbers(items, label)
        for item in items:
            if item not in self.levels:
                raise ValueError(f"{label} must be one of {self.levels}, got {item!r}")
        return np.array([self.levels.index(item) for item in items], np.float64)


def split_columns(covariates: Any) -> dict[Any, Any]:
    """A mapping or a data frame by name; an array's columns by index."""
    if hasattr(covariates, "dtype") and hasattr(covariates, "name"):  # A pandas Series.
        return {0 if covariates.name is None else covariates.name: covariates}
    if hasattr(covariates, "keys"):
        return {name: covariates[name] for name in covariates}
    table = np.atleast_1d(np.asarray(covariates, object))
    if table.ndim > 2 or not table.size:
        raise ValueError(
            f"covariates must have shape (count,) or (count, columns), got {table.shape}"
        )
    return dict(enumerate(table.reshape(len(table), -1).T))


def _parse_numbers(items: list[Any], label: str) -> Array:
    for index, item in enumerate(items):
        if not isinstance(item, Real) or not np.isfinite(float(item)):
            raise ValueError(
                f"{label}[{index}] must be a finite number, got {item!r}; "
                "a categorical covariate must hold only strings or booleans"
            )
    return np.array(items, np.float64)
