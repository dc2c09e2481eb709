"""The PyTorch loss and its gradient, beside the alignments alone."""

import numpy as np
import pytest

import elasticurve as ec
from survey import KINDS, make_curves

torch = pytest.importorskip("torch")

BATCH_SIZE, POINT_COUNT = 64, 100


@pytest.mark.parametrize(
    ("kind", "texture"),
    [("functions", "noisy"), ("functions", "smooth"), ("plane", "noisy"), ("outlines", "noisy")],
)
def test_loss_and_gradient(kind, texture, run_benchmark, measure_time, report_metrics):
    options, rounds = KINDS[kind][1], 30 if kind == "functions" else 3
    curves, targets = np.split(np.array(make_curves(kind, texture, 2 * BATCH_SIZE, POINT_COUNT)), 2)
    leaf, target_tensor = torch.tensor(curves, requires_grad=True), torch.tensor(targets)

    def compute_loss_and_gradient():
        loss = ec.torch.paired_distances(leaf, target_tensor, workers=1, **options).sum()
        return loss, *torch.autograd.grad(loss, leaf)

    (loss, gradient), seconds = run_benchmark(compute_loss_and_gradient, rounds)
    alignments, alignment_seconds = measure_time(
        lambda: ec.align_pairs(curves, targets, workers=1, **options), rounds
    )
    assert loss.item() == pytest.approx(sum(each.distance for each in alignments), rel=1e-12)
    np.testing.assert_allclose(gradient[-1], ec.gradient(curves[-1], targets[-1], **options).a)
    report_metrics(ms=1e3 * seconds, times_align_pairs=seconds / alignment_seconds)
