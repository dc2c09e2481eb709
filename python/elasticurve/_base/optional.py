"""Optional dependencies, imported on use."""

import importlib
from typing import Any


def import_optional(module: str, extra: str) -> Any:
    """If ``module`` is missing, the ImportError names the ``extra`` that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this feature needs {module.partition('.')[0]}; install elasticurve with the extra "
            f'[{extra}], as in: pip install ".[{extra}]" in its source directory'
        ) from error
