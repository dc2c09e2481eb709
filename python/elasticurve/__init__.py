"""Elastic shape analysis of curves under the square-root-velocity transform."""

import importlib
from typing import TYPE_CHECKING, Any

from ._base.resources import TooLargeError
from ._base.version import __version__ as __version__
from ._datamodel.curve import Curve
from ._datamodel.methods import DP, Exact, ResNet
from ._datamodel.space import Sphere

if TYPE_CHECKING:
    from ._api.batches import align_pairs, pairwise
    from ._api.compare import align, distance
    from ._api.config import instruction_sets, show_config, use_instruction_set
    from ._api.geodesic import geodesic
    from ._api.gradient import gradient
    from ._api.nearest import nearest
    from ._api.smoothing import smooth
    from ._api.transforms import inverse_srvt, resample, srvt
    from ._datamodel.alignment import Alignment
    from .files import read, trace_outlines
    from .statistics import mean, register
    from .statistics._mds import mds

__all__ = [
    "DP",
    "Alignment",
    "Curve",
    "Exact",
    "ResNet",
    "Sphere",
    "TooLargeError",
    "align",
    "align_pairs",
    "distance",
    "geodesic",
    "gradient",
    "instruction_sets",
    "inverse_srvt",
    "mds",
    "mean",
    "nearest",
    "pairwise",
    "read",
    "register",
    "resample",
    "show_config",
    "smooth",
    "srvt",
    "trace_outlines",
    "use_instruction_set",
]

# Imported on first use, to keep `import elasticurve` fast.
_LAZY_SUBMODULES = (
    "adapters",
    "cuda",
    "estimators",
    "files",
    "learn",
    "motion",
    "plot",
    "statistics",
    "synthetic",
    "torch",
)
_LAZY_ATTRIBUTES = {
    "_api.batches": ("align_pairs", "pairwise"),
    "_api.compare": ("align", "distance"),
    "_api.config": ("instruction_sets", "show_config", "use_instruction_set"),
    "_api.geodesic": ("geodesic",),
    "_api.gradient": ("gradient",),
    "_api.nearest": ("nearest",),
    "_api.smoothing": ("smooth",),
    "_api.transforms": ("inverse_srvt", "resample", "srvt"),
    "_datamodel.alignment": ("Alignment",),
    "files": ("read", "trace_outlines"),
    "statistics": ("mean", "register"),
    "statistics._mds": ("mds",),
}


def __getattr__(name: str) -> Any:
    if name in _LAZY_SUBMODULES:
        return importlib.import_module(f".{name}", __name__)
    for module_name, attribute_names in _LAZY_ATTRIBUTES.items():
        if name in attribute_names:
            globals()[name] = getattr(importlib.import_module(f".{module_name}", __name__), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
