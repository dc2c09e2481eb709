import pickle
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import elasticurve as ec
from elasticurve.cli import main
from elasticurve.estimators import ElasticDistances, ElasticKMeans, ElasticNeighborsClassifier
from shapes import make_random_walk

CURVES = [make_random_walk(seed, 6 + seed) for seed in range(7)]
OUTLINES = [ec.Curve(points, closed=True) for points in CURVES]
FRAGMENTS = [np.roll(points, 2, axis=0)[:5] for points in CURVES]
OPTION_SETS = [{}, {"closed": True}, {"ignore": ("rotation", "scale"), "min_coverage": 0.5}]


@pytest.mark.parametrize("options", OPTION_SETS, ids=repr)
def test_batches_agree_with_single_pairs(options):
    options = {"partial": True, **options}
    expected = np.array([[ec.distance(a, b, **options) for b in CURVES] for a in CURVES])
    assert not np.allclose(expected, expected.T)
    alignments = ec.align_pairs(CURVES, CURVES[:1], **options)
    assert_array_equal([each.distance for each in alignments], expected[:, 0])
    others = expected + np.diag(np.full(len(CURVES), np.inf))
    with ThreadPoolExecutor(1) as executor:
        for execution in {"workers": 2}, {"executor": executor, "tile": 3}:
            assert_array_equal(ec.pairwise(CURVES, **options, **execution), expected)
            distances, indices = ec.nearest(CURVES, k=2, **options, **execution)
            assert_array_equal(indices, np.argsort(others, kind="stable")[:, :2])
            assert_array_equal(distances, np.sort(others)[:, :2])


def test_store_is_asymmetric_and_belongs_to_its_options(tmp_path):
    pytest.importorskip("zarr")
    path = tmp_path / "matrix.zarr"
    stored = ec.pairwise(CURVES, partial=True, out=path, tile=3)
    assert_array_equal(stored[:], ec.pairwise(CURVES, partial=True))
    for options in {}, {"partial": True, "min_coverage": 0.5}, {"partial": True, "closed": True}:
        with pytest.raises(FileExistsError):
            ec.pairwise(CURVES, out=path, **options)


@pytest.mark.parametrize("step", [1, -1])
def test_warps_refer_to_the_arc_of_a_closed_curve(step):
    b = ec.Curve(CURVES[4], 10 + np.arange(10), closed=True)
    alignment = pickle.loads(pickle.dumps(ec.align(FRAGMENTS[4][::step], b, partial=True)))
    assert_allclose(alignment.coverage, (18, 22))
    assert_allclose(alignment.warp() % 10 + 10, [18, 19, 10, 11, 12][::step], atol=1e-9)
    expected = np.r_[0.5, 0.75, 1, np.full(5, np.nan), 0, 0.25]
    assert_allclose(alignment.inverse_warp(), expected if step > 0 else 1 - expected, atol=1e-9)
    assert alignment.phase < 1e-6 and not alignment.closed


def test_full_alignment_covers_all_of_b():
    alignment = ec.align(CURVES[0], CURVES[1])
    assert_allclose([*alignment.coverage, alignment.covered_fraction], [0, 1, 1])
    with pytest.raises(ValueError, match="partial=True"):
        ec.plot.coverage(alignment)


def test_geodesic_ends_at_the_arc():
    steps = ec.geodesic(CURVES[0], OUTLINES[5], 3, partial=True)
    arc = ec.align(CURVES[0], OUTLINES[5], partial=True).matched[1]
    assert_allclose(steps[-1].points, arc, atol=1e-9)


def test_estimators_match_new_curves_to_arcs_of_the_fitted_ones():
    classifier = ElasticNeighborsClassifier(partial=True).fit(OUTLINES, range(7))
    assert_array_equal(classifier.predict(FRAGMENTS), range(7))
    with pytest.raises(ValueError, match=r"partial=True .* in X is closed"):
        classifier.predict(OUTLINES)
    options = {"partial": True, "min_coverage": 0.5}
    assert_array_equal(
        ElasticDistances(**options).fit_transform(iter(CURVES)), ec.pairwise(CURVES, **options)
    )
    with pytest.raises(TypeError, match="partial"):
        ElasticKMeans(partial=True)


@pytest.mark.parametrize(
    ("function", "arguments", "options", "message"),
    [
        (ec.distance, OUTLINES[:2], {}, "partial=True .* in a is closed"),
        (ec.pairwise, [OUTLINES], {}, "partial=True .* in curves is closed"),
        (ec.pairwise, [CURVES], {"device": "cuda"}, "partial=True .*device='cuda'"),
        (ec.distance, CURVES[:2], {"method": "dp"}, 'partial=True needs method="exact"'),
        (ec.distance, CURVES[:2], {"method": "learned"}, 'partial=True needs method="exact"'),
        (ec.distance, CURVES[:2], {"penalty": 1}, "penalty .*partial=True, got 1"),
        (ec.distance, CURVES[:2], {"min_coverage": 1.5}, "min_coverage .*1.5"),
        (ec.distance, CURVES[:2], {"min_coverage": np.nan}, "min_coverage .*nan"),
        (ec.distance, CURVES[:2], {"partial": False, "min_coverage": 0.5}, "unless partial=True"),
        (ec.distance, [np.eye(3)] * 2, {"space": ec.Sphere()}, "partial=True .*on the sphere"),
        (ec.distance, [ec.Curve(CURVES[0], landmarks=[2])] * 2, {}, "partial=True .*landmarks"),
        (ec.gradient, CURVES[:2], {}, "partial=True .*gradients"),
        (ec.mean, [CURVES], {}, "partial=True .*statistics"),
    ],
)
def test_unsupported_combination_is_refused_by_name(function, arguments, options, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments, **{"partial": True, **options})


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_plot_superimposes_a_on_its_arc(dim):
    plt.switch_backend("agg")
    b = np.random.default_rng(0).normal(size=(20, dim)).cumsum(axis=0)
    alignment = ec.align(3 * b[5:15] + 1, b, partial=True, ignore="scale")
    whole, arc, a = (line.get_xydata() for line in ec.plot.coverage(alignment).lines)
    plt.close("all")
    assert_allclose(a, arc, atol=1e-5)
    assert_allclose(arc[[0, -1]], whole[[5, 14]], atol=1e-5)


def test_commands_close_only_the_curves_with_the_arcs(tmp_path, capsys):
    paths = [str(tmp_path / f"{name}.npy") for name in ("fragment", "outline")]
    np.save(paths[0], FRAGMENTS[4][None])
    np.save(paths[1], CURVES[4][None])
    options = ["--partial", "--closed", "--min-coverage", "0.1"]
    assert main(["align", *paths, *options]) == 0
    assert "coverage: 0.8 to 1.2" in capsys.readouterr().out
    assert main(["nearest", paths[0], "--among", paths[1], *options]) == 0
    assert float(capsys.readouterr().out.split(",")[-1]) < 1e-7
    assert main(["distances", *paths, "--partial", "-o", str(tmp_path / "matrix.npy")]) == 0
    expected = ec.pairwise([FRAGMENTS[4], CURVES[4]], partial=True)
    assert_array_equal(np.load(tmp_path / "matrix.npy"), expected)
