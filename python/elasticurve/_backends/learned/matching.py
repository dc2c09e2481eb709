"""The default architecture: learned SRVs, matched coarsely, with a learned correction."""

from typing import override

import numpy as np
import torch
from torch import Tensor, nn

from ..._base.arrays import Array
from . import paths
from .encoder import (
    CONTEXT_WIDTH,
    EDGES_PER_TOKEN,
    TANGENTS_PER_EDGE,
    VECTOR_COUNT,
    Encoder,
    compute_span_srv,
)
from .network import Codes, Network, gather_rows
from .rotations import fit_rotation, generate_closed_candidates, generate_open_candidates
from .space import Space, compute_mean_tangents

# The loss is relative, except for distances below about this value, which would dominate it.
_LOSS_OFFSET = 0.05

# (token count, edge count of the longest span). Functions have many extrema and steep warps. Closed
# curves try the most poses, and get the resolution that takes 1% of the exact solver's time.
_FUNCTION_RESOLUTION = (64, 9)
_CLOSED_RESOLUTION = (24, 5)
_OPEN_RESOLUTION = (32, 6)
_HEAD_WIDTH = 48


def select_resolution(space: Space) -> tuple[int, int]:
    if space.dim == 1:
        return _FUNCTION_RESOLUTION
    return _CLOSED_RESOLUTION if space.closed else _OPEN_RESOLUTION


