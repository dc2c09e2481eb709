"""The options of ``read`` that describe a file's layout."""

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from .._base.validation import validate_bool, validate_choice, validate_integer
from .._datamodel.space import Space, parse_space

# A column's heading, or its one-based index.
type Column = str | int

_MAX_DIM = 1_000_000
_DELIMITER = re.compile(r"[\t ,;:|!$%&*/=@^~]")


class Layout(StrEnum):
    SINGLE = "single"
    LONG = "long"
    WIDE = "wide"
    UCR = "ucr"
    COLUMNS = "columns"
    BLOCKS = "blocks"


CHOICES = {
    "layout": tuple(layout.value for layout in Layout),
    "decimal": (".", ","),
    "foreground": ("dark", "light"),
    "objects": ("all", "largest"),
}


def list_columns(columns: Column | Sequence[Column] | None) -> list[Column]:
    if columns is None:
        return []
    return (
        list(columns)
        if isinstance(columns, Iterable) and not isinstance(columns, str)
        else [columns]
    )


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    layout: str | None
    id: Column | Sequence[Column] | None
    time: Column | None
    columns: Column | Sequence[Column] | None
    label: Column | None
    dim: int | None
    header: bool | None
    sheet: str | int | None
    delimiter: str | None
    decimal: str | None
    date_format: str | None
    encoding: str | None
    foreground: str | None
    objects: str | None
    part: int | str | None
    space: Space

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) is not None:
                validate_choice(value, name, choices)
        parse_space(self.space)
        if self.dim is not None:
            validate_integer(self.dim, "dim", 1, _MAX_DIM)
        for name, columns in ("columns", self.columns), ("id", self.id):
            if columns is not None and not list_columns(columns):
                raise ValueError(f"{name} must name at least one column, got {columns!r}")
        if self.header is not None:
            validate_bool(self.header, "header")
        if self.delimiter is not None and not _DELIMITER.fullmatch(str(self.delimiter)):
            raise ValueError(
                f"delimiter must be a tab, a space or one punctuation mark, got {self.delimiter!r}"
            )
        if self.part not in (None, "landmarks") and not str(self.part).lstrip("0").isdecimal():
            raise ValueError(f"part must be a positive integer or 'landmarks', got {self.part!r}")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError as error:
            raise ValueError(f"encoding must name a codec, got {self.encoding!r}") from error
