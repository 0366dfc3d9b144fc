"""After any history of calls, a seeded reset plays exactly as a new environment does."""

import contextlib
import functools

import gymnasium
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import stormenv
from driving import random_actions
from stormagents import SeatVecEnv

OPTIONS = {"num_players": 4, "max_hp": 4, "max_cycles": 25}


class PettingZoo:
    def __init__(self, **keywords):
        self.env = stormenv.royale_v0.env(**OPTIONS, **keywords)

    def reset(self, seed, options=None):
        self.env.reset(seed, options)

    def step(self, rng, spoil=0):
        if not self.env.agents:
            self.env.reset()
        view, *told = self.env.last()
        self.env.infos[self.env.agent_selection]["visits"] = told[3].get("visits", 0) + 1
        self.env.step(None if told[1] or told[2] else random_actions(view["action_mask"][None], rng)[0] + spoil)
        return view["observation"].tobytes(), told, self.env.agents, self.env.rewards


class Gymnasium:
    def __init__(self):
        self.env = gymnasium.make("stormenv/royale-v0", max_episode_steps=12, **OPTIONS)

    def reset(self, seed, options=None):
        self.env.reset(seed=seed, options=options)

    def step(self, rng, spoil=0):
        view, *told, info = self.env.step(random_actions(self.env.unwrapped.action_masks()[None], rng)[0] + spoil)
        if told[1] or told[2]:
            self.env.reset()
        return view.tobytes(), told, info["seat"]


class Vector(Gymnasium):
    def __init__(self, **keywords):
        self.env = gymnasium.make_vec("stormenv/royale-v0", 3, **OPTIONS, **keywords)

    def step(self, rng, spoil=0):
        *told, _ = self.env.step(random_actions(self.env.action_masks(), rng) + spoil)
        return [each.tobytes() for each in told], self.env.get_attr("seat")


class StableBaselines:
    def __init__(self):
        self.env = SeatVecEnv("royale", 3, **OPTIONS)

    def reset(self, seed, options=None):
        self.env.seed(seed) if seed is not None else None
        self.env.set_options(options)
        self.env.reset()

    def step(self, rng, spoil=0):
        *told, infos = self.env.step(random_actions(self.env.action_masks(), rng) + spoil)
        return [each.tobytes() for each in told], [info.get("episode") for info in infos]


class Batch:
    def __init__(self):
        self.batch = stormenv.Batch(stormenv.load("royale", num_players=4, max_hp=4), 3, max_cycles=25)

    def reset(self, seed, options=None):
        self.batch.reseed(seed or 0)
        self.batch.deal(range(3), range(3), (options or {}).get("state"))

    def step(self, rng, spoil=0):
        told = self.batch.step(random_actions(self.batch.masks, rng) + spoil)
        return [each.tobytes() for each in (*told, self.batch.observations)]


FACES = {
    "pettingzoo": PettingZoo,
    "keep_eliminated": functools.partial(PettingZoo, keep_eliminated=True),
    "gymnasium": Gymnasium,
    "vector": Vector,
    "same_step": functools.partial(Vector, autoreset_mode="SameStep", on_illegal="random"),
    "stable_baselines": StableBaselines,
    "batch": Batch,
}
CALLS = st.integers(1, 60) | st.sampled_from(["illegal", "reset", "reset to a position"])


@pytest.mark.parametrize("face", FACES)
@settings(max_examples=4, deadline=None, derandomize=True)
@given(history=st.lists(CALLS, max_size=4), seed=st.integers(0, 99), from_a_position=st.booleans())
@example(history=[45, "reset", 30, "reset", 35], seed=0, from_a_position=True)
def test_a_seeded_reset_leaves_nothing_of_the_past(face, history, seed, from_a_position):
    used, new, rng = FACES[face](), FACES[face](), np.random.default_rng(seed)
    position = {"state": stormenv.load("royale", num_players=4, max_hp=4).new_state()}
    used.reset(seed + 1)
    for call in history:
        if call == "illegal":
            with contextlib.suppress(stormenv.IllegalAction):
                used.step(rng, spoil=10_000)
        elif isinstance(call, str):
            used.reset(None, None if call == "reset" else position)
        else:
            for _ in range(call):
                used.step(rng)

    def play(each):
        each.reset(seed, position if from_a_position else None)
        choices = np.random.default_rng(0)
        return [each.step(choices) for _ in range(30)]

    assert play(used) == play(new)


def test_an_elimination_does_not_outlive_its_game():
    face, rng = PettingZoo(), np.random.default_rng(0)
    for seed in range(20):
        face.reset(seed)
        while len(face.env.agents) == 4:
            face.step(rng)
            returns = face.env.game_state.returns()
            assert all(returns[int(agent[-1])] for agent, is_out in face.env.terminations.items() if is_out)
        if not any(face.env.terminations.values()):
            face.step(rng)  # a move after the elimination


@pytest.mark.parametrize("face", list(FACES)[:-1])
@pytest.mark.parametrize("key", ["max_hp", "observation"])
def test_a_reset_refuses_to_change_the_game(face, key):
    with pytest.raises(ValueError, match=f"cannot change {key}:"):
        FACES[face]().reset(0, {key: 5, "another library's key": 1})
