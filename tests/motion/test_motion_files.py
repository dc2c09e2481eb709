"""Reading valid and corrupt ASF/AMC and BVH files."""

import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from elasticurve.motion import read_motion
from motion_files import AMC, ASF, BVH, FILES, read_sample_motion


def test_asf_offsets_orders_and_axes(tmp_path):
    motion = read_sample_motion(tmp_path, "a.amc")
    assert motion.position_names == ["root", "upper", "lower", "lower.tip"]
    # In frame 2, the x rotation precedes the y rotation. In frame 3, the lower bone's local y axis
    # is the world's z.
    tips = [[(2, 0, 0), (2, 3, 0)], [(1.5, 0, -2), (4.5, 0, -2)], [(0, 2, 0), (0, -1, 0)]]
    assert_allclose(motion.positions()[:, 2:], tips, atol=1e-12)
    assert_allclose(motion.t, np.arange(3) / 120)
    assert motion.name == "a"


def test_amc_units_rate_and_root_position(tmp_path):
    text = AMC.replace(":DEGREES", ":RADIANS\n:SAMPLES-PER-SECOND 60").replace("90", "1.25")
    motion = read_sample_motion(tmp_path, "a.amc", text, representation="angles", joints="lower")
    assert_allclose(motion.points[:, 0], [0, 0, 1.25])
    assert motion.t[1] == pytest.approx(1 / 60)
    translated = read_sample_motion(
        tmp_path, "a.asf", ASF.replace("position 0 0 0", "position 0 7 0")
    )
    assert_allclose(translated.positions()[1, 0], (1.5, 7, 0))


@pytest.mark.parametrize(
    ("amc_name", "skeletons", "first_line"),
    [
        ("16_01.amc", ["16.asf", "1.asf", "02.asf"], ""),
        ("HDM_bd_01.AMC", ["hdm_BD.ASF", "HDM.asf"], ""),
        ("walk.amc", ["actor.asf"], ""),
        ("walk.amc", ["actor.asf", "b.asf"], "#!OML:ASF C:\\My Takes\\Actor.ASF\n"),
    ],
)
def test_the_skeleton_is_found(tmp_path, amc_name, skeletons, first_line):
    (tmp_path / amc_name).write_text(first_line + AMC)
    for name in skeletons:
        (tmp_path / name).write_text(ASF if name == skeletons[0] else "")
    assert read_motion(tmp_path / amc_name).joints == ("root", "upper", "lower")


@pytest.mark.parametrize("skeletons", [[], ["02.asf"], ["a.asf", "b.asf"]])
def test_ambiguous_skeleton_is_rejected(tmp_path, skeletons):
    (tmp_path / "16_01.amc").write_text(AMC)
    for name in [*skeletons, "unrelated.txt"]:
        (tmp_path / name).write_text(ASF)
    with pytest.raises(ValueError, match=r"as 16\.asf"):
        read_motion(tmp_path / "16_01.amc")
    assert len(read_motion(tmp_path / "16_01.amc", skeleton=tmp_path / "unrelated.txt")) == 3


def test_bvh_channels_keep_their_order(tmp_path):
    motion = read_sample_motion(tmp_path, "a.bvh")
    assert motion.joints == ("rig:Hips", "Left Leg", "Toe_End")
    expected = np.radians([1, 2, 3, 4, 5, 6, 7, 8, 9, 179])
    expected[[0, 2, 4]] = 1, 3, 5
    assert_allclose(motion.recording.channels[0], expected)
    assert_allclose(motion.positions()[0, 1], (1, 3, 5))


def test_angles_do_not_wrap(tmp_path):
    for representation in ("angles", "rotations"):
        toe = read_sample_motion(tmp_path, "a.bvh", representation=representation, joints="toe_end")
        assert np.degrees(toe.points[1, 0] - toe.points[0, 0]) == pytest.approx(2)


