"""Options that several commands share."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from stormenv import Game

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


def choose_game(
    agents: Sequence[str],
    name: str | None,
    players: int | None,
    rules: Path | None,
    settings: list[str] | None = None,
    observation: str = "vector",
) -> "Game":
    """The game that the flags ask for. What they leave open comes from the first checkpoint among `agents`."""
    from stormagents.api import specs
    from stormenv import Game
    from stormenv.core.options import changed_options, read_rules
    from stormenv.core.registry import find_definition, game_ids
    from stormenv.io import Document, InputError, parse_yaml, shown, validate

    stored = next(filter(None, (specs.game_of(agent) for agent in agents if agent.strip().lower() != "self")), None)
    definition = find_definition(name if name is not None else stored.id if stored else game_ids()[0])
    document = Document({}) if rules is None else read_rules(rules)
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {shown(setting)}")
        document.put(tuple(key.strip().split(".")), parse_yaml(value, "--set", numbered=False))
    if players is not None:
        if str(theirs := document.data.get("num_players", players)) != str(players):
            warnings.warn(f"{players} players take the place of num_players: {shown(theirs)}", stacklevel=1)
        document.put(("num_players",), Document(players, {(): "--players"}))
    if stored and stored.id == definition.id:
        inherited = {key: value for key, value in changed_options(stored.options).items() if key not in document.data}
        for key, option in inherited.items():
            document.put((key,), Document(option, {(): "the checkpoint's options"}))
        if inherited and (rules is not None or settings):
            listed = ", ".join(f"{key}={shown(option)}" for key, option in inherited.items())
            warnings.warn(f"these come from the checkpoint, and --set changes them: {listed}", stacklevel=1)
    return Game(definition, validate(definition.options, document), observation)


def workers_or_cores(workers: int | None) -> int:
    from stormagents.cluster import own_cores

    return own_cores() if workers is None else workers


def print_written(*paths: Path | None) -> None:
    if written := [str(path) for path in paths if path is not None]:
        print(f"\nWrote {', '.join(written)}")
