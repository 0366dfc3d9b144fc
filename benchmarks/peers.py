"""Timers for other libraries' games, all with observations and masks. They need the `bench` extra."""

import random
import time
from collections.abc import Callable

import numpy as np

from stormenv.io import need

Timer = Callable[[float], float]
"""Given some seconds, it returns steps a second."""


def openspiel_timer(name: str) -> Timer:
    """Decisions of a Python loop, which also plays the dice."""
    game, rng = need("pyspiel", "bench").load_game(name), random.Random(0)

    def timer(seconds: float) -> float:
        decisions, start = 0, time.perf_counter()
        while time.perf_counter() - start < seconds:
            state = game.new_initial_state()
            while not state.is_terminal():
                if state.is_chance_node():
                    state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
                else:
                    state.observation_tensor()
                    state.legal_actions_mask()
                    state.apply_action(rng.choice(state.legal_actions()))
                    decisions += 1
        return decisions / (time.perf_counter() - start)

    return timer


def pgx_timer(name: str, size: int) -> Timer:
    """Its compiled step alone, with automatic resets, on the CPU."""
    jax, env = need("jax", "bench"), need("pgx", "bench").make(name)
    jax.config.update("jax_platforms", "cpu")
    step = jax.jit(jax.vmap(need("pgx.experimental", "bench").auto_reset(env.step, env.init)))
    state, rng = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.PRNGKey(0), size)), np.random.default_rng(0)

    def timer(seconds: float) -> float:
        nonlocal state
        spent, steps = 0.0, 0
        while spent < seconds:
            masks = np.asarray(state.legal_action_mask)
            actions = (rng.random(masks.shape, np.float32) + masks).argmax(axis=1)
            inputs = jax.block_until_ready(
                jax.device_put((actions, rng.integers(2**32, size=(size, 2), dtype=np.uint32)))
            )
            start = time.perf_counter()
            state = jax.block_until_ready(step(state, *inputs))
            spent += time.perf_counter() - start
            steps += size
        return steps / spent

    return timer
