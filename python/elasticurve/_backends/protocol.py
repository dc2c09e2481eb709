"""What the API and the tiling layer require of a backend."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from .. import _core
from .._base.arrays import Array, Indices
from .._base.pipeline import consume_concurrently
from .._base.progress import ProgressCallback, offset_progress
from .._datamodel.alignment import Alignment
from .._datamodel.collection import CurveCollection, HostCollection, get_optional_arrays
from .._datamodel.curve import CurveArrays
from .._datamodel.options import ComparisonOptions, ExecutionOptions
from .._datamodel.tile import Tile

# Receives a tile's host arrays, which it must not keep. Several threads may call it at once.
type TileConsumer = Callable[[Tile, list[Array]], None]
# Receives the next finished rows of a matrix.
type RowConsumer = Callable[[Array], None]


class PairGradients(NamedTuple):
    """Double-precision arrays, which are on a GPU if the curves are.

    ``curves`` and ``others`` have shape ``(pair_count, max_point_count, dim)`` and are padded with
    zeros. A side that was not requested is None.
    """

    distances: Any
    curves: Any
    others: Any


class Backend(Protocol):
    """Compares curves in this process. It pickles, if ``execution`` has no executor.

    Backends subclass it, to inherit the methods that are not abstract.
    """

    # The default tile size of a store or an executor, or None to choose it by timing a few pairs.
    fixed_tile_size: int | None
    # Whether find_nearest skips pairs by lower bounds, instead of computing the whole matrix.
    prunes_pairs: bool
    # Whether it can fail on validated curves, as without a GPU or with a model for other curves.
    needs_preflight: bool
    # Whether the caller must first copy curves that are on a GPU to the host.
    needs_host_arrays: bool = False

    comparison: ComparisonOptions
    execution: ExecutionOptions

    def __init__(self, comparison: ComparisonOptions, execution: ExecutionOptions) -> None:
        self.comparison = comparison
        self.execution = execution

    @abstractmethod
    def compute_matrix(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        on_progress: ProgressCallback = None,
    ) -> Any:
        """The result of ``pairwise``."""

    @abstractmethod
    def align_pairs(
        self, curves: CurveCollection, others: CurveCollection, on_progress: ProgressCallback = None
    ) -> list[Alignment]:
        """The result of ``align_pairs``."""

    @abstractmethod
    def find_nearest(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        k: int,
        on_progress: ProgressCallback = None,
    ) -> tuple[Array, Indices]:
        """The result of ``nearest``."""

    @abstractmethod
    def compute_gradients(
        self,
        curves: CurveCollection,
        others: CurveCollection,
        is_requested: tuple[bool, bool] = (True, True),
    ) -> PairGradients:
        """For the pairs of ``align_pairs``. ``is_requested`` has a flag for each side."""

    def compute_distance(self, a: CurveArrays, b: CurveArrays) -> float:
        _core.check_curve(a, "a")
        _core.check_curve(b, "b")
        return float(self.compute_matrix(HostCollection([a, b]), None)[0, 1])

    def align_pair(self, a: CurveArrays, b: CurveArrays) -> Alignment:
        return self.align_pairs(HostCollection([a]), HostCollection([b], "others"))[0]

    def compute_gradient(self, a: CurveArrays, b: CurveArrays) -> tuple[float, Array, Array]:
        """The fields of the result of ``gradient``."""
        result = self.compute_gradients(HostCollection([a]), HostCollection([b], "others"))
        gradients = result.curves[0].reshape(a[0].shape), result.others[0].reshape(b[0].shape)
        return float(result.distances[0]), *gradients

    def stream_rows(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        consume_rows: RowConsumer,
        on_progress: ProgressCallback = None,
    ) -> Array:
        """Computes the matrix on the host, and passes on its rows in order as they finish."""
        matrix: Array = self.compute_matrix(rows, columns, on_progress)
        consume_rows(matrix)
        return matrix

    def stream_tiles(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        tiles: Iterable[Tile],
        consume_tile: TileConsumer,
        on_progress: ProgressCallback = None,
        with_mirror: bool = True,
    ) -> None:
        """Consumes each tile in another thread, while the next is computed.

        The consumer receives an array for each of the tile's regions. Without ``with_mirror``,
        it may receive only the first.
        """
        collections = rows.to_host(), None if columns is None else columns.to_host()

        def compute_tiles() -> Iterator[tuple[Tile, list[Array]]]:
            finished_count = 0
            for tile in tiles:
                on_tile_progress = offset_progress(finished_count, on_progress)
                distances = self.compute_matrix(*tile.select_curves(*collections), on_tile_progress)
                yield tile, tile.expand_to_regions(distances)
                finished_count += tile.pair_count

        consume_concurrently(compute_tiles(), lambda result: consume_tile(*result))

    def check_curves(self, rows: HostCollection, columns: HostCollection | None) -> None:
        """Validates whole collections before tiling, so that errors give the caller's indices."""
        native = self.comparison.native
        _core.check_curves(rows.arrays, get_optional_arrays(columns), native)
        _core.check_sizes(rows.sizes, None if columns is None else columns.sizes, native)

    def get_method_id(self) -> str:
        """Identifies the method in a store's fingerprint."""
        return self.comparison.native.method.name
