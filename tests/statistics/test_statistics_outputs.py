"""The plots and the commands of statistics."""

import csv

import numpy as np
import pytest
from matplotlib.figure import Figure

import elasticurve as ec
from elasticurve.cli import main
from elasticurve.plot import _statistics as plot
from samples import make_lobed_outline, make_random_bumps
from shapes import make_random_rotation, make_random_walk

NAMES = ["=first", "$b$", "c", "d"]


def get_line_segments(ax):
    return ax.collections[0].get_segments()


def test_posed_copies_are_drawn_on_their_mean():
    curve = make_random_walk(0, 10, 3)
    copies = [curve, 2 * curve @ make_random_rotation(1, 3) + 50, curve[::-1]]
    result = ec.mean(copies, ignore=("rotation", "scale", "direction"))
    ax = plot.mean(result, ax=Figure().subplots())
    for line in get_line_segments(ax):
        assert ec.distance(line, ax.lines[0].get_xydata()) < 1e-5
        np.testing.assert_allclose(line[0], ax.lines[0].get_xydata()[0], atol=1e-6)


def test_input_and_aligned_functions_are_drawn():
    functions = make_random_bumps(3) + np.c_[[0, 1, 2]]
    ax = plot.mean(ec.mean(functions), ax=Figure().subplots())
    np.testing.assert_allclose(np.array(get_line_segments(ax))[..., 1], functions)
    result = ec.register(functions)
    axes = plot.registration(result, axes=Figure().subplots(1, 3))
    for ax, rows in zip(axes, (functions, result.aligned, result.warps), strict=True):
        np.testing.assert_allclose(np.array(get_line_segments(ax))[..., 1], rows)
    pca = ec.statistics.phase_pca(result)
    ax = plot.modes(pca, 1, [-1, 1], ax=Figure().subplots())
    assert np.array_equal([line.get_ydata() for line in ax.lines], pca.mode(1, [-1, 1]))


def test_modes_of_outlines_do_not_overlap():
    pca = ec.statistics.tangent_pca(
        [make_lobed_outline(3, d, 12) for d in (0.1, 0.2, 0.3)], closed=True
    )
    shapes = get_line_segments(plot.modes(pca, ax=Figure().subplots()))
    x_extents = np.ravel([(shape[:, 0].min(), shape[:, 0].max()) for shape in shapes])
    assert len(shapes) == 5 and np.all(np.diff(x_extents) > 0)
    with pytest.raises(TypeError, match="mean"):
        plot.mean(pca)


@pytest.fixture
def csv_path(tmp_path):
    path = tmp_path / "functions.csv"
    rows = [
        f"{name},{k % 2},{t},{value!r}"
        for k, (name, function) in enumerate(zip(NAMES, make_random_bumps(4).tolist(), strict=True))
        for t, value in enumerate(function)
    ]
    path.write_text("\n".join(["id,label,t,value", *rows]))
    return path


def run_command(command, csv_path, *arguments):
    output = csv_path.with_name("out.csv")
    assert main([command, str(csv_path), "-o", str(output), *map(str, arguments)]) == 0
    return list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("median", [False, True])
def test_mean_command_writes_the_mean_and_a_plot(csv_path, median):
    plot_path = csv_path.with_name("mean.png")
    rows = run_command("mean", csv_path, "--plot", plot_path, *["--median"] * median)
    expected = ec.mean(ec.read(csv_path), median=median).curve
    assert [float(row["value1"]) for row in rows] == expected.points.tolist()
    assert plot_path.read_bytes().startswith(b"\x89PNG")


def test_register_command_writes_warps_and_a_plot(csv_path):
    plot_path = csv_path.with_name("aligned.svg")
    rows, expected = (
        run_command("register", csv_path, "--plot", plot_path),
        ec.register(ec.read(csv_path)),
    )
    assert [row["id"] for row in rows[::60]] == ["'=first", *NAMES[1:]]
    assert [float(row["aligned"]) for row in rows] == expected.aligned.ravel().tolist()
    assert [float(row["warp"]) for row in rows] == expected.warps.ravel().tolist()
    assert "<svg" in plot_path.read_text()


def test_register_command_rejects_closed_curves(csv_path, capsys):
    assert main(["register", str(csv_path), "--closed"]) == 1
    assert "not an open function" in capsys.readouterr().err


def test_nearest_command_matches_pairwise(csv_path, capsys):
    rows, matrix = run_command("nearest", csv_path, "-k", 2), ec.pairwise(make_random_bumps(4))
    distances = [float(row["distance"]) for row in rows]
    np.testing.assert_allclose(distances, np.sort(matrix)[:, 1:3].ravel())
    assert [row["neighbour"].lstrip("'") for row in rows] == [
        NAMES[k] for k in np.argsort(matrix)[:, 1:3].ravel()
    ]
    assert all(
        row["name"] == row["neighbour"]
        for row in run_command("nearest", csv_path, "--among", csv_path)
    )
    assert "same label for 4 of 4" in capsys.readouterr().err
