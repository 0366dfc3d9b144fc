import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.evaluation import statistics
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.exact import grade
from stormagents.evaluation.matches import Match
from stormagents.evaluation.nodes import move_weights, walk
from stormagents.evaluation.playing import AgentFault
from stormagents.evaluation.statistics import Moments
from stormagents.evaluation.values import Correction
from stormenv import StateArray
from stormenv.replays import read_replay

OPTIMAL, RANDOM = 11.185344546, 3.095317998


class Nonsense:
    """Large values that depend on every byte of the position, and mean nothing."""

    def values(self, states):
        sums = states.records.view(np.uint8).reshape(len(states), -1) @ np.arange(states.records.itemsize)
        return np.repeat((sums % 7.0)[:, None], states.game.num_players, axis=1)


class Uniform:
    def __init__(self):
        self.generator = np.random.default_rng(0)

    def act(self, state):
        return self.generator.choice(state.legal_actions())

    def probabilities(self, state):
        return np.bincount(state.legal_actions(), minlength=state.game.num_actions) / len(state.legal_actions())


def test_the_solver_takes_all_the_variance_out_of_optimal_play(mini):
    result = stormagents.evaluate("optimal", mini, ["self"], 100, luck="solver")["results"][0]
    assert result["standard_error"] > 0.1
    assert result["corrected"]["standard_error"] == 0
    assert result["corrected"]["ci95"] == pytest.approx([OPTIMAL, OPTIMAL], abs=1e-8)


def test_nonsense_values_leave_the_mean_right(mini):
    result = stormagents.evaluate("random", mini, ["self"], 3000, luck=Nonsense())["results"][0]
    corrected = result["corrected"]
    assert corrected["standard_error"] > result["standard_error"]
    assert corrected["mean_return"] == pytest.approx(RANDOM, abs=3 * corrected["standard_error"])


def test_the_correction_is_the_sum_over_a_games_nodes(duel):
    agent, nonsense = Entrant.of(Uniform()), Nonsense()
    part = Match(duel, agent, [agent], 2, correction=Correction("nonsense", [nonsense.values])).play_chunk(0)

    def odds(state):
        return state.chance_outcomes() or [(move, 1 / len(state.legal_actions())) for move in state.legal_actions()]

    def value(state, move, seat):
        state = state.clone()
        state.apply(move)
        while len(odds(state)) == 1:
            state.apply(odds(state)[0][0])
        if not odds(state):
            return state.returns()[seat]
        return nonsense.values(StateArray(duel, [state]))[0, seat]

    for seat in range(2):
        replay = part.played.replay(seat)
        luck = sum(
            value(state, move, seat) - sum(chance * value(state, other, seat) for other, chance in odds(state))
            for state, move in zip(replay.states(), replay.moves, strict=False)
        )
        assert part.corrected[seat] == pytest.approx(part.returns[seat] - luck)


@pytest.mark.slow
def test_an_experts_values_narrow_the_interval_and_leave_the_mean_right(mini):
    corrected = stormagents.evaluate("heuristic", mini, ["self"], 200, luck="expert")["results"][0]["corrected"]
    exact = grade(stormagents.load("heuristic", mini), mini)["expected_score"]
    assert corrected["worth_games"] > 10 * 200
    assert corrected["mean_return"] == pytest.approx(exact, abs=3 * corrected["standard_error"])


@pytest.mark.slow
def test_luck_by_an_experts_values_has_a_mean_of_zero_at_every_roll_whether_it_gets_a_close_look_or_not():
    game = stormenv.load("royale")
    agent, values = (
        Entrant.of(stormagents.load("greedy", game)),
        Correction.by("", stormagents.load("expert", game), game),
    )
    nodes = next(walk(Match(game, agent, [agent], 4).play_chunk(0).played, np.arange(4), decisions=False))
    odds = move_weights(nodes.states)
    parents, outcomes = np.nonzero(odds)
    trial = nodes.states[parents], nodes.rows[parents], odds[parents], outcomes
    luck, at_a_glance = values.luck(*trial), Correction("", values.values).luck(*trial)
    assert 0.02 < np.mean(abs(luck - at_a_glance) > 1e-4) < 0.9
    assert np.bincount(parents, odds[parents, outcomes] * luck) == pytest.approx(0, abs=1e-6)


def test_probabilities_that_are_not_the_agents_own_are_a_fault(mini):
    agent = Uniform()
    agent.probabilities = lambda state: np.eye(mini.num_actions)[state.legal_actions()[0]]
    with pytest.raises(AgentFault, match="give no chance"):
        stormagents.evaluate(agent, mini, ["self"], 8, luck=Nonsense())
    assert len(read_replay("replays/fault.yaml").states()[-1].legal_actions()) > 1
    agent.probabilities = lambda state: np.ones(mini.num_actions)
    with pytest.raises(AgentFault, match="not a distribution"):
        stormagents.evaluate(agent, mini, ["self"], 8, luck=Nonsense())


def test_fitted_values_narrow_the_interval_and_leave_the_raw_games_and_torchs_generator_alone(mini):
    import torch

    generator = torch.get_rng_state()
    raw = stormagents.evaluate("random", mini, ["self"], 400)["results"][0]
    result = stormagents.evaluate("random", mini, ["self"], 400, luck="fitted", fit_games=8000)["results"][0]
    corrected = result["corrected"]
    assert result | {"corrected": None} == raw
    assert corrected["worth_games"] > 3 * 400
    assert corrected["mean_return"] == pytest.approx(RANDOM, abs=3 * corrected["standard_error"])
    assert torch.equal(generator, torch.get_rng_state())


def test_fitted_values_are_the_same_for_any_workers(duel):
    one, two = (
        stormagents.evaluate("greedy", duel, ["random"], 64, luck="fitted", fit_games=64, workers=n) for n in (1, 2)
    )
    assert one == two


def test_raw_and_corrected_intervals_cover_the_exact_score(mini):
    repeats, games = 300, 100
    agent = Entrant.of(stormagents.load("random", mini))
    match = Match(
        mini,
        agent,
        [agent],
        repeats * games,
        correction=Correction.by("solver", stormagents.load("optimal", mini), mini),
    )
    parts = [match.play_chunk(chunk) for chunk in range(len(match.chunks))]
    samples = np.hstack([[part.returns, part.corrected] for part in parts]).reshape(2, repeats, games)
    raw, corrected = ([Moments.of(sample) for sample in kind] for kind in samples)
    for intervals in (
        [statistics.raw_interval(sample, None) for sample in raw],
        [statistics.corrected_interval(*pair, None) for pair in zip(corrected, raw, strict=True)],
    ):
        assert 0.915 < np.mean([low <= RANDOM <= high for low, high in intervals]) < 0.98
