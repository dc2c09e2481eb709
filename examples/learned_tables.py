"""The tables of Hartman et al. (2021): python examples/learned_tables.py DATA_DIRECTORY WORK

WORK is the output directory of examples/train_models.py. Training here resumes from it.
"""

import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

import elasticurve as ec
from elasticurve import learn, synthetic

SHAPE = ("rotation", "scale")
COLUMNS = ("Trained on", "Tested on", "Exact", "DP", "Paper's network", "Ours")


def load_collection(data_directory, name):
    with np.load(Path(data_directory, f"{name}.npz")) as data:
        return np.split(data["points"].astype(float), data["offsets"][1:-1]), data["labels"]


def split_curves(curves, test_count):
    """Returns the training curves, and ``test_count`` test curves."""
    order = np.random.default_rng(0).permutation(len(curves))
    return [curves[k] for k in order[test_count:]], [curves[k] for k in order[:test_count]]


def sample_nonuniformly(outline, rng):
    """100 points from a random start, half of them within a tenth of the outline."""
    dense = ec.resample(outline, 1000, closed=True).points
    indices = np.r_[np.arange(0, 100, 2), np.arange(100, 1000, 18)] + rng.integers(1000)
    return ec.Curve(dense[indices % 1000], closed=True)


def load_shipped_models(work_directory, name):
    return learn.load(Path(work_directory, f"{name}-siamese.safetensors")), learn.shipped(name)


def train_models(work_directory, name, curves, steps, ignore=()):
    """Both networks on the same labels. The paper's gets more steps, since they are cheaper."""
    job = {
        "ignore": ignore,
        "holdout": 0.05,
        "pairs": 40_000,
        "checkpoint": Path(work_directory, name),
    }
    return (
        learn.train(curves, architecture="siamese", steps=3 * steps, **job),
        learn.train(curves, steps=steps, **job),
    )


def time_pairwise(curves, ignore, method):
    start = time.process_time()
    matrix = ec.pairwise(curves, ignore=ignore, method=method)
    return matrix, f"({2e6 * (time.process_time() - start) / (matrix.size - len(matrix)):.0f})"


def print_comparison(source, models, target, curves, ignore=()):
    """Prints a row: each method's mean relative error, correlation, and microseconds per pair."""
    exact, cost = time_pairwise(curves, ignore, "exact")
    cells = [source, target, cost]
    for method in ("dp", *models):
        matrix, cost = time_pairwise(curves, ignore, method)
        accuracy = learn.accuracy(matrix, exact)
        cells.append(f"{accuracy.relative_error:.3f}; {accuracy.correlation:.3f} {cost}")
    print(f"| {' | '.join(cells)} |", flush=True)


def print_function_table(data_directory, work_directory):
    rain = [
        days for days in load_collection(data_directory, "precipitation")[0] if np.ptp(days) > 0
    ]
    training_rain, test_rain = split_curves(rain, 60)
    tests = {
        "Synthetic I": synthetic.synthetic_1(150, seed=101),
        "Synthetic II": synthetic.synthetic_2(150, seed=102),
        "Precipitation": rain,
    }
    for ignore, note in (((), ""), ("scale", ", ignoring scale")):
        for name, curves in tests.items():
            print_comparison(
                "Shipped",
                load_shipped_models(work_directory, "functions"),
                name + note,
                curves,
                ignore,
            )
    for source, generate in (("I", synthetic.synthetic_1), ("II", synthetic.synthetic_2)):
        models = train_models(work_directory, generate.__name__, generate(6000, seed=11), 600)
        for name, curves in tests.items():
            print_comparison(f"Synthetic {source}", models, name, curves)
    models = train_models(work_directory, "precipitation", training_rain, 600)
    print_comparison("Precipitation", models, "Other precipitation", test_rain)


def print_outline_table(data_directory, work_directory):
    leaves, rng = load_collection(data_directory, "leaves")[0], np.random.default_rng(0)
    tests = {
        "Leaves by arc length": [ec.resample(leaf, 100, closed=True) for leaf in leaves],
        "Leaves badly sampled": [sample_nonuniformly(leaf, rng) for leaf in leaves],
    }
    for name in ("mpeg7", "cells"):
        test_curves = split_curves(load_collection(data_directory, name)[0], 50)[1]
        tests[f"50 of {name}"] = [ec.resample(curve, 100, closed=True) for curve in test_curves]
    for name, curves in tests.items():
        print_comparison(
            "Shipped", load_shipped_models(work_directory, "outlines"), name, curves, SHAPE
        )


def print_space_curve_table(data_directory, work_directory):
    training_tracks, test_tracks = split_curves(
        load_collection(data_directory, "hurricanes")[0], 130
    )
    tests = {
        "Held-out hurricanes": test_tracks,
        "Taproots": load_collection(data_directory, "roots")[0],
    }
    for name, curves in tests.items():
        print_comparison(
            "Shipped", load_shipped_models(work_directory, "space_curves"), name, curves, SHAPE
        )
    models = train_models(work_directory, "hurricanes", training_tracks, 1500, SHAPE)
    for name, curves in tests.items():
        print_comparison("Hurricanes", models, name, curves, SHAPE)


def print_hard_case_table(data_directory, work_directory):
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(30, 1000)).cumsum(axis=1)
    print_comparison(
        "Shipped",
        load_shipped_models(work_directory, "functions"),
        "Long walks, ignoring scale",
        walks,
        "scale",
    )
    points = [outline.points for outline in synthetic.outlines(20, seed=103)]
    bends = np.sin(points[0][:, ::-1] * rng.uniform(1, 2, (20, 1, 2)))
    tests = {
        "Near copies of an outline": points[0] + 0.03 * bends,
    }
    for name, curves in tests.items():
        closed = [ec.Curve(rows, closed=True) for rows in curves]
        print_comparison(
            "Shipped", load_shipped_models(work_directory, "outlines"), name, closed, SHAPE
        )


# The tables compare the networks themselves, so no near pair goes to the exact solver.
@patch("elasticurve._backends.learned.near_pairs.find_near_pairs", lambda *_: [])
def main(data_directory, work_directory):
    print("Mean relative error; correlation (microseconds of CPU per pair)\n")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for print_table in (
        print_function_table,
        print_outline_table,
        print_space_curve_table,
        print_hard_case_table,
    ):
        print_table(data_directory, work_directory)


if __name__ == "__main__":
    main(*sys.argv[1:])
