"""Recognizes label images, in which 0 is the background and each other value is one object."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .components import (
    COMPARABLE_FRACTION,
    MIN_PIXEL_COUNT,
    Box,
    Mask,
    Pixels,
    fill_holes,
    find_bounding_box,
    find_components,
    get_border,
    import_ndimage,
)
from .decoding import Raster

# Of the labelled pixels, those that equal their right neighbour. Objects of 2 x 2 pixels have 0.5.
_MIN_FLAT_FRACTION = 0.3
_SAMPLED_ROW_COUNT = 500
_SAMPLED_LABEL_COUNT = 32
_MIN_REGION_LIKE_FRACTION = 0.75
# More than a flat block of a JPEG or of a magnified photograph, whose colour may be unique.
_MIN_COLOUR_PIXEL_COUNT = 65
# So few labels may be classes, each with many objects.
_MAX_CLASS_COUNT = 8
# Of the boundaries, those between consecutive values. A grid of labels in row order has 0.5.
_MIN_GRADIENT_FRACTION = 0.65
_SATURATION_VALUES = (255, 1023, 4095, 16383, 65535, 0xFFFFFF)
# More are an object, since labels that are scaled for display also end at such a value.
_MAX_SATURATED_PIXEL_COUNT = 100
# Of the area that it encloses, a frame or a contour line covers less than this.
_MAX_RING_FILL = 0.25


class LabelImage(NamedTuple):
    """``values[k]`` is the label of the pixels where ``ranks == k``. Rank 0 is the background."""

    ranks: Pixels
    values: Pixels

    def iterate_labels(self, step: int = 1) -> Iterator[tuple[int, Box, Mask]]:
        """Each label's value, bounding box, and mask within the box."""
        boxes = import_ndimage().find_objects(self.ranks)
        for rank in range(1, len(self.values), step):
            box = boxes[rank - 1]
            yield int(self.values[rank]), box, self.ranks[box] == rank


