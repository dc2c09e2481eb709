"""``elasticurve distances``."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from ..._api.batches import compute_matrix, store_matrix
from ..._base.arrays import Array
from ..._base.resources import check_matrix_fits
from ..._datamodel.collection import CurveCollection
from ..._datamodel.curve import Curve
from .. import arguments, cluster
from ..background import consume_in_background
from ..input import parse_comparison, read_curves
from ..output import check_outputs, open_figure, write_names, write_table


def add_parser(subparsers: arguments.Subparsers) -> None:
    parser = subparsers.add_parser(
        "distances",
        help="the distance between every two curves, and a map of them",
        description="Computes the elastic distance between every two curves.",
        epilog="example: elasticurve distances leaves/ --output distances.csv --plot map.png",
    )
    arguments.add_inputs(parser)
    parser.add_argument(
        "--plot-kind",
        choices=("map", "heatmap", "dendrogram"),
        default="map",
        help="what --plot draws (default: map, by multidimensional scaling)",
    )
    output = (
        "the matrix (default: CSV on the standard output): a .zarr store that resumes, or a file"
    )
    arguments.add_outputs(parser, output, "a figure")
    cluster.add_matrix_options(parser)
    arguments.add_reading_options(parser)
    parser.set_defaults(run_command=run_command)


def run_command(args: Namespace) -> None:
    if args.partial and args.plot and args.plot_kind != "heatmap":
        raise ValueError(
            "--partial gives an asymmetric matrix, so --plot needs --plot-kind heatmap"
        )
    store_path = cluster.resolve_store_path(args.output, args.inputs)
    check_outputs(Namespace(plot=args.plot) if store_path else args, args.inputs)
    curves = read_curves(args, args.inputs)
    if len(curves) < 2:
        raise ValueError(
            f"found only one curve, {curves[0].name}; give more files, or split a table into "
            "several with --layout or --id"
        )
    comparison = parse_comparison(args, args.inputs, curves)
    if args.plot or not store_path:
        check_matrix_fits(len(curves), len(curves), "give --output matrix.zarr, without --plot")
    collection = CurveCollection(curves)
    write_matrix = partial(_write_matrix, args.output, curves)
    with cluster.open_execution(args) as execution:
        if store_path:
            matrix = store_matrix(collection, None, comparison, execution, store_path)
            # Inside the store, it cannot overwrite another job's file.
            write_names(store_path / "names.csv", curves)
        elif args.output is not None and args.output.suffix.lower() == ".csv":
            # Formatting a distance can take as long as computing it, so the two overlap.
            with consume_in_background(write_matrix) as add_rows:
                matrix = compute_matrix(collection, None, comparison, execution, add_rows)
        else:
            matrix = compute_matrix(collection, None, comparison, execution)
            write_matrix(matrix)
    if args.plot:
        _plot_matrix(args.plot, args.plot_kind, matrix[:], curves)


def _write_matrix(path: Path | None, curves: list[Curve], matrix: Any) -> None:
    """For a CSV file, ``matrix`` may be any iterable of rows."""
    names = [curve.name for curve in curves]
    rows = ((name, *row.tolist()) for name, row in zip(names, matrix, strict=True))
    write_table(path, ["name", *names], rows, matrix, curves)


def _plot_matrix(path: Path, kind: str, matrix: Array, curves: list[Curve]) -> None:
    from ... import plot

    draw = getattr(plot, "mds_map" if kind == "map" else kind)
    with open_figure(path, 9, 7) as figure:
        draw(matrix, curves, ax=figure.subplots())
