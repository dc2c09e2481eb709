"""Every backend's streaming and nearest-neighbour methods agree with its own matrix."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from elasticurve._backends.selection import select_backend
from elasticurve._datamodel.collection import get_matrix_shape, make_collections
from elasticurve._datamodel.options import ComparisonOptions, ExecutionOptions
from elasticurve._datamodel.tile import iterate_tiles
from shapes import make_random_walk

FUNCTIONS = [make_random_walk(seed, 9 + seed, 1) for seed in range(12)]
TILE_SIZE = 3
# A network's single-precision estimates depend on the batch.
TOLERANCE = 1e-4

each_shape = pytest.mark.parametrize(
    "collections",
    [make_collections(FUNCTIONS[:7], others) for others in (None, FUNCTIONS[7:])],
    ids=["symmetric", "rectangular"],
)


def make_backend(method, device):
    comparison = ComparisonOptions.from_keywords({"method": method}, closed=False)
    backend = select_backend(comparison, ExecutionOptions(device=device, tile=TILE_SIZE))
    return pickle.loads(pickle.dumps(backend))


def check_backend(backend, rows, columns):
    """Returns the row count of each block that `stream_rows` emits."""
    expected = backend.compute_matrix(rows, columns)

    row_blocks = []
    backend.stream_rows(rows, columns, lambda block: row_blocks.append(block.copy()))
    assert_allclose(np.vstack(row_blocks), expected, TOLERANCE)

    matrix, finished_counts = np.full_like(expected, np.nan), []

    def copy_tile(tile, blocks):
        for region, block in zip(tile.regions, blocks, strict=True):
            matrix[region] = block

    shape = get_matrix_shape(rows, columns)
    tiles = iterate_tiles(shape, TILE_SIZE, TILE_SIZE, columns is None)
    backend.stream_tiles(rows, columns, tiles, copy_tile, finished_counts.append)
    assert_allclose(matrix, expected, TOLERANCE)
    assert finished_counts == sorted(finished_counts)

    if columns is None:
        np.fill_diagonal(expected, np.inf)
    distances, indices = backend.find_nearest(rows, columns, 2)
    assert_allclose(distances, np.sort(expected)[:, :2], TOLERANCE)
    assert_allclose(np.take_along_axis(expected, indices, axis=1), distances, TOLERANCE)
    return [len(block) for block in row_blocks]


@each_shape
def test_cpu_backend_is_consistent(collections):
    assert check_backend(make_backend("exact", "cpu"), *collections) == [7]


@each_shape
def test_learned_backend_is_consistent(collections):
    pytest.importorskip("torch")
    assert check_backend(make_backend("learned", "cpu"), *collections) == [7]


@each_shape
def test_cuda_backend_is_consistent_and_emits_rows_by_tile(cupy, collections):
    assert check_backend(make_backend("exact", "cuda"), *collections) == [3, 3, 1]
