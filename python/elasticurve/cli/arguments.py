"""Groups of options that several commands share."""

import argparse
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from .._datamodel.space import SPACE_NAMES
from ..files._options import CHOICES

type Parser = argparse.ArgumentParser
type Subparsers = argparse._SubParsersAction[Parser]

MATCHING_METHODS = ("exact", "dp", "resnet", "none")
# The options passed to `read` under their own names.
READING_OPTIONS = (
    "closed", "points", "layout", "id", "time", "columns", "label", "dim", "decimal",
    "header", "sheet", "delimiter", "space",
    "date_format", "encoding", "foreground", "objects", "part", "landmarks",
    "representation", "joints", "up",
)  # fmt: skip


def parse_comma_list(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def parse_landmark_selection(text: str) -> bool | list[int]:
    words = parse_comma_list(text.lower())
    if words == ["all"]:
        return True
    if not words or not all(word.isdecimal() for word in words):
        raise argparse.ArgumentTypeError(f"expected 'all' or numbers such as 1,3,4, got {text!r}")
    return [*map(int, words)]


def parse_tolerance(text: str) -> float | str | None:
    name = text.strip().lower()
    if name in ("auto", "none"):
        return name if name == "auto" else None
    return float(name[:-1]) / 100 if name.endswith("%") else float(name)


def parse_width(text: str) -> float | str:
    name = text.strip().lower()
    if name == "auto":
        return name
    return float(name[:-1]) / 100 if name.endswith("%") else float(name)


def insert_default_width(argv: Sequence[str]) -> list[str]:
    """Gives a bare ``--smooth`` its value, since it would otherwise consume a following input."""

    def is_width(text: str) -> bool:
        try:
            parse_width(text)
        except ValueError:
            return False
        return True

    return [
        "--smooth=auto" if word == "--smooth" and not is_width(following) else word
        for word, following in zip_longest(argv, argv[1:], fillvalue="")
    ]


def add_inputs(parser: Parser, help: str = "files or directories of curves") -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=help)


def add_reading_options(parser: Parser) -> None:
    """The options of ``read``, for ``input.read_curves``."""
    add = parser.add_argument_group("reading").add_argument
    add(
        "--closed",
        action=argparse.BooleanOptionalAction,
        help="join each curve's ends and ignore its start (default: for images and TPS outlines)",
    )
    add(
        "--space",
        choices=SPACE_NAMES,
        help="where the curves lie (default: the sphere for longitudes and latitudes)",
    )
    add("--points", type=int, metavar="N", help="resample to N points (default: images to 200)")
    add(
        "--smooth",
        type=parse_width,
        nargs="?",
        const="auto",
        metavar="WIDTH",
        help="smooth the curves over this fraction of their span, or without WIDTH over one "
        "estimated from the noise (default: only pixel contours)",
    )
    add("--encoding", help="of text files (default: Unicode or Western Windows)")
    add(
        "--foreground",
        choices=CHOICES["foreground"],
        help="an image's shape (default: by the border)",
    )
    add(
        "--objects",
        choices=CHOICES["objects"],
        help="of an image with several (default: each label of a label image, or else an error)",
    )
    add("--part", metavar="N", help="of each TPS specimen: a curve's number, or 'landmarks'")
    add(
        "--landmarks",
        type=parse_landmark_selection,
        metavar="all|N,M",
        help="match the TPS specimens' curves through all their landmarks, or the numbered ones",
    )
    add(
        "--representation",
        choices=("angles", "positions", "rotations"),
        help="what a motion's curve holds (default: rotations, or positions for C3D)",
    )
    add("--joints", type=parse_comma_list, metavar="A,B", help="a motion's joints (default: all)")
    add("--up", choices=("x", "y", "z"), help="a motion's vertical (default: from the file)")

    add = parser.add_argument_group(
        "tables",
        "Needed only where a table is ambiguous. Give a column's name, or its number from 1.",
    ).add_argument
    add(
        "--layout",
        choices=CHOICES["layout"],
        help="one curve a file; a point a row, with an id; a curve a row; a class and then a "
        "function in each row; a function in each column; or blank lines between curves",
    )
    add(
        "--id", action="append", metavar="COLUMN", help="a column that names the curves; repeatable"
    )
    add("--time", metavar="COLUMN", help="the column of times or dates")
    add("--columns", type=parse_comma_list, metavar="X,Y", help="the columns of coordinates")
    add("--label", metavar="COLUMN", help="the column of classes")
    add("--dim", type=int, metavar="D", help="wide rows hold D blocks: all x, then all y, ...")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="the first row of numbers is a header",
    )
    add("--sheet", metavar="NAME", help="a workbook's sheet, or its number from 1")
    add("--delimiter", metavar="MARK", help="the character between cells")
    add(
        "--decimal", choices=CHOICES["decimal"], metavar="MARK", help="the decimal mark, '.' or ','"
    )
    add("--date-format", metavar="FORMAT", help="of the dates, such as %%d/%%m/%%Y")


