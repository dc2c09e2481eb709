"""Motions as curves: invariances, geodesics, retiming, blending, writing and plotting."""

import pickle
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pybvh
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import elasticurve as ec
from elasticurve.motion import blend, read_motion, retime, write_bvh
from elasticurve.plot._poses import poses
from motion_files import read_sample_motion

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "motion_takes.py"))
REPRESENTATIONS = ["angles", "rotations", "positions"]
make_gait = EXAMPLE["make_gait"]


@pytest.fixture
def read_channels(tmp_path):
    """Reads rows of channels, with ZXY angles, from a file that has them in ``order``."""

    def write_and_read(rows, representation="angles", order="ZXY", **options):
        if order != "ZXY":
            rotations = Rotation.from_euler("ZXY", rows[:, 3:].reshape(-1, 3), degrees=True)
            rows = np.c_[
                rows[:, :3], rotations.as_euler(order, degrees=True).reshape(len(rows), -1)
            ]
        channels = " ".join(f"{axis}rotation" for axis in order)
        header = EXAMPLE["format_hierarchy"]().replace(EXAMPLE["ROTATION_CHANNELS"], channels)
        header += f"MOTION\nFrames: {len(rows)}\nFrame Time: 0.04"
        np.savetxt(tmp_path / "motion.bvh", rows, header=header, comments="")
        return read_motion(tmp_path / "motion.bvh", representation, **options)

    return write_and_read


def make_random_channels(seed, frames=20):
    """A random walk in every channel."""
    return np.random.default_rng(seed).normal(0, 6, (frames, 42)).cumsum(axis=0)


def rotate_root(rows, degrees, axis="y"):
    rotation = Rotation.from_euler(axis, np.broadcast_to(degrees, len(rows))[:, None], degrees=True)
    root = (rotation * Rotation.from_euler("ZXY", rows[:, 3:6], degrees=True)).as_euler("ZXY", True)
    return np.c_[rotation.apply(rows[:, :3]) + np.array([5, 0, 7]), root, rows[:, 6:]]


def get_joint_positions(motion):
    return motion.positions()[:, [not name.endswith(".tip") for name in motion.position_names]]


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_positions_agree_with_pybvh(read_channels, tmp_path, order):
    motion = read_channels(8 * make_random_channels(0), order=order)
    reference = pybvh.read_bvh_file(tmp_path / "motion.bvh", world_up="+y").joint_positions()
    assert_allclose(get_joint_positions(motion), reference, atol=1e-9)


@pytest.mark.parametrize("representation", REPRESENTATIONS)
@settings(max_examples=10)
@given(seed=st.integers(0, 1000), degrees=st.floats(-180, 180), up=st.sampled_from("yz"))
def test_position_and_heading_are_ignored(read_channels, representation, seed, degrees, up):
    original = read_channels(make_random_channels(seed), representation, up=up)
    transformed = read_channels(
        rotate_root(make_random_channels(seed), degrees, up), representation, up=up
    )
    assert_allclose(transformed.points, original.points, atol=1e-9)


@pytest.mark.parametrize("representation", ["angles", "rotations"])
def test_somersault_is_smooth_under_changing_heading(read_channels, representation):
    rows = np.zeros((121, 42))
    rows[:, 3], rows[:, 4] = 2, np.linspace(0, 360, 121)
    root = read_channels(rotate_root(rows, np.linspace(0, 200, 121)), representation, joints="Hips")
    assert_allclose(np.linalg.norm(np.diff(root.points, axis=0), axis=1), np.radians(3), rtol=0.01)


def test_rotations_have_the_lie_group_transform(read_channels):
    rows = make_random_channels(1)
    knee = read_channels(rows, "rotations", joints="LeftKnee")
    rotations = Rotation.from_euler("ZXY", rows[:, 15:18], degrees=True)
    velocity = (rotations[1:] * rotations[:-1].inv()).as_rotvec() / 0.04
    assert_allclose(ec.srvt(knee), velocity / np.linalg.norm(velocity, axis=1)[:, None] ** 0.5)
    assert_allclose(knee.rotations()[:, 0], rotations.as_matrix(), atol=1e-12)
    assert (
        ec.distance(read_channels(rows, "rotations"), read_channels(rows, "rotations", "YZX"))
        < 1e-6
    )


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_nearest_motion_has_the_same_gait(tmp_path, representation):
    EXAMPLE["write_takes"](tmp_path)
    matrix = ec.pairwise([read_motion(path, representation) for path in sorted(tmp_path.iterdir())])
    assert np.argsort(matrix)[:, 1].tolist() == [1, 0, 3, 2]


