"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

SPECS = "random, greedy, heuristic, mcts:N, optimal, ppo, a checkpoint, a run folder or my_module:make_agent"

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
JsonFile = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the result as JSON.")]
Report = Annotated[Path | None, typer.Option("--report", metavar="FILE.html", help="Write a page that opens offline.")]
CsvFile = Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write a row for each game.")]


def choose_game(*flags: Any) -> Any:
    from stormagents.api import games

    return games.choose_game(*flags)


def print_written(*paths: Path | None) -> None:
    if written := [str(path) for path in paths if path is not None]:
        print(f"\nWrote {', '.join(written)}")
