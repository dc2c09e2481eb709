"""Identifies the job that a store belongs to."""

import hashlib
from typing import Any

from .. import _core
from .._base.version import __version__
from .._datamodel.curve import CurveArrays
from .._datamodel.landmarks import get_landmarks
from .._datamodel.options import ComparisonOptions
from .._datamodel.orientation import Orientation, compute_orientation
from .job import Job


def get_revision(job: Job) -> int:
    """The revision of the distances that this release computes for ``job``.

    A release that changes distances by more than rounding must increment it, but only for the
    affected jobs, selected by the options of ``job.backend``. Other stores resume.
    """
    options = job.backend.comparison.curve_options
    is_grid_dp = options.method == _core.Method.dp and not options.subdivide
    if options.method == _core.Method.exact or is_grid_dp:
        return 2 if options.closed or options.ignore_rotation else 1
    return 1 if options.method == _core.Method.none and not job.backend.comparison.is_learned else 2


def compute_fingerprint(job: Job) -> dict[str, Any]:
    """Everything that the distances depend on, as JSON. It excludes threads and executors."""
    space = job.backend.comparison.space
    return {
        "curves": _hash_curves(job.rows.arrays),
        "others": None if job.columns is None else _hash_curves(job.columns.arrays),
        **_serialize_options(job.backend.comparison.curve_options),
        # Absent unless it changes the distances, so that other stores of earlier releases resume.
        **({"orient": True} if _is_reoriented(job) else {}),
        **({} if space is None else {"sphere_reference": [*space._get_reference()]}),
        **_serialize_partial(job.backend.comparison),
        "method": job.backend.get_method_id(),
        "device": job.execution.device.partition(":")[0],
        "revision": get_revision(job),
        "release": __version__,  # For error messages only; Store does not compare it.
    }


def _is_reoriented(job: Job) -> bool:
    return job.backend.comparison.orients_curves and any(
        compute_orientation(points) is not Orientation.COUNTER_CLOCKWISE
        for collection in (job.rows, job.columns or job.rows)
        for points, _ in collection.arrays
    )


def _serialize_partial(comparison: ComparisonOptions) -> dict[str, Any]:
    if not comparison.partial:
        return {}
    orient = {"orient": True} if comparison.is_b_closed and comparison.orient else {}
    return {"partial": True, "min_coverage": comparison.min_coverage, **orient}


def _serialize_options(options: _core.Options) -> dict[str, Any]:
    """The keys are part of the store's format, so they must not follow a rename in the core."""
    training = options.training
    subdivides = options.method == _core.Method.dp and options.subdivide
    return {
        "band": options.band,
        "closed": options.closed,
        "effort": options.effort,
        "ignore_direction": options.ignore_direction,
        "ignore_reflection": options.ignore_reflection,
        "ignore_rotation": options.ignore_rotation,
        "ignore_scale": options.ignore_scale,
        "method": options.method.name,
        "neighbourhood": options.neighbourhood,
        "penalty": options.penalty,
        "prune": options.prune,
        **({"subdivide": True} if subdivides else {}),
        **({} if options.tolerance == _core.AUTO_TOLERANCE else {"tolerance": options.tolerance}),
        "training": {
            "adam": training.adam,
            "layer": training.layer.name,
            "layers": training.layers,
            "rate": training.rate,
            "scale": training.scale,
            "seed": training.seed,
            "sigmoid": training.sigmoid,
            "steps": training.steps,
            "tolerance": training.tolerance,
            "warm_start": training.warm_start,
        },
    }


def _hash_curves(curves: list[CurveArrays]) -> str:
    digest = hashlib.sha256()
    for curve in curves:
        points, times = curve
        if landmarks := get_landmarks(curve):
            digest.update(f"landmarks {landmarks};".encode())
        digest.update(f"{len(points)} {points.size} {times is None};".encode())
        digest.update(points.data)
        digest.update(b"" if times is None else times.data)
    return digest.hexdigest()
