"""Traces the outlines of the objects in an image file or an array."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..._api.transforms import MAX_POINT_COUNT
from ..._base.arrays import Array
from ..._base.optional import import_optional
from ..._base.validation import validate_choice, validate_integer
from ..._datamodel.curve import Curve
from ..._datamodel.polylines import compute_length, compute_signed_area
from .._options import CHOICES, ReadOptions
from .components import Mask, get_border
from .decoding import Raster, check_image_size, decode_image
from .label_images import detect_labels
from .objects import ImageObject, select_labelled_objects, select_mask_objects
from .sampling import sample_outline
from .segmentation import segment_foreground

# With 100 points, a rotated copy of a detailed shape is too distant from the original.
DEFAULT_POINT_COUNT = 200
# In pixels. Tracing stores several floats per pixel, so larger shapes are downsampled.
_MAX_TRACED_SIDE = 3000
# In pixels. A shorter contour is magnified for smoothing, which would shrink it to a point.
_MIN_SMOOTHED_LENGTH = 10
# Slightly below 0.5, so that diagonally adjacent pixels are connected.
_CONTOUR_LEVEL = 0.499


def trace_outlines(
    mask: ArrayLike,
    *,
    objects: str | None = None,
    points: int | None = None,
    foreground: str | None = None,
) -> list[Curve]:
    """The closed outlines in a two-dimensional array, as :func:`read` traces them in an image.

    They run counter-clockwise, in pixels: x is the column, and y counts rows from the bottom.

    Args:
        mask: A binary mask, whose nonzero pixels are the object; a label image, which gives one
            outline for each nonzero value, named by that value; or grey levels to threshold.
        objects: "all" for every connected object, or "largest". By default, a second object of
            comparable size in a mask, or within one label, is an error.
        points: The point count of each outline; 200 by default.
        foreground: Whether the object is "dark" or "light". It merges the labels of a label image.
    """
    pixels = np.ma.filled(mask, 0) if np.ma.isMaskedArray(mask) else np.asarray(mask)
    if pixels.dtype.kind not in "biuf":
        raise TypeError(f"mask must be an array of booleans or real numbers, got {pixels.dtype}")
    if pixels.ndim != 2 or pixels.size == 0:
        raise ValueError(
            f"mask must have shape (rows, columns), got {pixels.shape}; "
            "pass one channel, slice or frame at a time"
        )
    for name, value in (("objects", objects), ("foreground", foreground)):
        if value is not None:
            validate_choice(value, name, CHOICES[name])
    points = None if points is None else validate_integer(points, "points", 3, MAX_POINT_COUNT)
    raster = Raster([pixels.astype(np.uint8) if pixels.dtype == bool else pixels])
    try:
        check_image_size(*pixels.shape[::-1])
        is_binary = ((pixels == 0) | (pixels == pixels.max())).all()
        # With a nonzero border all around, the mask has a frame or is inverted.
        if foreground is None and is_binary and not get_border(pixels).all():
            foreground = "light"
        return trace_raster(raster, "", objects, points, foreground)
    except ValueError as error:
        raise ValueError(f"mask: {error}") from None


def read_outlines(path: Path, options: ReadOptions, point_count: int | None) -> list[Curve]:
    try:
        raster = decode_image(path)
        return trace_raster(raster, path.stem, options.objects, point_count, options.foreground)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def trace_raster(
    raster: Raster, name: str, objects: str | None, point_count: int | None, foreground: str | None
) -> list[Curve]:
    if any(c.dtype.kind == "f" and not np.isfinite(c).all() for c in raster.channels):
        raise ValueError("some pixels are not finite")
    if (labels := detect_labels(raster)) is None:
        selected = select_mask_objects(segment_foreground(raster, foreground), objects)
    elif foreground is None:
        selected = select_labelled_objects(labels, objects)
    else:
        selected = select_mask_objects((labels.ranks > 0) == (foreground == "light"), objects)
    height = len(raster.channels[0])
    return [trace_object(item, name, height, point_count) for item in selected]


def trace_object(item: ImageObject, prefix: str, height: float, point_count: int | None) -> Curve:
    trace = _trace_outer_contour(item.component.crop_mask()[::-1])
    magnification = max(1, _MIN_SMOOTHED_LENGTH / compute_length(np.r_[trace, trace[:1]]))
    outline, times = sample_outline(magnification * trace, point_count or DEFAULT_POINT_COUNT)
    (rows, columns), (first_row, first_column) = item.component.box, item.origin
    corner = np.array([first_column + columns.start, height - first_row - rows.stop])
    name = "/".join(filter(None, (prefix, item.name)))
    return Curve(outline / magnification + corner, times, closed=True, name=name)


def _trace_outer_contour(shape: Mask) -> Array:
    block_size = -(-max(shape.shape) // _MAX_TRACED_SIDE)
    for axis in (0, 1):
        shape = np.logical_or.reduceat(shape, np.arange(0, shape.shape[axis], block_size), axis)
    contours = import_optional("contourpy", "files").contour_generator(
        z=np.pad(shape, 1), line_type="Separate"
    )
    outer: Array = max(
        contours.lines(_CONTOUR_LEVEL), key=lambda line: abs(compute_signed_area(line))
    )[:-1]
    if compute_signed_area(outer) < 0:
        outer = outer[::-1]
    in_pixels: Array = (outer - 0.5) * block_size - 0.5
    return in_pixels
