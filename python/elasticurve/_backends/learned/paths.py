"""Monotone attention: each token of a query attends to the next span of the reference.

Tokens are ``(references, tokens, features, lanes)``, with one query and pose in each lane. Spans
are ``(references, sizes, ends, features)``: one for each size, longest first down to 0, and for
each vertex at which it may end. The score of a token and a span is their inner product.
"""

from collections.abc import Iterable
from itertools import repeat

import torch
from torch import Tensor

# Far below any path's score. Unlike -inf, it is safe to multiply.
INFEASIBLE_SCORE = -1e6

# With more lanes, a row of scores exceeds the CPU cache, and takes three times as long.
_MAX_CPU_LANE_COUNT = 512


def _run_forward_pass(
    tokens: Tensor, spans: Tensor, start: Tensor | None, rows: Iterable[Tensor]
) -> Tensor:
    """The best score at each end. ``rows`` receive each token's scores, by span size and end.

    Ends are cyclic; an open curve has infeasible spans there. ``start=None`` allows any start.
    """
    reference_count, size_count, end_count, _ = spans.shape
    padded = tokens.new_zeros(reference_count, size_count - 1 + end_count, tokens.shape[-1])
    margin, best = padded[:, : size_count - 1], padded[:, size_count - 1 :]
    tail = padded[:, end_count:]
    predecessors, flat_spans = padded.unfold(1, end_count, 1).transpose(2, 3), spans.flatten(1, 2)
    if start is not None:
        best.fill_(INFEASIBLE_SCORE).scatter_(1, start[:, None], 0.0)
    for token, scores in zip(tokens.unbind(1), rows, strict=False):
        margin.copy_(tail)
        torch.bmm(flat_spans, token, out=scores.flatten(1, 2))
        torch.amax(scores.add_(predecessors), dim=1, out=best)
    return best


def compute_best_scores(tokens: Tensor, spans: Tensor, start: Tensor | None) -> Tensor:
    """``(references, ends, lanes)``: the score of the best path to each end."""
    lane_count, parts = tokens.shape[-1], []
    width = _MAX_CPU_LANE_COUNT if tokens.is_cpu else lane_count
    for first in range(0, lane_count, width):
        token_batch = tokens[..., first : first + width]
        starts = None if start is None else start[:, first : first + width]
        row = tokens.new_empty(*spans.shape[:3], token_batch.shape[-1])
        parts.append(_run_forward_pass(token_batch, spans, starts, repeat(row)))
    return torch.cat(parts, dim=2)


def find_best_path(
    tokens: Tensor, spans: Tensor, start: Tensor | None, end: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The size and the end of each token's span, as two ``(references, lanes, tokens)``."""
    _, size_count, end_count, _ = spans.shape
    rows = tokens.new_empty(tokens.shape[1], *spans.shape[:3], tokens.shape[-1]).unbind()
    best = _run_forward_pass(tokens, spans, start, rows)
    position = best.max(dim=1).indices if end is None else end
    steps, stops = [], []
    for scores in reversed(rows):
        choices = scores.gather(2, position[:, None, None].expand(-1, size_count, 1, -1))[:, :, 0]
        steps.append(size_count - 1 - choices.max(dim=1).indices)
        stops.append(position)
        position = (position - steps[-1]) % end_count
    return torch.stack(steps[::-1], dim=2), torch.stack(stops[::-1], dim=2)
