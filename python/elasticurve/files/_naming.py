"""Curve names and labels derived from file paths."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .._datamodel.curve import Curve
from ._labels import read_labels
from ._sources import Source, remove_gzip_suffix


def add_labels(sources: Sequence[Source], groups: list[list[Curve]], encoding: str | None) -> None:
    """Labels each unlabelled curve from labels.csv, or else with its subdirectory."""
    labels: dict[Path, str] = {}
    for label_file in {source.label_file for source in sources}:
        if label_file is not None:
            covered_sources = [source for source in sources if source.label_file == label_file]
            labels |= read_labels(label_file, covered_sources, encoding)
    for source, group in zip(sources, groups, strict=True):
        subdirectory = (
            source.relative_path.parent.as_posix() if source.relative_path.parent.name else None
        )
        for curve in group:
            if curve.label is None:
                curve.label = labels.get(source.path, subdirectory)


def make_names_unique(sources: Sequence[Source], groups: list[list[Curve]]) -> None:
    """Prefixes the path to names that occur in several files, then numbers remaining duplicates."""
    file_counts = Counter(name for group in groups for name in {curve.name for curve in group})
    stems = [remove_gzip_suffix(source.relative_path).with_suffix("") for source in sources]
    stem_counts = Counter(stems)
    name_counts: Counter[str] = Counter()
    for source, stem, group in zip(sources, stems, groups, strict=True):
        prefix = (stem if stem_counts[stem] == 1 else source.path).as_posix()
        has_conflict = any(file_counts[curve.name] > 1 for curve in group)
        for curve in group:
            if has_conflict:
                curve.name = prefix if curve.name == stem.name else f"{prefix}/{curve.name}"
            name_counts[curve.name] += 1
            if name_counts[curve.name] > 1:
                curve.name += f" ({name_counts[curve.name]})"
