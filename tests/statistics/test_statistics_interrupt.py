"""Ctrl-C interrupts the native steps."""

import signal
from contextlib import contextmanager

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import _core
from shapes import make_random_walk


@contextmanager
def interrupt_after(cpu_seconds):
    previous_handler = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous_handler)


def make_slow_options():
    """Each solve takes minutes, so a test finishes promptly only if the call is interrupted."""
    options = _core.Options()
    options.method = _core.Method.resnet
    options.training.steps, options.training.tolerance = 1_000_000, 0
    return options


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("step_name", ["mean", "registration"])
def test_keyboard_interrupt_stops_a_step(step_name, workers):
    template, *curves = (make_random_walk(seed, 2000) for seed in range(3))
    options, results = make_slow_options(), []
    alignments = ec.align_pairs([template], curves, method="none")
    state = _core.MeanState((template, None), [(c, None) for c in curves], alignments, options)
    registrar = _core.Registrar(np.linspace(0, 1, 2000), 0.1, 1, 1, options, workers, None)
    function, *arguments = {
        "mean": (_core.step_mean, state, np.full(2, 0.5), 2000, True, 0, options, workers, None),
        "registration": (registrar.step, np.array(curves), template, False, None),
    }[step_name]
    with interrupt_after(0.1), pytest.raises(KeyboardInterrupt):
        # No bytecode runs between the call and the append, so a late interrupt leaves a result.
        results.extend(map(function, *([argument] for argument in arguments)))
    assert results == []
    assert ec.mean([ec.Curve([0, 1]), ec.Curve([0, 9])]).variance == pytest.approx(1)
