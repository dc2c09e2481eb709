"""Registers growth velocities: python examples/growth.py DATA_DIRECTORY OUTPUT_IMAGE"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.interpolate import make_smoothing_spline

import elasticurve as ec

# Smooths the measurement error in the heights, but preserves the mid-childhood spurt.
SMOOTHING = 0.05


def load_velocities(data_directory):
    """101 ages, each child's growth in cm a year at those ages, and the children's sexes."""
    with np.load(Path(data_directory, "growth.npz")) as data:
        measurement_ages, sexes = data["t"], data["labels"]
        heights = data["points"].reshape(len(sexes), -1)
    ages = np.linspace(measurement_ages[0], measurement_ages[-1], 101)
    splines = (make_smoothing_spline(measurement_ages, row, lam=SMOOTHING) for row in heights)
    return ages, np.array([spline(ages, nu=1) for spline in splines]), sexes


def main(data_directory, output_path):
    ages, growth, sexes = load_velocities(data_directory)
    result = ec.register(growth, ages)
    spurt_index = np.argmax(np.where(ages > 9, result.template, 0))
    print(f"peak of the template: {result.template.points[spurt_index]:.1f} cm a year")
    print(f"peak of the plain average: {growth.mean(axis=0)[ages > 9].max():.1f} cm a year")
    for sex in np.unique(sexes):
        print(f"mean age at the spurt, {sex}: {result.warps[sexes == sex, spurt_index].mean():.1f}")

    figure, (top, bottom) = plt.subplots(2, 3, figsize=(12, 7), layout="constrained")
    ec.plot.registration(result, axes=top)
    top[0].set_ylabel("cm a year")
    for kind, ax in zip(("amplitude", "phase", "joint"), bottom, strict=True):
        ec.plot.modes(getattr(ec.statistics, f"{kind}_pca")(result), ax=ax)
        ax.set(title=f"{kind}\n{ax.get_title()}", xlabel="age in years")
    figure.savefig(output_path, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
