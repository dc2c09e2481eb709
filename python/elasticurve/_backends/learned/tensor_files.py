"""Model, label and checkpoint files: safetensors, with a version and a checksum."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.torch
from numpy.typing import NDArray
from torch import Tensor

from ..._base.atomic_write import write_atomically

type FilePath = str | os.PathLike[str]

FORMAT_VERSION = 1


def compute_digest(settings: object, arrays: Iterable[NDArray[Any]]) -> str:
    hasher = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for array in arrays:
        hasher.update(repr(array.shape).encode() + np.ascontiguousarray(array).tobytes())
    return hasher.hexdigest()


def _compute_checksum(text: str, tensors: Mapping[str, Tensor]) -> str:
    names = sorted(tensors)
    return compute_digest([text, names], (tensors[name].numpy() for name in names))


def write_tensors(
    path: FilePath, kind: str, attributes: object, tensors: Mapping[str, Tensor]
) -> None:
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    text = json.dumps(attributes)
    metadata = {
        "format": f"elasticurve {kind}",
        "version": str(FORMAT_VERSION),
        "facts": text,
        "checksum": _compute_checksum(text, stored),
    }
    with write_atomically(path) as draft:
        draft.write_bytes(safetensors.torch.save(stored, metadata))


def read_tensors(path: FilePath, kind: str) -> tuple[Any, dict[str, Tensor]]:
    """Returns the attributes and tensors that were written to ``path``."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"no such {kind} file: {path}")
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != f"elasticurve {kind}":
                raise ValueError(f"{path} is a safetensors file, but not an elasticurve {kind}")
            if metadata.get("version") != str(FORMAT_VERSION):
                raise ValueError(
                    f"{path} has format version {metadata.get('version')}, but this release of "
                    f"elasticurve reads version {FORMAT_VERSION}"
                )
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is corrupt, or is not a safetensors file: {error}") from error
    if metadata.get("checksum") != _compute_checksum(metadata.get("facts", ""), tensors):
        raise ValueError(f"{path} is corrupt: its checksum does not match its contents")
    return json.loads(metadata["facts"]), tensors
