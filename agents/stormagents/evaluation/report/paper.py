"""What a paper needs from a comparison or a benchmark: figures, tables and every seed's data."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from stormagents.evaluation.report import charts, exports
from stormagents.evaluation.report.studies import entries_of
from stormagents.evaluation.report.summary import main_tables
from stormagents.evaluation.report.tables import Result
from stormagents.evaluation.seeds import RUN_KEYS
from stormenv.io import PathLike, write_atomically

CSV_FORMAT = 1


def write_paper(folder: PathLike, result: Result) -> None:
    entries, tables = entries_of(result), [table for table in main_tables(result) if table.rows]
    runs = [
        ((entry["name"], task, seed), cell, seed)
        for entry in entries
        for task, cell in entry["tasks"].items()
        for seed in range(len(cell["scores"]))
    ]
    scores = [[*run, *(cell[key][at] for key in ("scores", *RUN_KEYS)), CSV_FORMAT] for run, cell, at in runs]
    curves = [[*run, *point, CSV_FORMAT] for run, cell, at in runs for point in cell["curves"][at]]
    files: dict[str, str | bytes] = {
        "result.json": json.dumps(result, indent=1) + "\n",
        "scores.csv": exports.csv_text([["entry", "task", "seed", "score", *RUN_KEYS, "format"], *scores]),
        "curves.csv": exports.csv_text([["entry", "task", "seed", "step", "score", "format"], *curves]),
        "marl_eval.json": json.dumps({result.get("suite", "stormenv"): _for_marl_eval(entries)}, indent=1) + "\n",
        "tables.md": "\n".join(map(exports.markdown, tables)),
        "tables.tex": "\n".join(map(exports.latex, tables)),
    }
    files |= {f"{name}.{kind}": plot.saved(kind) for name, plot in figures(result).items() for kind in ("pdf", "svg")}
    for name, content in files.items():
        write_atomically(Path(folder, name), content)


def figures(result: Result) -> dict[str, charts.Plot]:
    """The figures of a comparison or a benchmark, each under the name of its file."""

    def estimate(value: float, interval: list[float] | None) -> charts.Estimate:
        return value, interval or [value, value]

    entries = {_label(entry): entry for entry in entries_of(result)}
    curves: dict[str, dict[str, Any]] = {}
    for label, entry in entries.items():
        for task, cell in entry["tasks"].items():
            points = [(at["step"], estimate(at["mean"], at["ci95"])) for at in cell["curve"]]
            curves.setdefault(task, {})[label] = points
    if "suite" not in result:
        axis = "mean score" if result["cooperative"] else "mean return"
        means = {each["name"]: estimate(each["mean"], each["ci95"]) for each in result["configs"]}
        return {"scores": charts.ranges(means, axis), "curves": charts.panels(curves, axis)}
    means = {label: estimate(each["iqm"], each["ci95"]) for label, each in entries.items()}
    profiles = {
        label: [(at["above"], estimate(at["share"], at["ci95"])) for at in each["profile"]]
        for label, each in entries.items()
    }
    return {
        "scores": charts.ranges(means, f"interquartile mean score (0 is random, 1 is {result['yardstick']})", (0, 1)),
        "profile": charts.profile(profiles),
        "curves": charts.panels(curves, "score with the first test opponent"),
    }


def _label(entry: Result) -> str:
    """A figure may be shown without its table, so it says itself which entries are unlike the others."""
    unlike = {
        "model-based": entry.get("track") == "model-based",
        f"budget {entry['budget']:g}": entry["budget"] != 1,
        "pretrained": entry.get("learnt_from"),
    }
    marks = [mark for mark, holds in unlike.items() if holds]
    return f"{entry['name']} ({', '.join(marks)})" if marks else entry["name"]


def _for_marl_eval(entries: list[Result]) -> dict[str, Any]:
    """marl-eval takes all algorithms to have had one budget, and needs as many runs and steps of each."""
    entries = [each for each in entries if each["budget"] == entries[0]["budget"]]
    cells = [cell for each in entries for cell in each["tasks"].values()]
    seeds = min(len(cell["scores"]) for cell in cells)
    points = min(len(curve) for cell in cells for curve in cell["curves"])

    def run(curve: list[list[float]], score: float) -> dict[str, Any]:
        kept = [curve[round(at) - 1] for at in np.linspace(len(curve) / points, len(curve), points)]
        steps = {f"step_{n}": {"step_count": step, "score": [value]} for n, (step, value) in enumerate(kept, 1)}
        return steps | {"absolute_metrics": {"score": [score]}}

    found: dict[str, Any] = {}
    for entry in entries:
        for task, cell in entry["tasks"].items():
            runs = {f"run_{seed}": run(cell["curves"][seed], cell["scores"][seed]) for seed in range(seeds)}
            found.setdefault(task, {})[entry["name"]] = runs
    return found
