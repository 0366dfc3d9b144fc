import numpy as np
import pytest
import torch

from stormagents.nets.networks import Choices
from stormagents.ppo.buffer import NO_ACTION
from stormagents.training.advantages import CLOSED, OPEN, seat_advantages
from stormagents.training.league import LEARNER
from stormenv.core.stepping import StepResult
from tiny_runs import trainer


class Script:
    """One two-player game whose order of decisions and values are dictated."""

    def __init__(self):
        self.rollouts = trainer("rules={num_players: 2}", "ppo.n_envs=1").learner.rollouts
        self.decisions, self.seating = self.rollouts.decisions, self.rollouts.games.seatings[0]

    def decide(self, *turns):
        for seat, value in turns:
            self.decisions.values[self.rollouts.extend(self.seating, np.array([0]), np.array([seat])), 0] = value

    def end(self, *returns):
        flags = np.ones((1, 2), bool)
        self.rollouts.settle(self.seating, StepResult(np.array([returns], np.float32), flags, ~flags, flags[0]))

    def advantages(self, gamma):
        return self.decisions.advantages(gamma, 0.5)[self.decisions.finished(), 0]


def test_advantages_match_a_worked_example_with_repeated_and_out_of_turn_decisions():
    # Seat 0 opens an offer and sends it, seat 1 answers out of turn, seat 0 goes on, and seat 1's shot wins.
    script = Script()
    script.decide((0, 0.1), (0, 0.2), (1, -0.3), (0, 0.4), (1, 0.5))
    script.end(-1, 1)
    last_of_0 = -1 - 0.4
    second_of_0 = 0.9 * 0.4 - 0.2 + 0.9 * 0.5 * last_of_0
    first_of_0 = 0.9 * 0.2 - 0.1 + 0.9 * 0.5 * second_of_0
    last_of_1 = 1 - 0.5
    first_of_1 = 0.9 * 0.5 + 0.3 + 0.9 * 0.5 * last_of_1
    assert script.advantages(0.9) == pytest.approx([first_of_0, second_of_0, first_of_1, last_of_0, last_of_1])


def test_a_decision_left_open_by_one_rollout_gets_its_loss_in_the_next():
    script = Script()
    script.decide((0, 0.1), (1, -0.3), (0, 0.4))
    assert script.advantages(1) == pytest.approx([0.4 - 0.1])
    script.rollouts.drop_finished()
    script.decide((1, 0.5))
    script.end(-1, 1)
    assert script.advantages(1) == pytest.approx([0.5 + 0.3 + 0.5 * 0.5, -1 - 0.4, 0.5])


def test_shaping_sums_to_minus_the_first_potential_over_a_game():
    script = Script()
    script.decide((0, 0), (0, 0), (0, 0))
    script.decisions.potentials[:3] = 0.25, 0.5, -0.75
    script.end(1, -1)
    assert script.decisions.advantages(1, 1)[:, 0] == pytest.approx([1 - 0.25, 1 - 0.5, 1 + 0.75])


def test_only_what_follows_the_dice_is_weighted_down():
    # An offer and its afterstate, an answer with no dice, a last action and its afterstate, dice, and a losing move.
    script = Script()
    script.decide((0, 0.1), (0, 0.2), (0, 0.4), (0, 0.5), (0, -0.3))
    script.end(-1, 1)
    decisions = script.decisions
    decisions.actions[[1, 3]], decisions.draws[4] = NO_ACTION, 2
    advantages = decisions.advantages(1, 0.5)
    luck = 0.25 * (-0.8 + 0.5 * -0.7)
    ending = 0.1 + 0.5 * luck
    assert decisions.policy_advantages(advantages, 1, 0.5, 0.25) == pytest.approx(
        [0.1 + 0.5 * (0.2 + 0.5 * ending), 0.2 + 0.5 * ending, ending, luck, -0.7]
    )
    assert decisions.policy_advantages(advantages, 1, 0.5, 1) == pytest.approx(advantages[:, 0])


def test_an_afterstate_is_the_deciders_view_of_where_its_action_led_and_counts_as_no_step():
    run = trainer("luck_weight=0.5", "ppo.n_envs=1", "ppo.n_steps=3")
    state = run.learner.games.seatings[0].batch.state(0)
    run.learner.rollouts.collect()
    decisions, seat = run.learner.rollouts.decisions, state.to_move
    state.apply(decisions.actions[0])
    assert (decisions.actions[: decisions.count] == NO_ACTION).tolist() == [False, True] * 3
    assert decisions.following[0] == 1 and np.array_equal(decisions.observations[1], state.observation(seat))


def test_a_truncated_seat_bootstraps_from_its_own_last_view():
    run = trainer("max_cycles=2", "ppo.n_envs=1", "ppo.n_steps=6", "rules.max_hp=15", "precision=float32")
    run.learner.rollouts.collect()
    decisions, views = run.learner.rollouts.decisions, run.learner.games.seatings[0].batch.last_views[0]
    with torch.no_grad():
        values = run.learner.network(torch.from_numpy(views), Choices.of(np.zeros((1, 1), bool)))[1][:, 0]
    closed = decisions.following[:6] == CLOSED
    assert closed.sum() == 3 and not decisions.rewards.any() and len(set(values.tolist())) == 3
    assert sorted(decisions.final[:6][closed, 0]) == pytest.approx(sorted(values.tolist()), abs=1e-6)


def test_every_finished_seat_of_real_games_has_its_return_on_its_last_decision():
    run = trainer("ppo.n_steps=64")
    run.learner.rollouts.collect()
    decisions = run.learner.rollouts.decisions
    following, rewards = decisions.following[: decisions.count], decisions.rewards[: decisions.count]
    assert decisions.count == 32 * 64 and {-0.5, 1.0} <= set(rewards.tolist())
    seating = run.learner.games.seatings[0]
    assert (following == CLOSED).sum() == seating.totals[0] + seating.finished.sum()
    assert rewards.sum() == seating.totals[1] + seating.returns.sum()
    assert not rewards[following != CLOSED].any()
    assert (following == OPEN).sum() <= 32 * 3


def test_the_learner_takes_every_seat_equally_often():
    tables = trainer("opponents={random: 1}", "ppo.n_envs=6").learner.games.seatings[0]
    seats = []
    for lap in range(3):
        tables.deal(tables.rows, tables.rows + 6 * lap)
        seats.append(np.nonzero(tables.players == LEARNER)[1])
    assert (np.sort(seats, axis=0) == np.arange(3)[:, None]).all()


def test_a_decision_and_its_afterstate_are_one_step_of_discounting():
    script = Script()
    script.decide((0, 0), (0, 0), (0, 0), (0, 0))
    script.end(1, -1)
    script.decisions.actions[[1, 3]] = NO_ACTION
    assert script.decisions.advantages(0.5, 1)[:, 0] == pytest.approx([0.5, 0.5, 1, 1])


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
