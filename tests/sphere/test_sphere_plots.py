import numpy as np
import pytest
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import elasticurve as ec
from sphere_reference import make_curves

# They start east of the antimeridian, and cross it.
CURVES = make_curves(6, longitude=-172)
PLOTS = {
    "tracks": lambda ax: ec.plot.tracks(CURVES, ax=ax),
    "matching": lambda ax: ec.plot.matching(ec.align(*CURVES[:2]), ax=ax),
    "geodesic": lambda ax: ec.plot.geodesic(ec.geodesic(*CURVES[:2]), ax=ax),
    "mean": lambda ax: ec.plot.mean(ec.mean(CURVES), ax=ax),
    "modes": lambda ax: ec.plot.modes(ec.statistics.tangent_pca(CURVES), ax=ax),
    "boxplot": lambda ax: ec.plot.boxplot(CURVES, ax=ax),
    "group_means": lambda ax: ec.plot.group_means(CURVES, ax=ax),
}


def list_lines(ax):
    collections = [each for each in ax.collections if isinstance(each, LineCollection)]
    segments = [segment for each in collections for segment in each.get_segments()]
    return [line.get_xydata() for line in ax.lines] + segments


@pytest.mark.parametrize("name", PLOTS)
def test_plots_show_degrees_without_a_jump_at_the_antimeridian(name):
    ax = PLOTS[name](Figure().subplots())
    longitudes, latitudes = np.concatenate(list_lines(ax)).T
    assert np.ptp(longitudes) < 60 and (np.abs(longitudes % 360 - 180) < 45).all()
    assert latitudes.min() > 15 and latitudes.max() < 55
    assert not ax.xaxis_inverted() and not ax.yaxis_inverted()
    format_tick = ax.xaxis.get_major_formatter()
    assert [*map(format_tick, (170, 180, 190, -190))] == ["170°E", "180°", "170°W", "170°E"]


@pytest.mark.parametrize("longitude", [-120, 0, 60, 170])
def test_mean_is_drawn_at_its_longitude_and_latitude(longitude):
    result = ec.mean(make_curves(2, longitude=longitude))
    line = ec.plot.mean(result, ax=Figure().subplots()).lines[0].get_xydata()
    assert_allclose(ec.Sphere.from_degrees(*line[[0, -1]].T), result.curve[[0, -1]], atol=1e-12)


def test_long_edges_are_drawn_as_great_circles():
    points = ec.Sphere.from_degrees([-45, 45], 45)
    (line,) = list_lines(ec.plot.tracks([points], ax=Figure().subplots()))
    assert line[:, 1].max() == pytest.approx(np.degrees(np.arctan(2**0.5)), abs=0.01)
