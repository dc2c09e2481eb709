"""The two curves that ``align`` and ``geodesic`` compare."""

from argparse import Namespace

from .._datamodel.curve import Curve
from .._datamodel.options import ComparisonOptions
from .arguments import Parser, add_inputs
from .input import make_pattern_arguments, parse_comparison, read_curves
from .output import check_outputs


def add_pair_inputs(parser: Parser) -> None:
    add_inputs(parser, "files that hold the two curves")
    parser.add_argument(
        "--pick", nargs=2, metavar="NAME", help="the two curves, if the inputs hold more"
    )


def read_pair(args: Namespace) -> tuple[Curve, Curve, ComparisonOptions]:
    """Both curves, and the options for comparing them."""
    check_outputs(args, args.inputs)
    a, b = _pick_pair(args, read_curves(args, args.inputs))
    if args.partial and args.closed:
        a, _ = _pick_pair(args, read_curves(make_pattern_arguments(args), args.inputs))
    return a, b, parse_comparison(args, args.inputs, [a], [b])


def _pick_pair(args: Namespace, curves: list[Curve]) -> tuple[Curve, Curve]:
    curves_by_name = {curve.name: curve for curve in curves}
    example_names = ", ".join(list(curves_by_name)[:3]) + (
        ", ..." if len(curves_by_name) > 3 else ""
    )
    if args.pick:
        for name in args.pick:
            if name not in curves_by_name:
                raise ValueError(f"no curve is named {name!r}; the names are {example_names}")
        curves = [curves_by_name[name] for name in args.pick]
    if len(curves) != 2:
        advice = "choose with --pick NAME NAME" if len(curves) > 2 else "give another file"
        raise ValueError(f"two curves are needed, got {len(curves):,} ({example_names}); {advice}")
    return curves[0], curves[1]
