"""Reading markers from C3D files."""

import pickle
import warnings

import c3d
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import elasticurve as ec
from c3d_files import PROCESSOR_TYPES, write_c3d
from elasticurve.motion import read_motion, write_bvh

NAMES = ["HEAD", "LASI", "RASI"]
GAIT_NAMES = [*NAMES, "TOEL", "TOER", "TORSO"]


def make_markers(frame_count=40):
    """(frames, markers, 3) in millimetres: a nod, with z up and the left hip towards x."""
    points = np.tile([[0, 0, 1600], [100, 0, 900], [-100.0, 0, 900]], (frame_count, 1, 1))
    points[:, 0, 1] = 5 * (np.arange(frame_count) % 200)
    return points


def make_gait():
    """The markers of GAIT_NAMES, travelling linearly for 2 seconds."""
    others = np.tile([[100, 0, 30], [-100, 0, 30], [0.0, 80, 1300]], (200, 1, 1))
    return (
        np.concatenate([make_markers(200), others], axis=1)
        - np.outer(range(200), [0, 12, 0])[:, None]
    )


def centre_markers(points):
    return (points - points.mean(axis=1, keepdims=True)).reshape(len(points), -1) / 1000


@pytest.fixture
def read_markers(tmp_path):
    def read(points, names=NAMES, parameters=(), options=(), **fields):
        path = write_c3d(tmp_path / "trial.c3d", points, names, parameters, **fields)
        return read_motion(path, **dict(options))

    return read


def test_markers_are_positions(read_markers, tmp_path):
    motion = read_markers(make_markers()[:, ::-1], NAMES[::-1])
    assert (motion.name, motion.joints) == ("trial", tuple(NAMES))
    assert_allclose(motion.points, centre_markers(make_markers()), atol=1e-6)
    assert_allclose(motion.t, np.arange(40) / 100)
    assert_allclose(ec.read(tmp_path)[0], motion)
    with pytest.raises(ValueError, match="no skeleton"):
        write_bvh(motion, tmp_path / "trial.bvh")
    with pytest.raises(ValueError, match='representation="positions"'):
        read_motion(tmp_path / "trial.c3d", "angles")


@pytest.mark.filterwarnings("ignore::UserWarning:c3d")
@pytest.mark.parametrize("processor", PROCESSOR_TYPES)
@pytest.mark.parametrize("scale", [-0.5, 0.5])
def test_every_encoding_agrees_with_the_library_s_frames(read_markers, tmp_path, processor, scale):
    points = make_markers() * (0.5 if scale < 0 else 1)
    motion = read_markers(points, processor=processor, scale=scale, analog_count=5)
    with (tmp_path / "trial.c3d").open("rb") as file:
        expected = np.array([frame[:, :3] for _, frame, _ in c3d.Reader(file).read_frames()])
    assert_allclose(expected, make_markers())
    assert_allclose(motion.positions(), expected / 1000)


@pytest.mark.parametrize(
    ("parameters", "fields"),
    [
        ({"POINT:FRAMES": 40.0}, {}),
        ({"POINT:FRAMES": 500}, {}),
        ({"POINT:FRAMES": None}, {"header_range": (101, 140)}),
        ({}, {"header_range": (1, 500)}),
        ({}, {"header_range": (1, 20)}),
        ({"TRIAL:ACTUAL_START_FIELD": [1, 0], "TRIAL:ACTUAL_END_FIELD": [900, 0]}, {}),
        ({"ANALOG:RATE": None}, {"analog_count": 6}),
        ({"ANALOG:RATE": 1000.0}, {"analog_count": 6}),
        ({"ANALOG:USED": 8}, {}),
        ({}, {"analog_count": 6, "header_analog_count": 0}),
        ({"POINT:SCALE": -0.1, "POINT:RATE": None}, {}),
        ({"POINT:UNITS": ["mm"] * 3}, {}),
        ({"POINT:UNITS": "Millimeters"}, {}),
        ({"POINT:UNITS": None}, {}),
    ],
)
def test_contradictory_metadata_gives_the_same_markers(read_markers, parameters, fields):
    motion = read_markers(make_markers(), NAMES, parameters, **fields)
    assert_allclose(motion.positions(), make_markers() / 1000)


@pytest.mark.parametrize(
    "parameters", [{"POINT:LONG_FRAMES": 70_001.0}, {}, {"POINT:FRAMES": 70_001 - 2**16}]
)
def test_frame_count_may_exceed_16_bits(read_markers, parameters):
    assert len(read_markers(make_markers(70_001), NAMES, parameters)) == 70_001


@pytest.mark.parametrize("units", ["m", "mete", ""])
def test_position_heading_and_units_are_ignored(read_markers, units):
    rotations = Rotation.from_euler("z", np.linspace(1, 5, 40)[:, None]).as_matrix()
    points = (make_markers() @ rotations + np.arange(40)[:, None, None] * [30, 10, 0]) / 1000
    motion = read_markers(points, [f"Ann:{name}" for name in NAMES], {"POINT:UNITS": units})
    assert_allclose(motion.points, centre_markers(make_markers()), atol=1e-6)


