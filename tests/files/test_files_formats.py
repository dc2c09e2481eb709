"""TPS, HURDAT2 and NumPy files, and corrupt input to every parser."""

import io
import re
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec

TPS = (
    "LM=2\n1 2\n3 4\nCURVES=1\nPOINTS=2\n0 0\n-1 2.5\nOUTLINES=1\nPOINTS=3\n0 0\n1 0\n0 1\n"
    "IMAGE=scans\\leaf.jpg\nID=oak 7\nSCALE=2\n"
)
HURDAT = (
    "EP072014,  GENEVIEVE,  3,\n"
    "19700102, 0000,  , TD,  0.0N, 179.0W,  25, 1007,\n"
    "19700102, 0600, L, HU,  0.0N, 179.0E,  70, -999,\n"
    "19700102, 1200,  , TS, 30.0S,  90.0E,  40, 1000,\n"
)


@pytest.fixture
def read_content(tmp_path):
    def save_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ec.read(tmp_path / name, **options)

    return save_and_read


def serialize_arrays(save, *arrays, **named_arrays):
    file = io.BytesIO()
    save(file, *arrays, **named_arrays)
    return file.getvalue()


@pytest.mark.parametrize("text", [TPS, TPS.lower(), TPS.replace(".", ",").replace("\n", " \r\n\n")])
def test_tps_curves_are_open_and_outlines_closed(read_content, text):
    curve, outline = read_content("a.TPS", text)
    assert [(c.name, c.closed) for c in (curve, outline)] == [("oak 7/1", False), ("oak 7/2", True)]
    assert curve.points.tolist() == [[0, 0], [-2, 5]]


def test_tps_part_selects_a_curve(read_content):
    assert [(c.name, len(c)) for c in read_content("a.tps", TPS, part=2)] == [("oak 7", 3)]
    assert read_content("a.tps", TPS, part="landmarks")[0].points.tolist() == [[2, 4], [6, 8]]
    assert read_content("a.tps", TPS.replace("ID=oak 7\n", ""), part=1)[0].name == "leaf"


def test_tps_landmarks_in_space_with_an_empty_scale(read_content):
    (curve,) = read_content("a.tps", "LM3=2\n-1 -1 -1\n1,500 2 3\nSCALE=\n")
    assert curve.points.tolist() == [[-1, -1, -1], [1.5, 2, 3]]


@pytest.mark.parametrize(
    ("extra_text", "message", "expected_x"),
    [
        (TPS.replace("SCALE=2\n", ""), "line 16: .* no specimen is scaled", -1),
        ("LM=1\n0 0\nSCALE=1\n", "line 16: skipped 1 specimens", -2),
        (TPS.replace("LM=2", "LM=1"), "line 18: skipped 1 rows", -2),
    ],
)
def test_tps_warns_about_skipped_data(read_content, extra_text, message, expected_x):
    with pytest.warns(UserWarning, match=message):
        assert read_content("a.tps", TPS + extra_text)[0].points[1, 0] == expected_x


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TPS.replace("POINTS=3", "POINTS=99999999999"), "line 9: 99999999999 points .* 3 rows"),
        (TPS.replace("CURVES=1", "CURVES=3"), "line 4: 2 of these 3 curves are missing"),
        (TPS.replace("-1 2.5", "-1"), "line 7: expected 2 coordinates"),
        (TPS.replace("SCALE=2", "SCALE=0"), "line 15: the scale must be above 0"),
        (HURDAT.replace("  3,", "  4,"), "line 1: EP072014 declares '4' fixes, but 3"),
        (HURDAT.replace(" 0.0N", "95.0N"), "line 2: skipped 2 fixes"),
        (HURDAT + HURDAT.partition("\n")[2], "line 1: EP072014 declares '3' fixes, but 6"),
        ("LM=2\n-1 -1\n3 4\n", "line 2: no curve has 2 points"),
    ],
)
def test_parse_errors_give_the_line_number(read_content, text, message):
    with pytest.raises(ValueError, match=message):
        read_content("a.tps" if text.startswith("LM") else "a.txt", text)


