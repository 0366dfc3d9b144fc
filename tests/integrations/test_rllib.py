"""RLlib's wrapper alone: Ray is never started. RLlib pins an older Gymnasium, so `make test-rllib` has its own venv."""

import random

import pytest

from driving import aec_env, every_game

ray = pytest.importorskip("ray", reason="`make test-rllib` runs this")
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv  # noqa: E402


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
