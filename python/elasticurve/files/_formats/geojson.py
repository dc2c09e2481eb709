"""Lines and polygons in GeoJSON (RFC 7946)."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._base.arrays import Array
from ..._base.text import quote_excerpt
from ..._datamodel.curve import Curve
from .._geographic import DEGREE_LIMITS, RANGE_DESCRIPTION, is_out_of_range, make_track
from .._options import ReadOptions, list_columns
from .._sources import remove_gzip_suffix
from .fix_times import parse_fix_times
from .json_documents import STRUCTURE_ERRORS, describe_structure_error, read_json

# The legacy member "crs" names a projection, unless it is WGS 84, NAD83, ETRS89 or GDA.
_GEOGRAPHIC_CRS = re.compile(r"CRS:?8[34]|\b(4326|4979|4269|4267|4258|4283|7844)\b", re.IGNORECASE)
# QuPath exports the pixel coordinates of image annotations.
_PIXEL_PROPERTIES = {"objectType", "object_type", "isLocked"}
_NAME_PROPERTIES = ("name", "id")
_LABEL_PROPERTIES = ("label", "class", "classification", "category")


class _Line(NamedTuple):
    coordinates: Array
    closed: bool


class _Feature(NamedTuple):
    name: str
    label: str | None
    lines: list[_Line]
    times: Array | None
    is_in_pixels: bool


def read_geojson(path: Path, options: ReadOptions) -> list[Curve]:
    document, stem = read_json(path, options.encoding), remove_gzip_suffix(path).stem
    members = document.get("features", [document]) if isinstance(document, dict) else document
    if not isinstance(members, list):
        raise ValueError(f"{path}: expected a geometry, a Feature or a list of Features")
    features: list[_Feature] = []
    try:
        for number, member in enumerate(members, 1):
            default_name = stem if len(members) == 1 else f"{stem}/{number}"
            features.append(_parse_feature(member, default_name, options))
    except STRUCTURE_ERRORS as error:
        cause = describe_structure_error(error)
        raise ValueError(f"{path}: feature {len(features) + 1}: {cause}") from error
    if not any(feature.lines for feature in features):
        raise ValueError(f"{path}: has no line or polygon with at least 2 points")
    if skipped_names := [feature.name for feature in features if not feature.lines]:
        warnings.warn(
            f"{path}: skipped {len(skipped_names)} features that are points or empty, such as "
            f"{skipped_names[0]}",
            stacklevel=2,
        )
    is_geographic = _is_geographic(document, features, path, options)
    return [
        curve for feature in features for curve in _build_curves(feature, is_geographic, options)
    ]


def _parse_feature(member: Any, default_name: str, options: ReadOptions) -> _Feature:
    is_feature = "geometry" in member or member["type"] == "Feature"
    properties = {"id": member.get("id"), **(member.get("properties") or {})}
    names = [_get_property(properties, key, "id") for key in list_columns(options.id)]
    name = "/".join(filter(None, names)) if names else _find_property(properties, _NAME_PROPERTIES)
    if options.label is None:
        label = _find_property(properties, _LABEL_PROPERTIES)
    else:
        label = _get_property(properties, options.label, "label")
    lines = list(_iterate_lines(member["geometry"] if is_feature else member))
    return _Feature(
        name or default_name,
        label,
        lines,
        _parse_times(properties, len(lines[0].coordinates)) if len(lines) == 1 else None,
        not _PIXEL_PROPERTIES.isdisjoint(properties),
    )


def _get_property(properties: dict[str, Any], key: object, option: str) -> str | None:
    if key not in properties:
        raise ValueError(f"{option}= must be one of the properties {[*properties]}, got {key!r}")
    value = properties[str(key)]
    value = value.get("name") if isinstance(value, dict) else value
    return None if value in (None, "") else str(value)


def _find_property(properties: dict[str, Any], names: tuple[str, ...]) -> str | None:
    keys = (key for name in names for key in properties if key.lower() == name)
    return next(filter(None, (_get_property(properties, key, "") for key in keys)), None)


def _parse_times(properties: dict[str, Any], point_count: int) -> Array | None:
    """The two conventions of converters from GPX."""
    nested = properties.get("coordinateProperties") or {}
    times = properties.get("coordTimes") or nested.get("times") or []
    return parse_fix_times(times) if len(times) == point_count else None


def _iterate_lines(geometry: Any) -> Iterator[_Line]:
    """A polygon gives its outer ring. Lines of fewer than 2 points are omitted."""
    kind = "Point" if geometry is None else geometry["type"]
    match kind:
        case "GeometryCollection":
            for member in geometry["geometries"]:
                yield from _iterate_lines(member)
            return
        case "Point" | "MultiPoint":
            return
        case "LineString" | "MultiLineString":
            parts = [geometry["coordinates"]] if kind == "LineString" else geometry["coordinates"]
            lines = _join_parts([_parse_positions(part) for part in parts if part])
        case "Polygon" | "MultiPolygon":
            polygons = [geometry["coordinates"]] if kind == "Polygon" else geometry["coordinates"]
            lines = [_parse_positions(rings[0]) for rings in polygons if rings]
        case _:
            raise ValueError(f"unknown geometry type {quote_excerpt(str(kind))}")
    yield from (_Line(line, kind.endswith("Polygon")) for line in lines if len(line) > 1)


def _parse_positions(positions: Any) -> Array:
    """Drops the altitudes."""
    for index, position in enumerate(positions):
        if not isinstance(position, list) or len(position) < 2:
            raise ValueError(
                f"position {index + 1} must be a list of at least 2 numbers, got "
                f"{quote_excerpt(str(position))}"
            )
    coordinates = np.array([position[:2] for position in positions], np.float64).reshape(-1, 2)
    for index in np.flatnonzero(~np.isfinite(coordinates).all(axis=1))[:1].tolist():
        raise ValueError(f"position {index + 1} must be finite, got {positions[index][:2]}")
    return coordinates


def _join_parts(parts: list[Array]) -> list[Array]:
    """Joins parts that meet, as those of a line that was cut at the antimeridian do."""
    groups: list[list[Array]] = []
    for part in parts:
        if groups and np.abs(groups[-1][-1][-1] - part[0]).tolist() in ([0, 0], [360, 0]):
            groups[-1] += [part[1:]] * (len(part) > 1)
        else:
            groups.append([part])
    return [np.concatenate(group) for group in groups]


def _is_geographic(
    document: Any, features: list[_Feature], path: Path, options: ReadOptions
) -> bool:
    """False for projected coordinates and for pixels."""
    crs = document.get("crs") if isinstance(document, dict) else None
    if crs and not _GEOGRAPHIC_CRS.search(str(crs)):
        return False
    if any(feature.is_in_pixels for feature in features):
        return False
    coordinates = np.concatenate([line.coordinates for each in features for line in each.lines])
    if not (is_invalid := is_out_of_range(coordinates).any(axis=1)).any():
        return True
    if options.space == "euclidean" or np.abs(coordinates).max() > 2 * DEGREE_LIMITS[0]:
        return False
    raise ValueError(
        f"{path}: has the position {coordinates[is_invalid][0].tolist()}, but {RANGE_DESCRIPTION}, "
        'in that order; give space="euclidean" if the coordinates are planar'
    )


def _build_curves(feature: _Feature, is_geographic: bool, options: ReadOptions) -> Iterator[Curve]:
    for number, (coordinates, closed) in enumerate(feature.lines, 1):
        name = feature.name if len(feature.lines) == 1 else f"{feature.name}/{number}"
        if is_geographic:
            yield make_track(coordinates, feature.times, options.space, name, feature.label, closed)
        else:
            yield Curve(coordinates, feature.times, closed, name, feature.label)
