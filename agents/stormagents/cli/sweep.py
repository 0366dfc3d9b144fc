"""`stormenv sweep`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from stormagents.cli import common


def command(
    file: Annotated[Path, typer.Argument(help="A YAML sweep file.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: runs/sweep-<file's name>]")] = None,
    storage: Annotated[
        str | None, typer.Option(metavar="FILE|URL", help="A journal file or a database. [default: DIR/study.log]")
    ] = None,
    trials: Annotated[int | None, typer.Option(metavar="N", min=1, help="In all, in place of the file's.")] = None,
    lost_after: Annotated[
        float, typer.Option(metavar="SECONDS", min=1, help="When a silent worker's trial is taken over.")
    ] = 60,
    trust: common.Trust = False,
) -> None:
    """Search over config keys. Run it again to resume, or to add a worker."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from stormagents.api import outputs
    from stormagents.api.sweep.plan import read_plan
    from stormenv.io import InputError, need

    need("optuna", "sweep")
    from stormagents.api.sweep import worker
    from stormagents.api.sweep.study import open_study

    plan = read_plan(file, trust)
    plan = plan.model_copy(update={"trials": trials or plan.trials})
    out = out or Path("runs") / f"sweep-{file.stem}"
    storage = storage or str(out / "study.log")
    written = {name: out / name for name in ("results.csv", "best.yaml")}
    outputs.check(written | {"--storage": None if "://" in storage else storage}, [file, plan.config], {"--out": out})
    has_runs = any(out.glob("runs/trial-*"))
    study = open_study(plan, file.stem, storage)
    if has_runs and not study.trials:
        raise InputError(f"{out} holds the runs of another study; give its file and --storage, or another --out")
    worker.work(plan, study, out, lost_after, trust)

    rows = worker.results(plan, study)
    table = Table(box=None)
    for name in rows[0] if rows else ():
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    Console().print(table)
    common.print_written(*worker.write_results(plan, rows, out))


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)
