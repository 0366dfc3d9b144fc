"""Resuming a run. Its resume file is a tree of JSON values and arrays, in one safetensors file."""

import contextlib
import dataclasses
import json
import math
import re
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch

from stormagents.cluster import Cluster
from stormagents.nets.lineage import Lineage
from stormagents.nets.tensorfile import read_tensors, write_tensors
from stormagents.training.fingerprint import CONFIG, changed_inputs, fingerprint
from stormagents.training.learner import Setup
from stormagents.training.run_folder import RunFolder
from stormagents.training.trainer import Trainer
from stormenv.io import InputError

RESUME_FORMAT = 2
"""Format 2 keeps dicts whose keys are not strings."""
_KIND = "resume state"
_TAGS = ({"array"}, {"tensor"}, {"dict items"})
_ADVICE = "start a new run from this one with `init_from`"


def resumed_trainer(setup: Setup, folder: RunFolder, cluster: Cluster) -> tuple[Trainer, bool]:
    """Give a trainer that stands where the folder's run was saved, and whether it goes on under the same config.

    The leader reads the folder for all, so the other machines need no shared disk.
    """
    config, changed = setup.config, []
    saved: dict[str, Any] = {}
    if cluster.leads and folder.config.exists():
        saved = read_resume(folder.resume) if folder.resume.exists() else {}
        changed = config.differences(_config_so_far(saved, folder))
        _refuse_changes(saved, changed, setup, folder)
    ranks = saved.pop("ranks", [None] * cluster.size)
    if len(ranks) != cluster.size:
        raise InputError(f"{folder.path} was trained by {len(ranks)} processes, not {cluster.size}")
    saved, own = cluster.scatter([(saved, own) for own in ranks])
    if saved:
        # Before lineages were saved, a run may have had teachers that its config no longer names.
        setup = dataclasses.replace(setup, earlier=Lineage(**saved.get("lineage", {"complete": False})))
    trainer = Trainer(setup, cluster)
    if saved:
        try:
            trainer.restore(saved, own)
        except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{folder.resume} does not fit this config: {error}") from None
        trainer.inputs = dict(saved.get("agents", ())) | trainer.inputs
    if cluster.leads:
        _keep_checkpoints(trainer, folder, "evaluation.opponents" in changed)
    return trainer, not changed


def _config_so_far(saved: dict[str, Any], folder: RunFolder) -> dict[str, Any]:
    """As the resume file has it. Where it is too old for that, a checkpoint shows up an edited config.yaml."""
    if "config" in saved:
        return json.loads(saved["config"])
    config = folder.read_config()
    keys = {"game": "game", "rules": "options", "observation": "encoding", "policy": "architecture"}
    if "step" in saved and (metadata := _metadata(folder.checkpoint(saved["step"]))):
        config |= {key: metadata[theirs] for key, theirs in (keys | {"reward_scale": "reward_scale"}).items()}
    return config


def _refuse_changes(saved: dict[str, Any], changed: list[str], setup: Setup, folder: RunFolder) -> None:
    if not saved:
        # A run that was killed in its first save has at most its first checkpoint, and starts again.
        steps = [step for step, _ in folder.checkpoints()]
        is_pruned = setup.config.keep_checkpoints and max(steps, default=0) >= 2 * setup.config.checkpoint_every
        if folder.final.exists() or len(steps) > 1 or is_pruned:
            raise InputError(f"{folder.resume} is missing, so this run cannot resume; {_ADVICE}")
        return
    for key in setup.config.fixed_on_resume:
        if any(f"{each}.".startswith(f"{key}.") for each in changed):
            raise InputError(f"{key} cannot change on resume, by --set or in {folder.config}; {_ADVICE}")
    # Format 1 holds an agent's name where it had no digest.
    earlier = {label: digest for label, digest in saved.get("agents", ()) if re.fullmatch("[0-9a-f]{64}", digest)}
    if replaced := [label for label in changed_inputs(earlier, fingerprint(setup)) if label != CONFIG]:
        raise InputError(f"{replaced[0]} has changed since {folder.path} was saved; put it back, or {_ADVICE}")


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

    def encoded(value: Any) -> Any:
        if isinstance(value, np.ndarray | torch.Tensor):
            tensors[name := str(len(tensors))] = torch.as_tensor(value)
            return {"array" if isinstance(value, np.ndarray) else "tensor": name}
        if isinstance(value, dict):
            if value.keys() in _TAGS or not all(isinstance(key, str) for key in value):
                return {"dict items": encoded(list(value.items()))}
            return {key: encoded(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [item if type(item) is int else encoded(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    text = zlib.compress(json.dumps(encoded(tree)).encode(), 1)
    write_tensors(
        path, _KIND, RESUME_FORMAT, {}, tensors | {"tree": torch.frombuffer(bytearray(text), dtype=torch.uint8)}
    )


def read_resume(path: Path) -> Any:
    tensors = read_tensors(path, _KIND, RESUME_FORMAT)[1]

    def put_back(value: dict[str, Any]) -> Any:
        if value.keys() == {"dict items"}:
            return {tuple(key) if isinstance(key, list) else key: item for key, item in value["dict items"]}
        if value.keys() == {"array"}:
            return tensors[value["array"]].numpy()
        return tensors[value["tensor"]] if value.keys() == {"tensor"} else value

    try:
        return json.loads(zlib.decompress(tensors["tree"].numpy().tobytes()), object_hook=put_back)
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is damaged: {error}") from None
