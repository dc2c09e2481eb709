"""``elasticurve train``."""

from argparse import Namespace
from pathlib import Path

from .. import arguments
from ..input import parse_comparison, read_curves
from ..output import check_writable

# The options passed to `learn.train` under their own names, if they are given.
_TRAINING_OPTIONS = (
    "architecture", "pairs", "steps", "holdout", "seed", "checkpoint", "device", "workers",
    "progress",
)  # fmt: skip


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "train",
        help="a network that estimates distances between curves like yours",
        description="Labels pairs of the curves with exact distances, trains a network on them, "
        "and prints its error on curves that were held out. It needs the extra [learn].",
        epilog="example: elasticurve train leaves/ --output leaves.safetensors --checkpoint job/",
    )
    arguments.add_inputs(parser)
    group = parser.add_argument_group("training")
    add = group.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="a .safetensors file")
    add(
        "--ignore",
        type=arguments.parse_comma_list,
        action="extend",
        metavar="A,B",
        help="as for distances; only rotation affects the model (default: ignored for images)",
    )
    add(
        "--architecture",
        choices=("matching", "siamese"),
        help="siamese is the network of Hartman et al. (default: matching)",
    )
    add("--pairs", type=int, metavar="N", help="the maximum pairs to label (default: 20000)")
    add("--steps", type=int, metavar="N", help="steps of the optimizer (default: 2000)")
    add(
        "--holdout", type=float, metavar="FRACTION", help="of the curves, to test on (default: 0.2)"
    )
    add("--seed", type=int, metavar="N", help="of every random choice (default: 0)")
    add(
        "--checkpoint",
        type=Path,
        metavar="DIRECTORY",
        help="save checkpoints here, and resume from them",
    )
    add("--device", help="where to fit the network, such as cuda (default: cpu)")
    arguments.add_orient_option(group)
    arguments.add_execution_options(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(reference=None)
    parser.set_defaults(
        run_command=run_command, model=None, method="exact", penalty=0.0, effort=1, tolerance="auto"
    )


def run_command(args: Namespace) -> None:
    if args.output.suffix != ".safetensors":
        raise ValueError(f"--output must end in .safetensors, got {args.output}")
    check_writable(args.output, args.inputs)
    from ... import learn

    curves = read_curves(args, args.inputs)
    ignore = parse_comparison(args, args.inputs, curves).ignore
    keywords = {
        name: value for name in _TRAINING_OPTIONS if (value := getattr(args, name)) is not None
    }
    model = learn.train(curves, ignore=ignore, orient=args.orient, **keywords)
    model.save(args.output)
    print(f"A model for {model.space}. On held-out curves: {model.held_out}.")
