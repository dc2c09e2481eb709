"""Loads the kernels and CuPy. Errors name the missing component, including a driver or a GPU."""

import importlib
from typing import Any, NamedTuple


class Libraries(NamedTuple):
    kernels: Any
    cupy: Any


def load_libraries() -> Libraries:
    try:
        kernels = importlib.import_module("elasticurve._cuda")
    except ModuleNotFoundError as error:
        raise RuntimeError(
            "elasticurve was built without CUDA. Put the CUDA toolkit's nvcc on the PATH, and "
            "reinstall it with: pip install . -C cmake.define.ELASTICURVE_CUDA=ON"
        ) from error
    try:
        cupy = importlib.import_module("cupy")
    except ModuleNotFoundError as error:
        raise ImportError(
            "using a GPU needs CuPy; install elasticurve with the extra [cuda12] or [cuda13], "
            "whichever matches your CUDA version"
        ) from error
    runtime = cupy.cuda.runtime
    if runtime.driverGetVersion() == 0:
        raise RuntimeError(
            'there is no NVIDIA driver on this machine; install one, or use device="cpu"'
        )
    try:
        runtime.getDeviceCount()
    except runtime.CUDARuntimeError as error:
        raise RuntimeError(
            f"no GPU can be used ({error}); check nvidia-smi and CUDA_VISIBLE_DEVICES, "
            'or use device="cpu"'
        ) from error
    return Libraries(kernels, cupy)


def describe_devices() -> str:
    try:
        runtime = load_libraries().cupy.cuda.runtime
    except (ImportError, RuntimeError) as error:
        return f"not available: {error}"
    devices = map(runtime.getDeviceProperties, range(runtime.getDeviceCount()))
    return ", ".join(device["name"].decode() for device in devices)
