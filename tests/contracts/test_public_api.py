"""Every name of the released manual exists, and accepts the released parameters."""

import ast
import inspect
import pkgutil
import typing
from pathlib import Path

import pytest

ENTRIES = (Path(__file__).parent / "public_api.txt").read_text("utf-8").splitlines()
OPTIONAL_DEPENDENCIES = {"estimators": "sklearn", "learn": "torch", "torch": "torch"}
KEYWORD_KINDS = (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def resolve_owner(qualified_name):
    if dependency := OPTIONAL_DEPENDENCIES.get(qualified_name.split(".")[1]):
        pytest.importorskip(dependency)
    owner_name, _, attribute = qualified_name.rpartition(".")
    return pkgutil.resolve_name(owner_name), attribute


def parse_parameters(text):
    """Returns the positional and the keyword-only parameters, as mappings to their defaults."""
    arguments = ast.parse(f"def function({text}: ...").body[0].args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    return [
        {
            name.arg: inspect.Parameter.empty if node is None else ast.literal_eval(node)
            for name, node in zip(names, nodes, strict=True)
        }
        for names, nodes in (
            (arguments.args, defaults),
            (arguments.kwonlyargs, arguments.kw_defaults),
        )
    ]


def get_unpacked_keywords(parameters):
    """Returns the keys of the TypedDict in `**options: Unpack[...]`, if there is one."""
    return {
        key
        for parameter in parameters
        if typing.get_origin(parameter.annotation) is typing.Unpack
        for key in typing.get_args(parameter.annotation)[0].__optional_keys__
    }


@pytest.mark.parametrize("qualified_name", [entry for entry in ENTRIES if "(" not in entry])
def test_attribute_exists(qualified_name):
    owner, attribute = resolve_owner(qualified_name)
    fields = [
        name for base in getattr(owner, "__mro__", ()) for name in inspect.get_annotations(base)
    ]
    assert hasattr(owner, attribute) or attribute in fields


@pytest.mark.parametrize(
    "entry", [entry for entry in ENTRIES if "(" in entry], ids=lambda entry: entry.split("(")[0]
)
def test_signature_is_compatible(entry):
    qualified_name, _, parameter_text = entry.partition("(")
    expected_positional, expected_keywords = parse_parameters(parameter_text)
    parameters = dict(inspect.signature(getattr(*resolve_owner(qualified_name))).parameters)
    parameters.pop("self", None)
    positional = [
        (name, parameter.default)
        for name, parameter in parameters.items()
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    ]
    assert positional[: len(expected_positional)] == list(expected_positional.items())
    for name in expected_keywords.keys() - get_unpacked_keywords(parameters.values()):
        assert parameters[name].kind in KEYWORD_KINDS
        assert parameters[name].default == expected_keywords[name], name
    required = {
        name
        for name, parameter in parameters.items()
        if parameter.kind in KEYWORD_KINDS and parameter.default is parameter.empty
    }
    assert required <= expected_positional.keys() | expected_keywords.keys()
