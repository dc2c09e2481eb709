"""The mean of curves with landmarks. Each step averages the pieces, and then closes the result."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, override

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._datamodel.alignment import Alignment, CurveInterpolator
from .._datamodel.curve import Curve, CurveArrays, copy_with_landmarks, unroll_curve
from .._datamodel.landmark_resampling import resample_between_landmarks
from .._datamodel.landmarks import allocate_edges
from .._datamodel.polylines import compute_length
from ._initial_template import orient_template
from ._mean_descent import Iterate, MeanDescent
from ._reference_frame import ReferenceFrame
from ._sample import align_to_template


class _PieceMatching(NamedTuple):
    """One piece of the template and of a curve. ``_core.MeanState`` reads it as an alignment."""

    template: CurveArrays
    curve: CurveArrays  # In the pose of the template.
    time_fraction: float  # Of the curve.
    path: Array
    rotation: Array
    reversed: bool = False
    distance: float = 0.0


@dataclass(frozen=True, eq=False)
class _LandmarkState:
    search: "LandmarkMeanSearch"
    template: Curve
    alignments: list[Alignment]

    @property
    def distances(self) -> Array:
        return np.array([alignment.distance for alignment in self.alignments])


class LandmarkDescent(MeanDescent):
    """Aligns every curve fully in each step, since landmarks leave little to search."""

    @override
    def run_step(self, current: Iterate, split_edges: bool, force_move: bool = False) -> Iterate:
        self.step_count += 1
        state: Any = current.state
        weights = self._compute_update_weights(current.distances, force_move)
        template = state.search.average_curves(state, weights, split_edges)
        if self.on_progress:
            self.on_progress(self.step_count * len(self.weights))
        return current if template is None else state.search.evaluate_template(template)


class LandmarkMeanSearch:
    """The counterpart of ``MeanSearch``, for a :class:`LandmarkDescent`."""

    template: Curve
    alignments: list[Alignment]

    def __init__(self, descent: MeanDescent, curves: list[Curve], frame: ReferenceFrame) -> None:
        self._descent, self._curves, self._frame = descent, curves, frame
        self._comparison = descent.comparison
        self._units = [*map(self._compute_unit, curves)]
        self.history: list[float] = []

    def run_descents(self, start: Curve) -> bool:
        """Returns whether it converged."""
        descent = self._descent
        current = self._start_from(start)
        if descent.is_median and current.objective > 0:
            current = descent.run_step(current, split_edges=True, force_move=True)
        current, converged = descent.iterate_to_convergence(current)
        self._keep_if_better(current)
        if descent.is_median:  # Weiszfeld's method is slow if the median is one of the curves.
            nearest = self._curves[int(np.argmin(current.distances))]
            self._start_from(orient_template(nearest, self._curves, self._comparison))
        return converged

    def evaluate_template(self, template: Curve) -> Iterate:
        workers, device = self._descent.workers, self._descent.device
        alignments = align_to_template(template, self._curves, self._comparison, workers, device)
        state: Any = _LandmarkState(self, template, alignments)
        return self._descent.evaluate_state(state)

    def average_curves(
        self, state: _LandmarkState, weights: Array, split_edges: bool
    ) -> Curve | None:
        """The next template, or None if it has no length and scale is ignored."""
        template_unit, closed = self._compute_unit(state.template), self._comparison.closed
        matchings = [
            _split_alignment(alignment, template_unit, unit)
            for alignment, unit in zip(state.alignments, self._units, strict=True)
        ]
        pieces = list(zip(*matchings, strict=True))
        # A piece is empty if every curve has its landmark at that end.
        sizes = np.array([sum(each.path[-1, 1] for each in piece) for piece in pieces])
        is_used = sizes > 0
        if (max_edge_count := self._descent.max_edge_count) < is_used.sum():
            raise ValueError(
                f"points must be at least {is_used.sum() + 1} to keep the landmarks, "
                f"got {max_edge_count + 1}"
            )
        counts = np.zeros(len(pieces), np.int64)
        counts[is_used] = allocate_edges(sizes[is_used], max_edge_count)
        piece_edges = [
            self._average_piece(piece, weights, count, split_edges)
            for piece, count in zip(pieces, counts.tolist(), strict=True)
        ]
        edges = np.concatenate(piece_edges)
        if self._comparison.ignore_scale and not edges[:, :-1].any():
            return None
        if closed:
            edges[:, :-1] = _close_edges(edges[:, :-1])
        polyline = np.r_[np.zeros_like(edges[:1]), np.cumsum(edges, axis=0)]
        if closed:
            polyline[-1, :-1] = 0
        boundaries = np.cumsum([0, *map(len, piece_edges)])
        ranks = np.argsort(np.argsort(state.alignments[0].landmark_rows))
        return copy_with_landmarks(
            self._frame.make_curve(polyline), boundaries[ranks + (not closed)]
        )

    def _average_piece(
        self, piece: tuple[_PieceMatching, ...], weights: Array, max_count: int, split_edges: bool
    ) -> Array:
        """At most ``max_count`` edges, with their durations in the last column."""
        if max_count == 0:
            return np.empty((0, self._curves[0].dim + 1))
        weights, comparison = weights / weights.sum(), self._comparison
        duration = float(weights @ np.sqrt([each.time_fraction for each in piece])) ** 2
        options = replace(
            comparison, closed=False, ignore=frozenset(), penalty=comparison.penalty * duration
        ).native
        matchings: Any = piece
        state = _core.MeanState(
            piece[0].template, [each.curve for each in piece], matchings, options
        )
        workers = self._descent.workers
        updated = _core.step_mean(state, weights, max_count, split_edges, 0, options, workers, None)
        assert updated is not None  # It is None only if scale is ignored.
        edges = np.diff(updated.template_polyline, axis=0)
        edges[:, -1] *= duration
        return edges

    def _start_from(self, curve: Curve) -> Iterate:
        if len(curve) > (max_point_count := self._descent.max_edge_count + 1):
            curve = resample_between_landmarks(
                curve, max_point_count - curve.closed, curve.dim == 1, keeps_times=True
            )
        template = copy_with_landmarks(self._frame.transform_curve(curve), curve.landmarks)
        self._keep_if_better(current := self.evaluate_template(template))
        return current

    def _keep_if_better(self, candidate: Iterate) -> None:
        if not self.history or candidate.objective < self.history[-1]:
            state: Any = candidate.state
            self.template, self.alignments = state.template, state.alignments
            self.history.append(candidate.objective)

    def _compute_unit(self, curve: Curve) -> float:
        return compute_length(unroll_curve(curve)[0]) if self._comparison.ignore_scale else 1.0


def _split_alignment(
    alignment: Alignment, template_unit: float, unit: float
) -> list[_PieceMatching]:
    """One matching for each piece, in the order of the path."""
    path, a, b = alignment.path, alignment._a, alignment._b
    rows = [*([] if alignment.closed else [0]), *np.sort(alignment.landmark_rows), len(path) - 1]
    identity, matchings = np.eye(len(alignment.rotation)), []
    for first_row, last_row in pairwise(rows):
        start, end = np.round(path[[first_row, last_row]])
        indices_a, indices_b = (np.arange(i, j + 1) for i, j in zip(start, end, strict=True))
        if alignment.reversed:
            indices_b = b.point_count - 1 - indices_b
        points, times = _extract_piece(b, indices_b, unit)
        matchings.append(
            _PieceMatching(
                _extract_piece(a, indices_a, template_unit),
                (points @ alignment.rotation.T, times),
                0.0 if times is None else times[-1] / b.period,
                np.clip(path[first_row : last_row + 1] - start, 0, end - start),
                identity,
            )
        )
    return matchings


def _extract_piece(curve: CurveInterpolator, indices: Array, unit: float) -> CurveArrays:
    """A single point becomes an edge of zero length, without times."""
    points, times = curve.interpolate_points(indices) / unit, curve.interpolate_times(indices)
    if len(indices) == 1:
        return np.repeat(points, 2, axis=0), None
    return points, np.abs(times - times[0])


def _close_edges(edges: Array) -> Array:
    srv = _core.convert_edges_to_srv(np.ascontiguousarray(edges))
    closed = _core.project_to_closed(srv)
    # The optimal scale of the closed shape is that of the orthogonal projection onto it.
    scale = np.vdot(srv, closed) / (np.vdot(closed, closed) or 1)
    return _core.convert_srv_to_edges(scale * closed)
