import dataclasses

import numpy as np
import pytest

from stormagents.ppo import rollouts
from stormagents.ppo.rollouts import Rollout
from stormagents.search.successors import without_offers
from stormagents.training.advantages import seat_advantages
from stormagents.training.league import LEARNER
from stormenv import CHANCE
from tiny_runs import MODEL_FREE, TINY, opinionated, rollouts_of, trainer

MINI = {"game": "chasers", "rules": {"preset": "mini"}}


def advantages_of(seats, values, gamma=1.0, luck_weight=0.25, **given):
    """PPO's advantages for one row of a two-player game, at a lambda of 0.5.

    `values` are seat 0's, before each move and after the last, and seat 1 has their negatives. So it is with any
    `rewards`, `returns` and `afterstate_values`, which are given by step, as the flags are.
    """

    def flags(name):
        return np.isin(np.arange(len(seats)), given.get(name, ()))[:, None]

    def both(column, changes=()):
        column = np.array(column, float)
        column[list(changes)] = list(dict(changes).values())
        return column[:, None, None] * [1, -1]

    discounts = np.where(np.array([*seats[1:], 0])[:, None, None] == [0, 1], gamma, 1)
    rewards = both([0] * len(seats), given.get("rewards", {}))
    results = rewards + discounts * both(values[1:]) * ~flags("ended")[:, :, None]
    for step, value in given.get("afterstate_values", {}).items():
        results[step] = value, -value
    known = {name: flags(name) for name in ("ended", "throws_dice", "leaves_offer")}
    known |= {"seats": np.array(seats)[:, None], "values": both(values[:-1]), "discounts": discounts}
    known |= {"afterstate_values": results, "action_values": results}
    known |= {"returns": both([0] * len(seats), given.get("returns", {}))}
    rollout = Rollout(**dict.fromkeys(field.name for field in dataclasses.fields(Rollout)) | known)
    learner = trainer("ppo.gae_lambda=0.5", f"luck_weight={luck_weight}", "ppo.n_envs=1").learner
    return learner.advantages(rollout)[:, 0]


def test_advantages_match_a_worked_example_with_repeated_and_out_of_turn_decisions():
    # Seat 0 moves twice, seat 1 answers out of turn, seat 0 goes on, and seat 1's shot wins. A new game follows.
    found = advantages_of([0, 0, 1, 0, 1, 0], [0.1, 0.2, 0.3, 0.4, -0.5, 0.7, 0.9], rewards={4: -1}, ended=[4])
    shot = -1 + 0.5
    fourth = -0.5 - 0.4 + 0.5 * shot
    answer = 0.4 - 0.3 + 0.5 * fourth
    second = 0.3 - 0.2 + 0.5 * answer
    assert found == pytest.approx([0.2 - 0.1 + 0.5 * second, second, -answer, fourth, -shot, 0.9 - 0.7])


def test_a_seat_is_discounted_at_its_own_decisions_alone():
    found = advantages_of([0, 1, 1, 0], [0, 0, 0, 0, 0], gamma=0.9, rewards={3: 1}, ended=[3])
    assert found == pytest.approx([0.9 * 0.5**3, -0.9 * 0.5**2, -0.5, 1])


def test_the_steps_of_an_offer_get_the_whole_advantage_of_its_answer():
    found = advantages_of([0, 0, 1, 0], [0.1, 0.1, 0.1, 0.4, 0.6], leaves_offer=[0, 1])
    assert found == pytest.approx([0.4, 0.4, -0.4, 0.2])


@pytest.mark.parametrize("weight", [0, 0.25, 1])
def test_only_what_follows_the_dice_is_weighted_down(weight):
    # The second move throws dice from a position worth 0.5, and the game that follows is worth -0.7.
    dice = {"throws_dice": [1], "afterstate_values": {1: 0.5}, "returns": {1: -0.7}}
    found = advantages_of([0, 0, 0], [0.1, 0.2, -0.3, -0.9], luck_weight=weight, **dice)
    throw = 0.5 - 0.2 + weight * (-0.7 - 0.5)
    assert found == pytest.approx([0.1 + 0.5 * throw, throw, -0.6])


