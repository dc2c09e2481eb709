"""The little of CuPy that the package uses, in host memory, to drive the emulated kernels."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np

free_memory = 1 << 30


class DeviceArray(np.ndarray):
    @property
    def data(self):
        assert self.flags.c_contiguous
        return SimpleNamespace(ptr=self.ctypes.data)

    def __dlpack_device__(self):
        return 2, 0

    @property
    def device(self):
        return nullcontext()

    def set(self, array):
        self[...] = array

    def get(self, stream=None, out=None):
        if out is None:
            return np.array(self)
        out[...] = self
        return out


def _wrap_as_device_function(make):
    return lambda *arguments: make(*arguments).view(DeviceArray)


def _make_uninitialized_array(shape, dtype):
    """Memory that a kernel must write before it reads."""
    array = np.empty(shape, dtype)
    array.reshape(-1).view(np.uint8)[: 1 << 23] = 0xFF
    return array


def asarray(values, dtype=None, order="K"):
    copy = None if isinstance(values, DeviceArray) else True
    return np.array(values, dtype, copy=copy, order=order).view(DeviceArray)


concatenate = _wrap_as_device_function(np.concatenate)
empty = _wrap_as_device_function(_make_uninitialized_array)
from_dlpack = _wrap_as_device_function(np.asarray)
zeros = _wrap_as_device_function(np.zeros)
asnumpy = DeviceArray.get


def get_default_memory_pool():
    return SimpleNamespace(free_bytes=lambda: 0)


class _Device(nullcontext):
    id = 0
    mem_info = property(lambda self: (free_memory, free_memory))


class _Stream(nullcontext):
    ptr = 0

    def __init__(self, non_blocking=False):
        super().__init__()


def _allocate_bytes(byte_count):
    memory = _make_uninitialized_array(byte_count + 256, np.uint8)
    return SimpleNamespace(memory=memory, ptr=-(-memory.ctypes.data // 256) * 256)


cuda = SimpleNamespace(
    Device=_Device,
    Stream=_Stream,
    get_current_stream=_Stream,
    alloc=_allocate_bytes,
    alloc_pinned_memory=bytearray,
    runtime=SimpleNamespace(getDeviceCount=lambda: 1),
)
