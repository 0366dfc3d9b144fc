"""Track a run in Weights & Biases, with `callbacks: [wandb_callback:WandB]`.

A resume continues the same W&B run. A run that your program already has open is left alone.
"""

import secrets
from typing import Any

import wandb

import stormagents

EXIT_CODE = {"finished": 0, "failed": 1, "interrupted": 255}


class WandB(stormagents.Callback):
    tracked: Any = None

    def on_start(self, run: Any) -> None:
        run_id = run.state.setdefault("wandb", secrets.token_hex(8))
        self.tracked = wandb.init(id=run_id, resume="allow", reinit="create_new", name=run.folder.name, dir=run.folder)
        self.tracked.config.update(run.config, allow_val_change=True)
        # W&B's own step may only rise, so it would drop the rounds that a resume after a crash repeats.
        self.tracked.define_metric("*", step_metric="step")

    def on_curves(self, run: Any, step: int, curves: dict[str, float]) -> None:
        self.tracked.log({"step": step, **curves})

    def on_end(self, run: Any) -> None:
        if self.tracked:
            self.tracked.finish(exit_code=EXIT_CODE[run.outcome])
