"""The values of ``method=``."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, override

from .. import _core
from .._base.arrays import Array
from .._base.progress import ProgressCallback
from .._base.validation import validate_bool, validate_choice, validate_float, validate_integer
from .curve import CurveArrays


class SolverMethod(ABC):
    """A method that finds a matching. Subclasses are dataclasses, validated on construction."""

    def __post_init__(self) -> None:
        native = _core.Options()
        self._configure_solver(native)
        check_native_options(native)

    @abstractmethod
    def _configure_solver(self, native: _core.Options) -> None:
        """Copies the fields to ``native``, checking their types."""


def check_native_options(native: _core.Options) -> None:
    """Checks the ranges that do not depend on the curves. The core holds the limits."""
    _core.check_curves([], None, native)


@dataclass(frozen=True)
class Exact(SolverMethod):
    """The global optimum for polylines.

    Attributes:
        prune: False gives the same result, more slowly.
        tolerance: Where the start point or the rotation is free, the largest relative gap between
            the distance and its proven ``Alignment.lower_bound``. "auto" is 0.01 for closed curves
            and 1e-6 for open planar ones. None searches without a proof.
    """

    prune: bool = True
    tolerance: float | Literal["auto"] | None = "auto"

    @override
    def _configure_solver(self, native: _core.Options) -> None:
        native.method = _core.Method.exact
        native.prune = validate_bool(self.prune, "prune")
        if self.tolerance is None:
            native.tolerance = _core.NO_PROOF
        elif isinstance(self.tolerance, str):
            validate_choice(self.tolerance, "tolerance", ("auto",))
        else:
            native.tolerance = validate_float(self.tolerance, "tolerance")
            if not 0 <= native.tolerance < 1:
                raise ValueError(
                    "tolerance must be a relative gap in [0, 1), such as 0.01 for 1%, "
                    f"got {self.tolerance}"
                )


@dataclass(frozen=True)
class DP(SolverMethod):
    """The best path whose breakpoints pair a vertex of one curve with a vertex of the other.

    A step spans at most ``neighbourhood`` edges of each curve. ``band`` is the maximum distance of
    the path from the diagonal, as a fraction of each curve's edge count. With ``subdivide``, the
    long edges of an unevenly sampled pair are subdivided, so that the error does not depend on the
    sampling density.
    """

    neighbourhood: int = 7
    band: float | None = None
    subdivide: bool = True

    @override
    def _configure_solver(self, native: _core.Options) -> None:
        native.method = _core.Method.dp
        native.neighbourhood = validate_integer(self.neighbourhood, "neighbourhood")
        native.band = 1.0 if self.band is None else validate_float(self.band, "band")
        native.subdivide = validate_bool(self.subdivide, "subdivide")


@dataclass(frozen=True)
class ResNet(SolverMethod):
    """A strictly increasing warp made of residual layers, trained for each pair.

    Attributes:
        layer: "pointwise", which costs O(n), or one of the dense layers of Baerland's thesis:
            "dense" (4.1 and 4.8), "vanishing" (4.3) or "derivative" (4.14).
        layers: The depth.
        activation: "tanh" or "sigmoid", for the dense layers.
        h: The scale of a dense layer's residual, in (0, 1).
        optimizer: "adam", or "gd" for gradient descent.
        steps: The maximum step count. The learning rate decays linearly to 0 over these steps.
        learning_rate: The default depends on the layer type and the network's size.
        tolerance: Training stops once 25 steps change the squared distance by a smaller fraction.
        warm_start: Whether pointwise layers refine a DP's path, instead of the identity.
        seed: For the initial weights of dense layers. Nothing else is random.
    """

    layer: str = "pointwise"
    layers: int = 5
    activation: str = "tanh"
    h: float = 0.5
    optimizer: str = "adam"
    steps: int = 300
    learning_rate: float | None = None
    tolerance: float = 1e-3
    warm_start: bool = True
    seed: int = 0

    @override
    def _configure_solver(self, native: _core.Options) -> None:
        native.method, training = _core.Method.resnet, native.training
        layer_names = ("pointwise", "dense", "vanishing", "derivative")
        training.layer = getattr(_core.Layer, validate_choice(self.layer, "layer", layer_names))
        training.layers = validate_integer(self.layers, "layers")
        activation = validate_choice(self.activation, "activation", ("tanh", "sigmoid"))
        training.sigmoid = activation == "sigmoid"
        training.scale = validate_float(self.h, "h")
        training.adam = validate_choice(self.optimizer, "optimizer", ("adam", "gd")) == "adam"
        training.steps = validate_integer(self.steps, "steps")
        if self.learning_rate is not None:
            training.rate = validate_float(self.learning_rate, "learning_rate")
            if not training.rate > 0:  # To the core, 0 selects the default.
                raise ValueError(f"learning_rate must be above 0, got {self.learning_rate}")
        training.tolerance = validate_float(self.tolerance, "tolerance")
        training.warm_start = validate_bool(self.warm_start, "warm_start")
        training.seed = validate_integer(self.seed, "seed", 0, 2**64 - 1)


@dataclass(frozen=True)
class NoWarp(SolverMethod):
    """``method="none"``: matches equal times."""

    @override
    def _configure_solver(self, native: _core.Options) -> None:
        native.method = _core.Method.none


class LearnedMethod(ABC):
    """A method that estimates distances without finding a matching."""

    @abstractmethod
    def estimate_matrix(
        self,
        curves: Sequence[CurveArrays],
        others: Sequence[CurveArrays] | None,
        options: _core.Options,
        device: str,
        workers: int,
        on_progress: ProgressCallback,
    ) -> Array:
        """The estimated distances between validated curves, scaled to unit length.

        Raises ValueError if the model was trained for other curves or options.
        """

    @abstractmethod
    def compute_digest(self) -> str:
        """A hash that differs between any two models that could give different distances."""


@dataclass(frozen=True)
class ShippedMarker:
    """``method="learned"``. The learned backend resolves it, which imports PyTorch."""


type MethodObject = SolverMethod | LearnedMethod | ShippedMarker
type Method = str | MethodObject

NAMED_METHODS: dict[str, MethodObject] = {
    "exact": Exact(),
    "dp": DP(),
    "resnet": ResNet(),
    "none": NoWarp(),
    "learned": ShippedMarker(),
}


def parse_method(method: Method) -> MethodObject:
    if isinstance(method, str):
        return NAMED_METHODS[validate_choice(method, "method", NAMED_METHODS)]
    if not isinstance(method, SolverMethod | LearnedMethod | ShippedMarker):
        raise TypeError(
            f"method must be a name, an Exact, a DP, a ResNet or a trained model, got {method!r}"
        )
    return method
