"""The result of matching all of a curve a with an arc of a curve b."""

import math
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array
from .alignment import Alignment, CurveInterpolator
from .times import as_time_array
from .warps import interpolate_across_jumps


class PartialAlignment(Alignment):
    """Its path covers only the arc, so the properties that assume all of b differ."""

    def __init__(
        self,
        result: _core.AlignmentResult,
        a: CurveInterpolator,
        b: CurveInterpolator,
        ignores_scale: bool,
    ) -> None:
        super().__init__(result, a, b)
        self._ignores_scale = ignores_scale

    @property
    @override
    def phase(self) -> float:
        """That of the matching with the arc alone."""
        start, end = self.path[[0, -1], 1]
        indices = np.r_[start, np.arange(math.floor(start) + 1, end), end]
        indices_b = self._b.point_count - 1 - indices if self.reversed else indices
        times = self._b.interpolate_times(indices_b) * (-1 if self.reversed else 1)
        # An end can be within rounding of a vertex's time.
        times, kept = np.unique(times, return_index=True)
        if len(times) < 2:
            return math.pi / 2
        arc = CurveInterpolator((self._b.interpolate_points(indices_b[kept]), times), closed=False)
        whole = Alignment(self, self._a, arc)  # type: ignore[arg-type]
        positions = np.interp(self.path[:, 1], indices[kept], np.arange(len(kept)))
        whole.path, whole.reversed = np.column_stack([self.path[:, 0], positions]), False
        return whole.phase

    @override
    def inverse_warp(self, t: ArrayLike | None = None) -> Array:
        times = self._b.times[: self._b.point_count] if t is None else as_time_array(t, "t")
        if not np.isfinite(times).all():
            raise ValueError(f"t must be finite, got {times[~np.isfinite(times)][0]}")
        increasing = slice(None, None, -1 if self.reversed else 1)
        times_a, times_b = (side[increasing] for side in self.matched_times)
        tolerance = 1e-9 * self._b.period
        start, end = times_b[0] - tolerance, times_b[-1] + tolerance
        if self._b.closed:
            times = start + (times - start) % self._b.period
        mapped = interpolate_across_jumps(np.clip(times, *times_b[[0, -1]]), times_b, times_a)
        return np.where((times >= start) & (times <= end), mapped, np.nan)
