"""Safetensors files with a versioned JSON header. Nothing here unpickles."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from stormenv.io import InputError, short_repr, write_atomically

_KEY = "stormenv"


def write_tensors(
    path: Path, kind: str, version: int, metadata: Mapping[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    # Safetensors refuses tensors that share memory, as tied weights do, so each gets a copy of its own.
    on_cpu = {
        name: tensor.detach().cpu().clone(memory_format=torch.contiguous_format) for name, tensor in tensors.items()
    }
    # One key, because safetensors orders several at random, and equal runs should give equal bytes.
    header = {_KEY: json.dumps({"kind": kind, "format": version, **metadata, "checksum": _checksum(on_cpu)})}
    write_atomically(path, safetensors.torch.save(on_cpu, header))


def read_tensors(path: Path, kind: str | None, newest: int) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The metadata and tensors of a file of this kind, or with None of any."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stat().st_size == 0:
        raise InputError(f"{path} is empty")
    try:
        with safe_open(path, "pt") as file:
            metadata = _metadata(path, kind, newest, file.metadata() or {})
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise InputError(f"{path} is truncated, damaged or not a safetensors file ({error})") from None
    if (written := metadata.pop("checksum", None)) and written != _checksum(tensors):
        raise InputError(f"{path} is damaged: its weights have changed since it was written")
    return metadata, tensors


def _checksum(tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _metadata(path: Path, kind: str | None, newest: int, header: Mapping[str, str]) -> dict[str, Any]:
    try:
        metadata = json.loads(header[_KEY])
        found, version = metadata.pop("kind"), metadata.pop("format")
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not a stormenv {kind}: its metadata is missing or damaged") from None
    if kind not in (None, found):
        raise InputError(f"{path} is a {short_repr(found)}, not a {kind}")
    if version not in range(1, newest + 1):
        raise InputError(
            f"{path} has format {short_repr(version)}, newer than the {newest} that this stormenv reads; upgrade"
        )
    return metadata
