import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elasticurve as ec
from elasticurve._base import text as text_module

LONG = "id,t,x,y,species\nÉté,0,0.5,1,oak\nÉté,2,-1.25,3,oak\nb,0,4,5,ash\nb,1,6,7.5,ash\n"
EXPECTED = [
    ("Été", "oak", [0, 2], [[0.5, 1], [-1.25, 3]]),
    ("b", "ash", [0, 1], [[4, 5], [6, 7.5]]),
]


def describe_curves(curves):
    return [(c.name, c.label, c.t.tolist(), c.points.tolist()) for c in curves]


def list_points(curves):
    return [curve.points.tolist() for curve in curves]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        LONG,
        LONG.replace(",", ";").replace(".", ","),
        LONG.replace(",", "\t").replace(".", ","),
        LONG.replace(",", "   "),
        LONG.replace(",", " , "),
        LONG.replace("\n", "\r"),
        LONG.replace("\n", ",\r\n,,,,,\r\n\r\n"),
        LONG.replace("0.5", '"0,5"').replace("-1.25", '"-1,25"').replace("7.5", '"7,5"'),
        LONG.replace("id,t,x,y", "Specimen ID,Time (s),X [mm],y_mm"),
        LONG.replace("species\n", "species\n,s,mm,mm,\n"),
        LONG.replace("species\n", "species\n,-,-,-,\n"),
        "Leaves of 2024,,,,\n\nExported,today\n" + LONG,
        "sep=,\n# 4 rows, 2 leaves\n# " + LONG,
    ],
)
def test_result_is_independent_of_dialect_and_encoding(read_table, text, encoding):
    assert describe_curves(read_table(text, file_encoding=encoding)) == EXPECTED


def test_explicit_encoding(read_table):
    text = LONG.replace("Été", "Лист")
    assert read_table(text, file_encoding="cp1251", encoding="cp1251")[0].name == "Лист"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("1.5\n2\n3\n", {}, [[1.5, 2, 3]]),
        ("1,5\n2\n", {"decimal": ","}, [[1.5, 2]]),
        ("1,5\n2,5\n", {"decimal": "."}, [[[1, 5], [2, 5]]]),
        ("date h\n2020-01-01 1,5\n2020-01-02 2,5\n", {}, [[1.5, 2.5]]),
        ("id,h\nleaf 1,5\nleaf 1,6\n", {}, [[5, 6]]),
        ("1,5 2\n3 4,5\n", {}, [[[1.5, 2], [3, 4.5]]]),
        ("leaf 1\t2\nleaf 1\t3\nleaf 2\t4\nleaf 2\t5\n", {}, [[2, 3], [4, 5]]),
        ("x;y\n1.234,5;2\n3;4\n", {}, [[[1234.5, 2], [3, 4]]]),
        ("x;y\n0,5;2\n-1 234,5;2\u202f000\n3;4\n", {}, [[[0.5, 2], [-1234.5, 2000], [3, 4]]]),
        ("x;y\n1 234,5;2\n0,5;4\n3;4\n", {}, [[[1234.5, 2], [0.5, 4], [3, 4]]]),
        ("1 234,5;2 000\n0,5;4\n3;4\n", {}, [[[1234.5, 2000], [0.5, 4], [3, 4]]]),
        ("x;y\n1,234;2\n3;4\n", {"decimal": "."}, [[[1234, 2], [3, 4]]]),
        ("x;y\n85,49;778,21\n68,35;1 094,86\n", {}, [[[85.49, 778.21], [68.35, 1094.86]]]),
        ("y,area,x\n1,9,2\n3,8,4\n", {}, [[[2, 1], [4, 3]]]),
        (",a,b\n0,1,2\n1,3,4\n", {}, [[[1, 2], [3, 4]]]),
        ('"a" "b"\n"1" 5 2\n"2" 3 4\n', {}, [[[5, 2], [3, 4]]]),
        ("id,point,h\n1,2,5\n2,1,7\n1,1,6\n2,2,8\n", {}, [[6, 5], [7, 8]]),
        ("7,1,2\n7,3,4\n8,5,6\n8,7,8\n", {"id": 1, "columns": 3}, [[2, 4], [6, 8]]),
        ("1,2,3,4\n5,6,7,8\n", {"dim": 2}, [[[1, 3], [2, 4]], [[5, 7], [6, 8]]]),
        ("1,2,3,4\n5,6,,\n", {"layout": "wide"}, [[1, 2, 3, 4], [5, 6]]),
        ("0,1,2,3\n5,6,7,9\n", {"layout": "wide"}, [[5, 6, 7, 9]]),
        ("name,X1,Y1,X2,Y2\na,1,2,3,4\n", {}, [[[1, 2], [3, 4]]]),
        ("t,a,b\n0,1,2\n1,3,4\n2,5,\n", {"layout": "columns"}, [[1, 3, 5], [2, 4]]),
        ("t,a,b\n0,1,2\n1,3,4\n", {"columns": ["B", "a"]}, [[[2, 1], [4, 3]]]),
    ],
)
def test_layouts(read_table, text, options, expected):
    assert list_points(read_table(text, **options)) == expected


def test_ucr_rows_have_classes_and_may_be_padded(read_table):
    curves = read_table("1.0000000e+00\t.5\t2\t3\n-1\t4\t5\tNaN\n", "Set_TRAIN.tsv")
    assert [(c.name, c.label) for c in curves] == [("Set_TRAIN/1", "1"), ("Set_TRAIN/2", "-1")]
    assert list_points(curves) == [[0.5, 2, 3], [4, 5]]