@pytest.mark.parametrize("text", [HURDAT, HURDAT.replace(",", ";").replace(" 0600", "600")])
def test_storm_track_is_continuous_across_the_date_line(read_content, text):
    (track,) = read_content("storms.txt", text)
    assert (track.name, track.label) == ("EP072014 GENEVIEVE", "hurricane")
    assert track.t.tolist() == [1, 1.25, 1.5]
    assert track.points[0] @ track.points[1] == pytest.approx(np.cos(np.radians(2)))
    assert track.points[2] == pytest.approx([0, 0.75**0.5, -0.5])


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.0N, 179.0E", "0.0N  179.0E"), ("HU,  0.0N", "HU 0.0N"), ("GENEVIEVE,", "GENEVIEVE")],
)
def test_storm_row_may_lack_a_delimiter(read_content, old, new):
    (track,) = read_content("a.txt", HURDAT.replace(old, new))
    assert (track.name, track.label) == ("EP072014 GENEVIEVE", "hurricane")
    assert np.array_equal(track, read_content("a.txt", HURDAT)[0])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.0N, 179.0E", "0.03, 179.0E"),
        ("0.0N, 179.0E", "95.0N, 179.0E"),
        ("19700102, 0600", "19700102, 0000"),
        ("19700102, 0600", "19700132, 0600"),
        ("19700102, 0600", "1970012, 0600"),
        ("19700102, 0600", "#VALUE!, 0600"),
        ("19700102, 0600", "19600102, 0600"),
    ],
)
def test_malformed_fix_costs_only_its_row(read_content, old, new):
    with pytest.warns(UserWarning, match="line 3: skipped 1 fixes"):
        tracks = read_content("a.txt", HURDAT.replace(old, new) + HURDAT)
    assert [track.t.tolist() for track in tracks] == [[1, 1.5], [1, 1.25, 1.5]]


def test_fix_with_a_late_date_does_not_hide_the_following_ones(read_content):
    with pytest.warns(UserWarning, match="line 2: skipped 1 fixes"):
        (track,) = read_content("a.txt", HURDAT.replace("19700102, 0000", "19790102, 0000"))
    assert track.t.tolist() == [1.25, 1.5]


def test_mistyped_storm_id_starts_a_storm(read_content):
    tracks = read_content("a.txt", HURDAT + HURDAT.replace("EP072014", "EP72014"))
    assert [len(track) for track in tracks] == [3, 3]


def test_tps_files_are_read_in_one_unit(read_content, tmp_path):
    read_content("a.tps", TPS)
    read_content("b.tps", TPS.replace("SCALE=2\n", ""))
    with pytest.warns(UserWarning, match=r"b\.tps, line 1: .* no specimen is scaled"):
        curves = ec.read(tmp_path, part=1)
    assert [curve.points[1].tolist() for curve in curves] == [[-1, 2.5]] * 2


@pytest.mark.parametrize("row", ["-1 -1", "-1,00000 -1,00000", "NA NA"])
def test_tps_missing_landmark_is_left_out(read_content, row):
    with pytest.warns(UserWarning, match="line 3: left out 1 missing points"):
        (curve,) = read_content("a.tps", f"LM=3\n100 200\n{row}\n-5 30\nSCALE=2\n")
    assert curve.points.tolist() == [[200, 400], [-10, 60]]


def test_tps_aligned_coordinates_may_be_minus_one(read_content):
    assert len(read_content("a.tps", "LM=3\n-1 -1\n1 -1\n0 1\n")[0]) == 3


def test_storm_with_one_fix_is_skipped(read_content):
    with pytest.warns(UserWarning, match="AL021851"):
        tracks = read_content(
            "a.txt", HURDAT + "AL021851, UNNAMED, 1,\n18510705, 1200, , HU, 22N, 97W\n"
        )
    assert len(tracks) == 1


COLLECTION = {
    "points": np.arange(6, dtype=np.float32)[:, None],
    "offsets": [0, 3, 6],
    "names": ["a", "b"],
    "labels": ["boy", "girl"],
    "t": [1, 2, 4],
}


