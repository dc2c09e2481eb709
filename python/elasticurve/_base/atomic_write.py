"""Atomic replacement of output files."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_DIRECTORY_PREFIX = ".writing-"
# The writer locks this file in its temporary directory. The kernel unlocks it if the writer dies.
_LOCK_NAME = ".elasticurve-lock"
# A younger directory without output may belong to a writer that is about to lock it.
_MIN_STALE_SECONDS = 60


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a temporary path of the same name, which replaces ``path`` if the block succeeds.

    It also deletes the temporary files that killed processes left in that directory.
    """
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no directory {target.parent}")
    _delete_stale_directories(target.parent)
    try:
        with (
            tempfile.TemporaryDirectory(prefix=_DIRECTORY_PREFIX, dir=target.parent) as directory,
            Path(directory, _LOCK_NAME).open("wb") as lock,
        ):
            with suppress(OSError):  # Without locks, no other writer can take this one either.
                fcntl.flock(lock, fcntl.LOCK_EX)
            temporary_path = Path(directory, target.name)
            yield temporary_path
            if target.exists():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)
    except OSError as error:
        if error.filename is not None and _DIRECTORY_PREFIX not in str(error.filename):
            raise  # It names another file.
        if error.errno is None:  # NumPy reports a short write without one.
            raise OSError(f"cannot write {path}: {error}") from error
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def _delete_stale_directories(parent: Path) -> None:
    for directory in parent.glob(f"{_DIRECTORY_PREFIX}*"):
        with suppress(OSError):  # It is locked, or already deleted, or not this user's.
            is_old = time.time() - directory.stat().st_mtime > _MIN_STALE_SECONDS
            names = os.listdir(directory)
            if not names and is_old:
                directory.rmdir()
            elif _LOCK_NAME in names and (len(names) > 1 or is_old):
                with Path(directory, _LOCK_NAME).open("r+b") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(directory)
