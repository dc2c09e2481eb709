"""The shipped models, through the public calls."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import synthetic
from elasticurve._backends.cpu import CpuBackend

torch = pytest.importorskip("torch")
learn = pytest.importorskip("elasticurve.learn", exc_type=ImportError)

SHAPE = ("rotation", "scale")
# No model was trained on these seeds.
CURVES = {
    "functions": [ec.Curve(values) for values in synthetic.synthetic_1(20, seed=900)],
    "outlines": synthetic.outlines(20, seed=901),
    "space_curves": synthetic.space_curves(20, seed=902),
}
for_each_kind = pytest.mark.parametrize("curves", CURVES.values(), ids=CURVES)


def compute_learned_matrix(curves, others=None, ignore=SHAPE, **options):
    return ec.pairwise(curves, others, method="learned", ignore=ignore, **options)


def transform_curves(curves, transform):
    return [ec.Curve(transform(curve.points), closed=curve.closed) for curve in curves]


@pytest.mark.parametrize(
    ("name", "ignore", "error", "correlation"),
    [
        ("functions", (), 0.02, 0.99),
        ("functions", ("reflection", "direction"), 0.02, 0.99),
        ("outlines", SHAPE, 0.05, 0.97),
        ("outlines", ("rotation", "reflection"), 0.05, 0.97),
        ("space_curves", SHAPE, 0.03, 0.99),
    ],
)
def test_estimates_are_close_to_exact_distances(name, ignore, error, correlation):
    curves = CURVES[name][:14]
    accuracy = learn.accuracy(
        compute_learned_matrix(curves, ignore=ignore), ec.pairwise(curves, ignore=ignore)
    )
    assert accuracy.relative_error < error and accuracy.correlation > correlation


@for_each_kind
def test_matrix_is_symmetric_and_zero_only_for_equal_curves(curves):
    matrix = compute_learned_matrix([*curves, curves[3]])
    np.testing.assert_array_equal(matrix, matrix.T)
    assert matrix[3, -1] == 0 and (matrix == 0).sum() == len(matrix) + 2


@for_each_kind
def test_every_call_gives_the_same_entries(curves):
    ignore = ("rotation", "direction")
    matrix = compute_learned_matrix(curves, ignore=ignore, workers=1)
    np.testing.assert_array_equal(compute_learned_matrix(curves, ignore=ignore, workers=3), matrix)
    np.testing.assert_allclose(
        compute_learned_matrix(curves[:5], curves[3:], ignore), matrix[:5, 3:], atol=1e-4
    )
    for i, j in ((0, 1), (1, 0), (7, 2)):
        single_distance = ec.distance(curves[i], curves[j], method="learned", ignore=ignore)
        assert single_distance == pytest.approx(matrix[i, j], rel=1e-4)


def test_tiles_cover_the_matrix(monkeypatch):
    curves = CURVES["space_curves"][:12]
    expected = compute_learned_matrix(curves)
    monkeypatch.setattr("elasticurve._backends.learned.matrix._CPU_WORKSPACE_BYTES", 300_000)
    np.testing.assert_allclose(compute_learned_matrix(curves), expected, rtol=1e-4)
    np.testing.assert_allclose(compute_learned_matrix(curves[:2], curves), expected[:2], rtol=1e-4)


def test_each_curve_is_encoded_once(monkeypatch):
    network, batch_sizes = learn.shipped("outlines")._network, []
    encode = network.encode_inputs
    monkeypatch.setattr(
        network, "encode_inputs", lambda inputs: batch_sizes.append(len(inputs)) or encode(inputs)
    )
    compute_learned_matrix(CURVES["outlines"])
    assert sum(batch_sizes) == 20


@for_each_kind
def test_invariance_to_sampling_pose_and_start(curves):
    rng = np.random.default_rng(0)

    def resample_and_transform(points):
        edges = np.arange(len(points) - 1)
        points = np.column_stack([points])
        positions = np.sort(np.r_[edges, len(edges), rng.uniform(0, 5, 300)])
        dense = np.column_stack([np.interp(positions, range(len(points)), x) for x in points.T])
        rotation = np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]
        rotation[0] *= np.linalg.det(rotation)
        return np.roll(7 * dense @ rotation + 3, 17 * curves[0].closed, axis=0)

    curves = curves[:8]
    np.testing.assert_allclose(
        compute_learned_matrix(curves, transform_curves(curves, resample_and_transform)),
        compute_learned_matrix(curves),
        atol=1e-4,
    )


def test_mirror_images_are_at_zero_only_if_reflection_is_ignored():
    curves = CURVES["outlines"][:4]
    mirrored = transform_curves(curves, lambda points: points[::-1] * [1, -1])
    assert compute_learned_matrix(curves, mirrored, (*SHAPE, "reflection")).diagonal().max() < 1e-4
    assert compute_learned_matrix(curves, mirrored).diagonal().min() > 0.02


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_length_is_handled_exactly(unit):
    curves = CURVES["functions"][:5]
    scaled = compute_learned_matrix(
        transform_curves(curves, lambda values: unit * values), ignore=()
    )
    np.testing.assert_allclose(
        scaled, np.sqrt(unit) * compute_learned_matrix(curves, ignore=()), rtol=1e-4
    )
    assert ec.distance([0, 1], [0, 2, 4], method="learned") == pytest.approx(1)
    assert ec.distance([5, 5], [0, 1, 0, -1, 0], method="learned") == pytest.approx(2)


def make_near_copies(curves, amplitude):
    """Bent smoothly. A closed copy also starts at another vertex."""
    rng = np.random.default_rng(0)

    def bend_points(points):
        unit = (points - points.mean(axis=0)) / points.std(axis=0).max()
        bent = unit + amplitude * np.sin(unit[..., ::-1] * rng.uniform(1, 2) + rng.uniform(0, 6))
        return np.roll(bent, 17 * curves[0].closed, axis=0)

    return transform_curves(curves, bend_points)


@for_each_kind
@pytest.mark.parametrize(("amplitude", "ignore"), [(0.003, SHAPE), (0.03, "rotation")])
def test_near_copies_are_close_to_exact_distances(curves, amplitude, ignore):
    copies, curves = make_near_copies(curves[:6], amplitude), make_near_copies(curves[:6], 0)
    expected = [ec.distance(a, b, ignore=ignore) for a, b in zip(curves, copies, strict=True)]
    matrix = compute_learned_matrix([*curves, *copies], ignore=ignore, workers=2)
    np.testing.assert_allclose(matrix.diagonal(6), expected, rtol=0.25)
    np.testing.assert_array_equal(matrix, matrix.T)
    distances, indices = ec.nearest(copies, curves, method="learned", ignore=ignore)
    np.testing.assert_allclose(distances[:, 0], expected, rtol=0.25)
    assert indices[:, 0].tolist() == list(range(6))


def test_few_distinct_outlines_are_solved_exactly(monkeypatch):
    monkeypatch.setattr(CpuBackend, "compute_matrix", lambda *args: [np.nan])
    assert np.isnan(compute_learned_matrix(CURVES["outlines"])).mean() < 0.02


def test_near_copies_beyond_the_exact_solvers_limit():
    values = np.sin(np.linspace(0, 9, 40_000))
    expected = ec.distance(values[::100], values[::100] ** 3 / 50 + values[::100])
    estimate = ec.distance(values, values**3 / 50 + values, method="learned")
    assert estimate == pytest.approx(expected, rel=0.05)


def get_thread_counts():
    return re.findall(r"(?:omp|mkl)_get_max_threads\(\) : (\d+)", torch.__config__.parallel_info())


def test_only_the_networks_threads_are_limited(monkeypatch, request):
    network, observed_counts = learn.shipped("functions")._network, []
    compare_codes = network.compare_codes

    def record_thread_counts(*codes):
        with ThreadPoolExecutor(1) as other_thread:
            observed_counts.append(
                (set(get_thread_counts()), other_thread.submit(torch.get_num_threads).result())
            )
        return compare_codes(*codes)

    monkeypatch.setattr(network, "compare_codes", record_thread_counts)
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    expected = get_thread_counts()
    compute_learned_matrix(CURVES["functions"][:4])
    assert observed_counts == [({"1"}, 2)]
    assert get_thread_counts() == expected


@pytest.mark.parametrize("architecture", ["matching", "siamese"])
def test_initial_weights_do_not_use_the_default_generator(architecture):
    from elasticurve._backends.learned.model import ARCHITECTURES, create_network

    space, state = learn.shipped("outlines").space, torch.get_rng_state()
    weights = create_network(architecture, space, seed=5).state_dict()
    assert torch.equal(torch.get_rng_state(), state)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(5)
        expected = ARCHITECTURES[architecture](space).state_dict()
    torch.testing.assert_close(weights, expected, rtol=0, atol=0)


def test_empty_collections():
    assert compute_learned_matrix([], CURVES["outlines"]).shape == (0, 20)
    assert compute_learned_matrix(CURVES["outlines"], []).shape == (20, 0)


def test_unsupported_curves_and_options_are_rejected():
    with pytest.raises(ValueError, match=r"no shipped model .* keeping rotation.*learn\.train"):
        compute_learned_matrix(CURVES["outlines"], ignore=())
    with pytest.raises(ValueError, match="is for open functions, not for closed curves"):
        ec.pairwise(CURVES["outlines"], method=learn.shipped("functions"))
    with pytest.raises(ValueError, match="no penalty"):
        compute_learned_matrix(CURVES["functions"], penalty=0.1)
    with pytest.raises(ValueError, match="no matching"):
        ec.align(*CURVES["functions"][:2], method="learned")


def test_shipped_models_are_small_and_picklable():
    files = list((Path(ec.__file__).parent / "_backends" / "learned" / "models").iterdir())
    assert len(files) == 3 and max(file.stat().st_size for file in files) < 2e6
    curves, copy = CURVES["functions"][:4], pickle.loads(pickle.dumps(learn.shipped("functions")))
    np.testing.assert_array_equal(
        ec.pairwise(curves, method=copy), compute_learned_matrix(curves, ignore=())
    )


def test_accuracy():
    accuracy = learn.accuracy([[0, 1.1], [1.8, 4]], [[0, 1], [2, 4]])
    assert accuracy.relative_error == pytest.approx(0.2 / 3)
    assert accuracy.correlation == pytest.approx(np.corrcoef([1.1, 1.8, 4], [1, 2, 4])[0, 1])
    with pytest.raises(ValueError, match="shape"):
        learn.accuracy([1, 2], [1, 2, 3])
