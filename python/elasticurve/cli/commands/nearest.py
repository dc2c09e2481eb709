"""``elasticurve nearest``."""

from argparse import Namespace

import numpy as np

from ..._api.nearest import find_nearest
from ..._datamodel.collection import make_collections
from .. import arguments, cluster
from ..input import make_pattern_arguments, parse_comparison, read_unsmoothed_curves, smooth_curves
from ..output import check_outputs, print_notice, write_table

_HEADER = ("name", "label", "rank", "neighbour", "neighbour_label", "distance")


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "nearest",
        help="the nearest neighbours of each curve",
        description="Lists the nearest other curves to each curve, without computing every "
        "distance. If the curves have labels, it prints how often the nearest has the same one.",
        epilog="example: elasticurve nearest unknown.png --among leaves/ -k 3",
    )
    arguments.add_inputs(parser)
    parser.add_argument(
        "--among",
        nargs="+",
        default=[],
        metavar="INPUT",
        help="the candidate neighbours (default: the inputs)",
    )
    parser.add_argument("-k", type=int, default=1, help="neighbours for each curve (default: 1)")
    arguments.add_outputs(parser, "the neighbours (default: CSV on the standard output)")
    cluster.add_matrix_options(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(run_command=run_command)


def run_command(args: Namespace) -> None:
    paths = [*args.inputs, *args.among]
    check_outputs(args, paths)
    query_arguments = make_pattern_arguments(args) if args.among else args
    queries = read_unsmoothed_curves(query_arguments, args.inputs)
    among = read_unsmoothed_curves(args, args.among) if args.among else []
    smoothed = smooth_curves(args, queries + among)
    curves, others = smoothed[: len(queries)], smoothed[len(queries) :] or None
    comparison = parse_comparison(args, paths, curves, others)
    with cluster.open_execution(args) as execution:
        distances, indices = find_nearest(
            *make_collections(curves, others), args.k, comparison, execution
        )
    candidates = others or curves
    rows = (
        (curve.name, curve.label, rank, candidates[index].name, candidates[index].label, distance)
        for curve, row_indices, row_distances in zip(
            curves, indices, distances.tolist(), strict=True
        )
        for rank, (index, distance) in enumerate(zip(row_indices, row_distances, strict=True), 1)
    )
    write_table(args.output, _HEADER, rows, np.stack([distances, indices], axis=-1), curves)
    if all(curve.label is not None for curve in curves + candidates):
        match_count = sum(
            c.label == candidates[k].label for c, k in zip(curves, indices[:, 0], strict=True)
        )
        print_notice(
            f"The nearest curve has the same label for {match_count:,} of {len(curves):,}."
        )
