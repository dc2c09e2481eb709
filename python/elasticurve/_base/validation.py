"""Validation of scalar parameters."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np


def validate_integer(
    value: object, name: str, minimum: int = -(2**31), maximum: int = 2**31 - 1
) -> int:
    """The default range is that of a C++ ``int``, for values whose limits the core checks."""
    if type(value) is int and minimum <= value <= maximum:  # Checking for Integral is slow.
        return value
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if not minimum <= int(value) <= maximum:
        raise ValueError(f"{name} must be from {minimum:,} to {maximum:,}, got {value}")
    return int(value)


def validate_float(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    return float(value)


def validate_bool(value: object, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def validate_choice(value: object, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
    return value


def validate_result[Result](function_name: str, value: object, result_type: type[Result]) -> Result:
    if not isinstance(value, result_type):
        raise TypeError(f"expected the result of {function_name}, got a {type(value).__name__}")
    return value
