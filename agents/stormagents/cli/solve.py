"""`stormenv solve`."""

import time
from typing import Annotated

import typer

from stormagents.cli import common


def command(
    game: Annotated[str, typer.Option("--game", metavar="NAME", help="A co-operative game, such as chasers.")],
    players: common.Players = None,
    rules: common.Rules = None,
    settings: common.Settings = None,
    json_file: common.JsonFile = None,
    max_states: Annotated[
        int | None, typer.Option(metavar="N", help="Refuse a game with more states. [default: 25 million]")
    ] = None,
    max_megabytes: Annotated[
        int | None, typer.Option(metavar="N", help="Refuse a game whose solution takes more memory. [default: 4000]")
    ] = None,
) -> None:
    """Find a small co-operative game's expected score under optimal play."""
    from stormagents.api import outputs
    from stormagents.api.games import choose_game
    from stormagents.api.solve import solve
    from stormagents.console import progress_bar
    from stormagents.evaluation.files import write_json

    chosen, started = choose_game([], game, players, rules, settings), time.perf_counter()
    outputs.check({"--json": json_file}, [rules])
    with progress_bar() as progress:
        found, megabytes = solve(chosen, progress, states=max_states, megabytes=max_megabytes)
    print(f"{chosen.id}, {chosen.num_players} player{'s' * (chosen.num_players > 1)}")
    print(f"Optimal value: {found['optimal_value']:.9f}")
    print(f"States: {found['states']:,} ({megabytes:,} MB, {time.perf_counter() - started:.1f} s)")
    if json_file is not None:
        write_json(json_file, found)
    common.print_written(json_file)
