"""Options are validated where they are given, and select one backend."""

import inspect
import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

import elasticurve as ec
from elasticurve._backends.selection import select_backend
from elasticurve._datamodel.options import (
    COMPARISON_DEFAULTS,
    ComparisonKeywords,
    ComparisonOptions,
    ExecutionOptions,
)
from shapes import make_random_walk

A, B = make_random_walk(0, 5), make_random_walk(1, 6)
ARGUMENTS = {
    ec.distance: (A, B),
    ec.align: (A, B),
    ec.geodesic: (A, B),
    ec.gradient: (A, B),
    ec.pairwise: ([A, B],),
    ec.nearest: ([A, B],),
    ec.align_pairs: ([A], [B]),
    ec.mean: ([A, B],),
}
each_function = pytest.mark.parametrize("function", ARGUMENTS, ids=lambda f: f.__name__)


@each_function
@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "fast"}, ValueError, "method must be one of exact, dp.*'fast'"),
        ({"method": ec.DP}, TypeError, "method must be .*DP'>"),
        ({"ignore": ["size"]}, ValueError, "ignore must be one of rotation, scale.*'size'"),
        ({"ignore": iter(["scale"])}, TypeError, "ignore must be .*iterator"),
        ({"ignore": True}, TypeError, "ignore must be .*True"),
        ({"ignore": "reflection"}, ValueError, "reflection.*rotation"),
        ({"penalty": -1}, ValueError, "penalty .*-1"),
        ({"penalty": np.nan}, ValueError, "penalty .*nan"),
        ({"penalty": "1"}, TypeError, "penalty .*'1'"),
        ({"effort": 0}, ValueError, "effort .*got 0"),
        ({"effort": 2**40}, ValueError, f"effort .*{2**40}"),
        ({"effort": True}, TypeError, "effort .*True"),
        ({"method": "learned", "effort": -5}, ValueError, "effort .*-5"),
        ({"closed": "no"}, TypeError, "closed .*'no'"),
        ({"efort": 2}, TypeError, "unexpected keyword argument 'efort'"),
    ],
)
def test_invalid_option_raises_with_its_name_and_value(function, options, error, message):
    with pytest.raises(error, match=message):
        function(*ARGUMENTS[function], **options)


@pytest.mark.parametrize(
    ("method_type", "name", "value"),
    [
        (ec.Exact, "prune", "yes"),
        (ec.DP, "neighbourhood", 11),
        (ec.DP, "band", 0),
        (ec.DP, "band", 20),
        (ec.ResNet, "h", 2),
        (ec.ResNet, "layers", 101),
        (ec.ResNet, "steps", -1),
        (ec.ResNet, "tolerance", -0.5),
        (ec.ResNet, "learning_rate", -3),
        (ec.ResNet, "seed", -1),
    ],
)
def test_invalid_method_parameter_raises_on_construction(method_type, name, value):
    with pytest.raises((ValueError, TypeError), match=f"^{name} .*got {re.escape(repr(value))}"):
        method_type(**{name: value})


@pytest.mark.parametrize("function", [ec.pairwise, ec.nearest])
@pytest.mark.parametrize("method", ["exact", "learned"])
@pytest.mark.parametrize(("name", "value"), [("workers", 0), ("tile", 0), ("progress", "yes")])
def test_invalid_execution_option_raises_on_every_backend(function, method, name, value):
    for device in ("cpu", "cuda"):
        with pytest.raises((ValueError, TypeError), match=f"{name} must be .*got {value!r}"):
            function([A, B], method=method, device=device, **{name: value})


@pytest.mark.parametrize(
    "function", [ec.align, ec.align_pairs, ec.geodesic, ec.gradient, ec.mean], ids=repr
)
def test_learned_method_has_no_matching(function):
    with pytest.raises(ValueError, match=r"method='learned' .* no matching"):
        function(*ARGUMENTS[function], method="learned")


@each_function
def test_signature_lists_every_option_with_its_default(function):
    parameters = inspect.signature(function).parameters
    defaults = {name: parameters[name].default for name in ComparisonKeywords.__annotations__}
    assert defaults == COMPARISON_DEFAULTS


def test_equivalent_keywords_give_equal_options():
    first = ComparisonOptions.from_keywords({"method": "dp", "ignore": "scale"}, closed=True)
    keywords = {"method": ec.DP(), "ignore": ["scale", "scale"], "penalty": 0}
    second = ComparisonOptions.from_keywords(keywords, closed=True)
    assert first == second and hash(first) == hash(second)
    expected = {"closed": True, "ignore": ("scale",), "method": "dp", "penalty": 0, "effort": 1}
    assert second.to_keywords() == {**COMPARISON_DEFAULTS, **expected, "space": "euclidean"}


def test_native_options_follow_pickle_and_replace():
    original = ComparisonOptions.from_keywords({"method": ec.DP(3), "effort": 2}, closed=False)
    copy = replace(pickle.loads(pickle.dumps(original)), closed=True)
    assert (copy.native.neighbourhood, copy.native.effort, copy.native.closed) == (3, 2, True)
    assert not original.native.closed
    with pytest.raises(ValueError, match="penalty"):
        replace(original, penalty=-1)


@pytest.mark.parametrize(
    ("method", "device", "expected"),
    [
        ("exact", "cpu", "CpuBackend"),
        ("dp", "cuda:1", "CudaBackend"),
        ("learned", "cpu", "LearnedBackend"),
        ("learned", "mps", "LearnedBackend"),
    ],
)
def test_method_and_device_select_the_backend(method, device, expected):
    comparison = ComparisonOptions.from_keywords({"method": method}, closed=False)
    assert type(select_backend(comparison, ExecutionOptions(device=device))).__name__ == expected


def test_cached_backend_is_reused_only_for_the_same_options():
    exact, dp = (ComparisonOptions.from_keywords({"method": m}, False) for m in ("exact", "dp"))
    assert select_backend(exact) is select_backend(exact)
    assert select_backend(exact, ExecutionOptions(workers=3)).execution.workers == 3
    assert select_backend(dp).comparison is dp
