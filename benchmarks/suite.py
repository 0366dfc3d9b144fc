"""The tables of environments and commands in docs/performance.md, and the README's chart.

python benchmarks/suite.py [--chart docs/images/speed.png] [--no-commands]
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import pettingzoo
import typer
from matplotlib.figure import Figure

from environments import aec_speed, batch_speed, connect_four, medians, under_way
from peers import Timer, openspiel_timer, pgx_timer
from stormenv.jit.threads import cores

GAMES = ("royale", "chasers", "riders")
SIZES = (16, 256, 1024, 16_384)
PEER = "PettingZoo Connect Four, AEC"
EVALUATED = 10_000


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print("", *(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), sep="\n", flush=True)


def beside_the_peers(seconds: float) -> dict[str, float]:
    timers: dict[str, Timer] = {
        PEER: partial(aec_speed, connect_four()),
        "OpenSpiel backgammon, Python loop": openspiel_timer("backgammon"),
    }
    timers |= {f"{name}, AEC": partial(aec_speed, pettingzoo.make("aec", f"stormenv/{name}-v0")) for name in GAMES}
    timers["Pgx backgammon, batch of 1,024"] = pgx_timer("backgammon", 1024)
    timers["Pgx Connect Four, batch of 1,024"] = pgx_timer("connect_four", 1024)
    timers |= {f"{name}, batch of 1,024": partial(batch_speed, under_way(name, 1024)) for name in GAMES}
    return medians(timers, seconds)


def by_size(name: str, seconds: float) -> list[str]:
    """Millions of decisions a second on one thread."""
    speeds = medians({str(size): partial(batch_speed, under_way(name, size, 1)) for size in SIZES}, seconds)
    return [name, *(f"{speed / 1e6:.2f}" for speed in speeds.values())]


def by_maps(seconds: float) -> list[list[str]]:
    """A batch of riders-v1 on one thread, with a map for each game and with one for them all."""
    choices = {"crossroads": {}, "1,000 generated maps": {"map_seeds": [0, 999]}}
    timers = {name: partial(batch_speed, under_way("riders-v1", 1024, 1, **each)) for name, each in choices.items()}
    speeds = medians(timers, seconds)
    return [[name, f"{speed:,.0f}", f"{speed / speeds['crossroads']:.0%}"] for name, speed in speeds.items()]


def command(title: str, *arguments: object) -> list[str]:
    """A whole command in a process of its own, with its start-up."""
    program = [sys.executable, "-c", "from stormagents.cli import main; main()", *map(str, arguments)]
    start, process = time.perf_counter(), subprocess.Popen(program, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{title} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return [title, f"{time.perf_counter() - start:.1f}", f"{megabytes:,.0f}"]


def whole_commands() -> list[list[str]]:
    evaluate = ["evaluate", "ppo-v2", "--opponents", "heuristic", "--games"]
    command("compiling", *evaluate, 4)
    return [command(f"Evaluate `ppo-v2` in {EVALUATED:,} royale games against `heuristic`", *evaluate, EVALUATED)]


def draw(speeds: Mapping[str, float], path: Path) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes, names = figure.subplots(), sorted(speeds, key=lambda name: speeds[name])
    colours = ["#2b62b0" if name.startswith(GAMES) else "#a9afb8" for name in names]
    bars = axes.barh(names, [speeds[name] for name in names], color=colours)
    axes.bar_label(bars, [f"{speeds[name] / speeds[PEER]:,.0f}\N{MULTIPLICATION SIGN}" for name in names], padding=3)
    axes.set(xscale="log", xlim=(speeds[PEER] / 3, max(speeds.values()) * 2.5))
    axes.set_xlabel(f"decisions a second on {cores()} CPU cores, with observations and masks")
    axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle("Random play. The peers, in grey, run different games.")
    figure.savefig(path, dpi=110)


def main(seconds: float = 2.0, chart: Path | None = None, commands: bool = True) -> None:
    if commands:  # they go first, since a child's peak memory counts that of its parent when it was started
        print_table(["command", "seconds", "peak MB"], whole_commands())
    speeds = beside_the_peers(seconds)
    rows = ([name, f"{speed:,.0f}", f"{speed / speeds[PEER]:.1f}"] for name, speed in speeds.items())
    print_table(["", "decisions a second", "multiple"], rows)
    print_table(
        ["games in the batch", *(f"{size:,}" for size in SIZES)], [by_size(name, seconds / 4) for name in GAMES]
    )
    print_table(["riders-v1", "decisions a second", "share"], by_maps(seconds))
    if chart:
        draw(speeds, chart)


if __name__ == "__main__":
    typer.run(main)
