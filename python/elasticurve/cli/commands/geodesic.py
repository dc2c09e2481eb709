"""``elasticurve geodesic``."""

from argparse import Namespace

from ..._api.geodesic import sample_geodesic
from .. import arguments
from ..output import open_figure, write_curves
from ..pairs import add_pair_inputs, read_pair


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "geodesic",
        help="the shapes on the shortest path between two curves",
        description="Computes evenly spaced curves from the first curve to the second.",
        epilog="example: elasticurve geodesic oak.png maple.png -o steps.csv --plot strip.png",
    )
    add_pair_inputs(parser)
    parser.add_argument(
        "--steps", type=int, default=7, help="the curve count, with both ends (default: 7)"
    )
    arguments.add_outputs(parser, "the curves (default: CSV on the standard output)", "a strip")
    arguments.add_comparison_options(parser)
    arguments.add_partial_options(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(run_command=run_command)


def run_command(args: Namespace) -> None:
    a, b, comparison = read_pair(args)
    steps = sample_geodesic(a, b, args.steps, comparison)
    for number, step in enumerate(steps, 1):
        step.name = f"step_{number}"
    write_curves(args.output, steps)
    if args.plot:
        from ... import plot

        with open_figure(args.plot, 11, 2.5) as figure:
            plot.geodesic(steps, same_size=comparison.ignore_scale, ax=figure.subplots())
