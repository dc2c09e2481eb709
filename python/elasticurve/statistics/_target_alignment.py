"""Warps training targets onto the predictions of a model."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._datamodel.options import ExecutionOptions
from ._denoising import smooth_functions
from ._functions import SampledFunction, evaluate_functions, make_solver_grid, normalize_times
from ._missing_samples import interpolate_gaps
from ._model_fitter import ModelFitter, RegistrationParameters


def warp_targets(
    predictions: list[SampledFunction],
    targets: list[SampledFunction],
    parameters: RegistrationParameters,
    centers_warps: bool,
) -> Array:
    """Each target, at the times that match those of its prediction. The predictions share a grid.

    The weights, the noise and the default penalty are those of the targets alone, so that they do
    not change as the model learns.
    """
    times, targets = predictions[0].times, list(interpolate_gaps(targets))
    grid = make_solver_grid(times)
    values = evaluate_functions(targets, grid)
    fitter = ModelFitter(targets, values, grid, None, parameters, ExecutionOptions(1))
    denoised = smooth_functions(targets, fitter.noise.width)
    model = fitter.make_initial_model(denoised)
    templates = model.evaluate_values(smooth_functions(predictions, fitter.noise.width))
    warps = np.concatenate(
        [
            replace(model, template_values=template).match_functions(target[None], 1, None)
            for template, target in zip(templates, model.evaluate_values(denoised), strict=True)
        ]
    )
    if centers_warps:
        warps = model.fit_centering(warps, 1).apply_centering(warps, 1)
    return evaluate_functions(targets, _core.interpolate_warps(warps, grid, normalize_times(times)))
