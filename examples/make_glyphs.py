"""Draws examples/glyphs: rotated letters in the DejaVu fonts that come with matplotlib."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

LETTERS = "CEHLSX"
FONTS = ("Sans", "Sans-Bold", "Sans-Oblique", "SansMono", "SansMono-Bold")
IMAGE_SIZE = 256


def draw_glyph(letter: str, font: str, degrees: float) -> Image.Image:
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVu{font}.ttf")
    image = Image.new("L", (IMAGE_SIZE, IMAGE_SIZE), "white")
    face = ImageFont.truetype(path, 0.8 * IMAGE_SIZE)
    ImageDraw.Draw(image).text((IMAGE_SIZE / 2, IMAGE_SIZE / 2), letter, "black", face, anchor="mm")
    rotated = image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
    return rotated.convert("1", dither=Image.Dither.NONE)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for letter in LETTERS:
        output_directory = Path(__file__).parent / "glyphs" / letter
        output_directory.mkdir(parents=True, exist_ok=True)
        for font in FONTS:
            draw_glyph(letter, font, rng.uniform(-50, 50)).save(
                output_directory / f"{letter}-{font}.png"
            )
