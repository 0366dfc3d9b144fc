"""The costs and the calibration of `expert` in docs/agents.md, from games among copies of it on one thread.

python benchmarks/expert.py --game riders --set preset=arena
"""

import time
from typing import Annotated

import numpy as np
import torch
import typer

import stormagents
import stormenv
from stormagents.api.games import choose_game
from stormagents.cli import common
from stormagents.search.planner import PlanningAgent
from stormenv.jit import Array

BINS = 10


def main(
    agent: str = "expert",
    game: common.GameName = None,
    players: common.Players = None,
    settings: common.Settings = None,
    games: Annotated[int, typer.Option(help="Played at once.")] = 300,
) -> None:
    torch.set_num_threads(1)
    chosen = choose_game([agent], game, players, None, settings)
    expert = stormagents.load(agent, chosen)
    assert isinstance(expert, PlanningAgent)
    _play(expert, 1)  # compiles
    seconds, met, forecasts, results = _play(expert, games)
    print(f"a seat in a batch: {1000 * seconds / games / chosen.num_players:.1f} ms a game")

    start = time.process_time()
    for state in met:
        expert.act(state)
    print(f"one act: {1000 * (time.process_time() - start) / len(met):.2f} ms on average")

    if not chosen.cooperative:
        forecasts, results = chosen.return_to_share(forecasts), chosen.return_to_share(results)
    groups = np.array_split(np.argsort(forecasts), BINS)
    pairs = np.array([(forecasts[group].mean(), results[group].mean()) for group in groups])
    print("forecast and result, by tenths:", *(f"{said:.3f}:{got:.3f}" for said, got in pairs))
    print(f"mean gap: {np.abs(pairs[:, 0] - pairs[:, 1]).mean():.3f}")


def _play(expert: PlanningAgent, games: int) -> tuple[float, list[stormenv.State], Array, Array]:
    """The CPU time of deciding, the positions of five games, and every forecast with its result."""
    batch = stormenv.Batch(expert.game, games, seed=0, autoreset=False)
    seconds, met, forecasts, deciding = 0.0, [], [], []
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        start = time.process_time()
        actions = expert.act_batch(batch, rows)
        seconds += time.process_time() - start
        met += [batch.state(int(row)) for row in rows if row < 5]
        forecasts.append(expert.values(batch.states_at(rows)))
        deciding.append(rows)
        batch.step(actions, rows)
    return seconds, met, np.concatenate(forecasts).ravel(), batch.states.returns()[np.concatenate(deciding)].ravel()


if __name__ == "__main__":
    typer.run(main)
