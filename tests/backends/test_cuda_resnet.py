"""The residual optimizer's kernels, against the CPU's training."""

from dataclasses import replace

import numpy as np
import pytest

import elasticurve as ec
from reference import compute_alignment_cost
from shapes import make_outline, make_random_walk

# No interior knot lies on a vertex of b, where rounding would select the side of the gradient.
PAIR = [make_outline(0, 20)], [make_outline(1, 38)]
WARM, COLD = ec.ResNet(layers=3, steps=6), ec.ResNet(layers=3, steps=6, warm_start=False)


def get_method_id(method):
    return f"{method.layer}-{method.optimizer}-{method.warm_start}"


def check_training(curves, others, method, tolerance=1e-3, **options):
    actual = ec.align_pairs(curves, others, device="cuda", method=method, **options)
    expected = ec.align_pairs(curves, others, method=method, **options)
    for a, b, alignment, reference in zip(curves, others, actual, expected, strict=True):
        np.testing.assert_allclose(alignment.history, reference.history, rtol=tolerance)
        assert alignment.distance == pytest.approx(reference.distance, rel=tolerance)
        assert alignment.converged == reference.converged
        cost = compute_alignment_cost(alignment, a, b, **options)
        assert cost == pytest.approx(alignment.distance**2, rel=1e-9, abs=1e-12)
        assert np.diff(alignment.path, axis=0).min() > 0
    return actual


def get_trained_kernels(dispatch):
    """Every class is launched, so only the emulation shows which kernels had work."""
    usage = dispatch.kernels.emulated_device.lane_usage
    idle_work = 8 * max(dispatch.launch_counts.values())
    return {name for name in usage if name != "traceback" and usage[name].active > idle_work}


@pytest.fixture
def assert_kernel_trained(dispatch, monkeypatch):
    device = getattr(dispatch.kernels, "emulated_device", None)
    if device is not None:
        monkeypatch.setattr(device, "lane_usage", {})

    def assert_trained(name):
        assert "general" not in dispatch.solvers and name in dispatch.solvers
        if device is not None:
            assert get_trained_kernels(dispatch) - {"prepare", "resnet_knots"} == {name}

    return assert_trained


@pytest.mark.parametrize("method", [WARM, COLD, replace(COLD, optimizer="gd")], ids=get_method_id)
def test_pointwise_layers_train_in_shared_memory(assert_kernel_trained, method):
    check_training(*PAIR, method, penalty=0.2)
    assert_kernel_trained("resnet_shared")


@pytest.mark.parametrize("method", [WARM, COLD], ids=["warm", "cold"])
def test_networks_above_the_shared_limit_train_in_double_precision(
    dispatch, assert_kernel_trained, method
):
    dispatch.set_parameters(resnet_max_shared_bytes=1024)
    check_training(*PAIR, method, 1e-3 if method.warm_start else 1e-6)
    assert_kernel_trained("resnet_global")


def test_edges_too_short_for_single_precision_train_in_double_precision(assert_kernel_trained):
    times = np.r_[np.arange(20), 1e9 + np.arange(18)]
    check_training(PAIR[0], [ec.Curve(PAIR[1][0], times)], COLD, 1e-6)
    assert_kernel_trained("resnet_global")


@pytest.mark.parametrize(
    ("layer", "optimizer", "point_count"),
    [("dense", "adam", 70), ("vanishing", "gd", 16), ("derivative", "adam", 3)],
)
def test_dense_layers_match_the_cpu(assert_kernel_trained, layer, optimizer, point_count):
    method = ec.ResNet(layer, layers=2, steps=8, optimizer=optimizer)
    check_training([make_outline(0, point_count)], [make_outline(1, point_count + 2)], method, 1e-5)
    assert_kernel_trained("resnet_global")


def test_mixed_sizes_and_equal_curves_in_one_batch(dispatch):
    curves = [make_random_walk(count, count, 5) for count in (2, 9, 200, 12)]
    others = [make_random_walk(count + 1, count, 5) for count in (7, 8, 250)] + curves[3:]
    method = replace(COLD, layers=5, steps=2)
    alignments = check_training(curves, others, method)
    matrix = ec.pairwise(curves[:2], others[:2], device="cuda", method=method)
    assert matrix.diagonal().tolist() == [alignment.distance for alignment in alignments[:2]]
    assert "general" not in dispatch.solvers


def test_identity_is_returned_if_training_ends_above_it(dispatch):
    a = make_random_walk(0, 10)
    b, method = a + 1e-5 * make_random_walk(1, 10), ec.ResNet("dense", steps=1)
    (alignment,) = check_training([a], [b], method)
    assert alignment.distance == pytest.approx(ec.distance(a, b, method="none"))
    assert alignment.distance < alignment.history.min()


def test_training_stops_at_convergence(dispatch):
    (alignment,) = check_training(*PAIR, ec.ResNet(layers=1, tolerance=0.1))
    assert alignment.converged and len(alignment.history) == 26


def test_long_warm_start_refines_its_path_in_a_band(dispatch):
    check_training([make_outline(0, 100)], [make_outline(1, 400)], replace(WARM, steps=1))
    assert dispatch.deferred_pair_count == 0


def test_workspace_overflow_goes_to_the_general_kernel(dispatch):
    dispatch.set_parameters(knot_workspace_scale=0.1)
    check_training(*PAIR, COLD)
    assert dispatch.deferred_pair_count == 1 and "general" in dispatch.solvers


@pytest.mark.parametrize("method", [WARM, ec.ResNet("dense", layers=2, steps=8)], ids=get_method_id)
def test_pose_search_trains_in_the_general_kernel(dispatch, method):
    check_training(*PAIR, method, ignore="direction")
    assert dispatch.solvers == {"general"}
