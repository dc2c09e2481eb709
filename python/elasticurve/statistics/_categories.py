"""Converts labels, strata and categorical covariates to integer codes."""

from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np

from .._base.arrays import Indices


def encode_categories(values: Any, count: int, name: str) -> tuple[list[Any], Indices]:
    """The distinct values, sorted if they are comparable, and each item's index among them."""
    items = list_items(values, count, name)
    for index, item in enumerate(items):
        if not isinstance(item, Hashable):
            raise TypeError(f"{name}[{index}] must be a single value, got {item!r}")
        if _is_missing(item):
            raise ValueError(f"{name}[{index}] is missing ({item!r}); every curve needs a value")
    categories = list(dict.fromkeys(items))
    with suppress(TypeError):
        categories = sorted(categories)
    codes = {category: code for code, category in enumerate(categories)}
    return categories, np.array([codes[item] for item in items], np.int64)


def list_items(values: Any, count: int | None, name: str) -> list[Any]:
    """The values as Python objects. There must be ``count`` of them, if it is given."""
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a sequence with one value per curve, got {values!r}")
    if getattr(values, "shape", ())[1:] == (1,):  # A column, of an array or a data frame.
        values = np.asarray(values)[:, 0]
    items = list(values.tolist() if hasattr(values, "tolist") else values)
    if count is not None and len(items) != count:
        raise ValueError(f"{name} must have {count} values, one per curve, got {len(items)}")
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def _is_missing(item: Any) -> bool:
    # NaN and NaT are unequal to themselves, and comparing pandas' NA gives NA.
    return item is None or (item == item) is not True or item == ""
