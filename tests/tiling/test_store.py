import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
import zarr
from numpy.testing import assert_array_equal

import elasticurve as ec
from elasticurve import _core
from elasticurve._backends.cuda import libraries
from elasticurve._tiling import fingerprint as fingerprint_module
from elasticurve._tiling.store import Store
from elasticurve.cli import main
from executors import RecordingExecutor
from shapes import make_random_walk

CURVES = np.array([make_random_walk(seed, 8) for seed in range(40)])
EXPECTED = ec.pairwise(CURVES)
CHUNK_BYTES = 8 * 16 * 16


@pytest.fixture(autouse=True)
def change_to_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_file_contents(directory):
    files = (path for path in Path(directory).rglob("*") if path.is_file())
    return {path.relative_to(directory): path.read_bytes() for path in files}


def run_job_in_subprocess(setup_code):
    np.save("curves.npy", CURVES)
    script = (
        f"import numpy, os, resource, signal, sys, zarr, elasticurve as ec\n{setup_code}\n"
        "ec.pairwise(numpy.load('curves.npy'), out='m.zarr', tile=16)"
    )
    return subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)


def resume_and_count_tasks(**options):
    executor = RecordingExecutor()
    assert_array_equal(ec.pairwise(CURVES, out="m.zarr", executor=executor, **options)[:], EXPECTED)
    return len(executor.task_sizes)


@pytest.mark.parametrize("tile", [None, 16])
@pytest.mark.parametrize("others", [None, CURVES[:3], CURVES[:0]])
def test_store_is_a_zarr_array_with_bit_identical_distances(others, tile):
    array = ec.pairwise(CURVES, others, out=Path("m.zarr"), tile=tile)
    assert array.read_only and array.attrs["elasticurve"]["format"] == 2
    assert_array_equal(zarr.open_array("m.zarr", mode="r")[:], ec.pairwise(CURVES, others))


def test_failed_job_resumes_with_only_the_missing_tiles(capsys):
    with pytest.raises(RuntimeError, match="worker failed"):
        ec.pairwise(CURVES, out="m.zarr", tile=16, executor=RecordingExecutor(limit=2))
    assert np.isnan(zarr.open_array("m.zarr", mode="r")[:]).sum() == 40 * 40 - 3 * 16 * 16
    assert resume_and_count_tasks(tile=5, workers=2, method=ec.Exact(), progress=True) == 4
    assert "780/780" in capsys.readouterr().err
    assert resume_and_count_tasks() == 0


def test_all_zero_tiles_count_as_written():
    for executor in (None, RecordingExecutor(limit=0)):
        assert not ec.pairwise([CURVES[0]] * 4, out="m.zarr", tile=2, executor=executor)[:].any()


# While the store is created, and between a tile and its mirror image.
@pytest.mark.parametrize(("killed_path", "missing_tile_count"), [(".zattrs", 6), ("m.zarr/2/0", 4)])
def test_job_killed_while_writing_resumes_to_identical_files(killed_path, missing_tile_count):
    child = run_job_in_subprocess(
        "def kill_on_rename(event, args):\n"
        f"    if event == 'os.rename' and str(args[1]).endswith({killed_path!r}):\n"
        "        os.truncate(args[0], 10)\n"
        "        os.kill(os.getpid(), signal.SIGKILL)\n"
        "sys.addaudithook(kill_on_rename)"
    )
    assert child.returncode == -signal.SIGKILL
    assert resume_and_count_tasks(tile=16) == missing_tile_count
    ec.pairwise(CURVES, out="whole.zarr", tile=16)
    assert read_file_contents("m.zarr") == read_file_contents("whole.zarr")
    assert sorted(os.listdir()) == ["curves.npy", "m.zarr", "whole.zarr"]


def test_truncated_chunks_are_recomputed():
    ec.pairwise(CURVES, out="m.zarr", tile=16)
    os.truncate("m.zarr/1/0", 0)
    os.truncate("m.zarr/2/2", CHUNK_BYTES - 8)
    assert resume_and_count_tasks() == 2


@pytest.mark.parametrize(("offset", "size"), [(0, CHUNK_BYTES + 4), (512, 512), (1001, 1)])
def test_zeroed_bytes_are_detected_by_readers_and_recomputed(offset, size):
    array = ec.pairwise(CURVES, out="m.zarr", tile=16)
    with Path("m.zarr/1/0").open("r+b") as file:
        file.seek(offset)
        file.write(bytes(size))
    with pytest.raises(RuntimeError, match="checksum"):
        array[:]
    assert resume_and_count_tasks() == 1


def replace_with_another_job():
    shutil.rmtree("m.zarr")
    ec.pairwise(2 * CURVES, out="m.zarr", tile=16)


