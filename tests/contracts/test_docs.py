"""Checks the README and the manual against the code: snippets, commands, links and file paths.

In a Python snippet, ``expression  # => literal`` states the expression's value. A float must match
to the number of decimal places written.
"""

import argparse
import ast
import io
import re
import shlex
import shutil
import tokenize
from decimal import Decimal
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from elasticurve.cli import main
from elasticurve.cli._main import build_parser

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMAND_REFERENCE = ROOT / "docs/reference/command-line.md"
VALUE_MARKER = "# => "
# Text in a snippet, and the optional module that it requires.
OPTIONAL_MODULES = {
    **{name: name for name in ("torch", "fdasrsf", "skfda", "geomstats", "zarr", "distributed")},
    "learn": "torch",
}


def get_page_id(page):
    return str(page.relative_to(ROOT))


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def find_example_commands(page):
    """The arguments of the commands that need only ``examples/``, and no Dask scheduler."""
    blocks = find_code_blocks(page, "sh")
    lines = (line.strip() for block in blocks for line in re.split(r"&&|\n", block))
    return [
        tuple(shlex.split(line, comments=True)[1:])
        for line in lines
        if line.startswith("elasticurve ") and "examples/" in line and "tcp://" not in line
    ]


def find_stated_values(snippet):
    """Maps line numbers to the literals that their comments state."""
    literals = {}
    for token in tokenize.generate_tokens(io.StringIO(snippet).readline):
        if token.type != tokenize.COMMENT:
            continue
        if token.string.startswith(VALUE_MARKER):
            literals[token.start[0]] = token.string.removeprefix(VALUE_MARKER)
        else:
            assert not re.search(r"\b\d", token.string), f"unchecked value in {token.string!r}"
    return literals


def matches_literal(value, literal):
    node = ast.parse(literal, mode="eval").body
    if isinstance(node, ast.List | ast.Tuple):
        items = [ast.get_source_segment(literal, item) for item in node.elts]
        return len(value) == len(items) and all(map(matches_literal, value, items))
    expected = ast.literal_eval(node)
    if isinstance(expected, float):
        return abs(value - expected) <= 0.5 * 10.0 ** Decimal(literal).as_tuple().exponent
    return value == expected


def run_snippet(snippet, namespace):
    literals = find_stated_values(snippet)
    for statement in ast.parse(snippet).body:
        if isinstance(statement, ast.Expr) and statement.end_lineno in literals:
            literal = literals.pop(statement.end_lineno)
            value = eval(compile(ast.Expression(statement.value), "<snippet>", "eval"), namespace)
            source = ast.unparse(statement)
            assert matches_literal(value, literal), f"{source} is {value!r}, expected {literal}"
        else:
            exec(compile(ast.Module([statement], []), "<snippet>", "exec"), namespace)
    assert not literals, f"unchecked values, not on a top-level expression: {literals}"


@pytest.fixture
def examples_directory(tmp_path, monkeypatch):
    """Changes to a temporary directory that contains a copy of ``examples/``."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.usefixtures("examples_directory")
@pytest.mark.filterwarnings("ignore:FinDiff is deprecated")  # Raised inside scikit-fda.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_code_blocks(page, "python")], ids=get_page_id
)
def test_snippets_return_stated_values(page):
    namespace = {"__name__": "snippet"}
    for snippet in find_code_blocks(page, "python"):
        for word, module in OPTIONAL_MODULES.items():
            if re.search(rf"\b{word}\b", snippet):
                pytest.importorskip(module)
        run_snippet(snippet, namespace)


@pytest.mark.parametrize(
    ("snippet", "message"),
    [
        ("2 / 3  # => 0.666", "expected 0.666"),
        ("2 / 3  # => 0.670", "expected 0.670"),
        ("(1, 2)  # => (1, 2, 3)", "expected"),
        ("(1, 'a')  # => (1, 'b')", "expected"),
        ("2 / 3  # about 0.67", "unchecked value"),
        ("value = 2 / 3  # => 0.67", "unchecked value"),
    ],
)
def test_run_snippet_rejects_wrong_or_unchecked_values(snippet, message):
    with pytest.raises(AssertionError, match=message):
        run_snippet(snippet, {})


@pytest.mark.usefixtures("examples_directory")
@pytest.mark.parametrize(
    "arguments",
    sorted({command for page in PAGES for command in find_example_commands(page)}),
    ids=" ".join,
)
def test_commands_write_their_outputs(arguments, capsys):
    if arguments[0] == "train":
        pytest.importorskip("torch")
    assert main(list(arguments)) == 0
    output_paths = re.findall(r"--(?:output|plot) (\S+)", " ".join(arguments))
    assert output_paths or capsys.readouterr().out
    assert all(Path(path).stat().st_size > 0 for path in output_paths)


def get_command_parsers():
    actions = build_parser()._actions
    return next(a.choices for a in actions if isinstance(a, argparse._SubParsersAction))


def read_sections(text, level):
    """Maps each heading of ``level``, in lower case, to the text before the next heading."""
    sections = re.findall(rf"^{'#' * level} ([^\n]+)\n(.*?)(?=^#|\Z)", text, re.S | re.M)
    return {heading.lower(): body for heading, body in sections}


def read_documented_options(command):
    """Maps each option's spellings to its default and meaning, including the shared options."""
    sections = read_sections(COMMAND_REFERENCE.read_text("utf-8"), level=3)
    groups = re.findall(r"\(#(\w+)-options\)", sections[command])
    text = sections[command] + "".join(sections[f"{group} options"] for group in groups)
    rows = re.findall(r"^\| (`-.*?) \|(.*?)\|(.*)\|$", text, re.M)
    return {
        tuple(re.findall(r"`(.*?)`", spellings)): (default.strip(), meaning)
        for spellings, default, meaning in rows
    }


def test_command_reference_lists_every_command():
    text = COMMAND_REFERENCE.read_text("utf-8")
    headings = {name for name in read_sections(text, level=3) if not name.endswith(" options")}
    assert headings == set(get_command_parsers())
    for action in build_parser()._actions:
        for spelling in action.option_strings:
            assert f"{spelling}`" in text


@pytest.mark.parametrize("command", get_command_parsers())
def test_command_reference_matches_parser(command):
    documented = read_documented_options(command)
    actions = {
        tuple(action.option_strings): action
        for action in get_command_parsers()[command]._actions
        if action.option_strings and action.dest != "help"
    }
    assert set(documented) == set(actions)
    for spellings, action in actions.items():
        default, meaning = documented[spellings]
        if action.choices:
            assert set(re.findall(r"`(.*?)`", meaning)) == set(action.choices), spellings
        if type(action.default) is str:
            assert default == f"`{action.default}`", spellings
        elif type(action.default) in (int, float):
            assert default == f"`{action.default:g}`", spellings


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_links_outside_the_manual_resolve(name):
    """Sphinx checks the links within the manual."""
    links = re.findall(r'(?:\]\(|src=")(docs/[^#)"]+)#?([^)"]*)', (ROOT / name).read_text("utf-8"))
    assert links
    for path, anchor in links:
        assert (ROOT / path).is_file(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", (ROOT / path).read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_mentioned_paths_exist():
    pattern = r"(?<=[`\s])(?:\.ci|benchmarks|cpp|cuda|docs|examples|python|tests)/[\w./*-]*[\w*]"
    paths = {path for page in PAGES for path in re.findall(pattern, page.read_text("utf-8"))}
    assert paths
    assert sorted(path for path in paths if not any(ROOT.glob(path))) == []
