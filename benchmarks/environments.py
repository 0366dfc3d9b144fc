"""Random play with observations and masks, beside PettingZoo's Connect Four in the same run.

python benchmarks/environments.py [GAME ...]
"""

import random
import statistics
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any

import numpy as np
import pettingzoo
import typer

import stormagents
import stormenv

ROUNDS = 15
"""Many short ones, so that a machine whose speed wanders treats every timer alike."""


def connect_four() -> Any:
    return pettingzoo.make("aec", "classic/connect_four_v3")


def aec_speed(env: Any, seconds: float) -> float:
    """Decisions a second of the whole `agent_iter`, `last`, `step` loop, with its seeded resets."""
    rng, decisions, seed, start = random.Random(0), 0, 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        env.reset(seed=(seed := seed + 1))
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(rng.choice(observation["action_mask"].nonzero()[0].tolist()))
                decisions += 1
    return decisions / (time.perf_counter() - start)


def under_way(name: str, size: int, threads: int | None = None, **options: Any) -> stormenv.Batch:
    """A batch that has left the opening moves behind."""
    batch = stormenv.Batch(stormenv.load(name, **options), size, threads=threads)
    agent = stormagents.load("random", batch.game)
    for _ in range(50):
        batch.step(agent.act_batch(batch, np.arange(size)))
    return batch


def batch_speed(batch: stormenv.Batch, seconds: float) -> float:
    """Decisions a second of `step` alone, with its observations."""
    assert batch.observations.any()  # a batch writes them once they have been read
    agent, rows, spent, steps = stormagents.load("random", batch.game), np.arange(batch.size), 0.0, 0
    while spent < seconds:
        actions = agent.act_batch(batch, rows)
        start = time.perf_counter()
        batch.step(actions)
        spent += time.perf_counter() - start
        steps += batch.size
    return steps / spent


def calls_a_second(work: Callable[[], object], seconds: float) -> float:
    calls, start = 0, time.perf_counter()
    while time.perf_counter() - start < seconds:
        work()
        calls += 1
    return calls / (time.perf_counter() - start)


def medians(timers: Mapping[str, Callable[[float], float]], seconds: float) -> dict[str, float]:
    """Each timer's median over interleaved rounds, after one that warms it up."""
    rounds = [{name: timer(seconds / ROUNDS) for name, timer in timers.items()} for _ in range(ROUNDS + 1)]
    return {name: statistics.median(each[name] for each in rounds[1:]) for name in timers}


def main(games: Annotated[list[str] | None, typer.Argument()] = None, seconds: float = 2.0) -> None:
    peer = "connect_four_v3, AEC"
    timers = {peer: partial(aec_speed, connect_four())}
    for name in games or ("royale", "chasers", "riders"):
        game = stormenv.load(name)
        timers[f"{name}, AEC"] = partial(aec_speed, pettingzoo.make("aec", f"stormenv/{game.id}"))
        timers[f"{name}, batch of 1,024"] = partial(batch_speed, under_way(name, 1024))
    speeds = medians(timers, seconds)
    for name, speed in speeds.items():
        print(f"{name:28} {speed:12,.0f} steps/s {speed / speeds[peer]:8.1f}x")


if __name__ == "__main__":
    typer.run(main)
