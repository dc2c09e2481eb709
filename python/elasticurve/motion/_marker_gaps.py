"""Trims, interpolates or leaves out the gaps in marker trajectories."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ._skeleton import Recording, validate_recording_size

type Visibility = NDArray[np.bool_]

# Accepts a gap of exactly longest_gap despite rounding.
_GAP_TOLERANCE = 1e-6
# Of the frames in which the subject is in view. A marker that needs more trimmed is left out.
_MAX_TRIMMED_FRACTION = 0.25
# A marker that is seen in fewer of those frames is mostly unseen.
_MIN_SEEN_FRACTION = 0.5
# If more of the remaining markers have long gaps, the others no longer represent the motion.
_MAX_OMITTED_FRACTION = 0.3


def resolve_marker_gaps(
    recording: Recording, requested: Sequence[int] | None, longest_gap: float, path: Path
) -> tuple[Recording, tuple[int, ...]]:
    """The recording, trimmed and interpolated, and the markers that it has in every frame.

    The ``requested`` markers are never left out: a long gap in one of them is an error.
    """
    is_seen = np.isfinite(recording.places).all(axis=2)
    max_gap = longest_gap * (1 + _GAP_TOLERANCE) / recording.frame_time
    candidates = list(range(len(recording.joints)) if requested is None else requested)
    counts = is_seen[:, candidates].sum(axis=1)
    first, last = np.flatnonzero(2 * counts >= counts.max())[[0, -1]]
    in_view = slice(first, last + 1)
    max_end_gap = max(max_gap, _MAX_TRIMMED_FRACTION * (last + 1 - first))
    if requested is not None:
        max_end_gap = np.inf
    gaps = {k: _find_long_gap(is_seen[in_view, k], max_gap, max_end_gap) for k in candidates}
    kept = [k for k in candidates if gaps[k] is None]
    failed = [k for k in candidates if gaps[k] is not None]
    if requested is None:
        failed = [k for k in failed if not kept or is_seen[in_view, k].mean() >= _MIN_SEEN_FRACTION]
        if len(failed) <= _MAX_OMITTED_FRACTION * (len(kept) + len(failed)):
            failed = []
    if failed and (gap := gaps[failed[0]]):
        raise ValueError(
            f"{path}: marker {recording.joints[failed[0]].name!r} is missing from frame "
            f"{first + gap[0]} to {first + gap[1]}; exclude it with joints=, or pass frames= or a "
            "larger longest_gap= to read_motion"
        )
    if omitted := [recording.joints[k].name for k in candidates if gaps[k] is not None]:
        warnings.warn(
            f"{path}: left out the markers {', '.join(omitted)}, which are missing for more than "
            f"longest_gap={longest_gap:g} seconds",
            stacklevel=3,
        )
    start = first + is_seen[in_view, kept].argmax(axis=0).max()
    stop = last + 1 - is_seen[in_view, kept][::-1].argmax(axis=0).max()
    validate_recording_size(max(stop - start, 0), len(kept), path)
    return _interpolate_gaps(recording, is_seen, np.arange(start, stop), max_gap), tuple(kept)


def _find_long_gap(
    is_seen: Visibility, max_gap: float, max_end_gap: float
) -> tuple[int, int] | None:
    """The first and last frame of the gap that most exceeds its limit, in frames."""
    bounds = np.r_[-1, np.flatnonzero(is_seen), len(is_seen)]
    limits = np.full(len(bounds) - 1, float(min(max_gap, len(is_seen))))
    limits[[0, -1]] = min(max_end_gap, (len(is_seen) - 1) / 2)
    excesses = np.diff(bounds) - 1 - limits
    index = excesses.argmax()
    return (bounds[index] + 1, bounds[index + 1] - 1) if excesses[index] > 0 else None


def _interpolate_gaps(
    recording: Recording, is_seen: Visibility, frames: NDArray[np.intp], max_gap: float
) -> Recording:
    """Keeps ``frames``. A marker with a longer gap than ``max_gap`` among them keeps its NaNs."""
    positions = recording.places[frames]
    for index in np.flatnonzero(~is_seen[frames].all(axis=0) & is_seen.any(axis=0)):
        seen_frames = np.flatnonzero(is_seen[:, index])
        next_indices = np.searchsorted(seen_frames, frames[~is_seen[frames, index]])
        if np.r_[np.inf, np.diff(seen_frames) - 1, np.inf][next_indices].max() <= max_gap:
            for axis, track in enumerate(recording.places[seen_frames, index].T):
                positions[:, index, axis] = np.interp(frames, seen_frames, track)
    times = recording.times[: len(frames)]
    return replace(recording, times=times, angles=recording.angles[frames], places=positions)
