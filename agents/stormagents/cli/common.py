"""The options and the set-up that several commands share."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

SPECS = "random, greedy, heuristic, mcts:N, optimal, ppo, expert, a checkpoint, a run folder or my_module:make_agent"

Agent = Annotated[str, typer.Argument(metavar="AGENT", help=f"One of {SPECS}.")]
MoreOpponents = Annotated[list[str] | None, typer.Argument(metavar="--opponents SPEC", hidden=True)]
GameName = Annotated[
    str | None, typer.Option("--game", metavar="NAME", help="The game. [default: a checkpoint's, or else royale]")
]
Players = Annotated[int | None, typer.Option("--players", metavar="N", help="The number of players.")]
Rules = Annotated[Path | None, typer.Option("--rules", metavar="FILE", help="A YAML file of the game's options.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One of the game's options. It may be repeated.")
]
ConfigSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key in every config.")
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
Paper = Annotated[Path | None, typer.Option(metavar="DIR", help="Write figures, tables and every seed's curve.")]
CsvFile = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write a row for each game.")]


@contextlib.contextmanager
def job(workers: int | None, is_leader: bool = True, **paths: Path | None) -> Iterator[dict[str, Any]]:
    """Give the keywords with which a function runs as a command: on all cores, with a bar, and printing its result."""
    from stormagents.cluster import own_cores
    from stormagents.console import progress_bar
    from stormagents.evaluation.report.terminal import print_result

    with progress_bar(is_leader) as progress:
        workers = own_cores() if workers is None else workers
        yield {**paths, "workers": workers, "progress": progress, "on_result": print_result}
    if is_leader:
        print_written(*paths.values())


@contextlib.contextmanager
def cluster_job(inputs: Iterable[Any], workers: int | None, **paths: Path | None) -> Iterator[dict[str, Any]]:
    """A `job` that torchrun's ranks can share. Its paths are first checked against `inputs`, under their flags."""
    from stormagents.api import outputs
    from stormagents.cluster import join_cluster

    flags = {f"--{name}": path for name, path in paths.items()}
    folders = {"--replays": flags.pop("--replays", None)}
    outputs.check(flags, inputs, folders)
    with join_cluster() as cluster, job(workers, cluster.leads, **paths) as keywords:
        yield keywords | {"cluster": cluster}


def print_written(*paths: Path | None) -> None:
    if written := [str(path) for path in paths if path is not None]:
        print(f"\nWrote {', '.join(written)}")
