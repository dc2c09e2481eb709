"""The public calls with device="cuda", and the options that take the general kernel."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import elasticurve as ec
import host_cupy
from cuda_checks import MIXED, SWEEP, check_matrix
from elasticurve._backends.cuda import comparison, libraries
from reference import compute_alignment_cost
from shapes import (
    make_outline,
    make_polygon,
    make_random_walk,
    make_round_outline,
    make_smooth_curve,
)


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [
        ({"penalty": 2, "ignore": ("scale", "direction")}, 1e-10),
        ({"method": ec.Exact(prune=False)}, 1e-10),
        ({"method": ec.DP(8)}, 1e-5),
        ({"method": ec.DP(band=0.1)}, 1e-5),
        ({"method": "none"}, 1e-10),
        ({"method": "none", "closed": True, "ignore": "rotation"}, 1e-10),
        ({"ignore": ("rotation", "reflection")}, 1e-10),
        ({"closed": True}, 1e-10),
        ({"closed": True, "ignore": ("rotation", "scale")}, 1e-10),
        ({"closed": True, "ignore": "rotation", "method": "dp"}, 1e-5),
    ],
)
def test_general_kernel_matches_the_cpu(dispatch, options, tolerance):
    a = ec.Curve(make_outline(0, 22), np.arange(1, 23) ** 1.5)
    check_matrix([a], [make_outline(1, 19)], tolerance, **options)
    assert dispatch.solvers == {"general"}


def test_rotation_in_space_matches_the_cpu(cupy):
    check_matrix(
        [make_random_walk(0, 9, 3), make_random_walk(1, 12, 3)], tolerance=1e-8, ignore="rotation"
    )


@pytest.mark.parametrize("method", ["exact", "dp"])
def test_long_curves_match_the_cpu(cupy, method):
    lengths = (30, 600) if cupy is host_cupy else (2, 30, 600, 1999, 2000)
    check_matrix([make_random_walk(n, n) for n in lengths], method=method)


@pytest.mark.parametrize(
    ("curves", "method"),
    [
        ([make_random_walk(0, 30), make_random_walk(1, 600)], ec.DP(subdivide=False)),
        ([make_random_walk(0, 270), make_random_walk(1, 280)], "exact"),
        ([make_smooth_curve(0, 350), make_smooth_curve(2, 330)], "exact"),
    ],
    ids=["rows_exceed_shared_memory", "checkpointed_bound", "crowded_edges"],
)
def test_general_kernel_takes_long_pairs_whose_tables_do_not_fit(dispatch, curves, method):
    dispatch.set_parameters(max_staged_bytes=1 << 16)
    check_matrix(curves, method=method)
    assert dispatch.solvers == {"general"}


def test_general_kernel_retries_after_workspace_overflow(dispatch):
    dispatch.set_parameters(general_workspace_scale=1e-3, max_staged_bytes=0)
    check_matrix(MIXED[:4])
    assert dispatch.launch_counts["general"] > 1


def test_alignments_are_computed_in_blocks_that_fit(dispatch, monkeypatch):
    monkeypatch.setattr(comparison, "_ALIGNMENT_MEMORY_FRACTION", 0)
    for curves, others in (
        (MIXED[:3], MIXED[3:4]),
        (MIXED[3:4], MIXED[:3]),
        (MIXED[:3], MIXED[1:4]),
    ):
        dispatch.reset()
        found, expected = (ec.align_pairs(curves, others, device=name) for name in ("cuda", "cpu"))
        assert [one.distance for one in found] == pytest.approx([one.distance for one in expected])
        assert dispatch.launch_counts["exact_sweep"] == 3


def test_alignments_return_their_paths(cupy):
    options = {"closed": True, "ignore": ("direction",)}
    curves, others = (
        [make_outline(0, 9), make_outline(1, 7)],
        [make_outline(2, 6)[::-1], make_outline(3, 8)],
    )
    for a, b, found in zip(
        curves, others, ec.align_pairs(curves, others, device="cuda", **options), strict=True
    ):
        expected = ec.align(a, b, **options)
        assert compute_alignment_cost(found, a, b, **options) == pytest.approx(expected.distance**2)
        assert (found.reversed, found.proven) == (expected.reversed, expected.proven)
        np.testing.assert_allclose(found.warp(), expected.warp(), atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_gpu_arrays_give_gpu_results(cupy, dtype):
    curves = np.array([10 * make_random_walk(seed, 12) for seed in range(3)]).astype(dtype)
    stacked = cupy.asarray(curves.transpose(0, 2, 1)).transpose(0, 2, 1)
    for given in (stacked, [stacked[0], curves[1], stacked[2]]):
        matrix = ec.pairwise(given, device="cuda")
        np.testing.assert_allclose(cupy.asnumpy(matrix), ec.pairwise(curves), rtol=1e-10)
    found = ec.align_pairs(stacked, stacked[::-1], device="cuda")[0]
    expected = ec.align(curves[0], curves[2])
    np.testing.assert_allclose(cupy.asnumpy(found.path), expected.path, atol=1e-9)
    np.testing.assert_array_equal(cupy.asnumpy(found.rotation), np.eye(2))
    assert (found.reversed, found.proven, found.history) == (False, True, None)
    assert (found.distance, found.angle) == pytest.approx((expected.distance, expected.angle))
    np.testing.assert_allclose(found.to_host().matched, expected.matched, atol=1e-8)
    with pytest.raises(TypeError, match='device="cuda"'):
        ec.pairwise(stacked)


def test_pytorch_tensors_come_and_go_on_the_callers_stream():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    curves = np.array([make_random_walk(seed, 50) for seed in range(20)])
    with torch.cuda.stream(torch.cuda.Stream()):
        matrix = ec.pairwise(
            torch.tensor(curves, device="cuda", requires_grad=True) * 1, device="cuda"
        )
        assert matrix.is_cuda
        np.testing.assert_allclose(matrix.cpu().numpy(), ec.pairwise(curves), rtol=1e-10)


@pytest.mark.parametrize("tile", [None, 2])
@pytest.mark.parametrize("others", [None, MIXED[1:]])
def test_nearest_matches_the_cpu(dispatch, others, tile):
    found = ec.nearest(MIXED, others, k=3, device="cuda", tile=tile)
    np.testing.assert_allclose(found, ec.nearest(MIXED, others, k=3), rtol=1e-10)
    assert dispatch.solvers == SWEEP
    assert dispatch.launch_counts["prepare"] == 1 + (others is not None)


def test_bad_input_gets_the_cpus_errors(cupy):
    bad = np.array([make_random_walk(seed, 9) for seed in range(4)])
    bad[2, 5, 1] = np.nan
    with pytest.raises(ValueError, match=r"curves\[2\] has a NaN at sample 5"):
        ec.pairwise(cupy.asarray(bad), device="cuda")
    with pytest.raises(ValueError, match=r"others\[5\] has no length"):
        ec.pairwise(MIXED[:1], MIXED, device="cuda", ignore="scale")
    with pytest.raises(ValueError, match=r"curves\[1\] has dimension 3"):
        ec.pairwise([make_random_walk(0, 5), make_random_walk(0, 5, 3)], device="cuda")
    with pytest.raises(ValueError, match="looks like one curve"):
        ec.pairwise(make_random_walk(0, 9), device="cuda")
    with pytest.raises(ValueError, match="there is no cuda:99"):
        ec.pairwise(MIXED, device="cuda:99")


def test_empty_collections_give_empty_results(cupy):
    assert ec.pairwise([], device="cuda").shape == (0, 0)
    assert ec.pairwise(MIXED, [], device="cuda").shape == (len(MIXED), 0)
    assert ec.pairwise(cupy.asarray(np.zeros((0, 5, 2))), device="cuda").shape == (0, 0)
    assert ec.pairwise(MIXED[:1], device="cuda").tolist() == [[0]]
    assert ec.align_pairs([], [], device="cuda") == []


def test_too_little_memory_is_a_memory_error(dispatch):
    dispatch.set_parameters(general_workspace_scale=1e8)
    with pytest.raises(MemoryError, match="resample"):
        ec.pairwise(MIXED, device="cuda", closed=True)


def make_fake_cupy(driver):
    def raise_no_device():
        raise OSError("cudaErrorNoDevice")

    runtime = SimpleNamespace(
        driverGetVersion=lambda: driver, getDeviceCount=raise_no_device, CUDARuntimeError=OSError
    )
    return SimpleNamespace(cuda=SimpleNamespace(runtime=runtime))


@pytest.mark.parametrize(
    ("kernels", "library", "error", "message"),
    [
        (None, make_fake_cupy(13000), RuntimeError, "built without CUDA"),
        (sys, None, ImportError, r"needs CuPy.*\[cuda13\]"),
        (sys, make_fake_cupy(0), RuntimeError, "no NVIDIA driver"),
        (sys, make_fake_cupy(13000), RuntimeError, "no GPU can be used"),
    ],
)
def test_whatever_is_missing_is_named(monkeypatch, kernels, library, error, message):
    monkeypatch.setitem(sys.modules, "elasticurve._cuda", kernels)
    monkeypatch.setitem(sys.modules, "cupy", library)
    with pytest.raises(error, match=message):
        ec.pairwise(MIXED, device="cuda")
    assert libraries.describe_devices().startswith("not available")


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [
        (make_random_walk(0, 14), make_random_walk(1, 17), {"penalty": 0.1}),
        (make_round_outline(0, 12), make_round_outline(1, 14), {}),
        (make_polygon(4), make_polygon(5, 0.4), {"method": ec.Exact(tolerance=1e-6)}),
    ],
    ids=["strips", "separable_bound", "symmetry"],
)
def test_certified_distances_lie_within_each_others_bounds(cupy, a, b, options):
    curves = [ec.Curve(a, closed=True)], [ec.Curve(b, closed=True)]
    (gpu,), (cpu,) = (
        ec.align_pairs(*curves, device=device, ignore=("rotation", "scale"), **options)
        for device in ("cuda", "cpu")
    )
    assert 0.99 * gpu.distance <= gpu.lower_bound <= cpu.distance
    assert cpu.lower_bound <= gpu.distance
    assert gpu.proven == cpu.proven
