"""Markers from C3D files."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .._base.arrays import Array
from ._c3d_file import C3dFile
from ._parsing import convert_rate_to_frame_time
from ._skeleton import AXES, MAX_JOINT_COUNT, POSITIONS, Joint, Recording, validate_recording_size

# By their first four characters, to which many writers truncate the field.
_METRES_PER_UNIT = {
    name: metres
    for metres, names in {
        1e-3: ("mm", "mill"),
        1e-2: ("cm", "cent"),
        1e-1: ("dm", "deci"),
        1.0: ("m", "mete", "metr"),
        0.0254: ("in", "inch"),
        0.3048: ("ft", "feet", "foot"),
    }.items()
    for name in names
}
# Without a unit, markers that span less than this are in metres, and others in millimetres.
_MAX_EXTENT_IN_METRES = 10
# The parameters that list the points computed by a model. POINT:TYPE_GROUPS may name more.
_MODEL_OUTPUT_KEYS = (
    "ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS",
    "MODELLED_MARKERS", "VIRTUAL_MARKERS",
)  # fmt: skip
# Unlabelled trajectories of Vicon, BTK and Motive, and Plug-in Gait's outputs if no list has them.
_EXCLUDED_LABEL = re.compile(
    r"|(uname)?\*.*|[Uu]nlabell?ed.*|.+(Angles|Force|Moment|Power|GRF)|CentreOfMass(Floor)?"
)
# Plug-in Gait gives each segment an origin, and an anterior, a lateral and a proximal point.
_SEGMENT_POINT = re.compile(r"(PEL|HED|TRX|[LR](?:FE|TI|FO|TO|CL|HU|RA|HN))[OALP]")
# An upright body is this much taller than deep, with its lowest marker within this of the floor.
_MIN_HEIGHT_RATIO, _MAX_FLOOR_FRACTION = 1.5, 0.15


def read_c3d(path: Path) -> Recording:
    """Returns the measured markers in metres, sorted by name, with NaN for missing samples."""
    file = C3dFile(path)
    points = file.read_points()
    points[(points == 0).all(axis=2)] = np.nan  # Many writers mark a missing sample only so.
    labels = file.get_strings("POINT:LABELS")[: points.shape[1]]
    indices = [k for k in _select_markers(labels, file) if np.isfinite(points[:, k]).any()]
    if not 0 < len(indices) <= MAX_JOINT_COUNT:
        raise ValueError(
            f"{path}: needs 1 to {MAX_JOINT_COUNT:,} labelled markers, got {len(indices)}"
        )
    validate_recording_size(len(points), len(indices), path)
    # Removes a common subject prefix, so that the markers of different subjects correspond.
    if len({labels[k].rpartition(":")[0] for k in indices}) == 1:
        labels = [label.rpartition(":")[2] for label in labels]
    indices.sort(key=lambda k: labels[k].upper())
    joints = tuple(Joint(labels[k], -1, np.zeros(3), POSITIONS) for k in indices)
    frame_time = convert_rate_to_frame_time(file.get_rate(), str(path))
    positions = points[:, indices]
    low, high = _compute_typical_bounds(positions)
    units = file.get_strings("POINT:UNITS")
    units = [units[k] for k in indices] if len(units) >= len(labels) else units[:1]
    positions *= _get_metres_per_unit(units, float((high - low).max()), path)
    up = _infer_up_vector("".join(file.get_strings("POINT:Y_SCREEN")).lower(), low, high)
    times = frame_time * np.arange(len(positions), dtype=np.float64)
    return Recording(joints, times, np.zeros_like(positions), positions, frame_time, up)


def _select_markers(labels: Sequence[str], file: C3dFile) -> list[int]:
    """The indices of the labels that are neither placeholders nor a model's outputs."""
    keys = {*_MODEL_OUTPUT_KEYS, *map(str.upper, file.get_strings("POINT:TYPE_GROUPS"))}
    outputs = {
        name for key in keys - {"LABELS", "MARKERS"} for name in file.get_strings(f"POINT:{key}")
    }
    names = [label.rpartition(":")[2] for label in labels]
    name_set = set(names)
    for segment in {match[1] for match in map(_SEGMENT_POINT.fullmatch, names) if match}:
        if (segment_points := {segment + letter for letter in "OALP"}) <= name_set:
            outputs |= segment_points
    return [
        k
        for k, (label, name) in enumerate(zip(labels, names, strict=True))
        if label not in outputs and name not in outputs and not _EXCLUDED_LABEL.fullmatch(name)
    ]


def _compute_typical_bounds(positions: Array) -> tuple[Array, Array]:
    """The corners of the markers' bounding box, as medians over the frames with most markers."""
    counts = np.isfinite(positions[..., 0]).sum(axis=1)
    frames = positions[2 * counts > counts.max()]
    low, high = np.nanmin(frames, axis=1), np.nanmax(frames, axis=1)
    return np.median(low, axis=0), np.median(low, axis=0) + np.median(high - low, axis=0)


def _get_metres_per_unit(units: Sequence[str], extent: float, path: Path) -> Array:
    """One factor, or a column with one for each marker."""
    if not any(units):
        return np.array(1.0 if 0 < extent < _MAX_EXTENT_IN_METRES else 1e-3)
    factors = []
    for unit in units:
        # A single string may also repeat the unit for each marker.
        key = (unit or next(filter(None, units))).lower().split()[0][:4]
        if key not in _METRES_PER_UNIT:
            raise ValueError(f"{path}: POINT:UNITS must be mm, cm, m, in or ft, got {unit[:40]!r}")
        factors.append(_METRES_PER_UNIT[key])
    return np.array(factors)[:, None]


def _infer_up_vector(screen_axis: str, low: Array, high: Array) -> Array:
    """POINT:Y_SCREEN only suggests a view, so the markers' bounds overrule it."""
    axis = AXES.index(screen_axis[-1]) if screen_axis.endswith(tuple(AXES)) else 2
    # Some writers store +Y, or nothing, whatever the data.
    if screen_axis in ("", "y", "+y"):
        height, other = high - low, 3 - axis
        is_on_floor = abs(low[other]) <= _MAX_FLOOR_FRACTION * height[other]
        if is_on_floor and height[other] > _MIN_HEIGHT_RATIO * height[axis]:
            axis = other
    # The origin is on the floor, and Qualisys stores -Z with positive heights.
    is_negative = screen_axis.startswith("-") and low[axis] + high[axis] < 0
    return np.eye(3)[axis] * (-1 if is_negative else 1)
