"""Registration and the mean on one thread, beside their peers, all scored by the exact distance."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import elasticurve as ec

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Raised by the peers.

ROTATION_AND_SCALE = ("rotation", "scale")
TIME = np.linspace(0, 1, 101)


@pytest.fixture(scope="module")
def velocities(data_directory):
    example = runpy.run_path(Path(__file__).parents[1] / "examples" / "growth.py")
    return example["load_velocities"](data_directory)[1]


@pytest.fixture
def fdars():
    from fdars.alignment import karcher_mean

    def register_functions(functions):
        result = karcher_mean(functions, TIME)
        return result["mean"], result["gammas"]

    return register_functions


@pytest.fixture
def skfda(monkeypatch):
    library = pytest.importorskip("skfda")
    from fdasrsf.utility_functions import optimum_reparam
    from skfda.preprocessing.registration import FisherRaoElasticRegistration

    def solve_each_warp(template, time, srvs, **options):
        """The same solves. fdasrsf 2.6.9's own loop over them raises a ValueError."""
        return np.column_stack(
            [optimum_reparam(template.ravel(), time, q.copy(), **options) for q in srvs.T]
        )

    monkeypatch.setattr("skfda.exploratory.stats._fisher_rao.optimum_reparam", solve_each_warp)

    def register_functions(functions):
        fitted = FisherRaoElasticRegistration()
        fitted.fit_transform(library.FDataGrid(functions, TIME))
        return fitted.template_.data_matrix.ravel(), fitted.warping_.data_matrix[..., 0]

    return register_functions


def compute_roughness(warps):
    """The mean sum of the squared changes in the square root of the slope."""
    return np.mean(np.sum(np.diff(np.sqrt(np.abs(np.diff(warps)) / TIME[1])) ** 2, axis=1))


def compute_scores(functions, template, warps):
    aligned = [np.interp(warp, TIME, row) for warp, row in zip(warps, functions, strict=True)]
    return {
        "variance": np.mean(ec.pairwise([template], functions) ** 2),
        # The variance under these warps; "variance" is that under the optimal warps.
        "residual": np.mean(ec.pairwise(aligned, method="none") ** 2) / 2,
        "roughness": compute_roughness(warps),
    }


@pytest.mark.parametrize("peer", ["fdars", "skfda"])
def test_register_growth(peer, velocities, request, run_benchmark, measure_time, report_metrics):
    register_with_peer = request.getfixturevalue(peer)
    register_with_peer(velocities[:3])  # Excludes import time from the measurement.
    peer_result, peer_seconds = measure_time(lambda: register_with_peer(velocities), rounds=3)
    peer_scores = compute_scores(velocities, *peer_result)
    # The default warps are much smoother than the peer's, so compare at equal roughness.
    smoothing = next(
        candidate
        for candidate in np.linspace(0, 1, 11)
        if compute_roughness(ec.register(velocities, smoothing=candidate).warps)
        <= peer_scores["roughness"]
    )
    result, seconds = run_benchmark(
        lambda: ec.register(velocities, smoothing=smoothing, workers=1), 10
    )
    default, default_seconds = measure_time(lambda: ec.register(velocities, workers=1), rounds=10)
    elasticurve_scores, default_scores = (
        compute_scores(velocities, r.template, r.warps) for r in (result, default)
    )
    report_metrics(
        ours_ms=1e3 * seconds,
        default_ms=1e3 * default_seconds,
        peer_ms=1e3 * peer_seconds,
        ratio=peer_seconds / seconds,
        smoothing=smoothing,
        **{
            f"{prefix}_{name}": value
            for prefix, scores in {
                "elasticurve": elasticurve_scores,
                "default": default_scores,
                "peer": peer_scores,
            }.items()
            for name, value in scores.items()
        },
    )
    assert all(elasticurve_scores[name] <= peer_scores[name] for name in elasticurve_scores)


def test_mean_of_outlines(sample_collection, run_benchmark, measure_time, report_metrics):
    from fdasrsf import fdacurve

    outlines = [ec.resample(curve, 100, closed=True) for curve in sample_collection("mpeg7", 20)]

    def compute_peer_mean():
        closed_points = np.stack(
            [np.r_[curve.points, curve.points[:1]].T for curve in outlines], axis=2
        )
        fitted = fdacurve(closed_points, mode="C", N=100)
        fitted.karcher_mean(cores=1)
        return ec.Curve(fitted.beta_mean.T, closed=True)

    def compute_variance(template):
        return np.mean(
            [
                each.angle**2
                for each in ec.align_pairs([template], outlines, ignore=ROTATION_AND_SCALE)
            ]
        )

    result, seconds = run_benchmark(lambda: ec.mean(outlines, ignore=ROTATION_AND_SCALE, workers=1))
    peer_mean, peer_seconds = measure_time(compute_peer_mean)
    report_metrics(
        ours_ms=1e3 * seconds,
        peer_ms=1e3 * peer_seconds,
        ratio=peer_seconds / seconds,
        elasticurve_variance=compute_variance(result.curve),
        peer_variance=compute_variance(peer_mean),
    )
    assert result.converged
    assert compute_variance(result.curve) <= compute_variance(peer_mean)
