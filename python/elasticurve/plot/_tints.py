"""Light shades for regions."""

from .._base.optional import import_optional
from ._axes import PRIMARY_COLOUR


def make_tint(strength: float) -> tuple[float, ...]:
    """The primary colour mixed with white. Unlike transparency, it is uniform under overlaps."""
    primary = import_optional("matplotlib.colors", "plot").to_rgb(PRIMARY_COLOUR)
    return tuple(1 - strength * (1 - channel) for channel in primary)
