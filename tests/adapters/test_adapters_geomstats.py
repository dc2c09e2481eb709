import pickle
import warnings

import numpy as np
import pytest

import elasticurve as ec
from shapes import compute_length, make_outline, make_planar_rotation, make_random_walk

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    discrete = pytest.importorskip("geomstats.geometry.discrete_curves")

T = np.linspace(0, 1, 25)
WAVES = np.array([np.c_[T**p, p * np.sin(6 * T**p)] for p in (1, 1.3, 1.6, 0.8)])
POINTS = WAVES[:, 1:]


def make_space(groups="reparametrizations"):
    space = discrete.DiscreteCurvesStartingAtOrigin(2, len(T))
    space.equip_with_group_action(groups)
    space.equip_with_quotient()
    return space


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("peer", "margin"), [("iterative", 1.02), ("dp", 1)])
def test_cost_on_similar_curves(peer, margin):
    """The iterative aligner samples a spline, so its result can be below the true distance."""
    space = make_space()
    if peer == "dp":
        space.fiber_bundle.aligner = discrete.DynamicProgrammingAligner(space, len(T))
    peer_result = space.quotient.metric.dist(POINTS[0], POINTS[1:])
    with ec.adapters.use_in_geomstats(space):
        adapted_result = space.quotient.metric.dist(POINTS[0], POINTS[1:])
    assert adapted_result.sum() < margin * peer_result.sum()
    np.testing.assert_allclose(adapted_result, ec.pairwise(WAVES[:1], WAVES[1:])[0], rtol=0.2)


@pytest.mark.filterwarnings("ignore")
def test_lower_cost_on_different_curves():
    space = make_space()
    points = space.projection(np.array([make_outline(seed, len(T)) for seed in range(4)]))
    peer_result = space.quotient.metric.dist(points[0], points[1:])
    with ec.adapters.use_in_geomstats(space):
        assert space.quotient.metric.dist(points[0], points[1:]).sum() < peer_result.sum()


def test_aligned_curves_keep_their_shape_and_layout():
    space, points = make_space(), POINTS.copy()
    ec.adapters.use_in_geomstats(space)
    aligned, squared_distances = space.fiber_bundle.aligner.align(
        points, points[0], return_sdist=True
    )
    assert np.array_equal(points, POINTS)
    np.testing.assert_allclose(
        np.sqrt(squared_distances), ec.pairwise(WAVES[:1], WAVES)[0], atol=1e-12
    )
    np.testing.assert_allclose(aligned[0], POINTS[0], atol=1e-9)
    np.testing.assert_allclose(aligned[:, -1], POINTS[:, -1])
    np.testing.assert_allclose(space.fiber_bundle.align(POINTS[2], POINTS[0]), aligned[2])
    for curve, wave in zip(space.insert_origin(aligned), WAVES, strict=True):
        assert compute_length(curve) == pytest.approx(compute_length(wave), rel=0.03)
    assert space.fiber_bundle.align(POINTS[:0], POINTS[0]).shape == POINTS[:0].shape


def test_constant_warp_segments_give_no_repeated_points():
    """geomstats divides by the length of each edge."""
    space = make_space()
    a, b = (space.projection(make_random_walk(seed, len(T))) for seed in (0, 1))
    with ec.adapters.use_in_geomstats(space):
        assert space.quotient.metric.dist(a, b) < space.metric.dist(a, b)
        assert np.isfinite(space.quotient.metric.log(b, a)).all()


def test_with_rotations():
    space = make_space(("rotations", "reparametrizations"))
    with ec.adapters.use_in_geomstats(space):
        distance = space.quotient.metric.dist(POINTS[0], POINTS[2] @ make_planar_rotation(0.5))
    assert distance == pytest.approx(ec.distance(WAVES[0], WAVES[2], ignore="rotation"), rel=0.1)


def test_adapter_is_pickled_with_the_space_and_is_undone():
    space = make_space()
    original_aligner = space.fiber_bundle.aligner
    with ec.adapters.use_in_geomstats(space):
        adapted_result, copy = (
            space.fiber_bundle.align(*POINTS[:2]),
            pickle.loads(pickle.dumps(space)),
        )
    assert space.fiber_bundle.aligner is original_aligner
    np.testing.assert_array_equal(copy.fiber_bundle.align(*POINTS[:2]), adapted_result)


def test_invalid_input_is_rejected():
    with pytest.raises(TypeError, match="DiscreteCurvesStartingAtOrigin"):
        ec.adapters.use_in_geomstats(None)
    with pytest.raises(ValueError, match="no quotient by warps"):
        ec.adapters.use_in_geomstats(make_space("rotations"))
    space = make_space()
    ec.adapters.use_in_geomstats(space)
    with pytest.raises(ValueError, match=r"point must .* \(24, 2\)"):
        space.fiber_bundle.align(WAVES[1], POINTS[0])
    with pytest.raises(ValueError, match="base_point has a value that is not finite"):
        space.fiber_bundle.align(POINTS[1], POINTS[0] * np.nan)
    space.equip_with_metric(discrete.ElasticMetric, a=1.0, b=1.0)
    with pytest.raises(ValueError, match="SRVMetric"):
        ec.adapters.use_in_geomstats(space)
