"""Axes, lines, colours and labels, shared by all plots."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.arrays import Array
from .._base.optional import import_optional
from .._datamodel.curve import Curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PRIMARY_COLOUR, SECONDARY_COLOUR = "tab:blue", "tab:orange"

_MAX_LABEL_LENGTH = 40
# The number of distinguishable colours in the palette.
_MAX_CLASS_COUNT = 20


def get_or_create_axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    new_axes: Axes = import_optional("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    return new_axes


def add_lines(ax: Axes, lines: Sequence[Array] | Array, **style: Any) -> None:
    ax.add_collection(
        import_optional("matplotlib.collections", "plot").LineCollection(lines, **style)
    )
    ax.autoscale_view()


def interpolate_colours(count: int) -> Array:
    """``count`` colours, from the primary to the secondary colour."""
    first, last = import_optional("matplotlib.colors", "plot").to_rgba_array(
        [PRIMARY_COLOUR, SECONDARY_COLOUR]
    )
    colours: Array = np.linspace(first, last, count)
    return colours


def format_label(value: object) -> str:
    """Truncates text for a plot. Draw it with ``parse_math=False``, since ``$`` starts mathtext."""
    text = re.sub(r"[\x00-\x1f]", " ", str(value))
    half_length = _MAX_LABEL_LENGTH // 2
    return (
        text
        if len(text) <= _MAX_LABEL_LENGTH
        else f"{text[:half_length]}...{text[3 - half_length :]}"
    )


def add_legend(ax: Axes, colours: dict[str, Any], **placement: Any) -> None:
    line = import_optional("matplotlib.lines", "plot").Line2D
    handles = [line([], [], color=colour, linewidth=3) for colour in colours.values()]
    # Set afterwards, since a legend may drop labels that start with an underscore.
    legend = ax.legend(handles, ["-"] * len(handles), frameon=False, **placement)
    for text, label in zip(legend.get_texts(), colours, strict=True):
        text.set(text=format_label(label), parse_math=False)


def assign_class_colours(labels: Sequence[Any]) -> dict[str, Any]:
    """A colour for each label, or an empty dict if there are more labels than colours."""
    classes = list(dict.fromkeys(str(label) for label in labels if label is not None))
    pairs = import_optional("matplotlib", "plot").colormaps["tab20"].colors
    palette = pairs[::2] + pairs[1::2]
    return dict(zip(classes, palette, strict=False)) if len(classes) <= _MAX_CLASS_COUNT else {}


def get_names_and_labels(
    items: Sequence[Any] | None, labels: Sequence[Any] | None, count: int
) -> tuple[list[str], list[Any]]:
    """A name and a label for each of ``count`` matrix rows. ``items`` are curves or names."""
    items = [None] * count if items is None else list(items)
    if labels is None:
        labels = [item.label if isinstance(item, Curve) else None for item in items]
    for parameter, values in ("curves", items), ("labels", labels):
        if len(values) != count:
            raise ValueError(
                f"the matrix has {count} rows, but there are {len(values)} {parameter}"
            )
    names = [item if isinstance(item, str) else getattr(item, "name", "") for item in items]
    return [format_label(name or k) for k, name in enumerate(names)], list(labels)
