"""scikit-learn estimators that take collections of curves, of any lengths, as ``X``."""

from .._base.optional import import_optional

import_optional("sklearn", "sklearn")

from ._distances import ElasticDistances, ElasticNeighborsClassifier  # noqa: E402
from ._kmeans import ElasticKMeans  # noqa: E402
from ._smoothing import ElasticSmoother  # noqa: E402
from ._transformers import ElasticRegistration, FunctionPCA, TangentPCA  # noqa: E402

__all__ = [
    "ElasticDistances",
    "ElasticKMeans",
    "ElasticNeighborsClassifier",
    "ElasticRegistration",
    "ElasticSmoother",
    "FunctionPCA",
    "TangentPCA",
]
