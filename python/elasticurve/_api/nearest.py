"""Nearest neighbours."""

from typing import Any, Unpack

from .. import _core
from .._backends.selection import select_backend
from .._base.arrays import Array, Indices
from .._base.progress import track_progress
from .._base.resources import check_matrix_fits
from .._base.validation import validate_integer
from .._datamodel.collection import (
    CurveCollection,
    count_matrix_pairs,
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

# Distances and indices, in C++ and again in Python, and the initial candidates.
_VALUES_PER_NEIGHBOUR = 5


@list_comparison_keywords
def nearest(
    curves: CurvesLike,
    others: CurvesLike | None = None,
    k: int = 1,
    *,
    workers: int | None = None,
    device: str = "cpu",
    progress: bool | None = None,
    executor: Any = None,
    tile: int | None = None,
    **options: Unpack[ComparisonKeywords],
) -> tuple[Array, Indices]:
    """The distances and indices, each ``(len(curves), k)``, of each curve's nearest ``others``.

    Without ``others``, each curve's nearest among the rest. The result equals a stable sort of the
    rows of :func:`pairwise`, but lower bounds prune most pairs. The other arguments are those of
    :func:`pairwise`.
    """
    rows, columns = make_collections(curves, others)
    execution = ExecutionOptions(workers, device, progress, executor, tile)
    comparison = resolve_batch_comparison(options, rows, columns)
    return find_nearest(rows, columns, k, comparison, execution)


def find_nearest(
    rows: CurveCollection,
    columns: CurveCollection | None,
    k: int,
    comparison: ComparisonOptions,
    execution: ExecutionOptions,
) -> tuple[Array, Indices]:
    k = validate_integer(k, "k", 1)
    _core.check_neighbour_count(k, len(rows) - 1 if columns is None else len(columns))
    advice = "reduce k=, or use pairwise with out="
    check_matrix_fits(len(rows), _VALUES_PER_NEIGHBOUR * k, advice)
    if execution.executor is not None:
        from .._tiling.job import Job
        from .._tiling.neighbours import find_tiled_nearest

        return find_tiled_nearest(Job(rows, columns, comparison, execution), k)
    backend = select_backend(comparison, execution)
    pair_count = count_matrix_pairs(rows, columns, comparison.partial)
    with track_progress(pair_count, execution.progress) as on_progress:
        return backend.find_nearest(rows, columns, k, on_progress)
