"""Maps leaves by exact and by learned distances.

Usage: python examples/learned_map.py DATA_DIRECTORY OUTPUT_IMAGE

This is figure 7 of Hartman et al. (2021), on every third species.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
from learned_tables import SHAPE, load_collection
from scipy.linalg import orthogonal_procrustes

import elasticurve as ec


def main(data_directory, output_path):
    curves, labels = load_collection(data_directory, "leaves")
    species = np.unique(labels)[::3]
    indices = np.flatnonzero(np.isin(labels, species))
    leaves = [ec.resample(curves[k], 100, closed=True) for k in indices]
    exact, learned = (ec.pairwise(leaves, ignore=SHAPE, method=m) for m in ("exact", "learned"))
    print(ec.learn.accuracy(learned, exact))

    maps = {"exact": ec.mds(exact), "learned": ec.mds(learned)}
    # MDS axes are arbitrary, so rotate one map onto the other.
    maps["learned"] = maps["learned"] @ orthogonal_procrustes(maps["learned"], maps["exact"])[0]
    figure, axes = plt.subplots(1, 3, figsize=(13, 4.4), layout="constrained")
    axes[1].sharex(axes[0])
    axes[1].sharey(axes[0])
    for ax, (title, points) in zip(axes, maps.items(), strict=False):
        for name in species:
            ax.scatter(*points[labels[indices] == name].T, label=name)
        ax.set(title=f"Map of {title} distances", aspect="equal")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    pairs = np.triu_indices(len(leaves), 1)
    axes[2].scatter(exact[pairs], learned[pairs], s=8, color="grey")
    axes[2].axline((exact.mean(), exact.mean()), slope=1, color="black", linewidth=1)
    axes[2].set(title="Each pair", xlabel="exact", ylabel="learned", aspect="equal")
    figure.savefig(output_path, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
