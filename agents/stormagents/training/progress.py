"""Reading a run's progress.csv, and showing its curves in a notebook."""

import csv
import io
import re
from pathlib import Path
from typing import TYPE_CHECKING

from stormagents.training.run_folder import RunFolder
from stormenv.io import read_text

Row = dict[str, str]

_MOST_BYTES = 2**30
_SHOWN = ("eval/", "rollout/", "train/entropy", "train/explained_variance", "train/loss")
_UNSHOWN = ("train/", "league/", "time/")
_COLUMNS = 3

if TYPE_CHECKING:
    LocalPath = Path
else:
    LocalPath = type(Path())


class RunPath(LocalPath):
    """The path of a run folder. In Jupyter it shows the run's main curves."""

    def curves(self) -> dict[str, dict[int, float]]:
        """Each curve's points, by step."""
        rows = read_rows(RunFolder(self).progress)
        names = [name for name in (rows[0] if rows else ()) if name != "step"]
        return {name: {int(row["step"]): float(row[name]) for row in rows if row[name]} for name in names}

    def _repr_png_(self) -> bytes | None:
        from matplotlib.figure import Figure
        from matplotlib.ticker import EngFormatter, MaxNLocator

        curves = self.curves() if RunFolder(self).progress.is_file() else {}
        names = sorted(name for name in curves if name.startswith(_SHOWN) or not name.startswith(_UNSHOWN))
        if not names:
            return None
        rows, picture = -(-len(names) // _COLUMNS), io.BytesIO()
        figure = Figure(figsize=(3.3 * _COLUMNS, 2.2 * rows), layout="constrained")
        for place, name in enumerate(names, 1):
            axes, points = figure.add_subplot(rows, _COLUMNS, place), curves[name]
            axes.plot(list(points), list(points.values()), marker="." if len(points) < 30 else "")
            axes.set_title(name, fontsize=10, parse_math=False)
            axes.set_xlim(left=0)
            axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5, integer=True))
            axes.spines[["top", "right"]].set_visible(False)
        figure.supxlabel("steps", fontsize=10)
        figure.savefig(picture, format="png")
        return picture.getvalue()

    def __repr__(self) -> str:
        return repr(Path(self))


def heading(name: str) -> str:
    """Put an apostrophe before a curve's name if a spreadsheet would run it as a formula. `read_rows` takes it off."""
    return f"'{name}" if re.match(r"\s*[=+@-]|['\t\r]", name) else name


def read_rows(path: Path, step: float = float("inf")) -> list[Row]:
    """The table as we or a spreadsheet saved it, without a last line that a kill after `step` cut short."""
    text = read_text(path, _MOST_BYTES)
    delimiter = found[0] if (found := re.search(r"[,;\t]", text)) else ","
    reader = csv.DictReader(io.StringIO(text), delimiter=delimiter)
    reader.fieldnames = [name.removeprefix("'") for name in reader.fieldnames or ()]
    rows = list(reader)
    if rows and not text.endswith("\n") and (None in rows[-1].values() or float(rows[-1]["step"]) > step):
        rows.pop()
    if any(None in row for row in rows):
        raise ValueError("a row is longer than the heading")
    if delimiter != ",":
        rows = [{name: (cell or "").replace(",", ".") for name, cell in row.items()} for row in rows]
    return [row | {"step": str(int(float(row["step"])))} for row in rows if any(row.values())]
