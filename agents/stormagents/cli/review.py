"""`stormenv review`."""

from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common


def command(
    replay: Annotated[Path, typer.Argument(metavar="REPLAY", help="A game, as `evaluate --replays` and `play` save.")],
    judge: common.Judge = None,
    seats: Annotated[
        list[int] | None, typer.Option("--seat", metavar="N", help="Review this seat alone. It may be repeated.")
    ] = None,
    least: Annotated[
        float | None,
        typer.Option(
            metavar="RETURN", help="A mistake costs more than this. [default: 0.01, or 0.05 of a team's score]"
        ),
    ] = None,
    rollouts: Annotated[int, typer.Option(metavar="N", help="The most pairs of rollouts, for all moves.")] = 4000,
    horizon: Annotated[
        int, typer.Option(metavar="ROLLS", help="Where a judge with values cuts a rollout short. 0 never does.")
    ] = 24,
    seed: common.Seed = 0,
    deterministic: common.Deterministic = False,
    trust: common.Trust = False,
    workers: common.Workers = None,
    json: common.JsonFile = None,
) -> None:
    """Find the costliest mistakes in a saved game, each with the better move."""
    from stormagents.api import outputs
    from stormagents.api.review import review

    outputs.check({"--json": json}, [replay, judge])
    with common.job(workers, json=json) as how:
        how |= {"deterministic": deterministic, "trust": trust}
        review(replay, judge, seats or None, seed, least=least, rollouts=rollouts, horizon=horizon, **how)
