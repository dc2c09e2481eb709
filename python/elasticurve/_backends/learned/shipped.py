"""The models that come with the package."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import override

import numpy as np

from ... import _core
from ..._base.arrays import Array
from ..._base.progress import ProgressCallback
from ..._datamodel.curve import CurveArrays
from ..._datamodel.methods import LearnedMethod
from .model import Model, load
from .space import Space

_MODEL_NAMES = {
    Space(1, closed=False, ignore_rotation=False): "functions",
    Space(2, closed=True, ignore_rotation=True): "outlines",
    Space(3, closed=False, ignore_rotation=True): "space_curves",
}


@cache
def shipped(name: str) -> Model:
    """The model for "functions", "outlines" or "space_curves"."""
    if name not in _MODEL_NAMES.values():
        raise ValueError(f"name must be one of {', '.join(_MODEL_NAMES.values())}, got {name!r}")
    return load(Path(__file__).with_name("models") / f"{name}.safetensors")


class Shipped(LearnedMethod):
    """Delegates to the shipped model for the curves' dimension and the options."""

    @override
    def compute_digest(self) -> str:
        return " ".join(shipped(name).compute_digest() for name in _MODEL_NAMES.values())

    @override
    def estimate_matrix(
        self,
        curves: Sequence[CurveArrays],
        others: Sequence[CurveArrays] | None,
        options: _core.Options,
        device: str,
        workers: int,
        on_progress: ProgressCallback,
    ) -> Array:
        if not curves:
            return np.zeros((0, len(others or ())))
        space = Space.from_options(curves[0][0], options)
        if space not in _MODEL_NAMES:
            raise ValueError(
                f"no shipped model is for {space}; "
                f"they are for {'; '.join(map(str, _MODEL_NAMES))}. "
                "Train one with elasticurve.learn.train(curves, ...) or `elasticurve train`, "
                "and pass it as the method"
            )
        model = shipped(_MODEL_NAMES[space])
        return model.estimate_matrix(curves, others, options, device, workers, on_progress)


# The model behind method="learned".
SHIPPED = Shipped()
