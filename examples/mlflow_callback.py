"""Track a run in MLflow, with `callbacks: [mlflow_callback:MLflow]`.

A resume continues the same MLflow run. If another run is active when training starts, this one becomes its child.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mlflow

import stormagents

STATUS = {"finished": "FINISHED", "interrupted": "KILLED", "failed": "FAILED"}


class MLflow(stormagents.Callback):
    is_tracking = False

    def on_start(self, run: Any) -> None:
        earlier, parent = run.state.get("mlflow"), mlflow.active_run()
        experiment = parent.info.experiment_id if parent else None
        tracked = mlflow.start_run(earlier, experiment, run_name=run.folder.name, nested=parent is not None)
        run.state["mlflow"], self.is_tracking = tracked.info.run_id, True
        if earlier is None:  # MLflow lets no parameter change, and a resume may change some
            mlflow.log_params(dict(flattened(run.config)))
        mlflow.log_artifact(str(run.folder / "config.yaml"))

    def on_curves(self, run: Any, step: int, curves: dict[str, float]) -> None:
        mlflow.log_metrics({metric_name(name): value for name, value in curves.items()}, step)

    def on_checkpoint(self, run: Any, step: int, path: Path) -> None:
        mlflow.log_artifact(str(path), "checkpoints")

    def on_end(self, run: Any) -> None:
        if self.is_tracking:
            mlflow.end_run(STATUS[run.outcome])
            self.is_tracking = False


def flattened(config: Mapping[str, Any], prefix: str = "") -> list[tuple[str, Any]]:
    pairs = []
    for key, value in config.items():
        is_section = isinstance(value, Mapping)
        pairs += flattened(value, f"{prefix}{key}.") if is_section else [(metric_name(prefix + key), value)]
    return pairs


def metric_name(name: str) -> str:
    """A curve may be named after an opponent's path, and MLflow allows few signs."""
    group, slash, rest = name.partition("/")
    return slash.join(
        "".join(sign if sign.isalnum() or sign in "-." else "_" for sign in part) for part in (group, rest)
    )
