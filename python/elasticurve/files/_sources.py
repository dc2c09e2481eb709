"""Expands a list of paths into the files to read."""

import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .._base.optional import import_optional
from .._base.text import MAX_FILE_BYTES

type PathLike = str | os.PathLike[str]

# The suffixes of each format, by its name in Pillow.
IMAGE_FORMATS = {
    "PNG": (".png",),
    "GIF": (".gif",),
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "TIFF": (".tif", ".tiff"),
    "BMP": (".bmp", ".dib"),
    "WEBP": (".webp",),
    "AVIF": (".avif",),
    "PPM": (".pbm", ".pgm", ".ppm", ".pnm"),
    "JPEG2000": (".jp2", ".j2k"),
    "PCX": (".pcx",),
    "QOI": (".qoi",),
    "TGA": (".tga",),
}
# Formats that Pillow's wheels cannot decode: those of phones, cameras, microscopes and editors.
_UNREAD_IMAGE_SUFFIX = re.compile(
    r"\.(hei[cf]|hif|jxl|jxr|svgz?|eps|ai|[ew]mf|psd|xcf|ico|exr|hdr|pfm|pam|[xp]bm|xpm|sgi|ras"
    r"|dds|fits?|raw|dng|cr[23w]|nef|arw|orf|raf|rw2|dcm|nii|czi|nd2|lif|lsm|oi[bfr]|svs|ndpi|vsi)",
    re.IGNORECASE,
)
_ANNOTATION_KEY = re.compile(rb'"(shape_type|imagePath|segmentation)"\s*:')
_GEOJSON_TYPE = re.compile(
    rb'"type"\s*:\s*"(Feature(Collection)?|GeometryCollection|(Multi)?(LineString|Polygon))"'
)
# GeoJSON has a type this near its start, unless the keys are sorted; then it has one near its end.
_GEOJSON_SAMPLE_BYTES = 1 << 16
_DELIMITED_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")
_SUFFIXES = {
    "image": tuple(suffix for suffixes in IMAGE_FORMATS.values() for suffix in suffixes),
    "table": (*_DELIMITED_SUFFIXES, ".xlsx", ".ts", ".arff"),
    "array": (".npy", ".npz"),
    "annotation": (".json",),
    "ROI": (".roi", ".zip"),
    "TPS": (".tps",),
    "GPX": (".gpx",),
    "GeoJSON": (".geojson",),
    "motion": (".amc", ".bvh", ".c3d"),
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_SUPPORTED_SUFFIXES = ", ".join([*_KINDS, ".gz"])
_LABEL_FILE_NAME = "labels.csv"
# Files that accompany the data and contain no curves.
_AUXILIARY_FILE = re.compile(
    r"labels\.(csv|xlsx)|.*\.(asf|names\.csv)|(\.|~\$|__MACOSX).*", re.IGNORECASE
)
_DOCUMENT = re.compile(r"(readme|licen[cs]e)\b.*", re.IGNORECASE)
# The kinds whose curves are in an image's pixels, at an arbitrary rotation and scale.
IMAGE_KINDS = ("image", "annotation", "ROI")


class Source(NamedTuple):
    path: Path
    kind: str
    # The path relative to the directory argument, or else the file name.
    relative_path: Path
    # The labels.csv that may list this file.
    label_file: Path | None
    # Whether it may be metadata, which is skipped if it contains no curves.
    is_optional: bool = False


def remove_gzip_suffix(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def get_file_kind(path: Path) -> str | None:
    if path.suffix.lower() == ".json" and _is_geojson(path):
        return "GeoJSON"
    if path.suffix.lower() != ".gz":
        return _KINDS.get(path.suffix.lower())
    suffix = remove_gzip_suffix(path).suffix.lower()
    is_text = suffix in (*_DELIMITED_SUFFIXES, ".ts", ".arff", ".gpx", ".geojson", "")
    return _KINDS.get(suffix, "table") if is_text else None


def _is_geojson(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        sample = file.read(_GEOJSON_SAMPLE_BYTES)
        file.seek(max(0, path.stat().st_size - _GEOJSON_SAMPLE_BYTES))
        sample = (sample + file.read()).replace(b"\0", b"")
    return bool(_GEOJSON_TYPE.search(sample)) and not _ANNOTATION_KEY.search(sample)


def is_roi_entry(name: str) -> bool:
    """Whether a zip entry is an ImageJ ROI, and not the metadata that macOS adds for one."""
    path = PurePosixPath(name)
    return path.suffix.lower() == ".roi" and not path.name.startswith("._")


def _is_auxiliary(path: Path) -> bool:
    if _AUXILIARY_FILE.fullmatch(path.name):
        return True
    # license-plate.png is data.
    is_text = not path.is_dir() and get_file_kind(path) in (None, "table")
    return is_text and bool(_DOCUMENT.fullmatch(path.name))


def find_sources(paths: Iterable[PathLike]) -> list[Source]:
    all_paths = [_validate_path(path) for path in paths]
    # A shell glob such as `directory/*` includes the auxiliary files.
    data_paths = [path for path in all_paths if path.is_dir() or not _is_auxiliary(path)]
    label_file = _find_label_file(all_paths)
    sources = []
    for path in data_paths or all_paths:
        if path.is_dir():
            sources += _find_directory_sources(path)
        elif kind := get_file_kind(path):
            sources.append(Source(path, kind, Path(path.name), label_file if data_paths else None))
        else:
            raise ValueError(
                f"{path}: unsupported suffix {path.suffix!r}; expected one of {_SUPPORTED_SUFFIXES}"
            )
    if not sources:
        raise ValueError("path_or_paths is empty")
    return sources


def _validate_path(value: PathLike) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"path_or_paths must be paths or a DataFrame, got {type(value).__name__}")
    path = Path(value).expanduser()
    if value == "" or not path.exists():
        raise FileNotFoundError(f"no such file or directory: {os.fspath(value)!r}")
    return path


def _find_label_file(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.name.lower() == _LABEL_FILE_NAME), None)


def _find_directory_sources(directory: Path) -> list[Source]:
    label_file = _find_label_file(directory.iterdir())
    paths = list(_walk_files(directory, ()))
    sources = [
        Source(path, kind, path.relative_to(directory), label_file)
        for path in paths
        if (kind := get_file_kind(path)) and not _is_unrelated_file(path)
    ]
    sources = _drop_secondary_tables(sources)
    sources = _remove_annotated_images(sources)
    if not sources:
        raise ValueError(
            f"the directory {directory} has no file that ends in {_SUPPORTED_SUFFIXES}"
        )
    for source in sources:
        if source.kind != sources[0].kind:
            raise ValueError(
                f"the directory {directory} mixes file types, such as "
                f"{sources[0].relative_path} and {source.relative_path}; select one type, as in "
                f"{directory / '*'}{sources[0].path.suffix}"
            )
    if sources[0].kind == "image":
        _check_no_unread_images([path for path in paths if not get_file_kind(path)], directory)
    return sources


def _is_unrelated_file(path: Path) -> bool:
    """Whether a .json or .zip file in a directory holds something other than shapes."""
    if get_file_kind(path) == "annotation" and path.is_file():
        with path.open("rb") as file:  # UTF-16 has null bytes between the letters.
            return not _ANNOTATION_KEY.search(file.read(MAX_FILE_BYTES).replace(b"\0", b""))
    if path.suffix.lower() == ".zip" and path.is_file():
        try:
            with zipfile.ZipFile(path) as archive:
                return not any(map(is_roi_entry, archive.namelist()))
        except zipfile.BadZipFile:
            return "roi" not in path.stem.lower()
    return False


def _remove_annotated_images(sources: list[Source]) -> list[Source]:
    """LabelMe and ImageJ save shapes beside their image. Drops the images if all have shapes."""
    images = [source for source in sources if source.kind == "image"]
    others = [source for source in sources if source.kind != "image"]
    stems = {source.path.with_suffix("") for source in others if source.kind in IMAGE_KINDS}
    return others if all(image.path.with_suffix("") in stems for image in images) else sources


def _check_no_unread_images(skipped_paths: Sequence[Path], directory: Path) -> None:
    unread = [path for path in skipped_paths if _is_unread_image(path)]
    if unread:
        raise ValueError(
            f"the directory {directory} has {len(unread)} images with an unsupported suffix, such "
            f"as {unread[0].relative_to(directory)}; convert them to PNG, or list the files to read"
        )
    if documents := [path for path in skipped_paths if path.suffix.lower() == ".pdf"]:
        warnings.warn(
            f"{directory}: skipped {len(documents)} PDF files, such as {documents[0].name}; "
            "convert them to PNG if they are scans",
            stacklevel=2,
        )


def _is_unread_image(path: Path) -> bool:
    if _UNREAD_IMAGE_SUFFIX.fullmatch(path.suffix):
        return True
    if not path.is_file():
        return False
    pillow = import_optional("PIL.Image", "files")
    try:  # PCX, PPM and TGA have signatures that are too weak.
        pillow.open(path, formats=sorted(IMAGE_FORMATS.keys() - {"PCX", "PPM", "TGA"})).close()
    except pillow.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False
    return True


def _drop_secondary_tables(sources: list[Source]) -> list[Source]:
    """Workbooks and archive formats often hold metadata, or a copy of another table."""

    def is_secondary(source: Source) -> bool:
        return source.kind == "table" and source.path.suffix.lower() not in _DELIMITED_SUFFIXES

    primary_kinds = {source.kind for source in sources if not is_secondary(source)}
    if primary_kinds - {"table"}:
        return [source for source in sources if not is_secondary(source)]
    stems, kept = set(), set()
    for source in sorted(sources, key=lambda s: (is_secondary(s), s.path.suffix.lower() != ".ts")):
        stem = remove_gzip_suffix(source.path).with_suffix("")
        if not is_secondary(source) or stem not in stems:
            kept.add(source)
        stems.add(stem)
    return [
        source._replace(is_optional=bool(primary_kinds) and source.path.suffix.lower() == ".xlsx")
        for source in sources
        if source in kept
    ]


def _walk_files(directory: Path, ancestors: tuple[Path, ...]) -> Iterable[Path]:
    if directory.resolve() in ancestors:  # A symbolic link cycle.
        return
    for path in sorted(directory.iterdir(), key=_get_natural_sort_key):
        if _is_auxiliary(path):
            continue
        if path.is_dir():
            yield from _walk_files(path, (*ancestors, directory.resolve()))
        else:
            yield path


def _get_natural_sort_key(path: Path) -> tuple[list[str | int], str]:
    """Sorts leaf2 before leaf10."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if k % 2 else part for k, part in enumerate(parts)], path.name
