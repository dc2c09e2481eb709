"""Directories, names and labels."""

import subprocess
import sys

import pytest

import elasticurve as ec

CURVE = "x,y\n0,0\n1,2\n"
BVH = (
    "HIERARCHY\nROOT hip\n{\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    "JOINT knee\n{\nOFFSET 0 1 0\nCHANNELS 1 Xrotation\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n}\n"
    "MOTION\nFrames: 2\nFrame Time: 0.1\n0 0 0 0\n0 0 0 90\n"
)


@pytest.fixture
def write_files(tmp_path):
    def write_files(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return write_files


def get_names_and_labels(curves):
    return [(curve.name, curve.label) for curve in curves]


def test_directory_is_read_in_natural_order_without_auxiliary_files(write_files):
    auxiliary_files = dict.fromkeys(
        ["README.txt", "._a2.csv", "a.asf", "labels.csv", "a.pdf"], "words"
    )
    path = write_files({"a10.csv": CURVE, "a2.CSV": CURVE} | auxiliary_files)
    assert get_names_and_labels(ec.read(path)) == [("a2", None), ("a10", None)]


def test_subdirectories_give_labels_and_disambiguate_names(write_files):
    path = write_files({"oak/1.csv": CURVE, "ash/1.csv": CURVE, "ash/2.csv": CURVE})
    assert get_names_and_labels(ec.read(path)) == [("ash/1", "ash"), ("2", "ash"), ("oak/1", "oak")]
    duplicates = ec.read([path / "ash/2.csv"] * 2)
    assert duplicates[0].name != duplicates[1].name


@pytest.mark.parametrize(
    "labels",
    [
        "a.csv,red oak\nb.csv,ash\n",
        'My leaves\nnote;File;Species\n"x;y";A;red oak\n;b.csv;ash\n;gone.csv;elm\n',
    ],
)
def test_labels_are_read_from_labels_csv(write_files, labels):
    path = write_files({"a.csv": CURVE, "b.csv": CURVE, "c.csv": CURVE, "labels.csv": labels})
    expected = [("a", "red oak"), ("b", "ash"), ("c", None)]
    assert (
        get_names_and_labels(ec.read(path))
        == get_names_and_labels(ec.read(sorted(path.iterdir())))
        == expected
    )


def test_conflicting_labels_are_rejected(write_files):
    with pytest.raises(ValueError, match=r"labels\.csv, line 2: a\.csv already has"):
        ec.read(write_files({"a.csv": CURVE, "labels.csv": "a,oak\na,ash\n"}))


def test_error_lists_every_unreadable_file(write_files):
    path = write_files({"a.csv": CURVE, "b.csv": CURVE + "3,?\n", "c.csv": "words"})
    with pytest.raises(ValueError, match=r"b\.csv, line 4.*also unreadable: .*c\.csv"):
        ec.read(path)


def test_empty_mixed_unsupported_and_missing_paths_are_rejected(write_files, tmp_path):
    with pytest.raises(ValueError, match="has no file that ends in"):
        ec.read(tmp_path)
    write_files({"a.csv": CURVE, "a.tps": "", "a.docx": ""})
    with pytest.raises(ValueError, match="mixes file types"):
        ec.read(tmp_path)
    with pytest.raises(ValueError, match=r"a\.docx: unsupported suffix '\.docx'"):
        ec.read(tmp_path / "a.docx")
    with pytest.raises(FileNotFoundError, match=r"b\.csv"):
        ec.read(tmp_path / "b.csv")


@pytest.mark.parametrize(
    "option", [{"layout": "tall"}, {"points": 1}, {"part": 0}, {"encoding": "x"}, {"dim": 0}]
)
def test_invalid_option_is_named_in_error(write_files, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        ec.read(write_files({"a.csv": CURVE}), **option)


def test_motion_files_receive_options_and_labels(write_files):
    path = write_files({"kick.bvh": BVH, "labels.csv": "file,label\nkick.bvh,sport\n"})
    (motion,) = ec.read(path, representation="rotations", joints=["knee"])
    assert (motion.representation, motion.joints, motion.label) == ("rotations", ("knee",), "sport")


def test_import_loads_no_optional_dependency():
    script = "import sys, elasticurve.cli._main as m; m.build_parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"PIL", "scipy", "matplotlib", "pandas", "clevercsv", "torch", "tqdm"} & set(loaded)


@pytest.mark.parametrize("points", [None, 9])
def test_curves_that_all_repeat_their_first_point_are_closed(points, tmp_path):
    (loop := tmp_path / "loop.csv").write_text("x,y\n0,0\n2,0\n1,3\n0,0\n")
    (track := tmp_path / "track.csv").write_text("x,y\n0,0\n2,0\n1,3\n0,1\n")
    assert ec.read(loop, points=points)[0].closed
    assert not ec.read(loop, closed=False, points=points)[0].closed
    assert not any(curve.closed for curve in ec.read([loop, track], points=points))
