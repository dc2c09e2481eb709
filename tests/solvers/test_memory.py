import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import re, resource
import numpy as np
import elasticurve as ec

def get_mebibytes(field):
    return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024

walks = np.random.default_rng(0).normal(size=(3, 30_000, 2)).cumsum(axis=1)
"""


def run_script(script):
    return subprocess.check_output([sys.executable, "-c", PRELUDE + script], text=True).split()


def test_allocation_failure_raises_memory_error_and_later_calls_succeed():
    script = """
limit = int(get_mebibytes("VmSize") + 300) << 20
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
for call in (
    lambda: ec.distance(walks[0], walks[1]),
    lambda: ec.pairwise(walks, method="dp", workers=3),
    lambda: ec.pairwise(walks[0, :, 0].reshape(-1, 4).repeat(2, axis=0)),
    lambda: ec.resample(walks[0], 100_000_000),
):
    try:
        call()
    except MemoryError:
        print("MemoryError")
print(ec.distance([0, 1], [0, 4]))
"""
    assert run_script(script) == ["MemoryError"] * 4 + ["1.0"]


def test_calls_do_not_leak_memory():
    script = """
a, b = walks[0, :6], walks[1, :5]
for _ in range(2):
    for _ in range(10_000):
        ec.distance(a, b), ec.align(a, b, method="dp"), ec.pairwise([a, b]), ec.srvt(a)
    print(get_mebibytes("VmRSS"))
"""
    first, second = map(float, run_script(script))
    assert second - first < 0.2


def test_traceback_of_smooth_curves_has_bounded_memory():
    """They hold the most windows, and each window's path crosses hundreds of cells."""
    script = """
t = np.linspace(0, 1, 5000)
before = get_mebibytes("VmRSS")
ec.align(np.c_[t, np.sin(4 * t)], np.c_[np.sin(t), np.sin(5 * t**1.3)])
print(get_mebibytes("VmHWM") - before)
"""
    assert float(*run_script(script)) < 150


def test_unequal_point_counts_have_bounded_memory():
    script = """
s, t = np.linspace(0, 1, 50), np.linspace(0, 1, 100_000) ** 1.3
before = get_mebibytes("VmRSS")
ec.distance(np.c_[s, np.sin(5 * s)], np.c_[t, 1.2 * np.sin(5 * t)])
print(get_mebibytes("VmHWM") - before)
"""
    assert float(*run_script(script)) < 60
