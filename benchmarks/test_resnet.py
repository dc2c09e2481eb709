"""The residual optimizer beside the same model in PyTorch, and against the exact distance."""

import numpy as np
import pytest

import elasticurve as ec
from workloads import make_smooth_curves

torch = pytest.importorskip("torch")
from resnet_peer import compare_with_pytorch  # noqa: E402


@pytest.fixture(scope="module")
def motions(data_directory):
    return ec.read(sorted((data_directory / "mocap").glob("*.amc")), representation="angles")


@pytest.mark.parametrize("layer", ["pointwise", "dense"])
def test_50_points(layer, run_benchmark, measure_time, report_metrics):
    torch.set_num_threads(1)
    compare_with_pytorch(
        *make_smooth_curves(2, 50, 3)[:, None],
        layer,
        "cpu",
        run_benchmark,
        measure_time,
        report_metrics,
    )


@pytest.mark.parametrize("layer", ["pointwise", "dense"])
def test_motions(layer, motions, run_benchmark, measure_time, report_metrics):
    torch.set_num_threads(1)
    compare_with_pytorch(
        [motions[0].points[:298]],
        [motions[1].points],
        layer,
        "cpu",
        run_benchmark,
        measure_time,
        report_metrics,
    )


def test_accuracy_on_motions(motions, run_benchmark, measure_time, report_metrics):
    upper = np.triu_indices(len(motions), 1)
    result, seconds = run_benchmark(
        lambda: ec.pairwise(motions, method="resnet", workers=1)[upper], 1
    )
    exact, exact_seconds = measure_time(lambda: ec.pairwise(motions, workers=1)[upper])
    excess_percent = 100 * (result / exact - 1)
    assert 0 < excess_percent.min() <= excess_percent.max() <= 3
    assert np.median(excess_percent) <= 0.7
    report_metrics(
        median_percent=np.median(excess_percent),
        max_percent=excess_percent.max(),
        ms=1e3 * seconds / len(excess_percent),
        exact_ms=1e3 * exact_seconds / len(excess_percent),
    )


@pytest.mark.parametrize("point_count", [1000, 10_000])
def test_ten_times_the_points(point_count, run_benchmark, measure_time, report_metrics):
    coarse_pair, fine_pair = (make_smooth_curves(2, k * point_count, 3) for k in (1, 10))
    method = ec.ResNet(tolerance=0)
    fine, seconds = run_benchmark(lambda: ec.distance(*fine_pair, method=method))
    coarse, coarse_seconds = measure_time(lambda: ec.distance(*coarse_pair, method=method), 3)
    assert fine == pytest.approx(coarse, rel=0.01)
    report_metrics(seconds=seconds, ratio=seconds / coarse_seconds)
