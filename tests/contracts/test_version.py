import re
import tomllib
from pathlib import Path

import elasticurve as ec

ROOT = Path(__file__).parents[2]


def test_version_matches_project_files() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["version"] == ec.__version__
    release = re.sub(r"\.dev\d+$", "", ec.__version__)
    assert f"project(elasticurve VERSION {release} " in (ROOT / "CMakeLists.txt").read_text("utf-8")
    assert f"## {ec.__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")
