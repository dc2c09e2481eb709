from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

import elasticurve as ec
import host_cupy
from elasticurve._backends.cuda import device as device_module
from elasticurve._backends.cuda import libraries

settings.register_profile(
    "deterministic",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("deterministic")


@pytest.fixture(params=ec.instruction_sets())
def instruction_set(request):
    ec.use_instruction_set(request.param)
    yield request.param
    ec.use_instruction_set(ec.instruction_sets()[-1])


@pytest.fixture(params=["emulated", "emulated_reversed", "gpu"])
def cupy(request, monkeypatch):
    """Sends device="cuda" to the emulation, in both lane orders, and then to a real GPU."""
    if request.param == "gpu":
        try:
            return libraries.load_libraries().cupy
        except (ImportError, RuntimeError) as error:
            pytest.skip(str(error))
    kernels = pytest.importorskip("elasticurve._cuda_emulated")
    monkeypatch.setattr(kernels.emulated_device, "reverse_lanes", request.param != "emulated")
    monkeypatch.setattr(
        libraries, "load_libraries", lambda: libraries.Libraries(kernels, host_cupy)
    )
    return host_cupy


class Dispatch:
    """What the dispatch layer did since the last ``reset``, and its parameters for one test."""

    def __init__(self, monkeypatch):
        self.kernels, self._monkeypatch = libraries.load_libraries().kernels, monkeypatch
        self.reset()

    def reset(self):
        self.launch_counts = Counter()
        self.traced_pair_count = self.deferred_pair_count = self.max_workspace_bytes = 0

    def add_statistics(self, statistics):
        self.launch_counts.update(statistics.launch_counts)
        self.traced_pair_count += statistics.traced_pair_count
        self.deferred_pair_count += statistics.deferred_pair_count
        self.max_workspace_bytes = max(self.max_workspace_bytes, statistics.max_workspace_bytes)

    @property
    def solvers(self):
        return set(self.launch_counts) - {"prepare", "greedy_gain", "traceback"}

    def set_parameters(self, **values):
        for name, value in values.items():
            self._monkeypatch.setattr(self.kernels.launch_parameters, name, value)


@pytest.fixture
def dispatch(cupy, monkeypatch):
    recorder, close = Dispatch(monkeypatch), device_module.Device.close

    def record_and_close(device):
        recorder.add_statistics(device.session.statistics)
        close(device)

    monkeypatch.setattr(device_module.Device, "close", record_and_close)
    return recorder
