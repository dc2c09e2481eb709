"""The options for large jobs: a Dask cluster, and a Zarr store."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from .._base.optional import import_optional
from .._datamodel.options import ExecutionOptions
from .arguments import (
    Parser,
    add_comparison_options,
    add_device_option,
    add_execution_options,
    add_partial_options,
)
from .output import check_outside_inputs, print_notice


def add_matrix_options(parser: Parser) -> None:
    """The options of a matrix job, for ``parse_comparison`` and ``open_execution``."""
    add_comparison_options(parser, needs_matching=False)
    add_partial_options(parser)
    add_execution_options(parser)
    add_device_option(parser)
    add = parser.add_argument_group("large jobs").add_argument
    add(
        "--scheduler",
        metavar="ADDRESS",
        help="compute on the workers of this Dask scheduler, such as tcp://127.0.0.1:8786; "
        "--workers is then the threads of each task (default: 1)",
    )
    add("--tile", type=int, metavar="N", help="rows and columns of a tile (default: by timing)")


@contextmanager
def open_execution(args: Namespace) -> Iterator[ExecutionOptions]:
    """Yields the execution options. With ``--scheduler``, their executor is a Dask client."""
    execution = ExecutionOptions(args.workers, args.device, args.progress, tile=args.tile)
    if args.scheduler is None:
        yield execution
        return
    dask = import_optional("distributed", "dask")
    with dask.Client(args.scheduler, set_as_default=False) as client:
        thread_count = sum(client.nthreads().values())
        print_notice(
            f"The cluster runs {thread_count:,} tasks at once."
            if thread_count
            else "Waiting for workers."
        )
        try:
            yield replace(execution, executor=client)
        except (dask.KilledWorker, dask.comm.CommClosedError, CancelledError) as error:
            raise RuntimeError(f"the cluster at {args.scheduler} failed: {error}") from error


def resolve_store_path(output: Path | None, inputs: Sequence[str]) -> Path | None:
    """``output``, if it names a Zarr store."""
    if output is None or output.suffix.lower() != ".zarr":
        return None
    check_outside_inputs(output, inputs)
    return output
