from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

type _Array = NDArray[np.float64]
type _Integers = NDArray[np.int64]
type _Curve = tuple[_Array, _Array | None]
type _Progress = Callable[[int], None] | None
type _PathSolver = Callable[[_Curve, list[_Curve]], list[_Array]] | None
# Cost, half its gradient, and the bands of half its Hessian.
type _Model = tuple[float, _Array, list[list[float]]]

AUTO_TOLERANCE: float
NO_PROOF: float

class Method:
    exact: ClassVar[Method]
    dp: ClassVar[Method]
    none: ClassVar[Method]
    resnet: ClassVar[Method]
    @property
    def name(self) -> str: ...

class Layer:
    pointwise: ClassVar[Layer]
    dense: ClassVar[Layer]
    vanishing: ClassVar[Layer]
    derivative: ClassVar[Layer]
    @property
    def name(self) -> str: ...

class Training:
    layer: Layer
    layers: int
    sigmoid: bool
    adam: bool
    steps: int
    rate: float
    scale: float
    tolerance: float
    warm_start: bool
    seed: int

class Options:
    method: Method
    penalty: float
    closed: bool
    ignore_rotation: bool
    ignore_scale: bool
    ignore_reflection: bool
    ignore_direction: bool
    effort: int
    partial: bool
    min_coverage: float
    prune: bool
    tolerance: float
    neighbourhood: int
    subdivide: bool
    band: float
    training: Training

class Geodesic:
    def __init__(
        self, first: _Array, last: _Array, closed: bool, ignore_scale: bool, /
    ) -> None: ...
    def compute_curve(self, fraction: float, /) -> _Array: ...

class MeanState:
    def __init__(
        self,
        template: _Curve,
        curves: Sequence[_Curve],
        alignments: Sequence[object],
        options: Options,
        /,
    ) -> None: ...
    @property
    def template_polyline(self) -> _Array: ...
    @property
    def distances(self) -> _Array: ...

class RegistrationStep:
    @property
    def warps(self) -> _Array: ...
    @property
    def cost(self) -> float: ...
    @property
    def next_template(self) -> _Array: ...

class Registrar:
    def __init__(
        self,
        grid: _Array,
        min_slope: float,
        max_shift: float,
        smoothing: float,
        options: Options,
        workers: int,
        solve_paths: _PathSolver,
        /,
    ) -> None: ...
    def step(
        self, samples: _Array, template: _Array, median: bool, progress: _Progress, /
    ) -> RegistrationStep: ...
    def compute_warps(
        self, samples: _Array, template: _Array, progress: _Progress, /
    ) -> _Array: ...
    def refine_warps(self, warps: _Array, samples: _Array, template: _Array, /) -> _Array: ...
    def center_warps(self, warps: _Array, template: _Array, /) -> tuple[_Array, _Array]: ...
    def apply_centering(self, warps: _Array, centering: _Array, template: _Array, /) -> _Array: ...

class AlignmentResult(NamedTuple):
    distance: float
    angle: float
    path: _Array
    rotation: _Array
    reversed: bool
    proven: bool
    lower_bound: float
    history: _Array | None
    converged: bool

class _TestingModule:
    def get_triangle_pair(self, index: int, /) -> tuple[int, int]: ...
    def train_network(
        self,
        u: _Array,
        times_a: _Array,
        v: _Array,
        times_b: _Array,
        options: Options,
        start: Sequence[_Array] | None,
        /,
    ) -> tuple[_Array, _Array, _Array, list[_Array]]: ...
    def evaluate_node_cost(
        self, q1: _Array, q2: _Array, grid: _Array, warp: _Array, /
    ) -> _Model: ...
    def evaluate_chord_cost(self, a: _Array, b: _Array, warp: _Array, /) -> _Model: ...
    def get_matchings(self, state: MeanState, /) -> list[tuple[_Array, _Array, float]]: ...
    def average_matchings(
        self, state: MeanState, weights: _Array, split_edges: bool, /
    ) -> tuple[_Array, _Array, _Array]: ...
    def update_matchings(
        self,
        state: MeanState,
        template: _Array,
        vertex: int,
        previous_position: float,
        options: Options,
        /,
    ) -> MeanState: ...
    def smooth_warp(self, warp: _Array, grid: _Array, width: float, /) -> _Array: ...

testing: _TestingModule

