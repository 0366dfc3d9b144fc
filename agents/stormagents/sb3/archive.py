"""What can be learnt about a Stable-Baselines3 `.zip` without unpickling it."""

import json
import re
import zipfile
from pathlib import Path
from typing import Any


def trained_on(path: Path) -> dict[str, Any]:
    """The game and options that our environments put on their observation space, which the library saves as JSON."""
    try:
        with zipfile.ZipFile(path) as archive:
            label = json.loads(archive.read("data"))["observation_space"]["stormenv"]
        return {"game": str(label["game"]), "options": dict(label["options"])}
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError):  # loading the model reports a damaged file
        return {}


def statistics_files(path: Path) -> list[Path]:
    """Where the model's `VecNormalize` may be: under our name for it, or under the one `CheckpointCallback` gives."""
    theirs = re.sub(r"_(\d+_steps)$", r"_vecnormalize_\1", path.stem)
    return [path.with_suffix(".vecnormalize.pkl"), *[path.with_name(f"{theirs}.pkl")] * (theirs != path.stem)]
