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


def test_openspiels_mcts_bot_is_an_agent():
    game = stormenv.load("chasers", preset="mini", num_players=1, sheets=[[5, 2, 6, 3]])
    searched = stormagents.evaluate("openspiel_mcts:30", game, ["self"], 30, against="random")["results"][0]
    assert searched["difference"]["ci95"][0] > 0
