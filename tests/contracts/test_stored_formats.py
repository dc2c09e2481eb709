"""Version 1 of each stored format still loads and resumes. Never regenerate `stored/`.

Its network weights are periodic instead of trained, so that each file compresses to a few kB.
"""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import elasticurve as ec
from executors import RecordingExecutor

STORED_DIRECTORY = Path(__file__).parent / "stored"
FUNCTIONS = np.loadtxt(STORED_DIRECTORY / "functions.csv", delimiter=",")
EXPECTED_ESTIMATES = json.loads((STORED_DIRECTORY / "estimates.json").read_text("utf-8"))
MATRIX_OPTIONS = {"method": ec.DP(5, subdivide=False), "penalty": 0.25, "ignore": "scale"}


@pytest.fixture
def learn(monkeypatch):
    module = pytest.importorskip("elasticurve.learn", exc_type=ImportError)
    # The exact solver would replace the small estimates, which then say nothing of the weights.
    monkeypatch.setattr("elasticurve._backends.learned.near_pairs.find_near_pairs", lambda *_: [])
    return module


def decompress_file(name, target):
    target.write_bytes(gzip.decompress((STORED_DIRECTORY / f"{name}.safetensors.gz").read_bytes()))
    return target


def estimate_distances(model):
    return ec.pairwise(FUNCTIONS[:1], FUNCTIONS[1:5], method=model)[0]


@pytest.mark.parametrize("is_zeroed", [False, True])
def test_zarr_matrix_resumes_only_its_missing_tile(tmp_path, is_zeroed):
    zarr = pytest.importorskip("zarr")
    path = shutil.copytree(STORED_DIRECTORY / "matrix.zarr", tmp_path / "matrix.zarr")
    stored = zarr.open_array(path, mode="r")[:]
    chunk = path / "0" / "1"
    chunk.write_bytes(bytes(chunk.stat().st_size)) if is_zeroed else chunk.unlink()
    executor = RecordingExecutor()
    resumed = ec.pairwise(FUNCTIONS[:5], out=path, executor=executor, **MATRIX_OPTIONS)[:]
    assert len(executor.task_sizes) == 1
    assert_array_equal(resumed[:4, :4], stored[:4, :4])
    assert_allclose(resumed, stored, rtol=1e-6)


def test_dp_matrix_without_subdivision_is_not_extended_with_it(tmp_path):
    pytest.importorskip("zarr")
    path = shutil.copytree(STORED_DIRECTORY / "matrix.zarr", tmp_path / "matrix.zarr")
    with pytest.raises(FileExistsError, match="differs in subdivide"):
        ec.pairwise(FUNCTIONS[:5], out=path, **MATRIX_OPTIONS | {"method": ec.DP(5)})


def test_new_zarr_matrix_differs_from_format_1_only_by_its_checksums(tmp_path):
    zarr = pytest.importorskip("zarr")
    stored = zarr.open_array(STORED_DIRECTORY / "matrix.zarr", mode="r")
    created = ec.pairwise(FUNCTIONS[:5], out=tmp_path / "matrix.zarr", tile=4, **MATRIX_OPTIONS)
    expected = stored.metadata.to_dict()
    expected["attributes"]["elasticurve"]["fingerprint"]["release"] = ec.__version__
    expected["attributes"]["elasticurve"]["format"] = 2
    expected["compressor"] = {"id": "crc32c"}
    np.testing.assert_equal(created.metadata.to_dict(), expected)


@pytest.mark.parametrize("architecture", ["matching", "siamese"])
def test_model_file_loads(learn, architecture, tmp_path):
    model = learn.load(decompress_file(f"{architecture}_model", tmp_path / "model.safetensors"))
    assert model.architecture == architecture
    assert_allclose(estimate_distances(model), EXPECTED_ESTIMATES[architecture], rtol=1e-3)


def test_training_checkpoint_resumes(learn, tmp_path):
    for stage in ("labels", "matching"):
        decompress_file(f"{stage}_checkpoint", tmp_path / f"{stage}.safetensors")
    model = learn.train(FUNCTIONS, pairs=56, steps=2, workers=1, checkpoint=tmp_path)
    assert_allclose(estimate_distances(model), EXPECTED_ESTIMATES["checkpoint"], rtol=1e-3)
