"""Whatever calls an agent gives it the same for two games that its seat cannot tell apart."""

import copy

import numpy as np
import pytest

import stormagents
import stormenv
from driving import slow
from helpers import edited
from royale.positions import holding
from stormagents.search.determinization import averaged
from stormenv import Batch, StateArray
from stormenv.envs.aec import AllSeatsEnv
from stormenv.envs.gym_env import SeatEnv
from stormenv.io import InputError

ROWS = np.arange(32)


def ask(agent, batch, rows):
    return stormagents.as_agent(agent).act_batch(batch, rows)


def twins():
    """Seat 0 is to move. Seat 1 holds a clinger that would finish it, or else a stink bomb."""
    return [holding({0: ["clinger"], 1: [card]}, hp=[4, 4, 4]) for card in ("clinger", "stink_bomb")]


def dealt(start):
    batch = Batch(start.game, len(ROWS), seed=5, autoreset=False)
    batch.deal(ROWS, ROWS, start)
    return batch


class Spy:
    def __init__(self):
        self.seen = []

    def act(self, state):
        self.seen.append(state)
        return state.legal_actions()[0]


class BatchSpy(Spy):
    def act_batch(self, batch, rows):
        self.seen += [*batch.states, copy.deepcopy(batch).to_dict()]
        return batch.masks[rows].argmax(axis=1)


class InheritingSpy(Spy, stormagents.Agent):
    pass


@pytest.mark.parametrize("kind", [Spy, BatchSpy, InheritingSpy])
def test_an_agent_is_handed_the_same_whatever_the_secret(kind):
    spies, rows = [kind(), kind()], ROWS[::2]
    for spy, start in zip(spies, twins(), strict=True):
        ask(spy, batch := dealt(start), rows)
        assert list(batch.states) == [start] * len(ROWS)
    assert spies[0].seen == spies[1].seen
    states = [each for each in spies[0].seen if isinstance(each, stormenv.State)]
    assert len({bytes(state) for state in states}) > 2 and {state.describe(0) for state in states} == {
        start.describe(0)
    }
    assert (states[::2] if kind is BatchSpy else states) == list(batch.seen(rows))


def test_the_rows_of_other_seats_hold_nothing_of_their_games():
    start = twins()[0]
    batch = dealt(start)
    batch.deal(ROWS[1:], ROWS[1:], edited(start, turn=1, actor=1, to_move=1))
    ask(spy := BatchSpy(), batch, ROWS[:1])
    assert spy.seen[:-1] == list(batch.seen([0])) * len(ROWS)


@pytest.mark.filterwarnings("ignore:.*other options than it learnt")
@pytest.mark.parametrize("spec", ["greedy", "heuristic", "mcts:30", slow("expert")])
def test_our_agents_choose_alike_whatever_the_secret(spec):
    batches = [dealt(start) for start in twins()]
    agent = stormagents.load(spec, batches[0].game)
    assert np.array_equal(*(ask(agent, batch, ROWS) for batch in batches))
    assert len({stormagents.load(spec, start.game).act(start) for start in twins()}) == 1
    if agent.has_probabilities:
        assert np.array_equal(*map(agent.probabilities, twins()))


def test_the_secret_would_change_a_scripts_move():
    agent = stormagents.load("heuristic", twins()[0].game)
    assert len(set(agent.decide(StateArray(agent.game, twins()), np.zeros(2, np.int64)))) == 2


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*other options than it learnt")
def test_search_does_not_peek_even_at_the_real_position():
    batches = [dealt(start) for start in twins()]
    mcts, expert = (stormagents.load(spec, batches[0].game) for spec in ("mcts:30", "expert"))
    assert np.array_equal(*(mcts.decide(batch.states[:], ROWS) for batch in batches))
    plans = expert.planner.plan(StateArray(batches[0].game, twins()))
    assert np.array_equal(*plans.action_values) and np.array_equal(*plans.values)


def test_a_plan_is_the_mean_over_samples_and_a_dropped_action_counts_as_the_worst():
    def plan(states):
        has_clinger = states["face_down"][:, 1, 6] > 0
        return has_clinger[:, None] * 1.0, np.where(has_clinger[:, None], [5, 3, -np.inf], [1, -np.inf, -np.inf])

    values, action_values = averaged(plan, StateArray(twins()[0].game, twins()), 1000)
    share = values[0, 0]
    assert share == pytest.approx(1 / 6, abs=0.05)
    assert action_values == pytest.approx(np.array([[1 + 4 * share, 1 + 2 * share, -np.inf]] * 2))


def test_a_language_model_is_told_its_own_cards_alone():
    prompts = []
    for start in twins():
        stormagents.from_text(lambda prompt: prompts.append(prompt) or "Answer: move", start.game).act(start)
    assert prompts[0] == prompts[1] and "face down: 1 clinger" in prompts[0] and "1 unknown" in prompts[0]


def test_gymnasium_shows_the_learner_and_its_opponents_their_own_views():
    pictures, spies = [], [Spy(), Spy()]
    for start, spy in zip(twins(), spies, strict=True):
        env = SeatEnv(start.game, opponents=spy, seat=2, render_mode="ansi")
        env.reset(seed=1, options={"state": start})
        pictures.append(env.render())
    own = [[state for state in spy.seen if state.to_move == 0] for spy in spies]
    assert own[0] and own[0] == own[1]
    assert pictures[0] == pictures[1]


@pytest.mark.parametrize("encoding", ["vector", "grid"])
def test_the_state_for_a_centralised_critic_is_whole(encoding):
    env, states, views = AllSeatsEnv("royale", num_players=3, secret_loot=True, observation=encoding), [], []
    for start in twins():
        env.reset(seed=0, options={"state": start})
        states.append(env.state())
        views.append(env.observe("player_0")["observation"])
    assert np.array_equal(*views) and not np.array_equal(*states) and states[0] in env.state_space


def test_the_solver_refuses():
    with pytest.raises(InputError, match="has secrets"):
        stormagents.load("optimal", twins()[0].game).act(twins()[0])


def test_a_function_made_without_an_option_is_refused_with_it():
    agent = stormagents.from_function(lambda observation, mask: mask.argmax(), "royale")
    with pytest.raises(InputError, match="other actions or observations"):
        agent.act(twins()[0])
