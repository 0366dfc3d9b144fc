"""`stormenv evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common


def command(
    agent: common.Agent,
    more: common.MoreOpponents = None,
    game: common.GameName = None,
    players: common.Players = None,
    rules: common.Rules = None,
    settings: common.Settings = None,
    observation: common.Observation = "vector",
    opponents: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPEC ...",
            help="Copies of each take the other seats in turn, as partners in a co-operative game. `self` is the "
            "agent, and `A + B + C` is a mixed table. [default: the baselines, after self in a co-operative game]",
        ),
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="For each opponent; rounded up to whole rotations.")] = 2000,
    seed: common.Seed = 0,
    against: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Give this agent the same games, and report the difference.")
    ] = None,
    luck: Annotated[
        str,
        typer.Option(
            metavar="VALUES",
            help="Also correct for luck, with these values: fitted (on separate games), critic (the agent's), solver, "
            "expert or a checkpoint.",
        ),
    ] = "none",
    fit_games: Annotated[int, typer.Option(metavar="N", help="Games for --luck fitted to learn from.")] = 8000,
    exact: Annotated[
        bool, typer.Option("--exact", help="On a solvable game, give the exact score and the costliest mistakes.")
    ] = False,
    review: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Look for its mistakes in so many games with each opponent. [default: up to 4 for a report]",
        ),
    ] = None,
    judge: common.Judge = None,
    deterministic: common.Deterministic = False,
    trust: common.Trust = False,
    workers: common.Workers = None,
    json: common.JsonFile = None,
    report: common.Report = None,
    csv: common.CsvFile = None,
    replays: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the first games, the closest win and the worst loss.")
    ] = None,
    max_replays: Annotated[int, typer.Option(metavar="N", help="How many first games.")] = 100,
) -> None:
    """Play an agent in every seat against each opponent, and give its results with 95% intervals."""
    from stormagents.api.evaluate import evaluate, seats_of
    from stormagents.api.games import choose_game
    from stormagents.evaluation.report.terminal import print_mistakes

    opponents = all_opponents(opponents, more)
    agents = [agent, *filter(None, [against]), *(each for table in opponents or () for each in seats_of(table))]
    inputs = [*agents, luck, judge, rules]
    with common.cluster_job(inputs, workers, json=json, report=report, csv=csv, replays=replays) as how:
        chosen = choose_game(agents, game, players, rules, settings, observation)
        how |= {"deterministic": deterministic, "trust": trust, "fit_games": fit_games, "max_replays": max_replays}
        how |= {"against": against, "luck": luck, "exact": exact, "review": review, "judge": judge}
        result = evaluate(agent, chosen, opponents, games, seed, **how)
        if "review" in result and (review or judge):
            print_mistakes(result["review"], chosen.cooperative)


def all_opponents(opponents: list[str] | None, more: list[str] | None) -> list[str] | None:
    """An option takes one value, so the rest of `--opponents A B C` arrives as arguments. So does a bare `+`."""
    from stormenv.io import InputError, short_repr

    if more and not opponents:
        raise InputError(f"unexpected argument {short_repr(more[0])}; name opponents after --opponents")
    words = [*(opponents or ()), *(more or ())]
    return "\0".join(words).replace("\0+\0", " + ").split("\0") if words else None
