"""Trains a model on a collection of curves."""

from dataclasses import asdict, replace

import numpy as np
import torch

from .. import _core
from .._backends.learned.devices import resolve_torch_device, use_single_thread
from .._backends.learned.model import Model, create_network
from .._backends.learned.space import Space
from .._backends.learned.tensor_files import FilePath
from .._base.progress import track_progress
from .._base.resources import resolve_worker_count
from .._base.validation import validate_float, validate_integer
from .._datamodel.collection import CurveCollection, resolve_comparison
from .._datamodel.curve import Curve
from .._datamodel.inputs import CurvesLike
from .._datamodel.landmarks import reject_landmarks
from .._datamodel.options import Ignore
from .._datamodel.orientation import orient_curve
from .._datamodel.space import make_sphere_error
from ._checkpoint import Checkpoint
from ._fitting import PAIRS_PER_BATCH, evaluate_network, fit_network
from ._labels import compute_labels
from ._split import split_curves

_MAX_COUNT = 10**8
_MAX_SEED = 2**63 - 1


def train(
    curves: CurvesLike,
    *,
    closed: bool | None = None,
    ignore: Ignore = (),
    orient: bool = True,
    architecture: str = "matching",
    pairs: int = 20_000,
    steps: int = 2_000,
    holdout: float = 0.2,
    seed: int = 0,
    checkpoint: FilePath | None = None,
    device: str = "cpu",
    workers: int | None = None,
    progress: bool | None = None,
) -> Model:
    """Labels pairs of the curves with the exact solver, and fits a network to them.

    Args:
        curves, closed, ignore, orient: As for ``pairwise``. Of ``ignore``, only "rotation" is fixed
            in the model, which can keep or ignore scale, reflection and direction.
        architecture: "matching", or "siamese" for the network of Hartman et al. (2021).
        pairs: The maximum number of pairs to label for training.
        steps: The number of Adam steps, each on 192 pairs.
        holdout: The fraction of the curves excluded from training, to measure ``Model.held_out``.
        seed: Determines the split, the pairs, the initial weights and the batches.
        checkpoint: A directory for labels and weights. The same call resumes from it, and
            the two architectures share its labels.
        device: The PyTorch device for fitting, such as "cuda". Labels are computed on the CPU.
        workers: The number of labelling threads. The result does not depend on it.
        progress: Whether to show a bar for labelling, and then one for fitting.
    """
    pairs = validate_integer(pairs, "pairs", 1, _MAX_COUNT)
    steps = validate_integer(steps, "steps", 1, _MAX_COUNT)
    seed, holdout = validate_integer(seed, "seed", 0, _MAX_SEED), validate_float(holdout, "holdout")
    if not 0 < holdout < 1:
        raise ValueError(f"holdout must be a fraction of the curves in (0, 1), got {holdout}")
    torch_device, workers = resolve_torch_device(device), resolve_worker_count(workers)
    valid_curves, options = _validate_curves(curves, closed, ignore, orient)
    split = split_curves(valid_curves, pairs, holdout, seed)
    space = Space.from_options(valid_curves[0].points, options)
    network = create_network(architecture, space, seed).to(torch_device)

    job: dict[str, object] = {"curves": split.compute_fingerprint(), "options": asdict(space)}
    job |= {"pairs": pairs, "holdout": holdout, "seed": seed}
    label_checkpoint = Checkpoint(checkpoint, "labels", job)
    fit_checkpoint = Checkpoint(checkpoint, architecture, job | {"steps": steps})

    groups = np.r_[split.training, split.test]
    labels = torch.from_numpy(
        compute_labels(split.curves, groups, space, label_checkpoint, workers, progress)
    )
    exact, test_exact = labels.to(torch_device, torch.float32).tensor_split([len(split.training)])
    inputs = network.prepare_batch([curve.points for curve in split.curves]).to(torch_device)
    with (
        use_single_thread(),
        torch.enable_grad(),
        track_progress(steps * PAIRS_PER_BATCH, progress) as on_progress,
    ):
        fit_network(
            network,
            inputs,
            torch.from_numpy(split.training),
            exact,
            steps,
            seed,
            fit_checkpoint,
            on_progress,
        )
        return Model(
            network, evaluate_network(network, inputs, torch.from_numpy(split.test), test_exact)
        )


def _validate_curves(
    curves: CurvesLike, closed: bool | None, ignore: Ignore, orient: bool
) -> tuple[list[Curve], _core.Options]:
    collection = CurveCollection(curves)
    comparison = resolve_comparison(
        {"closed": closed, "ignore": ignore, "orient": orient}, collection
    )
    if comparison.space is not None:
        raise make_sphere_error("learned methods", 'read the curves with space="euclidean"')
    reject_landmarks(collection.arrays, "learned methods")
    # Curves of zero length are removed later, so they are valid here even if scale is ignored.
    unscaled = replace(comparison, ignore=comparison.ignore - {"scale"})
    _core.check_curves(collection.arrays, None, unscaled.native)
    arrays = (
        map(orient_curve, collection.arrays) if comparison.orients_curves else collection.arrays
    )
    copies = [Curve(points, closed=comparison.closed) for points, _ in arrays]
    return copies, comparison.native