@pytest.mark.parametrize("representation", ["angles", "rotations"])
@settings(max_examples=5)
@given(seed=st.integers(0, 1000))
def test_the_poses_of_a_geodesic_lie_on_it(read_channels, representation, seed):
    limbs = ["Left*", "Right*"]
    a, b = (
        read_channels(make_random_channels(seed + k, 12 + k), representation, joints=limbs)
        for k in (0, 3)
    )
    total_distance = ec.distance(a, b)
    for fraction, step in zip([0, 0.25, 0.5, 0.75, 1], ec.geodesic(a, b, 5), strict=True):
        from_poses = step._replace_recording(step.recording)
        assert ec.distance(a, from_poses) == pytest.approx(fraction * total_distance, abs=1e-6)
        assert ec.distance(from_poses, b) == pytest.approx(
            (1 - fraction) * total_distance, abs=1e-6
        )


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_the_mean_of_motions_is_a_motion(read_channels, representation, tmp_path):
    motions = [
        read_channels(make_random_channels(k, 8 + k), representation, joints=["Left*", "Right*"])
        for k in range(3)
    ]
    mean = ec.mean(motions, weights=[1, 2, 1]).curve
    assert type(mean) is type(motions[0]) and mean.columns == motions[0].columns
    expected = ec.mean([ec.Curve(motion.points, motion.t) for motion in motions], weights=[1, 2, 1])
    np.testing.assert_array_equal(mean.points, expected.curve.points)
    if representation != "positions":
        assert ec.distance(mean, mean._replace_recording(mean.recording)) < 1e-5
    write_bvh(mean, tmp_path / "mean.bvh")
    assert read_motion(tmp_path / "mean.bvh").t[-1] == pytest.approx(mean.t[-1], abs=1e-3)
    single = ec.mean(motions, weights=[0, 1, 0]).curve
    assert_allclose(single.positions(), motions[1].positions(), atol=1e-6)
    assert type(ec.mean(motions[:2], ignore="direction").curve) is ec.Curve


def test_geodesic_without_skeleton_poses_returns_curves(read_channels):
    a, b = read_channels(make_random_channels(0)), read_channels(make_random_channels(1))
    assert type(ec.geodesic(a, b, 3, ignore="rotation")[1]) is ec.Curve
    assert type(ec.geodesic(a, b.points, 3)[1]) is ec.Curve
    a, b = (
        read_channels(make_random_channels(0), "positions"),
        read_channels(make_random_channels(1), "positions"),
    )
    assert type(ec.geodesic(a, b, 3)[1]) is ec.Curve


@pytest.mark.parametrize("representation", ["angles", "rotations"])
@pytest.mark.parametrize("joints", [None, "*Knee"])
def test_blends_end_at_their_inputs(read_channels, representation, joints):
    a = read_channels(make_random_channels(2, 20), representation, joints=joints)
    b = read_channels(rotate_root(make_random_channels(3, 30), 140), representation, joints=joints)
    for fraction, end in enumerate([a, b]):
        assert_allclose(blend(a, b, fraction).positions(), end.positions(), atol=1e-4)
    blended = blend(a, b)
    assert_allclose(blended.t, 0.04 * np.arange(25), atol=1e-6)
    assert blended.columns == a.columns


def test_opposite_walks_blend_into_a_walk(read_channels):
    rows = make_gait(30, 0, 0)
    blended = blend(read_channels(rows), read_channels(rotate_root(rows, 180)))
    assert_allclose(blended.points, read_channels(rows).points, atol=1e-6)
    hips = blended.positions()[:, 0]
    assert np.linalg.norm(hips[-1] - hips[0]) == pytest.approx(rows[-1, 2])


def test_blend_interpolates_along_the_shorter_arc(read_channels):
    rows = make_gait(10, 0, 0)
    a, b = (read_channels(rows + degrees * np.eye(42)[8]) for degrees in (179, -179))
    assert_allclose(np.cos(blend(a, b).points[:, a.columns.index("Spine.ry")]), -1)


