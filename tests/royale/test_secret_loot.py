from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import stormenv
from helpers import edited, play
from royale.positions import CARDS, choices, field, hand, holding, moved, position
from stormenv.drawing import picture, scene_of


def at_a_chest(**options):
    return moved(2, [2, 20, 21], secret_loot=True, **options)


def test_only_a_game_with_the_option_has_secrets():
    plain = position([2, 3])
    assert not plain.game.has_secrets and "face_down" not in plain.to_dict()
    assert plain.resample(0, 1) == plain
    assert at_a_chest().game.has_secrets and field(at_a_chest(), "face_down") == [[], [], []]
    with pytest.raises(ValueError, match="these options have no field face_down"):
        edited(plain, face_down=[[], []])


def test_a_one_use_card_is_drawn_face_down_and_a_kept_card_face_up():
    state = at_a_chest()
    assert [state.name_of("loot:clinger", seat) for seat in (0, 1, None)] == [
        "loot:clinger",
        "loot:hidden",
        "loot:clinger",
    ]
    assert state.tell("loot:clinger", 1) == "Player 0 draws a card face down."
    assert state.tell("loot:scope", 1) == state.tell("loot:scope")
    assert field(play(state.clone(), "loot:clinger"), "face_down") == [["clinger"], [], []]
    assert field(play(state, "loot:scope"), "face_down") == [[], [], []]


def test_a_card_from_under_the_deck_comes_face_up():
    state = play(at_a_chest(loot_deck={"bouncer": 1}), "loot:bouncer", "use:bouncer:+2:1")
    play(state, "end", "roll:6", "face:boogie", "move", "end", "roll:6", "face:boogie", "move")
    assert state.name_of("loot:bouncer", 0) == "loot:bouncer"
    assert hand(play(state, "loot:bouncer"), 2) == ["bouncer"] and field(state, "face_down") == [[], [], []]


def test_a_face_up_copy_is_used_first():
    state = holding({0: ["clinger"]}, {0: ["clinger"]})
    assert field(play(state, "use:clinger:+1"), "face_down")[0] == ["clinger"]
    assert field(play(state, "use:clinger:+1"), "face_down")[0] == []


def test_an_offered_card_turns_up_for_good_once_the_face_up_copies_are_in_the_offer():
    state = play(holding({0: ["clinger", "med_kit"]}, {0: ["clinger"]}, owns={1: [5]}), "offer:+1", "give:clinger")
    assert field(state, "face_down")[0] == ["clinger", "med_kit"]
    play(state, "give:clinger", "ask:5", "send", "reject")
    assert field(state, "face_down")[0] == ["med_kit"]


def test_only_face_up_cards_can_be_asked_for():
    state = holding({0: ["med_kit"], 1: ["bouncer"], 2: ["clinger"]}, {2: ["scope"]})
    assert choices(state, "offer") == ["+2"]
    assert [name for name, _ in scene_of(state).forms["offer:+2"].parts[1].choices] == ["ask:scope"]
    assert choices(play(state, "offer:+2", "give:med_kit"), "ask") == ["scope"]


def test_the_cards_of_a_player_who_is_out_turn_up_and_the_survivors_stay_down():
    state = play(holding({0: ["med_kit"], 1: ["bouncer"], 2: ["clinger"]}, hp=[5, 1, 1]), "boogie")
    assert state.to_move == stormenv.TERMINAL and field(state, "face_down") == [["med_kit"], [], []]


def test_a_seat_sees_its_own_cards_and_how_many_the_others_hold():
    one, other = (holding({0: ["med_kit"], 1: [card]}) for card in ("clinger", "chug_jug"))
    for seat, alike in ((0, True), (1, False), (None, False)):
        assert (one.describe(seat) == other.describe(seat)) == alike
        assert np.array_equal(picture(one, 0.4, seat=seat), picture(other, 0.4, seat=seat)) == alike
    assert "cards: none; face down: 1 med_kit" in one.describe(0) and "face down: 1 unknown" in one.describe(0)
    assert not scene_of(one, seat=1).forms


def test_resampling_deals_the_unseen_one_use_cards_evenly():
    state = holding({0: ["clinger"], 1: ["med_kit"], 2: ["bouncer"]})
    samples = stormenv.StateArray(state.game, [state] * 3000).resample(0, np.arange(3000))
    assert samples[7] == state.resample(0, 7) == state.game.from_dict(samples[7].to_dict())
    down = samples["face_down"]
    assert (down[:, 0] == state.record.face_down[0]).all() and (down.sum(axis=2) == 1).all()
    pairs = Counter((CARDS[first], CARDS[second]) for first, second in down[:, 1:].argmax(axis=2))
    pool = ["stink_bomb", "clinger", "bouncer", "bouncer", "med_kit", "chug_jug"]
    exact = Counter((first, second) for i, first in enumerate(pool) for j, second in enumerate(pool) if i != j)
    assert pairs.keys() == exact.keys()
    assert chisquare([pairs[pair] for pair in exact], [100 * ways for ways in exact.values()]).pvalue > 0.001


@pytest.mark.parametrize(
    ("face_down", "fault"),
    [
        ([["bouncer"], [], []], "not in its player's hand"),
        ([["scope"], [], []], "only one-use cards"),
        ([["clingr"], [], []], "unknown value 'clingr'"),
        (["clinger", [], []], "expected a list"),
    ],
)
def test_a_file_with_impossible_face_down_cards_is_refused(face_down, fault):
    with pytest.raises(ValueError, match=fault):
        edited(holding({0: ["clinger"]}, {0: ["scope"]}), face_down=face_down)
