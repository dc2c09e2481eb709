"""The inputs of the surveys, and the timing and checking of one case."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from workloads import make_random_walks, make_smooth_curves

SIZES = (10, 100, 1000, 10_000)
SHAPE = {"ignore": ("rotation", "scale")}
# The dimension and the comparison options of each kind of curve.
KINDS = {
    "functions": (1, {}),
    "outlines": (2, {"closed": True, **SHAPE}),
    "plane": (2, {}),
    "space": (3, SHAPE),
    "motions": (59, {}),
}
# A sweep stops after a case that is slower than this, since a grid solver takes at least 100 times
# as long at the next size.
CUTOFF_SECONDS = 0.15

_MAX_ROUND_COUNT = 20
_MIN_TOTAL_SECONDS = 0.05


class Case(NamedTuple):
    """``run`` is timed. ``check`` is not, and asserts a numeric bound on the result of ``run``."""

    run: Callable[[], Any]
    check: Callable[[Any], None]


def make_curves(kind, texture, count, point_count):
    dim, options = KINDS[kind]
    curves = make_smooth_curves(count, point_count, dim, seed=31)
    if "closed" in options:
        angle = np.linspace(0, 2 * np.pi, point_count, endpoint=False)
        curves = (
            np.exp(0.4 * curves[..., :1] * np.sin(angle / 2)[:, None])
            * np.c_[np.cos(angle), np.sin(angle)]
        )
    if texture == "noisy":
        curves = curves + 5 / point_count * make_random_walks(count, point_count, dim, seed=32)
    if texture == "pixelated":
        curves = np.round(curves * point_count / 6)
    if texture == "unequal":
        return [curves[0], *curves[1:, :: max(1, point_count // 10)]]
    if texture == "shifted_copy":
        return [curves[0], np.roll(curves[0], 3 * ("closed" in options), axis=0) + 0.1]
    return list(curves)


def measure_case(case):
    """Checks the result, and returns the minimum time in seconds."""
    times = []
    while len(times) < _MAX_ROUND_COUNT and sum(times) < _MIN_TOTAL_SECONDS:
        start = time.perf_counter()
        result = case.run()
        times.append(time.perf_counter() - start)
    case.check(result)
    return min(times)


def compute_srv_variance(functions):
    """The variance of the SRVs of functions that are sampled on one grid, without warping."""
    increments = np.diff(np.reshape(functions, (len(functions), -1)))
    return (np.sign(increments) * np.sqrt(np.abs(increments))).var(axis=0).sum()
