"""Charts of results, for a report's page or for a paper."""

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
from matplotlib.ticker import EngFormatter, MaxNLocator

from stormenv.io import printable

Estimate = tuple[float, Sequence[float]]
"""A value and its interval."""

Points = Sequence[tuple[float, Estimate]]

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")  # Okabe and Ito's
_STYLE: Any = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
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
_LINES = ("-", "--", ":", "-.", (0, (5, 1)))
_GREY = "#8a929c"
_LONGEST_LABEL = 48
_BINS = 40
_WIDTH = 8.4


class Chart(NamedTuple):
    description: str
    source: str


class Plot(NamedTuple):
    description: str
    figure: Figure

    def saved(self, kind: str) -> bytes:
        """The content of an "svg" or a "pdf" file, which is the same every time."""
        image = io.BytesIO()
        with _styled():
            self.figure.savefig(image, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
        return image.getvalue()

    @property
    def source(self) -> str:
        return chart_of(self.description, self.saved("svg").decode()).source


def chart_of(description: str, svg: str) -> Chart:
    return Chart(description, f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}")


def intervals(rows: Sequence[str], series: Mapping[str, Sequence[Estimate]], axis: str, mark: float | None) -> Plot:
    """A dot and a bar for each row in each series, with a dashed line at `mark`."""
    with _axes(0.9 + len(rows) * (0.2 + 0.16 * len(series))) as axes:
        handles = []
        for index, (estimates, colour) in enumerate(zip(series.values(), itertools.cycle(_COLOURS))):
            heights = np.arange(len(rows)) + (index - (len(series) - 1) / 2) * 0.7 / len(series)
            axes.hlines(heights, *np.transpose([interval for _, interval in estimates]), color=colour, linewidth=2)
            handles += axes.plot([value for value, _ in estimates], heights, "o", color=colour, markersize=4.5)
        if mark is not None:
            axes.axvline(mark, color=_GREY, linestyle="--", linewidth=1)
        axes.set_yticks(range(len(rows)), map(_label, rows))
        axes.set(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))
        axes.grid(axis="x")
        return _plot(f"{axis}, with 95% intervals", axes, handles if len(series) > 1 else [], list(series))


def ranges(series: Mapping[str, Estimate], axis: str, marks: Sequence[float] = ()) -> Plot:
    """A row for each series, in the colour that its curves have."""
    with _axes(0.8 + 0.35 * len(series)) as axes:
        for row, ((value, interval), colour) in enumerate(zip(series.values(), itertools.cycle(_COLOURS))):
            axes.hlines(row, *interval, color=colour, linewidth=11, alpha=0.45)
            axes.plot(value, row, "|", color=colour, markersize=14, markeredgewidth=2)
        for mark in marks:
            axes.axvline(mark, color=_GREY, linestyle="--", linewidth=1)
        axes.set_yticks(range(len(series)), map(_label, series))
        axes.set(xlabel=axis, ylim=(len(series) - 0.5, -0.5))
        axes.grid(axis="x")
        return _plot(f"{axis}, with 95% intervals", axes, [], [])


def curves(series: Mapping[str, Points], axis: str) -> Plot:
    """A line and a band for each series, over training."""
    return panels({"": series}, axis)


def panels(tasks: Mapping[str, Mapping[str, Points]], axis: str) -> Plot:
    """The `curves` of each task side by side. All tasks have the same series."""
    columns = min(len(tasks), 3)
    rows = -(-len(tasks) // columns)
    with _styled():
        figure = Figure((_WIDTH, 1.1 + 2.1 * rows), layout="constrained")
        for place, (task, series) in enumerate(tasks.items(), 1):
            axes = figure.add_subplot(rows, columns, place, title=_label(task))
            handles = _draw_bands(axes, series, marker="o", markersize=3)
            axes.set_xlim(left=0)
            axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(12 // (columns + 1) + 1))
            axes.set_xlabel("training decisions" if place > len(tasks) - columns else "")
        figure.supylabel(axis, fontsize="medium")
        return _plot(f"{axis} against training steps, with 95% intervals", axes, handles, list(series))


def profile(series: Mapping[str, Points]) -> Plot:
    """For each series, the share of its runs that score above each threshold."""
    with _axes(3.4) as axes:
        axes.set(xlabel="score threshold", ylabel="share of runs above it")
        return _plot("Performance profiles, with 95% intervals", axes, _draw_bands(axes, series), list(series))


def histograms(series: Mapping[str, Mapping[str, int]], axis: str) -> Plot:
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
        return _plot(f"Games by {axis}", axes, handles, list(series))


def _draw_bands(axes: Any, series: Mapping[str, Points], **style: Any) -> list[Any]:
    """The lines differ in their dashes too, so that they can be told apart in grey."""
    handles = []
    for points, colour, line in zip(series.values(), itertools.cycle(_COLOURS), itertools.cycle(_LINES)):
        places = [place for place, _ in points]
        axes.fill_between(places, *np.transpose([ends for _, (_, ends) in points]), color=colour, alpha=0.15, lw=0)
        handles += axes.plot(places, [value for _, (value, _) in points], color=colour, linestyle=line, **style)
    axes.grid(axis="y")
    return handles


@contextlib.contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the names
        yield


@contextlib.contextmanager
def _axes(height: float) -> Iterator[Any]:
    with _styled():
        yield Figure((_WIDTH, height), layout="constrained").add_subplot()


def _plot(description: str, axes: Any, handles: list[Any], names: list[str]) -> Plot:
    if handles:
        rows = -(-sum(len(_label(name)) + 9 for name in names) // 110)
        axes.figure.legend(handles, map(_label, names), loc="outside upper center", ncols=-(-len(names) // rows))
    return Plot(description, axes.figure)


def _label(name: str) -> str:
    return printable(name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}")
