"""`stormenv record`."""

from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common


def command(
    agent: common.Agent,
    out: Annotated[Path, typer.Option(metavar="FILE.parquet", help="The file to write.")],
    more: common.MoreOpponents = None,
    game: common.GameName = None,
    players: common.Players = None,
    rules: common.Rules = None,
    settings: common.Settings = None,
    observation: Annotated[str, typer.Option(metavar="NAME", help="The encoding to record.")] = "vector",
    opponents: Annotated[
        list[str] | None,
        typer.Option(metavar="SPEC ...", help="Copies of each take the other seats. [default: the agent has all]"),
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="For each opponent.")] = 2000,
    seed: common.Seed = 0,
    deterministic: common.Deterministic = False,
    trust: common.Trust = False,
    workers: common.Workers = None,
) -> None:
    """Write an agent's games as a Parquet data set, with a row for each of its decisions."""
    from stormagents.api import outputs
    from stormagents.api.games import choose_game
    from stormagents.api.record import record
    from stormagents.cli.evaluate import all_opponents
    from stormagents.cluster import own_cores
    from stormagents.console import progress_bar

    opponents = all_opponents(opponents, more)
    agents, workers = [agent, *(opponents or ())], own_cores() if workers is None else workers
    outputs.check({"--out": out}, [*agents, rules])
    chosen = choose_game(agents, game, players, rules, settings, observation)
    with progress_bar() as progress:
        how = {"deterministic": deterministic, "trust": trust}
        about = record(agent, chosen, opponents, games, seed, out=out, workers=workers, progress=progress, **how)
    print(f"Wrote {about['rows']:,} decisions from {games * len(about['opponents']):,} games to {out}")
