"""Separates an image's foreground from its background."""

from collections.abc import Sequence

import numpy as np

from .canvas import Canvas, find_canvases, get_edge, is_rectangle, make_canvas
from .components import (
    Mask,
    Pixels,
    erode_mask,
    find_bounding_box,
    find_components,
    get_border,
    get_corners,
)
from .decoding import Raster
from .faint_objects import add_faint_objects
from .thresholds import is_bimodal, split_channels

# A smaller transparent fraction is an artefact or rounded corners, not an alpha mask.
_MIN_TRANSPARENT_FRACTION = 0.05
# A margin, a frame, a mat and a second frame.
_MAX_FRAME_COUNT = 4
_MIN_BACKGROUND_EDGE_FRACTION = 0.75
_FOREGROUND_HINT = 'give foreground="dark" or foreground="light"'


def segment_foreground(raster: Raster, foreground: str | None) -> Mask:
    channels, alpha = raster.channels, raster.alpha
    if alpha is None or alpha.min() >= alpha.max() / 2:
        return _segment_channels(channels, foreground)
    opaque: Mask = alpha >= alpha.max() / 2
    box = find_bounding_box(opaque)
    is_mostly_opaque = opaque.mean() > 1 - _MIN_TRANSPARENT_FRACTION
    if is_mostly_opaque or is_rectangle(opaque[box], opaque[box].shape == opaque.shape):
        # The colour of a transparent pixel is arbitrary, so only the opaque canvas is split.
        canvas = make_canvas(box, opaque[box], is_light=True)
        if (mask := _segment_canvas(channels, canvas, foreground, 0)) is not None:
            return mask
        if is_mostly_opaque and split_channels(channels, opaque) is not None:
            return _segment_channels(channels, foreground) & opaque
    # A fully opaque border is a frame, or surrounds a transparent shape.
    return _segment_channels([alpha], None if get_border(opaque).all() else "light")


def _segment_channels(channels: Sequence[Pixels], foreground: str | None) -> Mask:
    if (split := split_channels(channels, None)) is None:
        raise ValueError(f"every pixel has the value {channels[0][0, 0]}, so there is no outline")
    light = split.get_light_mask()
    if (mask := _segment_inside_frame(channels, light, None, foreground, 0)) is not None:
        return mask
    is_light = None if foreground is None else foreground == "light"
    mask = light == (not _is_background_light(light) if is_light is None else is_light)
    return add_faint_objects(channels, mask, split, None, is_light)


def _is_background_light(light: Mask) -> bool:
    """The background is the class with the majority of both the border and the corners."""
    border_fraction, corner_fraction = get_border(light).mean(), get_corners(light).mean()
    if border_fraction == 0.5 or (border_fraction - 0.5) * (corner_fraction - 0.5) < 0:
        raise ValueError(
            f"the background is ambiguous, with {border_fraction:.0%} of the border and "
            f"{corner_fraction:.0%} of the corners light; {_FOREGROUND_HINT}"
        )
    return bool(border_fraction > 0.5)


def _segment_inside_frame(
    channels: Sequence[Pixels], light: Mask, region: Mask | None, foreground: str | None, depth: int
) -> Mask | None:
    """The foreground of the first canvas that has one, or else None."""
    for canvas in find_canvases(light, region) if depth < _MAX_FRAME_COUNT else ():
        if foreground == ("light" if canvas.is_light else "dark"):
            continue
        if (mask := _segment_canvas(channels, canvas, foreground, depth + 1)) is None:
            continue
        if canvas.is_ambiguous and foreground is None:
            raise ValueError(
                "a large rectangle encloses another shape, and is either the object or the "
                f"background inside a frame; {_FOREGROUND_HINT}"
            )
        return mask
    return None


def _segment_canvas(
    channels: Sequence[Pixels], canvas: Canvas, foreground: str | None, depth: int
) -> Mask | None:
    """Thresholds the canvas alone, so that the frame has no effect. None if it holds no shape."""
    cropped, region = [channel[canvas.box] for channel in channels], canvas.region
    if region is not None and not region.any():
        return None
    if (split := split_channels(cropped, region)) is None or not is_bimodal(split, region):
        return None
    light = split.get_light_mask()
    inside = _segment_inside_frame(cropped, light, region, foreground, depth)
    if inside is None:
        edge = get_edge(light, region)
        if foreground is None and max(edge.mean(), 1 - edge.mean()) < _MIN_BACKGROUND_EDGE_FRACTION:
            return None
        is_light = None if foreground is None else foreground == "light"
        inside = light == (edge.mean() < 0.5 if is_light is None else is_light)
        inside &= True if region is None else region
        if not _has_shape(inside, canvas):
            return None
        inside = add_faint_objects(cropped, inside, split, region, is_light)
    mask = np.zeros(channels[0].shape, bool)
    mask[canvas.box] = inside
    return mask


def _has_shape(mask: Mask, canvas: Canvas) -> bool:
    """Excludes the lines of interpolated pixels along the edges of a solid rectangle."""
    interior = erode_mask(np.ones_like(mask) if canvas.region is None else canvas.region, 2)
    return bool(find_components(mask & interior, canvas.min_content_pixel_count))
