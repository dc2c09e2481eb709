"""The Siamese network of Hartman et al. (2021), section 3.

The paper gives the kinds of layers. It does not give their widths or the augmentation's strength.
"""

from itertools import pairwise
from typing import override

import numpy as np
import torch
from torch import Tensor, nn

from ..._base.arrays import Array
from ..._datamodel.polylines import interpolate_points
from .network import Codes, Network
from .space import Space, normalize_path

_FUNCTION_SAMPLE_COUNT = 90
_CURVE_SAMPLE_COUNT = 100
_CHANNELS = (16, 32, 48, 64)
# The widths of the dense layers, for each dimension of the curves.
_DENSE_WIDTHS = (128, 64, 32)
# A random warp is piecewise linear, with log-normal slopes.
_WARP_SEGMENT_COUNT = 6
_MAX_LOG_SLOPE_DEVIATION = 0.5


class Siamese(Network):
    name = "siamese"
    learning_rate = 2e-3

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self.sample_count = _FUNCTION_SAMPLE_COUNT if space.dim == 1 else _CURVE_SAMPLE_COUNT
        self.twin = nn.Sequential()
        for input_width, output_width in pairwise((space.dim, *_CHANNELS)):
            convolution = nn.Conv1d(input_width, output_width, kernel_size=5, padding=2)
            self.twin.extend(
                [convolution, nn.BatchNorm1d(output_width), nn.ReLU(), nn.MaxPool1d(2)]
            )
        feature_count = _CHANNELS[-1] * (self.sample_count >> len(_CHANNELS))
        self.bytes_per_pair = 4 * max(2 * feature_count, _DENSE_WIDTHS[0] * space.dim)
        self.dense = nn.Sequential()
        for input_width, output_width in pairwise(
            (2 * feature_count, *(w * space.dim for w in _DENSE_WIDTHS), 1)
        ):
            layer = nn.Linear(input_width, output_width)
            self.dense.extend([layer, nn.ReLU()])
        # A final ReLU whose input starts below zero has no gradient.
        nn.init.constant_(layer.bias, 0.5)
        nn.init.zeros_(layer.weight)

    @override
    def prepare_input(self, points: Array) -> Array:
        """Evenly spaced by index, not by arc length, so that the curve keeps its sampling."""
        path = normalize_path(points, self.space.closed)
        positions = np.linspace(0, 1, self.sample_count, endpoint=not self.space.closed)
        return interpolate_points(path, positions, np.linspace(0, 1, len(path)))

    @override
    def augment_groups(self, groups: Tensor, rng: np.random.Generator) -> Tensor:
        """Randomizes each curve's sampling, start and rotation, where the space ignores them."""
        curves = groups.flatten(0, 1)
        positions = torch.from_numpy(self._sample_positions(len(curves), rng)).to(curves)[..., None]
        lower_indices = positions.long()
        before, after = (
            curves.take_along_dim((lower_indices + k) % self.sample_count, 1) for k in (0, 1)
        )
        curves = before.lerp(after, positions - lower_indices)
        if self.space.ignore_rotation:
            rotations = _sample_rotations(len(curves), self.space.dim, rng)
            curves = curves @ torch.from_numpy(rotations).to(curves)
        return curves.reshape(groups.shape)

    def _sample_positions(self, count: int, rng: np.random.Generator) -> Array:
        """Random increasing fractional indices."""
        edge_count = self.sample_count - (not self.space.closed)
        strength = rng.uniform(0, _MAX_LOG_SLOPE_DEVIATION, (count, 1))
        slopes = np.exp(strength * rng.normal(size=(count, _WARP_SEGMENT_COUNT)))
        steps = slopes[:, np.arange(edge_count) * _WARP_SEGMENT_COUNT // edge_count]
        positions = (
            np.c_[np.zeros(count), steps.cumsum(axis=1)] * edge_count / steps.sum(axis=1)[:, None]
        )
        if self.space.closed:
            return np.asarray(positions[:, :-1] + rng.integers(edge_count, size=(count, 1)))
        # Interpolation would truncate a function's extrema and change its distances.
        return np.asarray(positions.round() if self.space.dim == 1 else positions)

    @override
    def compute_loss(self, estimates: Tensor, exact: Tensor) -> Tensor:
        return nn.functional.mse_loss(estimates, exact)

    @override
    def encode_inputs(self, inputs: Tensor) -> tuple[Codes, Codes]:
        centred = inputs - inputs.mean(dim=1, keepdim=True)
        codes = [self.twin(centred.transpose(1, 2)).flatten(1)]
        return codes, codes

    @override
    def compare_codes(self, queries: Codes, references: Codes) -> Tensor:
        features = torch.cat([queries[0], references[0][:, None].expand_as(queries[0])], dim=2)
        distances: Tensor = self.dense(features)
        return distances[..., 0]


def _sample_rotations(count: int, dim: int, rng: np.random.Generator) -> Array:
    axes, triangle = np.linalg.qr(rng.normal(size=(count, dim, dim)))
    axes *= np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None]
    axes[:, 0] *= np.sign(np.linalg.det(axes)).reshape(count, 1)
    return np.asarray(axes)
