"""The Optuna study that workers share, and how they keep out of each other's way."""

import contextlib
import json
import os
import threading
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import BaseJournalBackend, JournalFileOpenLock
from optuna.trial import FrozenTrial, TrialState

from stormagents.api.configuring import read_config
from stormagents.api.sweep.plan import SWEEP_FORMAT, Plan
from stormenv.io import InputError, require

HEARTBEATS = 6
"""How many times a worker reports within the time after which it counts as lost."""

_FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)
TakenOver = optuna.exceptions.UpdateFinishedTrialError


class Journal(BaseJournalBackend):
    """Optuna's journal file, except that a line which a kill or a full disk tore is passed over."""

    def __init__(self, path: Path) -> None:
        self.path, self.lock = path, JournalFileOpenLock(str(path))
        self.logs: list[dict[str, Any]] = []
        self.offset = 0
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            require(b'{"op_code"'.startswith(file.read(10).rstrip()), f"{path} is not a study's journal")

    def read_logs(self, log_number_from: int) -> list[dict[str, Any]]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            for line in file.read().split(b"\n")[:-1]:
                self.offset += len(line) + 1
                with contextlib.suppress(ValueError):
                    self.logs.append(json.loads(line))
        return self.logs[log_number_from:]

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        with contextlib.ExitStack() as stack:
            self.lock.acquire()
            stack.callback(self.lock.release)
            file = stack.enter_context(self.path.open("a+b"))
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            mend = "" if file.read(1) in (b"", b"\n") else "\n"
            file.write((mend + "".join(json.dumps(log) + "\n" for log in logs)).encode())
            file.flush()
            os.fsync(file.fileno())


def open_study(plan: Plan, name: str, storage: str | Path) -> optuna.Study:
    """`storage` is a database's URL, or a journal file."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    backend: str | optuna.storages.BaseStorage = str(storage)
    if "://" not in str(storage):
        backend = optuna.storages.JournalStorage(Journal(Path(storage).expanduser()))
    try:
        study = optuna.create_study(
            storage=backend,
            study_name=name,
            direction="maximize",
            load_if_exists=True,
            pruner=optuna.pruners.MedianPruner(n_startup_trials=4) if plan.prune else optuna.pruners.NopPruner(),
        )
    except Exception as error:  # each database driver has errors of its own
        raise InputError(f"cannot open the study's storage: {error}") from None
    identity = {"format": SWEEP_FORMAT, **plan.model_dump(mode="json", include={"set", "space", "seeds"})}
    if "plan" not in study.user_attrs:
        study.set_user_attr("plan", identity)
    if study.user_attrs["plan"] != identity:
        raise InputError(f"the study {name!r} was started with another `set`, `space` or `seeds`; choose another --out")
    config = json.dumps(read_config(plan.config).data, sort_keys=True)
    if study.user_attrs.get("config", config) != config:
        warnings.warn(f"{plan.config} has changed, so this study's earlier trials ran another config", stacklevel=2)
    study.set_user_attr("config", config)
    return study


def counted(study: optuna.Study) -> list[FrozenTrial]:
    """The trials that count towards the budget: all but those that were lost or turned out to be spare."""
    return study.get_trials(deepcopy=False, states=(*_FINISHED, TrialState.RUNNING))


def is_busy(study: optuna.Study) -> bool:
    return bool(study.get_trials(deepcopy=False, states=(TrialState.RUNNING,)))


def is_spare(study: optuna.Study, trial: optuna.Trial, budget: int, lost_after: float) -> bool:
    """Whether earlier trials already fill the budget or have these values. Of two that race, the lower number runs."""
    while True:
        take_over_lost(study, lost_after)
        earlier = [other for other in counted(study) if other.number < trial.number]
        if all("values" in other.user_attrs for other in earlier):
            return len(earlier) >= budget or any(other.params == trial.params for other in earlier)
        time.sleep(0.1)


def take_over_lost(study: optuna.Study, lost_after: float) -> None:
    """Fail the trials whose worker has gone silent, and queue their values again."""
    for trial in study.get_trials(deepcopy=False, states=(TrialState.RUNNING,)):
        started = trial.datetime_start.timestamp() if trial.datetime_start else 0
        if time.time() - trial.user_attrs.get("alive", started) > lost_after:
            give_back(study, trial)


def give_back(study: optuna.Study, trial: FrozenTrial | optuna.Trial) -> None:
    with contextlib.suppress(TakenOver, ValueError):  # another worker got there first
        study.tell(trial.number, state=TrialState.FAIL)
        study.enqueue_trial(trial.params)


@contextlib.contextmanager
def heartbeat(trial: optuna.Trial, lost_after: float) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(lost_after / HEARTBEATS):
            with contextlib.suppress(Exception):  # a busy database may take the next beat
                trial.set_user_attr("alive", time.time())

    trial.set_user_attr("alive", time.time())
    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
