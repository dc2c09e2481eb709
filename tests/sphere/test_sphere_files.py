import gzip
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import elasticurve as ec
from elasticurve.cli import main
from sphere_reference import assert_on_sphere, compute_arc_lengths, make_curves

# It crosses the antimeridian.
DEGREES = [[178.0, 10.0], [179.5, 11.0], [-179.0, 13.0], [-177.0, 13.5]]
UNWRAPPED = [[178.0, 10.0], [179.5, 11.0], [181.0, 13.0], [183.0, 13.5]]
POINTS = ec.Sphere.from_degrees(*np.transpose(DEGREES))
LINE = {"type": "LineString", "coordinates": DEGREES}
RING = [[0, 0], [2, 0], [2, 1], [0, 0]]


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(name, content, encoding="utf-8", **options):
        data = (content if isinstance(content, str) else json.dumps(content)).encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return ec.read(tmp_path / name, **options)

    return write_and_read


def assert_is_track(curve):
    assert_on_sphere(curve)
    assert_allclose(curve.points, POINTS, atol=1e-14)


def format_gpx(times=(None,) * 4, namespace=' xmlns="http://www.topografix.com/GPX/1/1"'):
    fixes = [
        f'<trkpt lat="{lat}" lon="{lon}"><ele>3</ele>{f"<time>{time}</time>" * bool(time)}</trkpt>'
        for (lon, lat), time in zip(DEGREES, times, strict=True)
    ]
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<gpx{namespace}><wpt lat="1" lon="2"/>\n'
        f"<trk><name>Förde</name><type>sailing</type><trkseg>{''.join(fixes[:2])}</trkseg>"
        f"<trkseg>{''.join(fixes[2:])}</trkseg></trk></gpx>"
    )


def make_feature(geometry, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties or None}


@pytest.mark.parametrize(
    ("latitude", "longitude", "factors"),
    [
        ("latitude", "longitude", [1, 1]),
        ("Lat (°N)", "Lon (°W)", [1, -1]),
        ("location-lat", "location-long", [1, 1]),
        ("decimalLatitude", "decimalLongitude", [1, 1]),
        ("lat_rad", "lng_rad", [np.pi / 180] * 2),
    ],
)
def test_latitude_and_longitude_columns_give_tracks(latitude, longitude, factors):
    frame = pd.DataFrame(np.fliplr(DEGREES) * factors, columns=[latitude, longitude])
    assert_is_track(*ec.read(frame))
    (timed,) = ec.read(frame.assign(time=[0, 1, 3, 4])[::-1])
    assert_is_track(timed)
    assert timed.t.tolist() == [0, 1, 3, 4]


def test_other_columns_are_omitted_unless_selected():
    frame = pd.DataFrame(DEGREES, columns=["lon", "lat"]).assign(id="a", wind=[30, 45, 50, 35])
    with pytest.warns(UserWarning, match="tracks on the sphere, without wind"):
        assert_is_track(*ec.read(frame))
    assert_is_track(*ec.read(frame, columns=["lat", "lon"]))
    assert ec.read(frame, columns=["lon", "lat", "wind"])[0].space is None
    assert_allclose(ec.read(frame.drop(columns="wind"), space="euclidean")[0].points, UNWRAPPED)


def test_fixed_positions_are_not_tracks():
    frame = pd.DataFrame({"id": [*"aaabbb"], "time": [0, 1, 2] * 2, "lat": [5] * 3 + [6] * 3})
    assert_on_sphere(*ec.read(frame.assign(lon=[1, 2, 4] * 2)))
    assert ec.read(frame.assign(lon=7, rain=[1, 2, 4] * 2))[0].points.tolist() == [1, 2, 4]


def test_latitude_out_of_range_names_its_line(read_text):
    with pytest.raises(ValueError, match=r"line 3, column lat: .* got 95; give space="):
        read_text("a.csv", "lon,lat\n1,2\n3,95\n")


def test_round_trips_are_open(read_text):
    assert not read_text("a.geojson", {**LINE, "coordinates": RING})[0].closed


def test_points_resamples_along_great_circles(read_text):
    (curve,) = read_text("a.csv", "t,lon,lat\n0,0,0\n6,120,0\n", points=4)
    assert_on_sphere(curve)
    assert_allclose(compute_arc_lengths(curve), np.radians(40))
    assert_allclose(curve.t, [0, 2, 4, 6])


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.gpx", format_gpx(), "utf-8"),
        ("a.GPX", "\n  " + format_gpx(namespace=""), "cp1252"),
        ("a.gpx.gz", format_gpx().replace("179.5", "179,5"), "utf-16"),
    ],
    ids=["standard", "indented", "compressed"],
)
def test_gpx_joins_the_segments_of_a_track(read_text, name, text, encoding):
    (curve,) = read_text(name, text, encoding)
    assert_is_track(curve)
    assert (curve.name, curve.label) == ("Förde", "sailing")


@pytest.mark.parametrize("third", ["1970-01-03T02:00:00+02:00", None, "1970-01-02T00:00Z", "2099"])
def test_gpx_interpolates_invalid_times(read_text, third):
    times = "1970-01-01T00:00:00Z", "1970-01-02T00:00:00.000Z", third, "1970-01-04T00:00:00"
    assert read_text("a.gpx", format_gpx(times))[0].t.tolist() == [0, 1, 2, 3]