@pytest.mark.parametrize(
    "settings",
    [(), ("reward=training.hooks:a_point_a_move", "ppo.gamma=0.9", "max_cycles=12", "opponents={self: 1, random: 1}")],
)
def test_undecayed_returns_are_the_rest_of_the_game_and_then_the_critics_value(settings, monkeypatch):
    monkeypatch.setattr(rollouts, "STEP_LAMBDA", 1)
    run = opinionated("critic.td_lambda=1", "ppo.n_envs=4", "ppo.n_steps=64", *settings, config=MODEL_FREE)
    (rollout,), batch = rollouts_of(run), run.learner.games.seatings[0].batch
    last_values = run.learner.critic.values(without_offers(batch.states)[0])
    movers = np.vstack([rollout.seats, batch.to_move])
    assert rollout.ended.any() and not rollout.ended[-1].all() and last_values.std() > 0.01
    for start, game, seat in np.ndindex(rollout.returns.shape):
        total, discount = 0, 1
        for step in range(start, 64):
            total += discount * rollout.rewards[step, game, seat]
            discount *= run.config.ppo.gamma ** (rollout.ended[step, game] or movers[step + 1, game] == seat)
            if rollout.ended[step, game]:
                break
        rest = rollout.next_values[step, game] if rollout.ended[step, game] else last_values[game]
        assert rollout.returns[start, game, seat] == pytest.approx(total + discount * rest[seat], abs=1e-5)


def test_returns_decay_by_td_lambda_at_the_dice():
    (rollout,) = rollouts_of(opinionated("critic.td_lambda=0.25", "ppo.n_steps=32", config=MODEL_FREE | MINI))
    throws = (rollout.throws_dice & ~rollout.ended)[:-1]
    mixed = rollout.rewards[:-1] + 0.75 * rollout.values[1:] + 0.25 * rollout.returns[1:]
    assert throws.any() and rollout.returns[:-1][throws] == pytest.approx(mixed[throws])


@pytest.mark.parametrize("config", [TINY, TINY | MINI], ids=["rivals", "team"])
def test_every_seat_of_real_games_is_paid_its_scaled_return_once_and_is_then_worth_nothing(config):
    run = opinionated("ppo.n_steps=64", "reward_scale=0.5", config=config)
    (rollout,), seating = rollouts_of(run), run.learner.games.seatings[0]
    assert run.step == 32 * 64 and rollout.rewards[rollout.ended].any(axis=1).sum() > 16
    assert not rollout.next_values[rollout.ended].any()
    so_far = rollout.states.returns().reshape(rollout.rewards.shape)
    finished, paid = rollout.states.finished().reshape(so_far.shape), np.zeros(so_far.shape[1:])
    assert not rollout.values[finished].any() and not rollout.rewards[finished].any()
    for step, ended in enumerate(rollout.ended):
        assert paid == pytest.approx(0.5 * so_far[step])
        paid += rollout.rewards[step]
        assert (
            np.ptp(paid[ended], axis=1) if seating.batch.game.cooperative else paid[ended].sum(axis=1)
        ) == pytest.approx(0)
        paid[ended] = 0
    assert paid == pytest.approx(0.5 * seating.batch.states.returns())


@pytest.mark.parametrize("gamma", [1, 0.9])
def test_shaping_takes_its_first_potential_from_a_seats_return_and_changes_nothing_else(gamma, monkeypatch):
    monkeypatch.setattr(rollouts, "STEP_LAMBDA", 1)
    settings = "critic.td_lambda=1", f"ppo.gamma={gamma}", "ppo.n_steps=64", "reward_scale=2"
    (plain,), (shaped,) = (rollouts_of(opinionated(*settings, f"shaping={w}", config=MODEL_FREE)) for w in (0, 0.5))
    ends = np.flip(np.flip(plain.ended, 0).cumsum(axis=0) > 0, 0)
    potentials = plain.states.potentials(plain.states.to_move).reshape(ends.shape)
    assert np.array_equal(plain.actions, shaped.actions) and potentials[ends].any()
    assert shaped.own(shaped.returns)[ends] == pytest.approx((plain.own(plain.returns) - potentials)[ends], abs=1e-5)


