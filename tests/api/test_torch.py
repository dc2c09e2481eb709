from functools import partial

import numpy as np
import pytest

import elasticurve as ec
from shapes import make_outline, make_random_walk

torch = pytest.importorskip("torch")

ROTATION_AND_SCALE = ("rotation", "scale")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        if not torch.cuda.is_available():
            pytest.skip("needs a GPU")
        pytest.importorskip("cupy")
    return request.param


def make_leaf_tensor(points, device="cpu", dtype=torch.float64):
    return torch.tensor(np.array(points), dtype=dtype, device=device, requires_grad=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ignore": ROTATION_AND_SCALE},
        {"ignore": ("rotation", "reflection", "direction")},
        {"closed": True, "ignore": ROTATION_AND_SCALE},
        {"penalty": 0.5, "ignore": "scale"},
        {"method": "dp"},
        {"method": "none"},
    ],
    ids=str,
)
def test_gradcheck(options, device):
    a, b = (
        make_leaf_tensor([make_random_walk(0, 5), make_random_walk(1, 5)], device),
        make_leaf_tensor([make_random_walk(2, 6), make_random_walk(3, 6)], device),
    )
    assert torch.autograd.gradcheck(partial(ec.torch.paired_distances, **options), (a, b))


def test_gradcheck_of_functions_against_one_target(device):
    a, b = (
        make_leaf_tensor(make_random_walk(0, 8, 3).T, device),
        make_leaf_tensor(make_random_walk(1, 6, 1).T, device),
    )
    assert torch.autograd.gradcheck(ec.torch.paired_distances, (a, b))


@pytest.mark.parametrize("closed", [False, True])
def test_ragged_lists_match_the_single_pair_gradient(closed, device):
    curves = [
        make_outline(0, 7),
        make_outline(1, 20),
        np.r_[make_outline(2, 9), make_outline(2, 9)[:1]],
    ]
    others = [make_outline(0, 15)[::-1], make_outline(4, 5), make_outline(5, 12)]
    options = {"closed": closed, "ignore": ("scale", "direction")}
    a, b = ([make_leaf_tensor(curve, device) for curve in side] for side in (curves, others))
    distances = ec.torch.paired_distances(a, b, **options)
    (distances * torch.arange(3, device=device)).sum().backward()
    for k in range(3):
        expected = ec.gradient(curves[k], others[k], **options)
        assert distances[k].item() == pytest.approx(expected.distance)
        np.testing.assert_allclose(a[k].grad.cpu(), k * expected.a, atol=1e-8)
        np.testing.assert_allclose(b[k].grad.cpu(), k * expected.b, atol=1e-8)


def test_curve_argument_supplies_its_times_and_closed_flag():
    target = ec.Curve(make_outline(1, 9), np.arange(9) ** 2, closed=True)
    a = make_leaf_tensor(make_outline(0, 8))
    ec.torch.distance(a, target, closed=True, penalty=1).backward()
    expected = ec.gradient(make_outline(0, 8), target, closed=True, penalty=1)
    np.testing.assert_allclose(a.grad, expected.a, atol=1e-12)
    with pytest.raises(ValueError, match="b is closed but a is open"):
        ec.torch.distance(a, target)


def test_cpu_tensors_can_use_the_cuda_kernel(dispatch):
    a, b = (
        make_leaf_tensor([make_random_walk(0, 9), make_random_walk(1, 9)]),
        make_random_walk(2, 12)[None],
    )
    (cpu_gradient,), (cuda_gradient,) = (
        torch.autograd.grad(ec.torch.paired_distances(a, b, device=device).sum(), a)
        for device in ("cpu", "cuda")
    )
    torch.testing.assert_close(cuda_gradient, cpu_gradient)
    assert dispatch.launch_counts["gradient"] == 1


def test_result_does_not_depend_on_workers():
    a = make_leaf_tensor([make_random_walk(seed, 12) for seed in range(40)])
    b = make_leaf_tensor([make_random_walk(40, 9)])
    serial, threaded = (
        torch.autograd.grad(ec.torch.paired_distances(a, b, workers=workers).sum(), (a, b))
        for workers in (1, 3)
    )
    torch.testing.assert_close(threaded, serial, rtol=0, atol=0)


