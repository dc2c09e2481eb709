import numpy as np
import pytest
from numpy.testing import assert_allclose

import elasticurve as ec
from elasticurve.cli import main

OUTLINE = np.array([[0, 0], [40, 0], [60, 30], [40, 50], [0, 50], [-10, 25]]) + 100
# Numbered as an anatomist would, and not along the outline. The third is inside an edge.
LANDMARKS = np.array([OUTLINE[2], OUTLINE[5], [120, 100], OUTLINE[3]])
CENTRE = [[120, 125]]


def write_specimens(path, *specimens, keyword="OUTLINES"):
    def format_rows(points):
        return "".join(f"{x} {y}\n" for x, y in points)

    path.write_text(
        "".join(
            f"LM={len(landmarks)}\n{format_rows(landmarks)}{keyword}=1\nPOINTS={len(points)}\n"
            f"{format_rows(points)}ID=s{index}\nSCALE=0.5\n"
            for index, (landmarks, points) in enumerate(specimens)
        )
    )
    return path


@pytest.mark.parametrize("keyword", ["OUTLINES", "CURVES"])
@pytest.mark.parametrize("point_count", [None, 30])
def test_landmarks_correspond_in_any_direction(tmp_path, keyword, point_count):
    other = np.roll(OUTLINE, 2 * (keyword == "OUTLINES"), axis=0)[::-1]
    path = write_specimens(
        tmp_path / "a.tps", (LANDMARKS, OUTLINE), (LANDMARKS, other), keyword=keyword
    )
    a, b = ec.read(path, landmarks=True, points=point_count)
    order = [0, 2, 1, 3] if keyword == "OUTLINES" else [1, 3, 0, 2]
    for curve in a, b:
        assert_allclose(curve[curve.landmarks], LANDMARKS[order] / 2)
    assert point_count or ec.distance(a, b) < 1e-7
    assert not len(ec.read(path)[0].landmarks)


def test_numbers_select_the_landmarks_on_the_curve(tmp_path):
    path = write_specimens(tmp_path / "a.tps", (np.r_[LANDMARKS, CENTRE], OUTLINE))
    with pytest.raises(ValueError, match=r"line 1: landmark 5 of s0 is \d+% of the curve's size"):
        ec.read(path, landmarks=True)
    (curve,) = ec.read(path, landmarks=[2])
    assert_allclose(curve[curve.landmarks], LANDMARKS[[1]] / 2)


@pytest.mark.parametrize(
    ("landmarks", "message"),
    [
        (LANDMARKS[[0, 2, 1, 3]], "in the order"),
        (np.r_[LANDMARKS[:3], [[-1, -1]]], "landmark 4 of s1 is missing"),
        (LANDMARKS[[0, 1, 2, 2]], "same point"),
        (LANDMARKS[:0], "has 0 landmarks"),
    ],
)
def test_inconsistent_specimens_are_rejected(tmp_path, landmarks, message):
    path = write_specimens(tmp_path / "a.tps", (LANDMARKS, OUTLINE), (landmarks, OUTLINE))
    with pytest.raises(ValueError, match=message):
        ec.read(path, landmarks=True)


def test_other_formats_reject_the_option(tmp_path):
    np.save(path := tmp_path / "a.npy", OUTLINE)
    with pytest.raises(ValueError, match="landmarks= applies only to TPS files"):
        ec.read(path, landmarks=True)


def test_commands_match_through_landmarks(tmp_path):
    specimens = (LANDMARKS, OUTLINE), (OUTLINE[[1, 4, 5, 2]], OUTLINE)
    path, output_path = write_specimens(tmp_path / "a.tps", *specimens), tmp_path / "matrix.npy"
    arguments = [str(path), "--landmarks", "all", "--workers", "1", "--output"]
    assert not main(["distances", *arguments, str(output_path)])
    expected = ec.distance(*ec.read(path, landmarks=True))
    assert np.load(output_path)[0, 1] == expected > 1
    assert not main(["mean", *arguments, str(tmp_path / "mean.csv")])
