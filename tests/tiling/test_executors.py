import multiprocessing
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import elasticurve as ec
from elasticurve import _core
from elasticurve._tiling import sizing
from executors import RecordingExecutor
from shapes import draw_curves, make_outline, make_random_walk

# Of mixed lengths, and some with explicit times.
CURVES = [
    ec.Curve(make_random_walk(seed, 4 + seed), np.arange(4 + seed) ** 2 if seed % 3 else None)
    for seed in range(11)
]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": ec.DP(3, 0.5), "penalty": 0.5},
        {"method": ec.ResNet(steps=3)},
        {"method": "none"},
        {"closed": True, "ignore": ("rotation", "scale")},
    ],
)
@pytest.mark.parametrize("others", [None, CURVES[6:1:-1]])
@pytest.mark.parametrize("tile", [None, 4])
def test_tiled_results_are_bit_identical(options, others, tile):
    tiled_options = {"executor": RecordingExecutor(), "tile": tile, **options}
    assert_array_equal(
        ec.pairwise(CURVES, others, **tiled_options), ec.pairwise(CURVES, others, **options)
    )
    assert_array_equal(
        ec.nearest(CURVES, others, 2, **tiled_options), ec.nearest(CURVES, others, 2, **options)
    )


@given(draw_curves(count=9, max_edge_count=2), st.integers(1, 8), st.integers(1, 9))
def test_ties_go_to_the_lower_index_across_tiles(collection, k, tile):
    collection = [*map(ec.Curve, collection)]
    with ThreadPoolExecutor(3) as pool:
        actual = ec.nearest(collection, k=k, executor=pool, tile=tile)
    assert_array_equal(actual, ec.nearest(collection, k=k))


def test_process_pool_gives_the_local_result():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        actual = ec.pairwise(CURVES, executor=pool, tile=3, ignore={"scale"})
    assert_array_equal(actual, ec.pairwise(CURVES, ignore="scale"))


def test_empty_and_singleton_collections():
    assert ec.pairwise([], executor=RecordingExecutor()).shape == (0, 0)
    assert ec.pairwise(CURVES, [], executor=RecordingExecutor()).shape == (11, 0)
    assert ec.pairwise(CURVES[:1], executor=RecordingExecutor()).tolist() == [[0]]
    assert ec.nearest([], CURVES, 3, executor=RecordingExecutor())[1].shape == (0, 3)


def test_task_holds_only_its_curves_and_each_pair_is_computed_once(monkeypatch, capsys):
    pair_counts, pairwise, executor = [], _core.pairwise, RecordingExecutor()

    def record_pair_count(rows, columns, options, thread_count, on_progress):
        assert thread_count == 1
        pair_counts.append(
            len(rows) * len(columns) if columns else len(rows) * (len(rows) - 1) // 2
        )
        return pairwise(rows, columns, options, thread_count, on_progress)

    monkeypatch.setattr(_core, "pairwise", record_pair_count)
    functions = np.array([make_random_walk(seed, 200, 1) for seed in range(40)])
    ec.pairwise(functions, executor=executor, tile=5, method="none", progress=True)
    assert sum(pair_counts) == 780 and "780/780" in capsys.readouterr().err
    assert max(executor.task_sizes) < functions[:11].nbytes


def test_default_tiles_respect_the_task_size_limit(monkeypatch):
    functions, executor = (
        np.array([make_random_walk(seed, 200, 1) for seed in range(40)]),
        RecordingExecutor(),
    )
    monkeypatch.setattr(sizing, "_MAX_COLLECTION_BYTES", functions[:5].nbytes)
    for call in (ec.pairwise, ec.nearest):
        actual = call(functions, executor=executor, method="none")
        assert_array_equal(actual, call(functions, method="none"))
    assert max(executor.task_sizes) < functions[:11].nbytes


def test_tasks_in_flight_are_bounded_and_cancelled_on_error():
    futures = []

    class StalledExecutor(Executor):
        _max_workers = 3

        def submit(self, *task):
            futures.append(Future())
            if len(futures) == 1:
                futures[0].set_exception(MemoryError("out of memory"))
            return futures[-1]

    with pytest.raises(MemoryError, match="out of memory"):
        ec.pairwise(CURVES, executor=StalledExecutor(), tile=1)
    assert [future.cancelled() for future in futures] == [False] + [True] * 5


@pytest.mark.parametrize("call", [ec.pairwise, ec.nearest])
@pytest.mark.parametrize(
    ("last_curve", "options", "message"),
    [
        ([[0, 0], [1, np.nan]], {}, r"curves\[11\] has a NaN at sample 1"),
        (make_random_walk(0, 5, 3), {}, r"curves\[11\] has dimension 3"),
        (np.ones((4, 2)), {"ignore": "scale"}, r"curves\[11\] has no length"),
        (
            make_outline(0),
            {"others": [make_outline(0), np.ones((4, 2))], "ignore": "scale"},
            r"others\[1\] has no",
        ),
        (
            make_random_walk(0, 40_000),
            {"others": [make_random_walk(0, 40_000)]},
            "exceed the limit",
        ),
        (make_outline(0), {"ignore": "reflection"}, "needs"),
        (make_outline(0), {"device": "gpu"}, "device must be"),
        (make_outline(0), {"workers": 0}, "workers must be"),
        (make_outline(0), {"tile": 0}, "tile must be"),
        (make_outline(0), {"executor": "cluster"}, "executor must be"),
    ],
)
def test_invalid_input_is_rejected_before_any_task(call, last_curve, options, message):
    executor = RecordingExecutor()
    with pytest.raises((ValueError, TypeError), match=message):
        call([*CURVES, last_curve], **{"executor": executor, "tile": 2, **options})
    assert not executor.task_sizes


def test_oversized_matrix_error_suggests_out():
    with pytest.raises(ec.TooLargeError, match='out="matrix'):
        ec.pairwise(CURVES[:1] * 1_000_000, executor=RecordingExecutor())


def test_workers_use_the_gpu(cupy, monkeypatch):
    # The first tile alone looks like one curve of two points.
    functions = [
        [0.0, 1, 0],
        [1.0, 0, 3],
        *(make_random_walk(seed, 6, 1)[:, 0] for seed in range(3)),
    ]
    expected = ec.pairwise(functions, device="cuda")
    monkeypatch.delattr(_core, "pairwise")
    monkeypatch.delattr(_core, "nearest")
    tiled_options = {"device": "cuda", "executor": RecordingExecutor(), "tile": 2}
    assert_array_equal(ec.pairwise(functions, **tiled_options), expected)
    np.fill_diagonal(expected, np.inf)
    distances, indices = ec.nearest(functions, k=3, **tiled_options)
    assert_array_equal(indices, np.argsort(expected, kind="stable")[:, :3])
    assert_array_equal(distances, np.sort(expected)[:, :3])
