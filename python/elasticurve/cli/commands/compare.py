"""``elasticurve compare``."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..._datamodel.curve import Curve
from ..._datamodel.options import ExecutionOptions
from .. import arguments
from ..input import parse_comparison, read_curves, read_unsmoothed_curves
from ..output import check_outputs, open_figure, print_notice, write_table

if TYPE_CHECKING:
    from ...statistics import GroupComparison

_HEADER = ("test", "first", "second", "statistic", "r_squared", "p_value", "adjusted_p_value")


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "compare",
        help="test whether groups of curves differ",
        description="Tests by permutation whether groups of curves differ in location (PERMANOVA) "
        "or in dispersion, and then tests each pair of groups. The groups are the curves' labels: "
        "from subdirectories, labels.csv or --label. Without labels, each INPUT is one group.",
        epilog="example: elasticurve compare control/ treated/ --output tests.csv --plot means.png",
    )
    arguments.add_inputs(parser)
    arguments.add_outputs(
        parser, "the tests (default: CSV on the standard output)", "each group's mean"
    )
    add = parser.add_argument_group("testing").add_argument
    add(
        "--component",
        choices=("amplitude", "phase"),
        default="amplitude",
        help="compare the elastic distances or the warps (default: amplitude)",
    )
    add(
        "--permutation-count",
        type=int,
        default=9999,
        metavar="N",
        help="the number of permutations (default: 9999)",
    )
    add("--random-state", type=int, default=0, metavar="N", help="their seed (default: 0)")
    arguments.add_comparison_options(parser)
    arguments.add_execution_options(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(run_command=run_command)


def run_command(args: Namespace) -> None:
    from ...statistics._groups import compare_observations
    from ...statistics._observations import Observations
    from ...statistics._permutations import PermutationDesign

    check_outputs(args, args.inputs)
    curves = read_curves(args, args.inputs)
    labels = _resolve_labels(args, curves)
    design = PermutationDesign.from_arguments(
        len(curves), args.permutation_count, args.random_state, None, args.progress
    )
    comparison = parse_comparison(args, args.inputs, curves)
    execution = ExecutionOptions(args.workers, progress=args.progress)
    observations = Observations(curves, args.component, comparison.to_keywords(), execution)
    result = compare_observations(observations, labels, design)
    sizes = ", ".join(f"{label} ({size:,})" for label, size in result.sizes.items())
    print_notice(
        f"The groups {sizes} explain {result.r_squared:.1%} of the {args.component} variance: "
        f"F = {result.statistic:.4g}, p = {result.p_value:.4g}."
    )
    rows = _list_rows(result)
    write_table(args.output, _HEADER, rows, [row[3:] for row in rows])
    if args.plot:
        from ...plot._groups import draw_group_means

        with open_figure(args.plot, 10, 6) as figure:
            draw_group_means(observations, labels, figure.subplots())


def _resolve_labels(args: Namespace, curves: Sequence[Curve]) -> list[Any]:
    unlabelled = [curve for curve in curves if curve.label is None]
    if not unlabelled:
        return [curve.label for curve in curves]
    if len(unlabelled) < len(curves) or len(args.inputs) == 1:
        raise ValueError(
            f"{unlabelled[0].name} has no label; give each group as one INPUT or subdirectory, "
            "list the files in labels.csv, or name a table's column with --label"
        )
    if len(args.inputs) == len(curves):  # As from a shell pattern, such as control/*.png.
        return [str(Path(path).parent) for path in args.inputs]
    # The inputs were read together, since units and smoothing depend on the whole collection.
    labels = [path for path in args.inputs for _ in read_unsmoothed_curves(args, [path])]
    if len(labels) != len(curves):
        raise ValueError(f"each curve must be in one INPUT, but {', '.join(args.inputs)} overlap")
    return labels


def _list_rows(result: "GroupComparison") -> list[tuple[Any, ...]]:
    """A test of all groups needs no adjustment."""
    location = result.statistic, result.r_squared, result.p_value
    return [
        ("permanova", "", "", *location, result.p_value),
        ("dispersion", "", "", *astuple(result.dispersion), result.dispersion.p_value),
        *(("pairwise", *pair, *astuple(test)) for pair, test in result.pairwise.items()),
    ]
