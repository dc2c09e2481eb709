"""Comparing collections of curves."""

import os
from typing import Any, Unpack

from .._backends.protocol import RowConsumer
from .._backends.selection import select_backend
from .._base.progress import track_progress
from .._base.resources import check_matrix_fits
from .._datamodel.alignment import Alignment
from .._datamodel.collection import (
    CurveCollection,
    count_matrix_pairs,
    get_matrix_shape,
    make_collections,
    resolve_batch_comparison,
)
from .._datamodel.inputs import CurvesLike
from .._datamodel.options import (
    ComparisonKeywords,
    ComparisonOptions,
    ExecutionOptions,
    list_comparison_keywords,
)


@list_comparison_keywords
def pairwise(
    curves: CurvesLike,
    others: CurvesLike | None = None,
    *,
    workers: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
    tile: int | None = None,
    **options: Unpack[ComparisonKeywords],
) -> Any:
    """The matrix of :func:`distance` from each of ``curves`` to each of ``others``, if given.

    Args:
        curves, others: Sequences of curves, or arrays of shape ``(count, n)`` or ``(count, n, d)``.
        workers: The thread count; by default, all the cores, or one for each task of an
            executor. The result does not depend on it.
        device: "cpu", "cuda", or like "cuda:1". CuPy and PyTorch arrays on a GPU stay there, and
            so does the result, unless there is an ``out`` or an ``executor``.
        progress: Whether to show a bar; by default, on long jobs in a terminal or notebook.
        out: The path of a Zarr array to write tile by tile, which is then returned, read-only.
            The same call resumes it. A path that holds anything else raises FileExistsError.
        executor: A ``concurrent.futures.Executor`` or a Dask ``Client``, to compute the tiles.
        tile: The number of rows and columns of a tile; by default, a few seconds of work.
    """
    rows, columns = make_collections(curves, others)
    execution = ExecutionOptions(workers, device, progress, executor, tile)
    if out is None:
        advice = 'write it to disk with out="matrix.zarr", or use nearest'
        check_matrix_fits(*get_matrix_shape(rows, columns), advice)
    comparison = resolve_batch_comparison(options, rows, columns)
    if out is None:
        return compute_matrix(rows, columns, comparison, execution)
    return store_matrix(rows, columns, comparison, execution, out)


def compute_matrix(
    rows: CurveCollection,
    columns: CurveCollection | None,
    comparison: ComparisonOptions,
    execution: ExecutionOptions,
    consume_rows: RowConsumer | None = None,
) -> Any:
    """``consume_rows`` receives all the rows in order, as early as the backend finishes them."""
    if execution.executor is not None:
        from .._tiling.job import Job
        from .._tiling.matrix import compute_tiled_matrix

        matrix = compute_tiled_matrix(Job(rows, columns, comparison, execution))
        if consume_rows is not None:
            consume_rows(matrix)
        return matrix
    backend = select_backend(comparison, execution)
    pair_count = count_matrix_pairs(rows, columns, comparison.partial)
    with track_progress(pair_count, execution.progress) as on_progress:
        if consume_rows is None:
            return backend.compute_matrix(rows, columns, on_progress)
        return backend.stream_rows(rows, columns, consume_rows, on_progress)


def store_matrix(
    rows: CurveCollection,
    columns: CurveCollection | None,
    comparison: ComparisonOptions,
    execution: ExecutionOptions,
    path: str | os.PathLike[str],
) -> Any:
    from .._tiling.job import Job
    from .._tiling.matrix import compute_stored_matrix

    return compute_stored_matrix(Job(rows, columns, comparison, execution), path)


@list_comparison_keywords
def align_pairs(
    curves: CurvesLike,
    others: CurvesLike,
    *,
    workers: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
    **options: Unpack[ComparisonKeywords],
) -> list[Alignment]:
    """``align(curves[k], others[k])`` for each k, with the arguments of :func:`pairwise`.

    Either collection may hold a single curve, which is then broadcast to every pair. Curves that
    are on a GPU give ``cuda.DeviceAlignment`` objects.
    """
    first, second = CurveCollection(curves), CurveCollection(others, "others")
    comparison = resolve_batch_comparison(options, first, second)
    backend = select_backend(comparison, ExecutionOptions(workers, device, progress))
    with track_progress(max(len(first), len(second)), progress) as on_progress:
        alignments = backend.align_pairs(first, second, on_progress)
    if first.contours or second.contours:
        for pair, alignment in enumerate(alignments):
            alignment._undo_smoothing(first.get_contour(pair), second.get_contour(pair))
    return alignments
