"""PCA of curves, in the tangent space at their mean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._datamodel.alignment import Alignment
from .._datamodel.collection import (
    CurveCollection,
    resolve_comparison,
)
from .._datamodel.curve import Curve, copy_with_landmarks, unroll_curve
from .._datamodel.inputs import CurveLike, CurvesLike
from .._datamodel.landmarks import get_landmarks, locate_landmarks
from .._datamodel.options import (
    ComparisonKeywords,
    ComparisonOptions,
    ExecutionOptions,
    list_comparison_keywords,
)
from .._datamodel.polylines import compute_edge_lengths, interpolate_points, subdivide_edges
from .._datamodel.warps import interpolate_across_jumps
from ._mean import Mean, MeanParameters, compute_mean
from ._pca import PCA, fit_pca, resolve_component_count
from ._reference_frame import ReferenceFrame
from ._sample import align_new_curves, copy_sample
from ._sphere import SphereChart


@dataclass(frozen=True, eq=False)
class TangentChart:
    """The SRV of the polyline through a curve's points that match ``positions`` on the mean."""

    mean_curve: Curve
    comparison: ComparisonOptions
    positions: Array  # Fractional vertex indices.

    @cached_property
    def base_srv(self) -> Array:
        points, _ = unroll_curve(self.mean_curve)
        return self._compute_flat_srv(interpolate_points(points, self.positions))

    @cached_property
    def _landmarks(self) -> list[int]:
        """Those of the mean, as indices into ``positions``."""
        return list(locate_landmarks(get_landmarks(self.mean_curve._arrays), self.positions))

    def encode_curves(self, curves: CurvesLike, t: Any, workers: int | None) -> Array:
        if t is not None:
            raise ValueError("t= applies only to the PCAs of functions; use Curve(points, t)")
        return self.encode_alignments(
            align_new_curves(self.mean_curve, curves, self.comparison, workers)
        )

    def encode_alignments(self, alignments: Sequence[Alignment]) -> Array:
        srvs = np.array([self._compute_flat_srv(self._find_matches(each)) for each in alignments])
        if self.comparison.ignore_scale:
            return _core.compute_sphere_log(self.base_srv, srvs)
        return srvs - self.base_srv

    def decode_vector(self, vector: Array) -> Curve:
        if self.comparison.ignore_scale:
            flat_srv = _core.compute_sphere_exp(self.base_srv, vector)
        else:
            flat_srv = self.base_srv + vector
        srv, closed = flat_srv.reshape(-1, self.mean_curve.dim), self.comparison.closed
        edges = _core.convert_srv_to_edges(_core.project_to_closed(srv) if closed else srv)
        points = np.concatenate([np.zeros_like(edges[:1]), np.cumsum(edges, axis=0)])
        if closed:
            points[-1] = points[0]
        times = interpolate_points(unroll_curve(self.mean_curve)[1][:, None], self.positions)
        frame = ReferenceFrame.from_curves([self.mean_curve], np.ones(1), self.comparison)
        curve = frame.make_curve(np.column_stack([points, times - times[0]]))
        return copy_with_landmarks(curve, self._landmarks)

    def _find_matches(self, alignment: Alignment) -> Array:
        """The points of the aligned curve that match ``positions``."""
        path_positions, points = alignment.path[:, 0], alignment.matched[1]
        path_indices = np.arange(len(points), dtype=np.float64)
        if not self.comparison.closed:
            inner = interpolate_across_jumps(self.positions[1:-1], path_positions, path_indices)
            indices = np.concatenate([path_indices[:1], inner, path_indices[-1:]])
            if self._landmarks:  # Instead of the middle of a jump.
                indices[self._landmarks] = alignment.landmark_rows
            return interpolate_points(points, indices)
        # The path starts at any vertex, so extend it periodically to cover ``positions``.
        periods = np.array([[-2], [-1], [0], [1]])
        indices = interpolate_across_jumps(
            self.positions,
            (path_positions[:-1] + self.positions[-1] * periods).ravel(),
            (path_indices[:-1] + path_indices[-1] * periods).ravel(),
        )
        if self._landmarks:
            indices[self._landmarks] = alignment.landmark_rows
            if not {0, len(indices) - 1}.isdisjoint(self._landmarks):  # Both are one vertex.
                indices[[0, -1]] = indices[0 if 0 in self._landmarks else -1]
        return interpolate_points(points, indices % path_indices[-1])

    def _compute_flat_srv(self, points: Array) -> Array:
        srv = _core.convert_edges_to_srv(np.diff(points, axis=0)).ravel()
        return srv / (np.linalg.norm(srv) or 1) if self.comparison.ignore_scale else srv


@list_comparison_keywords
def tangent_pca(
    curves: CurvesLike,
    components: int | None = None,
    *,
    median: bool = False,
    points: int | None = None,
    start: CurveLike | None = None,
    tolerance: float = MeanParameters.tolerance,
    max_steps: int = MeanParameters.max_steps,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> PCA:
    """The PCA of curves as aligned with their mean, which :func:`mean` computes with these options.

    ``components`` defaults to all. Reconstructed curves have the position and pose of the mean.
    """
    collection = CurveCollection(curves)
    component_count = resolve_component_count(components, len(collection))
    comparison = resolve_comparison(options, collection)
    execution = ExecutionOptions(workers, progress=progress)
    parameters = MeanParameters(None, median, points, start, tolerance, max_steps)
    result = compute_mean(copy_sample(collection, comparison), comparison, execution, parameters)
    return fit_tangent_pca(result, component_count)


def fit_tangent_pca(result: Mean, component_count: int) -> PCA:
    if result._planar is not None and (space := result._comparison.space) is not None:
        pca = fit_tangent_pca(result._planar, component_count)
        return replace(pca, _chart=SphereChart(pca._chart, result.curve.points[0], space))
    # A straight part of the mean is a single edge, however much the curves vary along it.
    min_edge_count = round(sum(map(len, result.curves)) / len(result.curves))
    positions = _subdivide_edges(result.curve, min_edge_count)
    chart = TangentChart(result.curve, result._comparison, positions)
    return fit_pca(chart, chart.encode_alignments(result.alignments), component_count)


def _subdivide_edges(curve: Curve, min_edge_count: int) -> Array:
    """Fractional vertex indices that split each edge in proportion to its length."""
    lengths = compute_edge_lengths(unroll_curve(curve)[0])
    if not lengths.any():
        lengths = np.ones_like(lengths)
    return subdivide_edges(np.ceil(min_edge_count * (lengths / lengths.sum())))