@pytest.mark.parametrize(
    "settings", [("max_cycles=2", "rules.max_hp=15"), ("opponents={greedy: 1}",)], ids=["truncated", "learner is out"]
)
def test_a_game_that_is_left_unfinished_is_valued_where_it_was_left(settings):
    run = opinionated("ppo.n_steps=1", "ppo.n_envs=64", *settings, config=MODEL_FREE)
    for _ in range(100):
        (rollout,), (rows, left) = rollouts_of(run), run.learner.games.seatings[0].left
        if (left.to_move >= 0).any():
            break
    values = rollout.next_values[0, rows]
    assert np.flatnonzero(rollout.ended[0]).tolist() == rows.tolist() and (left.to_move >= 0).any()
    assert np.array_equal(values == 0, left.finished())
    assert values == pytest.approx(run.learner.critic.values(without_offers(left)[0]))
    assert rollout.returns[0, rows] == pytest.approx(rollout.rewards[0, rows] + values)


def test_an_afterstate_is_valued_before_its_dice():
    run = opinionated("ppo.n_steps=16", "rules.max_hp=15", config=MODEL_FREE)
    (rollout,) = rollouts_of(run)
    reached = rollout.states.after(rollout.actions.ravel())
    throws = rollout.throws_dice
    assert np.array_equal(throws.ravel(), reached.to_move == CHANCE) and 0 < throws.mean() < 1
    assert rollout.afterstate_values[throws] == pytest.approx(run.learner.critic.values(reached[throws.ravel()]))
    assert rollout.afterstate_values[~throws] == pytest.approx(rollout.next_values[~throws])


@pytest.mark.parametrize("setting", ["policy.memory=4", "algorithm=stormagents:PPO"])
def test_a_round_in_which_only_opponents_move_is_no_step(setting):
    run, counts = trainer(setting, "ppo.n_envs=1", "ppo.n_steps=2", "opponents={random: 1}"), []
    for _ in range(12):
        counts.append(int(rollouts_of(run)[0].is_learner.sum()))
    assert 0 in counts and run.step == sum(counts) > 0
    assert all(weight.isfinite().all() for weight in run.learner.network.parameters())


def test_the_learner_takes_every_seat_equally_often():
    tables = trainer("opponents={random: 1}", "ppo.n_envs=6").learner.games.seatings[0]
    seats = []
    for lap in range(3):
        tables.deal(tables.rows, tables.rows + 6 * lap)
        seats.append(np.nonzero(tables.players == LEARNER)[1])
    assert (np.sort(seats, axis=0) == np.arange(3)[:, None]).all()


def test_the_rollout_curves_count_whole_games_from_their_first_point():
    run, points = trainer(), []
    while len(points) < 3:
        if "rollout/mean_return" in (curves := run.advance()):
            points.append(curves["rollout/mean_return"])
            assert 1 <= curves["rollout/decisions_a_game"] * 3 <= run.step / 32
    assert points == [0, 0, 0]


def test_the_public_calculation_follows_each_seat_across_the_games_of_a_row():
    # Seat 0 is paid on seat 1's move, and then loses on it. The row's next game is unfinished.
    seats, values = np.array([[0, 1, 0, 1, 0, -1, 0]]).T, np.array([[0.1, -0.3, 0.4, 0.5, 0.2, 9, 0.6]]).T
    rewards, ended = np.zeros((7, 1, 2)), np.zeros((7, 1, 2), bool)
    rewards[1, 0, 0], rewards[3, 0], ended[3] = 0.25, (-1, 1), True
    first_game = [0.25 + 0.9 * 0.4 - 0.1 + 0.45 * -1.4, 0.9 * 0.5 + 0.3 + 0.45 * 0.5, -1.4, 0.5]
    advantages, known = seat_advantages(seats, values, rewards, ended, 0.9, 0.5)
    assert advantages[:, 0] == pytest.approx([*first_game, 0.9 * 0.6 - 0.2, 0, 0])
    assert known[:, 0].tolist() == [True] * 5 + [False] * 2
    advantages, known = seat_advantages(seats, values, rewards, ended, 0.9, 0.5, last_values=[[1, 7]])
    assert advantages[:, 0] == pytest.approx([*first_game, 0.9 * 0.6 - 0.2 + 0.45 * 0.3, 0, 0.3]) and known[6]
    with pytest.raises(ValueError, match="steps, games, players"):
        seat_advantages(seats, values, rewards[:, :, 0], ended)
