"""The import rules that import-linter cannot check."""

import ast
import subprocess
import sys
from pathlib import Path

import elasticurve as ec

PACKAGE_DIRECTORY = Path(ec.__file__).parent
SYNTAX_TREES = {
    path.relative_to(PACKAGE_DIRECTORY): ast.parse(path.read_text("utf-8"))
    for path in PACKAGE_DIRECTORY.rglob("*.py")
}


def test_dynamic_imports_are_confined_to_known_modules():
    paths = {
        path.as_posix()
        for path, tree in SYNTAX_TREES.items()
        for node in ast.walk(tree)
        for field in ("id", "attr", "name")
        if getattr(node, field, None) in ("import_module", "__import__")
    }
    # The lazy public names, optional dependencies, and the optional CUDA extension.
    assert paths == {"__init__.py", "_base/optional.py", "_backends/cuda/libraries.py"}


def test_modules_import_only_submodules_from_the_package_root():
    """The layer contract ignores imports of the root, which could otherwise hide a cycle."""
    submodules = {path.name.partition(".")[0] for path in PACKAGE_DIRECTORY.iterdir()}
    names = {
        alias.name
        for path, tree in SYNTAX_TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        and (node.module, node.level) in ((None, len(path.parts)), ("elasticurve", 0))
        for alias in node.names
    }
    assert "_core" in names
    assert names <= submodules


def test_a_cpu_comparison_imports_no_slow_module():
    script = (
        "import sys, elasticurve as ec; sys.stderr.isatty = lambda: True; "
        "ec._base.progress._DELAY_SECONDS = 1000; "
        "ec.pairwise([[0, 1, 2, 3], [0, 2, 1, 3]]); print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    slow_modules = {
        *("concurrent.futures", "cupy", "scipy", "torch", "tqdm", "zarr"),
        *("elasticurve._backends.cuda", "elasticurve._backends.learned", "elasticurve._tiling"),
    }
    assert slow_modules.isdisjoint(output.decode().split())


def test_lazy_attributes_are_listed_before_their_first_use():
    script = "import elasticurve as ec; print(*dir(ec)); from elasticurve import *"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert set(ec.__all__) <= set(output.decode().split())