class Matching(Network):
    name = "matching"
    learning_rate = 5e-3

    def __init__(self, space: Space) -> None:
        super().__init__(space)
        self.token_count, self.longest_span = select_resolution(space)
        self.edge_count = EDGES_PER_TOKEN * self.token_count
        self.bytes_per_pair = 4 * self.token_count * (self.longest_span + 1) * (self.edge_count + 1)
        self.encoder = Encoder(space)
        self.span_context = nn.Parameter(torch.zeros(self.longest_span + 1, CONTEXT_WIDTH))
        self.misfit_context = nn.Parameter(torch.randn(CONTEXT_WIDTH))
        self.head = nn.Sequential(
            nn.Linear(CONTEXT_WIDTH + 1, _HEAD_WIDTH),
            nn.SiLU(),
            nn.Linear(_HEAD_WIDTH, _HEAD_WIDTH),
            nn.SiLU(),
            nn.Linear(_HEAD_WIDTH, 1),
        )

    @override
    def prepare_input(self, points: Array) -> Array:
        return compute_mean_tangents(points, self.space.closed, TANGENTS_PER_EDGE * self.edge_count)

    @override
    def augment_groups(self, groups: Tensor, rng: np.random.Generator) -> Tensor:
        """Reverses whole groups. The network is already invariant to sampling and pose."""
        if rng.uniform() < 0.5:
            groups = -groups.flip(2)
        if self.space.closed:
            groups = groups.roll(int(rng.integers(groups.shape[2])), 2)
        return groups

    @override
    def compute_loss(self, estimates: Tensor, exact: Tensor) -> Tensor:
        return ((estimates - exact).abs() / (exact + _LOSS_OFFSET)).mean()

    @override
    def encode_inputs(self, inputs: Tensor) -> tuple[Codes, Codes]:
        edges, context = self.encoder(inputs)
        as_query, as_reference = context.chunk(2, dim=2)
        tokens, token_context = (
            rows.unflatten(1, (self.token_count, EDGES_PER_TOKEN)).mean(dim=2)
            for rows in (edges, as_query)
        )
        return (compute_span_srv(tokens, EDGES_PER_TOKEN), token_context), (edges, as_reference)

    @override
    def compare_codes(self, queries: Codes, references: Codes) -> Tensor:
        tokens, token_context = queries
        edges, edge_context = references
        span_srvs = self.encoder.compute_span_srvs(edges, self.longest_span)
        with torch.no_grad():
            sizes, ends = self._attend_to_spans(tokens, span_srvs)
        matched = self._gather_spans(span_srvs, sizes, ends)
        if self.space.ignore_rotation:
            # The best rotation is stationary, so it needs no gradient.
            tokens = self._rotate_tokens(
                tokens, self._fit_rotation(tokens.detach(), matched.detach())
            )
        residuals = (tokens - matched).square().sum(dim=3, keepdim=True)
        coarse = (residuals.sum(dim=2) / self.edge_count + 1e-20).sqrt()
        midpoints = (ends - (sizes + 1) // 2) % self.edge_count
        context = gather_rows(edge_context, midpoints) + nn.functional.embedding(
            sizes, self.span_context
        )
        context = (context + token_context).addcmul(residuals, self.misfit_context)
        summary = torch.cat([context.relu().mean(dim=2), (coarse + 0.01).log()], dim=2)
        correction: Tensor = self.head(summary).exp()
        return (coarse * correction)[..., 0]

    def _attend_to_spans(self, tokens: Tensor, span_srvs: Tensor) -> tuple[Tensor, Tensor]:
        """The size and end of the span that each token is matched to."""
        spans = self._append_span_costs(span_srvs)
        start = end = None
        if not self.space.closed:
            start = torch.zeros(tokens.shape[:2], dtype=torch.long, device=tokens.device)
            end = start + self.edge_count
        if self.space.ignore_rotation:
            tokens = self._apply_best_rotation(tokens, span_srvs, spans, start)
        sizes, ends = paths.find_best_path(_to_lane_layout(tokens), spans, start, end)
        if self.space.ignore_rotation:
            matched = self._gather_spans(span_srvs, sizes, ends)
            tokens = self._rotate_tokens(tokens, self._fit_rotation(tokens, matched))
        # The first path may not close, so fix the start midway between its two ends.
        if self.space.closed:
            excess = sizes.sum(dim=2) - self.edge_count
            start = end = (ends[..., -1] - excess // 2) % self.edge_count
        elif not self.space.ignore_rotation:
            return sizes, ends
        return paths.find_best_path(_to_lane_layout(tokens), spans, start, end)

    def _apply_best_rotation(
        self, tokens: Tensor, span_srvs: Tensor, spans: Tensor, start: Tensor | None
    ) -> Tensor:
        """Rotates the tokens by the best of a few rotations that are fitted without warping."""
        starts = torch.arange(self.edge_count if self.space.closed else 1, device=span_srvs.device)
        ends = starts[:, None] + torch.arange(1, self.token_count + 1).to(starts) * EDGES_PER_TOKEN
        unwarped = self._extract_vectors(
            span_srvs[:, -1 - EDGES_PER_TOKEN, ends % span_srvs.shape[2]]
        )
        covariances = torch.einsum("bqtvi,bstvj->bqsij", self._extract_vectors(tokens), unwarped)
        if self.space.closed:
            rotations = generate_closed_candidates(covariances)
        else:
            rotations = generate_open_candidates(covariances[:, :, 0])
        candidates = self._rotate_tokens(tokens[:, :, None], rotations).flatten(1, 2)
        candidate_count = rotations.shape[2]
        candidate_starts = None if start is None else start.repeat(1, candidate_count)
        scores = paths.compute_best_scores(_to_lane_layout(candidates), spans, candidate_starts)
        totals = scores.amax(dim=1) if self.space.closed else scores[:, -1]
        best = torch.unflatten(totals, 1, (-1, candidate_count)).argmax(dim=2)
        return gather_rows(
            candidates, best + candidate_count * torch.arange(best.shape[1]).to(best)
        )

    def _append_span_costs(self, span_srvs: Tensor) -> Tensor:
        """Appends -|span|^2 / 2 as a feature, so that the maximum score minimizes the residual."""
        sizes = torch.arange(self.longest_span, -1, -1, device=span_srvs.device)[:, None]
        costs = (-sizes / 2).expand(span_srvs.shape[:3])
        if not self.space.closed:
            ends = torch.arange(span_srvs.shape[2], device=span_srvs.device)
            costs = costs.masked_fill(sizes > ends, paths.INFEASIBLE_SCORE)
        return torch.cat([span_srvs, costs[..., None]], dim=3)

    def _gather_spans(self, span_srvs: Tensor, sizes: Tensor, ends: Tensor) -> Tensor:
        return gather_rows(
            span_srvs.flatten(1, 2), (self.longest_span - sizes) * span_srvs.shape[2] + ends
        )

    def _extract_vectors(self, span_srvs: Tensor) -> Tensor:
        return torch.unflatten(
            span_srvs[..., : VECTOR_COUNT * self.space.dim], -1, (VECTOR_COUNT, -1)
        )

    def _fit_rotation(self, tokens: Tensor, matched: Tensor) -> Tensor:
        covariance = torch.einsum(
            "bqtvi,bqtvj->bqij", *map(self._extract_vectors, (tokens, matched))
        )
        return fit_rotation(covariance)

    def _rotate_tokens(self, tokens: Tensor, rotations: Tensor) -> Tensor:
        dim, feature_count = self.space.dim, tokens.shape[-1]
        matrix = torch.eye(feature_count).to(tokens).repeat(*rotations.shape[:-2], 1, 1)
        for first in range(0, VECTOR_COUNT * dim, dim):
            matrix[..., first : first + dim, first : first + dim] = rotations
        return tokens @ matrix


def _to_lane_layout(tokens: Tensor) -> Tensor:
    """Tokens in the layout of ``paths``, with a last feature of 1 that selects the span's cost."""
    return nn.functional.pad(tokens.permute(0, 2, 3, 1), (0, 0, 0, 1), value=1.0).contiguous()
