"""Group registration of functions."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._api.smoothing import Width
from .._base.arrays import Array, Indices
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurveLike, CurvesLike
from .._datamodel.landmarks import reject_device
from .._datamodel.methods import Method
from .._datamodel.options import ExecutionOptions
from ._function_inputs import check_channel_count, validate_functions, validate_template
from ._functions import (
    SampledFunction,
    compute_pooled_times,
    evaluate_functions,
    find_shared_times,
    get_function_landmarks,
    make_solver_grid,
)
from ._landmark_registration import LandmarkRegistration, register_pieces
from ._missing_samples import interpolate_gaps
from ._model_fitter import ModelFitter, RegistrationParameters
from ._registration import Registration
from ._sample import warn_not_converged


def register(
    functions: CurvesLike,
    t: Any = None,
    *,
    template: CurveLike | None = None,
    median: bool = False,
    denoise: Width | bool | None = "auto",
    channel_weights: ArrayLike | Literal["auto"] | None = "auto",
    penalty: float | None = None,
    least_slope: float = RegistrationParameters.least_slope,
    max_shift: float | None = None,
    smoothing: float = RegistrationParameters.smoothing,
    method: Method = RegistrationParameters.method,
    tolerance: float = RegistrationParameters.tolerance,
    max_steps: int = RegistrationParameters.max_steps,
    workers: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
) -> Registration:
    """Aligns functions with their mean, by smooth warps whose mean is the identity.

    Args:
        functions: Open curves, or an array of shape ``(count, n)`` or ``(count, n, channels)``.
            All the channels of a function share its warp. NaN and masked samples are missing.
        t: One increasing grid for all, or one for each function; by default, the Curves' own.
        template: Align with this function instead of the mean. The warps are then not centered.
        median: Align with the median, which resists outliers.
        denoise: The functions are smoothed with this width, as in :func:`smooth`, for matching
            only. "auto" estimates it from the noise, and 0 matches the functions as given.
        channel_weights: One factor per channel. "auto" makes their total variations equal.
        penalty: As in :func:`distance`; by default, 0.05 times the mean total variation.
        least_slope: The warps' slopes lie between this and its inverse.
        max_shift: The largest distance of a warp from the identity, as a fraction of the time span.
        smoothing: Multiplies the width over which warps are smoothed; 0 disables smoothing.
        method: As in :func:`align`.
        tolerance: Stop when a step lowers the cost by a smaller fraction than this.
        max_steps: Stop after this many steps, and warn.
        device: Where the functions are matched with each template, such as "cuda".
    """
    parameters = RegistrationParameters(
        template=template,
        median=median,
        denoise=denoise,
        channel_weights=channel_weights,
        penalty=penalty,
        least_slope=least_slope,
        max_shift=max_shift,
        smoothing=smoothing,
        method=method,
        tolerance=tolerance,
        max_steps=max_steps,
    )
    execution = ExecutionOptions(workers, device, progress)
    return compute_registration(validate_functions(functions, t), execution, parameters)


def compute_registration(
    sample: list[SampledFunction], execution: ExecutionOptions, parameters: RegistrationParameters
) -> Registration:
    """:func:`register`, for a ``sample`` from ``validate_functions``."""
    shared_times = find_shared_times(sample)
    times = compute_pooled_times(sample) if shared_times is None else shared_times
    template = None
    if parameters.template is not None:
        template = validate_template(parameters.template, times)
        check_channel_count(template, sample[0].values.shape[1], "template")
        times = template.times
    grid = make_solver_grid(times)
    values = evaluate_functions(interpolate_gaps(sample), grid)
    order = _sort_rows(values.reshape(len(values), -1))  # No sum then depends on the input order.
    ordered = [sample[k] for k in order]

    fitter = ModelFitter(ordered, values[order], grid, template, parameters, execution)
    result_type: type[Registration] = Registration
    landmarks = None
    if any(map(get_function_landmarks, [template, *sample])):
        reject_device(execution.device)
        warped, pieces, landmarks = register_pieces(
            sample,
            times,
            template,
            fitter,
            parameters,
            lambda piece, own_parameters: compute_registration(piece, execution, own_parameters),
        )
        fitter.model, fitter.converged = pieces[0]._model, all(each.converged for each in pieces)
        result_type, fields = LandmarkRegistration, {**warped.apply_warps(times), "_pieces": pieces}
    else:
        warped = fitter.align_functions()
        if not fitter.converged:
            warn_not_converged("template", parameters.max_steps)
        fields = warped.reorder_functions(np.argsort(order).tolist()).apply_warps(times)
    if template is None:
        aligned = fields["aligned"][order]
        center = np.median(aligned, axis=0) if parameters.median else aligned.mean(axis=0)
    else:
        center = template.values.reshape(fields["aligned"].shape[1:])
    return result_type(
        template=Curve(center, times, landmarks=landmarks),
        penalty=fitter.penalty,
        denoise=fitter.noise.width,
        converged=fitter.converged,
        channel_weights=fitter.channel_weights,
        t=times,
        _model=fitter.model,
        _shared_times=shared_times,
        **fields,
    )


def _sort_rows(values: Array) -> Indices:
    """The row indices in lexicographic order, last column first. That column usually suffices."""
    order = np.argsort(values[:, -1])
    return order if np.diff(values[order, -1]).all() else np.lexsort(values.T)