def test_a_wide_header_gives_the_times(read_table):
    curves = read_table("name,1,1.5,2,4\nAda,76,80,85,99\nBo,1,2,3,4\n")
    assert describe_curves(curves)[0] == ("Ada", None, [1, 1.5, 2, 4], [76, 80, 85, 99])


def test_closed_and_points_apply_to_every_curve(read_table):
    curves = read_table(LONG, closed=True, points=5)
    assert [(c.name, c.closed, len(c)) for c in curves] == [("Été", True, 5), ("b", True, 5)]


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d", "%Y/%m/%d"],
)
def test_dates_are_converted_to_days_and_sorted(read_table, date_format):
    dates = pd.to_datetime(["1970-02-13", "1970-01-02"]).strftime(date_format)
    (curve,) = read_table(f"date,rain\n{dates[0]},5\n{dates[1]},7\n")
    assert (curve.t.tolist(), curve.points.tolist()) == ([1, 43], [7, 5])


def test_date_format_resolves_ambiguous_dates(read_table):
    text = "date,rain\n01/02/1970,5\n01/03/1970,7\n"
    assert read_table(text, date_format="%d/%m/%Y")[0].t.tolist() == [31, 59]
    with pytest.raises(ValueError, match=r"line 2, column date: .*date_format="):
        read_table(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file is empty"),
        ("x,y\n", "line 1: found no rows of numbers"),
        ("x,y\n1,2\n", "line 2: .* only one point"),
        ("x,y\n1,\n3,4\n5,6\n", "line 2, column y: a value is missing"),
        ("x,y\nNA,NA\n3,4\n5,6\n", "line 2, column x: a value is missing"),
        ("id,h\na,\na,1\na,2\n", "line 2, column h: a value is missing"),
        ("h\nabout 2\n1\n2\n", "line 2: 'about 2' is not a heading"),
        ("x,y\n1,2\n3,oops\n5,6\n", "line 3, column y: 'oops' is not a number"),
        ("x,y\n1,2\n3,1_0\n", "line 3, column y: '1_0' is not a number"),
        ("x,y\n1,2\n3,1e999\n", "line 3, column y: .* too large"),
        ("a,b\n1,2 cm\n3,4 cm\n", "line 2, column b: '2 cm' is not a number"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3: this row has 3 cells, but the table has 2"),
        ('x,y,note\n1,2,a\n3,4,"b\n5,6,c\n', "line 3: a quotation mark is never closed"),
        ("1,5\n2,5\n", "line 1: .* one number or two; give decimal="),
        ("x;y\n1,234;2\n3;4\n", "line 2, column x: .*decimal="),
        ("x;y\n1,5;2\n3;4.5\n", "line 3, column y: .* differ in decimal mark"),
        ("t,h\n0,1\n1,2\n0,3\n", "line 4, column t: duplicates the value in line 2.*id="),
        ("leaf,x,y\n1,0,0\n1,1,0\n2,0,0\n2,0,1\n", "column leaf may be a curve id.*id="),
        ("1,0.5,0\n1,1,0\n2,0,0\n2,0,1\n", "column 1 may be a curve id.*id="),
        ("id,name,h\n1,a,0\n1,a,2\n", "any of id, name may be the id"),
        ("1,2,3,4\n5,6,7,8\n", "are ambiguous.*layout="),
        ("t,a,b\n0,1,2\n1,3,4\n", "columns a, b are ambiguous.*columns="),
    ],
)
def test_errors_give_the_location_and_the_option(read_table, text, message):
    with pytest.raises(ValueError, match=rf"data\.csv, .*{message}"):
        read_table(text)


def test_a_curve_with_two_labels_gets_a_warning(read_table):
    with pytest.warns(UserWarning, match="line 2, column species: .* several labels"):
        assert read_table(LONG.replace("3,oak", "3,elm"))[0].label is None


def test_file_above_the_size_limit_is_rejected(read_table, monkeypatch):
    monkeypatch.setattr(text_module, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="exceeds the limit of 10"):
        read_table(LONG)


def test_dataframe_matches_its_csv_file(read_table, tmp_path):
    read_table(LONG)
    frame = pd.read_csv(tmp_path / "data.csv")
    indexed = frame.set_index(["id", "t"])
    assert describe_curves(ec.read(frame)) == describe_curves(ec.read(indexed)) == EXPECTED
    assert list(indexed.columns) == ["x", "y", "species"]
    frame.loc[2, "y"] = np.nan
    with pytest.raises(ValueError, match="DataFrame, row 2, column y: a value is missing"):
        ec.read(frame)


@pytest.mark.parametrize(
    ("index", "times"),
    [(pd.date_range("1970-01-03", periods=2), [2, 3]), (pd.to_timedelta([1, 2], "min"), [60, 120])],
)
def test_dataframe_index_gives_the_times(index, times):
    (curve,) = ec.read(pd.DataFrame({"rain": [0.1, 0.7]}, index))
    assert (curve.t.tolist(), curve.points.tolist()) == (times, [0.1, 0.7])


@given(
    st.lists(
        st.tuples(*[st.floats(-1e100, 1e100).filter(lambda x: not 0 < abs(x) < 1e-250)] * 2),
        min_size=2,
        max_size=6,
    ),
    st.sampled_from(",;\t| "),
)
def test_numbers_round_trip_exactly(tmp_path, rows, separator):
    path = tmp_path / "numbers.txt"
    np.savetxt(path, rows, delimiter=separator, header=f"x{separator}y")
    assert np.array_equal(ec.read(path)[0], rows)
