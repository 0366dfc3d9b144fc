"""The MLflow and W&B examples, against local stores. Each test needs its library, which no extra installs."""

import importlib

import pytest

import stormagents
from driving import EXAMPLES
from tiny_runs import TINY

pytestmark = [pytest.mark.slow, pytest.mark.extra]

SHORT = TINY | {"game": "chasers", "rules": {"preset": "mini"}, "total_steps": 1024}


class Raising(stormagents.Callback):
    def __init__(self, error):
        self.error = error

    def on_curves(self, run, step, curves):
        raise self.error


@pytest.fixture(autouse=True)
def _offline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    mlflow = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_TRACKING_URI": f"sqlite:///{tmp_path}/mlflow.db"}
    wandb = {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    wandb |= {f"WANDB__DISABLE_{what}": "true" for what in ("STATS", "META", "MACHINE_INFO")}
    folders = {f"WANDB_{kind}_DIR": str(tmp_path) for kind in ("CACHE", "CONFIG", "DATA")}
    for name, value in (mlflow | wandb | folders).items():
        monkeypatch.setenv(name, value)


def train_three_runs(tracker):
    """One finishes, one breaks and one is interrupted."""
    stormagents.train(SHORT, "finished", quiet=True, callbacks=[tracker()])
    for name, error in {"failed": ZeroDivisionError, "interrupted": KeyboardInterrupt}.items():
        with pytest.raises(error):
            stormagents.train(SHORT, name, quiet=True, callbacks=[tracker(), Raising(error)])


def test_mlflow_nests_under_an_active_run_and_shows_how_each_ended():
    mlflow = pytest.importorskip("mlflow")
    tracker = importlib.import_module("mlflow_callback").MLflow

    def children():
        found = mlflow.search_runs([experiment], f"tags.mlflow.parentRunId = '{parent}'", output_format="list")
        return sorted((each.info.run_name, each.info.status) for each in found)

    with mlflow.start_run(experiment_id=(experiment := mlflow.create_experiment("mine"))) as mine:
        parent = mine.info.run_id
        train_three_runs(tracker)
        assert mlflow.active_run().info.run_id == parent
    assert children() == [("failed", "FAILED"), ("finished", "FINISHED"), ("interrupted", "KILLED")]
    stormagents.resume("failed", quiet=True, callbacks=[tracker()])
    assert children() == [("failed", "FINISHED"), ("finished", "FINISHED"), ("interrupted", "KILLED")]


def test_wandb_leaves_an_active_run_alone_and_shows_how_each_ended(monkeypatch):
    wandb, ended = pytest.importorskip("wandb"), []
    finish = wandb.Run.finish

    def noting(run, exit_code=None):
        ended.append((run.name, exit_code))
        finish(run, exit_code)

    monkeypatch.setattr(wandb.Run, "finish", noting)
    with wandb.init(name="mine") as mine:
        train_three_runs(importlib.import_module("wandb_callback").WandB)
        assert ended == [("finished", 0), ("failed", 1), ("interrupted", 255)] and "game" not in mine.config
    wandb.teardown()
