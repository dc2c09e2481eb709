import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

import elasticurve as ec
from elasticurve._datamodel.polylines import compute_signed_area
from elasticurve.files._images import decoding, outlines

GLYPHS = Path(__file__).parents[2] / "examples" / "glyphs"
Y, X = np.mgrid[:120, :160]
RADIUS = np.hypot(X - 100, Y - 50)
C_SHAPE = (RADIUS < 40) & (RADIUS > 22) & ~((X > 100) & (abs(Y - 50) < 10))
C_WITH_SPECK = C_SHAPE | (np.hypot(X - 15, Y - 100) < 4)


@pytest.fixture
def read_outline(tmp_path):
    def read(image, suffix=".png", save=(), **options):
        path = tmp_path / f"shape{suffix}"
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
            path, **dict(save)
        )
        (curve,) = ec.read(path, **options)
        return curve

    return read


def paint_mask(mask, shape, background, dtype=np.uint8):
    return np.array([background, shape], dtype)[mask.astype(int)]


def test_largest_outer_outline_is_counter_clockwise_with_y_up(read_outline):
    curve = read_outline(C_WITH_SPECK)
    assert (curve.closed, len(curve), curve.name) == (True, 200, "shape")
    assert compute_signed_area(curve.points) == pytest.approx(C_SHAPE.sum(), rel=0.01)
    assert curve.points.min(axis=0) == pytest.approx([60.5, 119 - 89.5], abs=0.5)


@pytest.mark.parametrize(
    ("pixels", "suffix"),
    [
        (~C_WITH_SPECK, ".bmp"),
        (paint_mask(C_WITH_SPECK, 100, 140), ".GIF"),
        (paint_mask(C_WITH_SPECK, 3000, 900, np.uint16), ".tif"),
        (paint_mask(C_WITH_SPECK, 0.2, 0.7, np.float32), ".tiff"),
        (paint_mask(C_WITH_SPECK, (255, 0, 0), (0, 130, 0)), ".png"),
        (paint_mask(C_WITH_SPECK, (0, 0, 0, 255), (0, 0, 0, 0)), ".png"),
        (paint_mask(C_WITH_SPECK, (0, 0, 0, 0), (0, 0, 0, 255)), ".png"),
        (paint_mask(C_WITH_SPECK, (0, 0, 0, 255), (255, 255, 255, 255)), ".png"),
    ],
)
def test_outline_is_independent_of_polarity_depth_colour_and_alpha(read_outline, pixels, suffix):
    assert np.array_equal(read_outline(pixels, suffix), read_outline(C_SHAPE))


def test_a_shape_may_touch_the_border(read_outline):
    cropped = read_outline(C_SHAPE[11:90, 61:139])
    assert np.allclose(cropped.points + np.array([61, 30]), read_outline(C_SHAPE))


def test_ambiguous_background_requires_foreground(read_outline):
    half = X < 80
    with pytest.raises(ValueError, match="foreground="):
        read_outline(half)
    assert read_outline(half, foreground="dark").points[:, 0].min() > 79


@pytest.mark.parametrize("radius", [15, 50, 400])
def test_a_disc_has_its_circumference_and_no_hole(read_outline, radius):
    distance = np.hypot(*(np.mgrid[: 2 * radius + 20, : 2 * radius + 20] - radius - 9.3))
    points = read_outline((distance < radius) & (distance > 5)).points
    length = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).sum()
    assert length == pytest.approx(2 * np.pi * radius, rel=0.01)


def test_diagonally_adjacent_pixels_are_connected(read_outline):
    image = Image.new("1", (100, 100))
    ImageDraw.Draw(image).rectangle((10, 10, 39, 39), 1)
    ImageDraw.Draw(image).rectangle((40, 40, 79, 79), 1)
    assert np.ptp(read_outline(image).points, axis=0) == pytest.approx([70, 70], abs=0.5)


def test_downsampled_tracing_preserves_position(read_outline, monkeypatch):
    full_resolution = read_outline(C_SHAPE).points
    monkeypatch.setattr(outlines, "_MAX_TRACED_SIDE", 40)
    assert read_outline(C_SHAPE).points.mean(axis=0) == pytest.approx(
        full_resolution.mean(axis=0), abs=1
    )


def test_exif_orientation_is_applied(read_outline):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert np.array_equal(
        read_outline(np.rot90(C_SHAPE), save={"exif": exif}), read_outline(C_SHAPE)
    )


@pytest.mark.parametrize("degrees", [17, 45, 133, 290])
def test_rotated_jpeg_is_close_to_its_original(read_outline, degrees):
    original, *others = ec.read([GLYPHS / letter / f"{letter}-Sans.png" for letter in "ECHS"])
    with Image.open(GLYPHS / "E" / "E-Sans.png") as image:
        rotated = image.convert("L").rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255)
    curves = [read_outline(rotated, ".jpg"), *others]
    (distances,) = ec.pairwise([original], curves, ignore=("rotation", "scale"))
    assert distances[0] < distances[1:].min() / 4


def test_images_without_one_outline_are_rejected(read_outline, monkeypatch):
    with pytest.raises(ValueError, match=r"shape\.png: every pixel has the value 0"):
        read_outline(np.zeros((9, 9), bool))
    with pytest.raises(ValueError, match="only 1 pixels"):
        read_outline(RADIUS == 0)
    pages = {"save_all": True, "append_images": [Image.fromarray(~C_SHAPE)]}
    with pytest.raises(ValueError, match="several frames or pages"):
        read_outline(C_SHAPE, ".tif", pages)
    monkeypatch.setattr(decoding, "MAX_PIXEL_COUNT", 1000)
    with pytest.raises(ValueError, match="160 x 120 exceeds 1,000 pixels"):
        read_outline(C_SHAPE)


@pytest.mark.parametrize("format", ["PNG", "GIF", "JPEG", "TIFF", "BMP"])
def test_truncated_image_error_gives_the_file_name(tmp_path, format):
    buffer = io.BytesIO()
    Image.fromarray(paint_mask(C_SHAPE, 0, 255)).save(buffer, format)
    path = tmp_path / f"truncated.{format}"
    path.write_bytes(buffer.getvalue()[: buffer.tell() // 2])
    with pytest.raises(ValueError, match=f"truncated.{format}: "):
        ec.read(path)
