"""``mean`` and ``register`` solve their alignments on the device."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve.cli import main
from shapes import make_outline, make_planar_rotation, make_random_walk

T = np.linspace(0, 1, 40)
FUNCTIONS = np.array([np.sin(7 * T**power) for power in (0.8, 1, 1.1, 1.3)])
WALKS = [make_random_walk(0, 8) + 0.3 * make_random_walk(seed, 8) for seed in (1, 2, 3)]
OUTLINES = [make_outline(seed, 6) @ make_planar_rotation(seed) for seed in range(2)]


@pytest.mark.parametrize(
    ("curves", "options"),
    [
        (WALKS, {"median": True, "weights": [1, 2, 0]}),
        ([np.repeat(walk, 2, axis=0) for walk in WALKS], {"ignore": ("rotation", "scale")}),
        (OUTLINES, {"closed": True, "penalty": 0.1}),
        (FUNCTIONS, {}),
    ],
    ids=["median", "rotation", "closed", "functions"],
)
def test_mean_matches_the_cpu(dispatch, curves, options):
    actual = ec.mean(curves, device="cuda", tolerance=0.01, **options)
    expected = ec.mean(curves, tolerance=0.01, **options)
    np.testing.assert_allclose(actual.distances, expected.distances, rtol=1e-3, atol=1e-6)
    # More than those of the full alignments, of which there is one for each entry of the history.
    assert dispatch.launch_counts["prepare"] > 2 * len(actual.history)


@pytest.mark.parametrize("template", [None, FUNCTIONS[1]], ids=["mean", "template"])
@pytest.mark.parametrize(("method", "tolerance"), [("exact", 1e-9), ("dp", 0.01)])
def test_registration_matches_the_cpu(dispatch, method, tolerance, template):
    options = {"method": method, "template": template}
    actual = ec.register(FUNCTIONS, device="cuda", **options)
    assert dispatch.solvers & {"dp", "exact_sweep"}
    np.testing.assert_allclose(
        actual.warps, ec.register(FUNCTIONS, **options).warps, atol=tolerance
    )


@pytest.mark.parametrize("command", ["mean", "register"])
def test_commands_take_a_device(dispatch, tmp_path, command):
    source, output = tmp_path / "functions.npy", tmp_path / "result.csv"
    np.save(source, FUNCTIONS[..., None])
    assert not main([command, str(source), "--device", "cuda", "--output", str(output)])
    assert dispatch.solvers and output.exists()


@pytest.mark.parametrize("call", [ec.mean, ec.register])
def test_invalid_device_is_rejected(call):
    with pytest.raises(ValueError, match='device must be "cpu", "cuda"'):
        call(FUNCTIONS, device="gpu")
