"""`stormenv solve`."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from stormagents.cli import common

SOLUTION_FORMAT = 1

_SECONDS_A_LINE = 2.0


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
    from stormagents.evaluation import files, provenance
    from stormagents.search import solver

    chosen = common.choose_game([], game, players, rules, settings)
    limits = solver.Limits(
        solver.MAX_STATES if max_states is None else max_states,
        solver.MAX_MEGABYTES if max_megabytes is None else max_megabytes,
    )
    files.check_outputs([json_file], inputs=[rules])
    started = time.perf_counter()
    with _progress() as progress:
        solution = solver.solve(chosen, limits, progress)
    seconds = time.perf_counter() - started

    print(f"{chosen.id}, {chosen.num_players} player{'s' * (chosen.num_players > 1)}")
    print(f"Optimal value: {solution.optimal_value:.9f}")
    print(f"States: {solution.states:,} ({math.ceil(solution.size / 1e6):,} MB, {seconds:.1f} s)")
    if json_file is not None:
        about = {"game": chosen.id, "options": chosen.options_dict(), "versions": provenance.versions()}
        found = {"optimal_value": solution.optimal_value, "states": solution.states}
        files.write_json(json_file, {"format": SOLUTION_FORMAT, **found, **about})
    common.print_written(json_file)


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A running count on standard error: one changing line on a terminal, and a line now and then in a log."""
    from rich.console import Console

    console, due = Console(stderr=True, highlight=False), 0.0
    with console.status("Solving") if console.is_terminal else contextlib.nullcontext() as status:

        def show(states: int, size: int) -> None:
            nonlocal due
            line = f"Solving: {states:,} states so far, {math.ceil(size / 1e6):,} MB"
            if status:
                status.update(line)
            elif time.monotonic() >= due:
                console.print(line)
                due = time.monotonic() + _SECONDS_A_LINE

        yield show
