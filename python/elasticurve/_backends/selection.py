"""The only code that chooses between the CPU solvers, CUDA and a learned method."""

from dataclasses import replace

from .._datamodel.options import ComparisonOptions, ExecutionOptions
from .cpu import CpuBackend
from .oriented import OrientedBackend
from .partial import PartialBackend
from .protocol import Backend
from .sphere import SphereBackend

_DEFAULT_EXECUTION = ExecutionOptions()
# Backends are stateless, and constructing one takes 4% of the distance of two short curves.
_cached_backend: Backend | None = None


def select_backend(
    comparison: ComparisonOptions, execution: ExecutionOptions = _DEFAULT_EXECUTION
) -> Backend:
    global _cached_backend
    cached = _cached_backend
    if cached is not None and cached.comparison is comparison and cached.execution is execution:
        return cached
    backend = _create_backend(comparison, execution)
    if comparison.space is not None:
        backend = SphereBackend(backend, comparison.space)
    elif comparison.orients_curves:
        undirected = replace(comparison, ignore=comparison.ignore | {"direction"})
        backend = OrientedBackend(backend, _create_backend(undirected, execution))
    # Other options could keep an executor or a model alive.
    if execution is _DEFAULT_EXECUTION and not comparison.is_learned:
        _cached_backend = backend
    return backend


def _create_backend(comparison: ComparisonOptions, execution: ExecutionOptions) -> Backend:
    if comparison.partial:
        return PartialBackend(comparison, execution)
    if comparison.is_learned:
        from .learned.backend import LearnedBackend

        return LearnedBackend(comparison, execution)
    if execution.device != "cpu":
        from .cuda.backend import CudaBackend

        return CudaBackend(comparison, execution)
    return CpuBackend(comparison, execution)
