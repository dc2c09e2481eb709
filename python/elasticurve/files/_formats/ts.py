"""The .ts format of sktime, aeon and the UEA archive."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..._base.arrays import Array
from ..._base.text import ParseError, read_utf8
from ..._datamodel.curve import Curve
from .._options import ReadOptions
from .._tables.cells import iterate_lines
from .._tables.dates import parse_dates
from .._tables.numbers import ParseErrorFactory, is_number, to_numbers

# A colon separates channels, unless it is in a timestamp's parentheses.
_CHANNEL = re.compile(r"(?:[^:(]++|\([^()]*+\)|\()++")
_TIMED_SAMPLE = re.compile(r"\(([^()]*),([^(),]*)\)")


def read_ts(path: Path, name: str, options: ReadOptions) -> list[Curve]:
    """One curve for each case, with a coordinate for each channel."""
    lines = (
        (number, line.strip())
        for number, line in enumerate(iterate_lines(read_utf8(path, options.encoding)), 1)
        if line.strip() and not line.lstrip().startswith(("#", "%", "```"))
    )
    tags = _parse_tags(lines, path)
    has_labels = any(tags.get(tag, [])[:1] == ["true"] for tag in ("classlabel", "targetlabel"))
    classes = tags.get("classlabel", [])[1:]
    curves: list[Curve] = []
    for number, line in lines:

        def create_error(_: int, cause: str, number: int = number) -> ValueError:
            return ParseError(path, number, cause)

        channels = _CHANNEL.findall(line)
        label = channels.pop().strip() if has_labels and channels else None
        if not channels or (classes and str(label).casefold() not in classes):
            raise create_error(0, "expected values, a colon, and a label that @classLabel lists")
        if tags.get("timestamps") == ["true"]:
            points, times = _parse_timed_channels(channels, options, create_error)
        else:
            points, times = _parse_channels([c.split(",") for c in channels], create_error), None
        if curves and points.shape[1] != curves[0].dim:
            raise create_error(
                0, f"this case has {points.shape[1]} channels, but the first has {curves[0].dim}"
            )
        try:
            curves.append(create_series(points, times, f"{name}/{len(curves) + 1}", label))
        except ValueError as error:
            raise create_error(0, str(error)) from None
    if not curves:
        raise ValueError(f"{path}: no case follows @data")
    return curves


def create_series(points: Array, times: Array | None, name: str, label: str | None) -> Curve:
    """Omits missing samples. Those at the end are padding; the others leave a gap in the times."""
    indices = np.flatnonzero(~np.isnan(points).any(axis=1))
    if len(indices) < 2:
        raise ValueError(f"the case {name!r} has fewer than 2 complete samples")
    if times is not None:
        times = times[indices]
    elif len(indices) <= indices[-1]:
        times = indices / indices[-1]
    values = points[indices, 0] if points.shape[1] == 1 else points[indices]
    return Curve(values, times, name=name, label=label)


def _parse_tags(lines: Iterator[tuple[int, str]], path: Path) -> dict[str, list[str]]:
    """Consumes ``lines`` up to @data."""
    tags: dict[str, list[str]] = {}
    for number, line in lines:
        tag, *values = line.casefold().split()
        if tag == "@data":
            return tags
        if not tag.startswith("@"):
            raise ParseError(path, number, "expected a tag, such as @classLabel or @data")
        tags[tag[1:]] = values
    raise ValueError(f"{path}: the tag @data is missing")


def _parse_channels(channels: list[list[str]], create_error: ParseErrorFactory) -> Array:
    lengths = sorted({len(cells) for cells in channels})
    if len(lengths) > 1:
        raise create_error(0, f"the channels have between {lengths[0]} and {lengths[-1]} values")
    values = to_numbers([cell.strip() for cells in channels for cell in cells], ".", create_error)
    return values.reshape(len(channels), -1).T


def _parse_timed_channels(
    channels: list[str], options: ReadOptions, create_error: ParseErrorFactory
) -> tuple[Array, Array]:
    if any(_TIMED_SAMPLE.sub("", channel).strip(", ") for channel in channels):
        raise create_error(0, "expected samples such as (0,1.5), because @timeStamps is true")
    samples = [_TIMED_SAMPLE.findall(channel) for channel in channels]
    stamps = [[stamp.strip() for stamp, _ in channel] for channel in samples]
    if any(other != stamps[0] for other in stamps[1:]):
        raise create_error(0, "the channels have different timestamps")
    points = _parse_channels([[value for _, value in channel] for channel in samples], create_error)
    if all(map(is_number, stamps[0])):
        return points, to_numbers(stamps[0], ".", create_error)
    return points, parse_dates(stamps[0], options.date_format, create_error).values
