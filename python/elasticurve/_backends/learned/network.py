"""The interface that training and inference require of an architecture."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..._base.arrays import Array
from .space import Space

# The encoding of some curves. The leading axes of each tensor index the curves.
type Codes = Sequence[Tensor]


class Network(nn.Module, ABC):
    """Estimates the distance between curves of unit length."""

    name: ClassVar[str]
    learning_rate: ClassVar[float]
    bytes_per_pair: int  # The largest tensor that `compare_codes` needs, for each pair.

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space

    @abstractmethod
    def prepare_input(self, points: Array) -> Array:
        """The input for one curve. Its shape does not depend on the number of points."""

    @abstractmethod
    def augment_groups(self, groups: Tensor, rng: np.random.Generator) -> Tensor:
        """Randomly transforms inputs ``(groups, curves, n, d)``, keeping each group's distances."""

    @abstractmethod
    def encode_inputs(self, inputs: Tensor) -> tuple[Codes, Codes]:
        """The curves as queries, and as references."""

    @abstractmethod
    def compare_codes(self, queries: Codes, references: Codes) -> Tensor:
        """Distances ``(references, queries)``, from each reference to its own row of queries."""

    @abstractmethod
    def compute_loss(self, estimates: Tensor, exact: Tensor) -> Tensor: ...

    def prepare_batch(self, curves: Sequence[Array]) -> Tensor:
        return torch.from_numpy(
            np.array([self.prepare_input(points) for points in curves], np.float32)
        )


def gather_rows(rows: Tensor, index: Tensor) -> Tensor:
    """``rows[b, index[b, ...]]`` for each b, several times faster than advanced indexing."""
    offsets = torch.arange(len(rows), device=rows.device) * rows.shape[1]
    flat = (index.flatten(1) + offsets[:, None]).flatten()
    return rows.flatten(0, 1).index_select(0, flat).view(*index.shape, *rows.shape[2:])
