"""The elastic distance as a loss for PyTorch, and the alignment of targets for other losses."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Any, NoReturn, Unpack, override

from . import _core
from ._api.smoothing import Width
from ._backends.protocol import PairGradients
from ._backends.selection import select_backend
from ._base.arrays import as_real_array, copy_to_host, has_opencv_shape
from ._base.optional import import_optional
from ._base.validation import validate_bool
from ._datamodel.collection import CurveCollection, as_curve_sequence, resolve_comparison
from ._datamodel.curve import Curve
from ._datamodel.inputs import CurveLike, as_curve_arrays, resolve_pair_closed
from ._datamodel.landmarks import reject_landmarks
from ._datamodel.layouts import check_not_transposed, has_more_dims_than_points, is_transposed
from ._datamodel.options import (
    ComparisonKeywords,
    ExecutionOptions,
    list_comparison_keywords,
)
from .statistics._function_inputs import check_channel_count, validate_functions
from .statistics._model_fitter import RegistrationParameters
from .statistics._target_alignment import warp_targets

if TYPE_CHECKING:
    import torch
else:
    torch = import_optional("torch", "learn")

__all__ = ["align_targets", "distance", "paired_distances"]


@list_comparison_keywords
def paired_distances(
    curves: Any,
    others: Any,
    *,
    workers: int | None = None,
    device: str | None = None,
    **options: Unpack[ComparisonKeywords],
) -> torch.Tensor:
    """The distance of ``curves[k]`` from ``others[k]`` for each k, differentiable in both.

    The result has the tensors' dtype and device. The other options are those of ``ec.distance``.

    Args:
        curves, others: Tensors of shape ``(count, n)`` or ``(count, n, d)``, or sequences of
            tensors of any point counts. Arrays and Curves are constants. Either side may hold
            a single curve, which is then broadcast to every pair.
        workers: The thread count on the CPU; by default, all the cores.
        device: Where to compute the distances and gradients; by default, the tensors' device.
            With "cpu", CUDA tensors need no CuPy.
    """
    sides = _parse_side(curves, "curves"), _parse_side(others, "others")
    return _apply_function(_Call(options, workers, device, is_pair=False), sides)[0]


@list_comparison_keywords
def distance(
    a: torch.Tensor | CurveLike,
    b: torch.Tensor | CurveLike,
    *,
    workers: int | None = None,
    device: str | None = None,
    **options: Unpack[ComparisonKeywords],
) -> torch.Tensor:
    """:func:`paired_distances` for one pair of shape ``(n,)`` or ``(n, d)``, as a scalar tensor."""
    sides = _parse_curve(a, "a"), _parse_curve(b, "b")
    return _apply_function(_Call(options, workers, device, is_pair=True), sides)[0][0]


def align_targets(
    predictions: torch.Tensor,
    targets: Any,
    *,
    center: bool = True,
    penalty: float | None = None,
    least_slope: float = RegistrationParameters.least_slope,
    max_shift: float | None = None,
    denoise: Width = "auto",
) -> torch.Tensor:
    """Each target, warped in time onto its prediction, for a pointwise loss such as the MSE.

    The result is a constant with the shape, dtype and device of ``predictions``. It is computed on
    the CPU. The options that are not listed here are those of ``ec.register``.

    Args:
        predictions: ``(count, n)`` or ``(count, n, channels)``.
        targets: One function for each prediction, as a tensor, an array or a sequence.
        center: Make the batch's mean warp the identity, so that the predictions' timing cannot
            drift. A batch of one is then not warped.
    """
    if not isinstance(predictions, torch.Tensor):
        raise TypeError(f"predictions must be a tensor, got a {type(predictions).__name__}")
    if predictions.ndim not in (2, 3):
        raise ValueError(
            "predictions must have shape (count, n) or (count, n, channels), "
            f"got {tuple(predictions.shape)}"
        )
    rows = enumerate(_detach_tensor(predictions, False))
    # As Curves they skip the layout checks, which an untrained network's noise can fail.
    functions = [Curve(row, name=f"predictions[{k}]") for k, row in rows]
    sources = [
        _detach_tensor(target, False) if isinstance(target, torch.Tensor) else target
        for target in _parse_side(targets, "targets")
    ]
    if len(sources) != len(functions):
        raise ValueError(
            f"targets must hold one function for each of {len(functions)} predictions, "
            f"got {len(sources)}"
        )
    reject_landmarks(sources, "align_targets")
    if not functions:
        return predictions.detach().clone()
    first, second = (
        validate_functions(functions, None),
        validate_functions(sources, None, name="targets"),
    )
    check_channel_count(second[0], first[0].values.shape[1], "targets[0]")
    parameters = RegistrationParameters(
        denoise=denoise, penalty=penalty, least_slope=least_slope, max_shift=max_shift
    )
    aligned = warp_targets(first, second, parameters, validate_bool(center, "center"))
    dtype = _get_result_dtype([predictions])
    return torch.as_tensor(aligned, dtype=dtype, device=predictions.device).view(predictions.shape)


# One argument's curves: a stacked tensor or array, or a sequence of tensors and constants.
type _Sides = tuple[Any, Any]


def _parse_side(curves: Any, name: str) -> Any:
    return curves if isinstance(curves, torch.Tensor) else as_curve_sequence(curves, name)


def _parse_curve(curve: Any, name: str) -> Any:
    if not isinstance(curve, torch.Tensor):
        _core.check_curve(as_curve_arrays(curve, name), name)
        return [curve]
    if curve.ndim not in (1, 2) and not has_opencv_shape(tuple(curve.shape)):
        raise ValueError(
            f"{name} must have shape (n,) or (n, d), got {tuple(curve.shape)}; "
            "paired_distances takes batches"
        )
    check_not_transposed(curve.shape, name)
    return curve[None, :, None] if curve.ndim == 1 else curve[None]


@dataclass(frozen=True)
class _Call:
    """The arguments other than tensors. PyTorch's transforms pass it through unchanged.

    ``slots`` has the side and the index of each tensor. A stacked tensor has the index None.
    """

    keywords: Mapping[str, Any]
    workers: int | None
    device: str | None
    is_pair: bool
    constants: _Sides = (None, None)
    slots: tuple[tuple[int, int | None], ...] = ()
    is_requested: tuple[bool, bool] = (False, False)

    def fill_slots(self, values: Sequence[Any]) -> _Sides:
        sides = [list(side) if type(side) is list else side for side in self.constants]
        for (side, index), value in zip(self.slots, values, strict=True):
            if index is None:
                sides[side] = value
            else:
                sides[side][index] = value
        return sides[0], sides[1]


def _apply_function(call: _Call, sides: _Sides) -> tuple[torch.Tensor, ...]:
    """The distances, and each side's gradients. The tensors become the Function's arguments."""
    if torch.compiler.is_compiling():  # As a decorator, this would import the compiler on any use.
        run_eagerly: Any = torch.compiler.disable(_apply_function)  # type: ignore[no-untyped-call]
        return tuple(run_eagerly(call, sides))
    constants, slots, tensors = list[Any](), list[tuple[int, int | None]](), list[torch.Tensor]()
    is_requested = list(call.is_requested)
    for side, curves in enumerate(sides):
        if isinstance(curves, torch.Tensor):
            found: dict[Any, torch.Tensor] = {None: curves}
            constants.append(None)
        else:
            items = () if getattr(curves, "ndim", 1) > 1 else enumerate(curves)
            found = {k: curve for k, curve in items if isinstance(curve, torch.Tensor)}
            constants.append(
                [None if k in found else c for k, c in enumerate(curves)] if found else curves
            )
        slots += [(side, index) for index in found]
        tensors += found.values()
        is_requested[side] |= any(map(_is_differentiated, found.values()))
    call = replace(
        call,
        constants=(constants[0], constants[1]),
        slots=tuple(slots),
        is_requested=(is_requested[0], is_requested[1]),
    )
    apply: Any = _ElasticDistance.apply
    outputs: tuple[torch.Tensor, ...] = apply(call, *tensors)
    return outputs


def _is_differentiated(tensor: torch.Tensor) -> bool:
    """Under ``torch.func``, an outer transform can differentiate a tensor without any flag."""
    return (
        (tensor.requires_grad and torch.is_grad_enabled())
        or torch.func.debug_unwrap(tensor, recurse=False) is not tensor
        or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None  # type: ignore[no-untyped-call]
    )


def _compute_gradients(call: _Call, tensors: Sequence[torch.Tensor], device: str) -> PairGradients:
    execution = ExecutionOptions(call.workers, device if call.device is None else call.device)
    keeps_on_gpu = execution.device != "cpu"
    sides = call.fill_slots([_detach_tensor(tensor, keeps_on_gpu) for tensor in tensors])
    if call.is_pair and any(isinstance(side[0], Curve) for side in sides):  # For its messages.
        resolve_pair_closed(call.keywords.get("closed"), *(copy_to_host(side[0]) for side in sides))
    # An untrained network's output is noise, and a last batch may have any size.
    first, second = (
        CurveCollection(side, name, trusts_axes=True)
        for side, name in zip(sides, ("curves", "others"), strict=True)
    )
    _check_channels_last(sides)
    backend = select_backend(resolve_comparison(call.keywords, first, second), execution)
    result = backend.compute_gradients(first, second, call.is_requested)
    return result._replace(
        curves=first.pull_back_gradients(result.curves),
        others=second.pull_back_gradients(result.others),
    )


def _detach_tensor(tensor: torch.Tensor, keeps_on_gpu: bool) -> Any:
    if tensor.is_floating_point():  # NumPy has no bfloat16.
        tensor = tensor.double()
    return tensor.detach() if keeps_on_gpu and tensor.is_cuda else tensor.numpy(force=True)


def _check_channels_last(sides: _Sides) -> None:
    shapes = [tuple(getattr(side, "shape", ())) for side in sides]
    if all(has_more_dims_than_points(shape[1:]) and shape[0] for shape in shapes) and all(
        is_transposed(as_real_array(copy_to_host(side[0]), "curves")) for side in sides
    ):
        raise ValueError(
            f"the curves have {shapes[0][1]} points in {shapes[0][2]} dimensions. If the last "
            "two axes are (channels, time), pass curves.mT and others.mT. To skip this check, "
            "give paired_distances a list of tensors"
        )


def _get_common_device(tensors: Sequence[torch.Tensor]) -> torch.device:
    devices = {tensor.device for tensor in tensors} or {torch.device("cpu")}
    if len(devices) > 1 or any(device.type not in ("cpu", "cuda") for device in devices):
        names = " and ".join(sorted(map(str, devices)))
        raise ValueError(f"the tensors must all be on the CPU or on one CUDA GPU, got {names}")
    return devices.pop()


def _get_result_dtype(tensors: Sequence[torch.Tensor]) -> torch.dtype:
    dtypes = {tensor.dtype for tensor in tensors if tensor.is_floating_point()}
    return reduce(torch.promote_types, dtypes or {torch.float64})


class _ElasticDistance(torch.autograd.Function):
    """Returns the distances, and the ``PairGradients`` of each side, or an empty tensor."""

    @staticmethod
    @override
    def forward(call: _Call, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        device = _get_common_device(tensors)
        distances, *gradients = _compute_gradients(call, tensors, str(device))
        outputs = [torch.as_tensor(distances, dtype=_get_result_dtype(tensors), device=device)]
        for side, values in enumerate(gradients):
            if values is None:
                outputs.append(outputs[0].new_empty((len(distances), 0)))
                continue
            padded = torch.as_tensor(values, device=device)
            point_count = max(
                tensor.shape[index is None]
                for (owner, index), tensor in zip(call.slots, tensors, strict=True)
                if owner == side
            )
            if point_count > padded.shape[1]:  # Every curve had NaN padding.
                padded = torch.nn.functional.pad(padded, (0, 0, 0, point_count - padded.shape[1]))
            outputs.append(padded)
        return tuple(outputs)

    @staticmethod
    @override
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.call, *tensors = inputs
        ctx.dtype, ctx.shapes = output[0].dtype, [tensor.shape for tensor in tensors]
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*output[1:])
        ctx.save_for_forward(*output[1:])

    @staticmethod
    @override
    def backward(ctx: Any, *cotangents: Any) -> tuple[torch.Tensor | None, ...]:
        if cotangents[0] is None:
            return (None,) * len(ctx.needs_input_grad)
        weights = cotangents[0][:, None, None]
        products = [
            None if gradients is None else weights * gradients for gradients in _load_gradients(ctx)
        ]
        return None, *(
            _sum_over_pairs(products[side], index, shape, ctx.call.constants[side])
            if is_needed
            else None
            for (side, index), shape, is_needed in zip(
                ctx.call.slots, ctx.shapes, ctx.needs_input_grad[1:], strict=True
            )
        )

    @staticmethod
    @override
    def jvp(ctx: Any, *tangents: Any) -> tuple[torch.Tensor | None, ...]:
        side_gradients, terms = _load_gradients(ctx), []
        for (side, index), tangent in zip(ctx.call.slots, tangents[1:], strict=True):
            if tangent is None or (gradients := side_gradients[side]) is None:
                continue
            pair_count, _, dim = gradients.shape
            if index is None:
                terms.append(
                    (gradients * tangent.reshape(len(tangent), *gradients.shape[1:])).sum((1, 2))
                )
                continue
            is_broadcast = len(ctx.call.constants[side]) == 1
            rows = gradients[
                slice(None) if is_broadcast else slice(index, index + 1), : len(tangent)
            ]
            term = (rows * tangent.reshape(-1, dim)).sum((1, 2))
            terms.append(torch.nn.functional.pad(term, (index, pair_count - index - len(term))))
        # _BlockDerivative rejects any use of the gradients' tangents.
        return reduce(torch.add, terms).to(ctx.dtype), *map(torch.zeros_like, ctx.saved_tensors)

    @staticmethod
    @override
    def vmap(info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        """Compares the pairs of all the batch's elements in one call."""
        call, *tensors = arguments
        batch_size = info.batch_size
        sides = call.fill_slots(
            [
                tensor.expand(batch_size, *tensor.shape) if dim is None else tensor.movedim(dim, 0)
                for tensor, dim in zip(tensors, in_dims[1:], strict=True)
            ]
        )
        pair_count = _core.get_paired_count(
            *(side.shape[1] if isinstance(side, torch.Tensor) else len(side) for side in sides)
        )
        curves, others = (_flatten_batch(side, batch_size, pair_count) for side in sides)
        outputs = _apply_function(call, (curves, others))
        return tuple(torch.unflatten(output, 0, (batch_size, pair_count)) for output in outputs), 0


