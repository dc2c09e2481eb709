"""PCA of registered functions: of their amplitude, of their phase, or of both."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, override

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.validation import validate_float, validate_result
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.landmarks import Landmarks, get_landmarks, round_landmarks
from .._datamodel.polylines import interpolate_points
from ._functions import (
    as_channels,
    compute_function_srv,
    compute_mean_length,
    compute_time_average,
    compute_warp_srv,
    drop_single_channel,
    evaluate_functions,
    normalize_times,
)
from ._pca import PCA, fit_pca, resolve_component_count
from ._registration import Registration

# The weight of the aligned values among the features. Its square bounds their effect on the scores,
# and its inverse multiplies the rounding error of a reconstruction.
_VALUE_WEIGHT = 2.0**-18


@dataclass(frozen=True, eq=False)
class FunctionChart(ABC):
    registration: Registration

    def encode_curves(self, curves: CurvesLike, t: Any, workers: int | None) -> Array:
        return self.encode_registration(self.registration.transform(curves, t, workers=workers))

    @abstractmethod
    def encode_registration(self, registration: Registration) -> Array: ...

    def decode_vector(self, vector: Array) -> Curve:
        values = drop_single_channel(self.decode_values(vector))
        return Curve(values, self.registration.t, landmarks=self._decode_landmarks(vector))

    def _decode_landmarks(self, vector: Array) -> Landmarks:
        return get_landmarks(self.registration.template._arrays)

    @abstractmethod
    def decode_values(self, vector: Array) -> Array:
        """``(len(t), channels)``."""

    @cached_property
    def srv_scale(self) -> float:
        """The root mean square of the norms of the aligned functions' SRVs, or 1 if that is 0."""
        return float(np.sqrt(compute_mean_length(_align_denoised(self.registration)))) or 1


def _align_denoised(registration: Registration) -> Array:
    """The functions as they were matched: denoised, weighted and aligned."""
    aligned = evaluate_functions(registration._sample.denoised, registration.unit_warps)
    return aligned * registration.channel_weights


class _AmplitudeChart(FunctionChart):
    """The SRV of an aligned function, its time average, and with a negligible weight its values.

    Integrating a mean or truncated SRV would drift, since the square of a mean is less than the
    mean of the squares. The values' part of each axis is instead their regression on the scores.
    """

    @cached_property
    def value_units(self) -> tuple[Array, Array]:
        """The origin of the values, and for each channel the value of one unit of a feature."""
        aligned = as_channels(self.registration.aligned)
        origin = aligned.mean(axis=0)
        extents = np.maximum(np.ptp(origin, axis=0), np.abs(aligned - origin).max(axis=(0, 1)))
        units = np.where(extents > 0, extents, self.srv_scale**2) / self.srv_scale
        return origin, units * (np.sqrt(origin.size) / _VALUE_WEIGHT)

    @override
    def encode_registration(self, registration: Registration) -> Array:
        aligned, (origin, units) = _align_denoised(registration), self.value_units
        features = (
            compute_function_srv(aligned),
            compute_time_average(aligned, registration.t) / self.srv_scale,
            (as_channels(registration.aligned) - origin) / units,
        )
        return np.hstack([block.reshape(len(aligned), -1) for block in features])

    @override
    def decode_values(self, vector: Array) -> Array:
        origin, units = self.value_units
        return origin + vector[-origin.size :].reshape(origin.shape) * units


class _PhaseChart(FunctionChart):
    """The SRV of a warp lies on the unit sphere. This is the tangent space at the identity."""

    @cached_property
    def identity_srv(self) -> Array:
        return compute_warp_srv(normalize_times(self.registration.t))

    @override
    def encode_registration(self, registration: Registration) -> Array:
        srvs = compute_warp_srv(registration.unit_warps)
        return _core.compute_sphere_log(self.identity_srv, srvs)

    @override
    def decode_values(self, vector: Array) -> Array:
        srv, t = _core.compute_sphere_exp(self.identity_srv, vector), self.registration.t
        times = np.cumulative_sum(srv**2, include_initial=True)
        return _core.make_strictly_increasing(times, t[0], t[-1])[:, None]


@dataclass(frozen=True, eq=False)
class _JointChart(FunctionChart):
    phase_weight: float

    @cached_property
    def subcharts(self) -> tuple[_AmplitudeChart, _PhaseChart]:
        return _AmplitudeChart(self.registration), _PhaseChart(self.registration)

    @override
    def encode_registration(self, registration: Registration) -> Array:
        amplitude, phase = (chart.encode_registration(registration) for chart in self.subcharts)
        return np.column_stack([amplitude, self.phase_weight * self.srv_scale * phase])

    @override
    def decode_values(self, vector: Array) -> Array:
        t = self.registration.t
        aligned = self.subcharts[0].decode_values(vector[: 1 - len(t)])
        return interpolate_points(aligned, t, self._decode_warp(vector))

    @override
    def _decode_landmarks(self, vector: Array) -> Landmarks:
        if not (landmarks := super()._decode_landmarks(vector)):
            return landmarks
        return round_landmarks(self._decode_warp(vector)[list(landmarks)], self.registration.t)

    def _decode_warp(self, vector: Array) -> Array:
        phase = vector[1 - len(self.registration.t) :] / (self.phase_weight * self.srv_scale)
        return self.subcharts[1].decode_values(phase)[:, 0]


def amplitude_pca(registration: Registration, components: int | None = None) -> PCA:
    """The PCA of the aligned functions' SRVs and time averages. It reconstructs aligned ones."""
    return _fit_function_pca(_AmplitudeChart(registration), components)


def phase_pca(registration: Registration, components: int | None = None) -> PCA:
    """The PCA of the warps. It reconstructs warps, over the span of ``registration.t``."""
    return _fit_function_pca(_PhaseChart(registration), components)


def joint_pca(
    registration: Registration, components: int | None = None, phase_weight: float = 1.0
) -> PCA:
    """The PCA of amplitude and phase together. It reconstructs unaligned functions.

    At ``phase_weight=1``, a warp is weighted by how far it moves the SRV of a linear function with
    the functions' mean total variation, so that the result does not depend on their units.
    """
    if not 0 < validate_float(phase_weight, "phase_weight") < np.inf:
        raise ValueError(f"phase_weight must be finite and above 0, got {phase_weight}")
    return _fit_function_pca(_JointChart(registration, phase_weight), components)


def _fit_function_pca(chart: FunctionChart, components: int | None) -> PCA:
    registration = validate_result("register(functions)", chart.registration, Registration)
    component_count = resolve_component_count(components, len(registration.aligned))
    return fit_pca(chart, chart.encode_registration(registration), component_count)