def replace_with_another_tile_size():
    shutil.rmtree("m.zarr")
    ec.pairwise(CURVES, out="m.zarr", tile=20)


@pytest.mark.parametrize("call_index", [0, 1, 5])
@pytest.mark.parametrize(
    ("change_store", "error", "message"),
    [
        (replace_with_another_job, FileExistsError, "replaced m.zarr"),
        (replace_with_another_tile_size, FileExistsError, "replaced m.zarr"),
        (lambda: shutil.rmtree("m.zarr"), FileNotFoundError, "m.zarr was deleted"),
    ],
)
def test_job_stops_when_its_store_changes(change_store, error, message, call_index, monkeypatch):
    check_identity, call_indices, expected_files = Store._check_identity, itertools.count(), {}

    def change_after_check(store):
        check_identity(store)
        if next(call_indices) == call_index:
            change_store()
            expected_files.update(read_file_contents("."))

    monkeypatch.setattr(Store, "_check_identity", change_after_check)
    with pytest.raises(error, match=message):
        ec.pairwise(CURVES, out="m.zarr", tile=16)
    assert read_file_contents(".") == expected_files


@pytest.mark.parametrize("call_index", [0, 1])
def test_job_finishes_after_the_same_job_in_another_process(call_index, monkeypatch):
    check_identity, call_indices = Store._check_identity, itertools.count()

    def finish_after_check(store):
        check_identity(store)
        if next(call_indices) == call_index:
            ec.pairwise(CURVES, out="m.zarr")

    monkeypatch.setattr(Store, "_check_identity", finish_after_check)
    assert_array_equal(ec.pairwise(CURVES, out="m.zarr", tile=16)[:], EXPECTED)


def test_tile_deleted_during_the_job_is_an_error(monkeypatch):
    write_tile = Store.write_tile

    def write_and_delete(store, *arguments):
        write_tile(store, *arguments)
        Path("m.zarr/0/0").unlink(missing_ok=True)

    monkeypatch.setattr(Store, "write_tile", write_and_delete)
    with pytest.raises(FileNotFoundError, match="run it again to resume"):
        ec.pairwise(CURVES, out="m.zarr", tile=16)


def test_write_error_names_the_store_and_the_job_resumes():
    child = run_job_in_subprocess(
        "def limit_file_size(event, args):\n"
        "    if event == 'os.rename' and str(args[1]).endswith('m.zarr/1/0'):\n"
        f"        resource.setrlimit(resource.RLIMIT_FSIZE, ({CHUNK_BYTES // 2},) * 2)\n"
        "sys.addaudithook(limit_file_size)"
    )
    message = child.stderr.splitlines()[-1]
    assert "cannot write m.zarr: File too large" in message and "again to resume" in message
    assert resume_and_count_tasks() == 4


def test_write_error_of_the_last_tile_is_raised(monkeypatch):
    def raise_disk_full(*args):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with (
        monkeypatch.context() as patch,
        pytest.raises(OSError, match="No space left") as error_info,
    ):
        patch.setattr(Path, "write_bytes", raise_disk_full)
        ec.pairwise(CURVES, out="m.zarr", tile=40)
    assert error_info.value.errno == errno.ENOSPC
    assert resume_and_count_tasks() == 1


