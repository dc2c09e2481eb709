import csv
from pathlib import Path

import numpy as np
import pytest

from elasticurve.cli import main
from elasticurve.statistics import compare_groups
from populations import draw_functions

LABELS = np.repeat(["=a", "b", "c"], 5)
FUNCTIONS = draw_functions(np.random.default_rng(0), 15, heights=LABELS == "c")


@pytest.fixture(autouse=True)
def write_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for label in set(LABELS):
        np.save(f"{label}.npy", FUNCTIONS[label == LABELS])
    lines = (f"f{k},{LABELS[k]},{value}\n" for k, row in enumerate(FUNCTIONS) for value in row)
    Path("table.csv").write_text("id,label,value\n" + "".join(lines))


@pytest.mark.parametrize("component", ["amplitude", "phase"])
def test_table_matches_compare_groups(component):
    command = f"compare table.csv --permutation-count 99 --component {component} -o tests.csv"
    assert main([*command.split(), "--plot", "means.svg"]) == 0
    _, *rows = csv.reader(Path("tests.csv").read_text("utf-8-sig").splitlines())
    expected = compare_groups(FUNCTIONS, LABELS, 99, 0, component=component)
    assert [row[0] for row in rows] == ["permanova", "dispersion", *["pairwise"] * 3]
    assert rows[2][1:3] == ["'=a", "b"]
    tests = [expected, expected.dispersion, *expected.pairwise.values()]
    np.testing.assert_allclose(
        [[*map(float, row[3:6])] for row in rows],
        [[test.statistic, test.r_squared, test.p_value] for test in tests],
    )
    assert "b (5)" in Path("means.svg").read_text("utf-8")


def test_each_unlabelled_input_is_a_group(capsys):
    assert main(["compare", "b.npy", "c.npy", "--layout", "wide", "-o", "tests.npy"]) == 0
    assert "b.npy (5), c.npy (5)" in capsys.readouterr().err
    assert np.load("tests.npy")[0, 2] == compare_groups(FUNCTIONS[5:], LABELS[5:], 9999, 0).p_value


def test_files_of_one_curve_are_grouped_by_directory(capsys):
    paths = [f"{label}/{k}.npy" for k, label in enumerate(LABELS)]
    for path, function in zip(paths, FUNCTIONS, strict=True):
        Path(path).parent.mkdir(exist_ok=True)
        np.save(path, function)
    assert main(["compare", *paths, "--permutation-count", "9"]) == 0
    assert "b (5), c (5)" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("b.npy --layout wide", "has no label"),
        ("table.csv --permutation-count 0", "must be from 1"),
    ],
)
def test_invalid_input_writes_no_file(arguments, message, capsys):
    assert main(["compare", *arguments.split(), "-o", "tests.csv"]) == 1
    assert message in capsys.readouterr().err and not Path("tests.csv").exists()
