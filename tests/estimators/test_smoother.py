import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import elasticurve as ec
from elasticurve.estimators import ElasticRegistration, ElasticSmoother, FunctionPCA
from gait import evaluate_leg, simulate_cycles

FUNCTIONS = simulate_cycles(60, 0.03, count=6).functions


def test_smoother_applies_the_fitted_width_to_new_curves():
    smoother = pickle.loads(pickle.dumps(clone(ElasticSmoother()).fit(FUNCTIONS)))
    np.testing.assert_array_equal(smoother.transform(FUNCTIONS), ec.smooth(FUNCTIONS))
    clean = [np.abs(np.linspace(-1, 1, 41))]
    np.testing.assert_array_equal(smoother.transform(clean), ec.smooth(clean, smoother.width_))


def test_rescaling_gives_a_mean_length_of_one():
    curves = ElasticSmoother(rescale=True).fit_transform(1000 * FUNCTIONS)
    assert np.abs(np.diff(curves)).sum(axis=1).mean() == pytest.approx(1)


def test_registration_estimators_take_channels_and_the_options_of_register():
    functions = simulate_cycles(60, 0.02, evaluate_leg, count=4).functions
    options = {"median": True, "denoise": 0.01, "max_shift": 0.05, "channel_weights": [1, 1, 50]}
    estimator = clone(ElasticRegistration(**options))
    expected = ec.register(functions, **options).aligned.reshape(4, 180)
    np.testing.assert_array_equal(estimator.fit_transform(functions), expected)
    np.testing.assert_allclose(estimator.transform(functions), expected)
    pipeline = make_pipeline(ElasticSmoother(), FunctionPCA(2)).set_output(transform="pandas")
    assert pipeline.fit_transform(functions).shape == (4, 2)
