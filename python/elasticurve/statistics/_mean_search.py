"""The outer loop of a mean, which verifies the descent's poses with full pose searches."""

import numpy as np

from .. import _core
from .._datamodel.alignment import Alignment
from .._datamodel.curve import Curve
from ._initial_template import orient_template
from ._mean_descent import Iterate, MeanDescent
from ._reference_frame import ReferenceFrame
from ._sample import align_to_template


class MeanSearch:
    """Keeps the best template so far, as evaluated by a full alignment of every curve."""

    template: Curve
    alignments: list[Alignment]
    _best: Iterate

    def __init__(self, descent: MeanDescent, curves: list[Curve], frame: ReferenceFrame) -> None:
        self._descent, self._curves, self._frame = descent, curves, frame
        self.history: list[float] = []

    def run_descents(self, start: Curve) -> bool:
        """Descends until a pose search finds no better poses. Returns whether it converged."""
        descent = self._descent
        self._try_template(self._make_template(start))
        current = self._best
        if descent.is_median and current.objective > 0:
            current = descent.run_step(current, split_edges=True, force_move=True)
        while True:
            current, converged = descent.iterate_to_convergence(current)
            if current is self._best:
                break
            if not self._try_template(self._frame.make_curve(current.state.template_polyline)):
                break
            decrease = current.objective - self._best.objective
            if not converged or not descent.exceeds_tolerance(decrease, self._best):
                break
            current = self._best
        if descent.is_median:  # Weiszfeld's method is slow if the median is one of the curves.
            nearest = self._curves[int(np.argmin(self._best.state.distances))]
            self._try_template(
                self._make_template(orient_template(nearest, self._curves, descent.comparison))
            )
        return converged

    def _make_template(self, curve: Curve) -> Curve:
        """The curve in the mean's reference frame, simplified if it has too many edges."""
        max_edge_count, options = self._descent.max_edge_count, self._descent.comparison.native
        if len(curve) <= max_edge_count + 1:
            return self._frame.transform_curve(curve)
        return self._frame.make_curve(_core.simplify_curve(curve._arrays, max_edge_count, options))

    def _try_template(self, template: Curve) -> bool:
        """Keeps the template, and returns True, if it lowers the objective."""
        comparison = self._descent.comparison
        workers, device = self._descent.workers, self._descent.device
        alignments = align_to_template(template, self._curves, comparison, workers, device)
        arrays = [curve._arrays for curve in self._curves]
        candidate = self._descent.evaluate_state(
            _core.MeanState(template._arrays, arrays, alignments, comparison.native)
        )
        if self.history and candidate.objective >= self.history[-1]:
            return False
        self.template, self.alignments, self._best = template, alignments, candidate
        self.history.append(candidate.objective)
        return True
