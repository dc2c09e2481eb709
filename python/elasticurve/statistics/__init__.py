"""Means, registration, principal components and inference. They depend on NumPy only."""

from ._changepoint import Changepoint, find_changepoint
from ._depths import compute_depths, compute_phase_distances, find_outliers
from ._function_pca import amplitude_pca, joint_pca, phase_pca
from ._groups import GroupComparison, PairComparison, compare_groups
from ._mean import Mean, mean
from ._pca import PCA
from ._permutations import PermutationTest
from ._register import register
from ._registration import Registration
from ._regression import ShapeRegression, regress_shapes
from ._tangent_pca import tangent_pca
from ._tolerance_band import ToleranceBand, compute_tolerance_band

__all__ = [
    "PCA",
    "Changepoint",
    "GroupComparison",
    "Mean",
    "PairComparison",
    "PermutationTest",
    "Registration",
    "ShapeRegression",
    "ToleranceBand",
    "amplitude_pca",
    "compare_groups",
    "compute_depths",
    "compute_phase_distances",
    "compute_tolerance_band",
    "find_changepoint",
    "find_outliers",
    "joint_pca",
    "mean",
    "phase_pca",
    "register",
    "regress_shapes",
    "tangent_pca",
]
