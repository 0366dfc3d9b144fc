"""The table of docs/agents.md on unseen maps: trained agents of riders-v1 against its strongest script.

python benchmarks/maps.py runs/maps/ppo/maps-20/seed-{0,1,2} [--games 300]
"""

import warnings
from pathlib import Path
from statistics import fmean

import typer

import stormagents
import stormenv
from stormagents.api.specs import game_of
from stormagents.api.study.suites import SUITES
from stormenv.games.riders.options import PRESETS

TASK = SUITES["maps-v0"]["maps-1000"]


def main(runs: list[Path], games: int = 300, workers: int = 1) -> None:
    """Print the mean win rate of the runs' final checkpoints on each kind of map, and then each run's."""
    warnings.filterwarnings("ignore", ".*other options")
    finals = [str(run / "final.safetensors" if run.is_dir() else run) for run in runs]
    tests = {"training maps": game_of(finals[0]), "unseen maps": stormenv.load(TASK.game, **TASK.test_rules or {})}
    tests |= {preset: stormenv.load(TASK.game, preset=preset) for preset in PRESETS}
    for title, game in tests.items():
        results = (
            stormagents.evaluate(final, game, TASK.opponents, games, seed, workers=workers)
            for seed, final in enumerate(finals)
        )
        rates = [each["results"][0]["win_rate"] for each in results]
        print(f"{title:14} {fmean(rates):.1%}  ({', '.join(f'{rate:.1%}' for rate in rates)})", flush=True)


if __name__ == "__main__":
    typer.run(main)
