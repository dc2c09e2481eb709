"""``elasticurve register``."""

from argparse import Namespace

import numpy as np

from ..._datamodel.curve import Curve
from ..._datamodel.options import ExecutionOptions
from .. import arguments
from ..input import read_curves, read_unsmoothed_curves
from ..output import check_outputs, open_figure, print_notice, write_table

_REGISTRATION_OPTIONS = (
    "median", "denoise", "channel_weights", "max_shift", "penalty", "least_slope", "smoothing",
    "method",
)  # fmt: skip


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "register",
        help="align functions of time with their mean",
        description="Warps the time of each function to align its peaks with the others'. Each "
        "row of the result has a function's id, a time t of the template, the function's aligned "
        "value, the time of its own that matches t, and the template's value. Several channels "
        "share one warp.",
        epilog="example: elasticurve register growth.csv --output aligned.csv --plot aligned.png",
    )
    arguments.add_inputs(parser, "files or directories of functions")
    arguments.add_outputs(
        parser,
        "the table (default: CSV on the standard output)",
        "the functions before and after, and the warps",
    )
    add = parser.add_argument_group("aligning").add_argument
    add("--template", metavar="FILE", help="the function to align with (default: the mean)")
    add("--median", action="store_true", help="align with the median, robust to outliers")
    add(
        "--denoise",
        type=arguments.parse_width,
        default="auto",
        metavar="WIDTH",
        help="smooth over this fraction of the span for matching only; 0 disables (default: auto)",
    )
    add(
        "--channel-weights",
        type=parse_weights,
        default="auto",
        metavar="A,B",
        help="one factor per channel (default: auto, which equalizes their total variations)",
    )
    add(
        "--max-shift",
        type=float,
        metavar="FRACTION",
        help="the largest shift in time, as a fraction of the span (default: no limit)",
    )
    add("--penalty", type=float, help="the warping penalty (default: relative to the data)")
    add("--least-slope", type=float, default=0.1, help="the minimum slope of a warp (default: 0.1)")
    add(
        "--smoothing",
        type=float,
        default=1.0,
        help="multiplies the warps' smoothing width (default: 1)",
    )
    add("--method", choices=("dp", "exact"), default="dp", help="how to match (default: dp)")
    arguments.add_execution_options(parser)
    arguments.add_device_option(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(run_command=run_command)


def parse_weights(text: str) -> list[float] | str:
    return text if text == "auto" else [*map(float, arguments.parse_comma_list(text))]


def run_command(args: Namespace) -> None:
    from ...statistics._function_inputs import validate_functions
    from ...statistics._functions import as_channels
    from ...statistics._model_fitter import RegistrationParameters
    from ...statistics._register import compute_registration

    check_outputs(args, [*args.inputs, *filter(None, [args.template])])
    functions = read_curves(args, args.inputs)
    _check_functions(functions)
    parameters = RegistrationParameters(
        _read_template(args), **{name: getattr(args, name) for name in _REGISTRATION_OPTIONS}
    )
    execution = ExecutionOptions(args.workers, args.device, args.progress)
    result = compute_registration(validate_functions(functions, None), execution, parameters)
    print_notice(
        f"Registered {len(functions):,} functions with a penalty of {result.penalty:.3g} and a "
        f"denoising width of {result.denoise:.3g}: "
        f"amplitude variance {result.amplitude_variance:.6g}, "
        f"phase variance {result.phase_variance:.6g}."
    )
    aligned = as_channels(result.aligned)
    channel_count = aligned.shape[2]
    times = np.broadcast_to(result.t, result.warps.shape)
    template = np.broadcast_to(result.template.points, result.aligned.shape)
    table = np.dstack([times, aligned, result.warps, template])
    suffixes = [f"_{k + 1}" for k in range(channel_count)] if channel_count > 1 else [""]
    aligned_names, template_names = (
        [name + suffix for suffix in suffixes] for name in ("aligned", "template")
    )
    rows = (
        (function.name, *row)
        for function, block in zip(functions, table, strict=True)
        for row in block.tolist()
    )
    header = ("id", "t", *aligned_names, "warp", *template_names)
    write_table(args.output, header, rows, table, functions)
    if args.plot:
        from ...plot._channels import compute_figure_height
        from ...plot._statistics import add_registration_axes, registration

        with open_figure(args.plot, 12, compute_figure_height(channel_count)) as figure:
            registration(result, axes=add_registration_axes(figure, channel_count))


def _check_functions(functions: list[Curve]) -> None:
    for function in functions:
        if function.closed:
            raise ValueError(
                f"{function.name} is not an open function of time; use the command mean"
            )
        if function.dim != functions[0].dim:
            raise ValueError(
                f"{functions[0].name} has {functions[0].dim} channels, but {function.name} has "
                f"{function.dim}; choose the same ones with --columns"
            )


def _read_template(args: Namespace) -> Curve | None:
    if args.template is None:
        return None
    curves = read_unsmoothed_curves(args, [args.template])
    if len(curves) != 1:
        raise ValueError(
            f"--template must hold one function, but {args.template} has {len(curves)}"
        )
    return curves[0]