def test_matrix_larger_than_the_free_space_is_rejected(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(OSError, match="needs 12,800 more bytes, but its disk has 1,000"):
        ec.pairwise(CURVES, out="m.zarr")
    assert not os.listdir()


@pytest.mark.parametrize(
    ("change", "differing_keys"),
    [
        ({"curves": CURVES[3::-1]}, "curves"),
        ({"curves": np.nextafter(CURVES[:4], 0)}, "curves"),
        ({"curves": CURVES[:4].reshape(4, 4, 4)}, "curves"),
        ({"curves": [ec.Curve(points, np.arange(8) ** 2) for points in CURVES[:4]]}, "curves"),
        ({"others": CURVES[:4]}, "others"),
        ({"closed": True, "orient": False}, "closed"),
        ({"ignore": "scale"}, "ignore_scale"),
        ({"penalty": 1}, "penalty"),
        ({"effort": 2}, "effort"),
        ({"method": ec.Exact(tolerance=0.1)}, "tolerance"),
        ({"method": ec.DP(band=0.5)}, "band, method, subdivide"),
        ({"method": ec.ResNet(seed=1)}, "method, training"),
        ({"device": "cuda"}, "device"),
    ],
)
def test_store_of_another_job_is_rejected_unchanged(change, differing_keys):
    ec.pairwise(CURVES[:4], out="m.zarr")
    before = read_file_contents(".")
    with pytest.raises(FileExistsError, match=f"another job, which differs in {differing_keys};"):
        ec.pairwise(**{"curves": CURVES[:4], **change}, out="m.zarr")
    assert read_file_contents(".") == before


def read_fingerprint(path: str) -> dict[str, Any]:
    return zarr.open_array(path, mode="r").attrs["elasticurve"]["fingerprint"]


def write_fingerprint(path: str, fingerprint: dict[str, Any]) -> None:
    attributes = {"elasticurve": {"format": 2, "fingerprint": fingerprint}}
    Path(path, ".zattrs").write_text(json.dumps(attributes))


def create_store(missing_tile_count: int) -> None:
    ec.pairwise(CURVES, out="m.zarr", tile=16)
    for index in range(missing_tile_count):
        Path(f"m.zarr/{index}/{index}").unlink()


def test_fingerprint_contains_every_core_option() -> None:
    def list_fields(value: object) -> set[str]:
        return {name for name in dir(value) if not name.startswith("_")}

    create_store(0)
    stored, options = read_fingerprint("m.zarr"), _core.Options()
    assert set(stored) | {"subdivide", "tolerance", "partial", "min_coverage"} == list_fields(
        options
    ) | {
        "curves",
        "others",
        "device",
        "revision",
        "release",
    }
    assert set(stored["training"]) == list_fields(options.training)
    assert (stored["revision"], stored["release"]) == (1, ec.__version__)


@pytest.mark.parametrize("options", [{"closed": True}, {"ignore": "rotation"}, {"method": "dp"}])
def test_jobs_whose_distances_changed_have_a_new_revision(options) -> None:
    ec.pairwise(CURVES[:3], out="m.zarr", **options)
    assert read_fingerprint("m.zarr")["revision"] == 2


def test_store_without_revision_resumes() -> None:
    curves = np.arange(20.0).reshape(4, 5) ** 2
    ec.pairwise(curves, out="m.zarr", tile=2)
    Path("m.zarr/1/1").unlink()
    # The fingerprint that release 0.1.0 writes for this job.
    write_fingerprint("m.zarr", {
        "curves": "50fe36a02acacde63bce79dd9f2ca183267fcabf281e968a3c46a5c3c2d0b629",
        "others": None, "band": 1.0, "closed": False, "effort": 1, "ignore_direction": False,
        "ignore_reflection": False, "ignore_rotation": False, "ignore_scale": False,
        "method": "exact", "neighbourhood": 7, "penalty": 0.0, "prune": True,
        "training": {
            "adam": True, "layer": "pointwise", "layers": 5, "rate": 0.0, "scale": 0.5, "seed": 0,
            "sigmoid": False, "steps": 300, "tolerance": 0.001, "warm_start": True,
        },
        "device": "cpu", "release": "0.1.0",
    })  # fmt: skip
    executor = RecordingExecutor()
    assert_array_equal(ec.pairwise(curves, out="m.zarr", executor=executor)[:], ec.pairwise(curves))
    assert len(executor.task_sizes) == 1


def test_store_from_another_release_resumes_at_the_same_revision() -> None:
    create_store(2)
    write_fingerprint("m.zarr", read_fingerprint("m.zarr") | {"release": "9.0.0"})
    assert resume_and_count_tasks() == 2


@pytest.mark.parametrize("missing_tile_count", [0, 2])
@pytest.mark.parametrize(("stored_revision", "current_revision"), [(None, 2), (1, 2), (2, 1)])
def test_store_of_another_revision_is_rejected_unchanged(
    missing_tile_count: int,
    stored_revision: int | None,
    current_revision: int,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    create_store(missing_tile_count)
    stored = read_fingerprint("m.zarr") | {"release": "0.1.0", "revision": stored_revision}
    if stored_revision is None:
        del stored["revision"]
    write_fingerprint("m.zarr", stored)
    before = read_file_contents(".")
    monkeypatch.setattr(fingerprint_module, "get_revision", lambda job: current_revision)
    message = f"revision {stored_revision or 1} .* 0.1.0, .* computes revision {current_revision},"
    with pytest.raises(FileExistsError, match=message):
        ec.pairwise(CURVES, out="m.zarr")
    with pytest.raises(FileExistsError, match="another job, which differs in penalty;"):
        ec.pairwise(CURVES, out="m.zarr", penalty=1)
    assert read_file_contents(".") == before


def test_fingerprint_distinguishes_model_weights():
    pytest.importorskip("torch")
    functions, model = CURVES[:6, :, 0], ec.learn.shipped("functions")
    model.save("model.safetensors")
    actual = ec.pairwise(
        functions, method=model, out="m.zarr", executor=RecordingExecutor(), tile=4
    )
    np.testing.assert_allclose(actual[:], ec.pairwise(functions, method=model), atol=1e-4)
    reloaded = ec.learn.load("model.safetensors")
    ec.pairwise(functions, method=reloaded, out="m.zarr", executor=RecordingExecutor(limit=0))
    next(reloaded._network.parameters()).data += 1
    with pytest.raises(FileExistsError, match="differs in method"):
        ec.pairwise(functions, method=reloaded, out="m.zarr")
    with pytest.raises(ValueError, match="this model is for"):
        ec.pairwise(CURVES, method=model, out="other.zarr")
    assert not Path("other.zarr").exists()


@pytest.mark.parametrize("penalty", [0, 1])
def test_store_created_concurrently_is_joined_if_it_holds_the_same_job(penalty, monkeypatch):
    check_disk_space = Store.check_disk_space

    def create_competing_store(store, entry_count):
        monkeypatch.setattr(Store, "check_disk_space", check_disk_space)
        ec.pairwise(CURVES, out="m.zarr", tile=16)

    monkeypatch.setattr(Store, "check_disk_space", create_competing_store)
    with pytest.raises(FileExistsError, match="differs in penalty") if penalty else nullcontext():
        assert_array_equal(ec.pairwise(CURVES, out="m.zarr", tile=8, penalty=penalty)[:], EXPECTED)
    assert resume_and_count_tasks() == 0
    assert os.listdir() == ["m.zarr"]


def test_unrelated_paths_are_not_overwritten():
    Path("file").write_text("notes")
    Path("directory").mkdir()
    Path("directory/file").write_text("notes")
    zarr.open_array("array", mode="w", shape=(40, 40), dtype="f8")[:] = 1
    zarr.open_group("group", mode="w")
    ec.pairwise(CURVES, out="newer")
    Path("newer/.zattrs").write_text(json.dumps({"elasticurve": {"format": 3}}))
    before = read_file_contents(".")
    for path in ("file", "directory", "array", "group", "."):
        with pytest.raises(FileExistsError, match="not a matrix that elasticurve wrote"):
            ec.pairwise(CURVES, out=path)
    with pytest.raises(FileExistsError, match="has format 3"):
        ec.pairwise(CURVES, out="newer")
    assert read_file_contents(".") == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"curves": [*CURVES, [[0, 0], [np.inf, 0]]]}, r"curves\[40\] has an infinite"),
        ({"out": "gone/m.zarr"}, "there is no directory"),
        ({"out": "memory://m.zarr"}, "path on this machine"),
        ({"out": EXPECTED}, "out must be a path"),
        ({"progress": "yes"}, "progress"),
        ({"device": "cuda"}, "no GPU"),
    ],
)
def test_invalid_input_creates_no_file(change, message, monkeypatch):
    def raise_no_gpu():
        raise RuntimeError("no GPU")

    monkeypatch.setattr(libraries, "load_libraries", raise_no_gpu)
    with pytest.raises((ValueError, TypeError, OSError, RuntimeError), match=message):
        ec.pairwise(**{"curves": CURVES, "out": "m.zarr", **change})
    assert not os.listdir()


