"""Reads the input curves and the comparison options."""

from argparse import Namespace
from collections.abc import Sequence

from .._api.smoothing import fit_smoothing, validate_width
from .._api.transforms import MAX_POINT_COUNT
from .._base.validation import validate_integer
from .._datamodel.collection import (
    CurveCollection,
    make_collections,
    resolve_batch_comparison,
    resolve_comparison,
)
from .._datamodel.curve import Curve, copy_with_points
from .._datamodel.methods import Exact
from .._datamodel.options import ComparisonOptions
from .._datamodel.pixel_contours import SmoothedContour, smooth_pixel_contour
from .._datamodel.space import Sphere
from ..files import read
from ..files._resampling import resample_with_times
from ..files._sources import IMAGE_KINDS, find_sources
from .arguments import READING_OPTIONS
from .output import print_notice


def read_curves(args: Namespace, paths: Sequence[str]) -> list[Curve]:
    """Reads every curve in ``paths``, with the options of ``add_reading_options``."""
    return smooth_curves(args, read_unsmoothed_curves(args, paths))


def make_pattern_arguments(args: Namespace) -> Namespace:
    """To read the curves that ``--partial`` matches whole, which ``--closed`` must not close."""
    return Namespace(**{**vars(args), "closed": None}) if args.partial and args.closed else args


def smooth_curves(args: Namespace, curves: list[Curve]) -> list[Curve]:
    """Applies ``--smooth``, with one width for all the curves."""
    if args.smooth is None:
        return curves
    smoothing = fit_smoothing(curves, validate_width(args.smooth, "--smooth"))
    print_notice(f"Smoothing with a width of {smoothing.width:.3g}.")
    return smoothing.smooth_curves(curves)


def read_unsmoothed_curves(args: Namespace, paths: Sequence[str]) -> list[Curve]:
    """Before ``--smooth``. Without that option, pixel contours lose their staircase here."""
    options = {
        name: value for name in READING_OPTIONS if (value := getattr(args, name)) is not None
    }
    if args.smooth is not None:
        return read(paths, **options)
    # Resampling would hide the pixel grid. The image readers smooth before they resample.
    point_count = None
    if "points" in options and not _has_images(paths):
        point_count = validate_integer(options.pop("points"), "points", 3, MAX_POINT_COUNT)
    curves = _smooth_pixel_contours(read(paths, **options))
    if point_count is None:
        return curves
    return [resample_with_times(curve, point_count) for curve in curves]


def _smooth_pixel_contours(curves: list[Curve]) -> list[Curve]:
    contours = [smooth_pixel_contour(curve.points) if curve.closed else None for curve in curves]
    if count := sum(contour is not None for contour in contours):
        print_notice(f"Smoothing {count:,} pixel contours; --smooth 0 keeps them as they are.")
    return [
        _replace_by_contour(curve, contour) if contour else curve
        for curve, contour in zip(curves, contours, strict=True)
    ]


def _replace_by_contour(curve: Curve, contour: SmoothedContour) -> Curve:
    if len(curve.landmarks):  # They must remain vertices.
        return fit_smoothing([curve], "auto").smooth_curves([curve])[0]
    return copy_with_points(curve, contour.points, closed=True)


def _has_images(paths: Sequence[str]) -> bool:
    return any(source.kind in IMAGE_KINDS for source in find_sources(paths))


def parse_comparison(
    args: Namespace,
    paths: Sequence[str],
    curves: Sequence[Curve],
    others: Sequence[Curve] | None = None,
) -> ComparisonOptions:
    """The options of ``add_comparison_options``, validated. It prints what they ignore."""
    partial = getattr(args, "partial", False)
    patterns, curves = curves, [*curves, *(others or ())]
    _check_comparable(curves, partial)
    ignore = _resolve_ignore(args.ignore, paths)
    method = args.method
    if args.model is not None:
        from ..learn import load

        method = load(args.model)
    if args.tolerance != "auto":
        if method != "exact":
            raise ValueError(f"--tolerance needs --method exact, got {args.model or method}")
        method = Exact(tolerance=args.tolerance)
    keywords = {"ignore": ignore, "method": method, "penalty": args.penalty, "effort": args.effort}
    keywords |= {"orient": args.orient, "space": _parse_reference(args.reference, curves[0])}
    keywords |= {"partial": partial, "min_coverage": getattr(args, "min_coverage", 0.0)}
    if partial:
        comparison = resolve_batch_comparison(keywords, *make_collections(patterns, others))
    else:
        comparison = resolve_comparison(keywords, CurveCollection(curves))
    closed = comparison.closed
    ignored = ["position", "parametrization"][: 1 if args.method == "none" else 2]
    ignored += ["start point"] * closed
    ignored += ignore + ["orientation"] * (comparison.orients_curves and curves[0].dim == 2)
    kind = "closed" if closed else "open"
    description = f"{len(curves):,} {kind} curves of dimension {curves[0].dim}"
    if partial:
        kind = "closed" if comparison.is_b_closed else "open"
        description = (
            f"{len(patterns):,} open curves with the arcs of {len(others or patterns):,} {kind} "
            f"curves of dimension {curves[0].dim}"
        )
    if comparison.space is not None:
        longitude, latitude = Sphere.to_degrees(comparison.space._get_reference())
        description = (
            f"{len(curves):,} curves on the sphere (--reference {longitude:.6g} {latitude:.6g})"
        )
    print_notice(f"Comparing {description}, ignoring {', '.join(ignored)}.")
    return comparison


def _parse_reference(degrees: list[float] | None, curve: Curve) -> Sphere | None:
    if degrees is None:
        return None
    if curve.space is None:
        raise ValueError(f"--reference needs curves on the sphere, but {curve.name} is Euclidean")
    return Sphere(Sphere.from_degrees(*degrees))


def _resolve_ignore(requested: list[str] | None, paths: Sequence[str]) -> list[str]:
    if requested is None:
        return ["rotation", "scale"] * _has_images(paths)
    return [name for name in dict.fromkeys(requested) if name not in ("nothing", "none")]


def _check_comparable(curves: Sequence[Curve], partial: bool) -> None:
    first = curves[0]
    for curve in curves:
        if curve.space != first.space:
            raise ValueError(
                f"only one of {first.name} and {curve.name} is on the sphere; give --space"
            )
        if curve.dim != first.dim:
            raise ValueError(
                f"{first.name} has dimension {first.dim}, but {curve.name} has {curve.dim}"
            )
        if getattr(curve, "columns", None) != getattr(first, "columns", None):
            raise ValueError(f"{first.name} and {curve.name} have different joints")
        if curve.closed != first.closed and not partial:
            closed_curve, open_curve = (first, curve) if first.closed else (curve, first)
            raise ValueError(
                f"{closed_curve.name} is closed but {open_curve.name} is open; "
                "give --closed or --no-closed"
            )
