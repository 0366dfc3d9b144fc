"""`stormenv compare`."""

from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common


def command(
    configs: Annotated[
        list[str], typer.Argument(metavar="CONFIG CONFIG ...", help="YAML configs, or shipped ones' names.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the runs.")],
    seeds: Annotated[int, typer.Option(metavar="N", help="Runs of each config.")] = 5,
    settings: common.ConfigSettings = None,
    opponents: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPEC ...", help="What the runs are scored against. [default: the first config's opponents]"
        ),
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="For each run and opponent.")] = 2000,
    seed: Annotated[int, typer.Option(metavar="S", help="Fixes the games on which the runs are scored.")] = 0,
    trust: common.Trust = False,
    workers: common.Workers = None,
    json: common.JsonFile = None,
    report: common.Report = None,
    paper: common.Paper = None,
) -> None:
    """Train configs over several seeds, and say how they differ. Run it again to resume."""
    from stormagents.api.study.compare import compare

    # An option takes one value, so the rest of `--opponents A B` and of `--set a=1 b=2` arrives as arguments.
    if settings:
        settings += [word for word in configs if "=" in word and not _is_config(word)]
    if opponents:
        opponents += [word for word in configs if word not in (settings or ()) and not _is_config(word)]
    configs = [word for word in configs if _is_config(word) or word not in [*(settings or ()), *(opponents or ())]]
    with common.job(workers, json=json, report=report, paper=paper) as how:
        how |= {"settings": settings or (), "opponents": opponents or None}
        compare(configs, out, seeds, games=games, seed=seed, trust=trust, **how)


def _is_config(word: str) -> bool:
    from stormagents.api.configuring import shipped_configs

    return word.lower().endswith((".yaml", ".yml", ".json")) or word.lower() in shipped_configs()
