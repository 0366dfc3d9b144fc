"""The tables of a comparison and of a benchmark."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from stormagents.evaluation.report.tables import (
    Result,
    Table,
    figure,
    measure,
    measure_cells,
    measure_headings,
    other_side,
)

_COSTS = {"decisions": "decisions", "positions": "simulated positions", "cpu_seconds": "CPU seconds"}


def entries_of(result: Result) -> list[Result]:
    """A benchmark's entries, or a comparison's configs as entries that have one task."""
    if "entries" in result:
        return result["entries"]
    return [{"name": each["name"], "budget": 1, "tasks": {result["game"]: each}} for each in result["configs"]]


def comparison_tables(result: Result) -> list[Table]:
    configs, opponents, seeds = result["configs"], result["opponents"], result["seeds"]
    title = f"Final checkpoints, over {seeds} seed{'s' * (seeds > 1)}"
    note = f"Each played the same {result['games']:,} games with each {other_side(result)}: {', '.join(opponents)}."
    for each in configs:
        if learnt := result["agents"].get(str(Path(each["runs"][0], "final.safetensors")), {}).get("trained_options"):
            note += f" {each['name']} learnt under other options: {', '.join(learnt)}."
    rows = [[each["name"], *measure_cells(each, "mean")] for each in configs]
    found = [Table(title, ["config", *measure_headings(result)], rows, note)]
    if len(opponents) > 1:
        columns = [[measure_cells(cell, "mean")[0] for cell in each["by_opponent"]] for each in configs]
        rows = [list(row) for row in zip(opponents, *columns, strict=True)]
        header = [other_side(result), *(each["name"] for each in configs)]
        found.append(Table(f"{measure(result).capitalize()} by {other_side(result)}", header, rows))
    entries = entries_of(result)
    found.append(Table("The cost of one run", ["config", *_COSTS.values()], [[e["name"], *_costs(e)] for e in entries]))
    rows = [
        [f"{each['name']} less {each['from']}", figure(each["mean"], each["ci95"], "+.3f"), _improvement(each)]
        for each in result["pairs"]
    ]
    title = f"Differences in mean {'score' if result['cooperative'] else 'return'}"
    header = ["configs", "difference [95%]", "probability of improvement [95%]"]
    note = "If a difference's interval holds 0, these seeds do not tell the two apart."
    return [*found, *_cross_play(entries), Table(title, header, rows, note)]


def benchmark_tables(result: Result) -> list[Table]:
    entries = result["entries"]
    rows = [
        [task, *(figure(e["tasks"][task]["mean"], e["tasks"][task]["ci95"]) for e in entries)]
        for task in result["tasks"]
    ]
    rows.append(["interquartile mean", *(figure(each["iqm"], each["ci95"]) for each in entries)])
    rows += [
        [key, *(f"{each[key]:{style}}" for each in entries)]
        for key, style in (("track", ""), ("budget", "g"), ("seeds", ""))
    ]
    rows += [list(row) for row in zip(_COSTS.values(), *map(_costs, entries), strict=True)]
    notes = [
        f"0 is random play and 1 is {result['yardstick']}, with 95% intervals.",
        "Costs are of one seed of all tasks.",
    ]
    notes += [
        f"{each['name']} is no benchmark result: {', '.join(each['caveats'])}." for each in entries if each["caveats"]
    ]
    scores = Table(f"Scores on {result['suite']}", ["task", *(each["name"] for each in entries)], rows, " ".join(notes))
    tracks = {each["name"]: each["track"] for each in entries}
    rows = [
        [
            f"{each['name']} over {each['from']}",
            _improvement(each),
            "same" if tracks[each["name"]] == tracks[each["from"]] else "different",
        ]
        for each in result["pairs"]
    ]
    note = "This is the chance that a run of the first beats a run of the second, on a task chosen at random."
    if len(rows) < len(entries) * (len(entries) - 1) // 2:
        note = f"{note * bool(rows)} Entries with unequal budgets are not compared.".strip()
    improvement = Table("Probability of improvement", ["entries", "probability [95%]", "tracks"], rows, note)
    return [scores, *[improvement] * (len(entries) > 1), *_cross_play(entries)]


def seed_tables(result: Result) -> list[Table]:
    """Every run's score, and the cross-play matrices."""
    entries, found = entries_of(result), []
    seeds = max(len(cell["scores"]) for each in entries for cell in each["tasks"].values())
    rows = []
    for each in entries:
        for task, cell in each["tasks"].items():
            name, scores = f"{each['name']}, {task}", [f"{score:.3f}" for score in cell["scores"]]
            rows.append([name, *scores, *["-"] * (seeds - len(scores))])
            if crossed := cell["cross_play"]:
                labels = [f"seed {seed}" for seed in range(len(crossed["matrix"]))]
                matrix = [
                    [label, *(f"{v:.2f}" for v in row)] for label, row in zip(labels, crossed["matrix"], strict=True)
                ]
                found.append(Table(f"Cross-play of {name}", ["with copies of", *labels], matrix))
    return [Table("Final scores", ["", *(f"seed {seed}" for seed in range(seeds))], rows), *found]


def _cross_play(entries: Sequence[Result]) -> list[Table]:
    rows = [
        [
            f"{each['name']}, {task}",
            f"{of['self_play']:.2f}",
            f"{of['cross_play']:.2f}",
            figure(of["gap"], of["ci95"], "+.2f"),
        ]
        for each in entries
        for task, cell in each["tasks"].items()
        if (of := cell["cross_play"])
    ]
    note = "These are the team's points, when a seed plays with copies of itself and with copies of another seed."
    return [Table("Cross-play", ["", "self-play", "cross-play", "gap [95%]"], rows, note)] if rows else []


def _costs(entry: Result) -> list[str]:
    """Each cost's mean over seeds, summed over tasks."""
    spent = [[cell[key] for cell in entry["tasks"].values()] for key in _COSTS]
    return ["-" if any(None in each for each in tasks) else f"{sum(map(fmean, tasks)):,.0f}" for tasks in spent]


def _improvement(pair: Result) -> str:
    return figure(pair["improvement"], pair["improvement_ci95"])
