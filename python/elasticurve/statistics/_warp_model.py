"""The fitted template that maps functions to smooth, strictly increasing warps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import _core
from .._base.arrays import Array, Indices
from .._base.progress import ProgressCallback, offset_progress
from .._datamodel.options import ComparisonOptions
from ._denoising import WarpRegularizer, fit_warp_regularizer
from ._functions import SampledFunction, compute_function_srv, evaluate_functions
from ._path_solver import make_path_solver

# An outlier exceeds this multiple of the median distance from the template, and this distance
# relative to the norm of a typical SRV.
_OUTLIER_RATIO, _MIN_OUTLIER_DISTANCE = 3.0, 0.25


class TemplateSearch(NamedTuple):
    is_median: bool
    tolerance: float
    max_step_count: int


@dataclass(frozen=True, eq=False)
class WarpModel:
    """Values are ``(count, len(grid), channels)``, multiplied by ``channel_scales``."""

    grid: Array
    # The channel weights, over the mean total variation. The penalty is relative to that too.
    channel_scales: Array
    comparison: ComparisonOptions
    min_slope: float
    max_shift: float
    smoothing: float
    template_values: Array
    regularizer: WarpRegularizer | None = None
    # The warps whose composition centered the fitted functions' warps, one per row.
    centering: Array | None = None

    def evaluate_values(self, functions: Sequence[SampledFunction]) -> Array:
        return evaluate_functions(functions, self.grid) * self.channel_scales

    def match_functions(
        self, values: Array, workers: int, on_progress: ProgressCallback, device: str = "cpu"
    ) -> Array:
        """The warps before :meth:`finish_warps`."""
        registrar = self._make_registrar(workers, device)
        warps = registrar.compute_warps(values, self.template_values, on_progress)
        return registrar.refine_warps(warps, values, self.template_values)

    def finish_warps(self, warps: Array, workers: int) -> Array:
        if self.regularizer is not None:
            warps = self.regularizer.regularize_warps(warps)
            warps = _core.limit_slopes(warps, self.grid, self.min_slope, self.max_shift)
        return self.apply_centering(warps, workers)

    def apply_centering(self, warps: Array, workers: int) -> Array:
        if self.centering is None:
            return warps
        registrar = self._make_registrar(workers)
        return registrar.apply_centering(warps, self.centering, self.template_values)

    def fit_template(
        self,
        values: Array,
        search: TemplateSearch,
        workers: int,
        on_progress: ProgressCallback,
        device: str,
    ) -> tuple["WarpModel", Array, bool]:
        """The model with the best template, its matched warps, and whether it converged."""
        registrar = self._make_registrar(workers, device)
        best_template, converged = self.template_values, False
        best_step = registrar.step(values, best_template, search.is_median, on_progress)
        for step_count in range(1, search.max_step_count):
            template = best_step.next_template
            on_step_progress = offset_progress(step_count * len(values), on_progress)
            step = registrar.step(values, template, search.is_median, on_step_progress)
            converged = step.cost >= best_step.cost * (1 - search.tolerance)
            if step.cost < best_step.cost:
                best_template, best_step = template, step
            if converged:
                break
        warps = registrar.refine_warps(best_step.warps, values, best_template)
        return replace(self, template_values=best_template), warps, converged

    def fit_regularizer(self, warps: Array, noise: float, sample_count: float) -> "WarpModel":
        """The model, without centering, whose :meth:`finish_warps` suits these matched warps."""
        regularizer = fit_warp_regularizer(
            warps, self.grid, self.template_values, noise, sample_count
        )
        return replace(self, regularizer=regularizer, centering=None)

    def find_inliers(self, values: Array, warps: Array) -> Indices:
        """The indices of the aligned functions that are not unusually far from the template."""
        aligned = evaluate_functions([SampledFunction(row, self.grid) for row in values], warps)
        residuals = compute_function_srv(aligned) - compute_function_srv(self.template_values)
        distances = np.linalg.norm(residuals, axis=(1, 2))
        threshold = max(_OUTLIER_RATIO * float(np.median(distances)), _MIN_OUTLIER_DISTANCE)
        return np.flatnonzero(distances <= threshold)

    def fit_centering(self, warps: Array, workers: int) -> "WarpModel":
        """The model whose :meth:`apply_centering` makes the mean of these warps the identity."""
        centering = self._make_registrar(workers).center_warps(warps, self.template_values)[1]
        return replace(self, centering=centering)

    def _make_registrar(self, workers: int, device: str = "cpu") -> _core.Registrar:
        limits = self.min_slope, self.max_shift
        return _core.Registrar(
            self.grid,
            *limits,
            self.smoothing,
            self.comparison.native,
            workers,
            make_path_solver(self.comparison, device),
        )
