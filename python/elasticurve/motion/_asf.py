"""Acclaim skeleton files (ASF)."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from .._base.arrays import Array
from .._base.text import ParseError, quote_excerpt, read_lines
from ._parsing import DEGREE, parse_numbers
from ._rotations import from_euler
from ._skeleton import AXES, MAX_JOINT_COUNT, POSITIONS, ROTATIONS, Joint, complete_axis_order


@dataclass
class _Block:
    """A section or a bone: its first line number, and each row's line number and tokens."""

    path: Path
    line: int
    rows: list[tuple[int, list[str]]] = field(default_factory=list)

    def get_entry(self, key: str, default: str | None = None) -> tuple[int, list[str]]:
        matches = [(line, tokens[1:]) for line, tokens in self.rows if tokens[0] == key]
        if len(matches) > 1:
            raise ParseError(self.path, matches[1][0], f"{key!r} is defined twice")
        if matches:
            return matches[0]
        if default is None:
            raise ParseError(self.path, self.line, f"the block that starts here has no {key!r}")
        return self.line, default.split()

    def parse_values(self, key: str, count: int, default: str | None = None) -> Array:
        line, tokens = self.get_entry(key, default)
        return parse_numbers(tokens, count, self.path, line)


def read_asf(path: Path, encoding: str | None) -> tuple[list[Joint], float]:
    """Returns a joint at the start of each bone, named after it, and the angle unit in radians."""
    sections = _split_sections(path, read_lines(path, encoding))
    line, tokens = sections.get(":units", _Block(path, 1)).get_entry("angle", "deg")
    if not tokens or tokens[0][:3] not in ("deg", "rad"):
        raise ParseError(path, line, f"the angle unit must be deg or rad, got {' '.join(tokens)!r}")
    angle_unit = DEGREE if tokens[0].startswith("deg") else 1.0
    bones = {"root": (_parse_root(sections[":root"]), np.zeros(3))}
    for block in _split_bone_blocks(sections[":bonedata"]):
        joint, tip = _parse_bone(block, angle_unit)
        if joint.name in bones:
            raise ParseError(path, block.line, f"duplicate bone name {joint.name!r}")
        if len(bones) == MAX_JOINT_COUNT:
            raise ParseError(
                path, block.line, f"a skeleton may have at most {MAX_JOINT_COUNT:,} joints"
            )
        bones[joint.name] = joint, tip
    return _build_hierarchy(bones, sections[":hierarchy"]), angle_unit


def tokenize_acclaim(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Yields each non-empty line's number and tokens, ignoring case, commas and parentheses."""
    text = "\n".join(lines).lower().replace(",", " ").replace("(", " ").replace(")", " ")
    for line_number, line in enumerate(text.split("\n"), 1):
        if tokens := (line.partition("#")[0] if "#" in line else line).split():
            yield line_number, tokens


def _split_sections(path: Path, lines: list[str]) -> dict[str, _Block]:
    sections: dict[str, _Block] = {}
    block = _Block(path, 1)
    for line, tokens in tokenize_acclaim(lines):
        if tokens[0].startswith(":"):
            block = sections.setdefault(tokens[0], _Block(path, line))
        else:
            block.rows.append((line, tokens))
    for name in (":root", ":bonedata", ":hierarchy"):
        if name not in sections:
            last_line = block.rows[-1][0] if block.rows else block.line
            raise ParseError(path, last_line, f"the skeleton ends without a {name} section")
    return sections


def _split_bone_blocks(section: _Block) -> Iterator[_Block]:
    block = None
    for line, tokens in section.rows:
        if block is None:
            if tokens != ["begin"]:
                raise ParseError(
                    section.path, line, f"expected 'begin', got {quote_excerpt(tokens[0])}"
                )
            block = _Block(section.path, line)
        elif tokens == ["end"]:
            yield block
            block = None
        else:
            block.rows.append((line, tokens))
    if block is not None:
        raise ParseError(section.path, block.line, "this bone has no 'end'")


def _parse_root(block: _Block) -> Joint:
    # Programs interpret a nonzero orientation inconsistently.
    if (orientation := block.parse_values("orientation", 3, "0 0 0")).any():
        message = f"the root orientation must be 0 0 0, got {orientation.tolist()}"
        raise ParseError(block.path, block.get_entry("orientation")[0], message)
    channels, order = _parse_channels(block, *block.get_entry("order"), POSITIONS + ROTATIONS)
    return Joint("root", -1, block.parse_values("position", 3, "0 0 0"), channels, order)


def _parse_bone(block: _Block, angle_unit: float) -> tuple[Joint, Array]:
    line, name = block.get_entry("name")
    if len(name) != 1:
        raise ParseError(block.path, line, f"a bone name must be one word, got {' '.join(name)!r}")
    line, axis = block.get_entry("axis")
    if not axis or sorted(axis[-1]) != list(AXES):
        message = f"axis needs three angles and an order such as XYZ, got {' '.join(axis)!r}"
        raise ParseError(block.path, line, message)
    basis = from_euler(angle_unit * parse_numbers(axis[:-1], 3, block.path, line), axis[-1][::-1])
    channels, order = _parse_channels(block, *block.get_entry("dof", ""), ROTATIONS)
    direction = block.parse_values("direction", 3)
    tip = block.parse_values("length", 1) * direction / (np.linalg.norm(direction) or 1)
    return Joint(name[0], -1, np.zeros(3), channels, order, basis), tip


def _parse_channels(
    block: _Block, line: int, tokens: list[str], allowed: tuple[str, ...]
) -> tuple[tuple[str, ...], str]:
    if len(set(tokens) & set(allowed)) != len(tokens):
        message = f"channels must be distinct and among {list(allowed)}, got {tokens}"
        raise ParseError(block.path, line, message)
    # The rotations are extrinsic, so the first channel is the last matrix factor.
    axes = "".join(token[1] for token in tokens if token in ROTATIONS)
    return tuple(tokens), complete_axis_order(axes)[::-1]


def _build_hierarchy(bones: dict[str, tuple[Joint, Array]], hierarchy: _Block) -> list[Joint]:
    children: dict[str, list[str]] = {name: [] for name in bones}
    attached = {"root"}
    for line, tokens in hierarchy.rows:
        if tokens in (["begin"], ["end"]):
            continue
        for position, name in enumerate(tokens):
            if name not in bones:
                raise ParseError(
                    hierarchy.path, line, f"there is no bone named {quote_excerpt(name)}"
                )
            if position > 0:
                if name in attached:
                    raise ParseError(hierarchy.path, line, f"{name!r} already has a parent")
                attached.add(name)
                children[tokens[0]].append(name)
    joints: list[Joint] = []
    stack = [("root", -1, bones["root"][0].offset)]
    while stack:
        name, parent, offset = stack.pop()
        joint, tip = bones[name]
        stack += [(child, len(joints), tip) for child in reversed(children[name])]
        tips = () if children[name] else (tip,)
        joints.append(replace(joint, parent=parent, offset=offset, tips=tips))
    if unreachable := sorted(bones.keys() - {joint.name for joint in joints}):
        raise ParseError(
            hierarchy.path, hierarchy.line, f"{unreachable[0]!r} is not connected to the root"
        )
    return joints
