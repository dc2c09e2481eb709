"""Which rows form a curve, and which columns are its samples."""

import numpy as np
import pandas as pd
import pytest

import elasticurve as ec

ANGLES = np.linspace(0, 2 * np.pi, 40, endpoint=False)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
ARC = np.c_[ANGLES**2 / 9, np.sin(ANGLES / 2)]
NOISE = np.random.default_rng(0).normal(size=(40, 1))


def format_rows(points, prefix=""):
    return "".join(prefix + ",".join(map(repr, row)) + "\n" for row in np.asarray(points).tolist())


def map_points(curves):
    return {curve.name: curve.points.tolist() for curve in curves}


@pytest.mark.parametrize(
    "heading",
    ["week", "Visit", "wavelength_nm", "Wavenumber (cm-1)", "m/z", "elapsed time", "trial"],
)
def test_argument_column_is_not_a_coordinate(read_table, heading):
    curves = read_table(f"subject,{heading},weight\na,1,3\na,2,4\na,6,7\nb,1,5\nb,2,2\nb,6,8\n")
    assert map_points(curves) == {"a": [3, 4, 7], "b": [5, 2, 8]}
    assert heading == "trial" or curves[0].t.tolist() == [1, 2, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t,frequency\n0,1\n1,2\n2,4\n", {"data": [1, 2, 4]}),
        ("hr,bp\n70,1\n60,2\n80,3\n", {"data": [[70, 1], [60, 2], [80, 3]]}),
        ("t,rep\n1,5\n2,5\n3,8\n4,8\n", {"data": [5, 5, 8, 8]}),
        ("day,h\n1,1\n14,3\n28,4\n7,2\n", {"data": [1, 2, 3, 4]}),
        ("Wavenumber,T\n3,5\n2,9\n1,7\n", {"data": [7, 9, 5]}),
        ("cm-1,%T\n3,5\n2,9\n1,7\n", {"data": [7, 9, 5]}),
        ("id,t,u,v,score\na,0,1,2,0.9\na,1,3,4,0.8\n", {"a": [[1, 2], [3, 4]]}),
        ("child,1,2,4\nAda,76,88,99\nBo,74,86,98\n", {"Ada": [76, 88, 99], "Bo": [74, 86, 98]}),
        ("id,mass,Jan,Feb,March\na,20,1,2,3\nb,21,3,2,1\n", {"a": [1, 2, 3], "b": [3, 2, 1]}),
        ("id,p,q,r,Gesamt\na,1,2,3,6\nb,3,2,2,7\n", {"a": [1, 2, 3], "b": [3, 2, 2]}),
        ("id,2000,2001,2002,Total 2000-02\na,1,2,3,6\n", {"a": [1, 2, 3]}),
        ("t,total\n0,1\n1,2\n", {"data": [1, 2]}),
        ("t,h,likelihood\n0,1,0.9\n1,2,0.8\n", {"data": [1, 2]}),
        ("x,y,month\n0,1,12\n1,2,1\n2,2,12\n", {"data": [[0, 1], [1, 2], [2, 2]]}),
        ("id,age,week,h\na,30,2,1\na,30,1,2\nb,41,1,3\nb,41,2,4\n", {"a": [2, 1], "b": [3, 4]}),
        (
            "id,t,arm,h\na,1,0,1\na,2,0,2\na,3,0,1\nb,1,1,3\nb,2,1,4\nb,3,1,1\n",
            {"a": [1, 2, 1], "b": [3, 4, 1]},
        ),
        ("id,h\n01,1\n01,2\n1,3\n1,4\n", {"01": [1, 2], "1": [3, 4]}),
        ("id,h\nNA,1\nNA,2\nmean,3\nmean,4\n", {"NA": [1, 2], "mean": [3, 4]}),
        ("id,rep,h\na,1,1\na,1,2\na,2,3\na,2,4\n", {"a/1": [1, 2], "a/2": [3, 4]}),
        ("trial,t,h\n1,0,1\n2,0,3\n1,1,2\n2,1,4\n", {"1": [1, 2], "2": [3, 4]}),
        (
            "species,id,t,h\noak,1,0,1\noak,1,1,2\nelm,1,0,3\nelm,1,1,4\n",
            {"1/oak": [1, 2], "1/elm": [3, 4]},
        ),
        ("wl,a,b\n400,1,3\n410,2,4\n", {"a": [1, 2], "b": [3, 4]}),
        (
            "Wave;Sample;Dark;Reference;Reflectance\n400.5;9.25;1;7;0.5\n404.5;8.5;1.5;8;0.25\n",
            {"data": [0.5, 0.25]},
        ),
        ("sample,400,410,420\noak,1,2,3\noak,4,6,5\n", {"oak": [1, 2, 3], "oak (2)": [4, 6, 5]}),
        ("id,X400,X410,X420\na,1,2,3\na,4,6,5\n", {"a": [1, 2, 3], "a (2)": [4, 6, 5]}),
        (
            "id,trial,v1,v2,v3,v4\na,1,1,2,3,4\na,2,4,6,5,1\n",
            {"a/1": [1, 2, 3, 4], "a/2": [4, 6, 5, 1]},
        ),
        (
            "name,sex,age,bmi,1,2,4\na,0,9,20,7,8,9\nb,1,8,21,6,5,4\n",
            {"a": [7, 8, 9], "b": [6, 5, 4]},
        ),
        ("name,baseline,w1,w2,w3\na,1,2,3,4\n", {"a": [1, 2, 3, 4]}),
        ("name,Jan,Feb,Mar,Apr,Total\na,1,2,3,4,10\n", {"a": [1, 2, 3, 4]}),
        (
            "country,2000,2001,2005,Total\nTotal,3,5,7,15\nChad,1,2,3,6\nPeru,2,3,4,9\n",
            {"Chad": [1, 2, 3], "Peru": [2, 3, 4]},
        ),
        ("id,1,2,4\na,1,2,3\nb,3,2,1\nMean,2,2,2\nSD,1,0,1\n", {"a": [1, 2, 3], "b": [3, 2, 1]}),
        (",4000,3000,2000\na,1,2,3\nb,4,6,5\n", {"a": [3, 2, 1], "b": [5, 6, 4]}),
        ("400,410,420,430\n1,2,3,1\n4,6,5,1\n", {"data/1": [1, 2, 3, 1], "data/2": [4, 6, 5, 1]}),
    ],
)
def test_inferred_curves(read_table, text, expected):
    assert map_points(read_table(text)) == expected


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("id,semaine,poids\na,1,3\na,2,4\na,6,7\nb,1,3\nb,2,5\nb,6,8\n", "time="),
        ("Voltage,Current\n" + format_rows(np.c_[ANGLES, CIRCLE[:, 0]]), "time="),
        (format_rows(np.c_[400.5 + ANGLES, CIRCLE[:, 0]]), "time="),
        ("id,side,x,y\n" + format_rows(ARC, "a,left,") + format_rows(ARC, "a,right,"), "id="),
        ("t,animal,x,y\n0,a,1,2\n0,b,5,6\n1,a,2,2\n1,b,6,6\n", "id="),
        (
            "date,x,y\n" + format_rows(CIRCLE, "2020-01-01,") + format_rows(CIRCLE, "2020-01-02,"),
            "id=",
        ),
        ("x,y\n" + format_rows(ARC) + "\n" + format_rows(ARC), 'layout="blocks"'),
        (format_rows(CIRCLE[:, 1:]) + "# next\n" + format_rows(CIRCLE[:, 1:]), 'layout="blocks"'),
        (format_rows(NOISE[:20]) + "\n" + format_rows(NOISE[20:]), 'layout="blocks"'),
        ("id,force,Woche\na,3,1\na,1,2\na,7,6\nb,2,1\nb,5,2\nb,4,6\n", "time="),
        ("id,arm,force\na,1,3\na,1,2\na,2,6\na,2,1\nb,1,5\nb,1,4\nb,2,9\nb,2,8\n", "id="),
        ("trial,time\n1,0.5\n2,0.3\n3,0.4\n", "columns="),
        ("oil,400.5,402.5,404.5\nolive,0.5,0.6,0.9\n", "header="),
        ("id,0,1,2,3\na,1,2,3,4\na,4,3,1,2\n", "layout="),
        ("kid,1,2,4,8,9\na,5,1,6,2,3\nb,2,7,1,3,2\n", "header="),
    ],
)
def test_ambiguous_table_names_the_option(read_table, text, option):
    with pytest.raises(ValueError, match=option):
        read_table(text)


