"""``elasticurve align``."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from ..._backends.selection import select_backend
from ..._datamodel.alignment import Alignment
from ..._datamodel.curve import Curve
from .. import arguments
from ..output import convert_to_coordinates, get_axis_names, open_figure, write_table
from ..pairs import add_pair_inputs, read_pair


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "align",
        help="the best matching of two curves",
        description="Matches two curves, and prints their distance and pose.",
        epilog="example: elasticurve align oak.png maple.png --plot matching.png",
    )
    add_pair_inputs(parser)
    arguments.add_outputs(parser, "the matched indices and points", "the matching and its warp")
    arguments.add_comparison_options(parser)
    arguments.add_partial_options(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(run_command=run_command)


def run_command(args: Namespace) -> None:
    a, b, comparison = read_pair(args)
    alignment = select_backend(comparison).align_pair(a._arrays, b._arrays)
    for name, value in _summarize_alignment(alignment).items():
        print(f"{name}: {value}")
    if comparison.partial:
        start, end = alignment.coverage
        print(f"coverage: {start:.10g} to {end:.10g}")
        print(f"covered_fraction: {alignment.covered_fraction:.10g}")
    if args.output:
        matched = [convert_to_coordinates(points, a) for points in alignment.matched]
        table = np.hstack([alignment.path, *matched])
        coordinates = [f"{axis}_{side}" for side in "ab" for axis in get_axis_names(a)]
        write_table(args.output, ["index_a", "index_b", *coordinates], table, table, (a, b))
    if args.plot:
        _plot_alignment(args.plot, alignment, a, b, comparison.partial)


def _summarize_alignment(alignment: Alignment) -> dict[str, str]:
    names = "distance", "angle", "phase", "lower_bound"
    lines = {name: f"{getattr(alignment, name):.10g}" for name in names}
    rotation = alignment.rotation
    if len(rotation) == 2:
        lines["rotation"] = f"{np.degrees(np.arctan2(rotation[1, 0], rotation[0, 0])):.6g} degrees"
    flags = {
        "mirrored": np.linalg.det(rotation) < 0,
        "reversed": alignment.reversed,
        "proven": alignment.proven,
    }
    return lines | {name: "yes" if is_set else "no" for name, is_set in flags.items()}


def _plot_alignment(path: Path, alignment: Alignment, a: Curve, b: Curve, partial: bool) -> None:
    from ... import plot

    with open_figure(path, 11, 4.5) as figure:
        left, right = figure.subplots(1, 2, width_ratios=(2, 1))
        draw = plot.coverage if partial else plot.matching
        draw(alignment, names=(a.name, b.name), ax=left)
        plot.warp(alignment, names=(a.name, b.name), ax=right)
