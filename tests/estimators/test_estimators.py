import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import DBSCAN
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils import estimator_checks

import elasticurve as ec
from elasticurve.estimators import (
    ElasticDistances,
    ElasticKMeans,
    ElasticNeighborsClassifier,
    ElasticRegistration,
    FunctionPCA,
    TangentPCA,
)
from samples import make_lobed_outline, make_waves
from shapes import make_random_walk

X, Y = make_waves(16)
TRANSFORMERS = [
    ElasticDistances(),
    ElasticKMeans(2, n_init=1, random_state=0),
    ElasticRegistration(),
    TangentPCA(2),
    FunctionPCA(2),
    FunctionPCA(2, kind="amplitude"),
]


@pytest.mark.parametrize("estimator", [*TRANSFORMERS, ElasticNeighborsClassifier()], ids=repr)
def test_estimator_follows_scikit_learn_conventions(estimator):
    for check in "no_attributes_set_in_init", "get_params_invariance", "set_params":
        getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)
    method_name = "transform" if hasattr(estimator, "transform") else "predict"
    with pytest.raises(NotFittedError):
        getattr(estimator, method_name)(X)
    inputs = [function.copy() for function in X]
    fitted = clone(estimator).fit(inputs, Y)
    expected = getattr(fitted, method_name)(X)
    inputs[0][:] = 0
    assert np.array_equal(getattr(pickle.loads(pickle.dumps(fitted)), method_name)(X), expected)


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=repr)
def test_transformer_works_in_a_grid_search(transformer):
    expected = clone(transformer).fit_transform(X)
    np.testing.assert_allclose(clone(transformer).fit(X).transform(X), expected, atol=1e-10)
    pipeline = make_pipeline(transformer, SVC(C=100, kernel="linear"))
    grid = {f"{pipeline.steps[0][0]}__penalty": [0, 0.1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X[:12], Y[:12])
    assert search.score(X[12:], Y[12:]) == 1


def test_distances_feed_precomputed_estimators():
    fitted = ElasticDistances(penalty=0.5).fit(X[:5])
    assert np.array_equal(fitted.transform(X[5:]), ec.pairwise(X[5:], X[:5], penalty=0.5))
    pipeline = make_pipeline(ElasticDistances(), DBSCAN(0.5, min_samples=2, metric="precomputed"))
    assert adjusted_rand_score(pipeline.fit_predict(X), Y) == 1


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [1, 4])
def test_classifier_equals_voting_on_the_full_matrix(k, weights):
    sample, labels = [make_random_walk(seed, 6 + seed % 4) for seed in range(20)], list("abc" * 4)
    classifier = ElasticNeighborsClassifier(k, weights=weights).fit(sample[:12], labels)
    voter = KNeighborsClassifier(k, weights=weights, metric="precomputed")
    reference = make_pipeline(ElasticDistances(), voter).fit(sample[:12], labels)
    np.testing.assert_allclose(classifier.predict_proba(sample), reference.predict_proba(sample))
    assert np.array_equal(classifier.predict(sample), reference.predict(sample))
    search = GridSearchCV(classifier, {"n_neighbors": [1, 3]}, cv=2, error_score="raise")
    assert search.fit([ec.Curve(x) for x in X], Y).best_score_ == 1


def test_kmeans_recovers_clusters_of_closed_shapes():
    lobe_counts = [2, 3, 4] * 3
    sample = [make_lobed_outline(n, 0.3 + k / 100, 16 + k, k) for k, n in enumerate(lobe_counts)]
    options = {"closed": True, "ignore": ("rotation", "scale")}
    fitted = ElasticKMeans(3, n_init=1, random_state=0, **options).fit(sample)
    assert adjusted_rand_score(fitted.labels_, lobe_counts) == 1
    assert np.array_equal(fitted.predict(sample), fitted.labels_)
    centres = [fitted.cluster_centers_[label] for label in fitted.labels_]
    angles = [alignment.angle for alignment in ec.align_pairs(centres, sample, **options)]
    assert fitted.inertia_ == pytest.approx(np.sum(np.square(angles)))
    assert fitted.score(sample) == pytest.approx(-fitted.inertia_)


def test_kmeans_handles_weights_and_duplicate_curves():
    fitted = ElasticKMeans(1).fit(X[:2], sample_weight=[2, 6])
    assert fitted.inertia_ == pytest.approx(1.5 * ec.distance(*X[:2]) ** 2)
    assert ElasticKMeans(3, random_state=0).fit([X[0]] * 4).inertia_ == 0


def test_pca_scores_have_feature_names_and_an_inverse():
    fitted = FunctionPCA(2, kind="phase").set_output(transform="pandas").fit(X)
    scores = fitted.transform(X[:3])
    assert list(scores) == ["functionpca0", "functionpca1"]
    assert all(np.all(np.diff(warp) > 0) for warp in fitted.inverse_transform(scores))


@pytest.mark.parametrize(
    ("transformer", "column_count"), [(ElasticDistances(), 6), (ElasticKMeans(2, n_init=1), 2)]
)
def test_distance_transformers_support_pandas_output(transformer, column_count):
    frame = transformer.set_output(transform="pandas").fit_transform(X[:6])
    prefix = type(transformer).__name__.lower()
    assert list(frame) == [f"{prefix}{index}" for index in range(column_count)]


def test_kmeans_predicts_and_scores_with_pandas_output():
    fitted = ElasticKMeans(2, n_init=1).set_output(transform="pandas").fit(X[:6])
    assert np.array_equal(fitted.predict(X[:6]), fitted.labels_)
    assert fitted.score(X[:6]) == pytest.approx(-fitted.inertia_)


def test_transform_inherits_closed_from_fit():
    outline = make_lobed_outline(3, 0.2, 12)
    fitted = ElasticDistances().fit([ec.Curve(outline, closed=True)])
    assert fitted.transform([np.roll(outline, 3, axis=0)]) == pytest.approx(0, abs=1e-7)
    with pytest.raises(ValueError, match="closed"):
        fitted.transform([ec.Curve(outline)])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (ElasticKMeans(17), "n_clusters must be from 1 to 16"),
        (ElasticNeighborsClassifier(17), "n_neighbors must be from 1 to 16"),
        (ElasticDistances(ignore="size"), "ignore must be one of"),
        (FunctionPCA(kind="vertical"), "kind must be"),
    ],
)
def test_fit_rejects_invalid_parameters(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X, Y)
