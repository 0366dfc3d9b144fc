"""Resuming a run. Its resume file is a tree of JSON values and arrays, in one safetensors file."""

import contextlib
import json
import math
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch

from stormagents.nets.tensorfile import read_tensors, write_tensors
from stormagents.training.config import RunConfig
from stormagents.training.run_folder import RunFolder
from stormagents.training.trainer import Trainer
from stormenv.io import InputError

RESUME_FORMAT = 1
_KIND = "resume state"


def restore(trainer: Trainer, folder: RunFolder) -> bool:
    """Bring a new trainer to where the folder's run was saved. Give whether it goes on under the same config.

    The leader reads the folder for all, so the other machines need no shared disk.
    """
    cluster, config = trainer.cluster, trainer.config
    saved, changed = None, []
    if cluster.leads and folder.config.exists():
        saved = read_resume(folder.resume) if folder.resume.exists() else None
        changed = config.differences(_config_so_far(saved or {}, folder))
        _refuse_loss(saved, changed, config, folder)
    if saved := cluster.gather(saved)[0]:
        try:
            trainer.restore(saved)
        except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{folder.resume} does not fit this config: {error}") from None
    if cluster.leads:
        known = dict((saved or {}).get("agents", ()))
        replaced = [spec for spec, now in trainer.identities().items() if known.get(spec, now) != now]
        for spec in replaced:
            warnings.warn(f"{spec} is no longer the agent that this run has met so far", stacklevel=1)
        is_rescored = "evaluation.opponents" in changed or set(replaced) & set(config.evaluation.opponents or ())
        _keep_checkpoints(trainer, folder, bool(is_rescored))
        changed += replaced
    return not changed


def _config_so_far(saved: dict[str, Any], folder: RunFolder) -> dict[str, Any]:
    """As the resume file has it. Where it is too old for that, a checkpoint shows up an edited config.yaml."""
    if "config" in saved:
        return json.loads(saved["config"])
    config = folder.read_config()
    keys = {"game": "game", "rules": "options", "observation": "encoding", "policy": "architecture"}
    if "step" in saved and (metadata := _metadata(folder.checkpoint(saved["step"]))):
        config |= {key: metadata[theirs] for key, theirs in (keys | {"reward_scale": "reward_scale"}).items()}
    return config


def _refuse_loss(saved: Any, changed: list[str], config: RunConfig, folder: RunFolder) -> None:
    advice = "start a new run from this one with `init_from`"
    if saved is None:
        # A run that was killed in its first save has at most its first checkpoint, and starts again.
        steps = [step for step, _ in folder.checkpoints()]
        if folder.final.exists() or len(steps) > 1 or max(steps, default=0) >= 2 * config.checkpoint_every:
            raise InputError(f"{folder.resume} is missing, so this run cannot resume; {advice}")
        return
    for key in config.fixed_on_resume:
        if any(f"{each}.".startswith(f"{key}.") for each in changed):
            raise InputError(f"{key} cannot change on resume, by --set or in {folder.config}; {advice}")


def _keep_checkpoints(trainer: Trainer, folder: RunFolder, is_rescored: bool) -> None:
    """Set aside a copy of each checkpoint that going on could overwrite, and that nothing else holds."""
    for step, file in folder.checkpoints():
        if step > trainer.step:
            folder.keep(file, trainer.step)
    if folder.final.exists() and not folder.checkpoint(_metadata(folder.final).get("step", 0)).exists():
        folder.keep(folder.final, trainer.step)
    is_foreign = ":" in trainer.config.algorithm and folder.best.exists()  # a user's learner may write any format
    if not (best := _metadata(folder.best) or ({"step": math.inf} if is_foreign else {})):
        if trainer.best_score > -math.inf:
            warnings.warn(f"{folder.best} is missing or damaged; the next evaluation replaces it", stacklevel=1)
        trainer.best_score = -math.inf
    elif is_rescored:
        trainer.best_score, kept = -math.inf, folder.keep(folder.best, trainer.step)
        warnings.warn(f"evaluation.opponents changed, so the best is chosen anew. The old one is {kept}", stacklevel=1)
    elif best["step"] > trainer.step:
        folder.keep(folder.best, trainer.step)


def _metadata(checkpoint: Path) -> dict[str, Any]:
    with contextlib.suppress(InputError):
        return read_tensors(checkpoint, None, 2**31)[0]
    return {}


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
