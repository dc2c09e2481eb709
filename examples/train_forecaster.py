"""Trains a network on targets of unpredictable timing, with three losses, and plots the results.

Usage: python examples/train_forecaster.py FIGURE
"""

import sys
from collections.abc import Callable

import matplotlib.pyplot as plt
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

import elasticurve as ec

TIME = torch.linspace(0, 1, 64)


def simulate_responses(count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Three amplitudes; the response to them under a random warp; and the unwarped response."""
    amplitudes = 0.5 + 2 * torch.rand(count, 3)

    def evaluate_response(time: Tensor) -> Tensor:
        peaks = torch.exp(-(((time[..., None] - torch.tensor([0.25, 0.5, 0.75])) / 0.06) ** 2))
        return (peaks * (amplitudes * torch.tensor([1, -1, 1]))[:, None]).sum(dim=-1)

    shifts = 0.12 * (2 * torch.rand(count, 1) - 1) * torch.sin(torch.pi * TIME)
    return amplitudes, evaluate_response(TIME + shifts), evaluate_response(TIME)


def compute_elastic_loss(predictions: Tensor, targets: Tensor) -> Tensor:
    """The distance ignores the level, which therefore needs its own term."""
    distances = ec.torch.paired_distances(predictions, targets)
    return distances.square().mean() + mse_loss(predictions.mean(dim=1), targets.mean(dim=1))


def compute_aligned_loss(predictions: Tensor, targets: Tensor) -> Tensor:
    return mse_loss(predictions, ec.torch.align_targets(predictions, targets))


LOSSES = {"MSE": mse_loss, "elastic": compute_elastic_loss, "aligned MSE": compute_aligned_loss}


def train_network(compute_loss: Callable[[Tensor, Tensor], Tensor], seed: int) -> nn.Module:
    torch.manual_seed(seed)
    amplitudes, targets, _ = simulate_responses(1000)
    network = nn.Sequential(nn.Linear(3, 64), nn.Tanh(), nn.Linear(64, len(TIME)))
    optimizer, step_count = torch.optim.Adam(network.parameters(), 0.01), 400
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, step_count)
    for batch in torch.randint(len(targets), (step_count, 32)):
        optimizer.zero_grad()
        compute_loss(network(amplitudes[batch]), targets[batch]).backward()
        optimizer.step()
        schedule.step()
    return network.requires_grad_(False)


def compare_losses(seed: int = 0) -> tuple[dict[str, Tensor], Tensor]:
    """Each network's predictions for new amplitudes, and the unwarped responses."""
    networks = {name: train_network(loss, seed) for name, loss in LOSSES.items()}
    amplitudes, _, expected = simulate_responses(200)
    return {name: network(amplitudes) for name, network in networks.items()}, expected


def main(figure_path: str) -> None:
    predictions, expected = compare_losses()
    figure, axes = plt.subplots(1, 3, figsize=(11, 3), sharey=True, layout="constrained")
    for ax, (name, predicted) in zip(axes, predictions.items(), strict=True):
        title = f"{name}: test RMSE {mse_loss(predicted, expected).sqrt():.3f}"
        print(title)
        ax.plot(TIME, expected[0], color="0.7", linewidth=4, label="unwarped response")
        ax.plot(TIME, predicted[0], label="prediction")
        ax.set(title=title, xlabel="time")
    axes[0].legend(frameon=False, fontsize="small")
    figure.savefig(figure_path, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
