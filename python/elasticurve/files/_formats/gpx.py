"""Tracks and routes in GPX 1.0 and 1.1."""

import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ..._base.text import ParseError, quote_excerpt, read_utf8
from ..._datamodel.curve import Curve
from .._geographic import RANGE_DESCRIPTION, is_out_of_range, make_track
from .._options import ReadOptions
from .._sources import remove_gzip_suffix
from .fix_times import parse_fix_times

# A track's segments are joined: a receiver starts a new one after each pause or loss of signal.
_POINT_PATHS = {"trk": "{*}trkseg/{*}trkpt", "rte": "{*}rtept"}


def read_gpx(path: Path, options: ReadOptions) -> list[Curve]:
    root, stem = _parse_document(path, options.encoding), remove_gzip_suffix(path).stem
    elements = [
        (each, _POINT_PATHS[tag]) for each in root if (tag := _get_tag(each)) in _POINT_PATHS
    ]
    curves, short_names = [], []
    for number, (element, point_path) in enumerate(elements, 1):
        name = _get_text(element, "name") or (stem if len(elements) == 1 else f"{stem}/{number}")
        if len(fixes := element.findall(point_path)) < 2:
            short_names.append(name)
            continue
        degrees = np.array([[_parse_degrees(fix, key) for key in ("lon", "lat")] for fix in fixes])
        for index in np.flatnonzero(is_out_of_range(degrees).any(axis=1))[:1].tolist():
            values = (quote_excerpt(fixes[index].get(key, "")) for key in ("lon", "lat"))
            raise ValueError(
                f"{path}: point {index + 1} of {quote_excerpt(name)} has the longitude and "
                f"latitude {' and '.join(values)}, but {RANGE_DESCRIPTION}"
            )
        times = parse_fix_times(_get_text(fix, "time") for fix in fixes)
        curves.append(make_track(degrees, times, options.space, name, _get_text(element, "type")))
    if not curves:
        raise ValueError(f"{path}: has no track or route with at least 2 points")
    if short_names:
        warnings.warn(
            f"{path}: skipped {len(short_names)} tracks with fewer than 2 points, such as "
            f"{short_names[0]}",
            stacklevel=2,
        )
    return curves


def _parse_document(path: Path, encoding: str | None) -> ElementTree.Element:
    text = read_utf8(path, encoding).decode()
    # Some exports indent the XML declaration. As a str, the text overrides a declared encoding.
    content = text.lstrip()
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(content))
        raise ParseError(path, line, f"invalid XML: {error.msg.partition(': line')[0]}") from None
    if (tag := _get_tag(root)) != "gpx":
        raise ValueError(f"{path}: the root element must be 'gpx', got {quote_excerpt(tag)}")
    return root


def _get_tag(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _get_text(element: ElementTree.Element, tag: str) -> str | None:
    return element.findtext(f"{{*}}{tag}", "").strip() or None


def _parse_degrees(fix: ElementTree.Element, key: str) -> float:
    try:  # Some apps format numbers in the user's locale.
        return float(fix.get(key, "").replace(",", "."))
    except ValueError:
        return np.nan
