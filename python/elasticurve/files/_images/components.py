"""Connected components of binary masks."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._base.optional import import_optional

type Mask = NDArray[np.bool_]
type Pixels = NDArray[Any]
type Box = tuple[slice, slice]

# A smaller component is noise.
MIN_PIXEL_COUNT = 9
# An object with at least this fraction of the largest one's pixels is of comparable size.
COMPARABLE_FRACTION = 0.1


class Component(NamedTuple):
    """An 8-connected component: the pixels of ``numbers[box]`` that equal ``number``."""

    numbers: Pixels
    number: int
    box: Box
    pixel_count: int

    def crop_mask(self) -> Mask:
        mask: Mask = self.numbers[self.box] == self.number
        return mask


def import_ndimage() -> Any:
    return import_optional("scipy.ndimage", "files")


def find_components(mask: Mask, min_pixel_count: float = 1) -> list[Component]:
    """The components in the order of their first pixels."""
    ndimage = import_ndimage()
    numbers, _ = ndimage.label(mask, np.ones((3, 3)))
    sizes = np.bincount(numbers[mask])
    kept = np.flatnonzero(sizes >= max(min_pixel_count, 1))
    if len(kept) == 0:
        return []
    if len(kept) < len(sizes) - 1:  # Noise can have millions of components, each with a box.
        new_numbers = np.zeros(len(sizes), numbers.dtype)
        new_numbers[kept] = np.arange(1, len(kept) + 1)
        numbers[mask] = new_numbers[numbers[mask]]
    return [
        Component(numbers, index + 1, box, int(sizes[kept[index]]))
        for index, box in enumerate(ndimage.find_objects(numbers))
    ]


def fill_holes(mask: Mask) -> Mask:
    # Unlike binary_fill_holes, which dilates until convergence, this takes linear time.
    numbers, _ = import_ndimage().label(np.pad(~mask, 1, constant_values=True))
    filled: Mask = numbers[1:-1, 1:-1] != numbers[0, 0]
    return filled


def erode_mask(mask: Mask, width: int) -> Mask:
    """Pixels beyond the array count as outside the mask."""
    eroded: Mask = import_ndimage().minimum_filter(mask, 2 * width + 1, mode="constant")
    return eroded


def find_bounding_box(mask: Mask) -> Box:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def get_border(pixels: Pixels) -> Pixels:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def get_corners(pixels: Pixels) -> Pixels:
    return pixels[[0, 0, -1, -1], [0, -1, 0, -1]]
