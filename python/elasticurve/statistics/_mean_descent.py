"""Local minimization of the weighted sum of distances, or squared distances, from a template."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.progress import ProgressCallback
from .._datamodel.options import ComparisonOptions
from ._path_solver import make_path_solver
from ._sample import compute_geodesic_lengths

# The fraction of a period by which the cut of closed curves advances in each step. The golden
# section spreads the cuts evenly.
_CUT_INCREMENT = 0.382
# In Weiszfeld's weights, distances are at least this fraction of the largest one.
_MIN_RELATIVE_DISTANCE = 1e-12


class Iterate(NamedTuple):
    state: _core.MeanState  # The template, and each curve's matching with it.
    distances: Array  # Geodesic lengths.
    objective: float


@dataclass
class MeanDescent:
    """Alternates between the optimal template and the optimal matchings near the current ones."""

    comparison: ComparisonOptions
    weights: Array  # They sum to 1.
    is_median: bool
    max_edge_count: int
    tolerance: float
    max_step_count: int
    workers: int
    device: str
    on_progress: ProgressCallback
    step_count: int = 0

    def evaluate_state(self, state: _core.MeanState) -> Iterate:
        distances = compute_geodesic_lengths(state.distances, self.comparison)
        costs = distances if self.is_median else distances**2
        return Iterate(state, distances, float(self.weights @ costs))

    def iterate_to_convergence(self, current: Iterate) -> tuple[Iterate, bool]:
        """The best iterate, and whether it converged within ``max_step_count`` steps."""
        # Splitting relocates vertices, but the simplification after it may raise the objective.
        for split_edges in (True, False):
            while current.objective > 0:
                if self.step_count == self.max_step_count:
                    return current, False
                previous, candidate = current, self.run_step(current, split_edges)
                current = candidate if candidate.objective < previous.objective else previous
                if not self.exceeds_tolerance(previous.objective - current.objective, current):
                    break
        return current, True

    def exceeds_tolerance(self, decrease: float, current: Iterate) -> bool:
        # One outlier could dominate a median's objective, so its scale is the median distance.
        scale = np.median(current.distances) if self.is_median else current.objective
        return bool(decrease > self.tolerance * scale)

    def run_step(self, current: Iterate, split_edges: bool, force_move: bool = False) -> Iterate:
        """``force_move`` moves a median off a curve that it equals, even if the objective rises."""
        self.step_count += 1
        state = _core.step_mean(
            current.state,
            self._compute_update_weights(current.distances, force_move),
            self.max_edge_count,
            split_edges,
            self.step_count * _CUT_INCREMENT % 1,
            self.comparison.native,
            self.workers,
            make_path_solver(self.comparison, self.device),
        )
        if state is None:  # The template has zero length, and scale is ignored.
            return current
        if self.on_progress:
            self.on_progress(self.step_count * len(self.weights))
        return self.evaluate_state(state)

    def _compute_update_weights(self, distances: Array, force_move: bool) -> Array:
        """Each curve's weight in the next average."""
        weights = self.weights
        if self.is_median:
            min_distance = _MIN_RELATIVE_DISTANCE * distances.max()
            if force_move:
                min_distance = distances[distances > min_distance].min()
            weights = weights * (min_distance / np.maximum(distances, min_distance))
            weights /= weights.sum()
        if self.comparison.ignore_scale:
            # The sphere's log map is the projection onto the tangent space, over sinc(angle).
            weights = weights / np.sinc(distances / np.sqrt(1 + self.comparison.penalty) / np.pi)
        return weights
