"""Reproduces the experiments of Baerland's thesis (2021), chapter 5, beside the exact distance.

python examples/thesis.py OUTPUT_DIRECTORY [CMU_MOTION_DIRECTORY]
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import elasticurve as ec

Pair = tuple[NDArray[np.float64], NDArray[np.float64]]

THESIS = ec.ResNet("dense", steps=2000, tolerance=0)
MODELS = {
    "One layer, GD, sigmoid": replace(THESIS, layers=1, optimizer="gd", activation="sigmoid"),
    "One layer, Adam, sigmoid": replace(THESIS, layers=1, activation="sigmoid"),
    "One layer, Adam, tanh": replace(THESIS, layers=1),
    "One vanishing layer, Adam, tanh": replace(THESIS, layer="vanishing", layers=1),
    "Residual network, sigmoid": replace(THESIS, activation="sigmoid"),
    "Residual network, tanh": THESIS,
    "Derivative network, sigmoid": replace(THESIS, layer="derivative", activation="sigmoid"),
    "Pointwise (the default)": ec.ResNet(),
}


def make_spiral(t: NDArray[np.float64], frequency: float) -> NDArray[np.float64]:
    return np.c_[t * np.sin(frequency * t), t * np.cos(frequency * t), t]


def make_pairs() -> dict[str, Pair]:
    fine, coarse = np.linspace(0, 2 * np.pi, 50), np.linspace(0, 2 * np.pi, 30)
    return {
        "Equal shapes": (
            make_spiral(fine, np.pi),
            make_spiral(fine + 0.3 * np.sin(fine / 2), np.pi),
        ),
        "Different shapes": (make_spiral(coarse, np.pi), make_spiral(coarse, 1)),
    }


def print_table() -> None:
    print("| Method |", " | ".join(make_pairs()), "|\n|---|---|---|")
    methods: dict[str, str | ec.ResNet] = {"No warping": "none", **MODELS, "Exact": "exact"}
    for name, method in methods.items():
        cells = (f"{ec.distance(*pair, method=method):.4f}" for pair in make_pairs().values())
        print(f"| {name} |", " | ".join(cells), "|")


def draw_training(path: Path) -> None:
    figure, rows = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
    depths = range(1, 11)
    for (title, pair), (steps, depth) in zip(make_pairs().items(), rows, strict=True):
        for index, (name, model) in enumerate(MODELS.items()):
            history = ec.align(*pair, method=model).history
            steps.plot(np.arange(1, len(history) + 1), history, f"C{index}", label=name, lw=1)
            if model.layers > 1:
                distances = [ec.distance(*pair, method=replace(model, layers=k)) for k in depths]
                depth.plot(depths, distances, f"C{index}.-")
        for axes in (steps, depth):
            axes.axhline(ec.distance(*pair), color="black", linestyle=":", label="Exact")
        steps.set(title=title, xlabel="Step", ylabel="Distance", xscale="log")
        depth.set(title=title, xlabel="Layers")
    figure.legend(*rows[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=90)


def draw_maps(motions: Sequence[ec.Curve], path: Path) -> None:
    methods: dict[str, str | ec.ResNet] = {
        "No warping": "none",
        "DP": "dp",
        "One dense layer": ec.ResNet("dense", layers=1),
        "Five dense layers": ec.ResNet("dense"),
        "Pointwise": "resnet",
        "Exact": "exact",
    }
    figure, grid = plt.subplots(2, 3, figsize=(11, 7), layout="constrained")
    labels = np.array([motion.label for motion in motions])
    for (title, method), axes in zip(methods.items(), grid.flat, strict=True):
        positions = ec.mds(ec.pairwise(motions, method=method))
        for label in np.unique(labels):
            axes.scatter(*positions[labels == label].T, label=label)
        axes.set(title=title, xticks=[], yticks=[])
        axes.set_aspect("equal", "datalim")
    grid[0, 0].legend()
    figure.savefig(path, dpi=80)


if __name__ == "__main__":
    output_directory = Path(sys.argv[1])
    print_table()
    draw_training(output_directory / "thesis-training.png")
    if len(sys.argv) > 2:
        motions = ec.read(sys.argv[2], representation="angles")
        draw_maps([m for m in motions if m.label], output_directory / "thesis-motions.png")
