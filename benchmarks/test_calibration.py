"""The size of each test and the coverage of each band, by simulation. Nothing here is timed."""

import numpy as np
import pytest

import elasticurve as ec
from elasticurve import statistics
from populations import SHAPE, assert_nominal_size, draw_functions, draw_outlines

COMPONENTS = ("amplitude", "phase")
PERMUTATION_COUNT = 99


def test_size(report_metrics):
    rng, labels, rows = np.random.default_rng(2027), np.repeat(range(3), (4, 6, 10)), []
    for _ in range(1000):
        fit, row = ec.register(draw_functions(rng, len(labels)), workers=1), {}
        for component in COMPONENTS:
            options = {"component": component, "workers": 1}
            groups = statistics.compare_groups(fit, labels, PERMUTATION_COUNT, rng, **options)
            results = {
                "permanova": groups,
                "dispersion": groups.dispersion,
                "changepoint": statistics.find_changepoint(
                    groups.distances, PERMUTATION_COUNT, rng
                ),
                "regression": statistics.regress_shapes(
                    fit, np.arange(len(labels)), PERMUTATION_COUNT, rng, **options
                ),
            }
            row |= {f"{component}_{name}": result.p_value for name, result in results.items()}
        rows.append(row)
    p_values = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    report_metrics(**{name: np.mean(values <= 0.05) for name, values in p_values.items()})
    for name, values in p_values.items():
        assert_nominal_size(values, is_exact="dispersion" not in name)


def draw_noisy_functions(rng, count):
    functions = draw_functions(rng, count, heights=rng.exponential(0.2, count))
    return functions + rng.normal(0, 0.02, functions.shape)


def draw_lobed_outlines(rng, count):
    return draw_outlines(rng, rng.normal(0.2, 0.02, count))


@pytest.mark.parametrize(
    ("draw_curves", "count", "sample_count", "options"),
    [
        *(
            pytest.param(
                draw_noisy_functions, count, 100, {"component": each}, id=f"{each}-{count}"
            )
            for count in (10, 40)
            for each in COMPONENTS
        ),
        pytest.param(draw_lobed_outlines, 10, 25, SHAPE, id="outlines-10"),
    ],
)
def test_coverage(draw_curves, count, sample_count, options, report_metrics):
    """Of bands for a coverage and a confidence of 0.9, each on 100 new curves."""
    rng, coverages = np.random.default_rng(2027), []
    for _ in range(sample_count):
        curves = draw_curves(rng, count)
        band = statistics.compute_tolerance_band(curves, 0.9, 0.9, workers=1, **options)
        coverages.append(band.contains_curves(draw_curves(rng, 100), workers=1).mean())
    confidence = np.mean(np.array(coverages) >= 0.9)
    report_metrics(mean_coverage=np.mean(coverages), confidence=confidence)
    assert confidence >= 0.9 - 2 * np.sqrt(0.09 / sample_count)