def test_list_may_mix_constants_and_repeated_tensors(device):
    points, target = make_random_walk(0, 9), make_random_walk(1, 7)
    a, constant = (
        make_leaf_tensor(points, device),
        torch.tensor(make_random_walk(2, 5), device=device),
    )
    curves = [a, make_random_walk(3, 12), constant, ec.Curve(target), a]
    ec.torch.paired_distances(curves, [target]).sum().backward()
    np.testing.assert_allclose(a.grad.cpu(), 2 * ec.gradient(points, target).a, atol=1e-8)


def test_single_curve_in_a_list_accumulates_every_pair(device):
    points, targets = make_random_walk(0, 9), [make_random_walk(n, n) for n in (4, 12, 7)]
    b = make_leaf_tensor(points, device)
    ec.torch.paired_distances(targets, [b]).sum().backward()
    expected = sum(ec.gradient(target, points).b for target in targets)
    np.testing.assert_allclose(b.grad.cpu(), expected, atol=1e-8)


def test_backward_is_repeatable_with_a_retained_graph():
    a = make_leaf_tensor(make_random_walk(0, 9))
    loss = 3 * ec.torch.distance(a, a.flip(0))
    first, second = (torch.autograd.grad(loss, a, retain_graph=True)[0] for _ in range(2))
    assert first.any() and torch.equal(first, second)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
def test_finite_at_zero_distance_and_repeated_points(dtype, device):
    degenerate = [[0, 0], [1, 0], [1, 0], [1, 1]]
    a = make_leaf_tensor([degenerate, degenerate, np.zeros((4, 2))], device, dtype)
    b = make_leaf_tensor(
        [degenerate, make_random_walk(0, 4), make_random_walk(1, 4)], device, dtype
    )
    original = a.detach().clone()
    distances = ec.torch.paired_distances(a, b)
    distances.sum().backward()
    assert (distances.dtype, distances.device, a.grad.dtype) == (dtype, a.device, dtype)
    assert distances[0] == 0 and not a.grad[0].any() and a.grad[1].any()
    assert a.grad.isfinite().all() and b.grad.isfinite().all()
    assert torch.equal(a, original)


def test_sgd_recovers_a_parameter(device):
    t = torch.linspace(0, 1, 40, device=device)
    height = torch.ones((), device=device, requires_grad=True)
    target, optimizer = 3 * torch.sin(np.pi * t**2), torch.optim.SGD([height], lr=2)
    for _ in range(30):
        optimizer.zero_grad()
        (ec.torch.distance(height * torch.sin(np.pi * t), target) ** 2).backward()
        optimizer.step()
    assert height.item() == pytest.approx(3, abs=0.01)


def test_forward_without_gradients():
    a = make_leaf_tensor([make_random_walk(0, 9)])
    with torch.no_grad():
        assert not ec.torch.paired_distances(a, a + 1).requires_grad
    assert ec.torch.distance(torch.tensor([0, 1]), [0, 9]).item() == pytest.approx(2)
    assert ec.torch.paired_distances(a[:0], a[:0]).shape == (0,)


def test_invalid_input_raises():
    a = make_leaf_tensor(make_random_walk(0, 9))
    with pytest.raises(ValueError, match="paired_distances takes batches"):
        ec.torch.distance(a[None], a)
    with pytest.raises(ValueError, match="looks like one curve"):
        ec.torch.paired_distances(a, a)
    with pytest.raises(ValueError, match=r"others\[1\].*sample 0"):
        ec.torch.paired_distances([a], [a, a * np.nan])
    with pytest.raises(ValueError, match="got cpu and meta"):
        ec.torch.distance(a, a.to("meta"))
    with pytest.raises(ValueError, match="no matching"):
        ec.torch.distance(a, a, method="learned")
    with pytest.raises(TypeError, match="complex"):
        ec.torch.distance(a * 1j, a)
    (gradient,) = torch.autograd.grad(ec.torch.distance(a, a[:5] ** 2), a, create_graph=True)
    with pytest.raises(RuntimeError, match="no second derivative"):
        gradient.square().sum().backward()


