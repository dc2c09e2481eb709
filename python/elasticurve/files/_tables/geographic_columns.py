"""Finds a table's columns of longitude and latitude."""

import re
import warnings

import numpy as np

from ..._base.arrays import Array
from .._geographic import RANGE_DESCRIPTION, is_out_of_range
from .column_mapping import ColumnMapping
from .headings import LATITUDE_WORDS, LONGITUDE_WORDS, split_heading
from .point_columns import PointColumns
from .table import Table
from .time_columns import is_varying

# The other words of headings such as "decimalLatitude", "location-long" and "lat_deg".
_QUALIFIERS = frozenset((
    "decimal", "dec", "dd", "deg", "degree", "degrees", "rad", "radians", "gps", "location",
    "position", "pos", "geo", "wgs", "84", "n", "north", "e", "east", "w", "west", "s", "south",
))  # fmt: skip
_RADIANS = re.compile(r"(?<![a-z])rad(ians?)?(?![a-z])", re.IGNORECASE)
_NEGATIVE_DIRECTION = re.compile(r"(?<![a-z/])(w|west|s|south)(?![a-z/])", re.IGNORECASE)


def find_geographic_columns(
    table: Table, mapping: ColumnMapping, columns: PointColumns
) -> list[int] | None:
    """The longitude and the latitude, if the table holds tracks.

    It does not if the positions are fixed, as those of stations are, or if ``columns=`` names
    further coordinates.
    """
    options, values = table.options, mapping.values
    if options.space == "euclidean" or (options.columns is not None and len(values) != 2):
        return None
    words = {k: set(split_heading(table.get_heading(k))) - _QUALIFIERS for k in values}
    longitudes, latitudes = (
        [k for k in values if len(words[k]) == 1 and words[k] <= axis_words]
        for axis_words in (LONGITUDE_WORDS, LATITUDE_WORDS)
    )
    if not longitudes or not latitudes:
        return None
    found = longitudes + latitudes
    others = [k for k in columns.values if k not in found]
    if others and not any(is_varying(table, k, columns.grouping) for k in found):
        return None
    if len(found) > 2:
        raise table.create_error(
            f"any of {table.format_headings(found)} may be the position; give columns="
        )
    if others:
        message = (
            f"the curves are tracks on the sphere, without {table.format_headings(others)}; "
            "give columns= to select other coordinates"
        )
        warnings.warn(str(table.create_error(message)), stacklevel=2)
    return found


def convert_to_degrees(table: Table, values: Array, columns: list[int]) -> Array:
    """Degrees east and north. A heading may name radians, or west or south as positive."""
    degrees = values * [_get_unit_factor(table.get_heading(column)) for column in columns]
    for row, index in np.argwhere(is_out_of_range(degrees))[:1].tolist():
        raise table.create_error(
            f'{RANGE_DESCRIPTION}, got {degrees[row, index]:g}; give space="euclidean" if the '
            "coordinates are planar",
            row,
            columns[index],
        )
    return np.asarray(degrees)


def _get_unit_factor(heading: str) -> float:
    sign = -1 if _NEGATIVE_DIRECTION.search(heading) else 1
    return sign * (180 / np.pi if _RADIANS.search(heading) else 1)
