"""A benchmark's entries: reading stored ones, and the figures over tasks by which all are compared."""

import itertools
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stormagents.api.study.suites import SUITES, Task
from stormagents.evaluation import aggregates
from stormagents.evaluation.seeds import FEW_SEEDS
from stormenv.io import InputError, PathLike, read_text, require
from stormenv.jit import Array

BENCHMARK_FORMAT = 1

REFERENCES = Path(__file__).with_name("references")
"""The shipped reference results. Each is a file that `stormenv benchmark --json` wrote."""

Entry = dict[str, Any]

_MOST_BYTES = 2**28
_SCALE_KEYS = ("game", "rules", "test_rules", "opponents", "zero", "one", "seed")
BUDGET_TOLERANCE = 0.1
"""A run ends with a whole rollout, so it takes a few more decisions than it was asked to."""
_THRESHOLDS_A_UNIT = 20


def stored_entries(path: PathLike, suite: str, tasks: Mapping[str, Task], is_shipped: bool) -> list[Entry]:
    """Read the entries that a result was made for, cut down to `tasks`. A shipped one that lacks any is left out."""
    text = read_text(path, _MOST_BYTES)
    try:
        result = json.loads(text)
        require(result["format"] <= BENCHMARK_FORMAT, f"{path} has a newer format; upgrade stormenv")
        if result["suite"] != suite or not tasks.keys() <= result["tasks"].keys():
            require(is_shipped, f"{path} does not cover these tasks of {suite}; choose fewer with --tasks")
            return []
        for name, task in tasks.items():
            is_same = all(result["tasks"][name][key] == getattr(task, key) for key in _SCALE_KEYS)
            require(is_same, f"{path} was scored on another {name} than that of {suite}")
        own = [each for each in result["entries"] if each["origin"] == "own"]
        origin = {"origin": "reference" if is_shipped else "stored"}
        return [summarised(each | origin, suite, tasks) for each in own]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a result of `stormenv benchmark --json`: {error!r}") from None


def summarised(entry: Entry, suite: str, tasks: Mapping[str, Task]) -> Entry:
    """Give an entry with its figures over `tasks`, and with every reason why it is no benchmark result."""
    cells = {name: entry["tasks"][name] for name in tasks}
    entry = entry | {"tasks": cells}
    scores = _scores(entry)
    spent = max(max(cells[name]["decisions"]) / task.budget for name, task in tasks.items())
    budget = entry["budget"] if abs(spent / entry["budget"] - 1) <= BUDGET_TOLERANCE else float(f"{spent:.2g}")
    reasons = {
        f"it has {budget:g} times the budget": budget != 1,
        "it learnt from trained agents, whose decisions are not counted": entry["learnt_from"],
        "it played fewer test games": any(cells[name]["games"] < task.games for name, task in tasks.items()),
        f"it covers {len(tasks)} of {len(SUITES[suite])} tasks": len(tasks) < len(SUITES[suite]),
        f"it has {scores.shape[1]} of the {FEW_SEEDS} seeds needed": scores.shape[1] < FEW_SEEDS,
    }
    ends = math.floor(min(scores.min(), 0) * _THRESHOLDS_A_UNIT), math.ceil(max(scores.max(), 1) * _THRESHOLDS_A_UNIT)
    thresholds = [step / _THRESHOLDS_A_UNIT for step in range(ends[0], ends[1] + 1)]
    iqm, interval = aggregates.interquartile_mean(scores)
    return entry | {
        "track": "model-based" if any(any(cell["positions"]) for cell in cells.values()) else "model-free",
        "budget": budget,
        "seeds": scores.shape[1],
        "caveats": [reason for reason, holds in reasons.items() if holds],
        "iqm": iqm,
        "ci95": interval,
        "profile": [
            dict(zip(("above", "share", "ci95"), (at, *aggregates.share_above(scores, at)), strict=True))
            for at in thresholds
        ],
    }


def pairs(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """Give the probability of improvement between any two entries that had the same budget."""
    found = []
    for ours, theirs in itertools.combinations(entries, 2):
        if ours["budget"] == theirs["budget"] and not (ours["learnt_from"] or theirs["learnt_from"]):
            chance, interval = aggregates.probability_of_improvement(_scores(ours), _scores(theirs))
            found.append(
                {"name": ours["name"], "from": theirs["name"], "improvement": chance, "improvement_ci95": interval}
            )
    return found


def _scores(entry: Entry) -> Array:
    return np.array([cell["scores"] for cell in entry["tasks"].values()], float)
