"""Batched operations on a GPU. For distances, pass ``device="cuda"`` to ``pairwise``.

Each takes an array ``(count, n[, d])`` or a sequence of curves of mixed lengths, from NumPy, CuPy
or PyTorch, and returns the same array type. Float32 stays float32.
"""

from .._backends.cuda.alignments import DeviceAlignment
from ._transforms import apply_warp, interpolate, inverse_srvt, resample, srvt, warp_gain

__all__ = [
    "DeviceAlignment",
    "apply_warp",
    "interpolate",
    "inverse_srvt",
    "resample",
    "srvt",
    "warp_gain",
]
