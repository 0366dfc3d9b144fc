"""A run's curves, in TensorBoard and in progress.csv."""

import csv
import io
import math
from collections.abc import Mapping

from torch.utils.tensorboard import SummaryWriter

from stormagents.training.run_folder import RunFolder
from stormenv.io import write_atomically


class Curves:
    """Steps only rise: a resumed run repeats some steps exactly, and those are not written twice."""

    def __init__(self, folder: RunFolder) -> None:
        self.path = folder.progress
        self.columns = ["step"]
        rows = self._rewrite()
        self.last_step = int(rows[-1]["step"]) if rows else -1
        self.tensorboard = SummaryWriter(str(folder.tensorboard))

    def write_text(self, name: str, text: str, step: int) -> None:
        self.tensorboard.add_text(name, "".join(f"    {line}\n" for line in text.splitlines()), step)

    def write(self, step: int, figures: Mapping[str, float]) -> None:
        if step <= self.last_step:
            return
        self.last_step = step
        finite = {name: figure for name, figure in figures.items() if math.isfinite(figure)}
        if new := [name for name in finite if name not in self.columns]:
            self.columns += new
            self._rewrite()
        with self.path.open("a", newline="", encoding="utf-8") as file:
            csv.DictWriter(file, self.columns).writerow({"step": step} | {k: f"{v:.6g}" for k, v in finite.items()})
        for name, figure in finite.items():
            self.tensorboard.add_scalar(name, figure, step)
        self.tensorboard.flush()

    def close(self) -> None:
        self.tensorboard.close()

    def _rewrite(self) -> list[dict[str, str]]:
        """Write the table again under today's columns, without a last line that a kill cut short."""
        old = self.path.read_text("utf-8-sig", "replace") if self.path.exists() else ""
        reader = csv.DictReader(io.StringIO(old[: old.rfind("\n") + 1]))
        rows = [row for row in reader if (row.get("step") or "").isdecimal()]
        self.columns = list(dict.fromkeys([*(reader.fieldnames or ()), *self.columns]))
        text = io.StringIO()
        writer = csv.DictWriter(text, self.columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(self.path, text.getvalue())
        return rows
