"""The resume file: a tree of JSON values and arrays, in one safetensors file."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch

from stormagents.nets.tensorfile import read_tensors, write_tensors
from stormenv.io import InputError

RESUME_FORMAT = 1
_KIND = "resume state"


def write_resume(path: Path, tree: Any) -> None:
    tensors: dict[str, torch.Tensor] = {}

    def set_aside(value: Any) -> dict[str, str]:
        name = str(len(tensors))
        tensors[name] = torch.as_tensor(value).clone()
        return {"array" if isinstance(value, np.ndarray) else "tensor": name}

    text = zlib.compress(json.dumps(tree, default=set_aside).encode(), 1)
    write_tensors(
        path, _KIND, RESUME_FORMAT, {}, tensors | {"tree": torch.frombuffer(bytearray(text), dtype=torch.uint8)}
    )


def read_resume(path: Path) -> Any:
    tensors = read_tensors(path, _KIND, RESUME_FORMAT)[1]

    def put_back(value: dict[str, Any]) -> Any:
        if value.keys() == {"array"}:
            return tensors[value["array"]].numpy()
        return tensors[value["tensor"]] if value.keys() == {"tensor"} else value

    try:
        return json.loads(zlib.decompress(tensors["tree"].numpy().tobytes()), object_hook=put_back)
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is damaged: {error}") from None
