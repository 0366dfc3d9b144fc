"""The runs of a comparison, checked before any of them starts."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stormagents.api.configuring import Source, prepare, read_config
from stormagents.api.job import listed
from stormagents.api.specs import is_spec
from stormagents.api.train import resume, train
from stormagents.evaluation.files import file_label
from stormagents.training.learner import Setup
from stormagents.training.run_folder import RunFolder
from stormenv.core.game import same_layout
from stormenv.io import InputError, require, short_repr

MAX_CONFIGS = 32

_CURVE_POINTS = 8


@dataclass(frozen=True)
class Run:
    """One config with one seed."""

    source: Source
    settings: tuple[str, ...]
    folder: RunFolder
    trust: bool

    def check(self) -> None:
        """Refuse a folder that holds a run of something else."""
        if not self.folder.holds_a_run():
            return
        config = prepare(read_config(self.source, self.settings), trust=self.trust).config
        if changed := [key for key in config.differences(self.folder.read_config()) if key != "threads"]:
            raise InputError(f"{self.folder.path} was trained with another {', '.join(changed)}; choose another --out")

    def finish(self) -> None:
        if self.folder.holds_a_run():
            resume(self.folder.path, quiet=True, trust=self.trust)
        else:
            train(self.source, self.folder.path, settings=self.settings, quiet=True, trust=self.trust)


@dataclass(frozen=True)
class Arm:
    """One config, and its run for each seed."""

    name: str
    setup: Setup
    runs: list[Run]


def named_configs(configs: Any) -> dict[str, Source]:
    """A file goes by its stem if that tells it from the others, and a dict by its number."""
    sources = list(configs.values()) if isinstance(configs, Mapping) else listed(configs, "configs")
    require(2 <= len(sources) <= MAX_CONFIGS, f"compare takes 2 to {MAX_CONFIGS} configs, not {len(sources)}")
    for source in sources:
        require(is_spec(source) or isinstance(source, Mapping), f"expected a file or a dict, not {short_repr(source)}")
    if isinstance(configs, Mapping):
        return dict(zip(map(str, configs), sources, strict=True))
    stems = [Path(each).stem if is_spec(each) else f"config-{number}" for number, each in enumerate(sources, 1)]
    names = [stem if stems.count(stem) == 1 else str(each) for stem, each in zip(stems, sources, strict=True)]
    return dict(zip(_distinct(names), sources, strict=True))


def run_folders(names: Sequence[str], out: Path, seeds: int) -> dict[str, list[RunFolder]]:
    labels = _distinct([file_label(name) for name in names])
    return {
        name: [RunFolder(out / label / f"seed-{seed}") for seed in range(seeds)]
        for name, label in zip(names, labels, strict=True)
    }


def plan(
    sources: Mapping[str, Source],
    folders: Mapping[str, list[RunFolder]],
    settings: Sequence[str],
    opponents: Sequence[str] | None,
    trust: bool,
) -> list[Arm]:
    """Every config's runs. All are evaluated against `opponents`, or else the first config's."""
    arms: list[Arm] = []
    for name, source in sources.items():
        asked = [] if opponents is None else [f"evaluation.opponents={json.dumps(list(opponents))}"]
        own = read_config(source, settings).data
        setup = prepare(read_config(source, [*settings, *asked]), trust=trust)
        config, first = setup.config, arms[0] if arms else Arm(name, setup, [])
        _check_same_game(name, setup, first)
        shared = first.setup.config.evaluation.opponents
        if config.evaluation.opponents != shared and (own.get("evaluation") or {}).get("opponents"):
            warnings.warn(f"{name} is evaluated against {first.name}'s opponents, in place of its own", stacklevel=3)
        if config.seed:
            warnings.warn(f"{name}: `seed` does nothing in a comparison, whose runs take 0, 1 and so on", stacklevel=3)
        every = config.evaluation.every or min(config.checkpoint_every, -(-config.total_steps // _CURVE_POINTS))
        ours = {"evaluation.opponents": shared, "evaluation.every": every, "threads": config.threads or 1}
        common = (*settings, *(f"{key}={json.dumps(value)}" for key, value in ours.items()))
        runs = [Run(source, (*common, f"seed={seed}"), folder, trust) for seed, folder in enumerate(folders[name])]
        for run in runs:
            run.check()
        arms.append(Arm(name, setup, runs))
    return arms


def _check_same_game(name: str, setup: Setup, first: Arm) -> None:
    ours, theirs = setup.game, first.setup.game
    require(ours.id == theirs.id, f"{name} plays {ours.id} and {first.name} plays {theirs.id}, so no games suit both")
    if changes := ours.changes_from(theirs.options_dict()):
        unfit = f"{name} has other actions or observations than {first.name}, so no games suit both: {changes}"
        require(same_layout(ours, theirs), unfit)
        told = f"{name} is scored under {first.name}'s rules, but its learning curve is under its own: {changes}"
        warnings.warn(told, stacklevel=4)


def _distinct(names: Sequence[str]) -> list[str]:
    found: list[str] = []
    for name in names:
        found.append(next(each for each in (name, *(f"{name}-{n}" for n in range(2, 99))) if each not in found))
    return found
