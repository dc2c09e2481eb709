"""A collection of curves, as one argument of a call."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, override

import numpy as np

from .. import _core
from .._base.arrays import (
    Array,
    Indices,
    as_point_array,
    as_real_array,
    copy_to_device,
    copy_to_host,
    is_core_array,
    is_on_gpu,
)
from .._base.validation import validate_bool
from .curve import Curve, CurveArrays, wrap_arrays
from .inputs import (
    CurvesLike,
    is_closed,
    make_closed_mismatch_error,
    repeats_first_point,
    resolve_sphere_closed,
)
from .landmarks import Landmarks, attach_landmarks, get_landmarks
from .layouts import has_dims_first_shape, make_layout_error
from .normalization import as_curve_sequence as as_curve_sequence
from .normalization import is_stacked, normalize_curves
from .options import ComparisonOptions
from .partial_options import check_open_patterns, is_partial, make_partial_error
from .pixel_contours import SmoothedContour, smooth_pixel_contour
from .space import Sphere, infer_space


class CurveCollection:
    """The curves of one argument, which may be on a GPU. Error messages call them ``name``.

    They are converted on demand, so that a size limit can reject millions of them at once.
    ``trusts_axes`` skips the layout checks that a valid collection can fail.
    """

    def __init__(self, curves: CurvesLike, name: str = "curves", trusts_axes: bool = False) -> None:
        self.given, self.name, self.trusts_axes = as_curve_sequence(curves, name), name, trusts_axes
        self._host: HostCollection | None = None
        self.contours: dict[int, SmoothedContour] = {}  # By index, for the curves it has smoothed.

    def __len__(self) -> int:
        return len(self.given)

    @cached_property
    def curves(self) -> Sequence[Any]:
        """One stacked array, or a list of Curves and of arrays of shape ``(n,)`` or ``(n, d)``."""
        return normalize_curves(self.given, self.name, self.trusts_axes)

    @cached_property
    def arrays(self) -> list[CurveArrays]:
        """The curves as the core takes them. Raises TypeError if they are on a GPU."""
        curves = self.curves
        if is_stacked(curves) and len(curves) and not is_on_gpu(curves):
            as_point_array(curves[0], f"{self.name}[0]")  # Checks the shape and the type of all.
            return [(points, None) for points in as_real_array(curves, self.name)]
        return [
            curve._arrays
            if isinstance(curve, Curve)
            else (
                curve if is_core_array(curve) else as_point_array(curve, f"{self.name}[{k}]"),
                None,
            )
            for k, curve in enumerate(curves)
        ]

    @property
    def is_planar(self) -> bool:
        """Judged by the first curve, since the backends reject mixed dimensions."""
        if len(self) == 0:
            return False
        first = self.curves[0]
        return tuple((first.points if isinstance(first, Curve) else first).shape[1:]) == (2,)

    def to_host(self) -> "HostCollection":
        if self._host is None:
            curves = self.curves
            curves = copy_to_host(curves) if is_stacked(curves) else [*map(copy_to_host, curves)]
            self._host = HostCollection(self._derive(curves).arrays, self.name)
        return self._host

    def select_curves(self, indices: Indices) -> "CurveCollection":
        return self._derive([self.curves[k] for k in indices.tolist()])

    def replace_curves(self, replacements: Mapping[int, CurveArrays]) -> "CurveCollection":
        """Curves that were on a GPU are replaced there."""
        curves = self.curves
        if not replacements:
            return self
        if is_stacked(curves) and all(len(p) == len(curves[0]) for p, _ in replacements.values()):
            arrays = enumerate(self.to_host().arrays)
            stacked = np.stack([replacements.get(k, original)[0] for k, original in arrays])
            return self._derive(copy_to_device(stacked, curves))
        copies = list(curves)
        for k, replacement in replacements.items():
            is_bare = not isinstance(curves[k], Curve)
            copies[k] = (
                copy_to_device(replacement[0], curves[k]) if is_bare else wrap_arrays(replacement)
            )
        return self._derive(copies)

    def list_given_curves(self) -> list[Curve]:
        """Those that were given as Curves, and not as arrays."""
        return [] if is_stacked(self.given) else [c for c in self.given if isinstance(c, Curve)]

    def iterate_bare_points(self) -> Iterator[tuple[int, Array]]:
        """The index and the points, on the host, of each curve that was not given as a Curve."""
        for k in range(len(self)):
            if not is_stacked(self.given) and isinstance(self.given[k], Curve):
                continue
            if k == 0:  # Most callers stop here, which spares them the conversion of all.
                yield 0, as_point_array(copy_to_host(self.curves[0]), f"{self.name}[0]")
            else:
                yield k, self.to_host().arrays[k][0]

    def smooth_pixel_contours(self) -> None:
        """Smooths the bare arrays that are pixel contours, for a comparison of closed curves."""
        self.contours = {
            k: contour
            for k, points in (self.iterate_bare_points() if self.is_planar else ())
            if (contour := smooth_pixel_contour(points, self.to_host().arrays[k][1]))
        }
        if replacements := {k: (contour.points, None) for k, contour in self.contours.items()}:
            self.curves, self._host = self.replace_curves(replacements).curves, None
            vars(self).pop("arrays", None)

    def get_contour(self, pair_index: int) -> SmoothedContour | None:
        """A single curve is in every pair."""
        return self.contours.get(pair_index % len(self))

    def pull_back_gradients(self, gradients: Any) -> Any:
        """Converts one side of ``PairGradients`` from the smoothed contours to the given ones."""
        if gradients is None or not self.contours:
            return gradients
        counts = [
            len(self.contours[k].source[0] if k in self.contours else curve)
            for k, curve in enumerate(self.curves)
        ]
        result = np.zeros((len(gradients), max(counts), 2))
        for pair, padded in enumerate(copy_to_host(gradients)):
            own = padded[: len(self.curves[pair % len(self)])]
            own = contour.pull_back_gradient(own) if (contour := self.get_contour(pair)) else own
            result[pair, : len(own)] = own
        return copy_to_device(result, gradients)

    def _derive(self, curves: Sequence[Any]) -> "CurveCollection":
        """A collection of ``curves``, which are normalized already."""
        collection = CurveCollection([], self.name)
        collection.given = collection.curves = curves
        return collection


class HostCollection(CurveCollection):
    """A collection that is already converted. It can be sliced, and pickles as one array."""

    def __init__(self, arrays: list[CurveArrays], name: str = "curves") -> None:
        self.given = self.arrays = arrays
        self.name, self.trusts_axes, self.contours = name, True, {}

    @cached_property
    @override
    def curves(self) -> Sequence[Any]:
        # As bare arrays, a few short curves of a valid collection could count as transposed.
        return [*map(wrap_arrays, self.arrays)]

    @property
    def sizes(self) -> Indices:
        """The point count and dimension of each curve."""
        sizes = [(len(points), math.prod(points.shape[1:])) for points, _ in self.arrays]
        return np.array(sizes, np.int64).reshape(-1, 2)

    @property
    @override
    def is_planar(self) -> bool:
        return bool(self.arrays) and self.arrays[0][0].shape[1:] == (2,)

    @override
    def to_host(self) -> "HostCollection":
        return self

    @override
    def select_curves(self, indices: Indices) -> "HostCollection":
        return HostCollection([self.arrays[k] for k in indices.tolist()], self.name)

    @override
    def replace_curves(self, replacements: Mapping[int, CurveArrays]) -> "HostCollection":
        arrays = [replacements.get(k, original) for k, original in enumerate(self.arrays)]
        return HostCollection(arrays, self.name)

    @override
    def iterate_bare_points(self) -> Iterator[tuple[int, Array]]:
        return iter(())

    def __getitem__(self, indices: slice) -> "HostCollection":
        return HostCollection(self.arrays[indices], self.name)

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        # Dask would send each of a thousand small arrays in a frame of its own.
        parts = [part for curve in self.arrays for part in curve if part is not None]
        layout = [(each[0].shape, each[1] is not None, get_landmarks(each)) for each in self.arrays]
        return _unpack_collection, (
            np.concatenate(parts or [np.empty(0)], axis=None),
            layout,
            self.name,
        )


def _unpack_collection(
    values: Array, layout: list[tuple[tuple[int, ...], bool, Landmarks]], name: str
) -> HostCollection:
    values = as_real_array(values, name)  # A buffer from the network may be unaligned.
    arrays, start = list[CurveArrays](), 0
    for shape, has_times, landmarks in layout:
        times_start = start + math.prod(shape)
        end = times_start + shape[0] * has_times
        points = values[start:times_start].reshape(shape)
        times = values[times_start:end] if has_times else None
        arrays.append(attach_landmarks((points, times), landmarks))
        start = end
    return HostCollection(arrays, name)


def make_collections(
    curves: CurvesLike, others: CurvesLike | None
) -> tuple[CurveCollection, CurveCollection | None]:
    return CurveCollection(curves), None if others is None else CurveCollection(others, "others")


def get_optional_arrays(collection: CurveCollection | None) -> list[CurveArrays] | None:
    return None if collection is None else collection.arrays


def get_matrix_shape(rows: CurveCollection, columns: CurveCollection | None) -> tuple[int, int]:
    """Here and in the backends, ``columns=None`` compares the rows with each other."""
    return len(rows), len(rows if columns is None else columns)


def count_pairs(row_count: int, column_count: int | None) -> int:
    """With ``column_count=None``, the unordered pairs of distinct rows."""
    return row_count * (row_count - 1) // 2 if column_count is None else row_count * column_count


def count_matrix_pairs(
    rows: CurveCollection, columns: CurveCollection | None, is_asymmetric: bool = False
) -> int:
    if is_asymmetric:
        return math.prod(get_matrix_shape(rows, columns))
    return count_pairs(len(rows), None if columns is None else len(columns))


def resolve_comparison(
    keywords: Mapping[str, Any], *collections: CurveCollection | None
) -> ComparisonOptions:
    """The options for comparing the collections, after checking that they are comparable.

    If the curves are closed, it also smooths the collections' pixel contours. If they are on
    the sphere, it fixes one reference point for all of them.
    """
    if is_partial(keywords):
        raise make_partial_error("statistics or gradients")
    groups = [group for group in collections if group is not None]
    check_comparable([group.curves for group in groups])
    # Two or three curves in many dimensions are plausible beside a larger collection.
    shapes = [() if group.trusts_axes else getattr(group.given, "shape", ()) for group in groups]
    if shapes and all(map(has_dims_first_shape, shapes)):
        raise make_layout_error(shapes[0], groups[0].name, is_channels_first=False)
    given_curves = [curve for group in groups for curve in group.list_given_curves()]
    if space := infer_space(keywords.get("space"), [curve._space for curve in given_curves]):
        closed = resolve_sphere_closed(keywords.get("closed"), given_curves)
        comparison = ComparisonOptions.from_keywords({**keywords, "space": space}, closed)
        if space.reference is None:
            return replace(comparison, space=_compute_default_sphere(groups))
        return comparison
    comparison = ComparisonOptions.from_keywords(
        keywords, infer_closed(keywords.get("closed"), *groups)
    )
    for group in groups if comparison.closed else ():
        group.smooth_pixel_contours()
    return comparison


def resolve_batch_comparison(
    keywords: Mapping[str, Any], curves: CurveCollection, others: CurveCollection | None
) -> ComparisonOptions:
    """As :func:`resolve_comparison`, for the calls that accept ``partial``."""
    if not is_partial(keywords):
        return resolve_comparison(keywords, curves, others)
    comparison = resolve_partial_comparison(keywords, curves if others is None else others, curves)
    check_open_patterns(keywords.get("closed"), curves.name, curves.list_given_curves())
    return comparison


def resolve_partial_comparison(
    keywords: Mapping[str, Any], others: CurveCollection, curves: CurveCollection | None = None
) -> ComparisonOptions:
    """``others`` hold the arcs, and alone determine whether the comparison is closed."""
    open_keywords = {"closed": False, "space": keywords.get("space")}
    space = resolve_comparison(open_keywords, curves, others).space
    closed = infer_closed(keywords.get("closed"), others)
    return ComparisonOptions.from_keywords({**keywords, "space": space}, closed)


def _compute_default_sphere(collections: Sequence[CurveCollection]) -> Sphere:
    groups = [(group.name, group.to_host().arrays) for group in collections if len(group)]
    return Sphere(_core.compute_mean_point(groups) if groups else (0, 0, 1))


def infer_closed(closed: bool | None, *collections: CurveCollection) -> bool:
    """As :func:`resolve_closed`, but bare arrays are closed if all repeat their first point.

    An open Curve among them keeps them open.
    """
    groups = {group.name: group.curves for group in collections}
    first = next((curves[0] for curves in groups.values() if len(curves)), None)
    if closed is None and (isinstance(first, Curve) or getattr(first, "ndim", 0) == 2):
        bare_points = (points for group in collections for _, points in group.iterate_bare_points())
        given_curves = (curve for group in collections for curve in group.list_given_curves())
        if all(map(repeats_first_point, bare_points)) and all(map(is_closed, given_curves)):
            return True
    return resolve_closed(closed, **groups)


def resolve_closed(closed: bool | None, **groups: Sequence[Any]) -> bool:
    """The explicit ``closed``, or else the value on which the named collections agree."""
    if closed is not None:
        return validate_bool(closed, "closed")
    example_names = {}
    for name, curves in groups.items():
        if is_stacked(curves):
            example_names[False] = name
            continue
        for index, curve in enumerate(curves):
            if is_closed(curve) not in example_names:
                example_names[is_closed(curve)] = f"{name}[{index}]"
    if len(example_names) > 1:
        raise make_closed_mismatch_error(example_names[True], example_names[False])
    return True in example_names


def check_comparable(groups: Iterable[Sequence[Any]]) -> None:
    first = None
    for curves in groups:
        for curve in () if is_stacked(curves) else curves:
            if isinstance(curve, Curve) and type(curve) is not Curve:
                first = first or curve
                first._check_comparable(curve)
