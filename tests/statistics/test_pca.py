import pickle

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.statistics import amplitude_pca, joint_pca, phase_pca, tangent_pca
from samples import make_bumps, make_lobed_outline, make_random_bumps
from shapes import compute_length, make_random_walk

ROTATION_AND_SCALE = ("rotation", "scale")
DEPTHS = np.linspace(0.1, 0.3, 7)


def compute_correlation(a, b):
    return abs(np.corrcoef(a, b)[0, 1])


@pytest.fixture(scope="module")
def outlines():
    return [
        ec.Curve(
            (1 + k % 3) * np.roll(make_lobed_outline(3, depth, 45, k), 4 * k, axis=0), closed=True
        )
        for k, depth in enumerate(DEPTHS)
    ]


@pytest.fixture(scope="module")
def outline_pca(outlines):
    return tangent_pca(outlines, ignore=ROTATION_AND_SCALE)


@pytest.fixture(scope="module")
def registration():
    return ec.register(make_random_bumps(10), np.linspace(3, 9, 60))


def test_first_component_recovers_the_varying_parameter(outline_pca):
    assert compute_correlation(outline_pca.scores[:, 0], DEPTHS) > 0.99
    assert outline_pca.explained[0] > 0.7 and outline_pca.explained.sum() == pytest.approx(1)
    np.testing.assert_allclose(
        np.cov(outline_pca.scores.T), np.diag(outline_pca.variances), atol=1e-12
    )


def test_transform_scores_new_outlines_after_pickling(outline_pca, outlines):
    scores = pickle.loads(pickle.dumps(outline_pca)).transform(outlines)
    np.testing.assert_allclose(scores, outline_pca.scores, atol=1e-12)
    score = outline_pca.transform([5 * make_lobed_outline(3, DEPTHS[1:3].mean(), 60, 2)])[0, 0]
    assert outline_pca.scores[1:3, 0].min() < score < outline_pca.scores[1:3, 0].max()


def test_shapes_are_reconstructed(outline_pca, outlines):
    for reconstructed, outline in zip(
        outline_pca.reconstruct(outline_pca.scores), outlines, strict=True
    ):
        assert (
            reconstructed.closed
            and ec.distance(reconstructed, outline, ignore=ROTATION_AND_SCALE) < 0.06
        )
    assert ec.distance(outlines[0], outlines[-1], ignore=ROTATION_AND_SCALE) > 0.2
    lengths = [compute_length(curve) for curve in outline_pca.mode(0)]
    np.testing.assert_allclose(lengths, lengths[0])


@pytest.mark.parametrize("ignore", [(), "scale"])
def test_scores_preserve_the_distances_of_close_curves(ignore):
    t = np.linspace(0, 1, 40)
    sample = [np.c_[t, height * np.sin(np.pi * t)] for height in (-0.1, -0.04, 0.04, 0.1)]
    scores = tangent_pca(sample, 1, ignore=ignore).scores
    np.testing.assert_allclose(np.abs(scores - scores.T), ec.pairwise(sample, ignore=ignore), 0.03)


def test_modes_have_the_point_shape_of_the_inputs():
    for sample in [make_random_walk(k, 8 + k, 3) for k in range(3)], list(make_random_bumps(3)):
        pca = tangent_pca(sample, 2, ignore="direction")
        assert np.shape(pca.mode(1)[0])[1:] == sample[0].shape[1:]


def test_amplitude_and_phase_are_separated():
    shifts, heights = np.linspace(-0.12, 0.12, 9), 1 + np.arange(9) * 4 % 9 / 9
    result = ec.register(make_bumps(shifts, heights))
    for pca, expected in (amplitude_pca(result), heights), (phase_pca(result), shifts):
        assert compute_correlation(pca.scores[:, 0], expected) > 0.99 and pca.explained[0] > 0.8
    assert compute_correlation(joint_pca(result, 1, phase_weight=20).scores[:, 0], shifts) > 0.99
    assert compute_correlation(joint_pca(result, 1, phase_weight=0.05).scores[:, 0], heights) > 0.99


@pytest.mark.parametrize(
    ("fit_pca", "attribute", "tolerance"),
    [(amplitude_pca, "aligned", 1e-9), (phase_pca, "warps", 1e-8), (joint_pca, "functions", 0.03)],
)
def test_functions_are_scored_and_reconstructed(registration, fit_pca, attribute, tolerance):
    pca = fit_pca(registration)
    np.testing.assert_allclose(pca.transform(make_random_bumps(10)[:3]), pca.scores[:3], atol=1e-10)
    reconstructed = pca.reconstruct(pca.scores)
    np.testing.assert_allclose(reconstructed, getattr(registration, attribute), atol=tolerance)
    assert np.array_equal(reconstructed[0].t, registration.t)


def test_extreme_phase_modes_are_still_warps(registration):
    for warp in phase_pca(registration).mode(0, [-30, 30]):
        assert np.all(np.diff(warp) > 0) and warp.points[[0, -1]].tolist() == [3, 9]


def test_explained_fractions_are_invariant_to_units_and_offsets(registration):
    other = ec.register(1024 * make_random_bumps(10) - 4096)
    np.testing.assert_allclose(
        joint_pca(other).explained, joint_pca(registration).explained, atol=0.01
    )


def test_equal_curves_have_no_variance():
    assert not tangent_pca([make_random_walk(0, 5)] * 2).variances.any()
    assert not joint_pca(ec.register(np.ones((2, 9)))).explained.any()


def test_invalid_input_raises(outline_pca, registration):
    for call, message in [
        (lambda: tangent_pca([make_random_walk(0, 5)]), "at least 2 curves"),
        (lambda: amplitude_pca(registration, 10), "components must be from 1 to 9"),
        (lambda: joint_pca(registration, phase_weight=0), "phase_weight"),
        (lambda: outline_pca.reconstruct([1, 2]), "shape"),
        (lambda: outline_pca.reconstruct([[np.nan]]), "finite"),
        (lambda: outline_pca.mode(6), "component must be from 0 to 5"),
        (
            lambda: outline_pca.transform([make_random_walk(0, 9, 3)]),
            "must have dimension 2, got 3",
        ),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="register"):
        phase_pca(make_random_bumps(3))
