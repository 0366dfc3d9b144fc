"""`stormenv rate`."""

from typing import Annotated

import typer

from stormagents.cli import common


def command(
    agent: common.Agent,
    game: common.GameName = None,
    players: common.Players = None,
    rules: common.Rules = None,
    settings: common.Settings = None,
    observation: common.Observation = "vector",
    games: Annotated[
        int | None, typer.Option(metavar="N", help="For all rungs together. [default: the ladder's]")
    ] = None,
    seed: common.Seed = 0,
    deterministic: common.Deterministic = False,
    trust: common.Trust = False,
    workers: common.Workers = None,
    json: common.JsonFile = None,
    report: common.Report = None,
) -> None:
    """Give an agent one rating, with a 95% interval, on a fixed ladder from random up to the expert."""
    from stormagents.api.games import choose_game
    from stormagents.api.rate import rate

    with common.cluster_job([agent, rules], workers, json=json, report=report) as how:
        chosen = choose_game([agent], game, players, rules, settings, observation)
        rate(agent, chosen, games, seed, deterministic=deterministic, trust=trust, **how)
