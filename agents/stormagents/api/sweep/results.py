"""The table of a sweep's trials, and the files that it leaves."""

import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import TrialState

from stormagents.api.configuring import algorithm_of, read_config
from stormagents.api.sweep.plan import Plan
from stormagents.evaluation.report.exports import csv_text
from stormagents.training.run_folder import config_text
from stormenv.io import validate, write_atomically


def trial_rows(plan: Plan, study: optuna.Study) -> list[dict[str, Any]]:
    """A row for each finished trial, best first."""
    complete = sorted(study.get_trials(states=(TrialState.COMPLETE,)), key=lambda trial: -(trial.value or 0))
    rows = []
    for trial in [*complete, *study.get_trials(states=(TrialState.PRUNED,))]:
        scores = trial.user_attrs.get("scores", [])
        rows.append(
            {
                "trial": trial.number,
                "score": trial.value if scores else None,
                "seed_sd": statistics.stdev(scores) if len(scores) > 1 else None,
                **{key: trial.user_attrs["values"][key] for key in plan.space},
                "note": trial.user_attrs.get("note", ""),
            }
        )
    return rows


def write_results(plan: Plan, config: Mapping[str, Any], rows: list[dict[str, Any]], out: Path) -> list[Path]:
    """Write the rows, and the base `config` with the best row's values. Return the files."""
    write_atomically(out / "results.csv", csv_text([[*rows[0]], *(row.values() for row in rows)]))
    if rows[0]["score"] is None:
        return [out / "results.csv"]
    best = read_config(config, plan.settings({key: rows[0][key] for key in plan.space}))
    write_atomically(out / "best.yaml", config_text(validate(algorithm_of(best)[0], best)))
    return [out / "results.csv", out / "best.yaml"]