@pytest.mark.parametrize(
    ("names", "joints"),
    [
        (["Ann:HEAD", "Ann:LASI", "Ann:RASI", "Bob:LASI", "Bob:RASI", "Box:TOP"], "Ann:*"),
        (["head", "hip_l", "hip_r", "toe_l", "toe_r", "torso"], None),
        ([f"M{index}" for index in range(6)], None),
    ],
)
def test_heading_is_removed_under_any_naming(read_markers, names, joints):
    rotated = make_gait() @ Rotation.from_euler("z", 2).as_matrix()
    if joints:
        rotated[:, 3:] = make_gait()[:, 3:]
    motion = read_markers(rotated, names, options={"joints": joints})
    assert_allclose(motion, centre_markers(make_gait()[:, : motion.dim // 3]), atol=1e-6)


@pytest.mark.parametrize(
    ("screen_axis", "matrix"),
    [
        ("-Z", np.eye(3)),
        ("-Z", np.diag([1, -1, -1])),
        ("+Y", np.eye(3)),
        ("+Y", np.eye(3)[[1, 2, 0]]),
        (None, np.eye(3)[[1, 2, 0]]),
    ],
)
def test_up_axis_points_from_the_feet_to_the_head(read_markers, screen_axis, matrix):
    motion = read_markers(make_gait() @ matrix.T, GAIT_NAMES, {"POINT:Y_SCREEN": screen_axis})
    assert_allclose(motion.recording.up, matrix[:, 2])


def test_only_measured_markers_are_kept(read_markers):
    extra_names = [
        "Zero",
        "*4",
        "",
        "Knee",
        "Hip",
        "Own",
        "LHipPower",
        "PELO",
        "PELA",
        "PELL",
        "PELP",
    ]
    extra_points = np.ones((40, len(extra_names), 3))
    extra_points[:, 0] = 0
    parameters = {
        "POINT:ANGLES": ["Knee"],
        "POINT:MODELED_MARKERS": ["Hip"],
        "POINT:TYPE_GROUPS": ["CUSTOM"],
        "POINT:CUSTOM": ["Own"],
    }
    points = np.concatenate([make_markers(), extra_points], axis=1)
    assert read_markers(points, NAMES + extra_names, parameters).position_names == NAMES


def test_labels_continue_beyond_255(read_markers):
    names = [f"M{index:03}" for index in range(300)]
    assert read_markers(np.ones((2, 300, 3)), names).joints == tuple(names)


@pytest.mark.parametrize("missing", [np.nan, 0])
def test_only_short_gaps_are_interpolated(read_markers, missing):
    points = make_markers()
    points[10:25, 0] = missing
    with pytest.raises(ValueError, match="'HEAD' is missing from frame 10 to 24"):
        read_markers(points)
    motion = read_markers(points, options={"longest_gap": 0.15})
    assert_allclose(motion, centre_markers(make_markers()), atol=1e-6)
    assert read_markers(points, options={"joints": "?ASI"}).dim == 6


def test_gait_trial_is_trimmed_to_the_frames_with_every_marker(read_markers):
    points = make_gait()
    points[:30] = points[:45, 3] = points[170:, 1] = points[190:] = points[80:85, 0] = np.nan
    motion = read_markers(points, GAIT_NAMES)
    assert_allclose(motion.positions(), make_gait()[45:170] / 1000, atol=1e-6)
    assert_allclose(motion.t, np.arange(125) / 100)


@pytest.mark.parametrize("gap", [np.s_[10:], np.s_[:130], np.s_[80:120]])
def test_marker_with_a_long_gap_is_left_out_unless_requested(read_markers, gap):
    points = make_gait()
    points[gap, 5] = np.nan
    with pytest.warns(UserWarning, match="left out the markers TORSO"):
        motion = read_markers(points, GAIT_NAMES)
    assert_allclose(motion, centre_markers(make_gait()[:, :5]), atol=1e-6)
    with pytest.raises(ValueError, match="'TORSO' is missing"):
        read_markers(points, GAIT_NAMES, options={"joints": GAIT_NAMES})


def test_trials_read_together_share_their_markers(tmp_path):
    paths = [tmp_path / "a.c3d", tmp_path / "b.c3d"]
    for path, absent_index in zip(paths, (4, 5), strict=True):
        points = make_gait()
        points[:, absent_index] = np.nan
        write_c3d(path, points, GAIT_NAMES)
    with pytest.raises(ValueError, match="differ in their joints"):
        ec.distance(*pickle.loads(pickle.dumps(list(map(read_motion, paths)))))
    with pytest.warns(UserWarning, match="TOER, TORSO, which some trials lack"):
        first, second = ec.read(tmp_path)
    assert first.joints == tuple(GAIT_NAMES[:4])
    assert_allclose(first, second)


@pytest.mark.parametrize("byte_count", [0, 300, 700, -900])
def test_truncated_file_is_rejected(tmp_path, byte_count):
    path = write_c3d(tmp_path / "truncated.c3d", make_markers(), NAMES)
    path.write_bytes(path.read_bytes()[:byte_count])
    with pytest.raises(ValueError, match=r"truncated\.c3d: "):
        read_motion(path)


@settings(max_examples=150)
@given(st.dictionaries(st.integers(0, 24) | st.integers(512, 720), st.integers(0, 255), max_size=4))
def test_corrupt_metadata_is_read_or_rejected(tmp_path, replacements):
    path = write_c3d(tmp_path / "corrupt.c3d", make_markers(), NAMES)
    content = np.fromfile(path, np.uint8)
    content[list(replacements)] = list(replacements.values())
    content.tofile(path)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            assert np.isfinite(read_motion(path).points).all()
    except ValueError as error:
        assert "corrupt" in str(error)


def test_the_mean_of_marker_trials_is_a_motion(read_markers):
    trials = [read_markers(scale * make_markers(count)) for scale, count in [(1, 40), (1.2, 30)]]
    mean = ec.mean(trials).curve
    assert mean.joints == trials[0].joints
    assert_allclose(mean._replace_recording(mean.recording), mean, atol=1e-9)
