"""NumPy versions of the inner steps of a registration. Samples have shape (count, n, dim)."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

import elasticurve as ec
from elasticurve import _core
from geodesic_reference import compute_edges, compute_srv


def convert_path_to_warp(path, grid):
    x, y = path.T
    nodes = np.arange(len(grid))
    # Among equal x, np.interp takes the last; mirroring makes that the first.
    positions = (np.interp(nodes, x, y) + np.interp(-nodes, -x[::-1], y[::-1])) / 2
    return np.r_[0, np.interp(positions, nodes, grid)[1:-1], 1]


def smooth_warp(warp, grid, width):
    """Multiplies the spectrum of the oddly extended displacement by the diffusion's response."""
    displacement = warp - grid
    spectrum = np.fft.rfft(np.r_[displacement, -displacement[-2:0:-1]])
    spectrum *= (1 + width**2 / 4 * (1 - np.cos(np.linspace(0, np.pi, len(grid))))) ** -4
    return np.r_[0, (grid + np.fft.irfft(spectrum)[: len(grid)])[1:-1], 1]


def estimate_smoothing_width(template):
    slopes = np.diff(template, axis=0)
    frequency = np.linalg.norm(np.diff(slopes, axis=0)) / (np.linalg.norm(slopes) or 1)
    return max(min(0.2 / frequency if frequency else np.inf, 0.02 * len(template)), 1.2)


def search_within_limits(template, values, penalty, min_slope, max_shift):
    """The lattice's best warp on a uniform grid, by recursion over all the allowed steps."""
    row_count, parts = len(template) - 1, math.ceil(3 / (7 * (1 - min_slope)))
    u = compute_srv(template) * row_count**0.5
    v = np.repeat(compute_srv(values) * row_count**0.5, parts, axis=0)
    steps = [step for step in product(range(1, 8), range(1, 7 * parts + 1)) if math.gcd(*step) == 1]
    steps += [(1, 10), (10, 1)]
    steps = [(a, b) for a, b in steps if min_slope <= b / (a * parts) <= 1 / min_slope]

    @cache
    def find_best_path(i, j):
        if min(i, j) <= 0 or abs(j / parts - i) > max_shift * row_count + 1e-9:
            return (0 if i == j == 0 else -np.inf), [(0, 0)]
        candidates = [(-np.inf, [])]
        for a, b in steps:
            gain, path = find_best_path(i - a, j - b)
            if gain > -np.inf:
                weight = u[i - a : i].mean(axis=0) @ v[j - b : j].mean(axis=0) + penalty
                candidates.append((gain + weight * (a * b / parts) ** 0.5, [*path, (i, j)]))
        return max(candidates)

    rows, columns = np.transpose(find_best_path(row_count, row_count * parts)[1])
    return np.interp(np.arange(row_count + 1), rows, columns) / (row_count * parts)


@dataclass
class Registrar:
    grid: np.ndarray
    min_slope: float
    smoothing: float
    method: str
    penalty: float

    def compute_warps(self, samples, template):
        """None if a solver's warp is too far from the limits, which needs the limited search.

        The DP runs on a coarser grid, and also has no reference here.
        """
        if self.method == "dp":
            return None
        alignments = ec.align_pairs(
            [ec.Curve(template, self.grid)],
            [ec.Curve(values, self.grid) for values in samples],
            method=self.method,
            penalty=self.penalty,
            workers=1,
        )
        warps = [convert_path_to_warp(each.path, self.grid) for each in alignments]
        tolerance = (estimate_smoothing_width(template) + 1) / len(self.grid)
        if max(map(self._measure_violation, warps)) > tolerance:
            return None
        return np.array([self._finish_warp(warp, template) for warp in warps])

    def step(self, samples, warps):
        """The cost and the next template."""
        grid = self.grid
        centered = self._compose_with_inverse_mean(warps)
        aligned = [
            np.column_stack([np.interp(warp, grid, channel) for channel in values.T])
            for warp, values in zip(centered, samples, strict=True)
        ]
        srvs = np.array([compute_srv(points) for points in aligned])
        residuals = np.sqrt(np.diff(centered)) - np.sqrt(np.diff(grid))
        cost = srvs.var(axis=0).sum() + self.penalty * np.sum(residuals**2) / len(samples)
        edges = compute_edges(srvs.mean(axis=0))
        return cost, np.r_[np.zeros_like(edges[:1]), np.cumsum(edges, axis=0)]

    def center_warps(self, warps, template):
        for index in range(30):
            warps = self._compose_with_inverse_mean(warps)
            for warp in warps if index == 0 else ():
                if self._measure_violation(warp) > 1e-9:
                    warp[:] = self._finish_warp(warp, template)
            warps = self._limit_slopes(warps)
            if np.abs(warps.mean(axis=0) - self.grid).max() < 1e-9:
                break
        return warps

    def _measure_violation(self, warp):
        rises, spans = (np.triu(values - values[:, None]) for values in (warp, self.grid))
        return np.max([self.min_slope * spans - rises, self.min_slope * rises - spans]) / 2

    def _finish_warp(self, warp, template):
        width = self.smoothing * estimate_smoothing_width(template)
        return self._limit_slopes([smooth_warp(self._limit_slopes([warp])[0], self.grid, width)])[0]

    def _compose_with_inverse_mean(self, warps):
        inverse_mean = np.interp(self.grid, warps.mean(axis=0), self.grid)
        return np.array([np.interp(inverse_mean, self.grid, warp) for warp in warps])

    def _limit_slopes(self, warps):
        return _core.limit_slopes(np.array(warps), self.grid, self.min_slope)
