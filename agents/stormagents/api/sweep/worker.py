"""One worker of a sweep. Any number of them may share its Optuna study."""

import contextlib
import json
import statistics
import sys
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import optuna
from optuna.exceptions import ExperimentalWarning, UpdateFinishedTrialError
from optuna.storages._heartbeat import get_heartbeat_thread
from optuna.trial import FrozenTrial, TrialState

from stormagents.api.configuring import prepare, read_config
from stormagents.api.released import with_released_defaults
from stormagents.api.sweep.plan import SWEEP_FORMAT, Plan
from stormagents.api.sweep.storage import open_storage
from stormagents.api.train import train
from stormagents.training.callbacks import Callback, Run
from stormagents.training.config import MACHINE_KEYS
from stormagents.training.fingerprint import CONFIG, INIT_FROM, fingerprint
from stormagents.training.learner import Setup
from stormenv.io import InputError, require

_MOST_REPEATS = 100
"""After this many suggestions in a row that have been tried, the space counts as used up."""


class Worker:
    """Joins the study called `name`, and refuses one whose earlier trials are not comparable with this plan's."""

    def __init__(self, plan: Plan, name: str, out: Path, storage: str, lost_after: int, trust: bool) -> None:
        self.plan, self.out, self.trust = plan, out, trust
        self.config = read_config(plan.config).data
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.filterwarnings("ignore", category=ExperimentalWarning)
        warnings.filterwarnings("ignore", "Heartbeat of storage")  # we start its thread, as `optimize` would
        pruner = optuna.pruners.MedianPruner(n_startup_trials=4) if plan.prune else optuna.pruners.NopPruner()
        has_runs = any(out.glob("runs/trial-*"))
        try:
            self.storage = open_storage(storage, lost_after)
            self.study = optuna.create_study(
                storage=self.storage, study_name=name, direction="maximize", load_if_exists=True, pruner=pruner
            )
        except Exception as error:  # each database driver has errors of its own
            raise InputError(f"cannot open the study's storage: {error}") from None
        if has_runs and not self.study.trials:
            raise InputError(f"{out} holds the runs of another study; give its file and --storage, or another --out")
        identity = {"format": SWEEP_FORMAT, **plan.model_dump(mode="json", include={"set", "space", "seeds"})}
        if "plan" not in self.study.user_attrs:
            self.study.set_user_attr("complete config", self._setup({}).config.model_dump(mode="json"))
        self._require_same("plan", identity, "its `set`, `space` or `seeds`")
        self._require_same("config", json.dumps(self.config, sort_keys=True), plan.config)
        if (complete := self.study.user_attrs.get("complete config")) is None:
            self.config = with_released_defaults(self.config)
        elif changed := set(self._setup({}).config.differences(complete)) - MACHINE_KEYS:
            raise _InputsChanged(f"the default of {min(changed)} changed after this sweep began; choose another --out")
        self._require_same_inputs({})
        for trial in self._trials(TrialState.RUNNING):
            if "alive" in trial.user_attrs:  # it was left by a release without heartbeats, and would never go stale
                self.storage.record_heartbeat(trial._trial_id)

    def work(self) -> None:
        """Run trials until the study has enough. Stay while other workers run theirs, in case one is lost."""
        repeats = 0
        while True:
            optuna.storages.fail_stale_trials(self.study)
            count = len(self._counted())
            if count < self.plan.trials and (repeats < _MOST_REPEATS or self._trials(TrialState.WAITING)):
                # TPE would suggest a tried point for ever once it has settled on it.
                sampler = optuna.samplers.RandomSampler if repeats else optuna.samplers.TPESampler
                self.study.sampler = sampler(seed=count * _MOST_REPEATS + repeats)
                with contextlib.suppress(UpdateFinishedTrialError):  # another worker has taken the trial over
                    repeats = 0 if self._try_one() else repeats + 1
            elif self._trials(TrialState.RUNNING):
                time.sleep(1)
            else:
                return

    def _try_one(self) -> bool:
        """Run the next trial, and say whether it was needed."""
        trial = self.study.ask()
        with get_heartbeat_thread(trial._trial_id, self.storage):
            values = {key: span.suggest(trial, key) for key, span in self.plan.space.items()}
            trial.set_user_attr("values", values)
            if self._is_redundant(trial):
                self.study.tell(trial, state=TrialState.FAIL, skip_if_finished=True)
                return False
            try:
                score, note = self._score(trial, values), ""
            except optuna.TrialPruned:
                score, note = None, "pruned"
            except BaseException as error:
                if isinstance(error, _InputsChanged) or not isinstance(error, FloatingPointError | InputError):
                    self._queue_again(trial)
                    raise
                score, note = None, str(error)
            trial.set_user_attr("note", note)
        state = TrialState.PRUNED if score is None else TrialState.COMPLETE
        self.study.tell(trial, score, state, skip_if_finished=True)
        print(f"Trial {trial.number}, {json.dumps(values)}: {note or f'{score:.4f}'}", file=sys.stderr)
        return True

    def _score(self, trial: optuna.Trial, values: dict[str, Any]) -> float:
        """The mean over seeds of each run's last evaluation."""
        reporter, scores = _Reporter(trial), []
        for seed in self.plan.seeds:
            self._require_same_inputs(values)
            folder = self.out / "runs" / f"trial-{trial.number}-seed-{seed}"
            settings = self.plan.settings(values | {"seed": seed})
            train(self.config, folder, settings=settings, quiet=True, callbacks=[reporter], trust=self.trust)
            require(reporter.score is not None, "a callback ended the run before its first evaluation")
            scores.append(reporter.score or 0.0)
        trial.set_user_attr("scores", scores)
        return statistics.mean(scores)

    def _is_redundant(self, trial: optuna.Trial) -> bool:
        """Whether earlier trials fill the budget or have these values. Of two that race, the lower number runs."""
        while True:
            optuna.storages.fail_stale_trials(self.study)
            earlier = [other for other in self._counted() if other.number < trial.number]
            if all("values" in other.user_attrs for other in earlier):
                return len(earlier) >= self.plan.trials or any(other.params == trial.params for other in earlier)
            time.sleep(0.1)

    def _queue_again(self, trial: optuna.Trial) -> None:
        with contextlib.suppress(UpdateFinishedTrialError, ValueError):  # another worker got there first
            self.study.tell(trial, state=TrialState.FAIL)
            self.study.enqueue_trial(trial.params)

    def _setup(self, values: Mapping[str, Any]) -> Setup:
        return prepare(read_config(self.config, self.plan.settings(values)), trust=self.trust)

    def _require_same_inputs(self, values: Mapping[str, Any]) -> None:
        setup = self._setup(values)
        for name, digest in fingerprint(setup).items():
            if name != CONFIG:
                what = str(setup.config.init_from) if name == INIT_FROM else name
                self._require_same(f"input {what}", digest, what)

    def _require_same(self, key: str, value: Any, what: str) -> None:
        if key not in self.study.user_attrs:
            self.study.set_user_attr(key, value)
        if self.study.user_attrs[key] != value:
            raise _InputsChanged(f"{what} changed after this sweep began; undo the change, or choose another --out")

    def _counted(self) -> list[FrozenTrial]:
        """The trials that count towards the budget: all but those that were lost or turned out to be redundant."""
        return self._trials(TrialState.COMPLETE, TrialState.PRUNED, TrialState.RUNNING)

    def _trials(self, *states: TrialState) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False, states=states)


class _InputsChanged(InputError):
    """Something that all trials share has changed. This ends the sweep, where other errors end only a trial."""


class _Reporter(Callback):
    """Reports each evaluation to the pruner, counting on through a trial's seeds."""

    def __init__(self, trial: optuna.Trial) -> None:
        self.trial, self.count = trial, 0
        self.score: float | None = None

    def on_start(self, run: Run) -> None:
        self.score = None

    def on_evaluation(self, run: Run, step: int, score: float) -> None:
        self.score, self.count = score, self.count + 1
        self.trial.report(score, self.count)
        if self.trial.should_prune():
            raise optuna.TrialPruned
