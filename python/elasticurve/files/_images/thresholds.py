"""Otsu's threshold, unaffected by hot, dead and saturated pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._base.optional import import_optional
from .components import (
    COMPARABLE_FRACTION,
    MIN_PIXEL_COUNT,
    Mask,
    Pixels,
    find_components,
    import_ndimage,
)

_MAX_OUTLIER_FRACTION = 0.02
# Between-class over total variance. Gaussian noise has 0.64, and a linear gradient 0.75.
_MIN_SEPARABILITY = 0.8
# The side of the box filter that lets a noisy object reach that separability.
_DENOISING_WIDTH = 5


class Split(NamedTuple):
    """A channel with its outliers clipped, and the threshold above which a pixel is light."""

    pixels: Pixels
    threshold: float
    between_variance: float
    separability: float
    # The difference between the means of the classes.
    contrast: float

    def get_light_mask(self) -> Mask:
        return self.pixels > self.threshold


def split_channels(channels: Sequence[Pixels], region: Mask | None) -> Split | None:
    """Splits the channel of the highest contrast within ``region``; None if it is uniform.

    Luminance would have too little contrast for yellow on white, or for red on green.
    """
    splits = [_split_without_outliers(channel, region) for channel in channels]
    return max(filter(None, splits), key=lambda split: split.between_variance, default=None)


def is_bimodal(split: Split, region: Mask | None) -> bool:
    """Whether the classes are distinct, and not two halves of noise or of a gradient."""
    if split.separability >= _MIN_SEPARABILITY:
        return True
    pixels = split.pixels.astype(np.float32)
    if region is not None:
        pixels[~region] = np.median(pixels[region])
    denoised = import_ndimage().uniform_filter(pixels, _DENOISING_WIDTH)
    levels, counts = _count_levels(denoised, region)
    return len(levels) > 1 and _split(denoised, levels, counts).separability >= _MIN_SEPARABILITY


def _count_levels(pixels: Pixels, region: Mask | None) -> tuple[Pixels, Pixels]:
    values = pixels if region is None else pixels[region][None]
    if values.dtype != np.uint8 or values.size == 0:
        levels, counts = np.unique(values, return_counts=True)
        return levels.astype(float), counts
    # Unlike np.bincount, Pillow does not convert the pixels to 64 bits.
    counts = np.array(import_optional("PIL.Image", "files").fromarray(values).histogram())
    return np.flatnonzero(counts).astype(float), counts[counts > 0]


def _split(pixels: Pixels, levels: Pixels, counts: Pixels) -> Split:
    weights = counts / counts.sum()
    deviations = levels - weights @ levels
    dark_weights, dark_sums = np.cumsum(weights)[:-1], np.cumsum(weights * deviations)[:-1]
    contrasts = -dark_sums / (dark_weights * (1 - dark_weights))
    variances = -dark_sums * contrasts
    index = variances.argmax()
    separability = variances[index] / (weights @ deviations**2)
    return Split(pixels, levels[index], variances[index], separability, contrasts[index])


def _split_without_outliers(pixels: Pixels, region: Mask | None) -> Split | None:
    levels, counts = _count_levels(pixels, region)
    if len(levels) < 2:
        return None
    for sign in (1, -1):
        for kept_count in _find_histogram_gaps(sign * levels[::sign], counts[::sign]):
            kept = slice(kept_count) if sign == 1 else slice(-kept_count, None)
            low, high = levels[kept][[0, -1]].astype(pixels.dtype)
            clipped = pixels.clip(low, high)
            outliers = (clipped != pixels) & (True if region is None else region)
            split = _split(clipped, levels[kept], counts[kept])
            is_saturated = sign == 1 and kept_count == len(levels) - 1
            if not find_components(outliers, MIN_PIXEL_COUNT) or (
                is_saturated and _has_larger_object(split, region, counts[-1])
            ):
                pixels, levels, counts = clipped, levels[kept], counts[kept]
                break
    return _split(pixels, levels, counts)


def _find_histogram_gaps(levels: Pixels, counts: Pixels) -> list[int]:
    """The level counts after which a gap, wider than their range, precedes only a few pixels."""
    fractions_above = 1 - np.cumsum(counts)[1:-1] / counts.sum()
    is_wide = np.diff(levels)[1:] > levels[1:-1] - levels[0]
    return list(2 + np.flatnonzero(is_wide & (fractions_above <= _MAX_OUTLIER_FRACTION)))


def _has_larger_object(split: Split, region: Mask | None, pixel_count: int) -> bool:
    light = split.get_light_mask() if region is None else split.get_light_mask()[region]
    minority_count = min(np.count_nonzero(light), np.count_nonzero(~light))
    return bool(pixel_count < COMPARABLE_FRACTION * minority_count) and is_bimodal(split, region)
