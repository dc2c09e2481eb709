import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import elasticurve as ec
from elasticurve.statistics import compute_depths, compute_tolerance_band, regress_shapes
from populations import SHAPE, draw_functions, draw_outlines

INDICES = np.arange(20)
FUNCTIONS = draw_functions(np.random.default_rng(0), 20, 2 * (INDICES == 3), 0.25 * (INDICES == 8))
OUTLINES = draw_outlines(np.random.default_rng(1), [0.1] * 9 + [0.5])
LABELS = ["_a", "$b^$"] * 10


@pytest.fixture
def ax():
    """Draws the figure afterwards, which fails if a label is parsed as mathtext."""
    axes = Figure((3, 3), dpi=30).subplots()
    yield axes
    axes.figure.draw_without_rendering()


def get_legend_texts(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(("component", "outlier"), [("amplitude", 3), ("phase", 8)])
def test_boxplot_draws_the_deepest_function_and_the_outliers(ax, component, outlier):
    fit = ec.register(FUNCTIONS)
    ec.plot.boxplot(fit, component, ax=ax)
    rows = fit.aligned if component == "amplitude" else fit.unit_warps
    (outlier_line,), (deepest_line,) = (lines.get_segments() for lines in ax.collections[-2:])
    assert_allclose(outlier_line[:, 1], rows[outlier])
    assert_allclose(deepest_line[:, 1], rows[compute_depths(fit, component=component).argmax()])


def test_boxplot_of_shapes(ax):
    ec.plot.boxplot(OUTLINES, ax=ax, **SHAPE)
    assert [len(lines.get_segments()) for lines in ax.collections] == [9, 5, 1, 1]


def test_boxplot_of_a_matrix_names_the_outliers(ax):
    assert [text.get_text() for text in ec.plot.boxplot(ec.pairwise(FUNCTIONS), ax=ax).texts] == [
        "3"
    ]


@pytest.mark.parametrize(("curves", "options"), [(FUNCTIONS, {}), (OUTLINES, SHAPE)])
def test_axes_span_the_tolerance_band(ax, curves, options):
    band = compute_tolerance_band(curves, **options)
    ec.plot.tolerance_band(band, ax=ax)
    limits = [limit.reshape(len(band.t), -1)[:, -1] for limit in (band.lower, band.upper)]
    assert_allclose(ax.dataLim.intervaly, [np.min(limits), np.max(limits)], rtol=1e-2)


def test_group_means_of_functions_are_the_templates(ax):
    ec.plot.group_means(FUNCTIONS, LABELS, ax=ax)
    assert get_legend_texts(ax) == ["$b^$ (10)", "_a (10)"]
    (mean_line,) = ax.collections[-1].get_segments()
    assert_allclose(mean_line[:, 1], ec.register(FUNCTIONS[::2]).aligned.mean(axis=0))


def test_group_means_of_shapes_share_a_pose(ax):
    outlines = draw_outlines(np.random.default_rng(2), [0.3] * 4, noise=0)
    ec.plot.group_means(outlines, LABELS[:4], ax=ax, **SHAPE)
    first, second = (lines.get_segments()[0] for lines in ax.collections[1::2])
    assert first[:, 0].max() < second[:, 0].min()
    assert ec.distance(first, second, closed=True) < 1e-3


@pytest.mark.parametrize(("curves", "options"), [(FUNCTIONS, {}), (OUTLINES, SHAPE)])
def test_regression_labels_each_fitted_shape(ax, curves, options):
    covariates = {"$x^$": INDICES[: len(curves)], "group": LABELS[: len(curves)]}
    result = regress_shapes(curves, covariates, 9, **options)
    ec.plot.regression(result, "group", ax=ax)
    labels = [text.get_text() for text in ax.get_xticklabels()] if options else get_legend_texts(ax)
    assert labels == ["$b^$", "_a"]
    assert ec.plot.regression(result, ax=ax.figure.add_subplot()).get_title().startswith("$x^$")
    with pytest.raises(ValueError, match="covariate must be one of"):
        ec.plot.regression(result, "size", ax=ax)


@pytest.mark.parametrize(
    "draw",
    [
        ec.plot.boxplot,
        lambda fit, ax: ec.plot.group_means(fit, LABELS, ax=ax),
        lambda fit, ax: ec.plot.tolerance_band(compute_tolerance_band(fit), ax=ax),
        lambda fit, ax: ec.plot.regression(regress_shapes(fit, INDICES, 1), ax=ax),
    ],
    ids=["boxplot", "group_means", "tolerance_band", "regression"],
)
def test_each_channel_has_its_own_axes(ax, draw):
    draw(ec.register(np.stack([FUNCTIONS, 100 + FUNCTIONS], axis=2)), ax=ax)
    assert [each.dataLim.y0 > 50 for each in ax.figure.axes] == [False, True]
