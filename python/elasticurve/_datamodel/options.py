"""The options that define a distance, and those that only control its computation."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypedDict, override

from .. import _core
from .._base.resources import resolve_worker_count, validate_workers
from .._base.validation import validate_bool, validate_choice, validate_float, validate_integer
from .methods import (
    NAMED_METHODS,
    Method,
    MethodObject,
    NoWarp,
    SolverMethod,
    check_native_options,
    parse_method,
)
from .partial_options import is_partial, make_partial_error
from .space import Space, Sphere, make_sphere_error, parse_space

type Ignore = str | Collection[str]

_IGNORABLE_NAMES = ("rotation", "scale", "reflection", "direction")
# A tile of this size takes 128 MiB, and several are held at once.
_MAX_TILE_SIZE = 4096


class ComparisonKeywords(TypedDict, total=False):
    """The keyword arguments of every comparison. ``distance`` describes them."""

    closed: bool | None
    ignore: Ignore
    method: Method
    penalty: float
    effort: int
    orient: bool
    space: Space
    partial: bool
    min_coverage: float


COMPARISON_DEFAULTS: Mapping[str, Any] = {
    "closed": None,
    "ignore": (),
    "method": "exact",
    "penalty": 0.0,
    "effort": 1,
    "orient": True,
    "space": None,
    "partial": False,
    "min_coverage": 0.0,
}


def list_comparison_keywords[Function: Callable[..., Any]](function: Function) -> Function:
    """Makes ``help()`` and the manual show each keyword of ``**options``. It adds no wrapper."""
    signature = inspect.signature(function)
    *parameters, _ = signature.parameters.values()
    parameters += [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=COMPARISON_DEFAULTS[name],
            annotation=annotation,
        )
        for name, annotation in ComparisonKeywords.__annotations__.items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    return function


@dataclass(frozen=True, slots=True)
class ComparisonOptions:
    """Everything that defines the distance, validated. Derive variants with ``replace``."""

    closed: bool
    ignore: frozenset[str]
    method: MethodObject
    penalty: float
    effort: int
    orient: bool = True
    space: Sphere | None = None  # None is Euclidean space.
    partial: bool = False
    min_coverage: float = 0.0
    # With ``partial``, ``closed`` is False, since a is open and no curve is oriented or smoothed.
    is_b_closed: bool = False
    is_learned: bool = field(init=False, repr=False, compare=False)
    # For checks and transforms of curves, where a learned method counts as "none". Read-only.
    curve_options: _core.Options = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        native, method = _core.Options(), parse_method(self.method)
        native.closed = validate_bool(self.closed, "closed")
        native.penalty = validate_float(self.penalty, "penalty")
        native.effort = validate_integer(self.effort, "effort")
        for name in (ignore := _parse_ignore(self.ignore)):
            setattr(native, f"ignore_{name}", True)
        solver = method if isinstance(method, SolverMethod) else NoWarp()
        solver._configure_solver(native)
        if self.partial or validate_float(self.min_coverage, "min_coverage") != 0:
            self._configure_partial(native)
        check_native_options(native)
        if (space := parse_space(self.space)) is not None:
            _check_sphere_options(native.closed, solver is not method)
        for name, value in (
            ("closed", native.closed and not self.partial),
            ("ignore", ignore),
            ("method", method),
            ("penalty", native.penalty),
            ("effort", native.effort),
            ("orient", validate_bool(self.orient, "orient")),
            ("space", space),
            ("is_learned", solver is not method),
            ("curve_options", native),
        ):
            object.__setattr__(self, name, value)

    def _configure_partial(self, native: _core.Options) -> None:
        native.partial, native.closed = self.partial, self.is_b_closed
        native.min_coverage = validate_float(self.min_coverage, "min_coverage")
        object.__setattr__(self, "min_coverage", native.min_coverage)
        if self.partial and parse_space(self.space) is not None:
            raise make_partial_error("curves on the sphere")

    @staticmethod
    def from_keywords(keywords: Mapping[str, Any], closed: bool) -> "ComparisonOptions":
        """Cached. ``closed`` is the value resolved from ``keywords`` and the curves."""
        try:
            return _parse_keywords(closed, **keywords)
        except TypeError:  # A value is unhashable, or the uncached call raises the error again.
            pass
        return _parse_keywords.__wrapped__(closed, **keywords)

    def to_keywords(self) -> ComparisonKeywords:
        method_names = (name for name, method in NAMED_METHODS.items() if method == self.method)
        return {
            "closed": self.closed or self.is_b_closed,
            "ignore": tuple(name for name in _IGNORABLE_NAMES if name in self.ignore),
            "method": next(method_names, self.method),
            "penalty": self.penalty,
            "effort": self.effort,
            "orient": self.orient,
            "space": self.space or "euclidean",
            "partial": self.partial,
            "min_coverage": self.min_coverage,
        }

    @property
    def native(self) -> _core.Options:
        """The options for a native solver. They are shared, so callers must not modify them."""
        if self.is_learned:
            raise self.make_no_matching_error()
        return self.curve_options

    def make_no_matching_error(self) -> ValueError:
        return ValueError(
            f"method={self.to_keywords()['method']!r} estimates distances and finds no matching; "
            "use it with distance, pairwise or nearest"
        )

    @property
    def ignore_scale(self) -> bool:
        return "scale" in self.ignore

    @property
    def orients_curves(self) -> bool:
        """Whether planar curves are compared counter-clockwise, whichever way they are given."""
        return self.closed and self.orient and "direction" not in self.ignore

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        return ComparisonOptions, tuple(getattr(self, name) for name in self.__match_args__)


@lru_cache(maxsize=64, typed=True)
def _parse_keywords(closed: bool, /, **keywords: Any) -> ComparisonOptions:
    for name in keywords:
        if name not in COMPARISON_DEFAULTS:
            raise TypeError(
                f"unexpected keyword argument {name!r}; the comparison options are "
                f"{', '.join(COMPARISON_DEFAULTS)}"
            )
    if is_partial(keywords):
        keywords, closed = {**keywords, "partial": True, "is_b_closed": closed}, False
    return ComparisonOptions(**{**COMPARISON_DEFAULTS, **keywords, "closed": closed})


def _check_sphere_options(closed: bool, is_learned: bool) -> None:
    if closed:  # The planar image of a loop has a gap, which depends on the loop's location.
        raise make_sphere_error(
            "closed curves",
            'give closed=False to match their first points, or space="euclidean" for shapes',
        )
    if is_learned:
        raise make_sphere_error("learned methods", 'give method="exact", or space="euclidean"')


def _parse_ignore(ignore: Ignore) -> frozenset[str]:
    if not isinstance(ignore, Collection):  # An iterator would be exhausted by its first use.
        raise TypeError(f"ignore must be a name or a sequence of names, got {ignore!r}")
    names = [ignore] if isinstance(ignore, str) else ignore
    return frozenset(validate_choice(name, "ignore", _IGNORABLE_NAMES) for name in names)


@dataclass(frozen=True, slots=True)
class ExecutionOptions:
    """Where and how a comparison runs; ``pairwise`` describes the fields.

    The backend validates ``device``, and the tiling layer ``executor``.
    """

    workers: int | None = None
    device: str = "cpu"
    progress: bool | None = None
    executor: Any = None
    tile: int | None = None

    def __post_init__(self) -> None:
        validate_workers(self.workers)
        object.__setattr__(self, "device", str(self.device))  # It may be a torch.device.
        if self.progress is not None:
            validate_bool(self.progress, "progress")
        if self.tile is not None:
            object.__setattr__(self, "tile", validate_integer(self.tile, "tile", 1, _MAX_TILE_SIZE))

    @property
    def thread_count(self) -> int:
        """Resolved on use, since the default depends on the machine that runs a task."""
        return resolve_worker_count(self.workers)
