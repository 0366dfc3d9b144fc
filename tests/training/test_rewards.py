import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.training.rewards import by_place
from stormenv.io import InputError
from tiny_runs import LEAGUE, TINY, progress, rollouts_of, trainer, weights


def test_place_pays_each_seat_once_by_the_order_of_going_out():
    batch = stormenv.Batch(stormenv.load("royale", num_players=4, max_hp=4), 64, autoreset=False)
    agent, paid, out_at = stormagents.load("random", batch.game), np.zeros((64, 4)), np.zeros((64, 4))
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        before, result = batch.states[rows], batch.step(agent.act_batch(batch, rows), rows)
        paid[rows] += by_place(before, batch.states[rows], result.rewards[rows])
        out_at += ~result.terminated
    order = np.argsort(out_at + batch.states.returns() / 10, axis=1)
    apart = np.array([len(set(row)) == 4 for row in (out_at + batch.states.returns() / 10).tolist()])
    assert 0 < apart.sum() < 64 and paid.sum(axis=1) == pytest.approx(0, abs=1e-6)
    assert np.allclose(np.take_along_axis(paid, order, 1)[apart], [-1, -1 / 3, 1 / 3, 1])


def test_place_lands_on_the_move_that_ends_a_seats_game():
    (rollout,) = rollouts_of(trainer("reward=place", "ppo.n_steps=64"))
    finished = rollout.states.finished().reshape(rollout.rewards.shape)
    goes_out, rewards = (finished[1:] | rollout.ended[:-1, :, None]) & ~finished[:-1], rollout.rewards[:-1]
    assert {-1, 0, 1} <= set(rewards[goes_out].tolist()) <= {-1, -0.5, 0, 0.5, 1} and not rewards[~goes_out].any()


def test_a_function_that_passes_on_the_games_rewards_changes_no_weight():
    runs = [trainer(f"reward={name}", config=LEAGUE) for name in ("game", "training.hooks:same")]
    for run in runs * 6:
        run.advance()
    assert all((weight == runs[1].learner.weights()[name]).all() for name, weight in runs[0].learner.weights().items())


def test_what_an_action_earns_lands_on_it_and_is_not_taken_for_luck():
    run = trainer("reward=training.hooks:a_point_a_move", "rules.max_hp=15")
    run.learner.critic.network.head.weight.zero_()
    (rollout,) = rollouts_of(run)
    assert rollout.throws_dice.any() and (rollout.rewards.sum(axis=2) == 1).all()
    assert (rollout.own(rollout.rewards) == 1).all() and (rollout.own(rollout.afterstate_values) == 1).all()


@pytest.mark.slow
def test_the_critic_of_other_rewards_learns_their_discounted_sum():
    run = trainer(
        "reward=training.hooks:a_point_a_move",
        "ppo.gamma=0.5",
        "rules.max_hp=60",
        "critic.reuse=4",
        "critic.learning_rate=0.02",
    )
    for _ in range(25):
        (rollout,) = rollouts_of(run)
    assert not run.config.successors and rollout.own(rollout.values).mean() == pytest.approx(2, abs=0.25)


def test_a_run_on_other_rewards_resumes_exactly_and_its_agent_says_so(tmp_path):
    config = TINY | {"reward": "training.hooks:a_point_a_move", "total_steps": 1536, "luck_weight": 0.5}
    whole = stormagents.train(config, tmp_path / "whole", quiet=True)
    parts = stormagents.train(config | {"total_steps": 768}, tmp_path / "parts", quiet=True)
    stormagents.resume(parts, settings=["total_steps=1536"], quiet=True)
    assert weights(parts / "final.safetensors") == weights(whole / "final.safetensors")
    last = [row for row in progress(parts) if row["rollout/mean_return"]][-1]
    assert last["rollout/mean_reward"] == last["rollout/decisions_a_game"] and float(last["rollout/mean_return"]) == 0
    game = stormenv.load("royale", **TINY["rules"])
    assert stormagents.load(whole, game).about()["trained_reward"] == config["reward"]
    with pytest.raises(InputError, match="reward cannot change on resume"):
        stormagents.resume(parts, settings=["reward=place"])


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("one_column", r"gave shape \(32,\), and must give an array of shape \(32, 3\)"),
        ("nan", "gave nan"),
        ("forgetful", "gave nothing"),
        ("misspelt", "raised InputError: royale-v0 has no field 'hpp'"),
    ],
)
def test_a_faulty_function_is_named(name, told):
    with pytest.raises(InputError, match=f"the reward function training.hooks:{name} {told}"):
        trainer(f"reward=training.hooks:{name}").advance()


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ({"game": "chasers", "reward": "place"}, "reward: the seats of chasers-v0 are one team"),
        ({"game": "royale", "reward": "plaice"}, "did you mean 'place'"),
        ({"game": "royale", "reward": "training.hooks:absent"}, "reward: training.hooks has no 'absent'"),
        ({"game": "royale", "reward": "place", "algorithm": "td"}, "reward: td learns chances of winning"),
    ],
)
def test_a_reward_that_cannot_be_paid_is_refused(config, told):
    with pytest.raises(InputError, match=told):
        trainer(config=config)
