"""The report's charts, as SVG images inside the page."""

import base64
import contextlib
import io
import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from stormenv.io import printable

Estimate = tuple[float, Sequence[float]]
"""A value and its interval."""

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "stormenv",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a929c",
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
}
_LONGEST_LABEL = 32
_BINS = 40


class Chart(NamedTuple):
    description: str
    source: str


def chart_of(description: str, svg: str) -> Chart:
    return Chart(description, f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}")


def intervals(rows: Sequence[str], series: Mapping[str, Sequence[Estimate]], axis: str, mark: float | None) -> Chart:
    """A dot and a bar for each row in each series, with a dashed line at `mark`."""
    with _axes(0.9 + len(rows) * (0.2 + 0.16 * len(series))) as axes:
        handles = []
        for index, (estimates, colour) in enumerate(zip(series.values(), itertools.cycle(_COLOURS))):
            heights = np.arange(len(rows)) + (index - (len(series) - 1) / 2) * 0.7 / len(series)
            axes.hlines(heights, *np.transpose([interval for _, interval in estimates]), color=colour, linewidth=2)
            handles += axes.plot([value for value, _ in estimates], heights, "o", color=colour, markersize=4.5)
        if mark is not None:
            axes.axvline(mark, color="#8a929c", linestyle="--", linewidth=1)
        axes.set_yticks(range(len(rows)), map(_label, rows))
        axes.set(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="x")
        return _chart(f"{axis}, with 95% intervals", axes, handles if len(series) > 1 else [], list(series))


def curves(series: Mapping[str, Sequence[tuple[int, Estimate]]], axis: str) -> Chart:
    """A line and a band for each series, over training steps."""
    with _axes(3.2) as axes:
        handles = []
        for points, colour in zip(series.values(), itertools.cycle(_COLOURS)):
            steps = [step for step, _ in points]
            axes.fill_between(steps, *np.transpose([ends for _, (_, ends) in points]), color=colour, alpha=0.15, lw=0)
            handles += axes.plot(steps, [value for _, (value, _) in points], "o-", color=colour, markersize=3.5)
        axes.set(xlabel="training steps", ylabel=axis)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(axis="y")
        return _chart(f"{axis} against training steps, with 95% intervals", axes, handles, list(series))


def histograms(series: Mapping[str, Mapping[str, int]], axis: str) -> Chart:
    """Each series counts games by a whole number."""
    numbers = [int(number) for counts in series.values() for number in counts]
    width = -(-(max(numbers) - min(numbers) + 1) // _BINS)
    edges = np.arange(min(numbers), max(numbers) + width + 1, width) - 0.5
    with _axes(2.6) as axes:
        handles = []
        for counts, colour in zip(series.values(), itertools.cycle(_COLOURS)):
            games, _ = np.histogram([*map(int, counts)], edges, weights=[*counts.values()])
            handles.append(axes.stairs(100 * games / games.sum(), edges, color=colour, linewidth=1.6))
        axes.set(xlabel=axis, ylabel="% of games")
        axes.grid(axis="y")
        return _chart(f"Games by {axis}", axes, handles, list(series))


@contextlib.contextmanager
def _axes(height: float) -> Iterator[Any]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the names
        yield Figure((8.4, height), layout="constrained").add_subplot()


def _chart(description: str, axes: Any, handles: list[Any], names: list[str]) -> Chart:
    if handles:
        axes.figure.legend(handles, map(_label, names), loc="outside right upper")
    image = io.BytesIO()
    axes.figure.savefig(image, format="svg", metadata={"Date": None})
    return chart_of(description, image.getvalue().decode())


def _label(name: str) -> str:
    return printable(name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}")
