import numpy as np
import pytest

from elasticurve import synthetic

GENERATORS = [
    synthetic.synthetic_1,
    synthetic.synthetic_2,
    synthetic.bursts,
    synthetic.outlines,
    synthetic.space_curves,
]


def flatten_curves(curves):
    return np.concatenate([np.ravel(curve) for curve in curves])


@pytest.mark.parametrize("generate", GENERATORS)
def test_output_is_determined_by_the_seed(generate):
    first, repeated, other = (flatten_curves(generate(20, seed=seed)) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, repeated)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("generate", GENERATORS)
def test_count_is_validated(generate):
    assert len(generate(0)) == 0
    with pytest.raises(ValueError, match="count"):
        generate(-1)


@pytest.mark.parametrize(
    ("generate", "mean", "deviation"),
    [(synthetic.synthetic_1, 18, 6), (synthetic.synthetic_2, 30, 10)],
)
def test_functions_have_the_papers_number_of_extrema(generate, mean, deviation):
    functions = generate(1000, seed=0)
    extrema = (np.diff(np.sign(np.diff(functions))) != 0).sum(axis=1)
    assert functions.shape == (1000, 90)
    assert extrema.mean() == pytest.approx(mean, abs=1)
    assert extrema.std() == pytest.approx(deviation, rel=0.1)


def test_bursts_have_a_zero_baseline():
    bursts = synthetic.bursts(100, samples=50, seed=0)
    assert bursts.shape == (100, 50)
    assert (bursts.min(axis=1) == 0).all() and (bursts.max(axis=1) > 0).all()
    assert 0.4 < (bursts == 0).mean() < 0.7


def test_outlines_are_closed_and_counter_clockwise():
    for outline in synthetic.outlines(200, samples=80, seed=0):
        x, y = outline.points.T
        assert outline.closed and len(outline) == 80
        assert x @ np.roll(y, -1) > y @ np.roll(x, -1)


def test_space_curves_range_from_straight_to_coiled():
    curves = synthetic.space_curves(200, seed=0)
    assert all(not c.closed and c.dim == 3 and 10 <= len(c) <= 100 for c in curves)
    steps = [np.diff(curve.points, axis=0) for curve in curves]
    chord_ratios = [np.linalg.norm(s.sum(axis=0)) / np.linalg.norm(s, axis=1).sum() for s in steps]
    assert min(chord_ratios) < 0.2 and max(chord_ratios) > 0.99
