"""``nearest`` prunes pairs on the device, and returns the neighbours that the full matrix gives."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve._backends.cuda import nearest as nearest_module
from elasticurve._backends.cuda.comparison import Comparison
from shapes import make_outline, make_random_walk

# Three clusters, with exact duplicates, so that there are ties at the cutoff.
CLUSTERED = [
    make_random_walk(seed // 4, 9) + 0.05 * make_random_walk(seed // 2 + 9, 9) for seed in range(12)
]


@pytest.fixture(autouse=True)
def use_small_rounds(monkeypatch):
    monkeypatch.setattr(nearest_module, "_FIRST_ROUND_SIZE", 4)


def check_nearest(curves, others=None, k=2, **options):
    distances, indices = ec.nearest(curves, others, k, device="cuda", **options)
    expected_distances, expected_indices = ec.nearest(curves, others, k, **options)
    np.testing.assert_allclose(distances, expected_distances, rtol=1e-3, atol=1e-12)
    np.testing.assert_array_equal(indices, expected_indices)


@given(st.integers(0, 40), st.integers(1, 40), st.integers(1, 9), st.booleans())
def test_rounds_cover_each_pair_once(row_count, column_count, tile_size, mirrored):
    counts = np.zeros((row_count, row_count if mirrored else column_count), int)
    for tiles in nearest_module.iterate_rounds(counts.shape, tile_size, mirrored):
        for tile in tiles:
            for region in tile.regions:
                assert 0 < counts[region].size <= tile_size**2
                counts[region] += 1
    assert (counts == 1).all()


@pytest.mark.parametrize("method", ["exact", "dp", "none", ec.ResNet(steps=0, warm_start=False)])
@pytest.mark.parametrize("others", [None, CLUSTERED[::-1]], ids=["symmetric", "rectangular"])
def test_neighbours_match_the_cpu(cupy, method, others):
    curves = [curve * 4 ** (index // 8) for index, curve in enumerate(CLUSTERED)]
    check_nearest(curves[-3:] if others else curves[2:], others, method=method)


def test_functions_match_the_cpu(cupy):
    check_nearest([curve[:, 0] for curve in CLUSTERED], k=5)


@pytest.mark.parametrize(
    ("kernel", "ignore"), [("exact_sweep", "scale"), ("general", ("scale", "direction"))]
)
def test_bounds_prune_most_pairs_after_the_first_round(cupy, dispatch, monkeypatch, kernel, ignore):
    curves = [make_outline(seed // 2, 12) @ np.diag([1, 1 + seed / 500]) for seed in range(8)]
    compute_tile, tiles = Comparison.compute_tile, []

    def compute_and_record(*arguments):
        blocks = compute_tile(*arguments)
        tiles.append(cupy.asnumpy(blocks[0]))
        return blocks

    monkeypatch.setattr(Comparison, "compute_tile", compute_and_record)
    check_nearest(curves, k=1, ignore=ignore)
    assert kernel in dispatch.solvers
    assert np.isfinite(tiles[0]).all() and np.isinf(tiles[-1]).mean() > 0.5
