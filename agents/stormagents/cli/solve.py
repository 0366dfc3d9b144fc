"""`stormenv solve`."""

import math
import time
from typing import Annotated

import typer

from stormagents.cli import common

SOLUTION_FORMAT = 1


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
    from stormagents.console import progress_bar
    from stormagents.evaluation import files, provenance
    from stormagents.search import solver

    chosen = choose_game([], game, players, rules, settings)
    limits = solver.Limits(
        solver.MAX_STATES if max_states is None else max_states,
        solver.MAX_MEGABYTES if max_megabytes is None else max_megabytes,
    )
    outputs.check({"--json": json_file}, [rules])
    started = time.perf_counter()
    with progress_bar() as show:
        line = "Solving: {:,} states so far, {:,} MB".format
        solution = solver.solve(chosen, limits, lambda states, size: show(line(states, math.ceil(size / 1e6)), 0, 0))
    seconds = time.perf_counter() - started

    print(f"{chosen.id}, {chosen.num_players} player{'s' * (chosen.num_players > 1)}")
    print(f"Optimal value: {solution.optimal_value:.9f}")
    print(f"States: {solution.states:,} ({math.ceil(solution.size / 1e6):,} MB, {seconds:.1f} s)")
    if json_file is not None:
        about = {"game": chosen.id, "options": chosen.options_dict(), "versions": provenance.versions()}
        found = {"optimal_value": solution.optimal_value, "states": solution.states}
        files.write_json(json_file, {"format": SOLUTION_FORMAT, **found, **about})
    common.print_written(json_file)
