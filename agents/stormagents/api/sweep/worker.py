"""One worker of a sweep, and the files that it leaves."""

import contextlib
import csv
import io
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import TrialState

from stormagents.api.configuring import algorithm_of, read_config
from stormagents.api.sweep import study as studies
from stormagents.api.sweep.plan import Plan
from stormagents.api.train import train
from stormagents.training.run_folder import config_text
from stormenv.io import InputError, validate, write_atomically

_MOST_REPEATS = 100
"""After this many suggestions in a row that have been tried, the space counts as used up."""


def work(plan: Plan, study: optuna.Study, out: Path, lost_after: float, trust: bool) -> None:
    """Run trials until the study has its number of them. Stay while others run theirs, in case one is lost."""
    repeats = 0
    while True:
        studies.take_over_lost(study, lost_after)
        has_ideas = repeats < _MOST_REPEATS or study.get_trials(states=(TrialState.WAITING,))
        if has_ideas and len(studies.counted(study)) < plan.trials:
            # A sampler that has settled on a tried point would suggest it for ever.
            study.sampler = optuna.samplers.RandomSampler() if repeats else optuna.samplers.TPESampler()
            with contextlib.suppress(studies.TakenOver):  # this worker was thought lost, and another has its trial
                repeats = 0 if _try_one(plan, study, out, lost_after, trust) else repeats + 1
        elif studies.is_busy(study):
            time.sleep(1)
        else:
            return


def _try_one(plan: Plan, study: optuna.Study, out: Path, lost_after: float, trust: bool) -> bool:
    trial = study.ask()
    with studies.heartbeat(trial, lost_after):
        values = {key: span.suggest(trial, key) for key, span in plan.space.items()}
        trial.set_user_attr("values", values)
        if studies.is_spare(study, trial, plan.trials, lost_after):
            study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
            return False
        try:
            score, note = _score(plan, trial, values, out, trust), ""
        except optuna.TrialPruned:
            score, note = None, "pruned"
        except (FloatingPointError, InputError) as error:
            score, note = None, str(error)
        except BaseException:
            studies.give_back(study, trial)
            raise
        trial.set_user_attr("note", note)
    study.tell(trial, score, TrialState.PRUNED if score is None else TrialState.COMPLETE, skip_if_finished=True)
    print(f"Trial {trial.number}, {json.dumps(values)}: {note or f'{score:.4f}'}", file=sys.stderr)
    return True


def _score(plan: Plan, trial: optuna.Trial, values: dict[str, Any], out: Path, trust: bool) -> float:
    """The mean over seeds of each run's last evaluation. Every evaluation on the way is a chance to prune."""
    history: list[float] = []
    finals = []

    def watch(step: int, score: float) -> None:
        history.append(score)
        trial.report(score, len(history))
        if trial.should_prune():
            raise optuna.TrialPruned

    for seed in plan.seeds:
        folder = out / "runs" / f"trial-{trial.number}-seed-{seed}"
        train(
            plan.config, folder, settings=plan.settings(values | {"seed": seed}), quiet=True, watcher=watch, trust=trust
        )
        finals.append(history[-1])
    trial.set_user_attr("scores", finals)
    return statistics.mean(finals)


def results(plan: Plan, study: optuna.Study) -> list[dict[str, Any]]:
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


def write_results(plan: Plan, rows: list[dict[str, Any]], out: Path) -> list[Path]:
    text = io.StringIO()
    writer = csv.DictWriter(text, ["trial", "score", "seed_sd", *plan.space, "note"])
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(out / "results.csv", text.getvalue())
    if not rows or rows[0]["score"] is None:
        return [out / "results.csv"]
    best = read_config(plan.config, plan.settings({key: rows[0][key] for key in plan.space}))
    write_atomically(out / "best.yaml", config_text(validate(algorithm_of(best)[0], best)))
    return [out / "results.csv", out / "best.yaml"]
