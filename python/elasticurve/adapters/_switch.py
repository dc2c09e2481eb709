"""Reversible patches to another library."""

from typing import Any, override


class Switch:
    """An adapter that is active until :meth:`undo`, or until the end of a ``with`` block."""

    def __init__(self) -> None:
        self.on = True
        self._changes: list[tuple[object, str, object, object]] = []

    def replace_attribute(self, owner: object, name: str, replacement: object) -> None:
        self._changes.append((owner, name, getattr(owner, name), replacement))
        setattr(owner, name, replacement)

    def undo(self) -> None:
        """Restores the original attributes, except those that were replaced again since."""
        self.on = False
        while self._changes:
            owner, name, original, replacement = self._changes.pop()
            if getattr(owner, name) is replacement:
                setattr(owner, name, original)

    def __enter__(self) -> "Switch":
        return self

    def __exit__(self, *exception: Any) -> None:
        self.undo()

    @override
    def __repr__(self) -> str:
        return f"<Switch: {'on' if self.on else 'off'}>"