# Function.apply inspects the signature on every call, which takes 15 µs without this cache.
vars(_ElasticDistance.forward)["__signature__"] = inspect.signature(_ElasticDistance.forward)


def _load_gradients(ctx: Any) -> list[Any]:
    """Each side's saved gradients, or None. Differentiating them raises an error."""
    block: Any = _BlockDerivative.apply
    return [
        (block(gradients) if _is_differentiated(gradients) else gradients) if is_requested else None
        for gradients, is_requested in zip(ctx.saved_tensors, ctx.call.is_requested, strict=True)
    ]


def _sum_over_pairs(
    gradients: Any, index: int | None, shape: torch.Size, curves: Any
) -> torch.Tensor:
    """The gradient for one tensor, from those of its side's pairs."""
    if (shape[0] if index is None else len(curves)) == 1:  # It is in every pair.
        gradients = gradients.sum(dim=0, keepdim=True)
    own: torch.Tensor = gradients if index is None else gradients[index, : shape[0]]
    return own.reshape(shape)


def _flatten_batch(side: Any, batch_size: int, pair_count: int) -> Any:
    """One curve for each pair of each batch element. The side's tensors have the batch first."""
    if isinstance(side, torch.Tensor):
        return side.expand(batch_size, pair_count, *side.shape[2:]).flatten(0, 1)
    curves = [*side] * (pair_count if len(side) == 1 else 1)
    return [
        curve[element] if isinstance(curve, torch.Tensor) else curve
        for element in range(batch_size)
        for curve in curves
    ]


class _BlockDerivative(torch.autograd.Function):
    """The identity on ``gradients``. With the path fixed, their derivative would be wrong."""

    generate_vmap_rule = True

    @staticmethod
    @override
    def forward(gradients: torch.Tensor) -> torch.Tensor:
        return gradients.clone()

    @staticmethod
    @override
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        pass

    @staticmethod
    @override
    def backward(ctx: Any, *derivatives: Any) -> NoReturn:
        raise RuntimeError("the elastic distance has no second derivative")

    jvp = backward
