"""ImageJ ROIs, LabelMe and COCO files, and directories that hold them or images."""

import base64
import io
import json
import warnings
import zipfile

import numpy as np
import pycocotools.mask
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

import elasticurve as ec
from elasticurve._datamodel.polylines import compute_signed_area

# Clockwise on the screen, where y is down.
TRIANGLE = [[10, 10], [50.5, 10], [10, 40]]
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
DISC = np.hypot(*(np.mgrid[:60, :80] - 25)) < 18
LABELME = {
    "imageHeight": 60,
    "imagePath": "leaf.png",
    "shapes": [{"label": "oak", "points": TRIANGLE, "shape_type": "polygon"}],
}
COCO = {
    "images": [{"id": 4, "file_name": "scans\\leaf.jpg", "height": 60}],
    "categories": [{"id": 2, "name": "oak"}],
    "annotations": [
        {"id": 1, "image_id": 4, "category_id": 2, "segmentation": [np.ravel(TRIANGLE).tolist()]}
    ],
}


@pytest.fixture
def read_json(tmp_path):
    def read(document, **options):
        (tmp_path / "leaf.json").write_text(json.dumps(document))
        return ec.read(tmp_path / "leaf.json", **options)

    return read


@pytest.fixture
def read_roi(tmp_path):
    def read(roi, **options):
        (tmp_path / "cell.roi").write_bytes(roi.tobytes())
        return ec.read(tmp_path / "cell.roi", **options)

    return read


def make_roi(points, kind="POLYGON"):
    roi = ImagejRoi.frompoints(np.array(points))
    roi.roitype = ROI_TYPE[kind]
    return roi


def get_areas(curves):
    return [compute_signed_area(curve.points) for curve in curves]


@pytest.mark.parametrize("document", [LABELME, COCO])
def test_polygon_is_counter_clockwise_with_y_up(read_json, document):
    (curve,) = read_json(document)
    assert (curve.name, curve.label, curve.closed) == ("leaf/1", "oak", True)
    assert curve.points.tolist() == [[10, 50], [10, 20], [50.5, 50]]
    assert len(read_json(document, points=12)[0]) == 12


def test_labelme_shapes(read_json):
    Image.fromarray(DISC[5:, 3:]).save(buffer := io.BytesIO(), "PNG")
    shapes = [
        {"shape_type": "rectangle", "points": [[9, 1], [2, 4]]},
        {"shape_type": "circle", "points": [[9, 9], [12, 13]]},
        {"shape_type": "linestrip", "points": TRIANGLE},
        {"shape_type": "point", "points": [[1, 1]]},
        {
            "shape_type": "mask",
            "points": [[3, 5], [79, 59]],
            "mask": base64.b64encode(buffer.getvalue()).decode(),
        },
    ]
    with pytest.warns(UserWarning, match="skipped 1 annotations .* leaf/4"):
        rectangle, circle, line, mask = read_json(LABELME | {"shapes": shapes})
    assert get_areas([rectangle, circle]) == pytest.approx([21, 25 * np.pi], rel=1e-3)
    assert (line.closed, line.points[:, 0].tolist()) == (False, [10, 50.5, 10])
    assert np.array_equal(mask, ec.trace_outlines(DISC)[0])


def test_coco_parts_masks_and_crowds(read_json):
    compressed = pycocotools.mask.encode(np.asfortranarray(DISC, np.uint8))
    compressed["counts"] = compressed["counts"].decode()
    changes = np.flatnonzero(np.diff(DISC.ravel("F"))) + 1
    counts = np.diff(np.r_[0, changes, DISC.size]).tolist()
    annotations = [
        {"segmentation": [(side * SQUARE).ravel().tolist() for side in (2, 3)]},
        {"segmentation": compressed},
        {"segmentation": {"size": [60, 80], "counts": counts}, "iscrowd": 1},
    ]
    *parts, mask, crowd = read_json(annotations, objects="all")
    assert (get_areas(parts), parts[1].name) == ([4, 9], "leaf/1/2")
    assert np.array_equal([mask, crowd], 2 * ec.trace_outlines(DISC))
    assert get_areas(read_json(annotations[:1], objects="largest")) == [9]
    with pytest.warns(UserWarning, match="crowds, such as leaf/3"):
        assert len(read_json(annotations)) == 3


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"a": 1}, "neither LabelMe's"),
        ({"shapes": [{}]}, "annotation 1: the key 'points' is missing"),
        ([{"segmentation": [[1, 2, 3]]}], "pairs of x and y"),
        ([{"segmentation": [[1, 2, 3, None, 5, 6]]}], "not finite"),
        ([{"segmentation": {"size": [9, 9], "counts": [5, 999]}}], "do not add up"),
        ([{"segmentation": {"size": [10**6, 10**6], "counts": "0"}}], "exceeds"),
    ],
)
def test_invalid_annotations_are_rejected(read_json, document, message):
    with pytest.raises(ValueError, match=rf"leaf\.json: .*{message}"):
        read_json(document)


