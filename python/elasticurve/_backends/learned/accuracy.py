"""The two measures of Hartman et al. (2021), section 4.2."""

from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ..._base.arrays import as_real_array

# Distances below this fraction of the maximum are treated as zero.
_ZERO_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Accuracy:
    """The mean of ``|estimate - exact| / exact``, and Pearson's correlation."""

    relative_error: float
    correlation: float

    @override
    def __str__(self) -> str:
        return f"mean relative error {self.relative_error:.3f}, correlation {self.correlation:.3f}"


def accuracy(estimates: ArrayLike, exact: ArrayLike) -> Accuracy:
    """Excludes pairs at distance zero, such as a matrix's diagonal. An undefined value is NaN."""
    estimated_values = as_real_array(estimates, "estimates")
    exact_values = as_real_array(exact, "exact")
    if estimated_values.shape != exact_values.shape:
        raise ValueError(
            f"estimates has shape {estimated_values.shape}, but exact has {exact_values.shape}"
        )
    for name, values in ("estimates", estimated_values), ("exact", exact_values):
        if not np.isfinite(values).all():
            raise ValueError(f"{name} must be finite, got {values[~np.isfinite(values)][0]}")
    is_nonzero = exact_values > _ZERO_TOLERANCE * exact_values.max(initial=0)
    if not is_nonzero.any():
        return Accuracy(np.nan, np.nan)
    estimated_values, exact_values = estimated_values[is_nonzero], exact_values[is_nonzero]
    has_variance = np.ptp(estimated_values) > 0 and np.ptp(exact_values) > 0
    correlation = np.corrcoef(estimated_values, exact_values)[0, 1] if has_variance else np.nan
    return Accuracy(float(np.abs(estimated_values / exact_values - 1).mean()), float(correlation))
