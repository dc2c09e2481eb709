from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve import _core
from elasticurve._datamodel.options import ComparisonOptions
from reference import compute_alignment_cost, compute_srv
from shapes import draw_curves, make_outline, make_planar_rotation, make_random_walk

T = np.linspace(0, 2 * np.pi, 30)
THESIS_PAIR = [np.c_[T * np.sin(w * T), T * np.cos(w * T), T] for w in (np.pi, 1)]
WARM_MODEL = ec.ResNet(layers=3)
MODELS = [WARM_MODEL, ec.ResNet(layers=3, warm_start=False)] + [
    ec.ResNet(layer, 3, activation)
    for layer in ("dense", "vanishing", "derivative")
    for activation in ("tanh", "sigmoid")
]
U, V = (
    compute_srv(curve, unit_length=True)[:, :-1].copy()
    for curve in (make_outline(0, 12), make_outline(1, 18))
)


def train_network(model, start=None, **changes):
    """Initial warp, warp, losses and parameters."""
    options = ComparisonOptions.from_keywords(
        {"method": replace(model, tolerance=0, **changes)}, False
    ).native
    return _core.testing.train_network(
        U, np.linspace(0, 1, len(U) + 1), V, np.linspace(0, 1, len(V) + 1), options, start
    )


def make_random_parameters(model, noise_scale, seed=0):
    random = np.random.default_rng(seed)
    return [
        np.float32(p + noise_scale * random.normal(size=p.shape)).astype(float)
        for p in train_network(model, steps=0)[3]
    ]


def get_noise_scale(model):
    return 0.3 if model.layer == "pointwise" else 0.005


def compute_gradient(model, start):
    after = train_network(model, start, steps=1, optimizer="gd", learning_rate=1e3)[3]
    if model.layer == "pointwise" and model.warm_start:
        rates = 1e3 / np.sqrt(2) ** np.arange(len(start))[::-1]
    else:
        rates = [1e3 * (p.shape[1] - 1) / (start[0].shape[1] - 1) for p in start]
    return [(old - new) / rate for old, new, rate in zip(start, after, rates, strict=True)]


@pytest.mark.parametrize("model", MODELS, ids=lambda m: f"{m.layer}-{m.activation}-{m.warm_start}")
class TestEachModel:
    def test_gradients_match_finite_differences(self, model, instruction_set):
        start = make_random_parameters(model, get_noise_scale(model))
        for layer, slopes in enumerate(compute_gradient(model, start)):
            step = 1e-5 * slopes / np.sum(slopes**2)
            incremented, decremented = (
                [p + sign * step if k == layer else p for k, p in enumerate(start)]
                for sign in (1, -1)
            )
            change = (
                train_network(model, incremented, steps=0)[2][0]
                - train_network(model, decremented, steps=0)[2][0]
            )
            assert change == pytest.approx(2e-5, rel=0.02)

    def test_gradients_and_training_match_pytorch(self, model):
        if model == WARM_MODEL:
            pytest.skip("the PyTorch reference has no warm start")
        torch = pytest.importorskip("torch")
        import torch_resnet

        start = make_random_parameters(model, get_noise_scale(model))
        model = replace(model, steps=10, learning_rate=get_noise_scale(model) / 30)
        knots, _, losses, _ = train_network(model, start)
        parameters = [torch.tensor(p, requires_grad=True) for p in start]
        problem = (*map(torch.tensor, (knots, U, V)), model)
        expected = torch.autograd.grad(torch_resnet.compute_loss(parameters, *problem), parameters)
        for actual, reference in zip(compute_gradient(model, start), expected, strict=True):
            np.testing.assert_allclose(
                actual, reference.numpy(), atol=2e-4 * float(reference.abs().max())
            )
        np.testing.assert_allclose(
            losses, torch_resnet.train_network(parameters, *problem).numpy(), rtol=1e-3
        )

    @pytest.mark.parametrize("noise_scale", [0.1, 10, 1e6])
    def test_any_parameters_give_a_strictly_increasing_warp(self, model, noise_scale):
        for seed in range(10):
            warp = train_network(model, make_random_parameters(model, noise_scale, seed), steps=0)[
                1
            ]
            assert (warp[0], warp[-1]) == (0, 1)
            assert np.diff(warp).min() > 0

    @pytest.mark.parametrize("optimizer", ["adam", "gd"])
    def test_training_improves_on_the_identity_for_the_thesis_pair(self, model, optimizer):
        alignment = ec.align(
            *THESIS_PAIR, method=replace(model, optimizer=optimizer, warm_start=False)
        )
        assert 5.3089 < alignment.distance < 8.3
        assert alignment.distance == pytest.approx(alignment.history.min())
        assert np.diff(alignment.path, axis=0).min() > 0


def test_displacement_layers_match_their_composition():
    start = make_random_parameters(WARM_MODEL, 1)
    expected, actual, _, _ = train_network(WARM_MODEL, start, steps=0)
    for stride, (biases,) in zip((4, 2, 1), start, strict=True):
        nodes = np.r_[expected[:-1:stride], 1]
        left, right = np.diff(nodes, prepend=0), np.diff(nodes, append=1)
        moved = nodes + left * right / (left + right) / 2 * biases / (1 + np.abs(biases))
        expected = np.interp(expected, nodes, moved)
    np.testing.assert_allclose(actual, expected, atol=1e-7)


def make_noisy_motion(seed, frame_count):
    """Like motion capture: a periodic signal in many channels, at a varying speed, with jitter."""
    random, t = np.random.default_rng(seed), np.linspace(0, 1, frame_count)
    phase = random.uniform(10, 20) * t ** random.uniform(0.7, 1.4)
    signal = np.sin(np.outer(phase, np.arange(12) % 3 + 1) + np.arange(12))
    return signal + 5 / frame_count * random.normal(size=signal.shape)


