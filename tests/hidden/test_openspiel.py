"""Games with secrets through the OpenSpiel face. benchmarks/nash_conv.py checks the whole of liar's dice."""

import pickle
import random
from collections import Counter

import pytest
from scipy.stats import chisquare

import stormenv
from driving import EXAMPLES
from stormenv.core import registry

pyspiel = pytest.importorskip("pyspiel", reason="needs the openspiel extra")
pytestmark = pytest.mark.extra
registry.import_games([EXAMPLES / "liars_dice.py"])
stormenv.register_openspiel()

SECRET_LOOT = {"secret_loot": True, "num_players": 3, "max_hp": 6, "loot_deck": "{clinger: 2, med_kit: 2, scope: 1}"}


def played(game, moves):
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(move)
    return state


def at_random(game, rng):
    """Each state of one game, in turn."""
    state = game.new_initial_state()
    while not state.is_terminal():
        state = state.child(rng.choice(state.legal_actions()))
        yield state


@pytest.mark.parametrize(("name", "options"), [("liars_dice", {}), ("royale", SECRET_LOOT)])
def test_openspiels_own_simulation_test_passes(name, options):
    game = pyspiel.load_game(f"stormenv_{name}", options)
    assert game.get_type().information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_royale_has_perfect_information_without_the_option():
    assert pyspiel.load_game("stormenv_royale").get_type().information.name == "PERFECT_INFORMATION"


def test_liars_dice_has_the_moves_returns_and_information_states_of_openspiels_own():
    ours, theirs = (pyspiel.load_game(name) for name in ("stormenv_liars_dice", "liars_dice"))
    rng, pairs = random.Random(0), set()
    for _ in range(1500):
        for state in at_random(ours, rng):
            twin = played(theirs, state.history())
            facts = [(each.current_player(), each.legal_actions(), each.returns()) for each in (state, twin)]
            assert facts[0] == facts[1]
            if state.is_player_node():
                pairs.add((state.information_state_string(), twin.information_state_string()))
    assert len(pairs) == len(dict(pairs)) == len({name for _, name in pairs}) > 500


def test_resampling_gives_a_real_history_with_any_die_for_the_rival():
    game, rng = pyspiel.load_game("stormenv_liars_dice"), random.Random(0)
    state = played(game, [2, 4, 1, 7])
    samples = [state.resample_from_infostate(0, rng.random) for _ in range(300)]
    histories = Counter(tuple(sample.history()) for sample in samples)
    assert (
        histories.keys() == {(2, die, 1, 7) for die in range(6)} and chisquare(list(histories.values())).pvalue > 0.001
    )
    assert {sample.information_state_string(0) for sample in samples} == {state.information_state_string(0)}
    assert len({sample.information_state_string(1) for sample in samples}) == 6


def test_a_resampled_game_of_royale_keeps_all_that_the_seat_remembers():
    game, rng, varied = pyspiel.load_game("stormenv_royale", SECRET_LOOT), random.Random(0), 0
    while varied < 5:
        hiding = [state for state in at_random(game, rng) if any(state.position.to_dict()["face_down"][1:])]
        for state in hiding[-1:]:
            sample = state.resample_from_infostate(0, rng.random)
            assert sample.information_state_string(0) == state.information_state_string(0)
            assert pickle.loads(pickle.dumps(state)).information_state_string(1) == state.information_state_string(1)
            assert "loot:hidden" in state.information_state_string(0)
            varied += sample.position != state.position


def test_openspiels_information_set_search_plays_it():
    from open_spiel.python.algorithms import ismcts, mcts

    game = pyspiel.load_game("stormenv_liars_dice")
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), uct_c=1, max_simulations=30)
    state = played(game, [0, 2, 9])
    assert bot.step(state) in state.legal_actions()
