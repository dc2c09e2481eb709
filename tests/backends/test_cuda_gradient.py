"""The gradient kernel, against the NumPy reference on the GPU's own alignments."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import elasticurve as ec
import host_cupy
from elasticurve._backends.cuda import comparison as comparison_module
from elasticurve._backends.selection import select_backend
from elasticurve._datamodel.collection import make_collections, resolve_comparison
from elasticurve._datamodel.options import ExecutionOptions
from gradient_reference import compute_gradients
from shapes import draw_curves, make_outline, make_random_walk

# Edge counts on both sides of the warp size.
CURVES = [make_random_walk(count, count) for count in (2, 32, 33, 34, 70)]
OTHERS = [make_random_walk(count + 100, count) for count in (40, 3, 33, 9, 20)]
STACKED = np.array([make_random_walk(seed, 12) for seed in range(30)])


def run_backend(curves, others, device="cuda", is_requested=(True, True), **options):
    collections = make_collections(curves, others)
    comparison = resolve_comparison(options, *collections)
    backend = select_backend(comparison, ExecutionOptions(device=device))
    return backend.compute_gradients(*collections, is_requested)


def assert_matches_reference(dispatch, curves, others, tolerance=1e-11, **options):
    dispatch.reset()
    actual = run_backend(curves, others, **options)
    assert dispatch.launch_counts["gradient"] == 1
    alignments = ec.align_pairs(curves, others, device="cuda", **options)
    np.testing.assert_array_equal(actual.distances, [item.distance for item in alignments])
    for pair, alignment in enumerate(alignments):
        a, b = curves[pair % len(curves)], others[pair % len(others)]
        expected_sides = compute_gradients(alignment, a, b, options.get("ignore", ()))
        for gradients, expected in zip(actual[1:], expected_sides, strict=True):
            gradient, padding = np.split(gradients[pair], [len(expected)])
            np.testing.assert_allclose(
                gradient.reshape(expected.shape), expected, tolerance, tolerance
            )
            assert not padding.any()
    return alignments


def assert_results_equal(actual, expected):
    for actual_array, expected_array in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(actual_array, expected_array)


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "dp", "ignore": "scale"}, {"method": "none"}, {"penalty": 0.5}],
    ids=str,
)
def test_ragged_open_curves_match_reference(dispatch, options):
    assert_matches_reference(dispatch, CURVES, OTHERS, **options)


def test_reversed_and_rotated_curves_match_reference(dispatch):
    a = make_random_walk(0, 8, 3)
    b = (a + 0.1 * make_random_walk(1, 8, 3))[::-1, [1, 2, 0]]
    ignore = "rotation", "scale", "direction"
    (alignment,) = assert_matches_reference(dispatch, [a], [b], ignore=ignore, method="dp")
    assert alignment.reversed and np.trace(alignment.rotation) < 1


def test_closed_curves_match_reference(dispatch):
    a = make_outline(0, 7)
    b = np.roll(a + 0.03 * make_random_walk(1, 7), 3, axis=0)[::-1]
    curves, others = [a, np.r_[a, a[:1]]], [b, np.r_[b, b[:1]]]
    alignments = assert_matches_reference(dispatch, curves, others, closed=True, ignore="direction")
    assert all(alignment.reversed and alignment.path[0].any() for alignment in alignments)


def test_single_function_is_broadcast(dispatch):
    functions = STACKED[..., 0]
    assert_matches_reference(dispatch, functions[:1], functions)
    assert_matches_reference(dispatch, functions, functions[:1])


def test_single_precision_input_matches_reference(dispatch):
    assert_matches_reference(dispatch, STACKED[:3].astype(np.float32), STACKED[3:6])


@settings(max_examples=15)
@given(draw_curves(4, 6), st.sampled_from(["exact", "dp", "none"]))
def test_random_curves_with_zero_length_edges_match_reference(dispatch, points, method):
    curves = [*map(ec.Curve, points)]
    assert_matches_reference(dispatch, curves[:2], curves[2:], 1e-8, method=method)


def test_result_matches_the_cpu(dispatch):
    actual, expected = (run_backend(CURVES, OTHERS, device) for device in ("cuda", "cpu"))
    assert dispatch.launch_counts["gradient"] == 1
    for actual_array, expected_array in zip(actual, expected, strict=True):
        np.testing.assert_allclose(actual_array, expected_array, atol=1e-9)


def test_device_input_gives_device_output(cupy, dispatch):
    curves, others = STACKED[:3], STACKED[3:6]
    actual = run_backend(cupy.asarray(curves), cupy.asarray(others))
    assert dispatch.launch_counts["gradient"] == 1
    assert all(array.__dlpack_device__()[0] == 2 for array in actual)
    assert_results_equal(map(cupy.asnumpy, actual), run_backend(curves, others))


def test_device_input_is_not_copied_to_the_host(cupy, dispatch, monkeypatch):
    if cupy is not host_cupy:
        pytest.skip("needs the emulation")
    monkeypatch.delattr(host_cupy.DeviceArray, "get")
    monkeypatch.delattr(host_cupy, "asnumpy")
    curves, others = cupy.asarray(STACKED[:3]), [*map(cupy.asarray, OTHERS[:3])]
    assert run_backend(curves, others, closed=False).others.shape == (3, 40, 2)


def test_only_requested_sides_are_computed(dispatch):
    distances, curves, others = run_backend(STACKED[:3], STACKED[3:6])
    for is_requested, expected in {
        (True, False): (distances, curves, None),
        (False, True): (distances, None, others),
        (False, False): (distances, None, None),
    }.items():
        actual = run_backend(STACKED[:3], STACKED[3:6], is_requested=is_requested)
        assert_results_equal(actual, expected)


def test_result_does_not_depend_on_the_block_size(dispatch, monkeypatch):
    expected = run_backend(CURVES, OTHERS, method="none")
    monkeypatch.setattr(comparison_module, "_ALIGNMENT_MEMORY_FRACTION", 0)
    dispatch.reset()
    assert_results_equal(run_backend(CURVES, OTHERS, method="none"), expected)
    assert dispatch.launch_counts["gradient"] == len(CURVES)


def test_empty_collection_launches_no_gradient_kernel(dispatch):
    assert run_backend([], CURVES[:1]).distances.shape == (0,)
    assert "gradient" not in dispatch.launch_counts


def test_invalid_curve_raises_before_the_gradient_kernel(dispatch):
    with pytest.raises(ValueError, match=r"others\[1\] has a NaN at sample 0"):
        run_backend(CURVES[:2], [OTHERS[0], np.nan * OTHERS[1]])
    assert "gradient" not in dispatch.launch_counts


def test_lanes_are_occupied_and_their_order_changes_no_bit(cupy, dispatch, monkeypatch):
    if cupy is not host_cupy:
        pytest.skip("needs the emulation")
    device = dispatch.kernels.emulated_device
    curves, others = [make_random_walk(0, 257)], [make_random_walk(1, 200)]
    monkeypatch.setattr(device, "lane_usage", {})
    expected = run_backend(curves, others, method="none")
    usage = device.lane_usage["gradient"]
    assert usage.active > 0.8 * usage.occupied
    monkeypatch.setattr(device, "reverse_lanes", not device.reverse_lanes)
    assert_results_equal(run_backend(curves, others, method="none"), expected)


def test_pytorch_loss_stays_on_the_device_and_follows_the_callers_stream():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    pytest.importorskip("cupy")
    points, targets = STACKED[:15], STACKED[15:]
    expected = run_backend(2 * points, targets, "cpu")
    with torch.cuda.stream(torch.cuda.Stream()):
        a, b = (torch.tensor(side, device="cuda", requires_grad=True) for side in (points, targets))
        # Delays the product, so that a kernel that ignores the stream reads unwritten memory.
        torch.cuda._sleep(100_000_000)
        distances = ec.torch.paired_distances(2 * a, b)
        distances.sum().backward()
        assert distances.is_cuda and a.grad.is_cuda and b.grad.is_cuda
        np.testing.assert_allclose(distances.detach().cpu(), expected.distances, rtol=1e-10)
        np.testing.assert_allclose(a.grad.cpu(), 2 * expected.curves, atol=1e-8)
        np.testing.assert_allclose(b.grad.cpu(), expected.others, atol=1e-8)
