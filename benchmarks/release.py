"""This checkout in turns with the first release, and with the peers: the first table of docs/performance.md.

python benchmarks/release.py [FOLDER OR GIT REVISION]

It needs the `bench` extra, and an idle Linux machine for about six minutes once both sides are compiled.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer

ROOT = Path(__file__).parents[1]
GAMES = ("royale", "chasers", "riders")
FIRST_STEP = "from stormenv import royale_v0; e = royale_v0.env(); e.reset(); e.step(e.game_state.legal_actions()[0])"
EVALUATE = ["from stormagents.cli import main; main()", "evaluate", "ppo-v1", "--opponents", "heuristic", "--games"]

Key = TypeVar("Key")


class Side:
    """One copy of stormenv, in processes of its own."""

    def __init__(self, root: Path, stack: contextlib.ExitStack) -> None:
        path = [str(root), str(root / "agents"), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.variables = os.environ | {"PYTHONPATH": os.pathsep.join(path)}
        self.folder = stack.enter_context(tempfile.TemporaryDirectory())
        self.timers = stack.enter_context(self._start(str(ROOT / "benchmarks/timers.py"), output=subprocess.PIPE))

    def speed(self, timer: str, seconds: float) -> float:
        assert self.timers.stdin and self.timers.stdout
        print(seconds, timer, file=self.timers.stdin, flush=True)
        return float(self.timers.stdout.readline())

    def megabytes(self) -> float:
        """The peak of the timers so far."""
        return int(Path(f"/proc/{self.timers.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1e3

    def run(self, *program: str, **variables: str) -> tuple[float, float]:
        """Its seconds, and the peak megabytes of its largest process."""
        start, process = time.perf_counter(), self._start("-c", *program, output=subprocess.DEVNULL, **variables)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"{' '.join(program)} failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1e3

    def _start(self, *arguments: str, output: int, **variables: str) -> subprocess.Popen[str]:
        command, env = [sys.executable, *arguments], self.variables | variables
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, cwd=self.folder, env=env, text=True)


@contextlib.contextmanager
def sides(*roots: Path) -> Iterator[list[Side]]:
    with contextlib.ExitStack() as stack:
        yield [Side(root, stack) for root in roots]


def in_turns(timers: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    times = [{key: timer() for key, timer in timers.items()} for _ in range(rounds)]
    return {key: statistics.median(each[key] for each in times) for key in timers}


def row(title: str, then: float | None, now: float, digits: int = 0) -> None:
    before, ratio = ("", "") if then is None else (f"{then:,.{digits}f}", f"{now / then:.2f}")
    print(f"| {title} | {before} | {now:,.{digits}f} | {ratio} |", flush=True)


def beside_a_busy_process(side: Side, seconds: float) -> float:
    with subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) as busy:
        try:
            return side.speed("league", seconds)
        finally:
            busy.kill()


def side_by_side(pair: tuple[Side, Side], seconds: float) -> float:
    with ThreadPoolExecutor(2) as pool:
        return statistics.mean(pool.map(lambda side: side.speed("league", seconds), pair))


def training(release: Path, scale: float) -> None:
    with sides(release, ROOT, ROOT) as (old, new, twin):
        for side in (old, new, twin):
            side.speed("league", 0.01)
        seconds = 2.5 * scale
        timers = {
            "old": partial(old.speed, "league", seconds),
            "new": partial(new.speed, "league", seconds),
            "new, busy": partial(beside_a_busy_process, new, seconds),
            "new, twice": partial(side_by_side, (new, twin), seconds),
            "old, busy": partial(beside_a_busy_process, old, seconds),
        }
        speeds = in_turns(timers, max(round(5 * scale), 1))
        row("Training with a league, steps a second", speeds["old"], speeds["new"])
        row("The same, peak MB", old.megabytes(), new.megabytes())
        slower = speeds["old"] / speeds["old, busy"], speeds["new"] / speeds["new, busy"]
        row("The same beside one busy process, times slower", *slower, 2)
        row("The same beside a second run, times slower", None, speeds["new"] / speeds["new, twice"], 2)


def evaluation(release: Path, scale: float) -> None:
    games = 4 * round(2500 * scale)
    with sides(release, ROOT) as (old, new):
        for side in (old, new):
            side.run(*EVALUATE, "4")  # it may compile
        first, then, second = (side.run(*EVALUATE, str(games)) for side in (new, old, new))
    row(f"{games:,} royale games of `ppo-v1` against `heuristic`, seconds", then[0], (first[0] + second[0]) / 2, 1)
    row("The same, peak MB", then[1], max(first[1], second[1]))


def calls(release: Path, scale: float) -> None:
    names = ["act ppo-v1", "act heuristic", *(f"{face} {game}" for face in ("batch", "aec") for game in GAMES)]
    with sides(release, ROOT) as (old, new):
        keys = [(new, "peer pettingzoo"), (new, "peer pgx"), *((side, name) for name in names for side in (old, new))]
        timers = {(side, name): partial(side.speed, name, 0.13) for side, name in keys}
        in_turns(timers, 1)  # which warms them up
        speeds = in_turns(timers, max(round(15 * scale), 1))
    then, now = (speeds[side, "act heuristic"] / speeds[side, "act ppo-v1"] for side in (old, new))
    row("One `act` of `ppo-v1` in royale, times `heuristic`'s time", then, now, 1)
    unit = speeds[new, "peer pettingzoo"]
    row("PettingZoo's Connect Four, decisions a second", None, unit)
    row("Pgx's Connect Four, batch of 1,024, times that", None, speeds[new, "peer pgx"] / unit)
    for face, title, digits in (("batch", "batch of 1,024", 0), ("aec", "AEC", 1)):
        for game in GAMES:
            then, now = (speeds[side, f"{face} {game}"] / unit for side in (old, new))
            row(f"{game}, {title}, times that", then, now, digits)


def compiling(release: Path, scale: float) -> None:
    with sides(release, ROOT) as both:
        for side in both:
            side.speed("peer pettingzoo", 0.01)  # its timers are idle from here on
        then, now = (side.run(FIRST_STEP, NUMBA_CACHE_DIR=side.folder)[0] for side in both)
    row("Royale's first step ever, with its compile, seconds", then, now, 1)


def main(
    release: Annotated[str, typer.Argument()] = "3726134",
    only: Annotated[list[str] | None, typer.Option(help="training, evaluation, calls or compiling")] = None,
    scale: Annotated[float, typer.Option(help="Under 1 is quicker and rougher.")] = 1.0,
) -> None:
    parts = {part.__name__: part for part in (training, evaluation, calls, compiling)}
    with tempfile.TemporaryDirectory() as folder:
        if not Path(release).is_dir():
            archive = subprocess.check_output(["git", "archive", release], cwd=ROOT)
            subprocess.run(["tar", "-xC", release := folder], input=archive, check=True)
        print("| | first release | now | ratio |\n|---|---|---|---|", flush=True)
        for name in only or parts:
            parts[name](Path(release).resolve(), scale)


if __name__ == "__main__":
    typer.run(main)
