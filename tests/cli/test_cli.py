import csv
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import elasticurve as ec
from elasticurve.cli import main
from elasticurve.cli.commands import distances

GLYPHS = Path(__file__).parents[2] / "examples" / "glyphs"
PAIR = [GLYPHS / "C" / "C-Sans.png", GLYPHS / "L" / "L-Sans.png"]
TABLE = "id,x,y\n=1+1,0,0\n=1+1,1,0\n=1+1,1,1\nb,0,0\nb,0,2\nb,3,2\n-3,0,0\n-3,1,0\n-3,0,4\n"


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text(TABLE)

    def run_and_capture(arguments, *paths, status=0):
        assert main([*arguments.split(), *map(str, paths)]) == status
        return capsys.readouterr()

    return run_and_capture


def assert_image_shows(path, expected_figure):
    expected_figure.savefig("expected.png", dpi=130)
    with Image.open(path) as actual, Image.open("expected.png") as expected:
        np.testing.assert_array_equal(np.asarray(actual), np.asarray(expected))


def test_images_default_to_ignoring_rotation_and_scale(run_command):
    output = run_command("distances --points 40 -o d.npy --plot map.png", GLYPHS / "L", PAIR[0])
    curves = ec.read([GLYPHS / "L", PAIR[0]], points=40)
    assert np.array_equal(np.load("d.npy"), ec.pairwise(curves, ignore=("rotation", "scale")))
    names = Path("d.names.csv").read_text("utf-8-sig").split()
    assert names == ["name,label", *(f"{curve.name}," for curve in curves)]
    assert "6 closed curves" in output.err and "start point, rotation, scale" in output.err
    figure = Figure((9, 7), layout="constrained")
    ec.plot.mds_map(np.load("d.npy"), curves, ax=figure.subplots())
    assert_image_shows("map.png", figure)


def test_csv_matrix_round_trips_and_escapes_formulas(run_command):
    output = run_command("distances table.csv --ignore scale,rotation --method dp --penalty 0.5")
    header, *rows = csv.reader(output.out.splitlines())
    assert header[1:] == [row[0] for row in rows] == ["'=1+1", "b", "-3"]
    options = {"ignore": ("scale", "rotation"), "method": "dp", "penalty": 0.5}
    expected = ec.pairwise(ec.read("table.csv"), **options)
    assert np.array_equal(np.array(rows)[:, 1:].astype(float), expected)


@pytest.mark.parametrize("kind", ["heatmap", "dendrogram"])
def test_plot_kind_selects_the_figure(run_command, kind):
    assert (
        "3/3" in run_command(f"distances table.csv --progress --plot p.png --plot-kind {kind}").err
    )
    curves, figure = ec.read("table.csv"), Figure((9, 7), layout="constrained")
    getattr(ec.plot, kind)(ec.pairwise(curves), curves, ax=figure.subplots())
    assert_image_shows("p.png", figure)