def test_options_resolve_ambiguous_tables(read_table):
    sides = "id,side,x,y\n" + format_rows(ARC, "a,left,") + format_rows(ARC, "a,right,")
    assert list(map_points(read_table(sides, id=["id", "side"]))) == ["a/left", "a/right"]
    assert [len(curve) for curve in read_table(sides, id="id", layout="long")] == [80]
    wide = "kid,1,2,4,8,9\na,5,1,6,2,3\nb,2,7,1,3,2\n"
    assert read_table(wide, header=True)[0].t.tolist() == [1, 2, 4, 8, 9]
    assert len(read_table(wide, header=False, layout="wide")) == 3
    assert map_points(read_table("1:2\n3:4\n", delimiter=":")) == {"data": [[1, 2], [3, 4]]}


def test_phase_column_does_not_split_a_continuous_curve(read_table):
    text = "id,phase,x,y\n" + format_rows(ARC[:20], "a,stance,") + format_rows(ARC[20:], "a,swing,")
    assert map_points(read_table(text)) == {"a": ARC.tolist()}


@pytest.mark.parametrize("header", ["", "wl,a,b\n", "Zeit,oak,elm\n", "x,y1,y2\n"])
def test_columns_layout_does_not_return_the_grid(read_table, header):
    curves = read_table(header + format_rows(np.c_[ANGLES, CIRCLE]), layout="columns")
    assert np.array_equal(np.transpose(curves), CIRCLE)
    assert np.array_equal(curves[0].t, ANGLES)


