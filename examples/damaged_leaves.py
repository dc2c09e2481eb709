"""Classifies damaged leaves: python examples/damaged_leaves.py DATA_DIRECTORY OUTPUT_IMAGE"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import elasticurve as ec

POINT_COUNT = 200
SHAPE_OPTIONS = {"ignore": ("rotation", "scale"), "method": ec.Exact(tolerance=None)}
# All the curves run counter-clockwise, so the other direction need not be tried.
PARTIAL_OPTIONS = {**SHAPE_OPTIONS, "partial": True, "min_coverage": 0.6, "orient": False}


def load_leaves(data_directory):
    with np.load(Path(data_directory, "leaves.npz")) as archive:
        outlines = np.split(archive["points"].astype(float), archive["offsets"][1:-1])
        return outlines, archive["labels"]


def damage_outline(outline, generator):
    """Two thirds of the outline from a random point on, in a random pose."""
    dense = ec.resample(outline, 1500, closed=True).points
    remainder = np.roll(dense, generator.integers(len(dense)), axis=0)[:1000]
    angle, scale = generator.uniform(0, 2 * np.pi), generator.uniform(0.5, 2)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return ec.resample(scale * remainder @ rotation, 2 * POINT_COUNT // 3 + 1)


def find_nearest_other_leaves(queries, leaves, **options):
    """For each query, the index of the nearest leaf but the one that it was cut from."""
    indices = ec.nearest(queries, leaves, k=2, **options)[1]
    return np.where(indices[:, 0] == np.arange(len(queries)), indices[:, 1], indices[:, 0])


def main(data_directory, output_path):
    outlines, species = load_leaves(data_directory)
    generator = np.random.default_rng(2)
    queries = [damage_outline(outline, generator) for outline in outlines]
    leaves = [ec.resample(outline, POINT_COUNT, closed=True) for outline in outlines]
    matches = find_nearest_other_leaves(queries, leaves, **PARTIAL_OPTIONS)
    print(f"partial matching: {np.mean(species[matches] == species):.0%} correct")

    figure, axes = plt.subplots(2, 4, figsize=(12, 6), layout="constrained")
    for ax, index in zip(axes.flat, range(0, len(leaves), 10), strict=True):
        alignment = ec.align(queries[index], leaves[matches[index]], **PARTIAL_OPTIONS)
        names = f"damaged {species[index]}", str(species[matches[index]])
        ec.plot.coverage(alignment, names=names, ax=ax)
    figure.savefig(output_path, dpi=80)

    matches = find_nearest_other_leaves(queries, leaves, closed=True, **SHAPE_OPTIONS)
    print(f"closed by a chord: {np.mean(species[matches] == species):.0%} correct")


if __name__ == "__main__":
    main(*sys.argv[1:])
