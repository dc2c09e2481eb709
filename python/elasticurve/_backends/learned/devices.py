"""PyTorch's device and thread count."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

# Resolves the symbols of the OpenMP and MKL that PyTorch links. threadpoolctl cannot reach this
# MKL, which is linked statically.
_TORCH_LIBRARIES = ctypes.CDLL(torch._C.__file__)


def resolve_torch_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    # The exception type depends on the backend.
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"PyTorch cannot use device={name!r}: {error}") from error
    return device


@contextmanager
def use_single_thread() -> Iterator[None]:
    """These tensors are too small to parallelize, and PyTorch's threads hang in a forked child.

    It limits only the calling thread. ``torch.set_num_threads`` would also limit every thread that
    first uses PyTorch meanwhile.
    """
    previous_count = torch.get_num_threads()  # A thread's first call overwrites both limits.
    with ExitStack() as stack:
        _TORCH_LIBRARIES.omp_set_num_threads(1)
        stack.callback(_TORCH_LIBRARIES.omp_set_num_threads, previous_count)
        if set_mkl_limit := getattr(_TORCH_LIBRARIES, "MKL_Set_Num_Threads_Local", None):
            stack.callback(set_mkl_limit, set_mkl_limit(1))
        yield
