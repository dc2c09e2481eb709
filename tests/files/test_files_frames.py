"""Frames, margins, outliers and thumbnails do not change an image's outline."""

import warnings

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw, ImageOps

import elasticurve as ec
from elasticurve._datamodel.polylines import compute_signed_area


def draw_ellipse(fill="black", background="white", box=(50, 50, 150, 100)):
    image = Image.new("RGB", (200, 150), background)
    ImageDraw.Draw(image).ellipse(box, fill=fill)
    return image


def draw_frame(image, width, inset=0, colour="black"):
    box = (inset, inset, image.width - 1 - inset, image.height - 1 - inset)
    ImageDraw.Draw(image).rectangle(box, outline=colour, width=width)
    return image


@pytest.fixture
def read_points(tmp_path):
    def read(image, suffix=".png", **options):
        image.save(path := tmp_path / f"shape{suffix}")
        (curve,) = ec.read(path, **options)
        return curve.points

    return read


FRAMED_IMAGES = {
    "thin": lambda: draw_frame(draw_ellipse(), 1),
    "thick": lambda: draw_frame(draw_ellipse(), 14),
    "inset": lambda: draw_frame(draw_ellipse(), 1, 25),
    "double": lambda: draw_frame(draw_frame(draw_ellipse(), 2), 2, 5),
    "light": lambda: draw_frame(draw_ellipse("white", "black"), 3, colour="white"),
    "grey": lambda: draw_frame(draw_ellipse("white", "black"), 3, colour="grey"),
    "pale shape": lambda: draw_frame(draw_ellipse("#ddd"), 5),
    "one side": lambda: ImageOps.expand(draw_ellipse(), (0, 0, 8, 0)),
    "two sides": lambda: ImageOps.expand(draw_ellipse(), (0, 4, 4, 0)),
    "letterbox": lambda: ImageOps.expand(draw_ellipse(), (0, 70)),
    "transparent line": lambda: ImageOps.expand(draw_ellipse().convert("RGBA"), 1),
    "transparent margin": lambda: ImageOps.expand(draw_ellipse().convert("RGBA"), 90),
    "frame in a margin": lambda: ImageOps.expand(draw_frame(draw_ellipse(), 2).convert("RGBA"), 9),
}


@pytest.mark.parametrize("name", FRAMED_IMAGES)
def test_frame_does_not_change_the_outline(read_points, name):
    points, expected = read_points(FRAMED_IMAGES[name]()), read_points(draw_ellipse())
    assert points - points[0] == pytest.approx(expected - expected[0])


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
@pytest.mark.parametrize("expand", [False, True])
@pytest.mark.parametrize("degrees", [2, 20, 45])
def test_corners_of_a_rotated_image_are_a_margin(read_points, mode, expand, degrees):
    image = draw_ellipse().convert(mode).rotate(degrees, Image.Resampling.BICUBIC, expand)
    assert compute_signed_area(read_points(image)) == pytest.approx(np.pi * 50.5 * 25.5, rel=0.02)


def test_shape_may_touch_a_thin_frame(read_points):
    image = draw_ellipse(box=(0, 30, 150, 110))
    assert read_points(ImageOps.expand(image, 2)) - 2 == pytest.approx(read_points(image))


@pytest.mark.parametrize("cutout", [(0, 0, 0, 0), (45, 0, 55, 70), (30, 0, 70, 70)])
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_rectangle_with_a_narrow_margin_is_a_shape(read_points, cutout, suffix):
    image = Image.new("L", (100, 100), 255)
    ImageDraw.Draw(image).rectangle(cutout, fill=0)
    area = compute_signed_area(read_points(ImageOps.expand(image, 2), suffix))
    assert area == pytest.approx(np.count_nonzero(image), rel=0.01)


def test_rectangle_with_a_hole_is_a_shape_or_ambiguous(read_points):
    plate = draw_ellipse()
    assert np.ptp(read_points(ImageOps.expand(plate, 60))[:, 0]) == pytest.approx(200, abs=1)
    with pytest.raises(ValueError, match="foreground="):
        read_points(ImageOps.expand(plate, 25))
    for foreground, width in (("light", 200), ("dark", 101)):
        points = read_points(ImageOps.expand(plate, 25), foreground=foreground)
        assert np.ptp(points[:, 0]) == pytest.approx(width, abs=1)


@pytest.mark.parametrize("noise", [0, 10])
@pytest.mark.parametrize(
    ("outliers", "values"),
    [(np.s_[5, 5], 65_535), (np.s_[5, 5:11:2], [3000, 20_000, 0]), (np.s_[5:13, 5:13], 65_535)],
)
def test_outliers_do_not_change_the_threshold(read_points, noise, outliers, values):
    pixels = 1000 + 100 * np.asarray(draw_ellipse("white", "black").convert("1"))
    pixels = np.random.default_rng(0).normal(pixels, noise).astype(np.uint16)
    expected = read_points(Image.fromarray(pixels))
    pixels[outliers] = values
    assert np.array_equal(read_points(Image.fromarray(pixels)), expected)


@pytest.mark.parametrize("order", [1, -1])
def test_tiff_thumbnail_is_not_a_page(tmp_path, read_points, order):
    pixels = np.asarray(draw_ellipse())
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for page, subfile_type in [(pixels, 0), (pixels[::4, ::4], 1)][::order]:
            file.write(page, subfiletype=subfile_type)
    assert np.array_equal(ec.read(tmp_path / "a.tif")[0], read_points(draw_ellipse()))


@pytest.mark.parametrize("suffix", [".webp", ".avif", ".ppm", ".jp2", ".jfif", ".tga", ".pcx"])
def test_still_formats_are_read(read_points, suffix):
    area = compute_signed_area(read_points(draw_ellipse(), suffix))
    assert area == pytest.approx(compute_signed_area(read_points(draw_ellipse())), rel=0.005)


def test_reading_does_not_replace_the_warning_filters(read_points, monkeypatch):
    """``catch_warnings`` restores a stale list if another thread is inside it too."""
    expected = read_points(draw_ellipse(), ".tif")
    monkeypatch.delattr(warnings, "catch_warnings")
    try:
        points = [read_points(draw_ellipse(), suffix) for suffix in (".png", ".tif")]
    finally:
        monkeypatch.undo()
    assert np.array_equal(points, [expected] * 2)


@pytest.mark.parametrize("planar_config", ["contig", "separate"])
def test_colour_tiff_keeps_16_bits(tmp_path, read_points, planar_config):
    pixels = 100 + np.asarray(draw_ellipse(), np.uint16) // 3
    pixels[5, 5] = 65_535
    pixels = pixels if planar_config == "contig" else np.moveaxis(pixels, 2, 0)
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="rgb", planarconfig=planar_config)
    assert np.array_equal(ec.read(tmp_path / "a.tif")[0], read_points(draw_ellipse()))
