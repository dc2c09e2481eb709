"""The saved state of one stage of a training job."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from torch import Tensor

from .._backends.learned import tensor_files

# A save takes milliseconds, so the overhead is negligible.
_SAVE_INTERVAL_SECONDS = 15.0


class Checkpoint:
    """The file of ``stage`` of ``job`` in ``directory``. A no-op if ``directory`` is None.

    ``completed_count`` and ``state`` are restored from an existing file.
    """

    def __init__(
        self, directory: tensor_files.FilePath | None, stage: str, job: Mapping[str, object]
    ):
        self.completed_count = 0
        self.state: dict[str, Tensor] = {}
        self._job = job
        self._saved_at = time.monotonic()
        self._path = None if directory is None else Path(directory, f"{stage}.safetensors")
        if self._path is None:
            return
        if self._path.parent.is_file():
            raise ValueError(f"checkpoint must be a directory, but {directory} is a file")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if self._path.exists():
            attributes, self.state = tensor_files.read_tensors(self._path, "checkpoint")
            self.completed_count = attributes["done"]
            if changed_keys := [name for name in job if attributes["job"].get(name) != job[name]]:
                raise ValueError(
                    f"{self._path} is a checkpoint of another job, with different "
                    f"{' and '.join(changed_keys)}; delete it, or choose another directory"
                )

    def save_if_due(
        self, completed_count: int, total: int, state: Callable[[], Mapping[str, Tensor]]
    ) -> None:
        """Saves if ``completed_count`` equals ``total``, or if the save interval has elapsed."""
        is_due = (
            completed_count == total or time.monotonic() - self._saved_at >= _SAVE_INTERVAL_SECONDS
        )
        if self._path is not None and is_due:
            tensor_files.write_tensors(
                self._path, "checkpoint", {"job": self._job, "done": completed_count}, state()
            )
            self._saved_at = time.monotonic()
