"""Workbooks, gzip, .ts and .arff, and the parser's paths for large tables."""

import gzip
import tracemalloc
from datetime import date

import numpy as np
import pytest
import xlsxwriter

import elasticurve as ec
from elasticurve._base import text as text_module
from elasticurve.cli import main
from elasticurve.files._tables import body_parser

CURVE = "x,y\n0,0\n1,2\n"
TS_HEADER = "# Comment\n@problemName toy\n@timeStamps false\n@classLabel true up Down\n@data\n"


def describe_curves(curves):
    return [(curve.name, curve.label, curve.points.tolist()) for curve in curves]


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for index, row in enumerate(rows, 1):
                sheet.write_row(index, 1, row)
    return path


def test_workbook_follows_the_rules_of_text(tmp_path):
    rows = [["Rain gauges"], [], ["id", "date", "rain\n(mm)"]]
    rows += [[7, date(1970, 1, 3), 1 / 3], [7, date(1970, 1, 2), 1.234], ["Total", None, 9]]
    (curve,) = ec.read(
        write_workbook(tmp_path / "a.xlsx", notes=[["Version", 2]], data=rows, empty=[])
    )
    assert (curve.name, curve.t.tolist()) == ("7", [1, 2])
    np.testing.assert_allclose(curve.points, [1.234, 1 / 3])