def test_equivalent_euler_angles_are_continuous(tmp_path):
    leg = read_sample_motion(
        tmp_path,
        "a.bvh",
        BVH.replace("17 18 19.5", "188 171 -170"),
        representation="angles",
        joints="Left*",
    )
    assert_allclose(np.abs(np.degrees(np.diff(leg.points, axis=0))), 1)


@pytest.mark.parametrize(("order", "child"), [("ZXY", (0, 0, 1)), ("XZY", (-1, 0, 0))])
def test_bvh_order(tmp_path, order, child):
    channels = " ".join(f"{axis}rotation" for axis in order)
    text = (
        f"HIERARCHY\nROOT a {{ OFFSET 0 0 0 CHANNELS 3 {channels} End Site {{ OFFSET 0 1 0 }} }}\n"
        "MOTION\nFrames: 2\nFrame Time: 1\n90 90 0\n0 0 0\n\n"
    )
    assert_allclose(
        read_sample_motion(tmp_path, "a.bvh", text).positions()[0, 1], child, atol=1e-12
    )


TEXT_VARIANTS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "upper case": str.upper,
    "lower case": str.lower,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n \t\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("name", FILES)
def test_result_is_independent_of_whitespace_case_and_encoding(tmp_path, name):
    expected = read_sample_motion(tmp_path, name).positions()
    for variant, transform in TEXT_VARIANTS.items():
        assert_array_equal(
            read_sample_motion(tmp_path, name, transform(FILES[name])).positions(),
            expected,
            variant,
        )
    for encoding in ("utf-8-sig", "utf-16"):
        assert_array_equal(
            read_sample_motion(tmp_path, name, FILES[name], encoding=encoding).positions(), expected
        )


def test_names_in_other_encodings(tmp_path):
    western = read_sample_motion(
        tmp_path, "a.bvh", BVH.replace("Toe_End", "Fuß"), encoding="cp1252"
    )
    assert western.joints[-1] == "Fuß"
    (tmp_path / "a.bvh").write_text(BVH.replace("Toe_End", "左足"), "shift_jis")
    assert read_motion(tmp_path / "a.bvh", encoding="shift_jis").joints[-1] == "左足"


def test_bvh_with_decimal_commas(tmp_path):
    with_commas = read_sample_motion(tmp_path, "a.bvh", BVH.replace(".", ","))
    assert_array_equal(with_commas.positions(), read_sample_motion(tmp_path, "a.bvh").positions())


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.bvh", "-179\n", "-179\n" + "0 " * 10, "line 26: declares 2 frames, but 3 rows"),
        ("a.bvh", "Frames: 2", "Frames: 99999999999999", "line 26: declares 99999999999999 frames"),
        ("a.bvh", "19.5 ", "", "line 29: has 9 values, but the joints have 10"),
        ("a.bvh", "19.5", "nan", "line 29: expected a finite number"),
        ("a.bvh", "0.04", "0", "line 27: the frame rate"),
        ("a.bvh", "CHANNELS 1", "CHANNELS 1000000000", "line 16: expected"),
        ("a.bvh", "1 Xrotation", "2 Xrotation Xrotation", "line 16: .* twice"),
        ("a.bvh", "MOTION", "ROOT other", "line 25: a second skeleton"),
        ("a.bvh", "CHANNELS 0", "JOINT j { OFFSET 0 0 0\n" * 3000, "line 2004: .* 2,000 joints"),
        ("a.amc", "lower 90\n", "", "line 13: frame 3 ends without 'lower'"),
        ("a.amc", "\n3\n", "\n5\n", "line 11: frame 5 follows frame 2"),
        ("a.amc", "\n2\n", "\n", "line 7: 'lower' appears twice"),
        ("a.amc", "1.5", "1,5", "line 9: 'root' has 7 values"),
        ("a.amc", "1.5", "1e999", "line 9: expected a finite number"),
        ("a.amc", "lower 90", "tail 90", "line 14: a.asf has no channels for 'tail'"),
        ("a.asf", "upper lower", "upper lower\nlower upper", "line 34: 'upper' already has"),
        ("a.asf", "root upper", "lower upper", "line 30: 'lower' is not connected"),
        ("a.asf", "dof ry", "dof ry l", "line 28: channels must be"),
        ("a.asf", "    length 3\n", "", "line 23: .* no 'length'"),
        ("a.asf", "orientation 0", "orientation 90", "line 10: the root orientation"),
    ],
    ids=lambda value: value[:20],
)
def test_parse_errors_give_the_line_number(tmp_path, name, old, new, message):
    with pytest.raises(ValueError, match=f"{name}, {message}"):
        read_sample_motion(tmp_path, name, FILES[name].replace(old, new))