def test_columns_layout_omits_totals_and_means(read_table):
    text = "t,a,b,Total,mean\n0,1,3,4,2\n1,2,6,8,4\n"
    assert list(map_points(read_table(text, layout="columns"))) == ["a", "b"]


def test_npz_time_array_is_the_grid(tmp_path):
    np.savez(tmp_path / "a.npz", f=CIRCLE, time=ANGLES)
    curves = ec.read(tmp_path / "a.npz", layout="columns")
    assert [curve.t.tolist() for curve in curves] == [ANGLES.tolist()] * 2


@pytest.mark.parametrize("line_end", ["\n", "\r\r\n"])
def test_blank_lines_separate_outlines(read_table, line_end):
    outlines = [CIRCLE, 2 * CIRCLE, CIRCLE + 9]
    curves = read_table("\n".join(map(format_rows, outlines)).replace("\n", line_end))
    assert map_points(curves) == {f"data/{k}": c.tolist() for k, c in enumerate(outlines, 1)}


def test_blank_lines_inside_a_track_are_skipped(read_table):
    text = "\n".join(map(format_rows, np.split(ARC, [1, 9, 20, 22, 30])))
    assert map_points(read_table(text)) == {"data": ARC.tolist()}


def test_times_or_the_layout_decide_whether_blocks_are_curves(read_table):
    assert len(read_table("t,h\n0,1\n1,2\n\n0,3\n1,4\n")) == 2
    assert len(read_table("t,h\n0,1\n1,2\n\n2,30\n3,40\n")) == 1
    text = format_rows(ARC) + "\n" + format_rows(ARC)
    assert [len(curve) for curve in read_table(text, layout="blocks")] == [40, 40]
    assert [len(curve) for curve in read_table(text, layout="single")] == [80]


@pytest.mark.parametrize(
    "footer",
    [
        ">>>>>End Data<<<<<",
        "Total,9",
        "\nSource: NOAA, 2020\nAll rights reserved",
        "(3 rows)",
        "Mean,3\nSD,1",
        "\x1a",
    ],
)
def test_footer_is_skipped(read_table, footer):
    assert map_points(read_table(f"t,h\n0,1\n1,3\n2,5\n{footer}\n")) == {"data": [1, 3, 5]}


@pytest.mark.parametrize("row", ["3,oops", "oops,3", "3", "NA,NA", "3;4", "#REF!,#REF!", "3,"])
def test_invalid_last_row_is_not_a_footer(read_table, row):
    with pytest.raises(ValueError, match="line 5"):
        read_table(f"t,h\n0,1\n1,3\n2,5\n{row}\n")


