"""Track a run in MLflow, with `callbacks: [mlflow_callback:MLflow]`. A resume continues the same MLflow run."""

from pathlib import Path
from typing import Any

import mlflow

import stormagents


class MLflow(stormagents.Callback):
    def on_start(self, run: Any) -> None:
        is_new = "mlflow" not in run.state
        run.state["mlflow"] = mlflow.start_run(run.state.get("mlflow"), run_name=run.folder.name).info.run_id
        if is_new:  # MLflow lets no parameter change, and a resume may change some
            mlflow.log_params(dict(flattened(run.config)))
        mlflow.log_dict(run.config, "config.json")

    def on_curves(self, run: Any, step: int, curves: dict[str, float]) -> None:
        mlflow.log_metrics({metric_name(name): value for name, value in curves.items()}, step)

    def on_checkpoint(self, run: Any, step: int, path: Path) -> None:
        mlflow.log_artifact(str(path), "checkpoints")

    def on_end(self, run: Any) -> None:
        mlflow.end_run("FINISHED" if (run.folder / "final.safetensors").exists() else "KILLED")


def flattened(config: dict[str, Any], prefix: str = "") -> list[tuple[str, Any]]:
    pairs = []
    for key, value in config.items():
        pairs += (
            flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(metric_name(prefix + key), value)]
        )
    return pairs


def metric_name(name: str) -> str:
    """A curve may be named after an opponent's path, and MLflow allows few signs."""
    group, slash, rest = name.partition("/")
    return slash.join(
        "".join(sign if sign.isalnum() or sign in "-." else "_" for sign in part) for part in (group, rest)
    )
