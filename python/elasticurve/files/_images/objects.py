"""Selects the objects of a binary mask or a label image, as ``objects=`` specifies."""

from typing import NamedTuple

import numpy as np

from .components import (
    COMPARABLE_FRACTION,
    MIN_PIXEL_COUNT,
    Component,
    Mask,
    fill_holes,
    find_components,
)
from .label_images import LabelImage

_OBJECTS_HINT = 'give objects="all" or objects="largest"'


class ImageObject(NamedTuple):
    # Empty for the only object of an image.
    name: str
    component: Component
    # The image's row and column at which the component's `numbers` start.
    origin: tuple[int, int] = (0, 0)


def select_mask_objects(mask: Mask, objects: str | None) -> list[ImageObject]:
    components = find_components(mask, MIN_PIXEL_COUNT)
    if not components:
        pixel_count = np.bincount(find_components(mask)[0].numbers[mask]).max() if mask.any() else 0
        raise ValueError(
            f"its largest shape has only {pixel_count} pixels; the minimum is {MIN_PIXEL_COUNT}"
        )
    return [
        ImageObject(str(number) if objects == "all" else "", component)
        for number, component in enumerate(_select_components(components, objects, "it"), 1)
    ]


def select_labelled_objects(labels: LabelImage, objects: str | None) -> list[ImageObject]:
    selected = []
    for value, (rows, columns), mask in labels.iterate_labels():
        parts = _select_components(_find_traceable_components(mask), objects, f"label {value}")
        selected += [
            ImageObject(
                f"{value}/{number}" if len(parts) > 1 else str(value),
                part,
                (rows.start, columns.start),
            )
            for number, part in enumerate(parts, 1)
        ]
    if objects == "largest":
        return [max(selected, key=lambda item: item.component.pixel_count)._replace(name="")]
    return selected


def select_parts(mask: Mask, objects: str | None) -> list[ImageObject]:
    """The parts of one annotated object. By default, those of comparable size."""
    if not mask.any():
        return []
    components = _find_traceable_components(mask)
    largest = _get_largest(components)
    if objects != "all":
        others = [] if objects == "largest" else _find_comparable_components(components, largest)
        components = sorted([largest, *others], key=lambda component: component.number)
    return [
        ImageObject(str(number) if len(components) > 1 else "", component)
        for number, component in enumerate(components, 1)
    ]


def _find_traceable_components(mask: Mask) -> list[Component]:
    """A labelled object has an outline, even if it is as small as noise."""
    return find_components(mask, MIN_PIXEL_COUNT) or [_get_largest(find_components(mask))]


def _get_largest(components: list[Component]) -> Component:
    return max(components, key=lambda component: component.pixel_count)


def _select_components(
    components: list[Component], objects: str | None, subject: str
) -> list[Component]:
    if objects == "all":
        return components
    largest = _get_largest(components)
    if objects is None and (others := _find_comparable_components(components, largest)):
        raise ValueError(
            f"{subject} has {len(others) + 1} objects of comparable size, the largest two of "
            f"{largest.pixel_count:,} and {_get_largest(others).pixel_count:,} pixels; "
            + _OBJECTS_HINT
        )
    return [largest]


def _find_comparable_components(components: list[Component], largest: Component) -> list[Component]:
    others = [
        component
        for component in components
        if component is not largest
        and component.pixel_count >= COMPARABLE_FRACTION * largest.pixel_count
    ]
    if not others:
        return []
    filled = fill_holes(largest.crop_mask())
    if largest.pixel_count < np.count_nonzero(filled) / 2:  # A ring, such as the rim of a dish.
        return others
    # An island in a hole of a solid shape is part of its pattern.
    enclosed_numbers = set(np.unique(largest.numbers[largest.box][filled]).tolist())
    return [component for component in others if component.number not in enclosed_numbers]
