"""Changes one launch parameter at a time, and reports the speed relative to the defaults."""

import numpy as np
import pytest

import elasticurve as ec
from cuda_workloads import WORKLOADS
from elasticurve._backends.cuda import libraries

SWEEPS = {
    "exact_100": {
        "sweep_lanes": [2, 4, 16],
        "first_slack": [0.8, 1.2],
        "sweep_occupancy": [0.33, 1],
        "exact_waves": [1, 4],
        "bound_lanes": [4, 32],
        "stream_count": [1, 2, 5],
    },
    "dp_100": {
        "dp_min_lanes": [1, 3, 8],
        "dp_unrolled_rows": [1],
        "dp_waves": [1, 4],
        "stream_count": [1, 2],
    },
    "functions_90": {"run_min_lanes": [5, 8, 10], "run_waves": [4, 30], "stream_count": [2]},
    "exact_400": {
        "sweep_lanes": [4, 16],
        "first_slack": [0.8, 1.2],
        "sweep_occupancy": [1],
        "max_staged_bytes": [8 << 30, 40 << 30],
    },
    "other_rainfall": {"run_shared_bytes": [16 << 10, 48 << 10], "max_runs": [32]},
    "other_hurricanes": {"size_class_ratio": [1.3, 2.5], "sweep_lanes": [4, 16]},
}


@pytest.mark.parametrize("name", SWEEPS)
def test_launch_parameters(
    cupy, load_collection, run_benchmark, measure_time, report_metrics, monkeypatch, name
):
    workload, parameters = WORKLOADS[name], libraries.load_libraries().kernels.launch_parameters
    curves = workload.generate(load_collection)
    curves = curves[: 2 * len(curves) // 3]

    def compute_matrix():
        return ec.pairwise(curves, device="cuda", **workload.options)

    expected, default_seconds = run_benchmark(compute_matrix, 3)
    speeds = {}
    for parameter, values in SWEEPS[name].items():
        for value in values:
            with monkeypatch.context() as patch:
                patch.setattr(parameters, parameter, value)
                matrix, seconds = measure_time(compute_matrix, 2)
            np.testing.assert_allclose(matrix[:200], expected[:200], rtol=workload.tolerance)
            speeds[f"{parameter}={value}"] = default_seconds / seconds
    report_metrics(
        default_pairs_per_second=len(curves) * (len(curves) - 1) / 2 / default_seconds, **speeds
    )
