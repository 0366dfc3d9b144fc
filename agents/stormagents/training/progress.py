"""What a run shows while it trains: a bar on a terminal, and a line for each evaluation."""

import datetime
import time
from collections.abc import Mapping
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn


class ProgressBar:
    def __init__(self, step: int, total: int, quiet: bool) -> None:
        self.first_step = step
        self.total = total
        self.start = time.monotonic()
        self.console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
        columns = (BarColumn(bar_width=None), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
        self.bar = Progress(*columns, console=self.console, disable=quiet or not self.console.is_terminal)
        self.task = self.bar.add_task("starting", total=total, completed=step)

    def __enter__(self) -> Self:
        self.bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.bar.stop()

    def show(self, step: int, figures: Mapping[str, float]) -> None:
        speed = (step - self.first_step) / (time.monotonic() - self.start)
        left = datetime.timedelta(seconds=round(max(self.total - step, 0) / speed))
        status = f"{step:,} steps, {speed:,.0f} steps/s, {left} left"
        self.bar.update(self.task, completed=step, description=status)
        results = _against(figures, "eval/win_rate_vs_", ".1%") or _against(figures, "eval/return_vs_", ".2f")
        if results:
            self.console.print(f"{status}: {results}")


def _against(figures: Mapping[str, float], prefix: str, style: str) -> str:
    chosen = {name.removeprefix(prefix): figure for name, figure in figures.items() if name.startswith(prefix)}
    return ", ".join(f"{figure:{style}} vs {name}" for name, figure in chosen.items())