def test_gpx_reads_routes_and_skips_short_tracks(read_text):
    route = "".join(f'<rtept lon="{lon}" lat="{lat}"/>' for lon, lat in DEGREES)
    with pytest.warns(UserWarning, match="skipped 1 tracks"):
        (curve,) = read_text("a.gpx", f"<gpx><trk/><rte>{route}</rte></gpx>")
    assert_is_track(curve)
    assert curve.name == "a/2"


@pytest.mark.parametrize(
    "document",
    [
        LINE,
        [make_feature({**LINE, "coordinates": [[*each, 12] for each in DEGREES]})],
        {"type": "GeometryCollection", "geometries": [LINE, {"type": "Point"}]},
        {"type": "FeatureCollection", "features": [make_feature(LINE)], "crs": {"name": "CRS84"}},
    ],
)
@pytest.mark.parametrize("name", ["a.geojson", "a.json"])
def test_geojson_lines_give_tracks(read_text, tmp_path, document, name):
    assert_is_track(*read_text(name, document))
    assert_allclose(ec.read(tmp_path, space="euclidean")[0].points, UNWRAPPED)


def test_geojson_features_have_names_labels_and_times(read_text):
    parts = [[[179, 0], [180, 1]], [[-180, 1], [-178, 2]], [[0, 0], [1, 1]]]
    features = [
        make_feature(LINE, NAME="x", kind=1, coordTimes=[f"1970-01-0{k}" for k in (1, 2, 4, 8)]),
        make_feature({"type": "MultiLineString", "coordinates": parts}, kind=2),
        make_feature({"type": "Polygon", "coordinates": [RING, RING]}, kind=None),
        make_feature(None, kind=3),
    ]
    with pytest.warns(UserWarning, match="skipped 1 features"):
        curves = read_text("a.geojson", {"features": features}, label="kind")
    assert [(each.name, each.label, len(each), each.closed) for each in curves] == [
        ("x", "1", 4, False),
        ("a/2/1", "2", 3, False),
        ("a/2/2", "2", 2, False),
        ("a/3", None, 4, True),
    ]
    assert curves[0].t.tolist() == [0, 1, 3, 7]


@pytest.mark.parametrize(
    ("scale", "members"),
    [(1e5, {}), (1, {"crs": {"name": "EPSG:27700"}}), (1, {"properties": {"objectType": "cell"}})],
)
def test_geojson_projections_and_pixels_are_planar(read_text, scale, members):
    ring = np.multiply(RING, scale).tolist()
    feature = make_feature({"type": "Polygon", "coordinates": [ring]}) | members
    (curve,) = read_text("a.geojson", feature)
    assert curve.space is None and curve.points.tolist() == ring


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gpx", format_gpx()[:-9], "line 3: invalid XML"),
        ("a.gpx", format_gpx().replace("11.0", "north"), "point 2 of 'Förde'.*'north'"),
        ("a.gpx", "<kml/>", "root element must be 'gpx'"),
        ("a.gpx", "<gpx/>", "no track or route"),
        ("a.geojson", {**LINE, "coordinates": [[10, 120], [11, 121]]}, "in that order"),
        ("a.geojson", {**LINE, "coordinates": [[1, 2], [None, 3]]}, "position 2 must be finite"),
        ("a.geojson", {**LINE, "coordinates": [1, 2]}, "position 1 must be a list"),
        ("a.geojson", {"type": "LineString"}, "feature 1: the key 'coordinates' is missing"),
        ("a.geojson", {"type": "Point", "coordinates": [1, 2]}, "no line or polygon"),
    ],
    ids=range(9),
)
def test_invalid_files_name_the_cause(read_text, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_text(name, content)


def test_commands_read_and_write_degrees(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    curves = make_curves(3, longitude=-170)
    pd.concat(
        pd.DataFrame(ec.Sphere.to_degrees(each), columns=["lon", "lat"]).assign(id=each.name)
        for each in curves
    ).to_csv("a.csv", index=False)
    assert main(["distances", "a.csv", "-o", "d.npy", "--reference", "-150", "30"]) == 0
    assert "3 curves on the sphere (--reference -150 30)" in capsys.readouterr().err
    space = ec.Sphere(ec.Sphere.from_degrees(-150, 30))
    assert_allclose(np.load("d.npy"), ec.pairwise(curves, space=space))
    assert main(["mean", "a.csv", "-o", "m.csv"]) == 0
    assert_allclose(ec.read("m.csv")[0].points, ec.mean(curves).curve.points, atol=1e-9)
    assert main(["geodesic", "a.csv", "--pick", "t0", "t1", "-o", "g.npy"]) == 0
    assert_on_sphere(*ec.read("g.npy", space="sphere"))
    assert main(["align", "a.csv", "--pick", "t0", "t1", "-o", "p.csv"]) == 0
    assert_allclose(pd.read_csv("p.csv").latitude_b[0], ec.Sphere.to_degrees(curves[1][0])[1])
    assert main(["distances", "a.csv", "--space", "euclidean", "--reference", "0", "0"]) != 0
    assert "--reference needs curves on the sphere" in capsys.readouterr().err
