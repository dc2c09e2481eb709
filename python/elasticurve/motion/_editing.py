"""Retiming and blending of two motions."""

from dataclasses import replace

from .._api.compare import align
from .._api.geodesic import evaluate_geodesic
from .._base.validation import validate_float
from .._datamodel.inputs import resolve_pair_comparison
from .._datamodel.methods import Method
from .._datamodel.polylines import compute_length
from ._motion import Motion, validate_motion

# Multiplies the curves' mean length. On three pairs of CMU recordings, 2 kept the warp's slope
# within a factor of about 5 of 1, at a distance up to 12% higher; 0 nearly froze up to a third of
# the frames.
_RETIMING_PENALTY_PER_LENGTH = 2.0


def retime(
    motion: Motion, to: Motion, *, method: Method = "exact", penalty: float | None = None
) -> Motion:
    """The poses of ``motion``, synchronized with ``to``: one for each frame of ``to``.

    The options are those of ``distance``. The default ``penalty``, twice the curves' mean length,
    prevents the constant segments and jumps of an unpenalized warp.
    """
    validate_motion(motion, "motion")
    validate_motion(to, "to")
    if penalty is None:
        mean_length = (compute_length(motion.points) + compute_length(to.points)) / 2
        penalty = _RETIMING_PENALTY_PER_LENGTH * mean_length
    times = align(to, motion, method=method, penalty=penalty).warp()
    # The midpoint of a jump at an end would truncate the motion.
    times[[0, -1]] = motion.t[[0, -1]]
    poses = motion.recording.at(times)
    return motion._replace_recording(replace(poses, times=to.t, frame_time=to.recording.frame_time))


def blend(
    a: Motion, b: Motion, share: float = 0.5, *, method: Method = "exact", penalty: float = 0.0
) -> Motion:
    """The motion at the fraction ``share`` of the geodesic from a to b, at a uniform frame rate.

    The duration, the bone offsets and the root trajectory are interpolated too.
    """
    validate_motion(a, "a")
    validate_motion(b, "b")
    if not 0 <= validate_float(share, "share") <= 1:
        raise ValueError(f"share must be in [0, 1], got {share}")
    if a.representation == "positions":
        raise ValueError(
            "blend requires the representation 'angles' or 'rotations', got 'positions', "
            "which would stretch bones"
        )
    comparison = resolve_pair_comparison({"method": method, "penalty": penalty}, a, b)
    (step,) = evaluate_geodesic(a, b, [float(share)], comparison)
    motion = validate_motion(step, "the blend")
    motion.name = f"{a.name} + {b.name}"
    return motion._replace_recording(motion.recording.evenly())
