"""The peers' own calls on one core, without and with their adapters. Needs the extra [peers]."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.synthetic import synthetic_1
from workloads import make_smooth_curves

EXAMPLES = Path(__file__).parents[1] / "examples"
COUNT, NODES = 20, 101
T = np.linspace(0, 1, NODES)

pytestmark = pytest.mark.filterwarnings("ignore")  # The peers emit deprecation warnings.


@pytest.fixture(params=["peaks", "rough", "growth"])
def functions(request):
    """Rows of values at the times T."""
    if request.param == "growth":
        velocities = runpy.run_path(str(EXAMPLES / "growth.py"))["load_velocities"]
        return velocities(request.getfixturevalue("data_directory"))[1][:COUNT]
    if request.param == "rough":
        return np.array([np.interp(T, np.linspace(0, 1, 90), f) for f in synthetic_1(COUNT, 0)])
    rng = np.random.default_rng(0)
    rates, heights = rng.uniform(-1, 1, (COUNT, 1)), rng.normal(1, 0.2, (2, COUNT, 1))
    x = 6 * np.expm1(rates * T) / np.expm1(rates) - 3
    return heights[0] * np.exp(-((x - 1.5) ** 2) / 2) + heights[1] * np.exp(-((x + 1.5) ** 2) / 2)


@pytest.fixture
def compare_with_peer(run_benchmark, measure_time, report_metrics):
    """Times a call without and with the adapter, whose cost must be no higher."""

    def run_comparison(function, activate_adapter, compute_costs):
        peer_result, peer_seconds = measure_time(function)
        with activate_adapter():
            adapted_result, seconds = run_benchmark(function)
        peer_costs = compute_costs(peer_result)
        cost_ratios = {
            name: cost / peer_costs[name] for name, cost in compute_costs(adapted_result).items()
        }
        report_metrics(
            seconds=seconds, peer_seconds=peer_seconds, ratio=peer_seconds / seconds, **cost_ratios
        )
        # The peers' objective is not the polylines' cost, so that one gets a 5% tolerance.
        assert all(
            ratio <= (1.05 if "polyline" in name else 1) for name, ratio in cost_ratios.items()
        )

    return run_comparison


def compute_warp_cost(warp, a, b):
    """The exact cost of a warp that is linear between the times T, for uniform polylines."""
    times_b = np.interp(np.linspace(0, 1, len(b)), warp, T)
    return ec.distance(a, ec.Curve(b, times_b), method="none")


def test_fdasrsf_pairs(compare_with_peer, functions):
    fdasrsf = pytest.importorskip("fdasrsf")
    q = fdasrsf.f_to_srsf(functions.T, T).T
    # fdasrsf takes q to be linear between nodes, which these polylines follow closely.
    fine_srvs = [np.interp((np.arange(2000) + 0.5) / 2000, T, row) for row in q]
    fine = [ec.inverse_srvt(row).points for row in fine_srvs]

    def compute_costs(warps):
        pairs = list(enumerate(warps))
        residuals = [q[k] - fdasrsf.warp_q_gamma(T, q[k + 1], warp) for k, warp in pairs]
        return {
            "peer_cost": np.sqrt(np.trapezoid(np.square(residuals), T)).sum(),
            "exact_cost": sum(compute_warp_cost(warp, *fine[k : k + 2]) for k, warp in pairs),
            "polyline_cost": sum(
                compute_warp_cost(warp, *functions[k : k + 2]) for k, warp in pairs
            ),
        }

    compare_with_peer(
        lambda: [fdasrsf.optimum_reparam(q[k], T, q[k + 1]) for k in range(COUNT - 1)],
        ec.adapters.use_in_fdasrsf,
        compute_costs,
    )


def test_srsf_align(compare_with_peer, functions):
    fdasrsf = pytest.importorskip("fdasrsf")

    def run_srsf_align():
        result = fdasrsf.fdawarp(functions.T.copy(), T)
        result.srsf_align(verbose=False)
        return result

    compare_with_peer(
        run_srsf_align,
        ec.adapters.use_in_fdasrsf,
        lambda r: {"srv_deviation": np.sqrt(r.qn.var(axis=1).mean())},
    )


def test_skfda_registration(compare_with_peer, functions):
    skfda = pytest.importorskip("skfda")
    registration = skfda.preprocessing.registration.FisherRaoElasticRegistration
    transform = skfda.misc.operators.SRSF().fit_transform
    grid = skfda.FDataGrid(functions, T)
    registration().fit_transform(grid[:2])  # Excludes the imports from the timing.
    compare_with_peer(
        lambda: registration().fit_transform(grid),
        ec.adapters.use_in_skfda,
        lambda aligned: {
            "srv_deviation": np.sqrt(transform(aligned).data_matrix.var(axis=0).mean())
        },
    )


def test_fdasrsf_curves(compare_with_peer):
    fdasrsf = pytest.importorskip("fdasrsf")
    curves = make_smooth_curves(COUNT, NODES, 2).swapaxes(1, 2)
    compare_with_peer(
        lambda: [
            fdasrsf.elastic_distance_curve(curves[k].copy(), curves[k + 1].copy())[0]
            for k in range(COUNT - 1)
        ],
        ec.adapters.use_in_fdasrsf,
        lambda distances: {"peer_cost": sum(distances)},
    )


@pytest.mark.parametrize("aligner", ["iterative", "dp"])
def test_geomstats(compare_with_peer, aligner):
    discrete = pytest.importorskip("geomstats.geometry.discrete_curves")
    space = discrete.DiscreteCurvesStartingAtOrigin(2, 100)
    space.equip_with_group_action("reparametrizations")
    space.equip_with_quotient()
    if aligner == "dp":
        space.fiber_bundle.aligner = discrete.DynamicProgrammingAligner(space)
    points = space.projection(make_smooth_curves(5, 100, 2))
    compare_with_peer(
        lambda: [space.fiber_bundle.align(points[k + 1], points[k]) for k in range(4)],
        lambda: ec.adapters.use_in_geomstats(space),
        lambda aligned: {"peer_cost": space.metric.dist(points[:4], np.array(aligned)).sum()},
    )
