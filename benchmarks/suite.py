"""Every speed of docs/performance.md beside the peers', in one run, and the README's chart.

python benchmarks/suite.py [--chart docs/images/speed.png]
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pettingzoo
import typer
from matplotlib.figure import Figure

import stormagents
import stormenv
from environments import aec_speed, batch_speed, calls_a_second, connect_four, medians, under_way
from peers import Timer, openspiel_timer, pgx_timer
from stormenv.jit.threads import cores

GAMES = ("royale", "chasers", "riders")
SIZES = (1, 16, 256, 1024, 4096, 16_384)
PEER = "PettingZoo Connect Four, AEC"
SIMULATIONS = 1000
EVALUATED = 10_000
TRAINED = 400_000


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


def by_size(name: str, size: int, seconds: float) -> list[str]:
    speeds = medians({str(n): partial(batch_speed, under_way(name, size, n)) for n in {1, cores()}}, seconds)
    game = stormenv.load(name)
    tracemalloc.start()
    stormenv.Batch(game, size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    one, every = speeds["1"], speeds[str(cores())]
    return [name, f"{size:,}", f"{one / 1e6:.2f}", f"{every / 1e6:.2f}", f"{every / one:.2f}", f"{peak / 1e6:.1f}"]


def cloning_and_search(name: str, seconds: float) -> list[str]:
    batch = under_way(name, 4)
    search = partial(stormagents.load(f"mcts:{SIMULATIONS}", batch.game).act_batch, batch, np.arange(batch.size))
    timers = {"clone": partial(calls_a_second, batch.state(0).clone), "search": partial(calls_a_second, search)}
    speeds = medians(timers, seconds)
    return [name, f"{speeds['clone']:,.0f}", f"{speeds['search'] * batch.size * SIMULATIONS:,.0f}"]


def command(title: str, *arguments: object) -> list[str]:
    """A whole command in a process of its own, with its start-up."""
    program = [sys.executable, "-c", "from stormagents.cli import main; main()", *map(str, arguments)]
    start, process = time.perf_counter(), subprocess.Popen(program, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{title} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return [title, f"{time.perf_counter() - start:.1f}", f"{megabytes:,.0f}"]


def commands() -> list[list[str]]:
    evaluate, train = ["evaluate", "ppo", "--opponents", "heuristic"], ["train", "--quiet", "--config", "quickstart"]
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for games, steps in ((4, 1), (EVALUATED, TRAINED)):  # the first round compiles
            short = ["--set", f"total_steps={steps}", "evaluation.games=4", "--out", Path(folder, str(steps))]
            rows = [
                command("`--help`", "--help"),
                command("solve chasers `mini`", "solve", "--game", "chasers", "--set", "preset=mini"),
                command(f"evaluate `ppo`, {games:,} royale games against `heuristic`", *evaluate, "--games", games),
                command(f"train the quick start for {steps:,} steps", *train, *short),
            ]
    return rows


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


def main(seconds: float = 2.0, chart: Path | None = None) -> None:
    # Commands go first: a child's peak memory counts that of its parent when it was started.
    print_table(["command", "seconds", "peak MB"], commands())
    speeds = beside_the_peers(seconds)
    rows = ([name, f"{speed:,.0f}", f"{speed / speeds[PEER]:.1f}"] for name, speed in speeds.items())
    print_table(["", "decisions a second", "multiple"], rows)
    header = ["game", "batch", "millions a second, 1 thread", f"{cores()} threads", "ratio", "MB"]
    print_table(header, [by_size(name, size, seconds / 5) for name in GAMES for size in SIZES])
    header = ["game", "clones a second", "`mcts` simulations a second"]
    print_table(header, [cloning_and_search(name, seconds / 2) for name in GAMES])
    if chart:
        draw(speeds, chart)


if __name__ == "__main__":
    typer.run(main)
