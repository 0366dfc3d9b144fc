import pytest

import stormenv
from helpers import play
from stormagents.play import words
from stormenv.drawing import Guide


@pytest.mark.parametrize(
    ("game", "options", "moves", "action", "sentence", "order"),
    [
        ("royale", {}, ["first:1"], "drop:0", "Player 1 drops on 0 (GO).", "Drop on 0 (GO)"),
        ("chasers", {"preset": "mini"}, [], "pass", "Player 0 passes.", "Pass"),
        ("chasers", {"preset": "mini"}, [], "data", "Player 0 tries to gather data.", "Try to gather data"),
    ],
)
def test_an_action_is_told_as_a_sentence_and_offered_as_an_order(game, options, moves, action, sentence, order):
    state = play(stormenv.load(game, **options).new_state(), *moves)
    assert (state.tell(action), words.label(state, action)) == (sentence, order)


@pytest.mark.parametrize("game", ["royale", "chasers", "riders"])
def test_no_order_keeps_its_subject_or_its_verbs_ending(game):
    batch = stormenv.Batch(stormenv.load(game), 1)
    for turn in range(300):
        state = batch.state(0)
        legal = state.legal_actions()
        for verb in {words.label(state, action).split()[0] for action in legal}:
            assert verb.istitle() and verb != "Player" and (verb == "Pass" or not verb.endswith("s"))
        batch.step([legal[turn * 7 % len(legal)]])


def test_a_game_that_gives_no_orders_offers_its_sentences(monkeypatch):
    monkeypatch.setattr(words, "guide_of", lambda game: Guide())
    assert words.label(stormenv.load("chasers", preset="mini").new_state(), "pass") == "Player 0 passes"
