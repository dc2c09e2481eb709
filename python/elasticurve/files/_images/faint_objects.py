"""Finds the objects that one threshold misses, because they have another tone or colour."""

from collections.abc import Sequence

import numpy as np

from .components import (
    MIN_PIXEL_COUNT,
    Mask,
    Pixels,
    erode_mask,
    fill_holes,
    find_bounding_box,
    find_components,
)
from .thresholds import Split, is_bimodal, split_channels

# Two more tones in each of three channels.
_MAX_PASS_COUNT = 6
# In pixels. What lies this close to an object is its smooth edge or its shadow.
_CLEARANCE = 3
# Of the first threshold's contrast. Artefacts of compression, which has 8 bits, are fainter.
_MIN_CONTRAST_FRACTION = 0.1
_MIN_CLEAN_SEPARABILITY = 0.9


def add_faint_objects(
    channels: Sequence[Pixels], mask: Mask, first: Split, region: Mask | None, is_light: bool | None
) -> Mask:
    """Thresholds the background of ``mask`` again. ``is_light`` is None for either polarity."""
    for _ in range(_MAX_PASS_COUNT if mask.any() else 0):
        background = ~fill_holes(mask) if region is None else region & ~fill_holes(mask)
        background = erode_mask(background, _CLEARANCE)
        split = split_channels(channels, background)
        if split is None or not _is_distinct(split, first, background):
            break
        light = split.get_light_mask()
        is_minority_light = bool(light[background].mean() < 0.5)
        if is_light not in (None, is_minority_light):
            break
        faint = _keep_isolated(background & (light == is_minority_light), background, mask)
        if not faint.any():
            break
        mask = mask | faint
    return mask


def _is_distinct(split: Split, first: Split, background: Mask) -> bool:
    if split.contrast >= _MIN_CONTRAST_FRACTION * first.contrast:
        return is_bimodal(split, background)
    return split.pixels.dtype != np.uint8 and split.separability >= _MIN_CLEAN_SEPARABILITY


def _keep_isolated(candidates: Mask, background: Mask, mask: Mask) -> Mask:
    """The components that neither touch the background's edge nor, as a frame does, surround it."""
    edge, box = background & ~erode_mask(background, 1), find_bounding_box(mask)
    kept = np.zeros_like(candidates)
    for component in find_components(candidates, MIN_PIXEL_COUNT):
        cropped = component.crop_mask()
        is_frame = all(
            outer.start < inner.start and outer.stop > inner.stop
            for outer, inner in zip(component.box, box, strict=True)
        )
        if not is_frame and not (cropped & edge[component.box]).any():
            kept[component.box] |= cropped
    return kept
