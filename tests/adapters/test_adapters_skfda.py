import warnings

import numpy as np
import pytest

import elasticurve as ec

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    skfda = pytest.importorskip("skfda")
    from skfda.exploratory.stats import _fisher_rao, fisher_rao_karcher_mean
    from skfda.misc.operators import SRSF
    from skfda.preprocessing.registration import FisherRaoElasticRegistration

pytestmark = pytest.mark.filterwarnings("ignore:FinDiff is deprecated")

T = np.linspace(2, 7, 61)
UNIT = (T - 2) / 5
PEAKS = skfda.FDataGrid(
    [(1 + p / 4) * np.sin(2 * np.pi * UNIT**p) ** 2 for p in (0.8, 0.9, 1, 1.2, 1.5)], T
)


def register_peaks(**options):
    registration = FisherRaoElasticRegistration(**options)
    return registration.fit_transform(PEAKS), registration


@pytest.mark.parametrize("options", [{}, {"template": PEAKS[2]}, {"template": PEAKS[::-1]}])
def test_registers_at_no_higher_cost(options):
    def compute_cost():
        aligned, registration = register_peaks(**options)
        residuals = SRSF().fit_transform(aligned) - SRSF().fit_transform(registration.template_)
        return np.sum(residuals.data_matrix**2), aligned, registration

    peer_cost, peer_result, _ = compute_cost()
    with ec.adapters.use_in_skfda():
        adapted_cost, adapted_result, registration = compute_cost()
    assert adapted_cost < peer_cost
    np.testing.assert_allclose(adapted_result.data_matrix, peer_result.data_matrix, atol=0.1)
    restored = registration.inverse_transform(adapted_result)
    np.testing.assert_allclose(restored.data_matrix, PEAKS.data_matrix, atol=0.05)


def test_penalty():
    def compute_warps(penalty):
        return register_peaks(template=PEAKS[2], penalty=penalty)[1].warping_.data_matrix

    peer_result = compute_warps(0.3)
    with ec.adapters.use_in_skfda():
        errors = [
            np.linalg.norm(compute_warps(penalty) - peer_result) for penalty in (0.15, 0.3, 0.6)
        ]
    assert np.argmin(errors) == 1


def test_mean_warp_matches_scikit_fda():
    warps = skfda.FDataGrid([2 + 5 * np.expm1(k * UNIT) / np.expm1(k) for k in (-1, 1, 3)], T)
    peer_result = _fisher_rao._fisher_rao_warping_mean(warps)
    after_one_iteration = _fisher_rao._fisher_rao_warping_mean(warps, max_iter=1)
    with ec.adapters.use_in_skfda():
        adapted_result = _fisher_rao._fisher_rao_warping_mean(warps)
        assert _fisher_rao._fisher_rao_warping_mean(warps, max_iter=1).equals(after_one_iteration)
    np.testing.assert_allclose(adapted_result.data_matrix, peer_result.data_matrix, atol=2e-3)


def test_unsupported_grid_dim_falls_back_to_scikit_fda():
    peer_result = register_peaks(template=PEAKS[2], grid_dim=3)[0]
    with ec.adapters.use_in_skfda():
        assert register_peaks(template=PEAKS[2], grid_dim=3)[0].equals(peer_result)


def test_undo():
    before = fisher_rao_karcher_mean(PEAKS)
    with ec.adapters.use_in_skfda():
        assert not fisher_rao_karcher_mean(PEAKS).equals(before)
    assert fisher_rao_karcher_mean(PEAKS).equals(before)
