"""Learned distances: networks that estimate the elastic distance, and their training."""

from .._backends.learned import import_dependencies

import_dependencies()

from .._backends.learned.accuracy import Accuracy, accuracy  # noqa: E402
from .._backends.learned.model import Model, load  # noqa: E402
from .._backends.learned.shipped import SHIPPED, shipped  # noqa: E402
from ._training import train  # noqa: E402

__all__ = ["SHIPPED", "Accuracy", "Model", "accuracy", "load", "shipped", "train"]
