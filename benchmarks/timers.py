"""The timers of `release.py`, on whichever stormenv this process imports.

Each line of its input is some seconds, a timer and its arguments. It answers with a line: how many a second.
"""

import contextlib
import functools
import importlib.util
import itertools
import sys
from collections.abc import Callable
from functools import partial

import pettingzoo

import stormagents
from environments import aec_speed, batch_speed, calls_a_second, connect_four, under_way

Timer = Callable[[float], float]

LEAGUE = ["opponents={self: 0.5, past: 0.3, heuristic: 0.2}", "league.snapshot_every=40000", "total_steps=1e9"]
WARM_UP = 8
"""Rollouts, which leave the opening moves behind and put snapshots in the pool."""


def aec(game: str) -> Timer:
    return partial(aec_speed, pettingzoo.make("aec", f"stormenv/{game}-v0"))


def batch(game: str) -> Timer:
    return partial(batch_speed, under_way(game, 1024))


def peer(name: str) -> Timer:
    if name == "pettingzoo":
        return partial(aec_speed, connect_four())
    from peers import pgx_timer

    return pgx_timer("connect_four", 1024)


def act(spec: str) -> Timer:
    games = under_way("royale", 256)
    agent, positions = stormagents.load(spec, games.game), itertools.cycle([*map(games.state, range(games.size))])
    return partial(calls_a_second, lambda: agent.act(next(positions)))


def league() -> Timer:
    """With the default threads, and without a run's files and evaluations."""
    from stormagents.cluster import Cluster

    is_first = importlib.util.find_spec("stormagents.api") is None
    places = ("configuring", "ppo.trainer") if is_first else ("api.configuring", "training.trainer")
    configuring, training = (importlib.import_module(f"stormagents.{place}") for place in places)
    trainer = training.Trainer(configuring.prepare(configuring.read_config({"game": "royale"}, LEAGUE)), Cluster())
    for _ in range(WARM_UP):
        trainer.advance()
    return lambda seconds: trainer.config.ppo.rollout * calls_a_second(trainer.advance, seconds)


@functools.cache
def timer(name: str, *arguments: str) -> Timer:
    return globals()[name](*arguments)


if __name__ == "__main__":
    for seconds, *words in map(str.split, sys.stdin):
        with contextlib.redirect_stdout(sys.stderr):
            speed = timer(*words)(float(seconds))
        print(speed, flush=True)
