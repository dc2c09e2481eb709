"""A matrix in a Zarr array, with one chunk per tile.

The chunks are the only record of progress. Each is written to a temporary file and renamed, so a
killed process leaves it complete or absent. They are uncompressed, since distances compress poorly.
Each ends with a checksum, which reveals the damage from a power failure; format 1 has none.
"""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.atomic_write import write_atomically
from .._base.optional import import_optional
from .._datamodel.tile import Tile

_FORMAT_VERSION = 2
_RESUMABLE_VERSIONS = (1, 2)
_CHECKSUM_BYTES = 4
_ATTRIBUTE_NAME = "elasticurve"


class Store:
    """One job's matrix. Raises FileExistsError if ``path`` holds anything else."""

    def __init__(self, path: str | os.PathLike[str], fingerprint: dict[str, Any]) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f'out must be a path like "matrix.zarr", got a {type(path).__name__}')
        if "://" in os.fspath(path) or not os.fspath(path):
            raise ValueError(f"out must be a path on this machine, got {path!r}")
        self._zarr = import_optional("zarr", "zarr")
        self._name, self._path, self._fingerprint = path, Path(path).resolve(), fingerprint
        self._array: Any = None
        if not self._path.parent.is_dir():
            raise FileNotFoundError(
                f"cannot write {path}: there is no directory {self._path.parent}"
            )
        if self._path.exists() and (not self._path.is_dir() or any(self._path.iterdir())):
            self._open_existing_array()

    @property
    def exists(self) -> bool:
        return self._array is not None

    @property
    def tile_size(self) -> int:
        return int(max(self._array.chunks))

    def create_array(self, shape: tuple[int, int], tile_size: int) -> None:
        """Joins the same job's store instead, if another process has just created it."""
        self.check_disk_space(shape[0] * shape[1])
        with self._explain_write_errors():
            try:
                with write_atomically(self._path) as temporary_path:
                    self._open_array(
                        temporary_path,
                        "w-",
                        shape=shape,
                        chunks=tuple(max(1, min(tile_size, size)) for size in shape),
                        dtype="<f8",
                        fill_value=np.nan,
                        compressor=import_optional("numcodecs", "zarr").CRC32C(),
                        dimension_separator="/",
                        zarr_format=2,  # The methods that access chunks depend on its layout.
                        attributes={
                            _ATTRIBUTE_NAME: {
                                "format": _FORMAT_VERSION,
                                "fingerprint": self._fingerprint,
                            }
                        },
                    )
            except OSError as error:
                if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                    raise
        self._open_existing_array()

    def check_disk_space(self, entry_count: int) -> None:
        free_bytes = shutil.disk_usage(self._path if self.exists else self._path.parent).free
        if 8 * entry_count > free_bytes:
            raise OSError(
                errno.ENOSPC,
                f"{self._name} needs {8 * entry_count:,} more bytes, "
                f"but its disk has {free_bytes:,} free",
            )

    def has_tile(self, tile: Tile) -> bool:
        return all(self._is_intact(self._get_chunk_path(region)) for region in tile.regions)

    def write_tile(self, tile: Tile, distances: Array) -> None:
        """Raises OSError, and writes nothing, if the path no longer holds this job's store."""
        codec, chunk_shape = self._array.metadata.compressor, self._array.chunks
        for region, values in zip(tile.regions, tile.expand_to_regions(distances), strict=True):
            chunk = np.full(chunk_shape, np.nan, "<f8")
            chunk[: values.shape[0], : values.shape[1]] = values
            try:
                with self._explain_write_errors():
                    self._write_chunk(region, chunk if codec is None else codec.encode(chunk))
            except FileNotFoundError:
                self._check_identity()
                # The same job in another process has finished, and deleted the temporary file.
                if not self._is_intact(self._get_chunk_path(region)):
                    raise

    def finalize_array(self, tiles: Iterable[Tile]) -> Any:
        """Deletes the temporary files of killed runs, and returns the array, read-only."""
        self._check_identity()
        regions = (region for tile in tiles for region in tile.regions)
        if not all(self._get_chunk_path(region).exists() for region in regions):
            raise FileNotFoundError(
                f"tiles of {self._name} were deleted while the job ran; run it again to resume"
            )
        for temporary_path in self._path.glob("*/*.partial"):
            temporary_path.unlink(missing_ok=True)
        return self._array

    def _write_chunk(self, region: tuple[slice, slice], data: Any) -> None:
        """Zarr's own write would recreate a deleted store, and could not check the identity."""
        self._check_identity()
        path = self._get_chunk_path(region)
        path.parent.mkdir(exist_ok=True)
        temporary_path = path.with_suffix(f".{uuid.uuid4().hex}.partial")
        try:
            temporary_path.write_bytes(data)
            # A store that is replaced after this check takes the temporary file with it.
            self._check_identity()
            temporary_path.replace(path)
        finally:
            temporary_path.unlink(missing_ok=True)

    def _open_existing_array(self) -> None:
        self._array = self._open_same_job()
        self._identity = self._array.attrs[_ATTRIBUTE_NAME], list(self._array.chunks)

    def _check_identity(self) -> None:
        """Reads the metadata directly, in a fiftieth of the time that Zarr takes to open it."""
        try:
            attributes, layout = (
                json.loads((self._path / name).read_bytes()) for name in (".zattrs", ".zarray")
            )
        except (FileNotFoundError, NotADirectoryError):
            attributes = layout = {}
        if (attributes.get(_ATTRIBUTE_NAME), layout.get("chunks")) == self._identity:
            return
        if not self._path.exists():
            raise FileNotFoundError(f"{self._name} was deleted or moved while this job ran")
        raise FileExistsError(
            f"another process or thread replaced {self._name} while this job ran; "
            "choose another path"
        )

    def _open_array(self, path: Path, mode: str, **layout: Any) -> Any:
        # Given a bare path, Zarr would interpret some names as zip files or URLs.
        local_store = self._zarr.storage.LocalStore(path, read_only=mode == "r")
        return self._zarr.open_array(store=local_store, mode=mode, **layout)

    def _get_chunk_path(self, region: tuple[slice, slice]) -> Path:
        return self._path.joinpath(*(str(axis.start // self.tile_size) for axis in region))

    def _is_intact(self, chunk: Path) -> bool:
        codec, (height, width) = self._array.metadata.compressor, self._array.chunks
        try:
            data = chunk.read_bytes()
        except FileNotFoundError:
            return False
        if codec is None:  # A zeroed file is the usual damage, and recomputing true zeros is safe.
            return len(data) == 8 * height * width and data != bytes(len(data))
        if len(data) != 8 * height * width + _CHECKSUM_BYTES:
            return False
        try:
            codec.decode(data)
        except RuntimeError:
            return False
        return True

    def _open_same_job(self) -> Any:
        advice = "choose another path, or delete it"
        try:
            array = self._open_array(self._path, "r")
            record = array.attrs[_ATTRIBUTE_NAME]
            version = record["format"]
            stored = dict(record["fingerprint"]) if version in _RESUMABLE_VERSIONS else {}
        except PermissionError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise FileExistsError(
                f"{self._name} exists, and is not a matrix that elasticurve wrote; {advice}"
            ) from error
        if version not in _RESUMABLE_VERSIONS:
            raise FileExistsError(
                f"{self._name} has format {version}, "
                f"but this release writes {_FORMAT_VERSION}; {advice}"
            )
        if names := [
            name
            for name in self._fingerprint | stored  # Either may omit a key at its default.
            if name not in ("release", "revision")
            and stored.get(name) != self._fingerprint.get(name)
        ]:
            raise FileExistsError(
                f"{self._name} holds another job, which differs in {', '.join(names)}; {advice}"
            )
        stored_revision = stored.get("revision", 1)  # Release 0.1.0 wrote no revision.
        if stored_revision != self._fingerprint["revision"]:
            raise FileExistsError(
                f"{self._name} holds revision {stored_revision} of this job's results, from "
                f"elasticurve {stored.get('release')}, but {self._fingerprint['release']} computes "
                f"revision {self._fingerprint['revision']}, whose distances differ; resume it "
                f"with the release that wrote it, {advice}"
            )
        return array

    @contextmanager
    def _explain_write_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno is None:
                raise
            raise OSError(
                error.errno,
                f"cannot write {self._name}: {error.strerror}. Finished tiles are kept; "
                "fix the cause, and run the same job again to resume",
            ) from error
