import multiprocessing
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import _core
from elasticurve._base import progress
from elasticurve._base.resources import resolve_worker_count
from shapes import make_outline, make_random_walk

CURVES = [make_random_walk(seed, 2 + 3 * seed) for seed in range(24)]


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "dp", "penalty": 1}, {"closed": True, "ignore": ("rotation", "scale")}],
)
def test_pairwise_equals_distance_for_any_worker_count(options):
    curves = CURVES[::3]
    expected = np.array([[ec.distance(a, b, **options) for b in curves] for a in curves])
    for workers in (1, 4):
        np.testing.assert_array_equal(ec.pairwise(curves, workers=workers, **options), expected)
        block = ec.pairwise(curves[:3], iter(curves[2:]), workers=workers, **options)
        np.testing.assert_array_equal(block, expected[:3, 2:])


def test_empty_and_singleton_collections():
    assert ec.pairwise([]).shape == (0, 0)
    assert ec.pairwise(CURVES, []).shape == (24, 0)
    assert ec.pairwise(CURVES[:1]).tolist() == [[0]]
    assert ec.align_pairs([], CURVES[:1]) == []


def test_align_pairs_equals_align_and_broadcasts():
    outlines = [ec.Curve(make_outline(seed, 20), closed=True) for seed in range(4)]
    for others in (outlines[::-1], outlines[:1]):
        for k, actual in enumerate(ec.align_pairs(outlines, others, ignore="rotation")):
            expected = ec.align(outlines[k], others[k % len(others)], ignore="rotation")
            assert actual.distance == expected.distance
            np.testing.assert_array_equal(actual.matched, expected.matched)
    with pytest.raises(ValueError, match="equal lengths"):
        ec.align_pairs(outlines, outlines[:2])


@pytest.mark.parametrize("count", [65_537, 92_683, 3_000_000_000])
def test_pair_indices_have_64_bits(count):
    last = count * (count - 1) // 2 - 1
    assert _core.testing.get_triangle_pair(last) == (count - 1, count - 2)
    assert _core.testing.get_triangle_pair(last + 1) == (count, 0)


def test_oversized_matrix_error_reports_the_required_bytes():
    with pytest.raises(ec.TooLargeError, match="8,000,000,000,000 bytes"):
        ec.pairwise([CURVES[3]] * 1_000_000)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_child_gives_bit_identical_results():
    expected = ec.pairwise(CURVES, workers=4)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        actual = pool.apply_async(ec.pairwise, (CURVES,), {"workers": 4}).get(60)
    np.testing.assert_array_equal(actual, expected)


def test_distance_is_thread_safe():
    with ThreadPoolExecutor(8) as pool:
        rows = list(pool.map(lambda a: [ec.distance(a, b) for b in CURVES], CURVES))
    np.testing.assert_array_equal(rows, ec.pairwise(CURVES))


@pytest.mark.parametrize(
    "call",
    [
        lambda: ec.pairwise([make_random_walk(seed, 200) for seed in range(1000)], workers=2),
        lambda: ec.pairwise([make_random_walk(seed, 20_000) for seed in range(3)], workers=3),
        lambda: ec.distance(make_random_walk(0, 20_000), make_random_walk(1, 20_000)),
        lambda: ec.distance(
            make_random_walk(0, 6000, 600), make_random_walk(1, 6000, 600), method=ec.Exact(False)
        ),
        lambda: ec.align(
            make_random_walk(0, 900, 300),
            make_random_walk(1, 900, 300),
            closed=True,
            ignore="rotation",
        ),
    ],
)
def test_keyboard_interrupt_cancels_the_call_and_later_calls_succeed(call):
    # The timer and the check count processor time, so that a busy machine cannot fail this.
    previous_handler = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, 0.5)
        with pytest.raises(KeyboardInterrupt):
            call()
        assert time.process_time() - start < 0.5 + 2 * 0.2
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous_handler)
    assert ec.distance([0, 1], [0, 4]) == pytest.approx(1)


def test_progress_bar_shows_on_request_or_after_a_delay_in_a_terminal(capsys, monkeypatch):
    def shows_bar(**options):
        ec.pairwise(CURVES, **options)
        return "276/276" in capsys.readouterr().err

    assert shows_bar(progress=True)
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    assert not shows_bar()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert shows_bar()
    assert not shows_bar(progress=False)
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 1000)
    assert not shows_bar()


def test_default_worker_count_respects_omp_num_threads(monkeypatch, capsys):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (resolve_worker_count(), resolve_worker_count(3)) == (1, 3)
    ec.show_config()
    assert "threads: 1" in capsys.readouterr().out
    with pytest.raises(ValueError, match="workers"):
        ec.pairwise(CURVES, workers=0)
