import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import elasticurve as ec
from elasticurve.estimators import ElasticDistances, ElasticKMeans, ElasticSmoother
from landmark_reference import make_marked_outlines, make_marked_walk, reverse_points, split_curve

OUTLINES = make_marked_outlines(5)
TIMES = np.linspace(0, 2, 81)


def make_two_peaks(first, second):
    values = sum(np.exp(-(((TIMES - TIMES[k]) / 0.1) ** 2)) for k in (first, second))
    return ec.Curve(values, TIMES, landmarks=[first, second])


FUNCTIONS = [make_two_peaks(*peaks) for peaks in [(10, 30), (30, 70), (20, 50), (20, 42)]]


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("point_count", [5, 6, 50])
def test_resampling_keeps_the_landmark_points(closed, point_count):
    for seed in range(5):
        curve = make_marked_walk(seed, 8, 2, 3, closed)
        resampled = ec.resample(curve, point_count)
        assert len(resampled) == point_count and resampled.closed == closed
        assert_allclose(resampled[[0, *resampled.landmarks]], curve[[0, *curve.landmarks]])
    with pytest.raises(ValueError, match="keeping 3 landmarks needs at least"):
        ec.resample(curve, 2)


def test_resampling_spaces_each_piece_evenly():
    resampled = ec.resample(ec.Curve([[0, 0], [1, 0], [3, 0], [3, 7]], landmarks=[2]), 11)
    assert_array_equal(resampled.landmarks, [3])
    assert_allclose(np.linalg.norm(np.diff(resampled.points, axis=0), axis=1), 1)


def test_smoothing_keeps_the_landmarks():
    for smoothed, curve in zip(ec.smooth(OUTLINES, 0.02), OUTLINES, strict=True):
        assert_array_equal(smoothed.landmarks, curve.landmarks)
    assert len(ElasticSmoother().fit_transform(OUTLINES)[0].landmarks) == 3
    steps = np.repeat([[1, 0], [0, 1], [-1, 0], [0, -1]], [40, 30, 40, 30], axis=0)
    contour = ec.Curve(np.cumsum(steps, axis=0)[::2] * 1.0, closed=True, landmarks=[45, 10])
    (smoothed,) = ec.smooth([contour])
    assert_allclose(smoothed[smoothed.landmarks], contour[contour.landmarks], atol=0.5)


@pytest.mark.parametrize("closed", [False, True])
def test_geodesic_steps_have_landmarks(closed):
    a, b = (make_marked_walk(seed, 9, 2, 3, closed) for seed in (1, 2))
    b = reverse_points(b) if closed else b
    first, middle, last = ec.geodesic(a, b, 3)
    assert_allclose(first[first.landmarks], a[a.landmarks], atol=1e-12)
    assert_allclose(last[last.landmarks], b[b.landmarks], atol=1e-12)
    if not closed:
        assert ec.distance(a, middle) == pytest.approx(ec.distance(a, b) / 2, rel=1e-6)


@pytest.mark.parametrize("ignore", [(), ("rotation", "scale")])
@pytest.mark.parametrize("seed", range(3))
def test_mean_of_two_open_curves_is_their_midpoint(seed, ignore):
    a, b = (make_marked_walk(seed + 5 * k, 7, 2, 2) for k in (0, 1))
    result, alignment = ec.mean([a, b], ignore=ignore, workers=1), ec.align(a, b, ignore=ignore)
    length = alignment.angle if ignore else alignment.distance
    assert_allclose(result.distances, length / 2, rtol=0.01)


def test_mean_of_outlines_is_closed_and_independent_of_order_and_direction():
    options = {"ignore": ("rotation", "scale"), "workers": 1}
    result = ec.mean(OUTLINES, **options)
    assert result.curve.closed and len(result.curve.landmarks) == 3
    matrix = ec.pairwise(OUTLINES, **options)
    assert result.variance < 0.8 * np.square(matrix).mean(axis=1).min()
    assert_array_equal(ec.mean(OUTLINES[::-1], **options).curve.points, result.curve.points)
    mixed = ec.mean([*map(reverse_points, OUTLINES[:3]), *OUTLINES[3:]], **options)
    assert mixed.variance == pytest.approx(result.variance, rel=0.03)
    for curve, distance in zip(mixed.posed, mixed.distances, strict=True):
        assert ec.distance(mixed.curve, curve, ignore="scale") == pytest.approx(distance, rel=0.02)


