"""The skeleton poses of the mean of motions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._base.arrays import Array
from .._datamodel.curve import Curve
from ._interpolation import build_geodesic_recording, interpolate_recordings
from ._skeleton import Recording


def build_mean_recording(
    recordings: Sequence[Recording],
    weights: Array,
    starts: Array,
    representation: str,
    joint_indices: Sequence[int],
    mean: Curve,
) -> Recording:
    """Averages recordings whose frames match the points of ``mean``. ``starts`` are their curves'.

    The joints in ``joint_indices`` take their values from ``mean``, unless those are positions: a
    mean of positions changes the bone lengths.
    """
    average, fractions = recordings[0], weights / np.cumsum(weights)
    for recording, fraction in zip(recordings[1:], fractions[1:], strict=True):
        average = interpolate_recordings(average, recording, float(fraction))
    if representation != "positions":
        joints, points = list(average.joints), mean.points
        if representation == "angles":
            for index in joint_indices:
                joints[index] = replace(
                    joints[index], channels=recordings[0].joints[index].channels
                )
            # Averages the initial angles along the shorter arcs, as for 179 and -179 degrees.
            points = points - 2 * np.pi * weights @ np.round((starts - starts[0]) / (2 * np.pi))
        average = replace(average, joints=tuple(joints))
        average = build_geodesic_recording(
            average, average, 0.0, representation, joint_indices, points
        )
    return replace(average, times=mean.t)


def build_marker_recording(
    example: Recording, joint_indices: Sequence[int], mean: Curve
) -> Recording:
    """The markers at the points of ``mean``, which hold no travel or heading."""
    positions = mean.points.reshape(len(mean), -1, 3).copy()
    joints = tuple(example.joints[index] for index in joint_indices)
    return replace(
        example, joints=joints, times=mean.t, angles=np.zeros_like(positions), places=positions
    )
