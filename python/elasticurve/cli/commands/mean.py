"""``elasticurve mean``."""

from argparse import Namespace

from ..._datamodel.collection import CurveCollection
from ..._datamodel.options import ExecutionOptions
from .. import arguments
from ..input import parse_comparison, read_curves
from ..output import check_outputs, open_figure, print_notice, write_curves


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "mean",
        help="the mean or median shape",
        description="Computes the Karcher mean of the curves, and prints their variance.",
        epilog="example: elasticurve mean leaves/ --output mean.csv --plot mean.png",
    )
    arguments.add_inputs(parser)
    parser.add_argument("--median", action="store_true", help="the median, robust to outliers")
    arguments.add_outputs(
        parser, "the curve (default: CSV on the standard output)", "the curve over the others"
    )
    arguments.add_comparison_options(parser)
    arguments.add_execution_options(parser)
    arguments.add_device_option(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(run_command=run_command)


def run_command(args: Namespace) -> None:
    from ...statistics._mean import MeanParameters, compute_mean
    from ...statistics._sample import copy_sample

    check_outputs(args, args.inputs)
    curves = read_curves(args, args.inputs)
    comparison = parse_comparison(args, args.inputs, curves)
    sample = copy_sample(CurveCollection(curves), comparison)
    execution = ExecutionOptions(args.workers, args.device, args.progress)
    result = compute_mean(sample, comparison, execution, MeanParameters(median=args.median))
    result.curve.name = "median" if args.median else "mean"
    print_notice(f"The variance about the {result.curve.name} is {result.variance:.6g}.")
    write_curves(args.output, [result.curve])
    if args.plot:
        from ... import plot

        with open_figure(args.plot, 7, 6) as figure:
            plot.mean(result, ax=figure.subplots())
