"""Where a sweep's workers share their trials: a journal file or a database, both with Optuna's heartbeats."""

import contextlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import optuna
from optuna.storages import JournalStorage, RDBStorage
from optuna.storages._heartbeat import BaseHeartbeat
from optuna.storages.journal import BaseJournalBackend, JournalFileOpenLock
from optuna.trial import FrozenTrial, TrialState

from stormenv.io import require

_HEARTBEATS = 6
"""How many times a worker reports within the time after which it counts as lost."""


def open_storage(address: str, lost_after: int) -> "RDBStorage | _Journal":
    """Open a database or a journal file. The trial of a worker that is silent for `lost_after` is queued again."""
    interval = max(lost_after // _HEARTBEATS, 1)
    if "://" not in address:
        return _Journal(Path(address).expanduser(), interval, lost_after)
    return RDBStorage(
        address, heartbeat_interval=interval, grace_period=lost_after, heartbeat_stale_trial_callback=_queue_again
    )


def _queue_again(study: optuna.Study, trial: FrozenTrial) -> None:
    study.enqueue_trial(trial.params)


class _Journal(JournalStorage, BaseHeartbeat):
    """Optuna keeps heartbeats only in databases. This keeps them in a journal too."""

    def __init__(self, path: Path, interval: int, lost_after: int) -> None:
        super().__init__(_JournalFile(path))
        self.interval, self.lost_after = interval, lost_after

    def record_heartbeat(self, trial_id: int) -> None:
        with contextlib.suppress(OSError, optuna.exceptions.UpdateFinishedTrialError):
            self.set_trial_system_attr(trial_id, "heartbeat", time.time())

    def _get_stale_trial_ids(self, study_id: int) -> list[int]:
        def last_sign(trial: FrozenTrial) -> float:
            return trial.system_attrs.get("heartbeat", trial.datetime_start.timestamp() if trial.datetime_start else 0)

        running = self.get_all_trials(study_id, deepcopy=False, states=(TrialState.RUNNING,))
        return [trial._trial_id for trial in running if time.time() - last_sign(trial) > self.lost_after]

    def get_heartbeat_interval(self) -> int:
        return self.interval

    def get_heartbeat_stale_trial_callback(self) -> Callable[[optuna.Study, FrozenTrial], None]:
        return _queue_again


class _JournalFile(BaseJournalBackend):
    """Optuna's journal file, except that a line which a kill or a full disk tore is skipped."""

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
