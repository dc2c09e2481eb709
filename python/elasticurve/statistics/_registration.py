"""The result of a registration, and the alignment of new functions with its template."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Array
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.landmarks import make_landmark_error
from .._datamodel.options import ExecutionOptions
from .._datamodel.polylines import as_rows
from ._denoising import smooth_functions
from ._function_inputs import check_channel_count, validate_functions
from ._functions import (
    SampledFunction,
    as_channels,
    compute_function_srv,
    compute_warp_srv,
    drop_single_channel,
    evaluate_functions,
    get_function_landmarks,
    has_missing_samples,
    normalize_times,
)
from ._missing_samples import (
    bridge_warps,
    find_imputed_values,
    impute_from_template,
    interpolate_gaps,
)
from ._warp_model import WarpModel

# Each round aligns the functions, smooths the warps with one of these widths, and fills the gaps
# from the template under them. Early matches are distorted by the gaps, so the widths decrease.
BRIDGE_WIDTHS = (0.15, 0.1, 0.07, 0.05, 0.04)


@dataclass(frozen=True, eq=False)
class WarpedSample:
    """Functions with their warps, which are on ``grid`` and scaled to [0, 1]."""

    observed: Sequence[SampledFunction]
    denoised: Sequence[SampledFunction]  # Without missing samples.
    warps: Array
    grid: Array

    def reorder_functions(self, indices: Sequence[int]) -> "WarpedSample":
        observed, denoised = (
            [group[k] for k in indices] for group in (self.observed, self.denoised)
        )
        return WarpedSample(observed, denoised, self.warps[indices], self.grid)

    @cached_property
    def filled(self) -> Sequence[SampledFunction]:
        """The observed samples, and the imputed ones in the gaps."""
        if not has_missing_samples(self.observed):
            return self.observed
        return [
            SampledFunction(np.where(np.isnan(values), denoised.values, values), times)
            for (values, times), denoised in zip(self.observed, self.denoised, strict=True)
        ]

    def evaluate_warps(self, times: Array) -> Array:
        return _core.interpolate_warps(self.warps, self.grid, normalize_times(times))

    def apply_warps(self, times: Array) -> dict[str, Any]:
        """The fields of a Registration that depend on the functions."""
        fractions = self.evaluate_warps(times)
        start, end = np.array([(own[0], own[-1]) for _, own in self.observed]).T[..., None]
        warps = start + fractions * (end - start)
        warps[:, -1:] = end
        aligned = drop_single_channel(evaluate_functions(self.filled, fractions))
        return {"aligned": aligned, "warps": warps, "_sample": self}


@dataclass(frozen=True, eq=False)
class Registration:
    """Functions aligned with a template.

    Attributes:
        t: The times of the results: those of a given template, else the input grid if it is common
            to all, else a pooled grid.
        aligned: ``(count, len(t))``, or ``(count, len(t), channels)`` for several channels;
            function k at the times ``warps[k]``. Missing samples are imputed.
        warps: ``(count, len(t))`` strictly increasing times, in each function's own units.
        template: The pointwise mean or median of ``aligned``, unless a template was given.
        penalty: The penalty that was used.
        denoise: The width with which the functions were smoothed for matching; 0 for none.
        channel_weights: The factor of each channel in the matching and in ``amplitude_variance``.
        converged: False if ``max_steps`` was reached while the cost was still decreasing.
    """

    template: Curve
    penalty: float
    denoise: float
    converged: bool
    channel_weights: Array = field(repr=False)
    t: Array = field(repr=False)
    aligned: Array = field(repr=False)
    warps: Array = field(repr=False)
    _sample: WarpedSample = field(repr=False)
    _model: WarpModel = field(repr=False)
    _shared_times: Array | None = field(repr=False)

    @cached_property
    def functions(self) -> list[Curve]:
        """The input functions, with their times. Missing samples are imputed."""
        return [Curve(drop_single_channel(values), times) for values, times in self._sample.filled]

    @property
    def imputed(self) -> NDArray[np.bool_]:
        """Whether each value of ``aligned`` comes from a missing sample."""
        mask = find_imputed_values(self._sample.observed, self.unit_warps)
        return mask.reshape(self.aligned.shape)

    @property
    def unit_warps(self) -> Array:
        """The warps, with each function's time scaled to [0, 1]."""
        return normalize_times(self.warps)

    @property
    def amplitude_variance(self) -> float:
        """The mean squared distance between the SRVs of the aligned functions and the template."""
        aligned, template = (
            compute_function_srv(values * self.channel_weights)
            for values in (as_channels(self.aligned), as_rows(self.template.points))
        )
        return float(np.square(aligned - template).sum() / len(aligned))

    @property
    def phase_variance(self) -> float:
        """The mean squared Fisher-Rao distance of the warps from the identity."""
        identity_srv = compute_warp_srv(normalize_times(self.t))
        chords = np.linalg.norm(compute_warp_srv(self.unit_warps) - identity_srv, axis=1)
        return float(np.mean((2 * np.arcsin(chords / 2)) ** 2))

    def transform(
        self, functions: CurvesLike, t: Any = None, *, workers: int | None = None
    ) -> "Registration":
        """New functions aligned with this template, independently of each other.

        A function without times takes the fitted functions' shared grid, if the lengths are equal.
        """
        observed, model = validate_functions(functions, t, self._shared_times), self._model
        check_channel_count(observed[0], len(self.channel_weights), "functions[0]")
        if any(map(get_function_landmarks, observed)):
            raise make_landmark_error("a registration that was fitted without landmarks")
        thread_count = ExecutionOptions(workers).thread_count

        def compute_warps(filled: Sequence[SampledFunction], _: int) -> Array:
            warps = model.match_functions(model.evaluate_values(filled), thread_count, None)
            return model.finish_warps(warps, thread_count)

        template = SampledFunction(as_rows(self.template.points), self.t)
        template_values = evaluate_functions(smooth_functions([template], self.denoise), model.grid)
        sample = align_and_impute(
            observed, self.denoise, model.grid, compute_warps, template_values[0]
        )
        return replace(self, **sample.apply_warps(self.t))


def align_and_impute(
    observed: Sequence[SampledFunction],
    width: float,
    grid: Array,
    compute_warps: Callable[[Sequence[SampledFunction], int], Array],
    template: Array | None,
) -> WarpedSample:
    """Alternates ``compute_warps(denoised functions, round index)`` with imputation.

    Gaps are filled from ``template``, which is on ``grid``, or else from the aligned functions.
    """
    denoised = smooth_functions(observed, width)
    filled = interpolate_gaps(denoised)
    if not has_missing_samples(observed):
        return WarpedSample(observed, filled, compute_warps(filled, 0), grid)
    for round_index, bridge_width in enumerate(BRIDGE_WIDTHS):
        warps, source = compute_warps(filled, round_index), template
        if source is None:
            source = evaluate_functions(filled, warps).mean(axis=0)
        bridged = bridge_warps(observed, source, warps, grid, bridge_width)
        filled = impute_from_template(denoised, source, bridged, grid)
    return WarpedSample(observed, filled, compute_warps(filled, len(BRIDGE_WIDTHS)), grid)
