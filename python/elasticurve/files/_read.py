"""``read``: dispatches each file to its reader, then names and labels the curves."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .._api.transforms import MAX_POINT_COUNT
from .._base.validation import validate_bool, validate_integer
from .._datamodel.curve import Curve
from .._datamodel.inputs import repeats_first_point
from .._datamodel.space import Space, parse_space
from ._formats.annotations import read_annotations
from ._formats.geojson import read_geojson
from ._formats.gpx import read_gpx
from ._formats.imagej import read_rois
from ._formats.npy import read_arrays
from ._formats.tps import read_tps, resolve_scaling
from ._formats.tps_landmarks import LandmarkAttacher
from ._images.outlines import read_outlines
from ._naming import add_labels, make_names_unique
from ._options import Column, ReadOptions
from ._resampling import resample_with_times
from ._sources import IMAGE_KINDS, Source, find_sources
from ._table_files import read_table_file
from ._tables.dataframes import dataframe_to_table, is_dataframe
from ._tables.layouts import table_to_curves

_MAX_REPORTED_ERROR_COUNT = 5


def read(
    path_or_paths: Any,
    closed: bool | None = None,
    *,
    space: Space = None,
    points: int | None = None,
    layout: str | None = None,
    id: Column | Sequence[Column] | None = None,
    time: Column | None = None,
    columns: Column | Sequence[Column] | None = None,
    label: Column | None = None,
    dim: int | None = None,
    header: bool | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    foreground: str | None = None,
    objects: str | None = None,
    part: int | str | None = None,
    landmarks: bool | Sequence[int] = False,
    representation: str | None = None,
    joints: Sequence[str] | None = None,
    up: str | None = None,
) -> list[Curve]:
    """Reads the curves in a file, a directory, a list of those, or a pandas DataFrame.

    If a file is ambiguous, the error names the option that resolves it.

    Args:
        closed: Applies to all curves. By default, outlines from images, annotations and TPS files
            are closed, and so are other curves if all of them repeat their first point.
        space: Applies to all curves. By default, longitudes and latitudes give curves on a
            ``Sphere``. With "euclidean" they stay planar, in degrees, and HURDAT2's are 3-D.
        points: The point count to resample to. By default, only images are resampled, to 200.
            Functions are resampled uniformly in time, and other curves by arc length.
        layout: The layout of a table or array: "single" (one curve), "long" (a point and an id
            per row), "wide" (a curve per row), "ucr" (a class and a function per row),
            "columns" (a function per column) or "blocks" (blank lines separate curves).
        id, time, columns, label: A table's columns of names, times or dates, coordinates and
            classes, each by its heading or its one-based index. Several ``id`` columns
            identify a curve together. ``columns`` also selects DeepLabCut's body parts,
            and ``id`` and ``label`` also name properties in GeoJSON.
        dim: The number of coordinate blocks in a wide row: every x, then every y, and so on.
        header: Whether a table has a header. Needed only if its first row consists of numbers.
        sheet: A workbook's sheet, by its name or its one-based index.
        delimiter: The character between cells. " " matches any run of whitespace.
        decimal: The decimal mark, "." or ",".
        date_format: As for ``datetime.strptime``. Dates become days since 1970.
        encoding: The text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        foreground: Whether an image's shape is "dark" or "light". By default, the border decides.
        objects: "all" for every object of an image, or "largest". By default, a label image gives
            one outline per label, and a second object of comparable size is an error.
        part: The one-based index of the curve to read from each TPS specimen, or "landmarks".
        landmarks: True attaches a TPS specimen's landmarks to the nearest points of its curve. A
            list selects some, by their one-based numbers.
        representation: Of a motion: "angles", "positions" or "rotations". By default rotations,
            or positions for C3D markers.
        joints: The joints of a motion to keep.
        up: A motion's up axis, "x", "y" or "z". By default, it is inferred from the file.
    """
    closed = None if closed is None else validate_bool(closed, "closed")
    points = None if points is None else validate_integer(points, "points", 3, MAX_POINT_COUNT)
    options = ReadOptions(
        layout=layout, id=id, time=time, label=label, dim=dim, decimal=decimal, part=part,
        columns=columns, header=header, sheet=sheet, delimiter=delimiter, space=space,
        date_format=date_format, encoding=encoding, foreground=foreground, objects=objects,
    )  # fmt: skip

    attacher = None if landmarks is False or landmarks is None else LandmarkAttacher(landmarks)

    def convert_curve(curve: Curve, point_count: int | None) -> Curve:
        if space is not None and (sphere := parse_space(space)) != curve.space:
            curve = Curve(
                *curve._arrays, curve.closed, curve.name, curve.label, sphere, curve.landmarks
            )
        if closed is not None and closed != curve.closed:
            curve = curve._copy_with_arrays(*curve._arrays, closed)
        return curve if point_count is None else resample_with_times(curve, point_count)

    if is_dataframe(path_or_paths):
        if attacher:
            raise ValueError("landmarks= applies only to TPS files, got a DataFrame")
        curves = table_to_curves(dataframe_to_table(path_or_paths, options), "curve")
        return _close_loops([convert_curve(each, points) for each in curves], closed)

    def read_source(source: Source) -> list[Curve]:
        if source.kind in IMAGE_KINDS:
            outlines = _OUTLINE_READERS[source.kind](source.path, options, points)
            return [convert_curve(outline, None) for outline in outlines]
        if source.kind == "motion":
            from ..motion import read_motion

            return [read_motion(source.path, representation, joints, up=up, encoding=encoding)]
        if source.kind == "TPS":
            curves = read_tps(source.path, options, is_tps_scaled, attacher)
        else:
            curves = _READERS[source.kind](source.path, options)
        return [convert_curve(curve, points) for curve in curves]

    is_single_path = isinstance(path_or_paths, str | os.PathLike) or not isinstance(
        path_or_paths, Iterable
    )
    sources = find_sources([path_or_paths] if is_single_path else path_or_paths)
    tps_paths = [source.path for source in sources if source.kind == "TPS"]
    if attacher and (other := next((s for s in sources if s.kind != "TPS"), None)):
        raise ValueError(f"landmarks= applies only to TPS files, got {other.path}")
    is_tps_scaled = resolve_scaling(tps_paths, encoding)
    groups = _read_all(sources, read_source)
    if any(source.kind == "motion" for source in sources):
        from ..motion._motion import Motion, keep_common_markers

        motions = {k: c for k, group in enumerate(groups) for c in group if isinstance(c, Motion)}
        for k, motion in zip(motions, keep_common_markers(list(motions.values())), strict=True):
            groups[k] = [convert_curve(motion, points)]
    if not any(groups):
        raise ValueError(f"{sources[0].path}: has no polygon, line or mask")
    add_labels(sources, groups, encoding)
    make_names_unique(sources, groups)
    return _close_loops([curve for group in groups for curve in group], closed)


_OUTLINE_READERS = {"image": read_outlines, "annotation": read_annotations, "ROI": read_rois}
_READERS = {
    "table": read_table_file,
    "array": read_arrays,
    "GPX": read_gpx,
    "GeoJSON": read_geojson,
}


def _close_loops(curves: list[Curve], closed: bool | None) -> list[Curve]:
    """As for the arrays of a comparison, open curves are closed if all repeat their first point.

    A round trip on the sphere stays open.
    """
    if closed is not None or not all(
        curve.closed
        or (type(curve) is Curve and curve.space is None and repeats_first_point(curve.points))
        for curve in curves
    ):
        return curves
    return [c if c.closed else c._copy_with_arrays(*c._arrays, True) for c in curves]


def _read_all(
    sources: Sequence[Source], read_source: Callable[[Source], list[Curve]]
) -> list[list[Curve]]:
    """Continues after an unreadable file, so that one error reports several files."""
    groups, errors = [], {}
    for source in sources:
        try:
            if not source.path.is_file():
                raise ValueError(f"{source.path}: not a regular file")
            groups.append(read_source(source))
        except ValueError as error:
            has_file_name = source.path.name in str(error)
            named_error = error if has_file_name else ValueError(f"{source.path}: {error}")
            if source.is_optional:
                warnings.warn(f"skipped {named_error}", stacklevel=3)
                groups.append([])
            else:
                errors[source.path] = named_error
        if len(errors) == _MAX_REPORTED_ERROR_COUNT:
            break
    if not errors:
        return groups
    (_, first_error), *other_errors = errors.items()
    if not other_errors:
        raise first_error
    suffix = ", and possibly more" if len(errors) == _MAX_REPORTED_ERROR_COUNT else ""
    names = ", ".join(str(path) for path, _ in other_errors)
    raise ValueError(f"{first_error} (also unreadable: {names}{suffix})") from first_error
