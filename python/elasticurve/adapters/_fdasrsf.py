"""The hooks in fdasrsf."""

import inspect
import sys
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, override

from .._base.optional import import_optional
from ._reparam import compute_curve_warp, compute_function_warps
from ._switch import Switch

_SOLVERS = {"optimum_reparam": compute_function_warps, "optimum_reparam_curve": compute_curve_warp}


def use_in_fdasrsf() -> Switch:
    """Makes fdasrsf and its workers compute warps of functions and curves with elasticurve."""
    fdasrsf, switch = import_optional("fdasrsf", "peers"), Switch()
    hooks = {name: Hook(getattr(fdasrsf, name), switch) for name in _SOLVERS}
    for module in [m for name, m in sys.modules.items() if name.partition(".")[0] == "fdasrsf"]:
        for name in hooks.keys() & vars(module).keys():
            switch.replace_attribute(module, name, hooks[name])
        if "delayed" in vars(module):
            switch.replace_attribute(
                module, "delayed", partial(_delay_with_adapter, module.delayed, switch)
            )
    return switch


class Hook:
    """Replaces an fdasrsf function, and forwards unsupported calls to the original.

    Checks the switch on each call, since a ``from`` import can keep the hook after ``undo``.
    """

    def __init__(self, original: Callable[..., Any], switch: Switch) -> None:
        update_wrapper(self, original, updated=())
        self._original, self._switch, self._name = original, switch, original.__name__
        self._signature = inspect.signature(original)
        self._defaults = {
            name: parameter.default
            for name, parameter in self._signature.parameters.items()
            if parameter.default is not parameter.empty
        }

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self._switch.on:
            bound_arguments = (
                self._defaults | self._signature.bind(*arguments, **keywords).arguments
            )
            warps = _SOLVERS[self._name](bound_arguments, self._defaults)
            if warps is not None:
                return warps
        return self._original(*arguments, **keywords)

    @override
    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle would look up fdasrsf's function by name, and find this hook instead.
        return _unpickle_hook, (self._name, self._switch.on)


def _unpickle_hook(name: str, is_active: bool) -> Any:
    original = getattr(import_optional("fdasrsf", "peers"), name)
    return Hook(original, Switch()) if is_active else original


def _delay_with_adapter(
    original: Callable[..., Any], switch: Switch, task: Callable[..., Any]
) -> Any:
    """joblib's workers import an unpatched fdasrsf, so each task activates the adapter."""
    return original(partial(_run_with_adapter, task) if switch.on else task)


def _run_with_adapter(task: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    hook = import_optional("fdasrsf", "peers").optimum_reparam
    if isinstance(hook, Hook) and hook._switch.on:  # A thread of the caller's own process.
        return task(*arguments, **keywords)
    with use_in_fdasrsf():  # Workers are reused, so the patch must be undone.
        return task(*arguments, **keywords)
