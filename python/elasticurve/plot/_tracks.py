"""A collection of curves on the sphere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._datamodel.collection import CurveCollection
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.space import DEFAULT_SPHERE
from ._axes import PRIMARY_COLOUR, add_legend, add_lines, assign_class_colours, get_or_create_axes
from ._maps import format_map_axes, project_curves_to_map

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def tracks(
    curves: CurvesLike, *, labels: Sequence[Any] | None = None, ax: Axes | None = None
) -> Axes:
    """Curves on the sphere by longitude and latitude, each with a dot at its start.

    They are coloured by their labels, or by ``labels``.
    """
    collection = CurveCollection(curves)
    if not len(collection):
        raise ValueError("curves is empty")
    if labels is None:
        labels = [getattr(curve, "label", None) for curve in collection.curves]
    if len(labels) != len(collection):
        raise ValueError(f"labels must have {len(collection)} values, got {len(labels)}")
    sample = [
        Curve(points, None, getattr(curve, "closed", False), f"curves[{k}]", space=DEFAULT_SPHERE)
        for k, (curve, (points, _)) in enumerate(
            zip(collection.curves, collection.arrays, strict=True)
        )
    ]
    lines, classes = project_curves_to_map(sample), assign_class_colours(labels)
    colours = [classes.get(str(label), "0.25" if classes else PRIMARY_COLOUR) for label in labels]
    opacity = float(np.clip(6 / np.sqrt(len(lines)), 0.1, 1))
    ax = get_or_create_axes(ax)
    add_lines(ax, lines, colors=colours, linewidths=1, alpha=opacity)
    starts = np.array([line[0] for line in lines])
    ax.scatter(starts[:, 0], starts[:, 1], s=8, c=colours, linewidths=0)
    if classes:
        add_legend(ax, classes, loc="center left", bbox_to_anchor=(1, 0.5))
    format_map_axes(ax, lines)
    return ax
