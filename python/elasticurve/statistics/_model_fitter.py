"""Fits the channel weights, the noise level and the warp model of a registration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .._api.smoothing import Width, validate_width
from .._base.arrays import Array
from .._base.progress import ProgressCallback, offset_progress, track_progress
from .._base.validation import validate_bool, validate_float
from .._datamodel.inputs import CurveLike
from .._datamodel.methods import DP, Method
from .._datamodel.options import ComparisonOptions, ExecutionOptions
from ._channel_weights import resolve_channel_weights
from ._denoising import estimate_noise, smooth_functions
from ._functions import (
    SampledFunction,
    compute_function_srv,
    compute_mean_length,
    evaluate_functions,
    has_missing_samples,
)
from ._registration import BRIDGE_WIDTHS, WarpedSample, align_and_impute
from ._sample import validate_stopping_criteria
from ._warp_model import TemplateSearch, WarpModel

# The default penalty, relative to the mean total variation. On the Berkeley growth velocities,
# without smoothing, it gives a smaller amplitude variance than 0 or 0.01.
_RELATIVE_PENALTY = 0.05
# A greater penalty gives identity warps too.
_MAX_RELATIVE_PENALTY = 1e30


@dataclass(frozen=True, eq=False)
class RegistrationParameters:
    """The arguments of :func:`register` that are not execution options."""

    template: CurveLike | None = None
    median: bool = False
    denoise: Width | bool | None = "auto"
    channel_weights: ArrayLike | Literal["auto"] | None = "auto"
    penalty: float | None = None
    least_slope: float = 0.1
    max_shift: float | None = None
    smoothing: float = 1.0
    method: Method = "dp"
    tolerance: float = 1e-3
    max_steps: int = 50


class ModelFitter:
    model: WarpModel
    penalty: float

    def __init__(
        self,
        sample: list[SampledFunction],
        values: Array,
        grid: Array,
        template: SampledFunction | None,
        parameters: RegistrationParameters,
        execution: ExecutionOptions,
    ) -> None:
        """``values`` are those of ``sample`` on ``grid``."""
        self._sample, self._grid, self._execution = sample, grid, execution
        self._limits = _validate_limits(parameters)
        self._has_penalty = parameters.penalty is not None
        self._comparison = ComparisonOptions.from_keywords(
            {
                "method": parameters.method,
                "penalty": parameters.penalty if self._has_penalty else 0,
            },
            closed=False,
        )
        if isinstance(method := self._comparison.method, DP) and method.band is not None:
            min_slope, max_shift, smoothing = self._limits
            offset = math.ceil(method.band * (len(grid) - 1))
            max_shift = min(max_shift, float((grid[offset:] - grid[:-offset]).max()))
            self._limits = min_slope, max_shift, smoothing
        self._search = TemplateSearch(
            validate_bool(parameters.median, "median"),
            *validate_stopping_criteria(parameters.tolerance, parameters.max_steps),
        )
        if template is not None and self._search.is_median:
            raise ValueError("median= selects how a template is estimated, so omit it or template=")
        self.channel_weights = resolve_channel_weights(parameters.channel_weights, values)
        self.noise = estimate_noise(
            sample, self.channel_weights, _parse_denoise(parameters.denoise)
        )
        self._template = None
        if template is not None:
            smoothed = smooth_functions([template], self.noise.width)
            self._template = evaluate_functions(smoothed, grid)[0]
        self.converged = True

    def align_functions(self) -> WarpedSample:
        step_count = self._search.max_step_count if self._template is None else 1
        pair_count = step_count * len(self._sample)
        round_count = len(BRIDGE_WIDTHS) + 1 if has_missing_samples(self._sample) else 1
        with track_progress(round_count * pair_count, self._execution.progress) as on_progress:

            def compute_warps(functions: Sequence[SampledFunction], round_index: int) -> Array:
                if round_index == 0:
                    self.model = self.make_initial_model(functions)
                on_round_progress = offset_progress(round_index * pair_count, on_progress)
                return self._fit_model(self.model.evaluate_values(functions), on_round_progress)

            return align_and_impute(
                self._sample, self.noise.width, self._grid, compute_warps, self._template
            )

    def make_initial_model(self, functions: Sequence[SampledFunction]) -> WarpModel:
        """Also sets ``penalty``. ``functions`` are denoised, and have no missing samples."""
        values = evaluate_functions(functions, self._grid)
        length = compute_mean_length(values * self.channel_weights)
        self.penalty = self._comparison.penalty if self._has_penalty else _RELATIVE_PENALTY * length
        self._unit = length or 1.0
        scales = self.channel_weights / self._unit
        penalty = min(self.penalty / self._unit, _MAX_RELATIVE_PENALTY)
        template = self._template
        if template is None:
            template = values[_find_nearest_to_mean(values * scales)]
        comparison = replace(self._comparison, penalty=penalty)
        return WarpModel(self._grid, scales, comparison, *self._limits, template * scales)

    def _fit_model(self, values: Array, on_progress: ProgressCallback) -> Array:
        model, workers = self.model, self._execution.thread_count
        if estimates_template := self._template is None:
            model, warps, self.converged = model.fit_template(
                values, self._search, workers, on_progress, self._execution.device
            )
        else:
            warps = model.match_functions(values, workers, on_progress, self._execution.device)
        sample_count = sum(len(times) for _, times in self._sample) / len(self._sample)
        noise = self.noise.standard_deviation / self._unit
        self.model = model.fit_regularizer(warps, noise, sample_count)
        warps = self.model.finish_warps(warps, workers)
        if estimates_template:
            # An outlier's warp is arbitrary, and would shift the time of a median.
            rows = model.find_inliers(values, warps) if self._search.is_median else slice(None)
            self.model = self.model.fit_centering(warps[rows], workers)
        return self.model.apply_centering(warps, workers)


def _validate_limits(parameters: RegistrationParameters) -> tuple[float, float, float]:
    """The minimum slope, the maximum shift and the smoothing factor of the warps."""
    min_slope = validate_float(parameters.least_slope, "least_slope")
    if not 1e-3 <= min_slope <= 1:
        raise ValueError(f"least_slope must be in [0.001, 1], got {min_slope}")
    max_shift = 1.0 if parameters.max_shift is None else parameters.max_shift
    if not 0 <= validate_float(max_shift, "max_shift") <= 1:
        raise ValueError(
            f"max_shift= must be a fraction of the time span in [0, 1], got {max_shift}"
        )
    if not 0 <= (smoothing := validate_float(parameters.smoothing, "smoothing")) <= 100:
        raise ValueError(f"smoothing must be in [0, 100], got {smoothing}")
    return min_slope, float(max_shift), smoothing


def _parse_denoise(denoise: Width | bool | None) -> Width:
    if denoise is None or isinstance(denoise, bool | np.bool_):
        return "auto" if denoise else 0.0
    return validate_width(denoise, "denoise")


def _find_nearest_to_mean(values: Array) -> int:
    """The index of the function whose SRV is nearest to the mean SRV."""
    srvs = compute_function_srv(values)
    return int(np.argmin(np.square(srvs - srvs.mean(axis=0)).sum(axis=(1, 2))))
