"""The collections of the GPU benchmarks, each large enough to keep an H100 busy."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import elasticurve as ec
from elasticurve.cli import main


def draw_distinct(curves, count):
    """Stretching each axis a little keeps repeated draws from matching exactly."""
    random = np.random.default_rng(0)
    drawn = (curves[index] for index in random.integers(len(curves), size=count))
    return [curve * (1 + 0.05 * random.normal(size=curve.shape[1:])) for curve in drawn]


def generate_outlines(load_collection, count, point_count, name="mpeg7", closed=False):
    outlines = [
        ec.resample(curve, point_count, closed=closed) for curve in load_collection(name)[0]
    ]
    return np.array(draw_distinct(np.array(outlines), count))


def generate_functions(load_collection, count):
    """90 samples in 19 monotone runs."""
    random, signs = np.random.default_rng(1), (-1.0) ** np.arange(20)

    def generate_function():
        knots = np.r_[0, np.sort(random.choice(np.arange(1, 89), 18, replace=False)), 89]
        return np.interp(np.arange(90), knots, np.cumsum(random.uniform(0.05, 1, 20) * signs))

    return np.array([generate_function() for _ in range(count)])


def draw_from(load_collection, name, count):
    return draw_distinct(load_collection(name)[0], count)


class OutlineCommand:
    """``elasticurve distances`` on outlines as open curves of 100 points, into a CSV file."""

    def __init__(self, outlines, directory):
        self._directory, self._count = directory, len(outlines)
        np.save(directory / "outlines.npy", [ec.resample(outline, 100) for outline in outlines])

    def run(self, device):
        source, output = self._directory / "outlines.npy", self._directory / f"{device}.csv"
        options = ["--no-closed", "--ignore", "scale", "--device", device, "--output", str(output)]
        assert not main(["distances", str(source), *options])

    def read_matrix(self, device):
        path, columns = self._directory / f"{device}.csv", range(1, self._count + 1)
        return np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns, encoding="utf-8")


class Workload(NamedTuple):
    generate: Callable
    options: dict
    tolerance: float = 1e-10


OPEN = {"ignore": "scale"}
WORKLOADS = {
    "exact_100": Workload(partial(generate_outlines, count=1200, point_count=100), OPEN),
    "exact_400": Workload(partial(generate_outlines, count=300, point_count=400), OPEN),
    "dp_100": Workload(
        partial(generate_outlines, count=3000, point_count=100), {**OPEN, "method": "dp"}, 1e-5
    ),
    "functions_90": Workload(partial(generate_functions, count=10_000), {}),
    "other_rainfall": Workload(partial(draw_from, name="precipitation", count=3000), {}),
    "other_hurricanes": Workload(partial(draw_from, name="hurricanes", count=2000), {}),
    "other_cells_penalty": Workload(
        partial(generate_outlines, count=800, point_count=100, name="cells"), {**OPEN, "penalty": 1}
    ),
    "other_exact_1000": Workload(partial(generate_outlines, count=96, point_count=1000), OPEN),
    "other_dp_1000": Workload(
        partial(generate_outlines, count=256, point_count=1000), {**OPEN, "method": "dp"}, 1e-5
    ),
    "other_closed_100": Workload(
        partial(generate_outlines, count=128, point_count=100, closed=True),
        {"closed": True, "ignore": ("rotation", "scale")},
        1e-6,
    ),
}
