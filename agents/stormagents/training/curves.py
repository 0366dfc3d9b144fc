"""A run's curves, in TensorBoard and in progress.csv."""

import csv
import math
import warnings
from collections.abc import Mapping

from torch.utils.tensorboard import SummaryWriter

from stormagents.training.progress import heading, read_rows
from stormagents.training.run_folder import RunFolder
from stormenv.io import open_atomically


class Curves:
    """Steps only rise. A resumed run that `repeats` its last steps exactly does not write them twice.

    One that takes another course from `step` on withdraws the points after it.
    """

    def __init__(self, folder: RunFolder, step: int, repeats: bool) -> None:
        self.path = folder.progress
        try:
            rows = read_rows(self.path, step) if self.path.exists() else []
        except (ValueError, OverflowError, KeyError, csv.Error):
            rows, kept = [], folder.keep(self.path, step)
            warnings.warn(f"{self.path} is no longer a table of steps, so it starts anew. See {kept}", stacklevel=1)
        self.rows = [row for row in rows if repeats or int(row["step"]) <= step]
        if len(self.rows) < len(rows):
            folder.keep(self.path, step)
        self.columns = dict.fromkeys(["step", *(name for row in rows for name in row)])
        self.last_step = max([step, *(int(row["step"]) for row in self.rows)])
        self.is_behind = True
        """Whether the file lacks more than the newest row."""
        purge_step = None if repeats and rows else step + 1
        self.tensorboard = SummaryWriter(str(folder.tensorboard), purge_step=purge_step)

    def write_text(self, name: str, text: str) -> None:
        self.tensorboard.add_text(name, "".join(f"    {line}\n" for line in text.splitlines()), self.last_step)

    def write(self, step: int, figures: Mapping[str, float]) -> None:
        if step <= self.last_step:
            return
        self.last_step = step
        finite = {name: figure for name, figure in figures.items() if math.isfinite(figure)}
        for name, figure in finite.items():
            self.tensorboard.add_scalar(name, figure, step)
        self.tensorboard.flush()
        self.rows.append({"step": str(step)} | {name: f"{figure:.6g}" for name, figure in finite.items()})
        self.is_behind |= not (finite.keys() <= self.columns.keys() and self.path.exists())
        self.columns |= dict.fromkeys(finite)
        self._write_table()

    def close(self) -> None:
        self.tensorboard.close()
        if self.is_behind and self.rows:
            self._write_table()

    def _write_table(self) -> None:
        try:
            if self.is_behind:
                with open_atomically(self.path, text=True) as file:
                    writer = csv.DictWriter(file, self.columns)
                    writer.writerow({name: heading(name) for name in self.columns})
                    writer.writerows(self.rows)
            else:
                with self.path.open("a", newline="", encoding="utf-8") as file:
                    csv.DictWriter(file, self.columns).writerow(self.rows[-1])
            self.is_behind = False
        except PermissionError:
            self.is_behind = True
            warnings.warn(f"{self.path} is locked; it catches up once it is free. TensorBoard has all", stacklevel=1)
