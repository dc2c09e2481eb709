"""The hooks in scikit-fda."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._base.optional import import_optional
from ._fdasrsf import Hook
from ._switch import Switch

# Each iteration gains a digit while the warps are within half a radian of their mean.
_MEAN_ITERATION_COUNT = 10


def use_in_skfda() -> Switch:
    """Makes scikit-fda's elastic registration and Karcher mean compute warps with elasticurve."""
    module, switch = import_optional("skfda.exploratory.stats._fisher_rao", "peers"), Switch()
    switch.replace_attribute(module, "optimum_reparam", Hook(module.optimum_reparam, switch))
    # With the faster solver, scikit-fda's mean of the warps could dominate the time.
    mean = partial(_compute_mean_warp, module._fisher_rao_warping_mean, switch)
    switch.replace_attribute(module, "_fisher_rao_warping_mean", mean)
    return switch


def _compute_mean_warp(
    original: Callable[..., Any], switch: Switch, warping: Any, **options: Any
) -> Any:
    """The Karcher mean of an FDataGrid of warps, each linear between its nodes."""
    if options or not switch.on:
        return original(warping, **options)
    first, last = warping.grid_points[0][[0, -1]]
    srvs = np.sqrt(np.diff(warping.data_matrix[..., 0]) / (last - first))
    mean = srvs[0]
    for _ in range(_MEAN_ITERATION_COUNT):
        mean = _core.compute_sphere_exp(mean, _core.compute_sphere_log(mean, srvs).mean(axis=0))
    fractions = np.cumsum(np.r_[0, mean**2])
    warp = np.interp(fractions, fractions[[0, -1]], [first, last])
    return warping.copy(data_matrix=[warp], sample_names=(None,))
