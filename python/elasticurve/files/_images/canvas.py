"""Finds the canvas: the rectangle, inside a frame or margin, that holds the actual picture."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..._base.optional import import_optional
from .components import (
    MIN_PIXEL_COUNT,
    Box,
    Mask,
    erode_mask,
    fill_holes,
    find_bounding_box,
    find_components,
    get_border,
    get_corners,
)

# As a fraction of the image's side. A shape may touch a frame that is this thin.
_MAX_THIN_FRAME_WIDTH = 0.095
_MIN_CLEAR_BORDER_FRACTION = 0.75
# A shape that touches the frame is this much wider than the contact; a notch is not.
_MIN_WIDTH_TO_CONTACT_RATIO = 1.5
# Fractions of the image's area. Below the first, a rectangle with a hole is an object, such as a
# washer. Above the second, it is a canvas with a shape.
_MIN_AMBIGUOUS_AREA, _MIN_CANVAS_AREA = 0.5, 0.65
# The same for a canvas that a line encloses, or that reaches opposite borders.
_MIN_ENCLOSED_AREA = 0.15
# A disc fills 0.79 of its bounding rectangle, and 0.95 if the image's border clips its corners.
_MIN_RECTANGLE_FILL = 0.97
_RECTANGLE_TEST_SIDE = 400
_RECTANGLE_TEST_DIRECTION_COUNT = 8
# Excludes the interpolated pixels along a canvas's edge.
_EDGE_WIDTH = 2
# A smaller spot, as a fraction of a rectangle, is dirt on an object and not a picture.
_MIN_CONTENT_FRACTION = 0.002


class Canvas(NamedTuple):
    box: Box
    # The canvas within `box`, or None for all of it.
    region: Mask | None
    is_light: bool
    min_content_pixel_count: float = MIN_PIXEL_COUNT
    is_ambiguous: bool = False


def find_canvases(light: Mask, region: Mask | None) -> Iterator[Canvas]:
    """The rectangles of either class that are canvases if they hold a shape."""
    classes = {True: light, False: ~light}
    if region is None:
        for is_light, mask in classes.items():
            if (box := _find_box_inside_thin_frame(mask)) is not None:
                yield Canvas(box, None, is_light)
    region_size = light.size if region is None else np.count_nonzero(region)
    for is_light, mask in classes.items():
        is_background = get_edge(mask, region).mean() > 0.5
        candidates = mask if region is None else mask & region
        for component in find_components(candidates, _MIN_ENCLOSED_AREA / 2 * region_size):
            filled = component.crop_mask()
            if filled.shape == mask.shape and get_corners(filled).any() and region is None:
                continue
            filled = fill_holes(filled)
            area = float(np.count_nonzero(filled) / region_size)
            if region is not None and area >= 1:
                continue
            spans_image = np.divide(filled.shape, mask.shape).max() >= _MIN_RECTANGLE_FILL
            is_enclosed = spans_image or is_background
            min_area = _MIN_ENCLOSED_AREA if is_enclosed else _MIN_AMBIGUOUS_AREA
            if area >= min_area and is_rectangle(filled, is_clipped=filled.shape == mask.shape):
                is_ambiguous = not is_enclosed and area <= _MIN_CANVAS_AREA
                yield make_canvas(component.box, filled, is_light, is_ambiguous)


def get_edge(mask: Mask, region: Mask | None) -> Mask:
    """The outermost pixels of ``mask`` within ``region``."""
    return get_border(mask) if region is None else mask[region & ~erode_mask(region, 1)]


def make_canvas(box: Box, filled: Mask, is_light: bool, is_ambiguous: bool = False) -> Canvas:
    min_pixel_count = max(MIN_PIXEL_COUNT, _MIN_CONTENT_FRACTION * np.count_nonzero(filled))
    region = None if filled.all() else erode_mask(filled, _EDGE_WIDTH)
    return Canvas(box, region, is_light, min_pixel_count, is_ambiguous)


def _find_box_inside_thin_frame(mask: Mask) -> Box | None:
    """The bounding box of ``mask``, if the rest is a frame along one to four sides."""
    if not mask.any():
        return None
    box = find_bounding_box(mask)
    widths = [
        max(part.start, side - part.stop) / side for part, side in zip(box, mask.shape, strict=True)
    ]
    inside = mask[box]
    if not 0 < max(widths) <= _MAX_THIN_FRAME_WIDTH:
        return None
    if get_border(inside).mean() < _MIN_CLEAR_BORDER_FRACTION:
        return None
    shapes = find_components(~inside, MIN_PIXEL_COUNT)
    if not shapes or get_border(inside).all():
        return box
    largest = max(shapes, key=lambda shape: shape.pixel_count)
    is_largest = largest.numbers == largest.number
    contact = max(side.sum() for side in (*is_largest[[0, -1]], *is_largest.T[[0, -1]]))
    width = largest.pixel_count / max(largest.crop_mask().shape)
    return box if width >= _MIN_WIDTH_TO_CONTACT_RATIO * contact else None


def is_rectangle(mask: Mask, is_clipped: bool) -> bool:
    """Whether ``mask`` is a rectangle at any angle, which the array's border may have clipped."""
    step = -(-max(mask.shape) // _RECTANGLE_TEST_SIDE)
    mask = mask[::step, ::step]
    if mask.mean() >= _MIN_RECTANGLE_FILL:
        return True
    boundary = np.argwhere(mask & ~erode_mask(mask, 1))
    if len(boundary) < MIN_PIXEL_COUNT:
        return False
    hull_class = import_optional("scipy.spatial", "files").ConvexHull
    vertices = boundary[hull_class(boundary, qhull_options="QJ").vertices] @ np.array([1j, 1])
    edges = np.roll(vertices, 1) - vertices
    rows, columns = np.ogrid[: mask.shape[0], : mask.shape[1]]
    for edge in edges[np.argsort(-np.abs(edges))[:_RECTANGLE_TEST_DIRECTION_COUNT]]:
        rotation = abs(edge) / edge
        corners = vertices * rotation
        area = (np.ptp(corners.real) + 1) * (np.ptp(corners.imag) + 1)
        if is_clipped:
            grid = (columns + 1j * rows) * rotation
            area = np.count_nonzero(
                (grid.real.clip(corners.real.min(), corners.real.max()) == grid.real)
                & (grid.imag.clip(corners.imag.min(), corners.imag.max()) == grid.imag)
            )
        if np.count_nonzero(mask) >= _MIN_RECTANGLE_FILL * area:
            return True
    return False
