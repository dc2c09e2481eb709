"""A trained network, as a method of comparison and as a file."""

import copy
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, override

import numpy as np
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from ... import _core
from ..._base.arrays import Array
from ..._base.progress import ProgressCallback
from ..._base.validation import validate_choice
from ..._datamodel.collection import count_pairs
from ..._datamodel.curve import CurveArrays
from ..._datamodel.methods import LearnedMethod
from . import tensor_files
from .accuracy import Accuracy
from .devices import resolve_torch_device
from .matching import Matching
from .matrix import EncodedCurves
from .network import Network
from .siamese import Siamese
from .space import Space, list_variants

ARCHITECTURES: dict[str, type[Network]] = {"matching": Matching, "siamese": Siamese}


class _SeededInitialization(TorchFunctionMode):
    """Draws initial weights from a private generator, since all threads share the default one."""

    def __init__(self, seed: int) -> None:
        self._generator = torch.Generator().manual_seed(seed)

    @override
    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        is_random = func in (torch.randn, nn.init.uniform_, nn.init.kaiming_uniform_)
        return func(*args, **(kwargs or {}) | ({"generator": self._generator} if is_random else {}))


def create_network(architecture: str, space: Space, seed: int) -> Network:
    validate_choice(architecture, "architecture", ARCHITECTURES)
    with _SeededInitialization(seed):
        return ARCHITECTURES[architecture](space)


class Model(LearnedMethod):
    """The result of :func:`train` and :func:`load`. Pass it as ``method=``.

    ``held_out`` is its accuracy, at unit length, on curves excluded from training.
    """

    def __init__(self, network: Network, held_out: Accuracy) -> None:
        self._network = network.cpu().eval()
        self.held_out = held_out

    @property
    def space(self) -> Space:
        return self._network.space

    @property
    def architecture(self) -> str:
        return self._network.name

    @override
    def compute_digest(self) -> str:
        weights = sorted(self._network.state_dict().items())
        return tensor_files.compute_digest(
            f"{self.architecture} {self.space}", (w.numpy() for _, w in weights)
        )

    @override
    def __repr__(self) -> str:
        return f"<Model: {self.architecture}, for {self.space}; held-out {self.held_out}>"

    def save(self, path: tensor_files.FilePath) -> None:
        """Writes a safetensors file, which :func:`load` reads."""
        attributes = {
            "architecture": self.architecture,
            "space": asdict(self.space),
            "held_out": asdict(self.held_out),
        }
        tensor_files.write_tensors(path, "model", attributes, self._network.state_dict())

    @override
    def estimate_matrix(
        self,
        curves: Sequence[CurveArrays],
        others: Sequence[CurveArrays] | None,
        options: _core.Options,
        device: str,
        workers: int,
        on_progress: ProgressCallback,
    ) -> Array:
        rows = [points for points, _ in curves]
        columns = rows if others is None else [points for points, _ in others]
        if not rows or not columns:
            return np.zeros((len(rows), len(columns)))
        if (space := Space.from_options(rows[0], options)) != self.space:
            raise ValueError(f"this model is for {self.space}, not for {space}")
        return self._estimate_at_unit_length(rows, columns, options, device, workers, on_progress)

    def _estimate_at_unit_length(
        self,
        rows: list[Array],
        columns: list[Array],
        options: _core.Options,
        device: str,
        workers: int,
        on_progress: ProgressCallback,
    ) -> Array:
        """The minimum over the variants of either curve, which makes the result symmetric."""
        torch_device, is_symmetric = resolve_torch_device(device), columns is rows
        network = (
            self._network
            if torch_device.type == "cpu"
            else copy.deepcopy(self._network).to(torch_device)
        )
        curve_variants = [
            list_variants(points, options) for points in (rows if is_symmetric else rows + columns)
        ]
        encoded = EncodedCurves(
            network, [points for variants in curve_variants for points in variants], torch_device
        )
        ranks = encoded.ranks.reshape(len(curve_variants), -1).T
        left, right = ranks[:, : len(rows)], ranks[:, -len(columns) :]
        rank_pairs = [(left[0], variant) for variant in right]
        if not is_symmetric:
            rank_pairs += [(variant, right[0]) for variant in left[1:]]

        pair_count = count_pairs(len(rows), None if is_symmetric else len(columns))
        entry_count = 0

        def advance_progress(increment: int) -> None:
            nonlocal entry_count
            entry_count += increment
            if on_progress:
                on_progress(
                    entry_count * pair_count // (len(rank_pairs) * len(rows) * len(columns))
                )

        # The maximum distance between curves of unit length.
        matrix = np.full((len(rows), len(columns)), np.sqrt(2))
        for rank_pair in rank_pairs:
            estimates = encoded.compute_distances(*rank_pair, workers, advance_progress)
            np.minimum(matrix, estimates, out=matrix)
            if is_symmetric:
                np.minimum(matrix, estimates.T, out=matrix)
        return matrix


def load(path: tensor_files.FilePath) -> Model:
    """Reads a file from :meth:`Model.save`. Loading executes no code from the file."""
    attributes, weights = tensor_files.read_tensors(path, "model")
    try:
        network = create_network(attributes["architecture"], Space(**attributes["space"]), seed=0)
        network.load_state_dict(weights)
        return Model(network, Accuracy(**attributes["held_out"]))
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{path} does not contain a model of this release: {error}") from error
