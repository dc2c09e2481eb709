"""Dates, clocks and repeated times."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

HOUR = 1 / 24


def format_table(cells, heading="date"):
    return f"{heading};value\n" + "".join(f"{cell};{k}\n" for k, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "steps"),
    [
        (["Nov-19", "Dec-19", "Jan-20"], [30, 31]),
        (["30-Dec", "31-Dec", "01-Jan"], [1, 1]),
        (["Dec 31", "Jan 2"], [2]),
        (["Nov", "Dec", "Jan"], [30, 31]),
        (["May 2020", "June 2020"], [31]),
        (["12/2019", "01/2020"], [31]),
        (["May 1st, 2020", "Jun 2nd, 2020"], [32]),
        (["01-Jan-60", "01-Jan-70", "01-Jan-80"], [3653, 3652]),
        (["Sat 11/01/2020", "Sun 12/01/2020", "Mon 13/01/2020"], [1, 1]),
        (["12. 1. 2020", "13. 1. 2020"], [1]),
        (["2020-W52", "2020-W53", "2021-W01"], [7, 7]),
        (["22:00", "23:00:00", "0:00", "01:00"], [HOUR] * 3),
        (["11:00 AM", "12:00 PM", "1:00 PM"], [HOUR] * 2),
        (["59:58.5", "00:00.5"], [2 / 86_400]),
        (["1/13/2020 11:00 PM", "1/14/2020", "1/14/2020 1:00:00 AM"], [HOUR] * 2),
        (["2020-01-01", "2020-01-01 06:00", "2020-01-01T12:00:00.0"], [0.25, 0.25]),
        (["2020-10-25T02:30+02:00", "2020-10-25T02:30+01:00"], [HOUR]),
        (["2020-01-01 00:00:00 UTC", "2020-01-01 01:00:00 UTC"], [HOUR]),
        (["2020-01-01 00:00:00,5", "2020-01-01 01:00:00,5"], [HOUR]),
        (["Mon Jan 13 12:00:00 2020", "Tue Jan 14 12:00:00 2020"], [1]),
    ],
)
def test_chronological_rows_keep_their_order(read_table, cells, steps):
    (curve,) = read_table(format_table(cells))
    assert curve.points.tolist() == list(range(len(cells)))
    np.testing.assert_allclose(np.diff(curve.t), steps, rtol=1e-6)


@pytest.mark.parametrize(
    ("heading", "cells", "steps"),
    [
        ("week", [51, 52, 1, 2], [1, 1, 1]),
        ("hour", [22, 23, 0], [1, 1]),
        ("year;month", ["2019;12", "2020;1", "2020;2"], [31, 31]),
        ("month;day", ["1;22", "1;29", "2;5"], [7, 7]),
        ("time;date", ["23:00;13.01.2020", "01:00;14.01.2020"], [2 * HOUR]),
    ],
)
def test_calendar_fields_keep_their_order(read_table, heading, cells, steps):
    (curve,) = read_table(format_table(cells, heading))
    assert curve.points.tolist() == list(range(len(cells)))
    np.testing.assert_allclose(np.diff(curve.t), steps)


@pytest.mark.parametrize(
    "cells",
    [
        ["Mon", "Tue"],
        ["13/01/2020", "01/14/2020"],
        ["13/01/20", "14/01/20"],
        ["Jan-05", "Jan-06"],
        ["30012020", "31012020", "01022020"],
        ["30.01", "31.01", "01.02"],
        ["00:01", "00:00", "23:59"],
    ],
)
def test_dates_of_unknown_order_are_rejected(read_table, cells):
    with pytest.raises(ValueError, match=r"column date: .*(date_format=|sort the rows)"):
        read_table(format_table(cells))


@pytest.mark.parametrize(
    ("cells", "date_format"),
    [
        (["31012020", "01022020"], "%d%m%Y"),
        (["31.12", "01.01"], "%d.%m"),
        (["30.10", "31.10"], "%d.%m"),
    ],
)
def test_date_format_applies_to_numeric_cells(read_table, cells, date_format):
    (curve,) = read_table(format_table(cells), date_format=date_format)
    assert (curve.points.tolist(), np.diff(curve.t).tolist()) == ([0, 1], [1])


def test_repeated_timestamps_are_spread_over_the_clock_resolution(read_table):
    (curve,) = read_table(format_table([0, 0, 2, 6, 6, 6, 6], "t"))
    assert curve.points.tolist() == list(range(7))
    assert curve.t.tolist() == [0, 1, 2, 6, 6.5, 7, 7.5]
    assert read_table(format_table([2, 1, 1, 0], "t"))[0].points.tolist() == [3, 2, 1, 0]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(-50, 50)), unique=True), st.randoms())
def test_long_table_matches_sorting_each_id(read_table, keys, random):
    rows = [
        (name, time, k)
        for k, (name, time) in enumerate([*keys, *((n, t) for n in "abc" for t in (98, 99))])
    ]
    random.shuffle(rows)
    curves = read_table("id,t,h\n" + "".join(f"{n},{t},{h}\n" for n, t, h in rows))
    assert [curve.name for curve in curves] == list(dict.fromkeys(row[0] for row in rows))
    for curve in curves:
        expected = sorted(row[1:] for row in rows if row[0] == curve.name)
        assert list(zip(curve.t, curve.points, strict=True)) == expected
