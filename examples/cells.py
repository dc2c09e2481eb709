"""A study of cell shape by treatment: python examples/cells.py DATA_DIRECTORY OUTPUT_IMAGE"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image, ImageDraw

import elasticurve as ec
from elasticurve import statistics

TREATMENTS = ("control", "cytd", "jasp")
SHAPE = ("rotation", "scale")
# Equal group sizes keep PERMANOVA reliable when the groups' dispersions differ.
GROUP_SIZE = 40
# One fraction of the perimeter for all, so that large cells keep no more detail than small ones.
SMOOTHING_WIDTH = 0.01
IMAGE_WIDTH, MARGIN = 1200, 4


def draw_label_image(polygons):
    """Fills polygon k with the value k + 1. A segmentation tool would supply this image."""
    polygons = [polygon - polygon.min(axis=0) + MARGIN for polygon in polygons]
    x = y = bottom = 0
    for polygon in polygons:
        width, height = polygon.max(axis=0)
        if x + width + MARGIN > IMAGE_WIDTH:
            x, y = 0, bottom
        polygon += (x, y)
        x, bottom = x + width, max(bottom, y + height)
    image = Image.new("I", (IMAGE_WIDTH, int(bottom) + MARGIN))
    for label, polygon in enumerate(polygons, 1):
        ImageDraw.Draw(image).polygon(polygon.ravel().tolist(), fill=label)
    return np.flipud(image)


def load_label_images(data_directory, cell_line):
    """One label image for each treatment, drawn from a random sample of the published outlines."""
    with np.load(Path(data_directory, "cells.npz")) as data:
        polygons, labels = np.split(data["points"], data["offsets"][1:-1]), data["labels"]
    rng, images = np.random.default_rng(0), {}
    for treatment in TREATMENTS:
        indices = rng.choice(
            np.flatnonzero(labels == f"{cell_line}/{treatment}"), GROUP_SIZE, False
        )
        images[treatment] = draw_label_image([polygons[k].round() for k in indices])
    return images


def trace_cells(images):
    """The outlines, labelled with their treatments, and their areas in pixels."""
    cells, areas = [], []
    for treatment, image in images.items():
        pixel_counts = np.bincount(image.ravel())
        for cell in ec.trace_outlines(image, points=100):
            cell.label = treatment
            cells.append(cell)
            areas.append(pixel_counts[int(cell.name)])
    return ec.smooth(cells, SMOOTHING_WIDTH), np.array(areas)


def describe_test(name, test):
    return f"{name}: F = {test.statistic:.1f}, R² = {test.r_squared:.3f}, p = {test.p_value:.2g}"


def main(data_directory, output_path):
    images = load_label_images(data_directory, "dunn")
    cells, areas = trace_cells(images)
    treatments = np.array([cell.label for cell in cells])

    comparison = statistics.compare_groups(cells, random_state=0, ignore=SHAPE)
    pca = statistics.tangent_pca(cells, ignore=SHAPE)
    covariates = {"log area": np.log10(areas), "treatment": treatments}
    allometry = statistics.regress_shapes(pca, covariates, random_state=0)

    print(describe_test("PERMANOVA", comparison))
    print(describe_test("dispersion", comparison.dispersion))
    print(", ".join(f"{name} {value:.2f}" for name, value in comparison.dispersions.items()))
    for pair, test in comparison.pairwise.items():
        print(
            f"{describe_test(' against '.join(pair), test)}, adjusted {test.adjusted_p_value:.2g}"
        )
    for name, test in allometry.terms.items():
        print(describe_test(f"regression on {name}", test))

    mosaic = [["image", "means"], *(["scores", row] for row in ("first", "second", "allometry"))]
    figure, axes = plt.subplot_mosaic(
        mosaic,
        figsize=(12, 9),
        width_ratios=(2, 3),
        height_ratios=(2, 1, 1, 1),
        layout="constrained",
    )
    axes["image"].imshow(np.ma.masked_equal(images["control"], 0), cmap="tab20")
    axes["image"].set(title="label image of the control cells", xticks=[], yticks=[])
    ec.plot.group_means(cells, ignore=SHAPE, ax=axes["means"])
    axes["means"].set_title(describe_test("PERMANOVA", comparison))
    ec.plot.modes(pca, 0, ax=axes["first"])
    ec.plot.modes(pca, 1, ax=axes["second"])
    ec.plot.regression(allometry, "log area", ax=axes["allometry"])
    for treatment in TREATMENTS:
        axes["scores"].scatter(*pca.scores[treatments == treatment, :2].T, s=16, label=treatment)
    axes["scores"].set(xlabel="component 1", ylabel="component 2")
    axes["scores"].legend()
    figure.savefig(output_path, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
