import random

import pytest

import stormagents
import stormenv
from driving import SHORT_GAMES, every_game

pyspiel = pytest.importorskip("pyspiel", reason="needs the openspiel extra")
pytestmark = pytest.mark.extra
stormenv.register_openspiel()


@every_game
def test_openspiels_own_simulation_test_passes(name):
    game = pyspiel.load_game(f"stormenv_{name}", SHORT_GAMES[name])
    assert game.num_players() == SHORT_GAMES[name]["num_players"]
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_options_are_parameters_and_survive_the_games_string():
    game = pyspiel.load_game("stormenv_chasers", {"preset": "mini", "bonus": 0, "sheets": "[[1,2,3,4],[4,3,2,1]]"})
    ours = stormenv.load("chasers", preset="mini", bonus=0, sheets=[[1, 2, 3, 4], [4, 3, 2, 1]])
    assert pyspiel.load_game(str(game)).new_initial_state().position == ours.new_state()


@pytest.mark.parametrize("more", [{}, {"max_hp": 9}, {"trade_size": 3}])
@pytest.mark.parametrize("flag", [{}, {"act_before_dice": False}, {"act_before_dice": True}, {"secret_loot": True}])
@pytest.mark.parametrize("preset", [{}, {"preset": "rulebook"}])
def test_a_flag_overrides_a_preset_only_if_it_is_given(preset, flag, more):
    game, expected = (
        pyspiel.load_game("stormenv_royale", preset | flag | more),
        stormenv.load("royale", **preset | flag | more),
    )
    assert game.game.options == pyspiel.load_game(str(game)).game.options == expected.options


def test_openspiels_mcts_bot_is_an_agent():
    game = stormenv.load("chasers", preset="mini", num_players=1, sheets=[[5, 2, 6, 3]])
    searched = stormagents.evaluate("openspiel_mcts:30", game, ["self"], 30, against="random")["results"][0]
    assert searched["difference"]["ci95"][0] > 0


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("royale", {"preset": "rulebook", "max_turns": 60, "max_hp": 99}),
        ("royale", {"trade_offers": 0, "max_turns": 1, "num_players": 7}),
        ("chasers", {"preset": "mini"}),
        ("chasers", {"num_players": 4}),
        ("riders", {"max_rounds": 1}),
    ],
)
def test_players_who_drag_a_game_out_stay_within_its_bounds(name, options):
    game, rng = pyspiel.load_game(f"stormenv_{name}", options), random.Random(0)
    for _ in range(20):
        state = game.new_initial_state()
        while not state.is_terminal():
            moves = state.legal_actions()
            slow = [move for move in moves if state.action_to_string(move) not in ("end", "move", "send", "rest")]
            state.apply_action(rng.choice(slow or moves))
        assert len(state.history()) <= game.max_game_length() < 100_000
        assert all(game.min_utility() <= each <= game.max_utility() for each in state.returns())


def test_the_highest_score_of_chasers_can_be_reached():
    calm = "[{name: gust, copies: 5, proximity: [1, 4], shift: 1}]"
    options = {"num_players": 1, "sheets": "[[6,6,6,6]]", "start_proximity": 4, "deck": calm, "bonus": 7}
    game = pyspiel.load_game("stormenv_chasers", options)
    state = game.new_initial_state()
    while not state.is_terminal():
        moves = {state.action_to_string(move): move for move in state.legal_actions()}
        state.apply_action(moves.get("data", min(moves.values())))
    assert (game.min_utility(), game.max_utility()) == (0, *state.returns()) == (0, 19)
