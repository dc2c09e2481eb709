"""Label images, images with several objects, and ``trace_outlines``."""

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import elasticurve as ec
from elasticurve._datamodel.polylines import compute_signed_area

Y, X = np.mgrid[:90, :120]


def make_disc(x, y, radius):
    return np.hypot(X - x, Y - y) < radius


def make_labels(values=(1, 2, 3)):
    """Two touching objects, and a separate one."""
    labels = np.zeros(X.shape, np.int64)
    discs = (make_disc(30, 30, 22), make_disc(60, 35, 18), make_disc(95, 70, 9))
    for value, disc in zip(values, discs, strict=True):
        labels[disc] = value
    return labels


def get_areas(curves):
    return [compute_signed_area(curve.points) for curve in curves]


@pytest.mark.parametrize(
    ("values", "dtype", "suffix"),
    [
        ((1, 2, 3), np.uint8, ".png"),
        ((85, 170, 255), np.uint8, ".pgm"),
        ((7, 300, 60_000), np.uint16, ".png"),
        ((1, 2, 3), np.float32, ".tif"),
        ((1, 2, 3), np.float64, ".tif"),
        ((1, 2, 2**40), np.int64, ".tif"),
        ((5, 6, 2**31), np.uint32, ".tif"),
    ],
)
def test_label_image_gives_the_outline_of_each_label(tmp_path, values, dtype, suffix):
    labels, path = make_labels(values).astype(dtype), tmp_path / f"cells{suffix}"
    if suffix == ".tif":
        tifffile.imwrite(path, labels)
    else:
        Image.fromarray(labels).save(path)
    curves = ec.read(path)
    assert [curve.name for curve in curves] == [f"cells/{value}" for value in values]
    for value, curve, traced in zip(values, curves, ec.trace_outlines(labels), strict=True):
        assert traced.name == str(value)
        assert np.array_equal(curve, traced)
        assert np.array_equal(curve, ec.trace_outlines(labels == value)[0])


@pytest.mark.parametrize("mode", ["P", "RGB", "RGBA"])
def test_colours_on_black_are_labels(tmp_path, mode):
    image = Image.fromarray(make_labels().astype(np.uint8))
    image.putpalette([0, 0, 0, 0, 0, 128, 0, 128, 0, 128, 0, 0])
    image.convert(mode).save(tmp_path / "a.png")
    assert np.array_equal(ec.read(tmp_path / "a.png"), ec.trace_outlines(make_labels()))


