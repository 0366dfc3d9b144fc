"""`algorithm: sb3`."""

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

import stormagents
import stormenv
from stormagents.api.export import export
from stormagents.training.league import LEARNER
from stormenv.io import InputError
from tiny_runs import TINY, resumes_exactly, trainer, weights

KEYWORDS = {"n_envs": 32, "n_steps": 8, "batch_size": 128, "n_epochs": 1, "gamma": 1}
SB3 = {key: TINY[key] for key in ("game", "rules", "checkpoint_every", "threads", "evaluation")}
SB3 |= {"algorithm": "sb3", "sb3": KEYWORDS, "total_steps": 256}
MINI = SB3 | {"game": "chasers", "rules": {"preset": "mini"}, "evaluation": {"games": 2}}
GAME = stormenv.load("chasers", preset="mini")


def test_the_model_is_the_librarys_own_and_takes_the_keywords():
    run = trainer("sb3.learning_rate={start: 0.01, end: 0}", "sb3.ent_coef=0.03", "total_steps=512", config=MINI)
    rates, model = [run.advance()["train/learning_rate"] for _ in range(2)], run.learner.model
    assert type(model) is MaskablePPO and type(model.policy) is MaskableActorCriticPolicy
    assert rates == [0.01, 0.005] and (model.ent_coef, model.gamma, model._n_updates, run.step) == (0.03, 1, 2, 512)


def test_it_learns(tmp_path):
    keys = {"total_steps": 12_000, "checkpoint_every": 1e6, "evaluation": {"games": 300}}
    keys["sb3"] = KEYWORDS | {"n_envs": 128, "batch_size": 256, "n_epochs": 4, "learning_rate": 3e-3}
    curves = stormagents.train(MINI | keys, tmp_path, quiet=True).curves()
    assert max(curves["eval/return_vs_self"].values()) > 6  # random play scores 3.1


@pytest.mark.parametrize("policy", [{}, pytest.param({"kind": "blocks", "hidden": [8]}, marks=pytest.mark.slow)])
def test_a_league_of_mixed_tables_resumes_exactly(policy, tmp_path):
    league = {"opponents": {"self": 1, "past": 2, "random": 1}, "league": {"snapshot_every": 256, "size": 2}}
    run = resumes_exactly(SB3 | league | {"players": [2, 3], "shaping": 1, "policy": policy}, tmp_path)
    assert run.curves()["league/snapshots"][1024] == 2


@pytest.mark.parametrize("config", [MINI, SB3], ids=["team", "rivals"])
def test_a_seats_rewards_add_up_to_its_scaled_return_less_its_first_potential(config):
    run = trainer("shaping=0.5", "reward_scale=0.25", config=config)
    run.advance()
    env, (seating,) = run.learner.model.env, run.learner.games.seatings
    owed, ended = -0.5 * seating.batch.states[:].potentials(seating.batch.to_move), 0
    paid = np.zeros(32)
    for _ in range(40):
        assert (seating.players == LEARNER).sum(axis=1).tolist() == [1] * 32
        seating.totals[:] = 0
        _, rewards, dones, _ = env.step(env.action_masks().argmax(axis=1))
        paid += rewards
        if seating.totals[0] == dones.sum():  # no further game ended before the learner's first decision
            assert paid[dones].sum() == pytest.approx(0.25 * (seating.totals[1] + owed[dones].sum()), abs=1e-4)
            ended += dones.sum()
        paid[dones], owed[dones] = 0, -0.5 * seating.batch.states[:].potentials(seating.batch.to_move)[dones]
    assert ended > 10


def test_a_truncated_game_hands_the_library_its_last_view():
    run = trainer("max_cycles=6", config=SB3)
    run.advance()
    env = run.learner.model.env
    infos = [info for _ in range(6) for info in env.step(env.action_masks().argmax(axis=1))[3] if info]
    assert infos and all(info["TimeLimit.truncated"] and info["terminal_observation"].any() for info in infos)


def test_its_checkpoint_plays_as_the_model_does_and_exports_as_a_stock_zip(tmp_path):
    run, batch = trainer("sb3.learning_rate=0.02", config=MINI), stormenv.Batch(GAME, 1)
    run.advance()
    run.learner.write_checkpoint(path := tmp_path / "agent.safetensors", 256)
    export(str(path), GAME, None, tmp_path / "agent.zip")
    expected = stormagents.load(path, GAME).probabilities(batch.state(0))
    for model in (run.learner.model, MaskablePPO.load(tmp_path / "agent.zip")):
        policy = model.policy.get_distribution(torch.tensor(batch.observations), batch.masks.copy())
        assert type(model.policy) is MaskableActorCriticPolicy
        assert policy.distribution.probs.detach().numpy()[0] == pytest.approx(expected, abs=1e-5)


def test_it_starts_from_a_checkpoint(tmp_path):
    first = stormagents.train(MINI | {"seed": 1}, tmp_path / "first", quiet=True) / "final.safetensors"
    second = stormagents.train(
        MINI, tmp_path / "second", settings=[f"init_from={first}", "sb3.learning_rate=0"], quiet=True
    )
    assert weights(second / "final.safetensors") == weights(first)


def test_divergence_is_reported_as_such():
    run = trainer(config=MINI)
    run.learner.network.value_net.weight.data.fill_(torch.nan)
    with pytest.raises(FloatingPointError):
        run.advance()


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("policy.memory=8", "sb3 does not train a policy with memory"),
        ("policy.kind=training.hooks:Decayed", "no place for `extra_losses`"),
        ("sb3.batch_size=255", "a last minibatch of one"),
        ("sb3.policy_kwargs={net_arch: [8]}", "did you mean 'policy.hidden'"),
        ("imitation.weight=1", "a key of `algorithm: ppo`"),
        ("sb3={n_envs: 65536, n_steps: 65536}", "over the limit"),
    ],
)
def test_what_it_cannot_do_is_refused(setting, told):
    with pytest.raises(InputError, match=told):
        trainer(setting, config=MINI)


def test_torchrun_is_refused(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(InputError, match="without torchrun"):
        trainer(config=MINI)
