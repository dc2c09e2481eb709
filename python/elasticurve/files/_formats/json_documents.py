"""Reads JSON, for the formats that are based on it."""

import json
from pathlib import Path
from typing import Any

from ..._base.text import ParseError, read_utf8

# What indexing and converting raise in a document that lacks its format's structure.
STRUCTURE_ERRORS = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    OverflowError,
    RecursionError,
)


def read_json(path: Path, encoding: str | None) -> Any:
    try:
        return json.loads(read_utf8(path, encoding).decode())
    except json.JSONDecodeError as error:
        raise ParseError(path, error.lineno, f"invalid JSON: {error.msg}") from None
    except RecursionError:
        raise ValueError(f"{path}: the JSON is nested too deeply") from None


def describe_structure_error(error: Exception) -> str:
    return f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