def test_roi_set_keeps_names_and_kinds(tmp_path):
    with zipfile.ZipFile(tmp_path / "RoiSet.zip", "w") as archive:
        for name, kind in (("cell", "POLYGON"), ("axon", "POLYLINE"), ("spot", "POINT")):
            archive.writestr(f"{name}.roi", make_roi(TRIANGLE, kind).tobytes())
        archive.writestr("__MACOSX/._cell.roi", b"metadata")
    with pytest.warns(UserWarning, match="skipped 1 ROIs .* RoiSet/spot"):
        cell, axon = ec.read(tmp_path)
    assert [(c.name, c.closed) for c in (cell, axon)] == [
        ("RoiSet/cell", True),
        ("RoiSet/axon", False),
    ]
    assert cell.points.tolist() == [[10, -10], [10, -40], [50.5, -10]]


@pytest.mark.parametrize(
    ("kind", "arc_size", "area"),
    [("RECT", 0, 800), ("RECT", 10, 700 + 25 * np.pi), ("OVAL", 0, 200 * np.pi)],
)
def test_roi_given_by_its_bounds(read_roi, kind, arc_size, area):
    roi = ImagejRoi(
        roitype=ROI_TYPE[kind], left=5, right=45, top=7, bottom=27, rounded_rect_arc_size=arc_size
    )
    assert get_areas(read_roi(roi)) == pytest.approx([area], rel=1e-3)


def test_spline_roi_passes_smoothly_through_its_nodes(read_roi):
    nodes = 50 + 40 * np.exp(2j * np.pi * np.arange(8) / 8)
    roi = make_roi(np.c_[nodes.real, 50 + nodes.imag])
    roi.options |= ROI_OPTIONS.SPLINE_FIT
    assert get_areas(read_roi(roi)) == pytest.approx([1600 * np.pi], rel=3e-3)


def test_composite_roi_gives_its_parts_without_holes(read_roi):
    path = []
    for polygon in (10 * SQUARE, 2 + 3 * SQUARE, 20 + 5 * SQUARE):
        path += [*np.c_[[0, 1, 1, 1], polygon].ravel(), 4]
    roi = ImagejRoi(roitype=ROI_TYPE.RECT, shape_roi_size=len(path))
    roi.multi_coordinates = np.array(path, np.float32)
    assert get_areas(read_roi(roi)) == [100, 25]
    assert get_areas(read_roi(roi, objects="largest")) == [100]


@pytest.mark.parametrize("kind", ["TRACED", "POLYGON"])
def test_roi_along_the_pixel_grid_is_smoothed(read_roi, kind):
    angles = np.linspace(0, 2 * np.pi, 2000)
    (curve,) = read_roi(
        make_roi((50 + 30 * np.c_[np.cos(angles), np.sin(angles)]).astype(int), kind)
    )
    length = np.linalg.norm(curve.points - np.roll(curve.points, 1, axis=0), axis=1).sum()
    assert length == pytest.approx(60 * np.pi, rel=0.02)


SAMPLES = {
    "a.roi": make_roi(TRIANGLE).tobytes(),
    "labelme.json": json.dumps(LABELME).encode(),
    "coco.json": json.dumps(COCO).encode(),
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=40)
@given(
    edits=st.dictionaries(st.floats(0, 0.999), st.sampled_from(b'\0\3\xff09[]{}",e'), max_size=2)
)
def test_corrupt_file_is_read_or_named_in_the_error(tmp_path, name, edits):
    content = bytearray(SAMPLES[name])
    for position, value in edits.items():
        content[int(position * len(content))] = value
    (tmp_path / name).write_bytes(content)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            assert all(np.isfinite(curve.points).all() for curve in ec.read(tmp_path / name))
    except ValueError as error:
        assert name in str(error)


def test_annotations_replace_their_images_only_if_all_have_one(tmp_path, read_json):
    Image.fromarray(DISC).save(tmp_path / "leaf.png")
    (tmp_path / "settings.json").write_text('{"shapes": 3}')
    zipfile.ZipFile(tmp_path / "backup.zip", "w").close()
    assert [curve.name for curve in ec.read(tmp_path)] == ["leaf"]
    read_json(LABELME)
    assert [curve.name for curve in ec.read(tmp_path)] == ["leaf/1"]
    Image.fromarray(DISC).save(tmp_path / "other.png")
    with pytest.raises(ValueError, match="mixes file types"):
        ec.read(tmp_path)


@pytest.mark.parametrize("name", ["b.HEIC", "b.svg", "b", "b.001"])
def test_no_image_of_a_directory_is_skipped(tmp_path, name):
    for file_name in ("a.pgm", "license-plate.webp"):
        Image.fromarray(DISC).save(tmp_path / file_name)
    (tmp_path / "notes.md").write_text("Scanned at 300 dpi")
    assert [curve.name for curve in ec.read(tmp_path)] == ["a", "license-plate"]
    Image.fromarray(DISC).save(tmp_path / name, "PNG")
    with pytest.raises(ValueError, match=f"1 images with an unsupported suffix, such as {name};"):
        ec.read(tmp_path)
