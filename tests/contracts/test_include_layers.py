"""The layers of the C++ and CUDA sources, as their ``#include`` lines show them."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# A layer may include itself and the layers before it. "elasticurve" is the public header directory.
CPP_LAYERS = [
    "elasticurve",
    "base",
    "geometry",
    "validation",
    "arithmetic",
    "runtime",
    "solvers",
    "pose",
    "alignment",
    "batch",
    "statistics",
    "api",
]
CUDA_LAYERS = ["primitives", "kernels", "dispatch", "python"]
# Every CUDA file may include these layers of cpp/.
DEVICE_LAYERS = CPP_LAYERS[: CPP_LAYERS.index("runtime")]
# The only includes from cuda/ into higher layers of cpp/.
CUDA_EXCEPTIONS = {
    # The general kernel runs all of alignment/; staged kernels use its trivial cases and results.
    ("kernels/batch.cuh", "alignment/pair_alignment.hpp"),
    ("kernels/general.cu", "alignment/pose_bound_search.hpp"),
    ("kernels/output.cuh", "alignment/summary.hpp"),
    ("kernels/gradient_task.hpp", "alignment/gradient.hpp"),
    # The conversion from Options to PreparationParameters.
    ("kernels/prepare.cu", "alignment/parameters.hpp"),
    ("dispatch/collection.hpp", "alignment/parameters.hpp"),
    # Tracebacks that the CPU and the GPU share.
    ("kernels/stage_tasks.hpp", "solvers/exact/run_traceback.hpp"),
    # The networks and their training.
    ("kernels/resnet_tasks.hpp", "solvers/resnet/training.hpp"),
    # Serial steps that they share.
    ("kernels/dp.cu", "solvers/dp/subdivision.hpp"),
    ("kernels/greedy_gain.cu", "solvers/exact/greedy_gain.hpp"),
    # Buffer sizes.
    ("dispatch/comparison.cpp", "solvers/dp/dp_solver.hpp"),
    ("python/module.cpp", "alignment/summary.hpp"),
}


def read_sources(directory):
    """The code of each source file without its comments, by path relative to ``directory``."""
    return {
        path.relative_to(directory).as_posix(): re.sub("//.*", "", path.read_text("utf-8"))
        for path in directory.rglob("*")
        if path.suffix in (".hpp", ".cpp", ".cuh", ".cu")
    }


def list_includes(sources):
    return [
        (name, header)
        for name, code in sources.items()
        for header in re.findall(r'^\s*#\s*include\s+"(.*)"', code, re.MULTILINE)
    ]


def get_layer(name):
    return name.partition("/")[0]


def find_upward_includes(includes, layers):
    return [
        (name, header)
        for name, header in includes
        if get_layer(header) not in layers[: layers.index(get_layer(name)) + 1]
    ]


CPP_SOURCES = read_sources(ROOT / "cpp/include") | read_sources(ROOT / "cpp/src")
CUDA_SOURCES = read_sources(ROOT / "cuda")


@pytest.mark.parametrize(
    ("sources", "layers"),
    [(CPP_SOURCES, CPP_LAYERS), (CUDA_SOURCES, CUDA_LAYERS)],
    ids=["cpp", "cuda"],
)
def test_every_directory_is_a_declared_layer(sources, layers):
    assert {get_layer(name) for name in sources} == set(layers)


def test_upward_and_unqualified_includes_are_detected():
    code = '#include "base/math.hpp"\n#include "pose/beam.hpp"\n#include "path.hpp"\n'
    assert find_upward_includes(list_includes({"geometry/a.hpp": code}), CPP_LAYERS) == [
        ("geometry/a.hpp", "pose/beam.hpp"),
        ("geometry/a.hpp", "path.hpp"),
    ]


def test_cpp_layers_include_only_lower_layers():
    assert find_upward_includes(list_includes(CPP_SOURCES), CPP_LAYERS) == []


def test_cuda_layers_include_only_lower_layers_and_the_listed_exceptions():
    actual = find_upward_includes(list_includes(CUDA_SOURCES), DEVICE_LAYERS + CUDA_LAYERS)
    assert set(actual) == CUDA_EXCEPTIONS


def test_includes_have_no_cycle():
    sources = CPP_SOURCES | CUDA_SOURCES
    sorter = TopologicalSorter({name: () for name in sources})
    for name, header in list_includes(sources):
        sorter.add(name, header)
    assert set(sorter.static_order()) == set(sources)


def test_options_are_used_below_alignment_only_by_validation():
    users = {
        get_layer(name) for name, code in CPP_SOURCES.items() if re.search(r"\bOptions\b", code)
    }
    assert users & set(CPP_LAYERS[1 : CPP_LAYERS.index("alignment")]) == {"validation"}


def test_arithmetic_takes_no_context():
    assert not [
        name
        for name, code in CPP_SOURCES.items()
        if get_layer(name) == "arithmetic" and re.search(r"\b(Context|allocate)\b", code)
    ]
