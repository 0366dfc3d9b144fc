"""What royale's options cost a batch, and what its secrets are worth to an agent.

python benchmarks/royale_options.py speed
python benchmarks/royale_options.py peeking heuristic --games 20000
"""

import statistics
import time
import warnings
from typing import Any

import numpy as np
import typer
from scipy import stats

import stormagents
import stormenv
from stormenv.core.asking import ask
from stormenv.jit import Array

DECKS: dict[str, Any] = {
    "default": {},
    "rich": {"loot_deck": dict.fromkeys(("stink_bomb", "clinger", "bouncer", "med_kit", "chug_jug"), 8)},
}
app = typer.Typer()


@app.command()
def speed(rounds: int = 300, steps: int = 5) -> None:
    """Steps of random play in a batch of 1,024 on one thread, by CPU time, with the options in turn."""
    variants: dict[str, Any] = {"default": {}, "rulebook": {"preset": "rulebook"}}
    variants |= {name: {name: True} for name in ("act_before_dice", "secret_loot")}
    variants["both"] = variants["act_before_dice"] | variants["secret_loot"]
    batches = {name: stormenv.Batch(stormenv.load("royale", **each), threads=1) for name, each in variants.items()}
    seconds = [{name: _seconds(batch, steps) for name, batch in batches.items()} for _ in range(rounds + 1)][1:]
    for name, batch in batches.items():
        low, share, high = statistics.quantiles([each["default"] / each[name] for each in seconds])
        rate = steps * batch.size / statistics.median(each[name] for each in seconds)
        print(f"{name:16} {rate:10,.0f} steps/s, {share:.0%} of the default (quartiles {low:.0%}, {high:.0%})")


def _seconds(batch: stormenv.Batch, steps: int) -> float:
    agent, rows, spent = stormagents.load("random", batch.game), np.arange(batch.size), 0.0
    for _ in range(steps):
        actions, start = agent.act_batch(batch, rows), time.thread_time()
        batch.step(actions)
        spent += time.thread_time() - start
    return spent


@app.command()
def peeking(agent: str, games: int = 1000, players: int = 4, seed: int = 0) -> None:
    """One seat's share of wins when it sees every card, less its share with the same dice when it does not."""
    warnings.filterwarnings("ignore", ".*other options than it learnt")
    for deck, options in DECKS.items():
        game = stormenv.load("royale", num_players=players, secret_loot=True, **options)
        fair, cheat = stormagents.load(agent, game), stormagents.load(agent, game)
        if hasattr(cheat, "planner"):
            cheat.planner.search = cheat.planner.search.model_copy(update={"samples": 0})
        (without, hidden), (peeked, _) = (_play(game, fair, each, games, seed) for each in (None, cheat))
        gains = 100 * (peeked - without)
        low, high = stats.t.interval(0.95, games - 1, gains.mean(), stats.sem(gains))
        print(
            f"{deck} deck: {hidden:.0%} of decisions have a hidden card; "
            f"peeking gains {gains.mean():.2f} [{low:.2f}, {high:.2f}] points of win rate",
            flush=True,
        )


def _play(game: stormenv.Game, fair: Any, cheat: Any, games: int, seed: int) -> tuple[Array, float]:
    """Each game's share of a win for one seat, which `cheat` takes if given; and how often a card was hidden."""
    batch, seats = stormenv.Batch(game, games, seed, autoreset=False, threads=1), np.arange(games) % game.num_players
    out, hidden = np.zeros(games, bool), []
    while len(rows := np.flatnonzero((batch.to_move >= 0) & ~out)):
        held = batch.states[rows]["face_down"].sum(axis=2)
        hidden.append(held.sum(axis=1) > held[np.arange(len(rows)), batch.to_move[rows]])
        actions, peeks = np.empty(len(rows), np.int64), (batch.to_move[rows] == seats[rows]) & (cheat is not None)
        if peeks.any():
            actions[peeks] = cheat.decide(batch.states[rows[peeks]], batch.noise_keys(rows[peeks], cheat.key))
        if not peeks.all():
            actions[~peeks] = ask(fair, batch, rows[~peeks])
        out |= batch.step(actions, rows).terminated[np.arange(games), seats]
    return game.return_to_share(batch.states.returns()[np.arange(games), seats]), float(np.concatenate(hidden).mean())


if __name__ == "__main__":
    app()
