"""Each kernel's fraction of active lanes, counted on the emulated warp."""

import numpy as np
import pytest

import elasticurve as ec
import host_cupy
from cuda_workloads import WORKLOADS, OutlineCommand
from elasticurve._backends.cuda import libraries
from workloads import make_smooth_curves


@pytest.fixture
def get_active_fractions(monkeypatch):
    kernels = pytest.importorskip("elasticurve._cuda_emulated")
    emulation = libraries.Libraries(kernels, host_cupy)
    monkeypatch.setattr(libraries, "load_libraries", lambda: emulation)
    kernels.emulated_device.lane_usage = {}
    return lambda: {
        name: usage.active / usage.occupied
        for name, usage in kernels.emulated_device.lane_usage.items()
        if usage.occupied
    }


def test_command_on_30_outlines(
    get_active_fractions, sample_collection, run_benchmark, report_metrics, tmp_path
):
    command = OutlineCommand(sample_collection("mpeg7", 30), tmp_path)
    run_benchmark(lambda: command.run("cuda"), 1)
    command.run("cpu")
    found, expected = command.read_matrix("cuda"), command.read_matrix("cpu")
    np.testing.assert_allclose(found, expected, rtol=1e-10)
    fractions = get_active_fractions()
    assert {"bound", "exact_sweep"} <= set(fractions) and "general" not in fractions
    report_metrics(max_error=np.abs(found - expected).max(), **fractions)


@pytest.mark.parametrize(
    ("name", "curve_count"),
    [("exact_400", 10), ("dp_100", 60), ("functions_90", 512), ("other_rainfall", 60)],
)
def test_matrix(
    get_active_fractions, load_collection, run_benchmark, report_metrics, name, curve_count
):
    workload = WORKLOADS[name]
    curves, options = workload.generate(load_collection, count=curve_count), workload.options
    matrix, _ = run_benchmark(lambda: ec.pairwise(curves, device="cuda", **options), 1)
    np.testing.assert_allclose(matrix, ec.pairwise(curves, **options), rtol=workload.tolerance)
    report_metrics(**get_active_fractions())


@pytest.mark.parametrize(
    "method",
    [ec.ResNet(steps=10), ec.ResNet(steps=10, warm_start=False), ec.ResNet("dense", steps=10)],
    ids=["warm", "cold", "dense"],
)
def test_resnet(get_active_fractions, run_benchmark, report_metrics, method):
    curves = make_smooth_curves(3, 50, 3)
    matrix, _ = run_benchmark(lambda: ec.pairwise(curves, device="cuda", method=method), 1)
    np.testing.assert_allclose(matrix, ec.pairwise(curves, method=method), rtol=0.03)
    report_metrics(**get_active_fractions())


def test_transforms(get_active_fractions, run_benchmark, report_metrics):
    curves = make_smooth_curves(20, 1000, 3)
    transforms, _ = run_benchmark(lambda: ec.cuda.srvt(curves), 1)
    np.testing.assert_allclose(transforms, [*map(ec.srvt, curves)])
    report_metrics(**get_active_fractions())


def test_paths(get_active_fractions, load_collection, run_benchmark, report_metrics):
    curves = WORKLOADS["exact_100"].generate(load_collection, count=384)
    found, _ = run_benchmark(lambda: ec.align_pairs(curves, curves[::-1], device="cuda"), 1)
    expected = [alignment.distance for alignment in ec.align_pairs(curves, curves[::-1])]
    assert [alignment.distance for alignment in found] == pytest.approx(expected, rel=1e-10)
    report_metrics(**get_active_fractions())
