"""Clusters hurricane tracks: python examples/hurricanes.py DATA_DIRECTORY OUTPUT_IMAGE"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import elasticurve as ec
from elasticurve.estimators import ElasticKMeans

EARTH_RADIUS_KM = 6371
CLUSTER_COUNT = 3


def load_hurricanes(data_directory: str) -> list[ec.Curve]:
    """The storms of hurricane strength. ``ec.read`` gives the same from a HURDAT2 file."""
    curves = ec.read(Path(data_directory, "hurricanes.npz"), space=ec.Sphere())
    return [curve for curve in curves if curve.label == "hurricane"]


def main(data_directory: str, output_path: str) -> None:
    tracks = load_hurricanes(data_directory)
    result = ec.mean(tracks)
    longitude, latitude = ec.Sphere.to_degrees(result.curve.space.reference)
    print(f"{len(tracks)} hurricanes, reference at {longitude:.1f} east, {latitude:.1f} north")
    chordal_radii = np.linalg.norm(ec.mean(tracks, space="euclidean").curve, axis=1)
    depth = EARTH_RADIUS_KM * (1 - chordal_radii.min())
    print(f"the mean of the tracks as 3-D curves lies up to {depth:.0f} km underground")

    clusters = ElasticKMeans(CLUSTER_COUNT, n_init=1, random_state=0).fit(tracks)
    print(f"cluster sizes: {np.bincount(clusters.labels_).tolist()}")
    pca = ec.statistics.tangent_pca(tracks, 2)
    print(f"two components explain {pca.explained.sum():.0%} of the variance")

    figure, axes = plt.subplots(2, 2, figsize=(12, 8), layout="constrained")
    ec.plot.mean(result, ax=axes[0, 0]).set_title("mean")
    labels = [f"cluster {label + 1}" for label in clusters.labels_]
    ec.plot.group_means(result, labels, ax=axes[0, 1]).set_title("means of the clusters")
    for component, ax in enumerate(axes[1]):
        ec.plot.modes(pca, component, ax=ax)
    for ax in axes.flat:
        ax.set(xlim=(-110, 10), ylim=(5, 75), aspect=1 / np.cos(np.radians(40)))
    figure.savefig(output_path, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
