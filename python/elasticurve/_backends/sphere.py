"""Gives any backend the planar images of curves on the sphere, and converts the results back."""

from collections.abc import Iterable
from typing import Any, override

from .. import _core
from .._base.arrays import Array, Indices, is_on_gpu
from .._base.progress import ProgressCallback
from .._datamodel.alignment import Alignment, ArcInterpolator
from .._datamodel.collection import CurveCollection, HostCollection
from .._datamodel.curve import CurveArrays
from .._datamodel.landmarks import attach_landmarks, get_landmarks
from .._datamodel.space import Sphere, make_sphere_error
from .._datamodel.tangent_plane import flatten_curves
from .._datamodel.tile import Tile
from .protocol import Backend, PairGradients, RowConsumer, TileConsumer


class SphereBackend(Backend):
    """Only the methods for one pair accept a ``space`` whose reference is not resolved."""

    def __init__(self, planar: Backend, space: Sphere) -> None:
        super().__init__(planar.comparison, planar.execution)
        self._planar, self._space = planar, space
        self.fixed_tile_size, self.prunes_pairs = planar.fixed_tile_size, planar.prunes_pairs
        self.needs_preflight = planar.needs_preflight
        self.needs_host_arrays = planar.needs_host_arrays

    @override
    def compute_distance(self, a: CurveArrays, b: CurveArrays) -> float:
        planar_a, planar_b, _ = self._flatten_pair(a, b)
        return self._planar.compute_distance(planar_a, planar_b)

    @override
    def align_pair(self, a: CurveArrays, b: CurveArrays) -> Alignment:
        planar_a, planar_b, reference = self._flatten_pair(a, b)
        alignment = self._planar.align_pair(planar_a, planar_b)
        space = self._space if self._space.reference else Sphere(reference)
        alignment._undo_flattening(space, ArcInterpolator(a), ArcInterpolator(b))
        return alignment

    @override
    def compute_matrix(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        on_progress: ProgressCallback = None,
    ) -> Any:
        return self._planar.compute_matrix(*self._flatten_sides(rows, columns), on_progress)

    @override
    def stream_rows(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        consume_rows: RowConsumer,
        on_progress: ProgressCallback = None,
    ) -> Array:
        sides = self._flatten_sides(rows, columns)
        return self._planar.stream_rows(*sides, consume_rows, on_progress)

    @override
    def stream_tiles(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        tiles: Iterable[Tile],
        consume_tile: TileConsumer,
        on_progress: ProgressCallback = None,
        with_mirror: bool = True,
    ) -> None:
        sides = self._flatten_sides(rows, columns)
        self._planar.stream_tiles(*sides, tiles, consume_tile, on_progress, with_mirror)

    @override
    def find_nearest(
        self,
        rows: CurveCollection,
        columns: CurveCollection | None,
        k: int,
        on_progress: ProgressCallback = None,
    ) -> tuple[Array, Indices]:
        return self._planar.find_nearest(*self._flatten_sides(rows, columns), k, on_progress)

    @override
    def align_pairs(
        self, curves: CurveCollection, others: CurveCollection, on_progress: ProgressCallback = None
    ) -> list[Alignment]:
        sides = self._flatten_side(curves), self._flatten_side(others)
        alignments = self._planar.align_pairs(*sides, on_progress)
        a, b = ([*map(ArcInterpolator, side.to_host().arrays)] for side in (curves, others))
        for pair, alignment in enumerate(alignments):
            alignment._undo_flattening(self._space, a[pair % len(a)], b[pair % len(b)])
        return alignments

    @override
    def compute_gradients(
        self,
        curves: CurveCollection,
        others: CurveCollection,
        is_requested: tuple[bool, bool] = (True, True),
    ) -> PairGradients:
        raise make_sphere_error(
            "gradients", 'give space="euclidean" to differentiate the distance of 3-D curves'
        )

    @override
    def check_curves(self, rows: HostCollection, columns: HostCollection | None) -> None:
        planar_rows, planar_columns = self._flatten_sides(rows, columns)
        self._planar.check_curves(
            planar_rows.to_host(), None if planar_columns is None else planar_columns.to_host()
        )

    @override
    def get_method_id(self) -> str:
        return self._planar.get_method_id()

    def _flatten_pair(self, a: CurveArrays, b: CurveArrays) -> tuple[CurveArrays, CurveArrays, Any]:
        """Both images, and the reference."""
        image_a, image_b, reference = _core.flatten_pair(a, b, self._space.reference)
        return (
            attach_landmarks(image_a, get_landmarks(a)),
            attach_landmarks(image_b, get_landmarks(b)),
            reference,
        )

    def _flatten_sides(
        self, rows: CurveCollection, columns: CurveCollection | None
    ) -> tuple[CurveCollection, CurveCollection | None]:
        return self._flatten_side(rows), None if columns is None else self._flatten_side(columns)

    def _flatten_side(self, side: CurveCollection) -> CurveCollection:
        """Curves that were on a GPU return there, so that the results stay there too."""
        images = flatten_curves(side.to_host().arrays, self._space, side.name)
        if images and is_on_gpu(side.given[0]):
            return side.replace_curves(dict(enumerate(images)))
        return HostCollection(images, side.name)
