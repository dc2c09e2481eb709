"""Shapes in the JSON files of LabelMe and COCO."""

import base64
import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from ..._base.arrays import Array
from ..._base.optional import import_optional
from ..._base.text import quote_excerpt
from ..._datamodel.curve import Curve
from ..._datamodel.polylines import compute_signed_area
from .._images.components import Mask
from .._images.decoding import check_image_size
from .._images.objects import select_parts
from .._images.outlines import trace_object
from .._images.polygons import convert_vertices, make_ellipse
from .._options import ReadOptions
from .json_documents import STRUCTURE_ERRORS, describe_structure_error, read_json

# The name of an annotation, and its curves. A point or a bounding box has none.
type _Annotation = tuple[str, list[Curve | None]]

_LABELME_OPEN_TYPES = ("line", "linestrip")
_LABELME_CLOSED_TYPES = ("polygon", "rectangle", "oriented_rectangle", "circle")


def read_annotations(path: Path, options: ReadOptions, point_count: int | None) -> list[Curve]:
    document = read_json(path, options.encoding)
    if isinstance(document, list):  # A model's results, in the format of COCO.
        document = {"annotations": document}
    if not isinstance(document, dict) or not document.keys() & {"shapes", "annotations"}:
        raise ValueError(f"{path}: has neither LabelMe's key 'shapes' nor COCO's key 'annotations'")
    iterate = _iterate_labelme if "shapes" in document else _iterate_coco
    annotations: list[_Annotation] = []
    try:
        annotations.extend(iterate(document, path.stem, options.objects, point_count))
    except (*STRUCTURE_ERRORS, OSError) as error:
        cause = describe_structure_error(error)
        raise ValueError(f"{path}: annotation {len(annotations) + 1}: {cause}") from error
    curves = [curve for _, parts in annotations for curve in parts if curve is not None]
    skipped_names = [name for name, parts in annotations if all(part is None for part in parts)]
    if not annotations:  # In a directory, the file of an image without objects.
        warnings.warn(f"{path}: has no annotations", stacklevel=2)
    elif skipped_names:
        warnings.warn(
            f"{path}: skipped {len(skipped_names)} annotations that are points, bounding boxes or "
            f"crowds, such as {skipped_names[0]}",
            stacklevel=2,
        )
    return curves


def _iterate_labelme(
    document: Any, stem: str, objects: str | None, point_count: int | None
) -> Iterator[_Annotation]:
    height = float(document.get("imageHeight") or 0)
    for number, shape in enumerate(document["shapes"], 1):
        name, label = f"{stem}/{number}", shape.get("label")
        kind = (shape.get("shape_type") or "polygon").strip().lower()
        points = _as_vertices(shape["points"])
        if kind == "mask":
            mask, (left, top) = _decode_png(shape["mask"]), points.min(axis=0).astype(int)
            yield name, _trace_mask(mask, (top, left), height, objects, point_count, name, label)
            continue
        if kind == "circle":
            centre, rim = points
            points = make_ellipse(centre, float(np.linalg.norm(rim - centre)))
        elif kind == "rectangle" and len(points) == 2:
            points = np.c_[points[[0, 1, 1, 0], 0], points[[0, 0, 1, 1], 1]]
        closed = kind in _LABELME_CLOSED_TYPES
        if closed or kind in _LABELME_OPEN_TYPES:
            yield name, [convert_vertices(points, closed, height, point_count, name, label)]
        elif kind in ("point", "points"):
            yield name, []
        else:
            raise ValueError(f"unknown shape_type {quote_excerpt(kind)}")


def _iterate_coco(
    document: Any, stem: str, objects: str | None, point_count: int | None
) -> Iterator[_Annotation]:
    images = {image["id"]: image for image in document.get("images", [])}
    labels = {category["id"]: category.get("name") for category in document.get("categories", [])}
    for number, annotation in enumerate(document["annotations"], 1):
        image = images.get(annotation.get("image_id"), {})
        image_name = PureWindowsPath(image.get("file_name") or stem).stem if image else stem
        name = f"{image_name}/{annotation.get('id', number)}"
        category = annotation.get("category_id")
        label = labels.get(category) or (None if category is None else str(category))
        segmentation = annotation.get("segmentation")
        if not segmentation or (int(annotation.get("iscrowd") or 0) and objects != "all"):
            yield name, []
        elif isinstance(segmentation, dict):
            mask = _decode_run_lengths(segmentation)
            yield name, _trace_mask(mask, (0, 0), len(mask), objects, point_count, name, label)
        else:
            # Some exporters omit the list of parts around a single polygon.
            parts = segmentation if isinstance(segmentation[0], list) else [segmentation]
            polygons = [_as_vertices(part) for part in parts if part]
            if objects == "largest":
                polygons = sorted(polygons, key=lambda part: -abs(compute_signed_area(part)))[:1]
            height = float(image.get("height") or 0)
            names = _number_parts(name, len(polygons))
            curves = [
                convert_vertices(polygon, True, height, point_count, part_name, label)
                for polygon, part_name in zip(polygons, names, strict=True)
            ]
            yield name, curves


def _number_parts(name: str, part_count: int) -> list[str]:
    return [f"{name}/{k + 1}" if part_count > 1 else name for k in range(part_count)]


def _as_vertices(values: Any) -> Array:
    array = np.array(values, np.float64)
    if array.shape[1:] != (2,) and (array.ndim != 1 or array.size % 2):
        raise ValueError(f"expected pairs of x and y, got an array of shape {array.shape}")
    return array.reshape(-1, 2)


def _decode_png(text: str) -> Mask:
    pillow = import_optional("PIL.Image", "files")
    with pillow.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]) as image:
        check_image_size(image.width, image.height)
        return np.asarray(image.convert("L")) > 0


def _decode_run_lengths(encoding: dict[str, Any]) -> Mask:
    """Runs alternate between background and object, down the columns.

    The decoder of pycocotools 2.0.11 raises a DeprecationWarning with NumPy 2.
    """
    (height, width), counts = encoding["size"], encoding["counts"]
    check_image_size(width, height)
    counts = _decompress_counts(counts) if isinstance(counts, str) else counts
    if min(counts, default=-1) < 0 or sum(counts) != height * width:
        raise ValueError(f"the run lengths do not add up to {height} x {width} pixels")
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(width, height).T


def _decompress_counts(text: str) -> list[int]:
    """Each count is signed, with 5 bits per character, and from the fourth on a difference."""
    counts: list[int] = []
    if not re.fullmatch(r"(?:[P-o]{0,7}[0-O])*+", text):
        raise ValueError(f"invalid run lengths {quote_excerpt(text)}")
    for word in re.findall(r"[P-o]*[0-O]", text):
        value = sum((ord(letter) - ord("0")) % 32 << 5 * k for k, letter in enumerate(word))
        if value >> 5 * len(word) - 1:
            value -= 1 << 5 * len(word)
        counts.append(value + (counts[-2] if len(counts) > 2 else 0))
    return counts


def _trace_mask(
    mask: Mask,
    origin: tuple[int, int],
    height: float,
    objects: str | None,
    point_count: int | None,
    name: str,
    label: str | None,
) -> list[Curve | None]:
    curves = [
        trace_object(part._replace(origin=origin), name, height, point_count)
        for part in select_parts(mask, objects)
    ]
    for curve in curves:
        curve.label = label
    return list(curves)
