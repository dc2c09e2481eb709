"""Statistics on the sphere are those of the curves' planar images, integrated back."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._datamodel.alignment import Alignment, ArcInterpolator
from .._datamodel.arcs import compute_karcher_point
from .._datamodel.collection import CurveCollection, resolve_comparison
from .._datamodel.curve import Curve, build_curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.space import Sphere
from .._datamodel.tangent_plane import flatten_curves, integrate_curve
from ._pca import Chart
from ._sample import compute_canonical_order


def flatten_sample(sample: Sequence[Curve], space: Sphere) -> list[Curve]:
    arrays = [curve._arrays for curve in sample]
    return [build_curve(image) for image in flatten_curves(arrays, space, "curves")]


def compute_mean_start(
    sample: Sequence[Curve], alignments: Sequence[Alignment], weights: Array
) -> Array:
    """The mean of the points that match the start of the template."""
    order = compute_canonical_order(sample, weights)
    starts = np.array([sample[k].points[-1 if alignments[k].reversed else 0] for k in order])
    return compute_karcher_point(starts, weights[order] / weights[order].sum())


def lift_alignments(
    alignments: Sequence[Alignment], template: Curve, sample: Sequence[Curve], space: Sphere
) -> list[Alignment]:
    """Copies of the planar images' ``alignments``, for the curves on the sphere."""
    copies, interpolator = [*map(copy.copy, alignments)], ArcInterpolator(template._arrays)
    for alignment, curve in zip(copies, sample, strict=True):
        alignment._undo_flattening(space, interpolator, ArcInterpolator(curve._arrays))
    return copies


@dataclass(frozen=True, eq=False)
class SphereChart:
    """A chart of the planar images. Decoded curves begin at ``start``."""

    planar: Chart
    start: Array
    space: Sphere

    def encode_curves(self, curves: CurvesLike, t: Any, workers: int | None) -> Array:
        collection = CurveCollection(curves, trusts_axes=True)
        resolve_comparison({"space": self.space}, collection)  # Rejects closed curves.
        images = flatten_curves(collection.arrays, self.space, collection.name)
        return self.planar.encode_curves([build_curve(image) for image in images], t, workers)

    def decode_vector(self, vector: Array) -> Curve:
        return integrate_curve(self.planar.decode_vector(vector)._arrays, self.start, self.space)
