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
    from stormagents.evaluation import provenance
    from stormagents.evaluation.files import write_json
    from stormagents.search import solver

    chosen, started = choose_game([], game, players, rules, settings), time.perf_counter()
    outputs.check({"--json": json_file}, [rules])
    limits = {key: most for key, most in {"states": max_states, "megabytes": max_megabytes}.items() if most is not None}
    with progress_bar() as progress:

        def count(states: int, size: int) -> None:
            progress(f"Solving: {states:,} states so far, {math.ceil(size / 1e6):,} MB", 0, 0)

        solution = solver.solve(chosen, solver.Limits(**limits), count)
    print(f"{chosen.id}, {chosen.num_players} player{'s' * (chosen.num_players > 1)}")
    print(f"Optimal value: {solution.optimal_value:.9f}")
    print(f"States: {solution.states:,} ({math.ceil(solution.size / 1e6):,} MB, {time.perf_counter() - started:.1f} s)")
    if json_file is not None:
        found = {"format": SOLUTION_FORMAT, "optimal_value": solution.optimal_value, "states": solution.states}
        about = {"game": chosen.id, "options": chosen.options_dict(), "versions": provenance.versions()}
        write_json(json_file, found | about)
    common.print_written(json_file)
