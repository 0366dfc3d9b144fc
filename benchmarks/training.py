"""The training table of docs/performance.md: our PPO beside Stable-Baselines3's, in four-player royale.

python benchmarks/training.py [--seconds 60] [--seeds 3] [--earlier CHECKOUT]

With `--earlier`, it also times two model-free configs here and in that checkout of an earlier release.
"""

import csv
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

import stormagents

GOAL = 0.55
"""The win rate against three `random` that counts as having learnt the game."""
GAMES = 1000
WARM_UP_ROUNDS = 2
RUNS = {
    "PPO, one thread": ("quickstart", "threads=1"),
    "PPO, two threads": ("quickstart", "threads=2"),
    "PPO without successors, two threads": ("quickstart", "threads=2", "successors=false"),
    "`algorithm: sb3`, two threads": ("royale-sb3", "threads=2"),
}
SELF_PLAY = {
    "game": "royale",
    "total_steps": 16 * 1024 * 16,
    "threads": 1,
    "policy": {"hidden": [128, 128]},
    "ppo": {"n_envs": 1024, "n_steps": 16, "batch_size": 1024, "n_epochs": 1},
    "evaluation": {"games": 4, "opponents": ["random"]},
}
LEAGUE = SELF_PLAY | {
    "threads": 2,
    "opponents": {"self": 0.4, "past": 0.3, "heuristic": 0.3},
    "league": {"snapshot_every": 30_000},
}
"""Configs that every release takes."""


class Race(stormagents.Callback):
    """Stop a run when it reaches the goal or the time limit. Only the time of play and learning is counted."""

    def __init__(self, limit: float) -> None:
        self.limit, self.seconds_to_goal = limit, math.inf
        self.step, self.seconds, self.next_check = 0, 0.0, 1.0
        self.speeds: list[float] = []

    def on_curves(self, run: Any, step: int, curves: dict[str, float]) -> None:
        self.speeds.append(curves["time/steps_a_second"])
        self.seconds, self.step = self.seconds + (step - self.step) / self.speeds[-1], step
        if self.seconds < self.next_check or len(self.speeds) <= WARM_UP_ROUNDS:
            return
        self.next_check = self.seconds * 1.15
        if stormagents.evaluate(run.agent(), run.game, ["random"], GAMES)["results"][0]["win_rate"] >= GOAL:
            self.seconds_to_goal = self.seconds
        if self.seconds >= min(self.limit, self.seconds_to_goal):
            run.stop()


def raced(config: str, settings: Sequence[str], limit: float) -> Race:
    race = Race(limit)
    with tempfile.TemporaryDirectory() as folder:
        stormagents.train(config, folder, settings=[*settings, "evaluation.games=4"], quiet=True, callbacks=[race])
    return race


def speed_in(checkout: Path, config: dict[str, Any]) -> float:
    """Train with the code of a checkout, and give the median steps a second."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(checkout), str(checkout / "agents")])}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(json.dumps(config))
        command = [sys.executable, str(checkout / "train.py"), "--config", "config.yaml", "--out", "run"]
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        with Path(folder, "run", "progress.csv").open() as file:
            return statistics.median(float(row["time/steps_a_second"]) for row in csv.DictReader(file))


def main(seconds: float = 60.0, seeds: int = 3, earlier: Path | None = None) -> None:
    print(f"| | steps a second | seconds to win {GOAL:.0%} |\n|---|---|---|")
    for title, (config, *settings) in RUNS.items():
        raced(config, [*settings, "total_steps=1"], 0)  # this compiles, so that no timed run does
        races = [raced(config, [*settings, f"seed={seed}"], seconds) for seed in range(seeds)]
        speed = statistics.median(each for race in races for each in race.speeds[WARM_UP_ROUNDS:])
        needed = statistics.median(race.seconds_to_goal for race in races)
        shown = f"over {seconds:g}" if math.isinf(needed) else f"{needed:.1f}"
        print(f"| {title} | {speed:,.0f} | {shown} |", flush=True)
    for title, keys in {"self-play on one thread": SELF_PLAY, "a league on two": LEAGUE}.items() if earlier else ():
        then = speed_in(Path(earlier or "").resolve(), keys)
        now = speed_in(Path(__file__).resolve().parents[1], keys | {"successors": False})
        print(f"Model-free, {title}: {now:,.0f} steps a second, and {then:,.0f} in {earlier}")


if __name__ == "__main__":
    typer.run(main)
