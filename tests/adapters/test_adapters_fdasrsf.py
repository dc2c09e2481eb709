import pickle
import warnings

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.synthetic import synthetic_1

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    fdasrsf = pytest.importorskip("fdasrsf")
joblib = pytest.importorskip("joblib")
utilities, curve_functions = fdasrsf.utility_functions, fdasrsf.curve_functions
ORIGINAL_REPARAM = utilities.optimum_reparam

T = np.linspace(0, 1, 61)
Q1, Q2 = fdasrsf.f_to_srsf(3 * np.sin(6 * T), T), fdasrsf.f_to_srsf(np.sin(6 * T**2), T)


def run_without_and_with_adapter(call):
    """Returns the results of ``call`` without and with the adapter."""
    peer_result = call()
    with ec.adapters.use_in_fdasrsf():
        return peer_result, call()


def make_bumps(count):
    shifts = np.linspace(-0.15, 0.15, count) * np.sin(np.pi * T)[:, None]
    return np.linspace(1, 1.3, count) * np.sin(2 * np.pi * (T[:, None] + shifts)) ** 2


def make_wave(times, dim=2):
    return np.array([times, np.sin(6 * times), times**2][:dim])


@pytest.mark.parametrize("method", ["DP", "DP2"])
@pytest.mark.parametrize("time", [T, 5 + 20 * T**1.5], ids=["even", "uneven"])
@pytest.mark.parametrize("lam", [0, 0.1, 0.3])
def test_direction_times_and_penalty(method, time, lam):
    """Half or twice the penalty would move these warps by 0.03 or more."""
    peer_result, adapted_result = run_without_and_with_adapter(
        lambda: fdasrsf.optimum_reparam(Q1, time, Q2, method, lam)
    )
    assert 0 < np.abs(adapted_result - peer_result)[10:].max() < 0.015
    assert (adapted_result[0], adapted_result[-1]) == (0, 1) and (np.diff(adapted_result) > 0).all()


@pytest.mark.parametrize(("dim", "size", "lam"), [(2, 1, 0), (2, 1, 2), (3, 4, 8)])
def test_curves_direction_and_penalty(dim, size, lam):
    q1, q2 = (fdasrsf.curve_to_q(make_wave(times, dim))[0] for times in (T, T**2))
    peer_result, adapted_result = run_without_and_with_adapter(
        lambda: fdasrsf.optimum_reparam_curve(q1, size * q2, lam)
    )
    assert 0 < np.abs(adapted_result - peer_result)[10:].max() < 0.015


def test_layouts():
    columns = np.c_[Q2, Q1, np.zeros_like(T)]
    columns.flags.writeable = False
    with ec.adapters.use_in_fdasrsf():
        single = fdasrsf.optimum_reparam(Q1, T, Q2)
        to_one = fdasrsf.optimum_reparam(Q1, T, columns)
        paired = fdasrsf.optimum_reparam(np.c_[Q1, Q1, Q2], T, columns)
        shortest = [fdasrsf.optimum_reparam(Q1[:n], T[:n], Q2[:n]) for n in (2, 3)]
    np.testing.assert_allclose(to_one, np.c_[single, T, T], atol=1e-9)
    np.testing.assert_allclose(paired, to_one, atol=1e-9)
    assert [warp[[0, -1]].tolist() for warp in shortest] == [[0, 1], [0, 1]]


def compute_exact_cost(q1, q2, t, warp):
    """For SRVs and a warp that are linear between nodes, where Simpson's rule is exact."""
    knots = np.union1d(t, np.interp(t, warp, t))
    x = np.array([knots[:-1], (knots[:-1] + knots[1:]) / 2, knots[1:]])
    y = np.interp(x, t, warp)
    residuals = np.interp(x, t, q1) * np.sqrt(x[2] - x[0]) - np.interp(y, t, q2) * np.sqrt(
        y[2] - y[0]
    )
    return np.sqrt(np.sum([1, 4, 1] @ residuals**2) / 6)


@pytest.mark.parametrize(
    "functions", [make_bumps(9).T, synthetic_1(17, seed=0)], ids=["smooth", "rough"]
)
def test_function_warps_have_lower_cost(functions):
    t = np.linspace(0, 1, functions.shape[1])
    q = fdasrsf.f_to_srsf(functions.T, t).T

    def compute_costs():
        sampled, exact = 0, 0
        for k in range(1, len(q)):
            sampled += fdasrsf.elastic_distance(functions[k - 1], functions[k], t)[0]
            exact += compute_exact_cost(
                q[k - 1], q[k], t, fdasrsf.optimum_reparam(q[k - 1], t, q[k])
            )
        return np.array([sampled, exact])

    peer_result, adapted_result = run_without_and_with_adapter(compute_costs)
    assert (adapted_result < peer_result).all()


