"""The instruction set, threads and GPUs that this process uses."""

from .. import _core
from .._base.resources import resolve_worker_count


def instruction_sets() -> list[str]:
    """The SIMD instruction sets that this processor can run. The last is the default."""
    return _core.get_instruction_sets()


def use_instruction_set(name: str) -> None:
    """Makes all later calls in this process use one of :func:`instruction_sets`."""
    _core.use_instruction_set(name)


def show_config() -> None:
    """Prints the instruction set, the default number of threads, and the state of CUDA."""
    from .._backends.cuda.libraries import describe_devices

    print(f"instruction set: {_core.get_instruction_set()} (of {', '.join(instruction_sets())})")
    print(f"threads: {resolve_worker_count()}")
    print(f"CUDA: {describe_devices()}")
