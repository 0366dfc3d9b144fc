"""RLlib's parts, with Ray never started. RLlib pins an older Gymnasium, so `make test-rllib` has its own venv."""

import importlib
import os
import random
import socket

import pytest

from driving import EXAMPLES, aec_env, every_game

os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"

ray = pytest.importorskip("ray", reason="`make test-rllib` runs this")
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner  # noqa: E402
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv  # noqa: E402


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*arguments, **keywords):
        pytest.fail("this must neither start Ray nor use the network")

    monkeypatch.setattr(ray, "init", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@every_game
@pytest.mark.parametrize("seed", range(5))
def test_whole_games_pay_the_right_returns(name, seed):
    inner, rng = aec_env(name), random.Random(seed)
    env, paid = PettingZooEnv(inner), dict.fromkeys(inner.possible_agents, 0.0)
    views, ended = env.reset(seed=seed)[0], {"__all__": False}
    while not ended["__all__"]:
        mover = inner.agent_selection
        views, rewards, ended, _, _ = env.step({mover: rng.choice(views[mover]["action_mask"].nonzero()[0])})
        for agent, reward in rewards.items():
            paid[agent] += reward
    assert list(paid.values()) == pytest.approx(inner.game_state.returns())
    assert inner.game_state.to_move < 0 and not ray.is_initialized()


def test_the_example_s_env_runner_plays_whole_games_and_its_learner_learns_from_them(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    config = importlib.import_module("rllib_ppo").config
    config = config.environment(env_config={"max_hp": 4}).env_runners(num_env_runners=0)
    runner = MultiAgentEnvRunner(config)
    episodes = runner.sample(num_episodes=4)
    assert all(episode.is_terminated and episode.get_return() == pytest.approx(0, abs=1e-6) for episode in episodes)
    assert all(any(own.get_return() for own in episode.agent_episodes.values()) for episode in episodes)

    learner = config.build_learner(spaces=runner.get_spaces())
    before = [weights.detach().clone() for weights in learner.module["shared"].parameters()]
    learner.update(episodes=episodes, timesteps={"num_env_steps_sampled_lifetime": 1})
    after = list(learner.module["shared"].parameters())
    assert all(new.isfinite().all() for new in after) and not ray.is_initialized()
    assert any((old != new).any() for old, new in zip(before, after, strict=True))