@pytest.mark.parametrize(
    "other", [make_wave(T**1.5), 2 * make_wave(T**1.5) ** 3], ids=["same", "different"]
)
def test_curve_warps_have_lower_cost(other):
    peer_result, adapted_result = run_without_and_with_adapter(
        lambda: fdasrsf.elastic_distance_curve(make_wave(T), other.copy())[0]
    )
    assert adapted_result < peer_result


def run_srsf_align(count=6, **options):
    result = fdasrsf.fdawarp(make_bumps(count), T)
    result.srsf_align(verbose=False, **options)
    return result


def test_srsf_align_has_lower_variance_and_valid_warps():
    peer_result, adapted_result = run_without_and_with_adapter(run_srsf_align)
    assert adapted_result.qn.var(axis=1).sum() < peer_result.qn.var(axis=1).sum()
    np.testing.assert_allclose(adapted_result.fn, peer_result.fn, atol=0.06)
    np.testing.assert_allclose(adapted_result.fn.max(axis=0), make_bumps(6).max(axis=0), rtol=0.02)
    assert (np.diff(adapted_result.gam, axis=0) > 0).all()


def test_adapter_is_applied_and_undone_in_workers():
    def compute_distances():
        """Runs a task that calls the solver, submitted through fdasrsf's ``delayed``."""
        task = utilities.delayed(fdasrsf.elastic_distance)(*make_bumps(2).T, T)
        return joblib.Parallel(n_jobs=2)([task] * 4)

    peer_result, adapted_result = run_without_and_with_adapter(
        lambda: fdasrsf.elastic_distance(*make_bumps(2).T, T)
    )
    assert adapted_result != pytest.approx(peer_result)
    with ec.adapters.use_in_fdasrsf():
        np.testing.assert_allclose(compute_distances(), [adapted_result] * 4)
        np.testing.assert_allclose(
            run_srsf_align(parallel=True, cores=2).gam, run_srsf_align().gam, atol=1e-9
        )
    np.testing.assert_allclose(compute_distances(), [peer_result] * 4)


@pytest.mark.parametrize("options", [{"grid_dim": 3}, {"method": "RBFGS"}], ids=str)
@pytest.mark.filterwarnings("ignore")
def test_unsupported_options_fall_back_to_fdasrsf(options):
    peer_result, adapted_result = run_without_and_with_adapter(
        lambda: fdasrsf.optimum_reparam(Q1[::3], T[::3].copy(), Q2[::3], **options)
    )
    np.testing.assert_array_equal(adapted_result, peer_result)


def test_unsupported_penalties_fall_back_to_fdasrsf():
    def compute_warp(penalty):
        return fdasrsf.optimum_reparam(Q1, T, Q2, lam=1, penalty=penalty)

    peer_result, adapted_result = run_without_and_with_adapter(lambda: compute_warp("l2gam"))
    np.testing.assert_array_equal(adapted_result, peer_result)
    with ec.adapters.use_in_fdasrsf():
        assert np.abs(compute_warp("l2psi") - peer_result).max() > 1e-3
        with pytest.raises(ValueError, match='the "geodesic" penalty is not additive'):
            compute_warp("geodesic")


def test_undo():
    original_curve_reparam, original_delayed = (
        curve_functions.optimum_reparam_curve,
        utilities.delayed,
    )
    switch = ec.adapters.use_in_fdasrsf()
    try:
        hook = fdasrsf.optimum_reparam
        assert hook is utilities.optimum_reparam is not ORIGINAL_REPARAM
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(hook))(Q1, T, Q2), hook(Q1, T, Q2))
    finally:
        switch.undo()
    switch.undo()
    assert fdasrsf.optimum_reparam is utilities.optimum_reparam is ORIGINAL_REPARAM
    assert (fdasrsf.optimum_reparam_curve, utilities.delayed) == (
        original_curve_reparam,
        original_delayed,
    )
    np.testing.assert_array_equal(hook(Q1, T, Q2), ORIGINAL_REPARAM(Q1, T, Q2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((Q1, T, np.r_[Q2[:-1], np.nan]), r"q2 .* not finite at \[60\]"),
        ((Q1, T[::-1], Q2), "increasing"),
        ((Q1, T, np.array([Q2, Q2])), "a row for each of the 61 times"),
        ((Q1, T, Q2, "DP2", -1), "lam"),
    ],
)
def test_invalid_input_is_rejected(arguments, message):
    with ec.adapters.use_in_fdasrsf(), pytest.raises(ValueError, match=message):
        fdasrsf.optimum_reparam(*arguments)