# Forward mode makes PyTorch import its own deprecated TorchScript.
ignore_torchscript_warning = pytest.mark.filterwarnings("ignore:.*torch.jit.script")
PREDICTIONS = torch.tensor(np.stack([make_random_walk(seed, 6) for seed in range(4)]))
TARGETS = torch.tensor(np.stack([make_random_walk(seed, 5) for seed in range(4, 8)]))


@ignore_torchscript_warning
@pytest.mark.parametrize(
    "function",
    [
        ec.torch.paired_distances,
        lambda a, b: ec.torch.paired_distances(a[:1], b),
        lambda a, b: ec.torch.paired_distances([a[0], make_random_walk(9, 4), b[0]], [b[1, 1:]]),
        lambda a, b: ec.torch.distance(a[0, :, 0], b[0, :, 0]),
        lambda a, b: torch.func.vmap(ec.torch.distance)(a, b),
    ],
    ids=["stacked", "broadcast", "lists", "functions", "vmap"],
)
def test_forward_mode_and_function_transforms_match_backward(function):
    inputs = PREDICTIONS, TARGETS
    expected = torch.autograd.functional.jacobian(function, inputs)
    assert expected[0].any()
    for transform in torch.func.jacrev, torch.func.jacfwd:
        torch.testing.assert_close(transform(function, (0, 1))(*inputs), expected)
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level():
        result = function(forward_ad.make_dual(PREDICTIONS, PREDICTIONS**2), TARGETS)
        tangent = forward_ad.unpack_dual(result).tangent
    torch.testing.assert_close(tangent, torch.tensordot(expected[0], PREDICTIONS**2, 3))


def test_vmap_matches_a_loop():
    def compute_loss(points, targets):
        constants = [make_random_walk(9, 4), targets[0], points**2]
        return ec.torch.paired_distances(points[None], constants).square().sum()

    compute = torch.func.grad_and_value(compute_loss)
    actual = torch.func.vmap(compute, (1, None))(PREDICTIONS.transpose(0, 1), TARGETS)
    expected = zip(*(compute(points, TARGETS) for points in PREDICTIONS), strict=True)
    torch.testing.assert_close(actual, tuple(map(torch.stack, expected)))


@ignore_torchscript_warning
@pytest.mark.parametrize("outer", ["jacrev", "jacfwd"])
@pytest.mark.parametrize("inner", ["jacrev", "jacfwd"])
def test_second_derivatives_raise(outer, inner):
    hessian = getattr(torch.func, outer)(getattr(torch.func, inner)(ec.torch.distance))
    with pytest.raises(RuntimeError, match="no second derivative"):
        hessian(PREDICTIONS[0], TARGETS[0])


def test_result_may_be_modified_in_place():
    a = make_leaf_tensor(PREDICTIONS[0].numpy())
    loss = ec.torch.distance(a, TARGETS[0])
    loss *= 2
    loss.backward()
    np.testing.assert_allclose(a.grad, 2 * ec.gradient(PREDICTIONS[0], TARGETS[0]).a)


def test_padding_gets_a_zero_gradient():
    padded = torch.cat([PREDICTIONS, PREDICTIONS * np.nan], dim=1)
    padded[0, 4:] = np.nan
    padded = padded[:, :, None].requires_grad_()
    ec.torch.paired_distances(padded, TARGETS).sum().backward()
    for k, count in enumerate([4, 6, 6, 6]):
        expected = ec.gradient(PREDICTIONS[k, :count], TARGETS[k]).a
        np.testing.assert_allclose(padded.grad[k, :count, 0], expected)
        assert not padded.grad[k, count:].any()


def test_channels_first_batches_are_rejected_only_if_both_sides_look_transposed():
    targets = torch.tensor(np.stack([make_random_walk(seed, 10, 20) for seed in range(2)]))
    noise = torch.tensor(np.random.default_rng(0).normal(size=(2, 10, 20)))
    assert ec.torch.paired_distances(noise, targets).shape == (2,)
    assert ec.torch.paired_distances(list(noise), noise).shape == (2,)
    with pytest.raises(ValueError, match=r"curves\.mT"):
        ec.torch.paired_distances(noise.cumsum(2), noise)