@pytest.mark.parametrize("frame_counts", [(60, 90), (200, 130), (500, 1100)])
def test_training_brings_noisy_motions_within_1_percent_of_exact(frame_counts):
    pair = [make_noisy_motion(count, count) for count in frame_counts]
    alignment = ec.align(*pair, method="resnet")
    assert 1 < alignment.distance / ec.distance(*pair) < 1.01
    assert alignment.distance == pytest.approx(alignment.history.min(), rel=1e-5)
    assert alignment.distance < alignment.history[0]
    assert np.diff(alignment.path, axis=0).min() > 0


@pytest.mark.parametrize("point_count", [2, 100])
def test_path_increases_strictly_for_very_unequal_point_counts(point_count):
    pair = make_random_walk(0, point_count), make_random_walk(1, 20_000)
    assert np.diff(ec.align(*pair, method=ec.ResNet(steps=2)).path, axis=0).min() > 0


def test_warm_start_does_not_depend_on_the_times():
    a, b = make_outline(0), make_outline(1, 45)
    timed = ec.Curve(a, np.arange(1, 61) ** 3.0), ec.Curve(b, 1.5 ** np.arange(45))
    expected = ec.distance(a, b, method="resnet")
    assert ec.distance(*timed, method="resnet") == pytest.approx(expected, rel=1e-9)


def test_warm_start_follows_a_long_jump_through_every_level():
    """The second curve has a detour of 3,000 edges, which the path must skip."""
    a = make_random_walk(0, 4000)
    detour = np.linspace(0, -3000, 3001)[1:, None] * [0, 0, 1]
    a = np.c_[a, np.zeros(len(a))]
    b = np.r_[a[:2000], a[1999] + detour, a[2000:] + detour[-1]]
    assert ec.distance(a, b, method=ec.ResNet(steps=0)) ** 2 == pytest.approx(3000, rel=0.1)


def test_defaults_are_within_half_a_percent_of_exact_on_the_thesis_pair():
    assert ec.distance(*THESIS_PAIR) == pytest.approx(5.3089, abs=1e-4)
    assert ec.distance(*THESIS_PAIR, method="none") == pytest.approx(8.5347, abs=1e-4)
    forward, swapped = (
        ec.align(*pair, method="resnet") for pair in (THESIS_PAIR, THESIS_PAIR[::-1])
    )
    assert 5.3089 < forward.distance == swapped.distance < 1.005 * 5.3089
    t = np.linspace(0, 1, 50)
    np.testing.assert_allclose(forward.inverse_warp(forward.warp(t)), t, atol=1e-9)
    np.testing.assert_allclose(forward.inverse_warp(t), swapped.warp(t), atol=1e-12)


@given(
    draw_curves(),
    st.sampled_from(MODELS),
    st.booleans(),
    st.sampled_from([(), ("direction", "scale"), ("rotation", "reflection")]),
    st.sampled_from([0, 0.3]),
)
def test_distance_is_the_path_cost_between_exact_and_unaligned(
    pair, model, closed, ignore, penalty
):
    a, b = (np.r_[curve, curve[-1:] + 0.3] for curve in pair)
    options = {"closed": closed, "ignore": ignore, "penalty": penalty}
    result, exact = (
        ec.align(a, b, method=replace(model, steps=20), **options),
        ec.align(a, b, **options),
    )
    assert compute_alignment_cost(result, a, b, **options) == pytest.approx(
        result.distance**2, abs=1e-9
    )
    assert result.distance <= ec.distance(a, b, method="none", **options) + 1e-12
    assert not exact.proven or result.distance >= exact.distance * (1 - 1e-6) - 1e-7


def test_nonuniform_times_with_pose_search_are_within_3_percent_of_exact():
    a = ec.Curve(make_outline(0), np.arange(1, 61) ** 1.5, closed=True)
    b = ec.Curve(np.roll(make_outline(1, 45), 9, axis=0) @ make_planar_rotation(2).T, closed=True)
    result = ec.distance(a, b, method="resnet", ignore="rotation")
    assert 1 < result / ec.distance(a, b, ignore="rotation") < 1.03


def test_history_length_and_converged_flag():
    short, long = (ec.align(*THESIS_PAIR, method=ec.ResNet(steps=steps)) for steps in (3, 5000))
    assert (len(short.history), short.converged) == (4, False)
    assert long.converged
    assert len(long.history) < 5001
    assert ec.align(*THESIS_PAIR).history is None
    assert ec.align(make_outline(0), make_outline(0), method="resnet").history.tolist() == [0]


def test_seed_determines_the_result():
    pair = [make_random_walk(0, 20), make_random_walk(1, 25)]
    first, repeated, other = (
        ec.pairwise(pair, method=ec.ResNet("dense", seed=seed))[0, 1] for seed in (1, 1, 2)
    )
    assert first == repeated != other


def test_grid_size_limit_does_not_apply_to_pointwise_layers():
    t = np.linspace(0, 1, 50_000)
    a, b = np.c_[t, np.sin(9 * t)], np.c_[t**1.5, np.sin(9 * t**1.5)]
    assert ec.distance(a, b, method=ec.ResNet(steps=3)) < 0.1 * ec.distance(a, b, method="none")
    with pytest.raises(ValueError, match="2,048 points"):
        ec.distance(a, b, method=ec.ResNet("dense"))


@pytest.mark.parametrize(
    "parameters",
    [{"layer": "conv"}, {"layers": 0}, {"optimizer": "sgd"}, {"learning_rate": 0}, {"h": 2}],
)
def test_invalid_parameters_are_rejected(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        ec.ResNet(**parameters)
