"""The Karcher mean and the median of functions, open curves and closed curves."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array
from .._base.progress import track_progress
from .._base.validation import validate_bool, validate_integer
from .._datamodel.alignment import Alignment
from .._datamodel.collection import CurveCollection, resolve_comparison
from .._datamodel.curve import Curve, build_curve, copy_with_landmarks
from .._datamodel.inputs import CurveLike, CurvesLike, as_curve_arrays
from .._datamodel.landmarks import get_landmarks, reject_device, reverse_landmarks
from .._datamodel.options import (
    ComparisonKeywords,
    ComparisonOptions,
    ExecutionOptions,
    list_comparison_keywords,
)
from .._datamodel.polylines import as_rows
from .._datamodel.space import Sphere
from .._datamodel.tangent_plane import flatten_curve, integrate_curve
from ._initial_template import orient_template, select_medoid, validate_start
from ._landmark_mean import LandmarkDescent, LandmarkMeanSearch
from ._mean_descent import MeanDescent
from ._mean_search import MeanSearch
from ._reference_frame import ReferenceFrame
from ._sample import (
    align_to_template,
    compute_canonical_order,
    compute_geodesic_lengths,
    copy_sample,
    validate_stopping_criteria,
    validate_weights,
    warn_not_converged,
)
from ._sphere import compute_mean_start, flatten_sample, lift_alignments

# The default limit on the edge count is at least this. Smaller templates are no faster to align.
_MIN_DEFAULT_EDGE_COUNT = 64


@dataclass(frozen=True, eq=False)
class MeanParameters:
    """The arguments of :func:`mean` that are neither comparison nor execution options."""

    weights: ArrayLike | None = None
    median: bool = False
    points: int | None = None
    start: CurveLike | None = None
    tolerance: float = 1e-3
    max_steps: int = 200


@dataclass(frozen=True, eq=False)
class Mean:
    """The Karcher mean or the median of a collection.

    Attributes:
        curve: The mean or median. Each point's time is an average of the times matched with it.
            The mean of Motions of one skeleton is a Motion.
        variance: The weighted mean of the squared ``distances``.
        converged: False if ``max_steps`` was reached while the objective was still decreasing.
        curves: The input curves, with pixel contours smoothed.
        alignments: ``align(curve, curves[k])`` for each k.
        distances: Their distances, or with scale ignored, their arc lengths on the sphere.
        history: The initial objective, and the objective after each full alignment of all curves.
    """

    curve: Curve
    variance: float
    converged: bool
    curves: list[Curve] = field(repr=False)
    alignments: list[Alignment] = field(repr=False)
    distances: Array = field(repr=False)
    history: Array = field(repr=False)
    _comparison: ComparisonOptions = field(repr=False)
    _planar: "Mean | None" = field(default=None, repr=False)  # Of the images, on the sphere.

    @property
    def options(self) -> dict[str, Any]:
        """The options of ``align`` that were used."""
        return dict(self._comparison.to_keywords())

    @property
    def posed(self) -> list[Curve]:
        """The curves, rotated and translated onto the mean; with scale ignored, scaled to it too.

        Functions keep their own values and times, unless ``ignore`` names anything.
        """
        comparison = self._comparison
        if self._planar is not None and (space := comparison.space) is not None:
            start = self.curve.points[0]
            return [integrate_curve(each._arrays, start, space) for each in self._planar.posed]
        frame = ReferenceFrame.from_curves([self.curve], np.ones(1), comparison)
        uses_frame = self.curve.dim > 1 or comparison.ignore

        def apply_pose(curve: Curve, alignment: Alignment) -> Curve:
            points, times = as_rows(curve.points) @ alignment.rotation.T, curve._arrays[1]
            if alignment.reversed:
                points, times = points[::-1], None if times is None else -times[::-1]
            rotated = Curve(points.reshape(curve.points.shape), times, comparison.closed)
            landmarks = get_landmarks(curve._arrays)
            if alignment.reversed:
                landmarks = reverse_landmarks(landmarks, len(curve), comparison.closed)
            return copy_with_landmarks(
                frame.transform_curve(rotated) if uses_frame else rotated, landmarks
            )

        return list(map(apply_pose, self.curves, self.alignments))


@list_comparison_keywords
def mean(
    curves: CurvesLike,
    *,
    weights: ArrayLike | None = None,
    median: bool = False,
    points: int | None = None,
    start: CurveLike | None = None,
    tolerance: float = MeanParameters.tolerance,
    max_steps: int = MeanParameters.max_steps,
    workers: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Mean:
    """A local minimizer of the weighted sum of squared distances to ``curves``.

    It takes the options of :func:`pairwise`, and does not depend on the order of the curves.

    Args:
        weights: One non-negative weight per curve.
        median: Minimize the sum of the distances, not of their squares.
        points: The maximum point count of the result. By default, ``1 + 2 / len(curves)`` times
            the curves' mean point count, which is enough for the exact mean of two curves.
        start: The initial template; by default, an approximate medoid of the curves.
        tolerance: Stop when a step lowers the objective by a smaller fraction than this.
        max_steps: Stop after this many steps, and warn.
        device: Where the curves are aligned with each template, such as "cuda".
    """
    collection = CurveCollection(curves)
    comparison = resolve_comparison(options, collection)
    execution = ExecutionOptions(workers, device, progress)
    parameters = MeanParameters(weights, median, points, start, tolerance, max_steps)
    result = compute_mean(copy_sample(collection, comparison), comparison, execution, parameters)
    for index, contour in collection.contours.items():
        result.alignments[index]._undo_smoothing(None, contour)
    return _restore_curve_type(result, collection.curves, weights)


def _restore_curve_type(result: Mean, given: Sequence[Any], weights: ArrayLike | None) -> Mean:
    """Gives the mean the type of the ``given`` curves, if it is in their coordinates."""
    comparison = result._comparison
    are_subclassed = all(isinstance(curve, Curve) and type(curve) is not Curve for curve in given)
    if not are_subclassed or comparison.closed or comparison.ignore - {"scale"}:
        return result
    weights = validate_weights(weights, len(given))
    order = compute_canonical_order(result.curves, weights)
    curves, weights = [given[k] for k in order], weights[order] / weights[order].sum()
    warps = [result.alignments[k].warp() for k in order]
    for curve, warp in zip(curves, warps, strict=True):
        warp[[0, -1]] = curve.t[[0, -1]]  # Instead of the middle of a jump.
    return replace(result, curve=curves[0]._make_mean(result.curve, curves, weights, warps))


def compute_mean(
    sample: list[Curve],
    comparison: ComparisonOptions,
    execution: ExecutionOptions,
    parameters: MeanParameters,
) -> Mean:
    """:func:`mean`, for a ``sample`` from ``copy_sample``."""
    if comparison.space is not None:
        return _compute_mean_on_sphere(sample, comparison.space, comparison, execution, parameters)
    weights = validate_weights(parameters.weights, len(sample))
    is_median, workers = validate_bool(parameters.median, "median"), execution.thread_count
    tolerance, max_steps = validate_stopping_criteria(parameters.tolerance, parameters.max_steps)
    order = compute_canonical_order(sample, weights)
    ordered, weights = [sample[k] for k in order], weights[order] / weights[order].sum()
    max_edge_count = _resolve_max_edge_count(ordered, parameters.points, comparison.closed)
    if has_landmarks := bool(len(sample[0].landmarks)):
        reject_device(execution.device)
    if parameters.start is None:
        initial = select_medoid(ordered, weights, 1 if is_median else 2, comparison, workers)
        initial = orient_template(initial, ordered, comparison)
    else:
        initial = validate_start(parameters.start, ordered[0].dim, comparison)
        if len(initial.landmarks) != len(sample[0].landmarks):
            raise ValueError(
                f"start has {len(initial.landmarks)} landmarks, "
                f"but the curves have {len(sample[0].landmarks)}"
            )

    frame = ReferenceFrame.from_curves(ordered, weights, comparison)
    with track_progress(max_steps * len(ordered), execution.progress) as on_progress:
        descent = (LandmarkDescent if has_landmarks else MeanDescent)(
            comparison,
            weights,
            is_median,
            max_edge_count,
            tolerance,
            max_steps,
            workers,
            execution.device,
            on_progress,
        )
        search = (
            LandmarkMeanSearch(descent, ordered, frame)
            if has_landmarks
            else MeanSearch(descent, ordered, frame)
        )
        converged = search.run_descents(initial)
    if not converged:
        warn_not_converged("median" if is_median else "mean", max_steps)

    by_index = dict(zip(order, search.alignments, strict=True))
    if zero_weight := {k: curve for k, curve in enumerate(sample) if k not in by_index}:
        remaining = align_to_template(
            search.template, zero_weight.values(), comparison, workers, execution.device
        )
        by_index.update(zip(zero_weight, remaining, strict=True))
    alignments = [by_index[k] for k in range(len(sample))]
    distances = compute_geodesic_lengths([each.distance for each in alignments], comparison)
    return Mean(
        curve=search.template,
        variance=float(weights @ distances[order] ** 2),
        converged=converged,
        curves=sample,
        alignments=alignments,
        distances=distances,
        history=np.array(search.history),
        _comparison=comparison,
    )


def _compute_mean_on_sphere(
    sample: list[Curve],
    space: Sphere,
    comparison: ComparisonOptions,
    execution: ExecutionOptions,
    parameters: MeanParameters,
) -> Mean:
    if parameters.start is not None:
        start_image = flatten_curve(as_curve_arrays(parameters.start, "start"), space, "start")
        parameters = replace(parameters, start=build_curve(start_image))
    images, planar_comparison = flatten_sample(sample, space), replace(comparison, space=None)
    planar = compute_mean(images, planar_comparison, execution, parameters)
    weights, alignments = validate_weights(parameters.weights, len(sample)), planar.alignments
    start = compute_mean_start(sample, alignments, weights)
    curve = integrate_curve(planar.curve._arrays, start, space)
    if len(curve) == len(planar.curve):
        alignments = lift_alignments(alignments, curve, sample, space)
    else:  # A long edge was split, which changes the indices.
        alignments = align_to_template(
            curve, sample, comparison, execution.workers, execution.device
        )
    return replace(
        planar,
        curve=curve,
        curves=sample,
        alignments=alignments,
        _comparison=comparison,
        _planar=planar,
    )


def _resolve_max_edge_count(curves: list[Curve], points: int | None, closed: bool) -> int:
    if points is not None:
        return validate_integer(points, "points", 4 if closed else 2, 1_000_000) - 1
    mean_point_count = sum(map(len, curves)) / len(curves)
    return max(round(mean_point_count * (1 + 2 / len(curves))), _MIN_DEFAULT_EDGE_COUNT)