def test_a_collection_keeps_names_labels_and_times(read_content):
    _, last = read_content("a.npz", serialize_arrays(np.savez, **COLLECTION))
    assert (last.name, last.label) == ("b", "girl")
    assert (last.t.tolist(), last.points.tolist()) == ([1, 2, 4], [3, 4, 5])


@pytest.mark.parametrize(
    ("shape", "options", "expected_shapes"),
    [
        ((5,), {}, [(5,)]),
        ((5, 2), {}, [(5, 2)]),
        ((2, 5, 3), {}, [(5, 3)] * 2),
        ((2, 6), {"layout": "wide"}, [(6,)] * 2),
        ((2, 6), {"layout": "ucr"}, [(5,)] * 2),
        ((2, 6), {"layout": "columns"}, [(2,)] * 6),
        ((2, 6), {"dim": 2}, [(3, 2)] * 2),
    ],
)
def test_array_shapes(read_content, shape, options, expected_shapes):
    curves = read_content("a.npy", serialize_arrays(np.save, np.ones(shape)), **options)
    assert [curve.points.shape for curve in curves] == expected_shapes


def test_each_array_of_an_archive_is_a_curve(read_content):
    curves = read_content("a.npz", serialize_arrays(np.savez, oak=np.eye(3), ash=np.ones((4, 3))))
    assert [(curve.name, len(curve)) for curve in curves] == [("oak", 3), ("ash", 4)]


OVERSIZED_HEADER = {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.npy", serialize_arrays(np.save, np.array([[1], None], object)), "pickled"),
        ("a.npy", serialize_arrays(np.save, np.ones((5, 9))), "layout="),
        ("a.npy", serialize_arrays(np.save, [1, np.nan]), "sample 1"),
        (
            "a.npy",
            serialize_arrays(np.lib.format.write_array_header_1_0, OVERSIZED_HEADER),
            "header declares",
        ),
        ("a.npz", serialize_arrays(np.savez, **COLLECTION | {"offsets": [0, 7, 6]}), "offsets"),
        ("a.npz", serialize_arrays(np.savez, **COLLECTION | {"names": ["a"]}), "names has shape"),
    ],
    ids=["pickle", "ambiguous", "nan", "huge", "offsets", "names"],
)
def test_invalid_arrays_are_rejected(read_content, name, content, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_content(name, content)


SAMPLES = {
    "a.tps": (TPS + TPS).encode(),
    "storms.txt": (HURDAT + HURDAT).encode(),
    "long.csv": b"Title\nid;date;x;y\na;13.1.2020;1,5;2\na;14.1.2020;3;4\na;15.1.2020;5;6\n",
    "wide.csv": b'name,x1,y1,x2,y2\n"a",1,2,3,4\nb,5,6.5,7,8\n',
    "times.csv": b"name,1,2,3,4\na,1,2,3,4\nb,5,6.5,7,8\n",
    "a_TEST.tsv": b"1\t2\t3\t4.5\n2\t5\t6\tNaN\n",
    "a.npy": serialize_arrays(np.save, np.eye(3)),
    "a.npz": serialize_arrays(np.savez_compressed, **COLLECTION),
}
INSERTIONS = st.binary(max_size=4) | st.sampled_from(
    [b"\n", b",", b";", b'"', b"=", b"-", b" ", b"nan", b"1e149", b"9" * 30, "²".encode()]
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), INSERTIONS), max_size=3)


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=EDITS, kept_fraction=st.just(1.0) | st.floats(0, 1))
def test_corrupt_file_parses_or_reports_the_location(read_content, name, edits, kept_fraction):
    content = bytearray(SAMPLES[name])
    for position, removed_count, inserted in edits:
        start = int(position * len(content))
        content[start : start + removed_count] = inserted
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            curves = read_content(name, content[: int(kept_fraction * len(content))])
    except ValueError as error:
        assert re.search(name + (": " if ".np" in name else r", line \d+"), str(error))
    else:
        assert curves and all(np.isfinite(curve.points).all() for curve in curves)