def test_longitudes_are_continuous_across_the_antimeridian(read_table):
    (track,) = read_table("id,t,lat,lon\na,0,10,179\na,1,11,-179\n", space="euclidean")
    assert track.points.tolist() == [[10, 179], [11, 181]]


def test_points_option_keeps_the_graph_and_the_times():
    ages = np.linspace(1, 18, 35)
    (function,) = ec.read(pd.DataFrame({"age": ages, "height": np.sin(ages)}), points=18)
    np.testing.assert_allclose([function.t, function.points], [ages[::2], np.sin(ages[::2])])
    frame = pd.DataFrame({"t": [0, 1, 2, 10], "x": [0, 0, 1, 1], "y": [0, 0, 0, 1]})
    (track,) = ec.read(frame, points=5)
    np.testing.assert_allclose(track.points, ec.resample(frame[["x", "y"]].to_numpy(), 5).points)
    np.testing.assert_allclose(track.t, [0, 1.5, 2, 6, 10])


LONG_FRAME = pd.DataFrame(
    {"id": list("aaabbb"), "t": [1, 2, 9] * 2, "x": [1, 2, 4, 2, 1, 5], "y": [0, 1, 0, 3, 3, 4]}
)


@pytest.mark.parametrize("values", [["x"], ["x", "y"]])
@pytest.mark.parametrize("resets_index", [False, True])
def test_pivoted_dataframe_matches_the_long_one(values, resets_index):
    long_frame = LONG_FRAME[["id", "t", *values]]
    by_id, by_time = (
        long_frame.pivot(index="id", columns="t"),
        long_frame.pivot(index="t", columns="id"),
    )
    if resets_index:
        by_id, by_time = by_id.reset_index(), by_time.reset_index()
    for curves in (
        ec.read(by_id),
        ec.read(by_id, layout="wide"),
        ec.read(by_time, layout=None if len(values) > 1 else "columns"),
    ):
        assert map_points(curves) == map_points(ec.read(long_frame))
        assert curves[0].t.tolist() == [1, 2, 9]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_dataframe_missing_ids_and_labels(dtype):
    names = pd.Series(["p", "p", "p", None, None, None], dtype=dtype)
    assert [curve.label for curve in ec.read(LONG_FRAME.assign(label=names))] == ["p", None]
    with pytest.raises(ValueError, match="row 3, column id: the id is missing"):
        ec.read(LONG_FRAME.assign(id=names))


def test_dataframe_extension_types_are_read_and_not_modified():
    frame = LONG_FRAME.convert_dtypes().assign(
        t=pd.period_range("1970-01-02", periods=6), note=[[]] * 6
    )
    original = frame.copy()
    curves = ec.read(frame)
    assert map_points(curves) == map_points(ec.read(LONG_FRAME))
    assert curves[0].t.tolist() == [1, 2, 3]
    pd.testing.assert_frame_equal(frame, original)


@pytest.mark.parametrize("individuals", [None, ["m1", "m2"]])
def test_deeplabcut_gives_a_track_for_each_body_part(read_table, individuals):
    levels = {"scorer": ["DLC"], "individuals": individuals, "bodyparts": ["nose", "tail"]}
    levels = {k: v for k, v in levels.items() if v} | {"coords": ["x", "y", "likelihood"]}
    columns = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    frame = pd.DataFrame(np.random.default_rng(0).random((5, len(columns))), columns=columns)
    frame.iloc[[0, 2], 3:6] = np.nan
    prefix = "m1/" if individuals else ""
    for curves in ec.read(frame), read_table(frame.to_csv()):
        assert [curve.name for curve in curves[:2]] == [prefix + "nose", prefix + "tail"]
        assert len(curves) == len(columns) // 3
        assert np.array_equal(curves[1].points, frame.iloc[[1, 3, 4], 3:5])
        assert curves[1].t.tolist() == [1, 3, 4]
    assert read_table(frame.to_csv(), columns="Tail")[0].name == prefix + "tail"
    assert np.array_equal(read_table(frame.to_csv(), columns=[2, 3])[0], frame.iloc[:, :2])
