"""Validation of a sample of curves, and its distances from a template."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._backends.selection import select_backend
from .._base.arrays import Array, as_real_array
from .._base.validation import validate_float, validate_integer
from .._datamodel.alignment import Alignment
from .._datamodel.collection import (
    CurveCollection,
    check_comparable,
    resolve_closed,
    resolve_comparison,
)
from .._datamodel.curve import Curve, build_curve, unroll_curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.landmarks import Landmarks, get_landmarks
from .._datamodel.options import ComparisonOptions, ExecutionOptions
from .._datamodel.polylines import compute_length
from .._datamodel.tangent_plane import flatten_curves


def validate_sample(
    curves: CurvesLike, keywords: Mapping[str, Any]
) -> tuple[list[Curve], ComparisonOptions]:
    """Validated copies of the curves, and the options for comparing them."""
    collection = CurveCollection(curves)
    comparison = resolve_comparison(keywords, collection)
    return copy_sample(collection, comparison), comparison


def copy_sample(collection: CurveCollection, comparison: ComparisonOptions) -> list[Curve]:
    if len(collection) == 0:
        raise ValueError(f"{collection.name} is empty")
    _core.check_curves(collection.arrays, None, comparison.curve_options)
    if (space := comparison.space) is not None:  # Rejects curves near the antipode.
        flatten_curves(collection.arrays, space, collection.name)
    return [build_curve(arrays, comparison.closed, space) for arrays in collection.arrays]


def validate_weights(weights: ArrayLike | None, curve_count: int) -> Array:
    """Scaled to a maximum of 1. Dividing by the sum would make the result depend on the order."""
    values = np.ones(curve_count) if weights is None else as_real_array(weights, "weights")
    if values.shape != (curve_count,):
        raise ValueError(
            f"weights must have shape ({curve_count},), one per curve, got {values.shape}"
        )
    is_valid = np.isfinite(values) & (values >= 0)
    if not is_valid.all():
        index = np.argmin(is_valid)
        raise ValueError(f"weights[{index}] must be finite and at least 0, got {values[index]}")
    if not values.any():
        raise ValueError("weights must include a positive value, got all 0")
    scaled: Array = values / values.max()
    return scaled


def validate_stopping_criteria(tolerance: float, max_steps: int) -> tuple[float, int]:
    if not 0 <= validate_float(tolerance, "tolerance") < 1:
        raise ValueError(f"tolerance must be in [0, 1), got {tolerance}")
    return float(tolerance), validate_integer(max_steps, "max_steps", 1, 1_000_000)


def warn_not_converged(name: str, max_steps: int) -> None:
    warnings.warn(
        f"the {name} did not converge in {max_steps} steps; increase max_steps",
        RuntimeWarning,
        skip_file_prefixes=(str(Path(__file__).parents[1]),),
    )


def compute_canonical_order(curves: Sequence[Curve], weights: Array) -> list[int]:
    """The indices of the curves of positive weight, sorted independently of the input order."""

    def get_sort_key(index: int) -> tuple[float, float, bytes, bytes, Landmarks]:
        curve = curves[index]
        length = compute_length(unroll_curve(curve)[0])
        return (
            length,
            weights[index],
            curve.points.tobytes(),
            curve.t.tobytes(),
            get_landmarks(curve._arrays),
        )

    return sorted(np.flatnonzero(weights).tolist(), key=get_sort_key)


def align_to_template(
    template: Curve,
    curves: CurvesLike,
    comparison: ComparisonOptions,
    workers: int | None,
    device: str = "cpu",
) -> list[Alignment]:
    backend = select_backend(comparison, ExecutionOptions(workers, device))
    return backend.align_pairs(CurveCollection([template]), CurveCollection(curves, "others"))


def align_new_curves(
    template: Curve, curves: CurvesLike, comparison: ComparisonOptions, workers: int | None
) -> list[Alignment]:
    """Validates and prepares a user's curves like the sample of a fitted mean, and aligns them."""
    collection = CurveCollection(curves, trusts_axes=True)
    if comparison.closed:
        collection.smooth_pixel_contours()
    else:
        resolve_closed(None, curves=collection.curves, mean=[template])
    check_comparable([collection.curves])
    sample = copy_sample(collection, comparison)
    if sample[0].dim != template.dim:
        raise ValueError(f"curves must have dimension {template.dim}, got {sample[0].dim}")
    return align_to_template(template, sample, comparison, workers)


def compute_geodesic_lengths(distances: ArrayLike, comparison: ComparisonOptions) -> Array:
    """The distances; with scale ignored, their arc lengths, which are angles if penalty is 0."""
    chords = np.asarray(distances, np.float64)
    if not comparison.ignore_scale:
        return chords
    diameter = 2 * np.sqrt(1 + comparison.penalty)
    arcs: Array = diameter * np.arcsin(np.minimum(chords / diameter, 1))
    return arcs
