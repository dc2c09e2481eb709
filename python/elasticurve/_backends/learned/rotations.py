"""Rotations from a query to a reference, as matrices that multiply row vectors."""

import torch
from torch import Tensor

# Multiples of 90 degrees: after warping, a nearly straight or flat curve may fit best at any.
_OPEN_CANDIDATE_COUNT = 4
# On generated outlines, four peaks were no more accurate than two, and took a third longer.
_CLOSED_CANDIDATE_COUNT = 2


def _compute_planar_moments(covariance: Tensor) -> tuple[Tensor, Tensor]:
    return (
        covariance[..., 0, 0] + covariance[..., 1, 1],
        covariance[..., 0, 1] - covariance[..., 1, 0],
    )


def _build_planar_rotation(angle: Tensor) -> Tensor:
    cos, sin = angle.cos(), angle.sin()
    return torch.stack([cos, sin, -sin, cos], dim=-1).view(*angle.shape, 2, 2)


def _compute_signed_svd(covariance: Tensor) -> tuple[Tensor, Tensor]:
    """The singular vectors, signed so that their product has determinant 1."""
    left, _, right = torch.linalg.svd(covariance)
    left[..., -1] *= torch.linalg.det(left @ right).sign()[..., None]
    return left, right


def fit_rotation(covariance: Tensor) -> Tensor:
    """The Procrustes rotation for the sum of outer products of query and reference vectors."""
    if covariance.shape[-1] == 2:  # The closed form is a hundred times cheaper.
        dot, cross = _compute_planar_moments(covariance)
        return _build_planar_rotation(torch.atan2(cross, dot))
    left, right = _compute_signed_svd(covariance)
    return left @ right


def generate_open_candidates(covariance: Tensor) -> Tensor:
    """``(..., candidates, d, d)``: the best fit, rotated in its least constrained plane."""
    left, right = _compute_signed_svd(covariance)
    offsets = torch.eye(left.shape[-1]).repeat(_OPEN_CANDIDATE_COUNT, 1, 1)
    offsets[:, -2:, -2:] = _build_planar_rotation(
        torch.arange(_OPEN_CANDIDATE_COUNT) * 2 * torch.pi / _OPEN_CANDIDATE_COUNT
    )
    return left[..., None, :, :] @ offsets.to(left) @ right[..., None, :, :]


def generate_closed_candidates(covariances: Tensor) -> Tensor:
    """``(..., candidates, d, d)``: the fits at the best starts, from ``(..., starts, d, d)``."""
    if covariances.shape[-1] == 2:
        scores = torch.hypot(*_compute_planar_moments(covariances))
    else:
        scores = torch.linalg.matrix_norm(covariances)
    is_peak = (scores >= scores.roll(1, -1)) & (scores >= scores.roll(-1, -1))
    starts = (scores * is_peak).topk(_CLOSED_CANDIDATE_COUNT).indices
    return fit_rotation(covariances.take_along_dim(starts[..., None, None], dim=-3))
