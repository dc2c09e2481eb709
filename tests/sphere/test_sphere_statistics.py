import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import elasticurve as ec
from elasticurve import estimators
from sphere_reference import (
    assert_on_sphere,
    compute_arc_lengths,
    compute_distance,
    compute_mean_point,
    make_curves,
)

CURVES = make_curves(6)
NEW_CURVES = make_curves(2, longitude=20, latitude=0)
REFERENCE = compute_mean_point(CURVES)


@pytest.mark.parametrize("options", [{}, {"median": True}, {"start": CURVES[2].points}])
def test_mean_is_on_the_sphere_at_its_reported_distances(options):
    result = ec.mean(CURVES, **options)
    assert_on_sphere(result.curve, *result.posed)
    expected = [compute_distance(result.curve, curve, REFERENCE) for curve in CURVES]
    assert_allclose(result.distances, expected, rtol=1e-7, atol=1e-7)
    assert ec.distance(result.curve, CURVES[3]) == pytest.approx(expected[3], abs=1e-7)
    assert result.variance < np.min(np.mean(ec.pairwise(CURVES) ** 2, axis=1))
    assert_allclose(result.alignments[3].matched[1][-1], CURVES[3][-1], atol=1e-14)
    assert_array_equal(ec.mean(CURVES[::-1], **options).curve.points, result.curve.points)


def test_mean_of_two_curves_is_on_their_geodesic():
    pair = [CURVES[0], NEW_CURVES[1]]
    result, step = ec.mean(pair, weights=[3, 1]), ec.geodesic(*pair, 5)[1]
    assert_allclose(result.distances, np.array([0.25, 0.75]) * ec.distance(*pair), rtol=1e-3)
    assert_allclose(result.curve[0], step[0], atol=1e-13)
    assert_allclose(result.curve[-1], step[-1], atol=1e-3)


def test_mean_of_a_curve_and_its_reverse_is_that_curve():
    result = ec.mean([CURVES[0], CURVES[0][::-1]], ignore="direction")
    assert_allclose(np.sort(result.curve[[0, -1]], 0), np.sort(CURVES[0][[0, -1]], 0), atol=1e-9)


def test_straight_mean_longer_than_pi_keeps_its_length():
    tracks = [ec.Sphere.from_degrees(np.linspace(-end, end, 20), 0) for end in (100, 120)]
    result = ec.mean(tracks, points=2, space="sphere")
    expected = np.mean(np.sqrt(np.radians([200, 240]))) ** 2
    assert compute_arc_lengths(result.curve).sum() == pytest.approx(expected)
    assert result.alignments[0].path[-1].tolist() == [len(result.curve) - 1, 19]


def test_modes_are_on_the_sphere_and_new_curves_use_the_fitted_reference():
    pca = ec.statistics.tangent_pca(CURVES)
    assert_on_sphere(*pca.mode(0), *pca.sample_curves(2, 0))
    assert_allclose(pca.transform([CURVES[0].points, *NEW_CURVES])[0], pca.scores[0], atol=1e-7)
    errors = ec.pairwise(pca.reconstruct(pca.scores), CURVES)
    assert_array_equal(errors.argmin(axis=1), np.arange(len(CURVES)))


@pytest.mark.parametrize(
    "estimator",
    [
        estimators.ElasticDistances(),
        estimators.ElasticKMeans(2, n_init=1, random_state=0),
        estimators.TangentPCA(2),
    ],
)
def test_estimators_store_the_reference(estimator):
    fitted = clone(estimator).fit(CURVES)
    assert_allclose(fitted.space_.reference, REFERENCE)
    assert_allclose(fitted.transform(NEW_CURVES)[:1], fitted.transform([NEW_CURVES[0].points]))
    explicit = clone(estimator.set_params(space=ec.Sphere())).fit([c.points for c in CURVES])
    assert_allclose(explicit.transform(NEW_CURVES), fitted.transform(NEW_CURVES))
    assert_on_sphere(*getattr(fitted, "cluster_centers_", ()))


def test_classifier_uses_the_fitted_reference():
    classifier = estimators.ElasticNeighborsClassifier().fit(CURVES, [0, 1] * 3)
    expected = min(compute_distance(NEW_CURVES[0], curve, REFERENCE) for curve in CURVES)
    assert classifier.kneighbors(NEW_CURVES)[0][0, 0] == pytest.approx(expected)


@pytest.mark.parametrize("extent", [1e-3, 40])
def test_smooth_removes_noise_and_stays_on_the_sphere(extent):
    s = np.linspace(0, 1, 200)
    degrees = np.array([180 + extent * (s - 0.5), 30 + extent * s**2])
    noise = np.random.default_rng(0).normal(0, 0.01 * extent, degrees.shape)
    clean, noisy = ec.Sphere.from_degrees(*degrees), ec.Sphere.from_degrees(*(degrees + noise))
    (smoothed,) = ec.smooth([ec.Curve(noisy, space="sphere")])
    assert_on_sphere(smoothed)
    assert np.linalg.norm(smoothed.points - clean) < 0.4 * np.linalg.norm(noisy - clean)


def test_inference_uses_distances_on_the_sphere():
    depths = ec.statistics.compute_depths(CURVES)
    assert_array_equal(depths, ec.statistics.compute_depths(ec.pairwise(CURVES)))
    regression = ec.statistics.regress_shapes(CURVES, np.arange(6.0), 9, 0)
    assert_on_sphere(*regression.predict_shapes([1.0, 2.0]))


@pytest.mark.parametrize(
    ("call", "feature"),
    [
        (estimators.ElasticSmoother(rescale=True).fit, "rescale=True"),
        (ec.register, "registration"),
        (ec.statistics.compute_tolerance_band, "tolerance bands"),
    ],
)
def test_unsupported_statistics_are_rejected_by_name(call, feature):
    with pytest.raises(ValueError, match=f"Sphere does not support {feature}"):
        call(CURVES * 2)
