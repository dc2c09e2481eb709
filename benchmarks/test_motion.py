"""Reading the CMU motions, and classifying them as walks, runs and jumps."""

import csv

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.motion import read_motion


@pytest.fixture(scope="module")
def recordings(data_directory):
    with (data_directory / "mocap" / "labels.csv").open() as file:
        return [
            {**row, "path": data_directory / "mocap" / row["amc"]} for row in csv.DictReader(file)
        ]


def test_reading_amc_files(run_benchmark, report_metrics, recordings):
    motions, seconds = run_benchmark(
        lambda: [read_motion(recording["path"]) for recording in recordings], 5
    )
    assert [len(motion) for motion in motions] == [
        int(recording["frames"]) for recording in recordings
    ]
    report_metrics(files=len(motions), seconds=seconds)


@pytest.mark.parametrize("representation", ["angles", "rotations", "positions"])
def test_nearest_motions(run_benchmark, report_metrics, recordings, representation):
    motions = [read_motion(recording["path"], representation) for recording in recordings]
    labels = np.array([recording["label"] for recording in recordings])
    matrix, seconds = run_benchmark(lambda: ec.pairwise(motions), 1)
    np.fill_diagonal(matrix, np.inf)
    correct_count = np.sum(labels[matrix.argmin(axis=1)] == labels)
    assert correct_count == len(recordings)
    report_metrics(correct_count=correct_count, motions=len(recordings), seconds=seconds)
