"""Classical multidimensional scaling."""

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array, as_real_array
from .._base.optional import import_optional
from .._base.validation import validate_integer

# Larger matrices use Lanczos iteration, since a full eigendecomposition takes cubic time.
_MAX_DENSE_SIZE = 1500
# Relative to the largest distance. It accepts a matrix that was computed in single precision.
_SYMMETRY_TOLERANCE = 1e-5


def mds(matrix: ArrayLike, dim: int = 2) -> Array:
    """``(n, dim)`` points whose distances approximate those of a symmetric matrix.

    The axes are in order of decreasing variance, and each one's coordinate of largest magnitude is
    positive. Axes without a positive eigenvalue are zero.
    """
    distances = validate_distance_matrix(matrix)
    point_count, dim = len(distances), validate_integer(dim, "dim", 1, 100_000)
    points = np.zeros((point_count, dim))
    scale = distances.max()
    if scale == 0:
        return points
    gram = distances / scale
    gram *= gram
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    gram *= -0.5
    values, vectors = _compute_largest_eigenpairs(gram, min(dim, point_count))
    values[values < point_count * np.finfo(float).eps * values[0]] = 0
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    points[:, : len(values)] = vectors * signs * np.sqrt(values) * scale
    return points


def validate_distance_matrix(matrix: ArrayLike) -> Array:
    """Requires a symmetric, non-negative matrix with a zero diagonal."""
    distances = as_real_array(matrix, "matrix")
    if distances.ndim != 2 or not distances.shape[0] == distances.shape[1] > 0:
        raise ValueError(f"matrix must be square and not empty, got shape {distances.shape}")
    for i, j in np.argwhere(~(np.isfinite(distances) & (distances >= 0)))[:1].tolist():
        raise ValueError(f"matrix[{i}, {j}] must be finite and at least 0, got {distances[i, j]}")
    tolerance = _SYMMETRY_TOLERANCE * distances.max()
    for i, row in enumerate(distances):
        if row[i] > tolerance:
            raise ValueError(f"matrix[{i}, {i}] must be 0, got {row[i]}")
        for j in np.flatnonzero(np.abs(row - distances[:, i]) > tolerance)[:1].tolist():
            raise ValueError(
                f"matrix must be symmetric, got {row[j]} at [{i}, {j}] "
                f"and {distances[j, i]} at [{j}, {i}]"
            )
    return distances


def _compute_largest_eigenpairs(gram: Array, pair_count: int) -> tuple[Array, Array]:
    if len(gram) <= _MAX_DENSE_SIZE or 10 * pair_count > len(gram):
        values, vectors = np.linalg.eigh(gram)
    else:
        initial_vector = np.random.default_rng(0).normal(size=len(gram))
        eigsh = import_optional("scipy.sparse.linalg", "plot").eigsh
        values, vectors = eigsh(gram, pair_count, which="LA", v0=initial_vector)
    order = np.argsort(values)[::-1][:pair_count]
    return values[order], vectors[:, order]