def detect_labels(raster: Raster) -> LabelImage | None:
    """None for a binary mask, and for an image whose values are intensities."""
    pixels = _get_integer_pixels(raster)
    is_palette = pixels is raster.palette_indices
    if pixels is None or (pixels := _clear_background(pixels)) is None:
        return None
    rows = pixels[:: -(-len(pixels) // _SAMPLED_ROW_COUNT)]
    is_labelled = rows[:, 1:] != 0
    flat_count = np.count_nonzero((rows[:, 1:] == rows[:, :-1]) & is_labelled)
    if flat_count < _MIN_FLAT_FRACTION * np.count_nonzero(is_labelled):
        return None
    values = np.union1d(np.zeros(1, pixels.dtype), pixels[pixels != 0])
    if len(values) > 2 and _is_saturation(pixels, values):
        pixels, values = np.where(pixels == values[-1], 0, pixels), values[:-1]
    if len(values) < 3:
        return None
    ranks = np.zeros(pixels.shape, np.min_scalar_type(len(values)))
    ranks[pixels != 0] = np.searchsorted(values, pixels[pixels != 0])
    labels = LabelImage(ranks, values)
    # The indices of a palette are small numbers in any image.
    if _is_numbered(values) and len(values) - 1 <= _MAX_CLASS_COUNT and not is_palette:
        return labels
    boundaries = _list_boundaries(ranks)
    is_colour = len(raster.channels) > 1 and not is_palette
    min_pixel_count = _MIN_COLOUR_PIXEL_COUNT if is_colour else MIN_PIXEL_COUNT
    has_regions = _has_regions(labels, boundaries, min_pixel_count)
    return labels if has_regions and not _is_shaded(values, boundaries) else None


def _get_integer_pixels(raster: Raster) -> Pixels | None:
    if (indices := raster.palette_indices) is not None:
        is_zero = indices == 0
        if is_zero.any() and not any(channel[is_zero].any() for channel in raster.channels):
            return indices
    pixels = raster.channels[0]
    if len(raster.channels) > 1 and pixels.dtype != np.uint8:
        return None
    for channel in raster.channels[1:]:
        pixels = pixels.astype(np.uint32) << 8 | channel
    if pixels.min() < 0 or (pixels.dtype.kind == "f" and (pixels != pixels.round()).any()):
        return None
    if raster.alpha is not None and not raster.alpha.all():
        # A cut-out has colours that are not labels, even on a transparent black background.
        is_background = (pixels == 0) & (raster.alpha != 0)
        return np.where(raster.alpha != 0, pixels, 0) if is_background.any() else None
    return pixels


def _is_numbered(values: Pixels) -> bool:
    """Whether the values count objects, some of which may have been deleted."""
    return int(values[-1]) <= 2 * len(values) + _MAX_CLASS_COUNT


def _clear_background(pixels: Pixels) -> Pixels | None:
    """Sets a frame, or a background numbered 1, to 0. None if the background is an intensity."""
    border_values, counts = np.unique(get_border(pixels), return_counts=True)
    dominant = border_values[counts.argmax()]
    if dominant == 0 or counts.max() <= counts.sum() / 2:
        return pixels
    if dominant == 1 and pixels.min() == 1:  # As from a watershed.
        return np.where(pixels == 1, 0, pixels)
    if pixels.min() == dominant == pixels.max():
        return None
    box = find_bounding_box(pixels != dominant)
    is_frame = pixels[box].size > pixels.size / 2 and (get_border(pixels[box]) == 0).mean() > 0.9
    if is_frame and pixels[box].shape != pixels.shape:
        cleared = np.zeros_like(pixels)
        cleared[box] = pixels[box]
        return cleared
    return pixels if pixels.max() <= _MAX_CLASS_COUNT else None


def _is_saturation(pixels: Pixels, values: Pixels) -> bool:
    """Whether the highest value marks saturated pixels or lines, and not an object."""
    if int(values[-1]) not in _SATURATION_VALUES or _is_numbered(values):
        return False
    mask = pixels == values[-1]
    pixel_count = np.count_nonzero(mask)
    mean_pixel_count = (np.count_nonzero(pixels) - pixel_count) / (len(values) - 2)
    if pixel_count < min(COMPARABLE_FRACTION * mean_pixel_count, _MAX_SATURATED_PIXEL_COUNT):
        return True
    return bool(pixel_count < _MAX_RING_FILL * np.count_nonzero(fill_holes(mask)))


def _list_boundaries(ranks: Pixels) -> Pixels:
    """``(2, pair_count)``: the lower and the upper rank of each pair of unequal neighbours."""
    pairs = []
    for rows in (ranks, ranks.T):
        differs = rows[1:] != rows[:-1]
        pairs.append([rows[1:][differs], rows[:-1][differs]])
    first, second = np.hstack(pairs)
    return np.array([np.minimum(first, second), np.maximum(first, second)])


def _has_regions(labels: LabelImage, boundaries: Pixels, min_pixel_count: int) -> bool:
    """Whether most values form regions.

    Those of a photograph are scattered, and those of a smooth edge are thin and touch others.
    """
    label_count, is_numbered = len(labels.values) - 1, _is_numbered(labels.values)
    touching_values = labels.values[np.unique(boundaries[:, boundaries[0] > 0])]
    are_regions = []
    for value, _, mask in labels.iterate_labels(-(-label_count // _SAMPLED_LABEL_COUNT)):
        pixel_count = np.count_nonzero(mask)
        blocks = mask[1:, 1:] & mask[:-1, 1:] & mask[1:, :-1] & mask[:-1, :-1]
        is_solid = pixel_count >= min_pixel_count and np.count_nonzero(blocks) >= pixel_count / 3
        are_regions.append(
            (is_solid or (is_numbered and value not in touching_values))
            and (label_count <= _MAX_CLASS_COUNT or bool(find_components(mask, 0.4 * pixel_count)))
        )
    return bool(np.mean(are_regions) >= _MIN_REGION_LIKE_FRACTION)


def _is_shaded(values: Pixels, boundaries: Pixels) -> bool:
    """Whether the regions are the bands of a gradient, or the tones inside one shape."""
    lower, upper = boundaries
    if len(values) - 1 <= _MAX_CLASS_COUNT:
        return len(np.unique(upper[lower == 0])) == 1
    return bool(np.mean((upper - lower == 1) & (lower > 0)) > _MIN_GRADIENT_FRACTION)
