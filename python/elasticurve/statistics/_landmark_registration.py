"""Registration of functions with landmarks: each piece is registered on its own interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, override

import numpy as np

from .._api.smoothing import MAX_WIDTH
from .._base.arrays import Array, Indices
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.landmarks import Landmarks, make_landmark_error, round_landmarks
from ._denoising import smooth_functions
from ._function_inputs import check_channel_count, validate_functions
from ._functions import (
    SampledFunction,
    attach_function_landmarks,
    drop_single_channel,
    get_function_landmarks,
    normalize_times,
)
from ._model_fitter import ModelFitter, RegistrationParameters
from ._registration import Registration, WarpedSample


@dataclass(frozen=True, eq=False)
class LandmarkRegistration(Registration):
    """Each warp maps the times of the template's landmarks to those of its function's."""

    _pieces: list[Registration] = field(repr=False)

    @cached_property
    @override
    def functions(self) -> list[Curve]:
        return [
            Curve(
                drop_single_channel(each.values), each.times, landmarks=get_function_landmarks(each)
            )
            for each in self._sample.observed
        ]

    @override
    def transform(
        self, functions: CurvesLike, t: Any = None, *, workers: int | None = None
    ) -> Registration:
        sample = validate_functions(functions, t, self._shared_times)
        check_channel_count(sample[0], len(self.channel_weights), "functions[0]")
        landmarks = tuple(self.template.landmarks.tolist())
        template = attach_function_landmarks(
            SampledFunction(self.template.points, self.t), landmarks
        )
        _check_landmarks(sample, template, "the template")
        pieces = [
            fitted.transform([Curve(*each) for each in piece], workers=workers)
            for fitted, piece in zip(self._pieces, _split_sample(sample), strict=True)
        ]
        joined = _join_pieces(sample, pieces, self.t, landmarks, self.denoise)
        return replace(self, **joined.apply_warps(self.t))


def register_pieces(
    sample: list[SampledFunction],
    times: Array,
    template: SampledFunction | None,
    fitter: ModelFitter,
    parameters: RegistrationParameters,
    register_piece: Callable[[list[SampledFunction], RegistrationParameters], Registration],
) -> tuple[WarpedSample, list[Registration], Landmarks]:
    """``fitter`` has the whole functions' penalty, noise and weights, which all pieces use."""
    if parameters.max_shift is not None:
        raise make_landmark_error("max_shift=", "omit it, since the landmarks determine the shifts")
    if template is None:
        _check_landmarks(sample, sample[0], "functions[0]")
        landmarks = _locate_mean_landmarks(sample, times)
    else:
        _check_landmarks(sample, template, "template")
        landmarks = get_function_landmarks(template)
    fitter.make_initial_model(smooth_functions(sample, fitter.noise.width))
    boundaries, pieces = _get_boundaries(landmarks, len(times)), []
    for piece, (first, last) in zip(_split_sample(sample), pairwise(boundaries), strict=True):
        fraction = float((times[last] - times[first]) / (times[-1] - times[0]))
        region = slice(first, last + 1)
        piece_parameters = replace(
            parameters,
            template=None if template is None else Curve(template.values[region], times[region]),
            denoise=min(fitter.noise.width / fraction, MAX_WIDTH),
            channel_weights=fitter.channel_weights,
            penalty=fitter.penalty * fraction,
        )
        pieces.append(register_piece(piece, piece_parameters))
    return _join_pieces(sample, pieces, times, landmarks, fitter.noise.width), pieces, landmarks


def _check_landmarks(
    sample: Sequence[SampledFunction], reference: SampledFunction, reference_name: str
) -> None:
    def describe_landmarks(function: SampledFunction) -> tuple[int, bool, bool]:
        landmarks = get_function_landmarks(function)
        return len(landmarks), 0 in landmarks, len(function.times) - 1 in landmarks

    expected = describe_landmarks(reference)
    for index, actual in enumerate(map(describe_landmarks, sample)):
        if actual[0] != expected[0]:
            raise ValueError(
                f"functions[{index}] has {actual[0]} landmarks, but {reference_name} has "
                f"{expected[0]}; all the functions of a call need the same number of landmarks"
            )
        if actual != expected:
            raise ValueError(
                f"only one of functions[{index}] and {reference_name} has a landmark at its first "
                "or last sample, which no strictly increasing warp can match"
            )


def _get_boundaries(landmarks: Landmarks, sample_count: int) -> Indices:
    return np.union1d(landmarks, [0, sample_count - 1])


def _get_function_boundaries(function: SampledFunction) -> Indices:
    return _get_boundaries(get_function_landmarks(function), len(function.times))


def _get_boundary_fractions(sample: Sequence[SampledFunction]) -> Array:
    return np.array([normalize_times(f.times)[_get_function_boundaries(f)] for f in sample])


def _split_sample(sample: Sequence[SampledFunction]) -> list[list[SampledFunction]]:
    """For each piece, that piece of each function."""
    by_function = [
        [
            SampledFunction(function.values[first : last + 1], function.times[first : last + 1])
            for first, last in pairwise(_get_function_boundaries(function))
        ]
        for function in sample
    ]
    return [list(piece) for piece in zip(*by_function, strict=True)]


def _locate_mean_landmarks(sample: Sequence[SampledFunction], times: Array) -> Landmarks:
    """The distinct indices of ``times`` that are nearest to the landmarks' mean times."""
    # Sorted, so that the sums do not depend on the order of the functions.
    fractions = np.sort(_get_boundary_fractions(sample), axis=0).mean(axis=0)
    indices = np.array(round_landmarks(fractions, normalize_times(times)))
    is_landmark = np.isin(_get_function_boundaries(sample[0]), get_function_landmarks(sample[0]))
    return tuple(indices[is_landmark].tolist())


def _join_pieces(
    sample: Sequence[SampledFunction],
    pieces: Sequence[Registration],
    times: Array,
    landmarks: Landmarks,
    smoothing_width: float,
) -> WarpedSample:
    fractions, warps = _get_boundary_fractions(sample), np.ones((len(sample), len(times)))
    regions = pairwise(_get_boundaries(landmarks, len(times)))
    for k, (piece, (first, last)) in enumerate(zip(pieces, regions, strict=True)):
        start, end = fractions[:, k, None], fractions[:, k + 1, None]
        piece_warps = piece._sample.evaluate_warps(times[first : last + 1])
        warps[:, first:last] = start + (end - start) * piece_warps[:, :-1]
    denoised = smooth_functions(sample, smoothing_width)
    return WarpedSample(sample, denoised, warps, normalize_times(times))
