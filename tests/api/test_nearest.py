import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from shapes import draw_curves, make_outline, make_planar_rotation, make_random_walk

# Clusters of near copies, so that bounds prune pairs, and exact copies, which tie.
OUTLINES = [
    (np.roll(make_outline(family, 30), 4 * copy, axis=0) + 0.004 * make_random_walk(copy, 30))
    @ make_planar_rotation(copy / 20).T
    for family in range(5)
    for copy in (0, 1, 2, 0)
]


def find_nearest_by_sorting(curves, others, k, **options):
    matrix = ec.pairwise(curves, others, **options)
    if others is None:
        np.fill_diagonal(matrix, np.inf)
    indices = np.argsort(matrix, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(matrix, indices, axis=1), indices


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "dp"},
        {"method": ec.ResNet(steps=5)},
        {"penalty": 0.5, "ignore": ("rotation", "direction")},
        {"closed": True},
        {"closed": True, "ignore": ("rotation", "scale")},
    ],
)
@pytest.mark.parametrize(("others", "k"), [(None, 2), (OUTLINES[::-1], 1)])
def test_nearest_equals_the_sorted_matrix(options, others, k):
    rows = OUTLINES if others is None else OUTLINES[1:10:4]
    np.testing.assert_array_equal(
        ec.nearest(rows, others, k, **options), find_nearest_by_sorting(rows, others, k, **options)
    )


@given(
    draw_curves(count=14, max_edge_count=6), st.integers(1, 13), st.booleans(), st.integers(1, 3)
)
def test_nearest_equals_the_sorted_matrix_with_ties(collection, k, closed, workers):
    collection = [ec.Curve(points, closed=closed) for points in collection]
    actual = ec.nearest(collection, k=k, workers=workers)
    np.testing.assert_array_equal(actual, find_nearest_by_sorting(collection, None, k))


def test_k_above_the_candidate_count_is_rejected():
    with pytest.raises(ValueError, match="k is 3, but each curve has 2 candidate"):
        ec.nearest(OUTLINES[:3], k=3)
    assert ec.nearest([], OUTLINES, 3)[1].shape == (0, 3)
