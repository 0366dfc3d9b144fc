"""`stormagents.benchmark`: a study on the tasks of a fixed suite."""

import copy
import math
import numbers
import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

import stormenv
from stormagents.api.configuring import Source, prepare, read_config
from stormagents.api.study import entries as stored
from stormagents.api.study.entries import Entry
from stormagents.api.study.leaks import refuse_leaks
from stormagents.api.study.outside import MANIFEST, read_agents
from stormagents.api.study.runs import Run, config_folders, distinct, named_configs, planned_runs
from stormagents.api.study.scoring import Test
from stormagents.api.study.study import MAX_SEEDS, Arm, checked_outputs, run_study
from stormagents.api.study.suites import YARDSTICKS, Task, chosen_tasks
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.result import Result
from stormagents.evaluation.seeds import FEW_SEEDS, RUN_KEYS
from stormagents.quantities import as_list
from stormenv.io import Document, InputError, PathLike, checked_whole, require, short_repr

_TASK_KEYS = ("game", "rules", "total_steps", "evaluation", "seed")
_MOST_BUDGET, _FEWEST_GAMES = 1000, 8

_METHOD = {
    "games": "Each final checkpoint plays its task's fixed deals, in every seat, with each of the task's opponents.",
    "interval": "95%. For a task, Student's t over seeds, widened for the luck of the deals. Over tasks, a stratified "
    "bootstrap, widened for the number of seeds. For the performance profile, Clopper and Pearson's.",
}


def benchmark(
    config: Source | Sequence[Source] = (),
    out: PathLike | None = None,
    seeds: int = FEW_SEEDS,
    *,
    suite: str = "storm-v0",
    tasks: Sequence[str] | None = None,
    budget: float = 1.0,
    name: str | Sequence[str] = (),
    settings: Sequence[str] = (),
    agents: PathLike | None = None,
    beside: Sequence[PathLike] = (),
    trust: bool = False,
    workers: int = 1,
    json: PathLike | None = None,
    report: PathLike | None = None,
    paper: PathLike | None = None,
    progress: Progress | None = None,
    on_result: Callable[[dict[str, Any]], None] | None = None,
) -> dict[str, Any]:
    """Train a config on every task of a suite, and return what `stormenv benchmark --json` writes.

    `config` is what `train` takes, or a list of them, and `name` is what the result calls each. The runs are outputs
    under `out`, and a second call resumes them. `tasks` chooses some of the tasks, and `budget` scales their budgets.
    `agents` is a folder of agents that were trained elsewhere, and `beside` lists earlier results to compare with.
    `paper` is a folder for figures, tables and curves. The other keywords are those of `compare`.
    """
    sources, names = as_list(config) or [], as_list(name) or []
    beside, settings, tasks = as_list(beside), as_list(settings), as_list(tasks)
    require(len({*names}) == len(names) in (0, len(sources)), "name: give a different one for each config, or none")
    named = named_configs(dict(zip(names, sources, strict=True)) if names else sources)
    seeds, chosen = checked_whole("seeds", seeds, 1, MAX_SEEDS), chosen_tasks(suite, tasks)
    is_number = isinstance(budget, numbers.Real) and not isinstance(budget, bool)
    require(is_number and 0 < budget <= _MOST_BUDGET, f"budget: expected a share such as 0.1, not {short_repr(budget)}")
    require(out is not None or not named, "name a folder for the runs with --out")
    require(bool(named or not settings), "--set changes configs, and none is given")
    for key in {each.partition("=")[0].partition(".")[0].strip() for each in settings} & {*_TASK_KEYS}:
        raise InputError(f"--set {key}: each task sets that key; choose with --tasks, --budget and --seeds")

    shipped = sorted(stored.REFERENCES.glob("*.json"))
    others = [each for file in beside for each in stored.stored_entries(file, suite, chosen, is_shipped=False)]
    others += [each for file in shipped for each in stored.stored_entries(file, suite, chosen, is_shipped=True)]
    require(bool(named or agents or others), "there is nothing to show; give a config, --agents or --beside")
    tests = {key: _test(task, budget, trust) for key, task in chosen.items()}
    own: list[tuple[Entry, dict[str, Any]]] = []
    for label, folder in config_folders(list(named), Path(out or "").expanduser()).items():
        document = read_config(named[label], settings)
        runs = {key: _runs(document, task, budget, folder / key, seeds, trust) for key, task in chosen.items()}
        written = {key: value for key, value in document.data.items() if key not in _TASK_KEYS}
        inputs = {what: digest for each in runs.values() for what, digest in each[0].inputs.items()}
        free = {agent for task in chosen.values() for agent in task.population or ()}
        trained = sorted({agent for each in runs.values() for agent in each[0].learns_from} - free)
        config = to_jsonable_python(written, fallback=str)
        own.append(({"name": label, "config": config, "inputs": inputs, "learnt_from": trained}, runs))
    manifest = None if agents is None else Path(agents).expanduser() / MANIFEST
    if manifest:
        label, declared = read_agents(manifest, suite, tests)
        own.append(({"name": label, "config": None, "inputs": {}, "learnt_from": []}, declared))
    arms = [Arm(tests[key], each) for _, by_task in own for key, each in by_task.items()]
    outputs = checked_outputs(arms, [*sources, *beside, *shipped, manifest], out, json=json, report=report, paper=paper)

    scored = iter(run_study(arms, workers, progress))
    words = [os.fspath(each) if isinstance(each, str | os.PathLike) else label for label, each in named.items()]
    words += ["--suite", suite, "--budget", str(float(budget)), *["--trust"] * bool(trust)]
    words += ["--seeds", str(seeds), "--out", os.fspath(out or "")] * bool(named)
    lists = {"tasks": tasks or (), "name": names, "set": settings, "agents": as_list(agents) or (), "beside": beside}
    words += [word for flag, values in lists.items() for value in values for word in (f"--{flag}", str(value))]
    made_by = {"command": shlex.join(["stormenv", "benchmark", *words]), "versions": provenance.versions()}
    entries = []
    for entry, _ in own:
        cells = {key: _on_the_scale(next(scored).summary, task, tests[key]) for key, task in chosen.items()}
        entry |= {"origin": "own", "budget": float(budget), "tasks": cells, **made_by}
        entries.append(stored.summarised(entry, suite, chosen))
    entries += others
    taken = [entry["name"] for entry in entries]
    labels = [f"{each} ({entries[at]['origin']})" if each in taken[:at] else each for at, each in enumerate(taken)]
    entries = [entry | {"name": label} for entry, label in zip(entries, distinct(labels), strict=True)]
    result = Result(
        format=stored.BENCHMARK_FORMAT,
        suite=suite,
        yardstick=YARDSTICKS.get(suite, "the strongest script"),
        official=not any(entry["caveats"] for entry in entries[: len(own) or None]),
        tasks={key: task._asdict() for key, task in chosen.items()},
        entries=entries,
        pairs=stored.pairs(entries),
        method=_METHOD,
        **made_by,
    )
    outputs.save(result, on_result)
    outputs.finish(result)
    return result


