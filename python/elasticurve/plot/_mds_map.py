"""A map of curves, by multidimensional scaling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array
from .._base.optional import import_optional
from .._base.validation import validate_choice
from ..statistics._mds import mds
from ._axes import (
    add_legend,
    add_lines,
    assign_class_colours,
    format_label,
    get_names_and_labels,
    get_or_create_axes,
)
from ._projection import as_curve, normalize_size, to_planar_polylines

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Above these counts, the marks overlap.
_MAX_SHAPE_COUNT = 400
_MAX_NAME_COUNT = 60
# A shape moves at most half its width per iteration; a cluster of 400 is about 20 widths across.
_REPULSION_ITERATION_COUNT = 150
# A shape's size, relative to the width of the map, is the smaller of _MAX_SHAPE_FRACTION and
# _SHAPE_FRACTION_FACTOR / sqrt(count). The shapes then cover at most a sixth of the map.
_MAX_SHAPE_FRACTION = 0.08
_SHAPE_FRACTION_FACTOR = 0.4


def mds_map(
    matrix: ArrayLike,
    curves: Sequence[Any] | None = None,
    *,
    labels: Sequence[Any] | None = None,
    show: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The points of ``mds(matrix)``, coloured by the curves' labels or by ``labels``.

    ``curves`` may be a list of names. ``show`` is "shapes", "names", "labels" or "dots"; by
    default, planar curves are drawn as shapes and others named, if they are few enough. Shapes
    that would overlap are moved apart, each with a leader line to its dot.
    """
    if show is not None:
        validate_choice(show, "show", ("shapes", "names", "labels", "dots"))
    positions = mds(matrix)
    names, labels = get_names_and_labels(curves, labels, len(positions))
    show = show or _select_display_mode(curves)
    shapes = _normalize_shapes(curves) if show == "shapes" else None
    classes = assign_class_colours(labels)
    colours = [classes.get(str(label), "0.25") for label in labels]
    ax = get_or_create_axes(ax)
    if shapes:
        _draw_shapes(ax, positions, shapes, colours)
    ax.scatter(positions[:, 0], positions[:, 1], c=colours, s=6 if shapes else 16, linewidths=0)
    if show in ("names", "labels"):
        texts = names if show == "names" else ["" if x is None else format_label(x) for x in labels]
        _annotate_points(ax, positions, texts)
    if classes:
        add_legend(ax, classes, loc="center left", bbox_to_anchor=(1, 0.5))
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel="first principal coordinate", ylabel="second principal coordinate")
    return ax


def _select_display_mode(curves: Sequence[Any] | None) -> str:
    if curves is None:
        return "dots"
    if len(curves) <= _MAX_SHAPE_COUNT and all(np.shape(curve)[1:] == (2,) for curve in curves):
        return "shapes"
    return "names" if len(curves) <= _MAX_NAME_COUNT else "dots"


def _annotate_points(ax: Axes, positions: Array, texts: list[str]) -> None:
    """Offsets each text towards the centre, so that it stays inside the axes."""
    centre_x = (positions[:, 0].min() + positions[:, 0].max()) / 2
    for text, (x, y) in zip(texts, positions, strict=True):
        offset, alignment = (-4, "right") if x > centre_x else (4, "left")
        ax.annotate(
            text,
            (x, y),
            (offset, 3),
            textcoords="offset points",
            ha=alignment,
            size=8,
            parse_math=False,
        )


def _normalize_shapes(curves: Sequence[Any] | None) -> list[Array]:
    if curves is None:
        raise ValueError("show='shapes' requires curves, got None")
    shapes = to_planar_polylines(
        [as_curve(curve, f"curves[{k}]") for k, curve in enumerate(curves)]
    )
    return [normalize_size(points) for points in shapes]


def _draw_shapes(ax: Axes, positions: Array, shapes: list[Array], colours: list[Any]) -> None:
    fraction = min(_MAX_SHAPE_FRACTION, _SHAPE_FRACTION_FACTOR / len(positions) ** 0.5)
    size = (float(np.ptp(positions, axis=0).max()) or 1) * fraction
    centres = (
        size * _separate_points(positions / size)
        if len(positions) <= _MAX_SHAPE_COUNT
        else positions
    )
    add_lines(ax, np.stack([positions, centres], axis=1), colors=colours, linewidths=0.4)
    translated = [
        centre + 0.9 * size * points for centre, points in zip(centres, shapes, strict=True)
    ]
    polygon_collection = import_optional("matplotlib.collections", "plot").PolyCollection
    closed = [k for k, points in enumerate(shapes) if np.array_equal(points[0], points[-1])]
    fills = [colours[k] for k in closed]
    ax.add_collection(
        polygon_collection([translated[k] for k in closed], facecolors=fills, alpha=0.25)
    )
    add_lines(ax, translated, colors=colours, linewidths=1)


def _separate_points(positions: Array) -> Array:
    """Repels points from each other until their distances are about 1 or more."""
    # The jitter gives coincident points a direction of repulsion.
    jitter = np.random.default_rng(0).normal(0, 1e-3, positions.shape)
    centres = (positions + jitter) @ np.array([1, 1j])
    for _ in range(_REPULSION_ITERATION_COUNT):
        offsets = centres[:, None] - centres
        distances = np.abs(offsets) + np.eye(len(centres))
        displacements = (offsets * (np.maximum(1 - distances, 0) / distances)).sum(axis=1) / 2
        centres += displacements / np.maximum(2 * np.abs(displacements), 1)
    return np.column_stack([centres.real, centres.imag])
