"""Selection of joints by name."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from ._skeleton import Recording


def select_joints(
    recording: Recording, patterns: str | Iterable[str] | None, rotating_only: bool, source: object
) -> tuple[int, ...]:
    """The indices of the matching joints, in the order of ``patterns``."""
    joints, base = recording.joints, recording.base
    candidates = [
        index
        for index in range(base, len(joints))
        if not rotating_only or joints[index].rotation_axes or (index == base > 0)
    ]
    if not candidates:
        raise ValueError(f'{source}: has no joint angles; pass representation="positions"')
    if patterns is None:
        return tuple(candidates)
    is_single = isinstance(patterns, str) or not isinstance(patterns, Iterable)
    selected: dict[int, None] = {}
    for pattern in [patterns] if is_single else patterns:
        if not isinstance(pattern, str):
            raise TypeError(f"joints must be names, got {pattern!r}")
        matching = [
            k for k in candidates if _matches_pattern(joints[k].name.lower(), pattern.lower())
        ]
        if not matching:
            names = ", ".join(joints[k].name for k in candidates)
            kind = "rotating joint" if rotating_only else "joint"
            raise ValueError(f"{source}: no {kind} is named {pattern!r}; available: {names}")
        selected.update(dict.fromkeys(matching))
    if not selected:
        raise ValueError(f"joints must name at least one joint, got {patterns!r}")
    return tuple(selected)


def _matches_pattern(name: str, pattern: str) -> bool:
    """Matches with or without a rig prefix, as in mixamorig:Hips."""
    return any(
        variant == pattern or fnmatchcase(variant, pattern)
        for variant in (name, name.rpartition(":")[2])
    )