@pytest.mark.parametrize(("suffix", "signature"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_plot_suffix_selects_the_format(run_command, suffix, signature):
    run_command(f"geodesic table.csv --pick b -3 --plot strip.{suffix}")
    assert Path(f"strip.{suffix}").read_bytes().startswith(signature)


def test_device_defaults_to_cpu_and_is_passed_on(run_command, monkeypatch):
    devices = []

    def record_device(rows, columns, comparison, execution):
        devices.append(execution.device)
        return np.zeros((3, 3))

    monkeypatch.setattr(distances, "compute_matrix", record_device)
    run_command("distances table.csv")
    run_command("distances table.csv --device cuda")
    assert devices == ["cpu", "cuda"]


def test_align_reports_and_writes_the_matching(run_command):
    output = run_command("align --points 40 --ignore nothing -o m.csv --plot m.png", *PAIR)
    a, b = ec.read(PAIR, points=40)
    alignment = ec.align(a, b)
    assert f"distance: {alignment.distance:.10g}\n" in output.out
    table = np.loadtxt("m.csv", delimiter=",", skiprows=1, encoding="utf-8-sig")
    assert np.array_equal(table, np.hstack([alignment.path, *alignment.matched]))
    figure = Figure((11, 4.5), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(2, 1))
    ec.plot.matching(alignment, names=(a.name, b.name), ax=left)
    ec.plot.warp(alignment, names=(a.name, b.name), ax=right)
    assert_image_shows("m.png", figure)


@pytest.mark.parametrize(("text", "tolerance"), [("0.1%", 0.001), ("1e-6", 1e-6), ("None", None)])
def test_tolerance_sets_the_lower_bound(run_command, text, tolerance):
    output = run_command(f"align --points 40 --tolerance {text}", *PAIR)
    method = ec.Exact(tolerance=tolerance)
    alignment = ec.align(*ec.read(PAIR, points=40), ignore=("rotation", "scale"), method=method)
    assert f"lower_bound: {alignment.lower_bound:.10g}\n" in output.out


def test_tolerance_requires_the_exact_method(run_command):
    output = run_command("distances table.csv --method dp --tolerance 0.01", status=1)
    assert "--tolerance needs --method exact" in output.err


def test_geodesic_output_round_trips(run_command):
    run_command("geodesic table.csv --pick b -3 --steps 4 -o steps.csv --plot strip.png")
    expected = ec.geodesic(*ec.read("table.csv")[1:], 4)
    assert np.array_equal(ec.read("steps.csv"), expected)
    figure = Figure((11, 2.5), layout="constrained")
    ec.plot.geodesic(expected, ax=figure.subplots())
    assert_image_shows("strip.png", figure)


def test_sigterm_deletes_the_temporary_output(run_command, monkeypatch):
    def emit_row_and_terminate(rows, columns, comparison, execution, consume_rows):
        consume_rows(np.zeros((1, 3)))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(distances, "compute_matrix", emit_row_and_terminate)
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit, match="143"):
        run_command("distances table.csv -o d.csv")
    assert [path.name for path in Path().iterdir()] == ["table.csv"]
    assert signal.getsignal(signal.SIGTERM) is handler


@pytest.mark.parametrize("orient", [True, False])
def test_outlines_are_oriented_unless_disabled(run_command, orient):
    flag = "" if orient else "--no-orient"
    notice = run_command(f"distances table.csv --closed --ignore scale {flag} -o d.npy").err
    assert ("orientation" in notice) == orient
    curves = ec.read("table.csv", closed=True)
    assert np.array_equal(np.load("d.npy"), ec.pairwise(curves, ignore="scale", orient=orient))
    assert not np.allclose(np.load("d.npy"), ec.pairwise(curves, ignore="scale", orient=not orient))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("distances table.csv bad.csv -o old.csv", "bad.csv, line 3, column y"),
        ("distances wide.csv", 'give --layout "single"'),
        ("distances gone.csv", "no such file or directory: 'gone.csv'"),
        ("distances table.csv --ignore colour", "got 'colour'"),
        ("distances table.csv -o table.csv", "one of the inputs"),
        ("distances . --plot map.png", "would count as an input"),
        ("distances table.csv -o gone/d.csv", "there is no directory gone"),
        ("distances table.csv -o d.xlsx", "must end in .csv or .npy"),
        ("distances table.csv wide.csv --layout single", "wide has 4"),
        ("align table.csv", "--pick"),
        ("geodesic table.csv --pick b c", "no curve is named 'c'"),
    ],
)
def test_error_is_one_line_and_writes_no_file(run_command, arguments, message):
    Path("bad.csv").write_text("x,y\n0,0\n1,one\n2,2\n")
    Path("wide.csv").write_text("1,2,3,4\n5,6,7,8\n")
    Path("old.csv").write_text("kept")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    output = run_command(arguments, status=1)
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert message in output.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "command", ["distances", "nearest", "align", "geodesic", "mean", "register", "train", "compare"]
)
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"example: elasticurve {command}" in capsys.readouterr().out


def test_package_runs_as_a_module():
    command = [sys.executable, "-m", "elasticurve", "distances"]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (process.returncode, process.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["distnces"], "distances"), (["distances", "table.csv", "--layout", "wid"], "wide")],
)
def test_misspelled_choice_gets_a_suggestion(
    arguments: list[str], expected: str, capsys: pytest.CaptureFixture[str]
) -> None:
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert f"maybe you meant {expected!r}" in capsys.readouterr().err


@pytest.mark.parametrize("flags", ["", "--points 150", "--smooth 0"])
def test_pixel_contours_in_a_table_are_smoothed(run_command, flags):
    measure = pytest.importorskip("skimage.measure")
    x, y = np.mgrid[-22:23, -22:23]
    masks = x**2 + 4 * y**2 < 400, (0.9 * x + 0.4 * y) ** 2 + 4 * (0.9 * y - 0.4 * x) ** 2 < 400
    rows = [f"c{k},{x},{y}" for k in (0, 1) for x, y in measure.find_contours(masks[k])[0]]
    Path("contours.csv").write_text("\n".join(["id,x,y", *rows]))
    options = f"--ignore rotation,scale --method dp {flags}"
    notice = run_command(f"distances contours.csv {options} -o d.npy").err
    is_smoothed = "--smooth" not in flags
    assert ("2 pixel contours" in notice) == is_smoothed == (np.load("d.npy")[0, 1] < 0.15)
