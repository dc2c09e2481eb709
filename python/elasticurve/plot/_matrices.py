"""A distance matrix as a heat map or a dendrogram."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import as_real_array
from .._base.optional import import_optional
from ..statistics._mds import validate_distance_matrix
from ._axes import add_lines, assign_class_colours, get_names_and_labels, get_or_create_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# More names than this overlap at any legible size.
_MAX_NAME_COUNT = 100
# In typographic points. The length is that of a six-inch axis.
_AXIS_LENGTH = 420
_MAX_FONT_SIZE = 9


def heatmap(
    matrix: ArrayLike,
    curves: Sequence[Any] | None = None,
    others: Sequence[Any] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The result of ``pairwise(curves, others)``. Either may be a list of names instead."""
    values = as_real_array(matrix, "matrix")
    if values.ndim != 2 or values.size == 0:
        raise ValueError(f"matrix must be 2-D and non-empty, got shape {values.shape}")
    if others is None and values.shape[0] == values.shape[1]:
        others = curves
    rows = get_names_and_labels(curves, None, values.shape[0])
    columns = get_names_and_labels(others, None, values.shape[1])
    colours = assign_class_colours(rows[1] + columns[1])
    ax = get_or_create_axes(ax)
    ax.figure.colorbar(ax.imshow(values, vmin=0), ax=ax, label="distance")
    _set_tick_labels(ax.yaxis, *rows, colours)
    _set_tick_labels(ax.xaxis, *columns, colours)
    ax.tick_params(axis="x", labelrotation=90)
    return ax


def dendrogram(
    matrix: ArrayLike,
    curves: Sequence[Any] | None = None,
    *,
    labels: Sequence[Any] | None = None,
    linkage: str = "average",
    ax: Axes | None = None,
) -> Axes:
    """A hierarchical clustering, by one of SciPy's linkages. ``curves`` may be a list of names."""
    distances = validate_distance_matrix(matrix)
    curve_count = len(distances)
    if curve_count < 2:
        raise ValueError(f"matrix must have at least 2 rows for a dendrogram, got {curve_count}")
    names, labels = get_names_and_labels(curves, labels, curve_count)
    hierarchy = import_optional("scipy.cluster.hierarchy", "plot")
    condensed = import_optional("scipy.spatial.distance", "plot").squareform(
        distances, checks=False
    )
    merges = hierarchy.linkage(condensed, linkage)
    order = hierarchy.leaves_list(merges)
    # SciPy's dendrogram is recursive, and exceeds the recursion limit on deep trees.
    nodes = np.zeros((2 * curve_count - 1, 2))
    nodes[order, 1] = np.arange(curve_count)
    brackets = np.empty((curve_count - 1, 4, 2))
    for k, (left, right, height, _) in enumerate(merges):
        first, second = nodes[int(left)], nodes[int(right)]
        nodes[curve_count + k] = height, (first[1] + second[1]) / 2
        brackets[k] = first, (height, first[1]), (height, second[1]), second
    ax = get_or_create_axes(ax)
    add_lines(ax, brackets, colors="0.3", linewidths=1)
    _set_tick_labels(
        ax.yaxis,
        [names[k] for k in order],
        [labels[k] for k in order],
        assign_class_colours(labels),
    )
    ax.set(xlabel="distance", xlim=(0, None), ylim=(curve_count - 0.5, -0.5))
    if curve_count > _MAX_NAME_COUNT:
        ax.set_yticks([])
    ax.spines[["top", "right", "left"]].set_visible(False)
    return ax


def _set_tick_labels(
    axis: Axis, names: list[str], labels: list[Any], colours: dict[str, Any]
) -> None:
    if len(names) > _MAX_NAME_COUNT:
        return
    font_size = min(_MAX_FONT_SIZE, _AXIS_LENGTH / len(names))
    axis.set_ticks(range(len(names)), names, parse_math=False, fontsize=font_size)
    for text, label in zip(axis.get_ticklabels(), labels, strict=True):
        text.set_color(colours.get(str(label), "black"))
