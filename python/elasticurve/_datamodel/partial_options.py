"""The checks of ``partial=True`` that do not depend on how the curves are given."""

from collections.abc import Iterable, Mapping
from typing import Any

from .._base.validation import validate_bool
from .curve import Curve


def is_partial(keywords: Mapping[str, Any]) -> bool:
    return validate_bool(keywords.get("partial", False), "partial")


def make_partial_error(subject: str) -> ValueError:
    return ValueError(
        f"partial=True is not available for {subject}; it applies to distance, align, geodesic, "
        "pairwise, align_pairs and nearest, in Euclidean space and on the CPU"
    )


def check_open_patterns(closed: bool | None, name: str, patterns: Iterable[object]) -> None:
    """``patterns`` are the curves that are matched whole."""
    if closed is not None and not closed:
        return
    for curve in patterns:
        if isinstance(curve, Curve) and curve.closed:
            raise ValueError(
                f"partial=True matches an open curve to an arc of another, but a curve in {name} "
                f"is closed{f' ({curve.name})' if curve.name else ''}; give only its intact part"
            )
