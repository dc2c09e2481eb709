"""A NumPy reference for the gradient of the distance: the chain rule, one segment at a time."""

import numpy as np


def _divide_or_zero(values, divisors):
    return values / np.where(divisors > 0, divisors, np.inf)


class _Segments:
    """One curve's SRV on each segment of a path, as ``srv``."""

    def __init__(self, points, positions, is_reversed, closed, ignore_scale):
        self._shape, self._ignore_scale = np.shape(points), ignore_scale
        self._points = np.reshape(points, (len(points), -1)).astype(np.float64)
        fractions, last = np.diff(positions)[:, None], len(points) - 1
        vertex_count = round(positions[-1] - positions[0]) if closed else last + 1
        self._repeats_first_point = vertex_count == last
        edge_indices = (positions[:-1] + fractions[:, 0] / 2).astype(np.intp)
        self._tails, self._heads = (
            (last - vertices if is_reversed else vertices) % vertex_count
            for vertices in (edge_indices, edge_indices + 1)
        )
        edges = self._points[self._heads] - self._points[self._tails]
        lengths = np.linalg.norm(edges, axis=1, keepdims=True)
        self._directions = _divide_or_zero(edges, lengths)
        self._scales = np.sqrt(_divide_or_zero(fractions, lengths))
        if ignore_scale:
            self._scales /= np.sqrt(np.vdot(lengths, fractions))
        self.srv = edges * self._scales

    def compute_point_gradient(self, srv_gradient):
        if self._ignore_scale:
            srv_gradient = srv_gradient - self.srv * np.vdot(self.srv, srv_gradient)
        projections = (self._directions * srv_gradient).sum(axis=1, keepdims=True)
        edge_gradient = self._scales * (srv_gradient - self._directions * projections / 2)
        gradient = np.zeros_like(self._points)
        np.add.at(gradient, self._heads, edge_gradient)
        np.add.at(gradient, self._tails, -edge_gradient)
        if self._repeats_first_point:
            gradient[[0, -1]] = gradient[0] / 2
        return gradient.reshape(self._shape)


def compute_gradients(alignment, a, b, ignore=()):
    """The gradients of ``alignment.distance`` for the points of a and of b."""
    options = alignment.closed, "scale" in ignore
    first = _Segments(a, alignment.path[:, 0], False, *options)
    second = _Segments(b, alignment.path[:, 1], alignment.reversed, *options)
    residuals = first.srv - second.srv @ alignment.rotation.T
    is_zero = alignment.distance <= 1e-12 * np.linalg.norm(first.srv)
    norm = np.inf if is_zero else max(alignment.distance, np.linalg.norm(residuals))
    return (
        first.compute_point_gradient(residuals / norm),
        second.compute_point_gradient(-residuals / norm @ alignment.rotation),
    )
