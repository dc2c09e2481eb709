"""Learned, rotation-equivariant SRV features for the spans of a curve."""

from typing import override

import torch
from torch import Tensor, nn
from torch.nn import functional

from .space import Space

# A token covers two edges, and an edge two tangents.
EDGES_PER_TOKEN = 2
TANGENTS_PER_EDGE = 2

VECTOR_COUNT = 3
_SCALAR_COUNT = 5
CONTEXT_WIDTH = 24

_HIDDEN_WIDTH = 40
_LAGS = (1, 2, 4, 8)
_DILATIONS = (1, 2, 4)
# Each of an edge's vectors is a learned mixture of this many tangents around it.
_WINDOW_SIZE = 8


def compute_span_srv(total: Tensor, size: int) -> Tensor:
    """The SRV of a span of ``size`` edges whose sum is ``total``. Its squared norm is ``size``."""
    return total * (size / (total.square().sum(-1, keepdim=True) + 1e-12)).sqrt()


class Encoder(nn.Module):
    """The convolutions receive only rotation invariants, unless the space keeps rotation."""

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space
        input_count = 1 + len(_LAGS) * 2 + (0 if space.ignore_rotation else space.dim)
        self.stem = nn.Linear(input_count * _WINDOW_SIZE, _HIDDEN_WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * _HIDDEN_WIDTH, _HIDDEN_WIDTH) for _ in _DILATIONS)
        self.mixtures = nn.Linear(_HIDDEN_WIDTH, VECTOR_COUNT * _WINDOW_SIZE)
        self.scalars = nn.Linear(_HIDDEN_WIDTH, _SCALAR_COUNT)
        self.context = nn.Linear(_HIDDEN_WIDTH, 2 * CONTEXT_WIDTH)
        with torch.no_grad():  # Start near the plain SRV transform: the first vector is the edge.
            self.mixtures.weight *= 0.05
            self.mixtures.bias.zero_()[_WINDOW_SIZE // 2 - 1 : _WINDOW_SIZE // 2 + 1] = 0.5
            self.scalars.weight *= 0.2
            self.scalars.bias.fill_(0.2)

    def _pad_rows(self, rows: Tensor, before: int, after: int) -> Tensor:
        count = rows.shape[1]
        index = torch.arange(-before, count + after, device=rows.device)
        return rows.index_select(
            1, index % count if self.space.closed else index.clamp(0, count - 1)
        )

    def _get_neighbours(self, rows: Tensor, lag: int) -> tuple[Tensor, Tensor]:
        padded = self._pad_rows(rows, lag, lag)
        return padded[:, : -2 * lag], padded[:, 2 * lag :]

    def _extract_windows(self, rows: Tensor) -> Tensor:
        margin = (_WINDOW_SIZE - TANGENTS_PER_EDGE) // 2
        return self._pad_rows(rows, margin, margin).unfold(1, _WINDOW_SIZE, TANGENTS_PER_EDGE)

    def _compute_invariants(self, tangents: Tensor) -> Tensor:
        # The square root amplifies the slight shortening that a small oscillation causes.
        columns = [3 * (1.001 - tangents.norm(dim=2, keepdim=True)).sqrt()]
        for lag in _LAGS:
            before, after = self._get_neighbours(tangents, lag)
            columns += [
                (after - before).norm(dim=2, keepdim=True),
                (after + before - 2 * tangents).norm(dim=2, keepdim=True),
            ]
        return torch.cat(columns if self.space.ignore_rotation else [*columns, tangents], dim=2)

    @override
    def forward(self, tangents: Tensor) -> tuple[Tensor, Tensor]:
        """Returns each edge's features (its vectors, then its scalars) and its context."""
        hidden = self.stem(self._extract_windows(self._compute_invariants(tangents)).flatten(2))
        for layer, lag in zip(self.layers, _DILATIONS, strict=True):
            activations = functional.silu(hidden)
            hidden = hidden + layer(
                torch.cat([activations, *self._get_neighbours(activations, lag)], dim=2)
            )
        activations = functional.silu(hidden)
        mixtures = self.mixtures(activations).unflatten(2, (VECTOR_COUNT, _WINDOW_SIZE))
        vectors = mixtures @ self._extract_windows(tangents).transpose(2, 3)
        edges = torch.cat([vectors.flatten(2), self.scalars(activations)], dim=2)
        return edges, self.context(activations)

    def compute_span_srvs(self, edges: Tensor, longest_span: int) -> Tensor:
        """``(curves, sizes, ends, features)``, indexed like the spans of ``paths``."""
        vertex_count = edges.shape[1] + (not self.space.closed)
        padded = self._pad_rows(edges, longest_span, 0)
        total = torch.zeros_like(padded[:, :vertex_count])
        span_srvs = [total]
        for size in range(1, longest_span + 1):
            total = total + padded[:, longest_span - size :][:, :vertex_count]
            span_srvs.append(compute_span_srv(total, size))
        return torch.stack(span_srvs[::-1], dim=1)
