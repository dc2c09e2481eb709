"""Fits a smooth outline to unevenly traced points: python examples/fit_curve.py OUTPUT_IMAGE"""

import sys

import numpy as np

import elasticurve as ec

HARMONIC_COUNT, POINT_COUNT, STEP_COUNT = 6, 80, 60
# The k-th harmonic changes the velocity k times as much, so its rate is divided by k squared.
LEARNING_RATE = 0.15


def make_target_outline():
    """A five-lobed leaf, sampled non-uniformly from an arbitrary start point."""
    uniform = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    angle = 1 + uniform + 0.7 * np.sin(uniform)
    radius = 1 + 0.25 * np.cos(5 * angle) + 0.2 * np.sin(angle)
    return radius[:, None] * np.c_[1.3 * np.cos(angle), np.sin(angle)]


def fit_outline(target):
    """Yields the outline and its distance at each gradient step on its Fourier coefficients."""
    orders = np.arange(1, HARMONIC_COUNT + 1)
    angles = np.linspace(0, 2 * np.pi, POINT_COUNT, endpoint=False)[:, None] * orders
    basis = np.c_[np.cos(angles), np.sin(angles)]
    rates = LEARNING_RATE / np.r_[orders, orders][:, None] ** 2
    coefficients = np.zeros((2 * HARMONIC_COUNT, 2))
    coefficients[[0, HARMONIC_COUNT]] = np.eye(2)  # A circle.
    for _ in range(STEP_COUNT):
        points = basis @ coefficients
        distance, point_gradient, _ = ec.gradient(points, target, closed=True)
        yield points, distance
        coefficients = coefficients - rates * (basis.T @ (2 * distance * point_gradient))


def main(output_path):
    import matplotlib.pyplot as plt

    target = make_target_outline()
    outlines, distances = zip(*fit_outline(target), strict=True)
    print(f"distance: {distances[0]:.3f} at first, {distances[-1]:.3f} after {STEP_COUNT} steps")

    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for step, colour in (0, "0.8"), (4, "0.5"), (STEP_COUNT - 1, "C0"):
        # The distance ignores position, so each outline is drawn about the target's centre.
        points, centre = (ec.resample(c, 400, closed=True).points for c in (outlines[step], target))
        points = points - points.mean(axis=0) + centre.mean(axis=0)
        left.fill(*points.T, fill=False, edgecolor=colour, linewidth=1.5, label=f"step {step}")
    left.plot(*target.T, ".", color="C3", markersize=3, label="target")
    left.set_aspect("equal")
    left.set_axis_off()
    left.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    right.plot(distances)
    right.set(xlabel="step", ylabel="elastic distance", ylim=0)
    figure.savefig(output_path, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
