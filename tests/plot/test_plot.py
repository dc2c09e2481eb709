import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist, pdist

import elasticurve as ec

T = np.linspace(0, 1, 20)
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
# Drawing this as mathtext would raise an error.
INVALID_MATHTEXT = r"_$\oops{$"
CURVES = [
    ec.Curve(
        SQUARE * [width, 1],
        closed=True,
        name=f"{INVALID_MATHTEXT}{k}",
        label=INVALID_MATHTEXT + "ab"[k % 2],
    )
    for k, width in enumerate([1, 9, 1.1, 10])
]
MATRIX = ec.pairwise(CURVES)


@pytest.fixture
def ax():
    return Figure().subplots()


def get_texts(artists):
    return [artist.get_text() for artist in artists]


def test_matching_lines_join_corresponding_points(ax):
    transformed = 3 * SQUARE[[1, 2, 3, 0]] + 5
    alignment = ec.align(SQUARE, transformed, closed=True, ignore="scale")
    assert ec.plot.matching(alignment, lines=12, ax=ax) is ax
    shifts = np.diff(ax.collections[0].get_segments(), axis=1)
    assert shifts.shape == (12, 1, 2)
    assert np.allclose(shifts, [1.35, 0])


@pytest.mark.parametrize("curve", [np.sin(5 * T), np.c_[T, T**2, np.sin(5 * T)]])
def test_functions_and_space_curves_are_drawn_with_an_offset(ax, curve):
    first, second = ec.plot.matching(ec.align(curve, curve), ax=ax).lines
    shifts = second.get_xydata() - first.get_xydata()
    assert np.allclose(shifts, shifts[0]) and np.abs(shifts[0]).max() > 1


def test_warp_maps_times_of_a_to_times_of_b(ax):
    alignment = ec.align(ec.Curve(T, 10 * T), T**2)
    x, y = ec.plot.warp(alignment, ax=ax).lines[1].get_data()
    assert np.allclose(y, np.sqrt(x / 10), atol=0.02)


@pytest.mark.parametrize("ends", [CURVES[:2], (T, np.sin(5 * T))])
def test_geodesic_steps_are_ordered_without_overlap(ax, ends):
    steps = ec.plot.geodesic(ec.geodesic(*ends, 5), ax=ax).collections[0].get_segments()
    spans = [bound for step in steps for bound in (step[:, 0].min(), step[:, 0].max())]
    assert len(steps) == 5 and spans == sorted(spans)


def test_heatmap_labels_rows_and_columns(ax):
    ec.plot.heatmap(MATRIX[:2], ["p", "q"], CURVES, ax=ax)
    assert np.array_equal(ax.images[0].get_array(), MATRIX[:2])
    assert get_texts(ax.get_yticklabels()) == ["p", "q"]
    assert get_texts(ax.get_xticklabels()) == [curve.name for curve in CURVES]


def test_dendrogram_groups_similar_curves(ax):
    ec.plot.dendrogram(MATRIX, list("aBcD"), ax=ax)
    assert "".join(get_texts(ax.get_yticklabels())) in ("acBD", "BDac")
    top = ax.collections[0].get_segments()[-1][1, 0]
    assert top == pytest.approx(MATRIX[::2, 1::2].mean())


def test_dendrogram_supports_deep_trees(ax):
    positions = np.arange(1200.0)[:, None] ** 2
    ec.plot.dendrogram(cdist(positions, positions), linkage="single", ax=ax)
    assert len(ax.collections[0].get_segments()) == 1199


def test_mds_map_keeps_dot_positions_and_separates_shapes(ax):
    ec.plot.mds_map(MATRIX, CURVES, ax=ax)
    _, _, outlines, dots = ax.collections
    assert np.allclose(dots.get_offsets(), ec.mds(MATRIX))
    shapes = outlines.get_segments()
    assert pdist([shape[:-1].mean(axis=0) for shape in shapes]).min() > np.ptp(shapes[0][:, 0])
    assert get_texts(ax.get_legend().get_texts()) == [
        INVALID_MATHTEXT + "a",
        INVALID_MATHTEXT + "b",
    ]


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: ec.plot.mds_map(MATRIX, CURVES, show="names", ax=ax),
        lambda ax: ec.plot.mds_map(MATRIX, CURVES, show="labels", ax=ax),
        lambda ax: ec.plot.heatmap(MATRIX, CURVES, ax=ax),
        lambda ax: ec.plot.dendrogram(MATRIX, CURVES, ax=ax),
        lambda ax: ec.plot.matching(
            ec.align(T, T), names=(INVALID_MATHTEXT, INVALID_MATHTEXT), ax=ax
        ),
        lambda ax: ec.plot.warp(ec.align(T, T), names=(INVALID_MATHTEXT, INVALID_MATHTEXT), ax=ax),
    ],
)
def test_names_are_not_parsed_as_mathtext(ax, draw):
    draw(ax).figure.draw_without_rendering()
    assert ax.findobj(
        lambda artist: hasattr(artist, "get_text") and INVALID_MATHTEXT in artist.get_text()
    )


def test_invalid_arguments_are_rejected(ax):
    with pytest.raises(ValueError, match="4 rows, but there are 3 curves"):
        ec.plot.mds_map(MATRIX, CURVES[:3], ax=ax)
    with pytest.raises(TypeError, match="result of align"):
        ec.plot.matching(T, ax=ax)
