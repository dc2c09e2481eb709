"""A geomstats aligner. Importing this module imports geomstats."""

from typing import Any

import geomstats.backend as gs
import numpy as np
from geomstats.geometry.fiber_bundle import AlignerAlgorithm

from .. import _core
from .._backends.selection import select_backend
from .._base.arrays import Array, as_real_array
from .._datamodel.collection import CurveCollection
from .._datamodel.curve import Curve
from .._datamodel.options import ComparisonOptions
from .._datamodel.polylines import compute_length, interpolate_points
from .._datamodel.warps import convert_paths_to_warps

# The first three steps give most of the decrease in cost.
_REFINEMENT_STEP_COUNT = 5


class ElasticAligner(AlignerAlgorithm):  # type: ignore[misc]
    """Points have shape ``(..., k - 1, d)``: curves that start at the origin, which is omitted."""

    def align(self, point: Any, base_point: Any, return_sdist: bool = False) -> Any:
        """Resamples ``point`` to match ``base_point``; optionally also the squared distance."""
        shape = tuple(self._total_space.shape)
        arguments = as_real_array(base_point, "base_point"), as_real_array(point, "point")
        for name, values in zip(("base_point", "point"), arguments, strict=True):
            if values.shape[-2:] != shape:
                raise ValueError(
                    f"{name} must have a shape that ends in {shape}, got {values.shape}"
                )
            if not np.isfinite(values).all():
                raise ValueError(f"{name} has a value that is not finite")
        base, moving = np.broadcast_arrays(*arguments)
        a, b = (np.insert(x.reshape(-1, *shape), 0, 0, axis=1) for x in (base, moving))
        backend = select_backend(ComparisonOptions.from_keywords({}, closed=False))
        alignments = backend.align_pairs(
            CurveCollection([*map(Curve, a)]), CurveCollection([*map(Curve, b)], "others")
        )
        points = [
            _resample_along_path(x, y, alignment.path)[1:]
            for x, y, alignment in zip(a, b, alignments, strict=True)
        ]
        aligned = gs.array(np.reshape(points, base.shape))
        if not return_sdist:
            return aligned
        squared_distances = np.reshape(
            [alignment.distance**2 for alignment in alignments], base.shape[:-2]
        )
        return aligned, gs.array(squared_distances)


def _resample_along_path(a: Array, b: Array, path: Array) -> Array:
    """Samples b near the positions to which ``path`` maps the points of a."""
    grid, length = np.linspace(0, 1, len(a)), compute_length(b) or 1
    warp = _core.optimize_chord_warp(
        a / length, b / length, grid, convert_paths_to_warps([path], grid), _REFINEMENT_STEP_COUNT
    )
    return interpolate_points(b, warp, grid)
