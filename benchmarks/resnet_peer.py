"""The residual optimizer beside the same model in PyTorch."""

import numpy as np
import pytest
import torch

import elasticurve as ec
import torch_resnet

STEP_COUNT = 200


def train_with_pytorch(a, b, layer, device="cpu"):
    """The same network, knots, steps and precision, for batches of curves."""
    dtype = torch.float64 if (layer, device) == ("pointwise", "cpu") else torch.float32
    edges = (
        torch.as_tensor(np.asarray(side), dtype=dtype, device=device).diff(dim=1) for side in (a, b)
    )
    u, v = (edge / edge.norm(dim=2, keepdim=True).sqrt() for edge in edges)
    u, v = (q / q.norm(dim=(1, 2), keepdim=True) for q in (u, v))
    n = u.shape[1]
    knots = n if layer == "dense" else n * -(-max(2 * n, 512) // n)
    t = torch.linspace(0, 1, knots + 1, dtype=dtype, device=device).expand(len(u), -1)
    widths = [round(knots * (4 / knots) ** (k / 4)) for k in range(5)]
    shapes = [(knots, knots + 1) if layer == "dense" else (1, width + 1) for width in widths]
    parameters = [torch.zeros(len(u), *shape, dtype=dtype, device=device) for shape in shapes]
    model = ec.ResNet(
        layer, steps=STEP_COUNT, learning_rate=0.08 / knots**2 if layer == "dense" else 0.1
    )
    return torch_resnet.train_network(parameters, t, u, v, model).amin(0).sqrt().cpu().numpy()


def compare_with_pytorch(a, b, layer, device, run_benchmark, measure_time, report_metrics):
    method = ec.ResNet(layer, steps=STEP_COUNT, tolerance=0, warm_start=False)
    sides = (a, b) if device == "cpu" else [torch.tensor(side, device=device) for side in (a, b)]
    result, seconds = run_benchmark(
        lambda: ec.align_pairs(*sides, method=method, ignore="scale", workers=1, device=device)
    )
    peer_distances, peer_seconds = measure_time(lambda: train_with_pytorch(a, b, layer, device), 2)
    distances = np.array([alignment.distance for alignment in result])
    assert np.median(distances / peer_distances) == pytest.approx(1, abs=0.1)
    report_metrics(
        ms=1e3 * seconds,
        peer_ms=1e3 * peer_seconds,
        ratio=peer_seconds / seconds,
        distance_ratio=np.median(distances / peer_distances),
    )