@pytest.mark.parametrize("representation", REPRESENTATIONS)
def test_retiming_inverts_a_time_warp(read_channels, representation):
    even, uneven = (
        read_channels(make_gait(n, 0, u), representation) for n, u in [(60, 0), (90, 0.2)]
    )
    for penalty, centimetres in [(0, 3), (None, 9)]:
        result = retime(uneven, to=even, penalty=penalty)
        assert_allclose(result.t, even.t)
        assert_allclose(result.positions(), even.positions(), atol=centimetres)
    unwarped = retime(uneven, to=even, method="none")
    assert np.abs(unwarped.positions() - even.positions()).max() > 100


@pytest.mark.parametrize(
    "compare",
    [
        ec.distance,
        lambda a, b: ec.align(a, b).distance,
        lambda a, b: ec.gradient(a, b)[0],
        lambda a, b: ec.pairwise([a.points, a, b])[1, 2],
        lambda a, b: ec.pairwise([a], [b], executor=ThreadPoolExecutor(1))[0, 0],
        lambda a, b: ec.nearest([a], [b])[0][0, 0],
        lambda a, b: ec.align_pairs([a], [b])[0].distance,
        # The mean of two curves is the midpoint of their geodesic.
        lambda a, b: 2 * ec.mean([a, b]).variance ** 0.5,
    ],
)
def test_every_comparison_rejects_mismatched_motions(read_channels, compare):
    a = read_channels(make_random_channels(0)[:8], joints=["LeftKnee", "Spine"])
    b = read_channels(make_random_channels(1)[:8], joints=["Spine", "RightKnee"])
    with pytest.raises(ValueError, match="differ in their joints"):
        compare(a, b)
    with pytest.raises(ValueError, match="read as angles"):
        compare(a, read_channels(make_random_channels(1)[:8], "rotations", joints=a.joints))
    assert compare(a, b.points) == pytest.approx(ec.distance(a.points, b.points), rel=1e-3)


