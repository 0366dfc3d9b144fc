"""Options that several commands share."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

SPECS = "random, greedy, heuristic, mcts:N, optimal, ppo, expert, a checkpoint, a run folder or my_module:make_agent"

GameName = Annotated[
    str | None, typer.Option("--game", metavar="NAME", help="The game. [default: a checkpoint's, or else royale]")
]
Players = Annotated[int | None, typer.Option("--players", metavar="N", help="The number of players.")]
Rules = Annotated[Path | None, typer.Option("--rules", metavar="FILE", help="A YAML file of the game's options.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One of the game's options. It may be repeated.")
]
Observation = Annotated[
    str, typer.Option("--observation", metavar="NAME", help="What `observe` gives agents of your own.")
]
Seed = Annotated[int, typer.Option("--seed", metavar="S", help="Fixes the dice and the agents' choices.")]
Deterministic = Annotated[bool, typer.Option("--deterministic", help="Networks take their likeliest move.")]
Trust = Annotated[bool, typer.Option("--trust", help="Load a Stable-Baselines3 .zip, which can run any code.")]
Workers = Annotated[
    int | None, typer.Option("--workers", metavar="N", help="Processes, which change no result. [default: all cores]")
]
Judge = Annotated[
    str | None,
    typer.Option(
        "--judge", metavar="SPEC", help="It proposes better moves, and plays on. [default: expert, if it fits]"
    ),
]
JsonFile = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the result as JSON.")]
Report = Annotated[Path | None, typer.Option("--report", metavar="FILE.html", help="Write a page that opens offline.")]
CsvFile = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write a row for each game.")]


@contextlib.contextmanager
def judging(inputs: Iterable[Any], workers: int | None, **paths: Path | None) -> Iterator[dict[str, Any]]:
    """Check the outputs, and give the keywords with which `evaluate` or `tournament` runs as a command."""
    from stormagents.api import outputs
    from stormagents.cluster import join_cluster, own_cores
    from stormagents.console import progress_bar
    from stormagents.evaluation.report.terminal import print_result

    flags = {f"--{name}": path for name, path in paths.items()}
    folders = {"--replays": flags.pop("--replays", None)}
    outputs.check(flags, inputs, folders)
    with join_cluster() as cluster, progress_bar(cluster.leads) as progress:
        workers = own_cores() if workers is None else workers
        yield {**paths, "workers": workers, "cluster": cluster, "progress": progress, "on_result": print_result}
    if cluster.leads:
        print_written(*paths.values())


def print_written(*paths: Path | None) -> None:
    if written := [str(path) for path in paths if path is not None]:
        print(f"\nWrote {', '.join(written)}")
