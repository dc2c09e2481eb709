"""The device and stream of a call, and array transfers."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import numpy as np

from ..._base.arrays import Array, is_on_gpu
from ..._datamodel.landmarks import reject_landmarks
from . import libraries as libraries_module


class Device:
    """Results have the array type of ``example``, or NumPy's if it is None."""

    def __init__(self, libraries: libraries_module.Libraries, index: int, example: Any) -> None:
        self.kernels, self.cupy = libraries
        self._index, self._example = index, example
        self.session = self.kernels.Session(
            index,
            self.cupy.cuda.get_current_stream().ptr,
            self.cupy.cuda.alloc,
            partial(_get_free_bytes, self.cupy),
            self.kernels.launch_parameters,
        )

    @property
    def keeps_results(self) -> bool:
        return self._example is not None

    def import_array(self, array: Any) -> Any:
        """Wraps a GPU array as a CuPy array, without a copy."""
        if (index := array.__dlpack_device__()[1]) != self._index:
            raise ValueError(
                f"all arrays must be on the same GPU, cuda:{self._index}, got one on cuda:{index}"
            )
        return self.cupy.from_dlpack(array.detach() if _is_tensor(array) else array)

    def export_array(self, array: Any) -> Any:
        if not self.keeps_results:
            return self.cupy.asnumpy(array)
        return sys.modules["torch"].from_dlpack(array) if _is_tensor(self._example) else array

    def download_pinned(self, array: Any) -> Array:
        """Copies a finished array to the host, from any thread, while kernels run."""
        cuda = self.cupy.cuda
        with cuda.Device(self._index):
            memory = cuda.alloc_pinned_memory(array.nbytes)
            copy: Array = np.frombuffer(memory, array.dtype, array.size).reshape(array.shape)
            array.get(stream=cuda.Stream(non_blocking=True), out=copy)
        return copy

    def close(self) -> None:
        """Frees the workspaces and streams, which results that refer to this device do not need."""
        self.session = None


def _get_free_bytes(cupy: Any) -> int:
    return int(cupy.cuda.Device().mem_info[0] + cupy.get_default_memory_pool().free_bytes())


def parse_gpu_index(device: str) -> int | None:
    """The index in a name like "cuda:1", or None for "cuda"."""
    match = re.fullmatch(r"cuda(?::(\d+))?", device)
    if match is None:
        raise ValueError(f'device must be "cpu", "cuda" or like "cuda:1", got {device!r}')
    return None if match[1] is None else int(match[1])


@contextmanager
def activate_device(name: str, *collections: Sequence[Any]) -> Iterator[Device]:
    """Activates the GPU of ``name`` or of the collections, and the caller's stream."""
    index = parse_gpu_index(name)
    reject_landmarks(_iterate_arrays(collections), f'device="{name}"', 'give device="cpu"')
    libraries = libraries_module.load_libraries()
    cuda = libraries.cupy.cuda
    example = next(filter(is_on_gpu, _iterate_arrays(collections)), None)
    if index is None:
        index = cuda.Device().id if example is None else example.__dlpack_device__()[1]
    if index >= cuda.runtime.getDeviceCount():
        raise ValueError(
            f"there is no {name}; this machine has {cuda.runtime.getDeviceCount()} GPUs"
        )
    with cuda.Device(index):
        stream = cuda.get_current_stream()
        if _is_tensor(example):
            stream = cuda.Stream.from_external(_TorchStream(index))
        with stream, closing(Device(libraries, index, example)) as device:
            yield device


def _iterate_arrays(collections: Sequence[Sequence[Any]]) -> Iterator[Any]:
    for collection in collections:
        yield from [collection] if hasattr(collection, "shape") else collection


def _is_tensor(array: Any) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


class _TorchStream:
    """PyTorch's current stream, in the stream protocol, which its older versions lack."""

    def __init__(self, index: int) -> None:
        self._stream = sys.modules["torch"].cuda.current_stream(index)

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self._stream.cuda_stream
