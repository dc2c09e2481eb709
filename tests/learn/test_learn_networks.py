"""The components of the networks, against simple references."""

from itertools import product

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import synthetic

torch = pytest.importorskip("torch")
pytest.importorskip("safetensors")

from elasticurve._backends.learned import model  # noqa: E402
from elasticurve._backends.learned import paths as paths_module  # noqa: E402
from elasticurve._backends.learned.space import Space  # noqa: E402
from elasticurve.learn import _fitting  # noqa: E402


def test_attention_finds_the_best_of_all_paths():
    size_count, end_count, token_count, start, end = 3, 7, 4, 5, 2
    generator = torch.Generator().manual_seed(0)
    tokens = torch.randn(1, token_count, 3, 1, generator=generator)
    spans = torch.randn(1, size_count, end_count, 3, generator=generator)

    def compute_score(steps):
        stops = (start + np.cumsum(steps)) % end_count
        return sum(
            spans[0, -1 - steps[k], stops[k]] @ tokens[0, k, :, 0] for k in range(token_count)
        )

    paths = [
        p
        for p in product(range(size_count), repeat=token_count)
        if (start + sum(p)) % end_count == end
    ]
    best, starts = max(paths, key=compute_score), torch.tensor([[start]])
    steps, _ = paths_module.find_best_path(tokens, spans, starts, torch.tensor([[end]]))
    assert tuple(steps[0, 0].tolist()) == best
    torch.testing.assert_close(
        paths_module.compute_best_scores(tokens, spans, starts)[0, end, 0], compute_score(best)
    )


@pytest.mark.parametrize("architecture", model.ARCHITECTURES)
def test_augmentation_preserves_group_distances(architecture):
    network = model.create_network(architecture, Space(2, True, True), seed=0)
    angles = np.linspace(0, 2 * np.pi, 96, endpoint=False)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    group = network.prepare_batch([circle * [3, 1], circle * (3 + np.sin(3 * angles))[:, None]])[
        None
    ]

    def compute_distance(inputs):
        points = inputs.cumsum(dim=1) if architecture == "matching" else inputs
        return ec.distance(*points.numpy(), closed=True, ignore=("rotation", "scale"))

    for seed in range(3):
        augmented = network.augment_groups(group, np.random.default_rng(seed))
        assert (augmented - group).abs().max() > 0.01
        assert compute_distance(augmented[0]) == pytest.approx(compute_distance(group[0]), rel=0.02)


@pytest.mark.parametrize("architecture", model.ARCHITECTURES)
@pytest.mark.parametrize("closed", [False, True])
def test_training_step_stays_on_the_network_device(architecture, closed):
    """The meta device computes nothing, but like a GPU it rejects tensors on the CPU."""
    network = model.create_network(architecture, Space(3, closed, True), seed=0).to("meta")
    inputs = network.prepare_batch([curve.points for curve in synthetic.space_curves(8, seed=0)])
    batch = network.augment_groups(inputs[None].to("meta"), np.random.default_rng(0))
    _fitting._estimate_groups(network, batch).sum().backward()
    assert all(weights.grad.is_meta for weights in network.parameters())