def get_instruction_sets() -> list[str]: ...
def get_instruction_set() -> str: ...
def use_instruction_set(name: str, /) -> None: ...
def get_variants(options: Options, dim: int, /) -> list[tuple[bool, bool]]: ...
def distance(a: _Curve, b: _Curve, options: Options, /) -> float: ...
def align(a: _Curve, b: _Curve, options: Options, /) -> AlignmentResult: ...
def align_pairs(
    curves: Sequence[_Curve],
    others: Sequence[_Curve],
    options: Options,
    workers: int,
    progress: _Progress,
    /,
) -> list[AlignmentResult]: ...
def pairwise(
    curves: Sequence[_Curve],
    others: Sequence[_Curve] | None,
    options: Options,
    workers: int,
    progress: _Progress,
    /,
) -> _Array: ...
def nearest(
    curves: Sequence[_Curve],
    others: Sequence[_Curve] | None,
    k: int,
    options: Options,
    workers: int,
    progress: _Progress,
    /,
) -> tuple[_Array, _Integers]: ...
def compute_gradient(a: _Curve, b: _Curve, options: Options, /) -> tuple[float, _Array, _Array]: ...
def compute_pair_gradients(
    curves: Sequence[_Curve],
    others: Sequence[_Curve],
    options: Options,
    workers: int,
    is_requested: tuple[bool, bool],
    /,
) -> tuple[_Array, _Array | None, _Array | None]: ...
def check_sizes(
    curves: _Integers, others: _Integers | None, options: Options, name: str = "curves"
) -> None: ...
def check_neighbour_count(k: int, candidate_count: int, /) -> None: ...
def get_paired_count(curves: int, others: int, /) -> int: ...
def raise_zero_length_error(name: str, /) -> NoReturn: ...
def check_landmarks(curve: _Curve, closed: bool, name: str, /) -> None: ...
def check_curves(
    curves: Sequence[_Curve], others: Sequence[_Curve] | None, options: Options, /
) -> None: ...
def check_curve(curve: _Curve, name: str, /) -> None: ...
def compute_vertex_times(curve: _Curve, closed: bool, /) -> _Array: ...
def srvt(curve: _Curve, closed: bool, /) -> _Array: ...
def inverse_srvt(srv: _Curve, start: _Array, /) -> _Array: ...
def resample(curve: _Curve, closed: bool, count: int, /) -> _Array: ...
def project_to_closed(srv: _Array, /) -> _Array: ...
def check_sphere_curve(curve: _Curve, name: str, /) -> None: ...
def compute_mean_point(groups: Sequence[tuple[str, Sequence[_Curve]]], /) -> list[float]: ...
def compute_tangent_frame(reference: Sequence[float], /) -> list[list[float]]: ...
def flatten_curves(
    curves: Sequence[_Curve], reference: Sequence[float], name: str, is_indexed: bool, /
) -> list[_Curve]: ...
def flatten_pair(
    a: _Curve, b: _Curve, reference: Sequence[float] | None, /
) -> tuple[_Curve, _Curve, list[float]]: ...
def integrate_curve(
    planar_points: _Array, start: Sequence[float], reference: Sequence[float], /
) -> _Array: ...
def compute_sphere_exp(base: _Array, vectors: _Array, /) -> _Array: ...
def compute_sphere_log(base: _Array, points: _Array, /) -> _Array: ...
def step_mean(
    state: MeanState,
    weights: _Array,
    max_edge_count: int,
    split_edges: bool,
    cut_fraction: float,
    options: Options,
    workers: int,
    solve_paths: _PathSolver,
    /,
) -> MeanState | None: ...
def simplify_curve(curve: _Curve, max_edge_count: int, options: Options, /) -> _Array: ...
def make_strictly_increasing(times: _Array, start: float, end: float, /) -> _Array: ...
def fit_smoothing_spline(
    values: _Array, steps: _Array, weights: _Array | None, closed: bool, order: int, width: float, /
) -> tuple[_Array, float, float]: ...
def interpolate_curves(curves: Sequence[_Curve], fractions: _Array, /) -> _Array: ...
def interpolate_warps(warps: _Array, grid: _Array, times: _Array, /) -> _Array: ...
def convert_path_to_warp(path: _Array, grid: _Array, /) -> _Array: ...
def convert_edges_to_srv(edges: _Array, /) -> _Array: ...
def convert_srv_to_edges(srv: _Array, /) -> _Array: ...
def limit_slopes(
    warps: _Array, grid: _Array, min_slope: float, max_shift: float = 1.0
) -> _Array: ...
def optimize_node_warp(
    q1: _Array, q2: _Array, grid: _Array, starts: _Array, steps: int, /
) -> _Array: ...
def optimize_chord_warp(
    a: _Array, b: _Array, grid: _Array, starts: _Array, steps: int, /
) -> _Array: ...
