"""`stormenv benchmark`."""

from pathlib import Path
from typing import Annotated, Any

import typer
import typer.core

from stormagents.cli import common


class Command(typer.core.TyperCommand):
    """Reads `--tasks A B` as `--tasks A --tasks B`. Some shipped configs have a task's name, so place must decide."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            is_further_value = not word.startswith("-") and (
                "=" in word or not word.lower().endswith((".yaml", ".yml"))
            )
            if is_further_value and words[-2:-1] in (["--tasks"], ["--beside"], ["--set"] if "=" in word else None):
                words.append(words[-2])
            words.append(word)
        return super().parse_args(ctx, words)


def command(
    configs: Annotated[
        list[str] | None, typer.Argument(metavar="[CONFIG ...]", help="YAML configs, or shipped ones' names.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder for the runs.")] = None,
    suite: Annotated[str, typer.Option(metavar="NAME", help="The suite of tasks.")] = "storm-v0",
    tasks: Annotated[list[str] | None, typer.Option(metavar="NAME ...", help="Run only these tasks.")] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="The runs of each config on each task.")] = 5,
    budget: Annotated[
        float, typer.Option(metavar="SHARE", help="Scale every budget. Only 1 gives a benchmark result.")
    ] = 1.0,
    name: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What to call each config. [default: its file's name]")
    ] = None,
    settings: common.ConfigSettings = None,
    agents: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Score the agents that DIR/agents.yaml lists.")
    ] = None,
    beside: Annotated[
        list[Path] | None, typer.Option(metavar="FILE ...", help="Earlier results to compare with.")
    ] = None,
    trust: common.Trust = False,
    workers: common.Workers = None,
    json: common.JsonFile = None,
    report: common.Report = None,
    paper: common.Paper = None,
) -> None:
    """Train a config on the standard tasks, and score it against held-out opponents. Run it again to resume."""
    from stormagents.api.study.benchmark import benchmark

    with common.job(workers, json=json, report=report, paper=paper) as how:
        how |= {"tasks": tasks or None, "name": name or (), "settings": settings or (), "beside": beside or ()}
        benchmark(configs or (), out, seeds, suite=suite, budget=budget, agents=agents, trust=trust, **how)
