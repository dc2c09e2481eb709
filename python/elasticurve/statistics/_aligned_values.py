"""Aligned curves or their warps, sampled at common times of the template."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array
from .._datamodel.alignment import Alignment
from .._datamodel.curve import unroll_curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.polylines import compute_length
from .._datamodel.warps import interpolate_across_jumps
from ._functions import normalize_times
from ._mean import Mean
from ._registration import Registration
from ._sample import align_new_curves


class AlignedValues(NamedTuple):
    """``values`` has shape ``(count, len(t))``, or a third axis of channels or coordinates."""

    t: Array
    values: Array
    # Whether the third axis holds the coordinates of a point, instead of independent channels.
    is_geometric: bool


def sample_aligned_values(
    fit: Registration | Mean,
    component: str,
    curves: CurvesLike | None = None,
    workers: int | None = None,
) -> AlignedValues:
    """Of the fitted curves, or of new ``curves``. Warps are scaled to [0, 1]."""
    if isinstance(fit, Registration):
        fit = fit if curves is None else fit.transform(curves, workers=workers)
        return AlignedValues(fit.t, fit.unit_warps if component == "phase" else fit.aligned, False)
    alignments: Sequence[Alignment] = fit.alignments
    if curves is not None:
        alignments = align_new_curves(fit.curve, curves, fit._comparison, workers)
    start, end = unroll_curve(fit.curve)[1][[0, -1]]
    t = np.linspace(start, end, max(round(np.mean([*map(len, fit.curves)])), 3))
    if component == "phase":
        return AlignedValues(t, normalize_times(np.array([a.warp(t) for a in alignments])), False)
    ignore_scale = "scale" in fit.options["ignore"]
    points = np.array([_sample_matches(each, t, ignore_scale) for each in alignments])
    is_geometric = fit.curve.dim > 1
    return AlignedValues(t, points if is_geometric else points[..., 0], is_geometric)


def _sample_matches(alignment: Alignment, t: Array, ignore_scale: bool) -> Array:
    """The points that match the template at times ``t``, translated and scaled onto it."""
    times, (template, curve) = alignment.matched_times[0], alignment.matched
    if alignment.closed:  # The path starts at any vertex.
        t = times[0] + (t - times[0]) % (times[-1] - times[0])
    if ignore_scale:
        curve = curve * (compute_length(template) / compute_length(curve))
    template_points, points = (
        np.column_stack([interpolate_across_jumps(t, times, axis) for axis in path.T])
        for path in (template, curve)
    )
    translated: Array = points + (template_points - points).mean(axis=0)
    return translated
