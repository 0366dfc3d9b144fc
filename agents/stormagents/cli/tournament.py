"""`stormenv tournament`."""

from typing import Annotated

import typer

from stormagents.cli import common


def command(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT", help=f"Each is one of {common.SPECS}.")],
    game: common.GameName = None,
    players: common.Players = None,
    rules: common.Rules = None,
    settings: common.Settings = None,
    observation: common.Observation = "vector",
    games: Annotated[int, typer.Option(metavar="N", help="For each pairing; rounded up to whole rotations.")] = 1000,
    seed: common.Seed = 0,
    checkpoints: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Enter this many checkpoints of each run folder, in place of its best. [default: 8 for a lone run]",
        ),
    ] = None,
    deterministic: common.Deterministic = False,
    trust: common.Trust = False,
    workers: common.Workers = None,
    json: common.JsonFile = None,
    report: common.Report = None,
    csv: common.CsvFile = None,
) -> None:
    """Play every agent against every other, and give a cross table and ratings.

    In a co-operative game it gives the cross-play table of partners. Runs of one config also get their mean
    over seeds.
    """
    from stormagents.api.games import choose_game
    from stormagents.api.tournament import require_one_game, tournament

    with common.cluster_job([*agents, rules], workers, json=json, report=report, csv=csv) as how:
        if players is None and rules is None and not settings:
            require_one_game(agents, game)
        chosen = choose_game(sorted(agents), game, players, rules, settings, observation)
        how |= {"checkpoints": checkpoints, "deterministic": deterministic, "trust": trust}
        tournament(agents, chosen, games, seed, **how)
