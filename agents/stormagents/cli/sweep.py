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
        int, typer.Option(metavar="SECONDS", min=2, help="When a silent worker's trial is taken over.")
    ] = 60,
    trust: common.Trust = False,
) -> None:
    """Search over config keys. Run it again to resume, or to add a worker."""
    from stormagents.api import outputs
    from stormagents.api.sweep.plan import read_plan
    from stormagents.evaluation.report.tables import Table
    from stormagents.evaluation.report.terminal import print_table
    from stormenv.io import need

    need("optuna", "sweep")
    from stormagents.api.sweep.results import trial_rows, write_results
    from stormagents.api.sweep.worker import Worker

    plan = read_plan(file, trust)
    plan = plan.model_copy(update={"trials": trials or plan.trials})
    out = out or Path("runs") / f"sweep-{file.stem}"
    storage = storage or str(out / "study.log")
    written = {name: out / name for name in ("results.csv", "best.yaml")}
    outputs.check(written | {"--storage": None if "://" in storage else storage}, [file, plan.config], {"--out": out})
    worker = Worker(plan, file.stem, out, storage, lost_after, trust)
    worker.work()
    rows = trial_rows(plan, worker.study)
    print_table(Table("Trials, best first", [*rows[0]], [[*map(_cell, row.values())] for row in rows]))
    common.print_written(*write_results(plan, worker.config, rows, out))


def _cell(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)