def test_sizes_are_limited(tmp_path):
    joints = "JOINT j { OFFSET 0 0 0 }\n" * 1500
    text = BVH.replace("CHANNELS 0", joints).replace("Frames: 2", "Frames: 20002")
    with pytest.raises(ValueError, match="limit of 20,000,000"):
        read_sample_motion(tmp_path, "a.bvh", text + "0\n" * 20_000)
    with (tmp_path / "a.bvh").open("wb") as file:
        file.truncate(500_000_001)
    with pytest.raises(ValueError, match="limit of 500,000,000"):
        read_motion(tmp_path / "a.bvh")


INSERTIONS = [
    "",
    "\n",
    " ",
    "{",
    "}",
    ":",
    "-1",
    "1e308",
    "9" * 30,
    "nan",
    "end",
    "root",
    "JOINT",
    "é",
]


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=150)
@given(data=st.data())
def test_corrupt_file_parses_or_reports_the_line(tmp_path, name, data):
    text = FILES[name]
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        removed_count = data.draw(st.sampled_from([0, 1, 2, 5, 20, len(text)]))
        text = text[:start] + data.draw(st.sampled_from(INSERTIONS)) + text[start + removed_count :]
    try:
        motion = read_sample_motion(tmp_path, name, text, representation="positions")
    except ValueError as error:
        assert re.search(r"a\.(asf|amc|bvh), line \d+: ", str(error))
    else:
        assert np.isfinite(motion.positions()).all()


def test_joint_and_frame_selection(tmp_path):
    motion = read_sample_motion(tmp_path, "a.bvh", representation="angles", joints=["TOE*", "hips"])
    assert motion.columns == ("Toe_End.rx", "rig:Hips.upx", "rig:Hips.upy", "rig:Hips.upz")
    sliced = read_sample_motion(tmp_path, "a.amc", frames=slice(None, None, 2), rate=10)
    assert_array_equal(sliced.positions(), read_sample_motion(tmp_path, "a.amc").positions()[::2])
    assert_allclose(sliced.t, [0, 0.2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"joints": ["knee"]}, "'knee'; available: root, upper, lower"),
        ({"joints": []}, "at least one"),
        ({"joints": [1]}, "must be names"),
        ({"representation": "euler"}, "angles, positions, rotations"),
        ({"frames": slice(2, None)}, "at least 2 frames"),
        ({"frames": 2}, "must be a slice"),
        ({"up": "w"}, "one of x, y, z"),
        ({"rate": 0}, "the frame rate"),
    ],
)
def test_invalid_options_are_rejected(tmp_path, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        read_sample_motion(tmp_path, "a.amc", **options)


def test_pickling(tmp_path):
    motion = read_sample_motion(tmp_path, "a.bvh", representation="rotations", joints="Left*")
    motion.label = "walk"
    copy = pickle.loads(pickle.dumps(motion))
    assert (copy.name, copy.label, copy.columns) == ("a", "walk", motion.columns)
    assert_array_equal(copy.points, motion.points)
    assert_array_equal(copy.positions(), motion.positions())
