"""`stormenv compare`."""

from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli import common

Paper = Annotated[Path | None, typer.Option(metavar="DIR", help="Write figures, tables and every seed's curve.")]


def command(
    configs: Annotated[
        list[str], typer.Argument(metavar="CONFIG CONFIG ...", help="YAML configs, or shipped ones' names.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the runs.")],
    seeds: Annotated[int, typer.Option(metavar="N", help="Runs of each config.")] = 5,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a key in every config.")
    ] = None,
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
    paper: Paper = None,
) -> None:
    """Train configs over several seeds, and say how they differ. Run it again to resume."""
    from stormagents.api.study.compare import compare
    from stormagents.cluster import own_cores
    from stormagents.console import progress_bar
    from stormagents.evaluation.report.terminal import print_result

    # An option takes one value, so the rest of `--opponents A B` and of `--set a=1 b=2` arrives as arguments.
    if settings:
        settings += [word for word in configs if "=" in word and not _is_config(word)]
    if opponents:
        opponents += [word for word in configs if word not in (settings or ()) and not _is_config(word)]
    configs = [word for word in configs if _is_config(word) or word not in [*(settings or ()), *(opponents or ())]]
    with progress_bar() as progress:
        compare(
            configs,
            out,
            seeds,
            settings=settings or (),
            opponents=opponents or None,
            games=games,
            seed=seed,
            trust=trust,
            workers=own_cores() if workers is None else workers,
            json=json,
            report=report,
            paper=paper,
            progress=progress,
            on_result=print_result,
        )
    common.print_written(json, report, paper)


def _is_config(word: str) -> bool:
    from stormagents.api.configuring import shipped_configs

    return word.lower().endswith((".yaml", ".yml", ".json")) or word.lower() in shipped_configs()