def add_comparison_options(parser: Parser, needs_matching: bool = True) -> None:
    """The options of ``distance``, for ``input.parse_comparison``."""
    group = parser.add_argument_group("comparing")
    add = group.add_argument
    add(
        "--ignore",
        type=parse_comma_list,
        action="extend",
        metavar="A,B",
        help="any of rotation, scale, reflection and direction, or 'nothing' "
        "(default: rotation,scale for images)",
    )
    add_orient_option(group)
    add(
        "--reference",
        type=float,
        nargs=2,
        metavar=("LON", "LAT"),
        help="on the sphere, the point to transport to, in degrees (default: the mean point)",
    )
    add_method = group.add_mutually_exclusive_group().add_argument
    methods = MATCHING_METHODS if needs_matching else (*MATCHING_METHODS, "learned")
    add_method("--method", choices=methods, default="exact", help="how to match (default: exact)")
    if not needs_matching:
        add_method("--model", metavar="FILE", help="estimate with a model from 'elasticurve train'")
    parser.set_defaults(model=None)
    add("--penalty", type=float, default=0.0, help="the weight of the warping penalty (default: 0)")
    add(
        "--tolerance",
        type=parse_tolerance,
        default="auto",
        metavar="GAP",
        help="the largest relative gap to the proven lower bound, or 'none' for no proof "
        "(default: auto, which is 0.01 for closed curves)",
    )
    add("--effort", type=int, default=1, help="multiplies the poses searched (default: 1)")


def add_partial_options(parser: Parser) -> None:
    """For ``input.parse_comparison``, in the commands that compare curves in order."""
    add = parser.add_argument_group("partial matching").add_argument
    add(
        "--partial",
        action="store_true",
        help="match all of the first curve to the best arc of the second, "
        "to which alone --closed then applies",
    )
    add(
        "--min-coverage",
        type=float,
        default=0.0,
        metavar="FRACTION",
        help="the minimum length of that arc, as a fraction of the curve's (default: 0)",
    )


def add_orient_option(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--orient",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="compare closed planar curves counter-clockwise, whichever way they run (default: on)",
    )


def add_execution_options(parser: Parser) -> None:
    """``args.workers`` and ``args.progress``, as ``pairwise`` takes them."""
    add = parser.add_argument_group("running").add_argument
    add("--workers", type=int, metavar="N", help="the number of threads (default: all cores)")
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show a progress bar (default: on long jobs in a terminal)",
    )


def add_device_option(parser: Parser) -> None:
    help_text = "where to compute, such as cuda (default: cpu)"
    parser.add_argument("--device", default="cpu", help=help_text)


def add_outputs(parser: Parser, output: str, plot: str | None = None) -> None:
    """``args.output`` and ``args.plot``, for ``output``; the strings describe their contents."""
    add = parser.add_argument_group("writing").add_argument
    add("-o", "--output", type=Path, metavar="FILE", help=f"{output}, as .csv or .npy")
    if plot:
        add("--plot", type=Path, metavar="FILE", help=f"{plot}, as .png, .pdf or .svg")