def test_decimal_commas_in_text_cells_do_not_change_numeric_cells(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", data=[["h"], [1.234], ["2,5"]])
    assert ec.read(path)[0].points.tolist() == [1.234, 2.5]


def test_workbook_errors_name_the_sheet_and_the_row(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", good=[[1, 2], [3, 4]], bad=[["h"], [1], ["?"], [2]])
    with pytest.raises(ValueError, match=r"sheets good, bad .*sheet="):
        ec.read(path)
    assert ec.read(path, sheet=1)[0].points.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(ValueError, match="sheet bad, row 4, column h: a value is missing"):
        ec.read(path, sheet="Bad")
    path.write_text(CURVE)
    with pytest.raises(ValueError, match=r"a\.xlsx: not a readable"):
        ec.read(path)


def test_directory_combines_table_formats_and_skips_copies(tmp_path):
    (tmp_path / "a.csv").write_text(CURVE)
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(CURVE.encode()))
    (tmp_path / "labels.csv").write_text("b,oak\nc.xlsx,elm\n")
    for name in "ac":
        write_workbook(tmp_path / f"{name}.xlsx", data=[[0, 0], [1, 2]])
    write_workbook(tmp_path / "notes.xlsx", notes=[["Collected in May"]])
    with pytest.warns(UserWarning, match=r"skipped .*notes\.xlsx"):
        curves = ec.read(tmp_path)
    assert [(c.name, c.label) for c in curves] == [("a", None), ("b", "oak"), ("c", "elm")]


def test_gzip_is_checked_for_size_and_truncation(tmp_path, monkeypatch):
    path, data = tmp_path / "a.csv.gz", gzip.compress(b"1.5\n" * 1000)
    path.write_bytes(data[:-9])
    with pytest.raises(ValueError, match="invalid gzip data"):
        ec.read(path)
    path.write_bytes(data)
    monkeypatch.setattr(text_module, "MAX_FILE_BYTES", 1000)
    with pytest.raises(ValueError, match="exceeds the limit of 1,000"):
        ec.read(path)


@pytest.mark.parametrize("header", ['"","file","label"', '"file","label"', "n,file,label", ""])
@pytest.mark.parametrize("suffix", ["", ".csv"])
def test_labels_ignore_row_numbers(tmp_path, header, suffix):
    for name in "123":
        (tmp_path / f"{name}.csv").write_text(CURVE)
    rows = f"1,3{suffix},c\n2,1{suffix},a\n3,2{suffix},b\n"
    (tmp_path / "labels.csv").write_text(f"{header}\n{rows}")
    assert [curve.label for curve in ec.read(tmp_path)] == ["a", "b", "c"]


def test_ts_channels_labels_and_missing_values(read_table):
    curves = read_table(TS_HEADER + "1,2,3:4,5,6:up\n1,?,3,?:4,5,6,?:Down\n", "s.ts")
    assert describe_curves(curves) == [
        ("s/1", "up", [[1, 4], [2, 5], [3, 6]]),
        ("s/2", "Down", [[1, 4], [3, 6]]),
    ]
    text = "@timeStamps true\n@data\n(1970-01-02 00:00:00,5),(1970-01-04 12:00:00,7)\n"
    (curve,) = read_table(text, "s.ts")
    assert (curve.t.tolist(), curve.points.tolist(), curve.label) == ([1, 3.5], [5, 7], None)


@pytest.mark.parametrize("row", ["1,2:3,4", "1,2:3:up", "1,x:up", "1,?:up"])
def test_invalid_ts_case_names_its_line(read_table, row):
    with pytest.raises(ValueError, match=r"s\.ts, line 6"):
        read_table(TS_HEADER + row, "s.ts")


def test_arff_flat_relational_and_long(read_table):
    samples = "".join(f"@attribute att{k} numeric\n" for k in range(3))
    label = "@attribute target {été,b}\n@data\n"
    flat = f"% Comment\n@relation r\n{samples}{label}1,2,4,été\n3,4,?,b\n"
    assert describe_curves(read_table(flat, "s.arff")) == [
        ("s/1", "été", [1, 2, 4]),
        ("s/2", "b", [3, 4]),
    ]
    relational = (
        f"@relation r\n@attribute bag relational\n{samples}@end bag\n{label}'1,2,3\\n4,5,6',b\n"
    )
    assert describe_curves(read_table(relational, "s.arff")) == [
        ("s/1", "b", [[1, 4], [2, 5], [3, 6]])
    ]
    long = "@relation r\n@attribute id {a}\n@attribute t real\n@attribute h real\n"
    long += "@data\na,1,5\na,0,6\n"
    assert describe_curves(read_table(long, "s.arff")) == [("a", None, [6, 5])]
    for row in "1,2,b\n", "1,2\n", "1,2,3,c\n", "1,2,3,b,4\n":
        with pytest.raises(ValueError, match=r"s\.arff, line 10"):
            read_table(flat + row, "s.arff")


def test_command_line_takes_the_table_options(tmp_path, capsys):
    rows = [["subject", "side", "h"], *[["a", side, h] for side in "lr" for h in (1, 2)]]
    path = write_workbook(tmp_path / "a.xlsx", first=[[1, 2], [3, 4]], second=rows)
    main(["distances", str(path), "--sheet", "2", "--id", "subject", "--id", "side"])
    assert "a/l,a/r" in capsys.readouterr().out


@pytest.mark.parametrize("max_width", [0, 100], ids=["csv.reader", "read_csv"])
@pytest.mark.parametrize(
    ("last_row", "expected"),
    [
        ("a;1,5;2.000", [1.5, 2000]),
        ("a;1.5;\N{MINUS SIGN}2;;", [1.5, -2]),
        ("a;1,234;2", "line 304, column x: .*decimal="),
        ("a;1;2;3", "line 304: this row has 4 cells"),
        ("a;1", "line 304: this row has 2 cells"),
        ("a;1;x", "line 304, column y: 'x' is not a number"),
    ],
)
def test_rows_beyond_the_sample_are_validated(
    read_table, monkeypatch, max_width, last_row, expected
):
    monkeypatch.setattr(body_parser, "_MAX_READ_CSV_WIDTH", max_width)
    monkeypatch.setattr(body_parser, "_CHUNK_CELL_COUNT", 400)
    monkeypatch.setattr(body_parser, "_BLOCK_SIZE", 100)
    text = 'id;x;y\n"a\n";0;0\n' + "a;1;2\n \n# note\n" * 10 + "a;1;2\n" * 270 + last_row + "\n"
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            read_table(text)
    else:
        assert read_table(text)[0].points.tolist() == [[0, 0], *[[1, 2]] * 280, expected]


def test_memory_is_under_six_times_the_file_size(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text(
        "id,t,x,y\n"
        + "".join(f"c{k // 500},{k % 500},{k * 0.37 % 9:.5f},1.23456\n" for k in range(60_000))
    )
    ec.read(path)
    tracemalloc.start()
    try:
        assert len(ec.read(path)) == 120
        assert tracemalloc.get_traced_memory()[1] < 6 * path.stat().st_size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "encoding"), [("°C", "utf-8"), ("Руло", "utf-8"), ("€", "cp1252"), ("ÅÄÖ", "cp1252")]
)
def test_short_text_is_decoded_by_validity(read_table, name, encoding):
    assert read_table(f"{name},1\n{name},2\n", file_encoding=encoding)[0].name == name
