"""The balance table of docs/games/riders.md: one agent plays both guilds of riders-v1, with a different mount in each.

python benchmarks/balance.py [AGENT] [--games 1000]
"""

import warnings
from typing import Annotated, Any

import numpy as np
import typer

import stormagents
import stormenv
from stormenv.games.riders.options import PRESETS
from stormenv.games.riders.state import Phase


def shares(game: stormenv.Game, spec: str, games: int) -> tuple[float, float]:
    """The share of the wins of the first mount, and that of the guild that moves first."""
    batch, agent = stormenv.Batch(game, games, autoreset=False, threads=1), stormagents.load(spec, game)
    everyone, first_mount = np.arange(games), game.action_names.index("steed:0")
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        mounts = first_mount + (batch.to_move[rows] != rows % 2)
        is_choosing = batch.states_at(rows)["phase"] == Phase.STEED
        batch.step(np.where(is_choosing, mounts, agent.act_batch(batch, rows)), rows)
    wins = game.return_to_share(batch.states.returns())
    return wins[everyone, everyone % 2].mean(), wins[everyone, batch.states["first"]].mean()


def main(agent: Annotated[str, typer.Argument()] = "heuristic-v1", games: int = 1000) -> None:
    warnings.filterwarnings("ignore", ".*other options")
    scenarios: list[dict[str, Any]] = [{"map_seeds": [0, 999]}, *({"preset": preset} for preset in PRESETS)]
    for options in scenarios:
        mount, turn = shares(stormenv.load("riders-v1", **options), agent, games)
        print(f"{options!s:28} first mount {mount:.1%}  first turn {turn:.1%}", flush=True)


if __name__ == "__main__":
    typer.run(main)