def test_saturated_pixels_frames_and_a_watershed_background_are_not_labels():
    labels = make_labels().astype(np.uint16)
    saturated, framed = labels.copy(), labels.copy()
    saturated[80:83, 5:8] = 65_535
    framed[[0, -1]] = framed[:, [0, -1]] = 200
    for variant in (saturated, framed, labels + 1):
        assert np.array_equal(ec.trace_outlines(variant), ec.trace_outlines(labels))


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(2, 12), st.booleans())
def test_every_label_of_a_tessellation_has_its_area(seed, label_count, has_background):
    rng = np.random.default_rng(seed)
    cells = rng.permutation(12)[:label_count]
    centres = 30 * np.c_[cells % 4, cells // 4] + rng.uniform(8, 22, (label_count, 2))
    distances = np.hypot(X[..., None] - centres[:, 0], Y[..., None] - centres[:, 1])
    labels = 3 * distances.argmin(axis=2) + 2
    if has_background or label_count < 9:
        labels[distances.min(axis=2) > 14] = 0
    expected = [np.count_nonzero(labels == 3 * index + 2) for index in range(label_count)]
    assert get_areas(ec.trace_outlines(labels)) == pytest.approx(expected, rel=0.06)


def test_a_label_of_one_pixel_has_an_outline():
    labels = make_labels()
    labels[85, 3] = 4
    points = ec.trace_outlines(labels)[3].points
    assert points.mean(axis=0) == pytest.approx([3, 4], abs=0.05)
    assert 0.3 < np.ptp(points) < 2


@pytest.mark.parametrize(
    "shade",
    [
        lambda disc: ndimage.gaussian_filter(255.0 * disc, 0.7),
        lambda disc: ndimage.gaussian_filter(20.0 * disc, 3),
        lambda disc: disc * (150 + X // 3),
        lambda disc: disc * np.random.default_rng(0).integers(150, 160, X.shape),
        lambda disc: 200 * disc + 40 * make_disc(60, 45, 10),
    ],
    ids=["antialiased", "blurred", "gradient", "texture", "highlight"],
)
def test_intensities_on_black_are_not_labels(shade):
    disc = make_disc(60, 45, 30)
    curves = ec.trace_outlines(shade(disc).round().astype(np.uint8))
    assert get_areas(curves) == pytest.approx([disc.sum()], rel=0.05)


def test_comparable_objects_require_the_objects_option(tmp_path):
    discs = [make_disc(30, 25, 12), make_disc(80, 50, 20)]
    mask, path = discs[0] | discs[1] | make_disc(5, 85, 1), tmp_path / "scan.png"
    Image.fromarray(~mask).save(path)
    for read, source in ((ec.read, path), (ec.trace_outlines, mask)):
        with pytest.raises(ValueError, match=r"2 objects of comparable size.*objects="):
            read(source)
        expected = [disc.sum() for disc in discs]
        assert get_areas(read(source, objects="all")) == pytest.approx(expected, rel=0.03)
        assert get_areas(read(source, objects="largest")) == pytest.approx(expected[1:], rel=0.03)
    assert [curve.name for curve in ec.read(path, objects="all")] == ["scan/1", "scan/2"]


def test_options_apply_to_a_label_with_two_objects():
    labels = make_labels((1, 2, 1))
    with pytest.raises(ValueError, match=r"label 1 has 2 objects.*objects="):
        ec.trace_outlines(labels)
    curves = ec.trace_outlines(labels, objects="all", points=30)
    assert [(curve.name, len(curve)) for curve in curves] == [("1/1", 30), ("1/2", 30), ("2", 30)]
    assert np.array_equal(ec.trace_outlines(labels, objects="largest", points=30), curves[:1])
    assert len(ec.trace_outlines(labels, objects="all", foreground="light")) == 2


def test_an_island_in_a_hole_is_not_a_second_object():
    disc = make_disc(60, 45, 40)
    patterned = disc & ~make_disc(60, 45, 20) | make_disc(60, 45, 17)
    assert np.array_equal(ec.trace_outlines(patterned), ec.trace_outlines(disc))


def test_nonzero_pixels_are_the_object_unless_they_surround_it():
    half = ec.trace_outlines(X < 100)
    assert get_areas(half) == pytest.approx([9000], rel=0.01)
    disc = make_disc(60, 45, 30)
    assert np.array_equal(ec.trace_outlines(~disc), ec.trace_outlines(disc))


@pytest.mark.parametrize(
    ("mask", "options", "message"),
    [
        (np.ones((2, 9, 9)), {}, r"shape \(rows, columns\), got \(2, 9, 9\)"),
        (np.zeros((9, 9)), {}, "mask: every pixel has the value 0"),
        (np.full((9, 9), np.nan), {}, "not finite"),
        (X < 9, {"objects": "both"}, "objects"),
        (X < 9, {"points": 2}, "points"),
    ],
)
def test_invalid_arguments_are_named(mask, options, message):
    with pytest.raises(ValueError, match=message):
        ec.trace_outlines(mask, **options)


@pytest.mark.parametrize("background", [0, 255])
def test_quantized_or_magnified_picture_is_not_a_label_image(tmp_path, background):
    disc = make_disc(60, 45, 30)
    texture = np.random.default_rng(0).integers(110, 145, (*X.shape, 3))
    weights = ndimage.gaussian_filter(1.0 * disc, 0.7)[..., None]
    image = Image.fromarray((weights * texture + (1 - weights) * background).astype(np.uint8))
    for variant, scale in ((image.quantize(8), 1), (image.resize((360, 270), 0), 9)):
        variant.save(tmp_path / "a.png")
        assert get_areas(ec.read(tmp_path / "a.png")) == pytest.approx(
            [scale * disc.sum()], rel=0.1
        )


@pytest.mark.parametrize(
    ("palette", "dtype"),
    [
        ([255, 0, 60, 215], np.uint8),
        ([128, 0, 255, 200], np.uint8),
        ([100, 3000, 200, 900], np.uint16),
        ([(255, 255, 255), (255, 0, 0), (0, 255, 255), (255, 255, 0)], np.uint8),
    ],
)
def test_objects_of_different_tones_are_all_found(tmp_path, palette, dtype):
    discs = [make_disc(20 + 40 * index, 30 + 10 * index, 14) for index in range(3)]
    indices = discs[0] + 2 * discs[1] + 3 * discs[2]
    Image.fromarray(np.array(palette, dtype)[indices]).save(tmp_path / "a.png")
    assert np.array_equal(ec.read(tmp_path / "a.png", objects="all"), ec.trace_outlines(indices))


def test_shadow_and_faint_frame_are_not_objects():
    disc = make_disc(60, 45, 20)
    pixels = np.where(disc, 0, np.where(make_disc(66, 50, 20), 215, 255)).astype(np.uint8)
    pixels[[8, 80], 8:111] = pixels[8:81, [8, 110]] = 215
    assert np.array_equal(ec.trace_outlines(pixels, objects="all"), ec.trace_outlines(disc))