def test_blend_rejects_incompatible_motions(read_channels):
    rows = make_random_channels(0)
    a = read_channels(rows, joints=["LeftKnee", "Spine"])
    for other, message in [
        (read_channels(rows), "differ in their joints"),
        (read_channels(rows, joints=["Spine", "LeftKnee"]), "their order"),
        (read_channels(rows, joints=["RightKnee", "Spine"]), "same joints"),
        (read_channels(rows, "rotations", joints=a.joints), "read as angles"),
        (
            read_channels(rows, order="XYZ", joints=a.joints),
            "Euler order 'zxy' in the first motion but 'xyz'",
        ),
        (read_channels(rows, joints=a.joints, up="z"), "same up axis"),
        (a.points, "must be a Motion"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            blend(a, other)
    with pytest.raises(ValueError, match=r"share must be in \[0, 1\], got 1\.5"):
        blend(a, a, 1.5)
    with pytest.raises(ValueError, match="stretch"):
        blend(read_channels(rows, "positions"), read_channels(rows, "positions"))


def test_written_files_open_in_pybvh(read_channels, tmp_path):
    a, b = (
        read_channels(make_random_channels(0), "rotations"),
        read_channels(make_random_channels(1, 25), "rotations", "XYZ"),
    )
    for motion in (blend(a, b, 0.3), retime(a, b), read_sample_motion(tmp_path, "a.amc")):
        write_bvh(motion, tmp_path / "out.bvh")
        reference = pybvh.read_bvh_file(tmp_path / "out.bvh", world_up="+y")
        assert_allclose(reference.joint_positions(), get_joint_positions(motion), atol=1e-4)
        assert reference.frame_time == pytest.approx(motion.t[1], rel=1e-3)


def test_write_bvh_preserves_unusual_rigs(tmp_path):
    motion = read_sample_motion(tmp_path, "a.bvh")
    write_bvh(motion, tmp_path / "out.bvh")
    reloaded = read_motion(tmp_path / "out.bvh")
    assert reloaded.joints[-3:] == ("rig:Hips", "Left_Leg", "Toe_End")
    assert_allclose(reloaded.positions(), motion.positions(), atol=1e-5)


def test_plotted_poses_do_not_overlap_and_names_are_literal(read_channels):
    motion = read_channels(make_gait(30, 0, 0))
    motion.name = r"$\not math$"
    ax = poses([motion, motion], 4, ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    assert [label.get_text() for label in ax.get_yticklabels()] == [motion.name] * 2
    upper, lower = (np.reshape(row.get_segments(), (4, -1, 2)) for row in ax.collections)
    assert upper.shape[1] == 2 * len(motion.bones)
    assert np.all(upper[:-1, :, 0].max(axis=1) < upper[1:, :, 0].min(axis=1))
    assert lower[..., 1].max() < upper[..., 1].min()
    assert np.ptp(upper[0, :, 1]) == pytest.approx(np.ptp(motion.positions()[0, :, 1]))


def test_z_up_skeleton_is_detected(tmp_path):
    def read(heading, pitch=0, head="0 0 2"):
        (tmp_path / "motion.bvh").write_text(
            "HIERARCHY\nROOT hips {\nOFFSET 0 0 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
            f"JOINT neck {{\nOFFSET {head}\nCHANNELS 1 Xrotation\n"
            "End Site {\nOFFSET 0 0.3 0.3\n}\n}\n}\n"
            f"MOTION\nFrames: 2\nFrame Time: 0.1\n"
            f"{heading} {pitch} 0 0\n{heading + 30} {pitch} 9 20\n"
        )
        return read_motion(tmp_path / "motion.bvh", "positions" if pitch else None)

    assert_allclose(read(0).recording.up, [0, 0, 1])
    assert_allclose(read(0), read(70), atol=1e-12)
    lying_down = read(0, pitch=90, head="0 2 0")
    assert_allclose(lying_down.recording.up, [0, 1, 0])


def test_default_representation_is_smooth_at_gimbal_lock(read_channels):
    rotations = Rotation.from_rotvec(np.outer(np.arange(70, 110, 2.4), [1, 0.01, 0]), degrees=True)
    rows = np.zeros((len(rotations), 42))
    rows[:, 15:18] = rotations.as_euler("ZXY", degrees=True)
    for representation, is_smooth in ((None, True), ("angles", False)):
        steps = np.linalg.norm(np.diff(read_channels(rows, representation), axis=0), axis=1)
        assert np.allclose(np.degrees(steps), 2.4, atol=0.01) == is_smooth


def test_prepended_rest_pose_is_dropped_by_default(read_channels):
    rows = make_gait(40, 0, 0)
    rows[:, 6] += 120
    with_rest_pose = np.r_[np.zeros((1, 42)), rows]
    assert_allclose(read_channels(with_rest_pose), read_channels(rows))
    assert len(read_channels(with_rest_pose, frames=slice(None))) == 41


@pytest.mark.parametrize("options", [{"points": 6}, {"closed": True}])
def test_derived_curves_keep_the_joint_check(read_channels, tmp_path, options):
    motion = read_channels(make_random_channels(0), None, joints=["LeftKnee", "Spine"])
    (derived,) = ec.read(tmp_path / "motion.bvh", joints=motion.joints[::-1], **options)
    resampled = ec.resample(motion, 6, closed=derived.closed)
    with pytest.raises(ValueError, match="their order"):
        ec.distance(resampled, pickle.loads(pickle.dumps(derived)))


@pytest.mark.parametrize(("travel_axis", "up_axis"), [(2, 1), (1, 2)])
def test_direction_of_travel_is_not_up(tmp_path, travel_axis, up_axis):
    """A quadruped that is long along z, or a body that its root's rotation makes upright."""
    offset, pitch = ("0 0 2", 0) if travel_axis == 2 else ("0 2 0", 90)
    travel = " ".join(map(str, 9 * np.eye(3)[travel_axis]))
    (tmp_path / "a.bvh").write_text(
        "HIERARCHY\nROOT hips {\nOFFSET 0 0 0\nCHANNELS 4 Xposition Yposition Zposition Xrotation\n"
        f"End Site {{\nOFFSET {offset}\n}}\n}}\nMOTION\nFrames: 2\nFrame Time: 1\n"
        f"0 0 0 {pitch}\n{travel} {pitch}\n"
    )
    assert_allclose(read_motion(tmp_path / "a.bvh").recording.up, np.eye(3)[up_axis])
