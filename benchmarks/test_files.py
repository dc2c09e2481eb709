"""Importing the package, and reading images and tables."""

import subprocess
import sys

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

import elasticurve as ec

SILHOUETTE_COUNT = 100


def test_import(run_benchmark, report_metrics):
    script = (
        "import time, numpy; start = time.perf_counter(); import elasticurve;"
        "print(time.perf_counter() - start)"
    )
    seconds = []
    run_benchmark(
        lambda: seconds.append(float(subprocess.check_output([sys.executable, "-c", script]))), 7
    )
    assert min(seconds) < 0.1
    report_metrics(beyond_numpy_ms=1000 * min(seconds))


def test_silhouettes_to_a_map(run_benchmark, report_metrics, sample_collection, tmp_path):
    directory = tmp_path / "silhouettes"
    directory.mkdir()
    for index, outline in enumerate(sample_collection("mpeg7", SILHOUETTE_COUNT)):
        corners = outline - outline.min(axis=0) + 5
        image = Image.new("1", tuple(corners.max(axis=0).astype(int) + 6))
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), 1)
        image.save(directory / f"{index}.png")
    command = [sys.executable, "-m", "elasticurve", "distances", directory, "--workers", "2"]
    command += ["--output", "matrix.npy", "--plot", "map.png"]
    _, seconds = run_benchmark(lambda: subprocess.check_call(command, cwd=tmp_path), 1)
    matrix, outlines = np.load(tmp_path / "matrix.npy"), ec.read(directory)
    expected = ec.pairwise(outlines[:1], outlines, ignore=("rotation", "scale"))
    np.testing.assert_allclose(matrix[:1], expected, atol=1e-9)
    with Image.open(tmp_path / "map.png") as image:
        assert 0.01 < np.mean(np.asarray(image.convert("L")) < 200) < 0.5
    report_metrics(seconds=seconds)


def test_rotated_jpegs(run_benchmark, report_metrics, data_directory, tmp_path):
    """A rotated copy's distance to its original, relative to that of the nearest other image."""
    paths = sorted((data_directory / "files" / "images").iterdir())
    angles = np.random.default_rng(0).uniform(0, 360, (len(paths), 4))
    copies = []
    for path, image_angles in zip(paths, angles, strict=True):
        with Image.open(path) as file:
            image = file.convert("RGB")
        background = tuple(int(level) for level in np.median(np.asarray(image)[0], axis=0))
        for degrees in image_angles:
            copies.append(tmp_path / f"{len(copies)}.jpg")
            image.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=background).save(
                copies[-1]
            )
    rotated, seconds = run_benchmark(lambda: ec.read(copies), 1)
    originals, options = ec.read(paths), {"ignore": ("rotation", "scale")}
    other_distances = ec.pairwise(originals, **options)
    np.fill_diagonal(other_distances, np.inf)
    own_distances = [
        ec.distance(originals[k // 4], copy, **options) for k, copy in enumerate(rotated)
    ]
    ratios = own_distances / np.repeat(other_distances.min(axis=1), 4)
    assert ratios.max() < 0.25
    report_metrics(
        median_ratio=np.median(ratios),
        worst_ratio=ratios.max(),
        ms_per_image=1000 * seconds / len(copies),
    )


# Prints the seconds of one call, and the growth of the peak resident memory in bytes.
READ_SCRIPT = """
import re, sys, time, pandas, elasticurve as ec
def get_peak_bytes():
    with open("/proc/self/status") as file:
        return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", file.read())[1])
ec.read(sys.argv[2])
peak_bytes, start = get_peak_bytes(), time.perf_counter()
ec.read(sys.argv[1])
print(time.perf_counter() - start, get_peak_bytes() - peak_bytes)
"""


def measure_read(path):
    """The seconds, and the peak memory as a multiple of the file size, in a new process."""
    warm_up_path = path.with_name("small.csv")
    warm_up_path.write_text("x,y\n0,0\n1,1\n")
    output = subprocess.check_output([sys.executable, "-c", READ_SCRIPT, path, warm_up_path])
    seconds, byte_count = map(float, output.split())
    return seconds, byte_count / path.stat().st_size


def test_long_table(run_benchmark, measure_time, report_metrics, tmp_path):
    path = tmp_path / "long.csv"
    rows = np.c_[np.arange(1_000_000) // 100, np.random.default_rng(0).normal(size=(1_000_000, 2))]
    np.savetxt(path, rows, "%.6g", ",", header="id,x,y", comments="")
    curves, seconds = run_benchmark(lambda: ec.read(path), 2)
    frame, pandas_seconds = measure_time(lambda: pd.read_csv(path))
    assert np.array_equal(np.concatenate(curves), frame[["x", "y"]])
    assert len(curves) == 10_000
    _, memory_ratio = measure_read(path)
    assert memory_ratio < 6
    report_metrics(
        seconds_per_million_rows=seconds, read_csv_seconds=pandas_seconds, memory_ratio=memory_ratio
    )


def test_wide_table(run_benchmark, measure_time, report_metrics, tmp_path):
    rows = np.random.default_rng(0).normal(size=(50, 30_000)).round(4)
    narrow_path, path = tmp_path / "narrow_TRAIN.tsv", tmp_path / "wide_TRAIN.tsv"
    np.savetxt(narrow_path, rows[:, :3000], "%.4f", "\t")
    np.savetxt(path, rows, "%.4f", "\t")
    _, narrow_seconds = measure_time(lambda: ec.read(narrow_path), 2)
    curves, seconds = run_benchmark(lambda: ec.read(path), 2)
    assert np.array_equal(curves, rows[:, 1:])
    _, memory_ratio = measure_read(path)
    assert memory_ratio < 6
    assert seconds < 20 * narrow_seconds
    report_metrics(
        seconds=seconds, ratio_at_10x_columns=seconds / narrow_seconds, memory_ratio=memory_ratio
    )
