import runpy

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

import stormagents
import stormenv
from driving import EXAMPLES, random_actions
from stormagents import SeatVecEnv


def test_finished_games_are_told_as_stable_baselines_expects():
    env, rng, returns = (
        SeatVecEnv("royale", 16, num_players=2, max_hp=3, opponents="greedy"),
        np.random.default_rng(0),
        [],
    )
    env.seed(0)
    env.reset()
    while len(returns) < 50:
        views, rewards, dones, infos = env.step(random_actions(env.action_masks(), rng))
        assert not rewards[~dones].any() and env.action_masks().any(axis=1).all()
        for row in np.flatnonzero(dones):
            assert (infos[row]["terminal_observation"] != views[row]).any() and not infos[row]["TimeLimit.truncated"]
            returns.append(infos[row]["episode"]["r"])
    assert set(returns) == {-1, 1} and np.mean(returns) < 0


def test_a_zip_needs_trust_and_its_own_game_and_then_plays_legal_moves(tmp_path):
    MaskablePPO("MlpPolicy", SeatVecEnv("royale", 2), n_steps=32).save(path := tmp_path / "model.zip")
    with pytest.raises(ValueError, match="--trust"):
        stormagents.load(path, stormenv.load("royale"))
    with pytest.raises(ValueError, match="trained on royale-v0"):
        stormagents.load(path, stormenv.load("chasers"), trust=True)
    assert stormagents.evaluate(path, "royale", ["random"], 8, trust=True)["results"][0]["games"] == 8


@pytest.mark.slow
def test_stock_maskable_ppo_learns_in_the_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / "sb3_maskable_ppo.py"))
    result = stormagents.evaluate("royale_sb3.zip", stormenv.load("royale", num_players=2), ["random"], 600, trust=True)
    assert result["results"][0]["win_rate"] > 0.65


def test_a_monitor_records_each_game_s_own_seat_and_a_recorder_finds_the_frame_rate():
    env = VecMonitor(SeatVecEnv("chasers", 4, threads=1), info_keywords=("seat", "illegal_action"))
    env.reset()
    recorded, expected = [], []
    while len(recorded) < 12:
        seats = np.array(env.get_attr("seat"))
        _, _, dones, infos = env.step(env.action_masks().argmax(1))
        recorded += [info["episode"]["seat"] for info in infos if "episode" in info]
        expected += seats[dones].tolist()
    assert recorded == expected and env.get_attr("metadata")[0]["render_fps"] == 4
