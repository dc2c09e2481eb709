"""``--smooth``, and the options of ``register``."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import elasticurve as ec
from elasticurve.cli import main
from elasticurve.statistics import amplitude_pca
from gait import evaluate_leg, simulate_cycles

FUNCTIONS = simulate_cycles(40, 0.02, evaluate_leg, count=4).functions


@pytest.fixture(autouse=True)
def input_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("gait.npy", FUNCTIONS)


@pytest.mark.parametrize(
    ("arguments", "width"),
    [("--smooth gait.npy", "auto"), ("gait.npy --smooth", "auto"), ("--smooth 3% gait.npy", 0.03)],
)
def test_smooth_option(arguments, width):
    assert main(["distances", "-o", "d.npy", *arguments.split()]) == 0
    np.testing.assert_allclose(np.load("d.npy"), ec.pairwise(ec.smooth(FUNCTIONS, width)))


def test_register_writes_each_channel():
    np.save("template.npy", FUNCTIONS[:1])
    options = "--template template.npy --max-shift 0.05 --denoise 0.02 --channel-weights 1,1,50"
    assert main(f"register gait.npy -o aligned.npy {options}".split()) == 0
    fit = ec.register(
        FUNCTIONS, template=FUNCTIONS[0], max_shift=0.05, denoise=0.02, channel_weights=[1, 1, 50]
    )
    table = np.load("aligned.npy")
    np.testing.assert_allclose(table[..., 1:4], fit.aligned)
    np.testing.assert_allclose(table[..., 4], fit.warps)
    np.testing.assert_allclose(table[0, :, 5:], FUNCTIONS[0])


def test_plots_show_each_channel_against_time():
    fit, figure = ec.register(FUNCTIONS), Figure()
    axes = ec.plot.registration(fit, axes=list(Figure().subplots(7)))
    ec.plot.modes(amplitude_pca(fit), deviations=[0], ax=figure.subplots())
    for channel, ax in enumerate(figure.axes):
        expected = np.c_[fit.t, fit.template[:, channel]]
        np.testing.assert_allclose(axes[2 * channel + 1].lines[0].get_xydata(), expected)
        np.testing.assert_allclose(ax.lines[0].get_xydata(), expected, atol=1e-9)
    assert len(figure.axes) == 3
