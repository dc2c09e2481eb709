"""Decodes an image file into arrays."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._base.optional import import_optional
from .._sources import IMAGE_FORMATS
from .components import Pixels

# An A4 scan at 1200 dpi has 139 million.
MAX_PIXEL_COUNT = 170_000_000
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# The others require the package imagecodecs.
_TIFFFILE_COMPRESSIONS = ("NONE", "DEFLATE", "ADOBE_DEFLATE", "PACKBITS")
_MULTIPLE_PAGES_MESSAGE = (
    "it has several frames or pages; save each as a separate file, or pass each to trace_outlines"
)


class Raster(NamedTuple):
    # One grey channel, or red, green and blue.
    channels: list[Pixels]
    alpha: Pixels | None = None
    palette_indices: Pixels | None = None


def decode_image(path: Path) -> Raster:
    pillow = import_optional("PIL.Image", "files")
    try:
        with path.open("rb") as file:
            is_tiff = file.read(4) in _TIFF_SIGNATURES
        if is_tiff:
            return _decode_tiff(path)
        with pillow.open(path, formats=list(IMAGE_FORMATS)) as image:
            check_image_size(image.width, image.height)
            # Cameras store a preview as a second frame, which makes their JPEG an MPO.
            if getattr(image, "is_animated", False) and image.format != "MPO":
                raise ValueError(_MULTIPLE_PAGES_MESSAGE)
            return _convert_to_raster(image)
    except pillow.UnidentifiedImageError as error:
        if is_tiff:
            raise ValueError("its TIFF samples are not grey, RGB or a palette") from error
        raise ValueError(f"not a {', '.join(IMAGE_FORMATS)} image") from error
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # The decoders raise many types for corrupt files.
        raise ValueError(f"cannot read the image: {error}") from error


def check_image_size(width: int, height: int) -> None:
    if width * height > MAX_PIXEL_COUNT:
        raise ValueError(f"{width} x {height} exceeds {MAX_PIXEL_COUNT:,} pixels")


def _decode_tiff(path: Path) -> Raster:
    with import_optional("tifffile", "files").TiffFile(path) as file:
        pages = [page for page in file.pages if not page.is_reduced and not page.is_mask]
        pages = pages or [file.pages.first]
        page = pages[0]
        if len(pages) > 1 or page.imagedepth > 1:
            raise ValueError(_MULTIPLE_PAGES_MESSAGE)
        check_image_size(page.imagewidth, page.imagelength)
        # Pillow has more codecs, but lacks these types, which NumPy's users save labels as.
        if page.samplesperpixel == 1 and page.dtype in ("i1", "u4", "i8", "u8", "f2", "f8"):
            return Raster([page.asarray()])
        # Pillow would keep only the high byte of each colour.
        is_deep_colour = page.photometric.name == "RGB" and page.bitspersample in (16, 32, 64)
        is_upright = page.tags.valueof("Orientation", 1) == 1
        if is_deep_colour and is_upright and page.compression.name in _TIFFFILE_COMPRESSIONS:
            samples = list(np.moveaxis(page.asarray(), page.axes.index("S"), 0))
            return Raster(samples[:3], samples[3] if len(samples) > 3 else None)
    with import_optional("PIL.Image", "files").open(path, formats=["TIFF"]) as image:
        image.seek(page.index)
        return _convert_to_raster(image)


def _convert_to_raster(image: Any) -> Raster:
    is_gif = image.format == "GIF"  # Its writers renumber the palette.
    import_optional("PIL.ImageOps", "files").exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):  # A conversion would clip these to 255.
        return Raster([np.asarray(image)])
    indices = np.asarray(image) if image.mode == "P" and not is_gif else None
    if image.mode in ("1", "L") and not image.has_transparency_data:
        return Raster([np.asarray(image.convert("L"))])
    mode = "RGBA" if image.has_transparency_data else "RGB"
    red, green, blue, *alpha = map(np.asarray, image.convert(mode).split())
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
    return Raster([red] if is_grey else [red, green, blue], alpha[0] if alpha else None, indices)
