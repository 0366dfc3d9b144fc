"""Track a run in Weights & Biases, with `callbacks: [wandb_callback:WandB]`. A resume continues the same W&B run."""

import secrets
from typing import Any

import wandb

import stormagents


class WandB(stormagents.Callback):
    def on_start(self, run: Any) -> None:
        run_id = run.state.setdefault("wandb", secrets.token_hex(8))
        self.tracked = wandb.init(id=run_id, resume="allow", name=run.folder.name, dir=run.folder)
        self.tracked.config.update(run.config, allow_val_change=True)

    def on_curves(self, run: Any, step: int, curves: dict[str, float]) -> None:
        self.tracked.log(curves, step=step)

    def on_end(self, run: Any) -> None:
        self.tracked.finish()
