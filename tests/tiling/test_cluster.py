"""A real Dask cluster on the loopback interface, whose workers are separate processes."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
import zarr
from distributed import Client, LocalCluster
from distributed.comm import CommClosedError
from numpy.testing import assert_array_equal

import elasticurve as ec
from elasticurve._tiling.store import Store
from elasticurve.cli import main
from shapes import make_random_walk

CURVES = np.array([make_random_walk(seed, 40) for seed in range(48)])


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=tmp_path_factory.mktemp("workers"),
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_client_and_its_executor_give_the_local_results(client):
    options = {"method": ec.DP(4), "ignore": "scale"}
    for executor, tile in ((client, None), (client.get_executor(), 24)):
        for call in (ec.pairwise, ec.nearest):
            actual = call(CURVES, executor=executor, tile=tile, **options)
            assert_array_equal(actual, call(CURVES, **options))


def test_commands_compute_on_the_cluster(client, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("curves.npy", CURVES)
    cluster = ["curves.npy", "--scheduler", client.scheduler.address, "--tile", "24"]
    monkeypatch.setattr(ec._core, "pairwise", None)  # Only the workers can compute.
    monkeypatch.setattr(ec._core, "nearest", None)
    assert main(["distances", *cluster, "-o", "m.zarr"]) == 0
    assert main(["nearest", *cluster, "-k", "2", "-o", "n.npy"]) == 0
    monkeypatch.undo()
    assert "runs 2 tasks at once" in capsys.readouterr().err
    assert_array_equal(zarr.open_array(tmp_path / "m.zarr", mode="r")[:], ec.pairwise(CURVES))
    assert_array_equal(np.load(tmp_path / "n.npy"), np.stack(ec.nearest(CURVES, k=2), axis=-1))


def test_command_error_names_the_failed_scheduler(client, tmp_path, monkeypatch, capsys):
    def submit(*args, **kwargs):
        raise CommClosedError("reset by peer")

    np.save(tmp_path / "curves.npy", CURVES)
    monkeypatch.setattr(Client, "submit", submit)
    address = client.scheduler.address
    assert main(["nearest", str(tmp_path / "curves.npy"), "--scheduler", address]) == 1
    assert f"the cluster at {address} failed: reset by peer" in capsys.readouterr().err


def test_killed_worker_does_not_change_the_result(client, tmp_path, monkeypatch):
    worker_address, worker_pid = next(iter(client.run(os.getpid).items()))
    written, write = [], Store.write_tile

    def write_and_kill(store, tile, distances):
        write(store, tile, distances)
        written.append(tile)
        if len(written) == 3:
            os.kill(worker_pid, signal.SIGKILL)

    monkeypatch.setattr(Store, "write_tile", write_and_kill)
    actual = ec.pairwise(CURVES, out=Path(tmp_path, "m.zarr"), executor=client, tile=6)
    assert_array_equal(actual[:], ec.pairwise(CURVES))
    assert len(written) == 36 and worker_address not in client.nthreads()
    client.wait_for_workers(2)  # Dask replaces it, and should not be closed while it does.
