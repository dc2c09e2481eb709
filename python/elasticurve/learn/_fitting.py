"""Fits a network to labelled groups with Adam."""

import math

import numpy as np
import torch
from torch import Tensor

from .._backends.learned.accuracy import Accuracy, accuracy
from .._backends.learned.network import Network
from .._base.progress import ProgressCallback
from ._checkpoint import Checkpoint
from ._labels import GROUP_SIZE

_GROUPS_PER_BATCH = 6
# Each curve is paired with the cyclically next half of its group, which covers all pairs.
_PARTNERS = (torch.arange(GROUP_SIZE)[:, None] + torch.arange(1, GROUP_SIZE // 2 + 1)) % GROUP_SIZE
PAIRS_PER_BATCH = _GROUPS_PER_BATCH * _PARTNERS.numel()

_WARM_UP_FRACTION = 0.03
_ADAM_BETAS = (0.9, 0.98)
_MAX_GRADIENT_NORM = 1.0


def _estimate_groups(network: Network, inputs: Tensor) -> Tensor:
    """``(groups, curves, partners)`` distances, for inputs ``(groups, curves, n, d)``."""
    queries, references = network.encode_inputs(inputs.flatten(0, 1))
    group_offsets = GROUP_SIZE * torch.arange(len(inputs))[:, None, None]
    partners = (group_offsets + _PARTNERS).flatten(0, 1).to(inputs.device)
    rows = [code[partners] for code in queries]
    return network.compare_codes(rows, references).view(-1, *_PARTNERS.shape)


def fit_network(
    network: Network,
    inputs: Tensor,
    groups: Tensor,
    distances: Tensor,
    steps: int,
    seed: int,
    checkpoint: Checkpoint,
    on_progress: ProgressCallback,
) -> None:
    """Each step has its own seed, so a resumed job gives the same weights as a continuous one."""
    optimizer = torch.optim.Adam(network.parameters(), betas=_ADAM_BETAS, foreach=True)
    if checkpoint.completed_count:
        _restore_state(network, optimizer, checkpoint.state)
    network.train()
    for step in range(checkpoint.completed_count, steps):
        rng = np.random.default_rng([seed, step])
        group_indices = torch.from_numpy(rng.integers(len(groups), size=_GROUPS_PER_BATCH))
        order = torch.from_numpy(rng.permutation(GROUP_SIZE))
        batch = network.augment_groups(inputs[groups[group_indices][:, order]], rng)
        exact = distances[group_indices][:, order[:, None], order[_PARTNERS]]
        optimizer.param_groups[0]["lr"] = network.learning_rate * _compute_rate_factor(
            (step + 0.5) / steps
        )
        optimizer.zero_grad()
        torch.autograd.backward(network.compute_loss(_estimate_groups(network, batch), exact))
        torch.nn.utils.clip_grad_norm_(
            network.parameters(), _MAX_GRADIENT_NORM, error_if_nonfinite=True
        )
        optimizer.step()
        checkpoint.save_if_due(step + 1, steps, lambda: _collect_state(network, optimizer))
        if on_progress:
            on_progress((step + 1) * PAIRS_PER_BATCH)
    network.eval()


def evaluate_network(
    network: Network, inputs: Tensor, groups: Tensor, distances: Tensor
) -> Accuracy:
    with torch.no_grad():
        parts = [
            _estimate_groups(network, inputs[group_batch])
            for group_batch in torch.split(groups, _GROUPS_PER_BATCH)
        ]
    exact = distances[:, torch.arange(GROUP_SIZE)[:, None], _PARTNERS]
    return accuracy(torch.cat(parts).cpu().numpy(), exact.cpu().numpy())


def _compute_rate_factor(completed_fraction: float) -> float:
    return min(
        completed_fraction / _WARM_UP_FRACTION, (1 + math.cos(math.pi * completed_fraction)) / 2
    )


def _collect_state(network: Network, optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    moments = optimizer.state_dict()["state"]
    return network.state_dict() | {
        f"{index}/{name}": value for index in moments for name, value in moments[index].items()
    }


def _restore_state(
    network: Network, optimizer: torch.optim.Optimizer, state: dict[str, Tensor]
) -> None:
    network.load_state_dict({key: value for key, value in state.items() if "/" not in key})
    moments: dict[int, dict[str, Tensor]] = {}
    for key, value in state.items():
        if "/" in key:
            index, name = key.split("/")
            moments.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
