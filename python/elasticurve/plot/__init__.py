"""Plots on matplotlib axes. Each call takes ``ax`` or creates a figure, and returns the axes."""

from ._alignments import matching, warp
from ._bands import tolerance_band
from ._boxplot import boxplot
from ._coverage import coverage
from ._geodesic import geodesic
from ._groups import group_means
from ._matrices import dendrogram, heatmap
from ._mds_map import mds_map
from ._poses import poses
from ._regression import regression
from ._statistics import mean, modes, registration
from ._tracks import tracks

__all__ = [
    "boxplot",
    "coverage",
    "dendrogram",
    "geodesic",
    "group_means",
    "heatmap",
    "matching",
    "mds_map",
    "mean",
    "modes",
    "poses",
    "registration",
    "regression",
    "tolerance_band",
    "tracks",
    "warp",
]
