"""Solves the alignments of each iteration of a mean or a registration on a GPU."""

from collections.abc import Callable
from dataclasses import replace

from .._backends.selection import select_backend
from .._base.arrays import Array
from .._datamodel.collection import HostCollection
from .._datamodel.curve import CurveArrays
from .._datamodel.options import ComparisonOptions, ExecutionOptions

# As in cpp/src/statistics/path_solver.hpp. With None, the core solves the pairs on its threads.
type PathSolver = Callable[[CurveArrays, list[CurveArrays]], list[Array]] | None


def make_path_solver(comparison: ComparisonOptions, device: str) -> PathSolver:
    if device == "cpu":
        return None
    fixed_pose = replace(comparison, closed=False, ignore=frozenset())
    backend = select_backend(fixed_pose, ExecutionOptions(device=device))

    def solve_paths(template: CurveArrays, curves: list[CurveArrays]) -> list[Array]:
        collections = HostCollection([template], "template"), HostCollection(curves)
        return [alignment.path for alignment in backend.align_pairs(*collections)]

    return solve_paths