def _test(task: Task, budget: float, trust: bool) -> Test:
    """A smaller budget also plays fewer games, so that a smoke test is quick."""
    game = stormenv.load(task.game, **(task.test_rules or task.rules))
    games, curve_games = (max(math.ceil(n * min(budget, 1)), _FEWEST_GAMES) for n in (task.games, task.curve_games))
    return Test(game, task.opponents, games, 1, curve_games, task.seed, trust)


def _runs(written: Document, task: Task, budget: float, folder: Path, seeds: int, trust: bool) -> list[Run]:
    """Plan a config's runs on one task. A run evaluates itself only once, and never against a test opponent."""
    steps = max(round(task.budget * budget), 1)
    evaluation = {"opponents": ["random"], "games": _FEWEST_GAMES, "every": steps}
    config = written.data | {"game": task.game, "rules": task.rules, "total_steps": steps, "evaluation": evaluation}
    document = Document(copy.deepcopy(config), written.origins)
    try:
        setup = prepare(document, trust=trust)
        refuse_leaks(setup, document, task.opponents)
        for name in setup.config.vary.keys() & {*(task.test_rules or ())}:
            raise document.error(("vary", name), "the task sets this option, and holds some of its values out")
    except InputError as error:
        raise InputError(f"{error} (in the task {folder.name})") from None
    return planned_runs(config, setup, folder, seeds, trust)


def _on_the_scale(summary: Mapping[str, Any], task: Task, test: Test) -> dict[str, Any]:
    """Turn mean returns into scores, on which 0 is `random` and 1 is the task's yardstick."""

    def scaled(returns: Any, opponents: int | None = None) -> Any:
        zero, one = np.mean(task.zero[:opponents]), np.mean(task.one[:opponents])
        return None if returns is None else ((np.array(returns) - zero) / (one - zero)).tolist()

    def estimate(of: Mapping[str, Any], opponents: int | None = None) -> dict[str, Any]:
        return {key: scaled(of[key], opponents) for key in ("mean", "ci95")}

    few = test.curve_opponents
    return {
        "scores": scaled(summary["scores"]),
        **estimate(summary),
        "games": test.games,
        "curve": [point | estimate(point, few) for point in summary["curve"]],
        "curves": [[[step, scaled(value, few)] for step, value in curve] for curve in summary["curves"]],
        **{key: summary[key] for key in ("by_opponent", *RUN_KEYS, "cross_play")},
    }