def test_peak_memory_is_a_fraction_of_the_matrix():
    functions = np.random.default_rng(0).normal(size=(2000, 4))
    tracemalloc.start()
    try:
        array = ec.pairwise(functions, out="m.zarr", tile=256, method="none")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < array.nbytes / 4
    assert_array_equal(array[-1], ec.pairwise(functions[-1:], functions, method="none")[0])


def test_command_writes_a_store_with_names_and_rejects_another_job(capsys):
    Path("in").mkdir()
    np.save("in/curves.npy", CURVES)
    assert main(["distances", "in", "-o", "m.zarr", "--tile", "16", "--plot", "map.png"]) == 0
    assert main(["distances", "in", "-o", "m.npy", "--plot", "expected.png"]) == 0
    assert Path("map.png").read_bytes() == Path("expected.png").read_bytes()
    assert resume_and_count_tasks() == 0
    names = Path("m.zarr/names.csv").read_text("utf-8-sig").splitlines()
    assert names[1:] == [f"{curve.name}," for curve in ec.read("in")]
    assert main(["distances", "in", "-o", "m.zarr", "--penalty", "1"]) == 1
    assert "differs in penalty" in capsys.readouterr().err
    assert main(["distances", "in", "-o", "in/m.zarr"]) == 1
    assert "would count as an input" in capsys.readouterr().err


def test_command_suggests_a_store_for_an_oversized_matrix(capsys, monkeypatch):
    np.save("curves.npy", CURVES)
    monkeypatch.setattr(ec._base.resources, "get_memory_bytes", lambda: 1000)
    assert main(["distances", "curves.npy"]) == 1
    assert "--output matrix.zarr" in capsys.readouterr().err
    assert main(["distances", "curves.npy", "--output", "matrix.zarr"]) == 0
