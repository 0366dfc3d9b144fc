import numpy as np
import pytest

import stormagents
import stormenv
from helpers import edited, play
from stormagents.evaluation.exact import grade


def mean_score(spec, game, games=2000):
    agent, batch, total = stormagents.load(spec, game), stormenv.Batch(game, games, autoreset=False), 0.0
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        total += batch.step(agent.act_batch(batch, rows), rows).rewards[:, 0].sum()
    return total / games


def choice(spec, state):
    return state.game.action_names[stormagents.load(spec, state.game).act(state)]


def test_the_baselines_keep_their_strength_on_standard():
    game = stormenv.load("chasers")
    assert mean_score("random", game) == pytest.approx(3.5, abs=0.4)
    assert mean_score("greedy", game) == pytest.approx(14.2, abs=0.4)
    assert mean_score("heuristic", game) > 19.8


def test_the_heuristic_is_close_to_optimal_on_mini():
    game = stormenv.load("chasers", preset="mini")
    assert grade(stormagents.load("heuristic", game), game)["share_of_optimum"] > 0.98


def test_the_heuristic_gives_driving_and_data_to_different_players():
    state = play(stormenv.load("chasers", num_players=2).new_state(), *[f"roll:{n}" for n in (1, 2, 3, 6)] * 2)
    for _ in range(6):
        state.apply(choice("heuristic", state))
    assert sorted(sheet.index(6) for sheet in state.to_dict()["sheets"]) == [0, 2]


def test_the_heuristic_leaves_data_to_the_better_gatherer_where_greedy_does_not():
    state = stormenv.load("chasers", num_players=2, sheets=[[1, 1, 2, 1], [1, 1, 6, 1]]).new_state()
    assert choice("heuristic", state) != "data"
    assert choice("greedy", state) == "data"


def test_the_heuristic_counts_the_deck_before_it_escapes():
    game = stormenv.load("chasers", preset="mini", num_players=1, sheets=[[6, 1, 6, 1]])
    state = edited(game.new_state(), deck=[1, 3, 0, 0, 0], time_checks=2, knockouts=[2], points=9)
    assert choice("heuristic", state) == "drive:away"
    assert choice("heuristic", edited(state, deck=[1, 0, 2, 1, 0])) == "data"
