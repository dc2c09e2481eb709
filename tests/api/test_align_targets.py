import numpy as np
import pytest

import elasticurve as ec
from gait import compute_rmse, evaluate_knee, evaluate_leg, simulate_cycles

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("evaluate", [evaluate_knee, evaluate_leg])
def test_targets_are_warped_onto_their_predictions(evaluate):
    cycles = simulate_cycles(80, 0, evaluate, count=6)
    predictions = torch.tensor(cycles.aligned, dtype=torch.float32, requires_grad=True)
    aligned = ec.torch.align_targets(predictions, torch.tensor(cycles.functions))
    assert (aligned.shape, aligned.dtype) == (predictions.shape, torch.float32)
    assert not aligned.requires_grad and compute_rmse(aligned.numpy(), cycles.aligned) < 0.2


def test_centering_keeps_a_shared_delay_in_the_loss():
    t = np.linspace(0, 1, 80)
    predictions = torch.tensor(evaluate_knee(t)).expand(3, -1)
    targets = np.array([evaluate_knee(t**1.2)] * 3)
    centered, free = (ec.torch.align_targets(predictions, targets, center=c) for c in (True, False))
    assert compute_rmse(centered.numpy(), targets) < 0.2
    assert compute_rmse(free.numpy(), predictions.numpy()) < 0.3


@pytest.mark.parametrize(
    ("shape", "targets", "message"),
    [
        ((9,), np.ones(9), "predictions must have shape"),
        ((2, 9), np.ones((3, 9)), "for each of 2 predictions, got 3"),
        ((2, 9), np.ones((2, 9, 2)), r"targets\[0\] has 2 channels"),
        ((2, 9), np.full((2, 9), np.inf), r"targets\[0\] has an infinite value"),
    ],
)
def test_invalid_input_raises_value_error(shape, targets, message):
    with pytest.raises(ValueError, match=message):
        ec.torch.align_targets(torch.zeros(shape), targets)
