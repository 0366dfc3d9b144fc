"""Seeded random play on each face, for the tests that run over every game."""

import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import stormenv
from stormenv.envs.aec import AllSeatsEnv

EXAMPLES = Path(__file__).parents[1] / "examples"

SHORT_GAMES = {
    "royale": {"num_players": 4, "max_hp": 5},
    "chasers": {"num_players": 3},
    "riders": {"num_players": 3, "max_rounds": 4},
}
every_game = pytest.mark.parametrize("name", SHORT_GAMES)


def slow(*values):
    """One case of a parametrized test that `make test` leaves out."""
    return pytest.param(*values, marks=pytest.mark.slow)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(-1, 9) | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4) | st.integers(), inner, max_size=2),
    max_leaves=5,
)


def aec_env(name, seed=0, **options):
    env = AllSeatsEnv(name, **SHORT_GAMES[name] | options)
    env.reset(seed=seed)
    return env


def step_at_random(env, rng):
    """One step of a PettingZoo environment. Return what `last` told before it."""
    view, reward, terminated, truncated, _ = env.last()
    told = (env.agent_selection, view["observation"].tobytes(), reward, terminated, truncated)
    env.step(None if terminated or truncated else rng.choice(np.flatnonzero(view["action_mask"])))
    return told


def play_out(env, seed=0):
    rng = random.Random(seed)
    return [step_at_random(env, rng) for _ in env.agent_iter()]


def random_actions(masks, rng):
    return (rng.uniform(1, 2, masks.shape) * masks).argmax(axis=1)


def threaded_games():
    """Work for another process, which can import it from here."""
    batch = stormenv.Batch(stormenv.load("royale"), 2048, threads=2)
    batch.step(batch.masks.argmax(1))
    return batch.games.states.tobytes(), play_out(aec_env("royale"))


def start_python(program, cwd=None, **variables):
    """A new interpreter that can import these helpers. A variable that is None is unset."""
    path = os.pathsep.join(filter(None, (str(Path(__file__).parent), os.environ.get("PYTHONPATH"))))
    env = {
        key: str(value) for key, value in (os.environ | {"PYTHONPATH": path} | variables).items() if value is not None
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", program], cwd=cwd, env=env, text=True, **pipes)


def output_of(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return out.strip(), err


def run_python(program, cwd=None, **variables):
    return output_of(start_python(program, cwd, **variables))[0]
