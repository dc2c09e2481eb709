"""Arrays of rotation matrices, and curves of them."""

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.optional import import_optional

# Below this sine, two directions count as parallel.
_MIN_SINE = 1e-12


def from_euler(angles: Array, order: str) -> Array:
    """The product, in ``order``, of the rotations by ``angles[..., :]`` about x, y and z."""
    # Avoids SciPy, whose import takes longer than reading a directory of recordings.
    product: Array = np.eye(3)
    for axis in map("xyz".index, order):
        i, j = (axis + 1) % 3, (axis + 2) % 3
        factor = np.zeros((*angles.shape[:-1], 3, 3))
        factor[..., axis, axis] = 1
        factor[..., i, i] = factor[..., j, j] = np.cos(angles[..., axis])
        factor[..., j, i] = np.sin(angles[..., axis])
        factor[..., i, j] = -factor[..., j, i]
        product = product @ factor
    return product


def to_euler(matrices: Array, order: str) -> Array:
    """The continuous angles ``(frames, 3)`` that :func:`from_euler` maps to ``matrices``."""
    # At gimbal lock, any of the equivalent angles is valid.
    rotations = _import_rotation_class().from_matrix(matrices)
    angles = rotations.as_euler(order.upper(), suppress_warnings=True)
    return unwrap_angles(
        remove_euler_flips(angles[:, [order.index(axis) for axis in "xyz"]], order)
    )


def unwrap_angles(angles: Array) -> Array:
    period_counts = np.round(np.diff(angles, axis=0, prepend=angles[:1]) / (2 * np.pi))
    continuous: Array = angles - 2 * np.pi * np.cumsum(period_counts, axis=0)
    return continuous


def remove_euler_flips(angles: Array, order: str) -> Array:
    """Removes jumps between the equivalent triples (a, b, c) and (a + pi, pi - b, c + pi)."""
    alternatives = np.pi + angles * [-1 if axis == order[1] else 1 for axis in "xyz"]
    flips = np.cos(alternatives[1:] - angles[:-1]).sum(1) > np.cos(angles[1:] - angles[:-1]).sum(1)
    flipped = np.r_[0, np.cumsum(flips)] % 2 == 1
    if flipped.mean() > 0.5:  # Keeps the input angles in most frames.
        flipped = ~flipped
    return np.where(flipped[:, None], alternatives, angles)


def from_rotation_vectors(vectors: Array) -> Array:
    matrices: Array = _import_rotation_class().from_rotvec(vectors.reshape(-1, 3)).as_matrix()
    return matrices.reshape(*vectors.shape, 3)


def to_rotation_vectors(matrices: Array) -> Array:
    vectors: Array = _import_rotation_class().from_matrix(matrices.reshape(-1, 3, 3)).as_rotvec()
    return vectors.reshape(matrices.shape[:-1])


def invert_rotations(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def rotate_vectors(matrices: Array, vectors: Array) -> Array:
    columns: Array = matrices @ vectors[..., None]
    return columns[..., 0]


def compute_increments(matrices: Array) -> Array:
    """log(R[i + 1] R[i]'): the edges of a curve in SO(3), right-translated to the identity."""
    return to_rotation_vectors(matrices[1:] @ invert_rotations(matrices[:-1]))


def integrate_increments(increments: Array, start: Array) -> Array:
    """The inverse of :func:`compute_increments`, with the initial rotation ``start``."""
    products = np.concatenate([start[None], from_rotation_vectors(increments)])
    for level in range(len(increments).bit_length()):  # A prefix product in log2(n) passes.
        products[2**level :] = products[2**level :] @ products[: -(2**level)]
    return products


def compute_shortest_rotation(start: Array, end: Array) -> Array:
    """The shortest rotation vectors from the unit vectors ``start`` to the directions ``end``."""
    axis = np.cross(start, end)
    sine = np.linalg.norm(axis, axis=-1, keepdims=True)
    angle = np.arctan2(sine, np.sum(start * end, axis=-1, keepdims=True))
    # For opposite directions, any perpendicular axis is valid.
    axis = np.where(sine > _MIN_SINE, axis, np.cross(start, np.eye(3)[np.abs(start).argmin(-1)]))
    vectors: Array = angle * axis / np.linalg.norm(axis, axis=-1, keepdims=True)
    return vectors


def interpolate_rotations(first: Array, last: Array, fraction: float) -> Array:
    """Spherical linear interpolation between two curves in SO(3), frame by frame."""
    quaternions = _import_rotation_class().from_matrix(last @ invert_rotations(first)).as_quat()
    # Continuous quaternion signs avoid a jump where the rotations differ by 180 degrees.
    dot_products = np.r_[quaternions[0, 3], np.sum(quaternions[1:] * quaternions[:-1], axis=1)]
    quaternions *= np.cumprod(np.where(dot_products < 0, -1, 1))[:, None]
    sine = np.linalg.norm(quaternions[:, :3], axis=1, keepdims=True)
    angle = 2 * np.arctan2(sine, quaternions[:, 3:])
    increments = from_rotation_vectors(
        fraction * angle * quaternions[:, :3] / np.where(sine > 0, sine, 1)
    )
    matrices: Array = increments @ first
    return matrices


def _import_rotation_class() -> Any:
    return import_optional("scipy.spatial.transform", "motion").Rotation
