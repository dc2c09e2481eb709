"""The weights that make the channels of functions comparable."""

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array, as_real_array

# A channel whose range is below this fraction of its magnitude varies only by rounding.
_ROUNDING_TOLERANCE = 1e-12
# Weighted values must stay below the limit of a coordinate.
_MAX_WEIGHTED_VALUE = 1e150


def resolve_channel_weights(weights: ArrayLike | None, values: Array) -> Array:
    """One weight per channel of the ``(count, n, channels)`` values. None gives weights of 1."""
    channel_count = values.shape[2]
    if isinstance(weights, str):
        if weights != "auto":
            raise ValueError(f'channel_weights= must be "auto" or numbers, got {weights!r}')
        return _equalize_variations(values)
    if weights is None:
        return np.ones(channel_count)
    given = as_real_array(weights, "channel_weights").copy()
    if given.shape != (channel_count,):
        raise ValueError(
            f"channel_weights= must have shape ({channel_count},), one weight per channel, "
            f"got {given.shape}"
        )
    magnitudes = np.maximum(np.abs(values).max(axis=(0, 1)), 1)
    if not (given.any() and np.all((given >= 0) & (given <= _MAX_WEIGHTED_VALUE / magnitudes))):
        raise ValueError(
            "channel_weights= must be at least 0, not all 0, and keep the values below 1e150, "
            f"got {given.tolist()}"
        )
    return given


def _equalize_variations(values: Array) -> Array:
    """Gives each varying channel the geometric mean of their total variations.

    Noise adds to the total variation, so a noisy channel gets less weight.
    """
    ranges, magnitudes = np.ptp(values, axis=1), np.abs(values).max(axis=1)
    is_varying = (ranges > _ROUNDING_TOLERANCE * magnitudes).any(axis=0)
    if len(is_varying) == 1 or not is_varying.any():
        return np.ones(len(is_varying))
    variations = np.abs(np.diff(values[..., is_varying], axis=1)).sum(axis=1).mean(axis=0)
    weights = np.zeros(len(is_varying))
    weights[is_varying] = np.exp(np.log(variations).mean()) / variations
    return weights