@pytest.mark.parametrize(
    "options", [{"median": True}, {"points": 12}, {"penalty": 1.0}, {"method": "none"}]
)
def test_mean_options_lower_the_objective(options):
    result = ec.mean(OUTLINES, workers=1, **options)
    assert result.history[-1] < result.history[0] and len(result.curve.landmarks) == 3
    assert len(result.curve) <= options.get("points", 65)


@pytest.mark.parametrize("closed", [False, True])
def test_tangent_pca_reconstructs_the_landmarks(closed):
    curves = (
        OUTLINES
        if closed
        else [ec.Curve(c.points, landmarks=[5 + k, 15]) for k, c in enumerate(OUTLINES)]
    )
    pca = ec.statistics.tangent_pca(curves, workers=1)
    assert_allclose(pca.transform(curves), pca.scores, atol=1e-9)
    for reconstructed, curve in zip(pca.reconstruct(pca.scores), curves, strict=True):
        offsets = (np.diff(each[each.landmarks], axis=0) for each in (reconstructed, curve))
        assert_allclose(*offsets, atol=1e-6)


def test_estimators_use_the_landmarks():
    expected = ec.pairwise(OUTLINES, workers=1)
    assert_array_equal(ElasticDistances(workers=1).fit(OUTLINES).transform(OUTLINES), expected)
    clusters = ElasticKMeans(2, n_init=1, max_iter=2, random_state=0, workers=1).fit(OUTLINES)
    assert [len(split_curve(centre)) for centre in clusters.cluster_centers_] == [3, 3]


@pytest.mark.parametrize("has_template", [False, True])
def test_registration_maps_landmarks_to_landmarks(has_template):
    result = ec.register(FUNCTIONS, template=FUNCTIONS[0] if has_template else None, workers=1)
    assert_array_equal(result.template.landmarks, [10, 30] if has_template else [20, 48])
    expected = [TIMES[function.landmarks] for function in FUNCTIONS]
    for each in result, result.transform(FUNCTIONS, workers=1):
        assert_allclose(each.warps[:, result.template.landmarks], expected, atol=1e-12)
        assert (np.diff(each.warps) > 0).all() and each.aligned.std(axis=0).max() < 0.08
    assert_array_equal(result.functions[1].landmarks, [30, 70])


def test_function_pcas_reconstruct_the_landmarks():
    result = ec.register(FUNCTIONS, workers=1)
    amplitude, joint = ec.statistics.amplitude_pca(result), ec.statistics.joint_pca(result)
    assert_array_equal(amplitude.reconstruct(amplitude.scores)[0].landmarks, [20, 48])
    for reconstructed, function in zip(joint.reconstruct(joint.scores), FUNCTIONS, strict=True):
        assert_array_equal(reconstructed.landmarks, function.landmarks)


def test_registration_accepts_landmarks_at_the_ends():
    functions = [ec.Curve(f.points, TIMES, landmarks=[0, f.landmarks[0], 80]) for f in FUNCTIONS]
    assert_array_equal(ec.register(functions, workers=1).template.landmarks, [0, 20, 80])


@pytest.mark.parametrize("curves", [OUTLINES, FUNCTIONS], ids=["outlines", "functions"])
def test_inference_uses_the_landmarks(curves):
    plain = [ec.Curve(curve.points, curve.t, curve.closed) for curve in curves]
    distances = [ec.statistics.compute_phase_distances(each, workers=1) for each in (curves, plain)]
    assert not np.allclose(*distances)
    regression = ec.statistics.regress_shapes(curves, np.arange(len(curves)), workers=1)
    assert len(regression.predict_shapes([1])[0].landmarks) == len(curves[0].landmarks)


def test_plots_number_the_landmarks():
    a, b = OUTLINES[0], reverse_points(OUTLINES[1])
    ax = ec.plot.warp(ec.align(*FUNCTIONS[:2]), ax=Figure().subplots())
    assert_allclose([text.xy for text in ax.texts], TIMES[[[10, 30], [30, 70]]])
    ax = ec.plot.matching(ec.align(a, b), ax=Figure().subplots())
    assert [text.get_text() for text in ax.texts] == ["0", "1", "2"] * 2
    result = ec.mean([a, b], workers=1)
    ax = ec.plot.mean(result, ax=Figure().subplots())
    assert_allclose([text.xy for text in ax.texts], result.curve[result.curve.landmarks])
