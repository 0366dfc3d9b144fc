"""Solving a game, with the record that `stormenv solve --json` writes."""

import math
from typing import Any

from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.search import solver
from stormenv import Game

SOLUTION_FORMAT = 1


def solve(game: Game, progress: Progress, **limits: int | None) -> tuple[dict[str, Any], int]:
    """The record, and the megabytes that the solution takes. `limits` are those of `solver.Limits`."""

    def count(states: int, size: int) -> None:
        progress(f"Solving: {states:,} states so far, {math.ceil(size / 1e6):,} MB", 0, 0)

    solution = solver.solve(game, solver.Limits(**{key: n for key, n in limits.items() if n is not None}), count)
    found = {"format": SOLUTION_FORMAT, "optimal_value": solution.optimal_value, "states": solution.states}
    about = {"game": game.id, "options": game.options_dict(), "versions": provenance.versions()}
    return found | about, math.ceil(solution.size / 1e6)
