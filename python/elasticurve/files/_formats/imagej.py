"""ImageJ's regions of interest: a .roi file, or a .zip from the ROI Manager."""

import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from ..._base.arrays import Array
from ..._base.optional import import_optional
from ..._base.text import MAX_FILE_BYTES
from ..._datamodel.curve import Curve
from ..._datamodel.polylines import compute_edge_lengths, compute_signed_area
from .._images.polygons import convert_vertices, make_ellipse
from .._options import ReadOptions
from .._sources import is_roi_entry

_CLOSED_TYPES = ("POLYGON", "RECT", "OVAL", "FREEHAND", "TRACED")
_OPEN_TYPES = ("LINE", "FREELINE", "POLYLINE", "ANGLE")
_POINTS_PER_SPLINE_SEGMENT = 16
_POINTS_PER_CORNER = 25


def read_rois(path: Path, options: ReadOptions, point_count: int | None) -> list[Curve]:
    curves, skipped_names = [], []
    try:
        for name, roi in _iterate_rois(path):
            kind, is_composite = roi.roitype.name, roi.multi_coordinates is not None
            has_curve = kind in _CLOSED_TYPES + _OPEN_TYPES
            parts = (
                _list_parts(roi) if has_curve and roi.subtype.name not in ("TEXT", "IMAGE") else []
            )
            if options.objects == "largest" and is_composite and parts:
                parts = [max(parts, key=lambda part: abs(compute_signed_area(part)))]
            converted = [
                convert_vertices(
                    part,
                    kind in _CLOSED_TYPES,
                    0,
                    point_count,
                    f"{name}/{number}" if len(parts) > 1 else name,
                    is_traced=kind == "TRACED",
                )
                for number, part in enumerate(parts, 1)
            ]
            curves += [curve for curve in converted if curve is not None]
            skipped_names += [name] * all(curve is None for curve in converted)
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # The decoders raise many types for corrupt files.
        raise ValueError(f"{path}: cannot read the ImageJ ROIs: {error}") from error
    if not curves:
        raise ValueError(f"{path}: has no ImageJ ROI that is an outline or a line")
    if skipped_names:
        warnings.warn(
            f"{path}: skipped {len(skipped_names)} ROIs that are points or text, such as "
            f"{skipped_names[0]}",
            stacklevel=2,
        )
    return curves


def _iterate_rois(path: Path) -> Iterator[tuple[str, Any]]:
    """Each ROI and its name. As in ImageJ, that is its file's name, which users rename."""
    roi_class = import_optional("roifile", "files").ImagejRoi
    if path.suffix.lower() == ".roi":
        yield path.stem, roi_class.fromfile(path, maxsize=MAX_FILE_BYTES)
        return
    # roifile's own loop discards the names, and fails on the metadata files of macOS.
    with zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if is_roi_entry(entry.filename)]
        if (size := sum(entry.file_size for entry in entries)) > MAX_FILE_BYTES:
            raise ValueError(f"{size:,} bytes exceeds the limit of {MAX_FILE_BYTES:,}")
        for entry in entries:
            name = f"{path.stem}/{PurePosixPath(entry.filename).with_suffix('')}"
            yield name, roi_class.frombytes(archive.read(entry))


def _list_parts(roi: Any) -> list[Array]:
    parts = [np.asarray(part, np.float64) for part in roi.coordinates(multi=True) if len(part)]
    if roi.multi_coordinates is not None or not parts:
        return _remove_holes(parts)
    (points,), kind = parts, roi.roitype.name
    low, high = points.min(axis=0), points.max(axis=0)
    if kind == "OVAL":  # roifile gives only 32 points.
        return [make_ellipse((low + high) / 2, (high - low) / 2)]
    if kind == "RECT" and roi.rounded_rect_arc_size > 0:
        radii = np.minimum(roi.rounded_rect_arc_size, high - low) / 2
        angles = np.pi / 2 * (np.arange(4)[:, None] + np.linspace(0, 1, _POINTS_PER_CORNER))
        signs = np.repeat([[1, 1], [-1, 1], [-1, -1], [1, -1]], _POINTS_PER_CORNER, axis=0)
        arcs = radii * np.c_[np.cos(angles.ravel()), np.sin(angles.ravel())]
        return [(low + high) / 2 + signs * ((high - low) / 2 - radii) + arcs]
    if roi.options & type(roi.options).SPLINE_FIT and len(points) > 2:
        return [_fit_spline(points, kind in _CLOSED_TYPES)]
    return parts


def _fit_spline(nodes: Array, closed: bool) -> Array:
    """The file has only the nodes of the spline, whose knots are spaced by root chord length."""
    nodes = np.r_[nodes, nodes[:1]] if closed else nodes
    nodes = nodes[np.r_[True, compute_edge_lengths(nodes) > 0]]
    if len(nodes) < 3:
        return nodes
    knots = np.r_[0, np.cumsum(np.sqrt(compute_edge_lengths(nodes)))]
    spline = import_optional("scipy.interpolate", "files").CubicSpline(
        knots, nodes, bc_type="periodic" if closed else "natural"
    )
    sample_count = _POINTS_PER_SPLINE_SEGMENT * (len(nodes) - 1)
    points: Array = spline(np.linspace(0, knots[-1], sample_count, endpoint=not closed))
    return points


def _remove_holes(parts: list[Array]) -> list[Array]:
    """Keeps the parts of a composite that an even number of the others enclose."""
    probes = np.array([(part[0] + part[1 % len(part)]) / 2 for part in parts]).reshape(-1, 2)
    depths = np.zeros(len(parts), int)
    for index, part in enumerate(parts):
        is_in_box = ((probes > part.min(axis=0)) & (probes < part.max(axis=0))).all(axis=1)
        is_in_box[index] = False
        for other_index in np.flatnonzero(is_in_box):
            rays = (part - probes[other_index]) @ np.array([1, 1j])
            winding_angle = np.angle(np.roll(rays, -1) * rays.conj()).sum()
            depths[other_index] += abs(winding_angle) > np.pi
    return [part for part, depth in zip(parts, depths, strict=True) if depth % 2 == 0]
