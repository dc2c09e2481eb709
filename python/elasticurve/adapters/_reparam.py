"""fdasrsf's two warping functions, in its conventions. None means that the call is unsupported."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._base.arrays import Array, as_real_array
from .._datamodel.polylines import as_rows
from ._node_warps import compute_node_warp

# The defaults of fdasrsf and of scikit-fda. Any other value requests a specific set of slopes.
_DEFAULT_GRID_DIMS = (7, 10)


def compute_function_warps(
    arguments: Mapping[str, Any], defaults: Mapping[str, Any]
) -> Array | None:
    """``optimum_reparam``: arrays ``(nodes,)`` or ``(nodes, count)``."""
    if (
        arguments["method"] not in ("DP", "DP2")
        or arguments["grid_dim"] not in _DEFAULT_GRID_DIMS
        or not _uses_defaults(arguments, defaults, "method", "lam", "grid_dim")
    ):
        return None
    q1, q2, time = (_validate_finite(arguments[name], name) for name in ("q1", "q2", "time"))
    if time.ndim != 1 or len(time) < 2 or not (time[1:] > time[:-1]).all():
        raise ValueError(
            "time must be a vector of at least 2 increasing values, "
            f"got {np.array2string(time, threshold=10)}"
        )
    if q2.ndim > 2 or q2.shape[:1] != time.shape or q1.shape not in (time.shape, q2.shape):
        raise ValueError(
            f"q1 and q2 must have a row for each of the {len(time)} times, and q1 must be a vector "
            f"or match q2, but their shapes are {q1.shape} and {q2.shape}"
        )
    grid = (time - time[0]) / (time[-1] - time[0])
    if arguments["method"] == "DP":  # fdasrsf's "DP" assumes uniform times.
        grid = np.linspace(0, 1, len(time))
    first, second = np.broadcast_arrays(*(as_rows(q).T[..., None] for q in (q1, q2)))
    # fdasrsf applies lam to SRVs whose squares sum to 1; the squares of a unit-norm SRV average 1.
    penalty = _validate_lam(arguments) * len(grid)
    warps = [
        _compute_normalized_warp(a, b, grid, penalty) for a, b in zip(first, second, strict=True)
    ]
    return np.array(warps).T.reshape(q2.shape)


def compute_curve_warp(arguments: Mapping[str, Any], defaults: Mapping[str, Any]) -> Array | None:
    """``optimum_reparam_curve``: arrays ``(d, nodes)``."""
    if not _uses_defaults(arguments, defaults, "lam"):
        return None
    q1, q2 = (_validate_finite(arguments[name], name) for name in ("q1", "q2"))
    if q1.ndim != 2 or q1.shape != q2.shape or q1.shape[1] < 2:
        raise ValueError(
            f"q1 and q2 must have the same shape (d, nodes), got {q1.shape} and {q2.shape}"
        )
    # For curves, fdasrsf applies lam to the unnormalized SRVs, once for each coordinate.
    penalty = (
        _validate_lam(arguments)
        * len(q1)
        / (_compute_rms_norm(q1.T) * _compute_rms_norm(q2.T) or 1)
    )
    return _compute_normalized_warp(q1.T, q2.T, np.linspace(0, 1, q1.shape[1]), penalty)


def _uses_defaults(
    arguments: Mapping[str, Any], defaults: Mapping[str, Any], *exempt_names: str
) -> bool:
    """Uses fdasrsf's signature, so it also covers the options that later versions add."""
    return all(
        arguments[name] == value for name, value in defaults.items() if name not in exempt_names
    )


def _validate_finite(values: Any, name: str) -> Array:
    array = as_real_array(values, name)
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise ValueError(f"{name} has a value that is not finite at {index}")
    return array


def _validate_lam(arguments: Mapping[str, Any]) -> float:
    if not 0 <= arguments["lam"] < np.inf:
        raise ValueError(f"lam must be finite and at least 0, got {arguments['lam']}")
    return float(arguments["lam"])


def _compute_rms_norm(q: Array) -> float:
    return float(np.sqrt(np.vdot(q, q) / len(q)))


def _compute_normalized_warp(q1: Array, q2: Array, grid: Array, penalty: float) -> Array:
    """For ``(nodes, d)`` SRVs, with a ``penalty`` that applies after normalization to norm 1."""
    norm1, norm2 = _compute_rms_norm(q1), _compute_rms_norm(q2)
    if norm1 == 0 or norm2 == 0:  # All warps have equal cost for a constant function.
        return grid
    return compute_node_warp(q1 / norm1, q2 / norm2, grid, penalty)
