"""Agents from somebody else's trainer, which a folder's `agents.yaml` lists by task and seed."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from stormagents.api.study.entries import BUDGET_TOLERANCE
from stormagents.api.study.leaks import ancestry, leak
from stormagents.api.study.scoring import Player, Test, Trained
from stormagents.api.study.study import MAX_SEEDS
from stormagents.api.study.suites import SUITES
from stormagents.quantities import MOST_STEPS, Steps, as_list
from stormenv.io import InputError, Settings, between, read_yaml, require, suggest, validate

MANIFEST, MANIFEST_FORMAT = "agents.yaml", 1


class _Declared(Settings):
    """One task's agents, one a seed, and what the training of each cost."""

    agents: Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1, max_length=MAX_SEEDS)]
    decisions: Steps
    positions: Annotated[int, between(0, 1000 * MOST_STEPS)]
    cpu_seconds: Annotated[float, between(0.0, 1e12)] | None = None


class _Manifest(Settings):
    name: str | None = None
    tasks: dict[str, _Declared]


def read_agents(path: Path, suite: str, tests: Mapping[str, Test]) -> tuple[str, dict[str, list[Trained]]]:
    """Give the entry's name and its agents for each of the tasks in `tests`. Each is loaded once, to check it."""
    document, folder = read_yaml(path), path.parent
    document.take_format(MANIFEST_FORMAT)
    manifest, found = validate(_Manifest, document), {}
    for task in manifest.tasks.keys() - SUITES[suite].keys():
        raise document.error(("tasks", task), f"{suite} has no such task; {suggest(task, SUITES[suite])}")
    if missing := [task for task in tests if task not in manifest.tasks]:
        raise document.error(("tasks",), f"{', '.join(missing)} has no agents; add some, or choose with --tasks")
    if len({len(manifest.tasks[task].agents) for task in tests}) > 1:
        raise document.error(("tasks",), "every task needs the same number of agents, one for each seed")
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    for task, test in tests.items():
        declared = manifest.tasks[task]
        try:
            players = [_checked(folder, spec, declared, test) for spec in declared.agents]
            identities = {test.digest(each) or each.spec for each in players}
            require(len(identities) == len(players), "one agent is listed twice, but each seed needs its own")
        except InputError as error:
            raise document.error(("tasks", task, "agents"), str(error)) from None
        found[task] = [Trained(each, declared.decisions, declared.positions, declared.cpu_seconds) for each in players]
    return manifest.name or folder.resolve().name, found


def _checked(folder: Path, spec: str, declared: _Declared, test: Test) -> Player:
    path = folder / spec
    if path.is_dir():  # a run folder would stand for its best checkpoint, which is a selected one
        path /= "final.safetensors"
    player = Player(str(path) if (folder / spec).exists() else spec, test.trust)
    agent = test.agent(player)
    if reason := leak(spec, ancestry(agent)[0], test.opponents):
        raise InputError(reason)
    about = agent.about()
    require(about.get("sha256", "") not in test.digests, f"{spec} is a copy of a test opponent")
    if about.get("step", 0) > (1 + BUDGET_TOLERANCE) * declared.decisions:
        raise InputError(f"{spec} trained on {about['step']:,} decisions, and {declared.decisions:,} are declared")
    simulates = agent.planner is not None or about.get("successors")
    require(declared.positions or not simulates, f"{spec} simulates positions, so `positions` cannot be 0")
    return player
