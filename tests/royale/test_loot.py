"""The loot deck and the one-use cards."""

import pytest

from helpers import offered, play
from royale.positions import about_to_roll, choices, estate, field, hand, hp, in_jail, moved, odds, rolled, spaces


def test_a_chest_draws_by_count_from_the_sixteen_cards():
    twice = ("rare_weapon", "epic_weapon", "legendary_weapon", "scope", "clinger", "bouncer")
    once = ("bush", "stink_bomb", "med_kit", "chug_jug")
    expected = {f"loot:{card}": 2 / 16 for card in twice} | {f"loot:{card}": 1 / 16 for card in once}
    assert odds(moved(1, [3, 20])) == pytest.approx(expected)


def test_a_drawn_card_leaves_the_deck():
    state = moved(1, [3, 3], loot_deck={"bush": 1, "scope": 3, "clinger": 1})
    play(state, "loot:bush", "end", "roll:1", "face:wall", "move")
    assert odds(state) == pytest.approx({"loot:scope": 3 / 4, "loot:clinger": 1 / 4})


@pytest.mark.parametrize("deck", [{}, {"bush": 0}])
def test_a_chest_gives_nothing_from_an_empty_deck(deck):
    state = moved(1, [3, 20], loot_deck=deck)
    assert (hand(state, 0), state.to_move) == ([], 0)


def test_a_card_can_be_used_in_the_turn_that_draws_it():
    assert hp(play(moved(1, [3, 20]), "loot:med_kit", "use:med_kit"))[0] == 15


def test_spent_cards_come_back_in_order_once_no_undrawn_card_is_left():
    state = rolled(1, "wall", [3] * 4, holds={0: ["clinger", "med_kit"]}, loot_deck={"bush": 1})
    play(state, "use:med_kit", "use:clinger:+1", "move")
    for card in ("bush", "med_kit", "clinger"):
        assert odds(state) == {f"loot:{card}": 1}
        play(state, f"loot:{card}", "end", "roll:1", "face:wall", "move")
    assert (hand(state, 3), state.to_move) == ([], 3)


def test_a_card_goes_under_the_deck_before_its_effect_so_a_bouncer_can_draw_itself():
    state = play(rolled(1, "wall", [2, 20], holds={0: ["bouncer"]}, loot_deck={}), "use:bouncer:+0:2")
    assert odds(state) == {"loot:bouncer": 1}


def test_a_player_can_hold_and_spend_every_card_of_the_largest_deck():
    cards = ["clinger", "med_kit"] * 8
    state = rolled(1, "wall", [3, 20], hp=[1, 99], holds={0: cards}, max_hp=99, loot_deck={})
    play(state, *["use:clinger:+1", "use:med_kit"] * 8, "move")
    assert (hp(state), odds(state)) == ([41, 67], {"loot:clinger": 1})


def test_cards_are_used_only_on_their_holders_turn():
    state = rolled(1, "wall", [2, 10], holds={0: ["bouncer"], 1: ["med_kit", "clinger"]})
    assert offered(play(state, "use:bouncer:+1:1")) == ["claim", "decline"]
    assert choices(play(state, "claim"), "use") == []


def test_a_stink_bomb_costs_every_rival_in_sight_3_hp_and_spends_the_crosshairs():
    holds = {0: ["stink_bomb", "scope", "legendary_weapon"], 1: ["bush"]}
    state = play(rolled(1, "crosshairs", [2, 2, 0, 7, 20], walls=[6], holds=holds, trade_offers=0), "use:stink_bomb")
    assert (hp(state), offered(state)) == ([10, 7, 7, 10, 10], ["move"])
    assert field(state, "spent")[0] == "stink_bomb"


def test_a_stink_bomb_needs_unused_crosshairs_and_a_rival_in_sight_even_with_a_scope():
    holds = {0: ["stink_bomb", "scope"]}
    assert choices(rolled(1, "crosshairs", [2, 3], holds=holds), "use") == ["stink_bomb"]
    assert choices(rolled(1, "boogie", [2, 3], holds=holds), "use") == []
    assert choices(rolled(1, "crosshairs", [2, 20], holds=holds), "use") == []
    assert choices(play(rolled(1, "crosshairs", [2, 3], holds=holds), "shoot:+1"), "use") == []


def test_a_clinger_costs_everyone_on_any_rivals_space_4_hp_and_leaves_the_action_die():
    state = play(rolled(1, "boogie", [2, 20, 20, 21], walls=[20], holds={0: ["clinger"]}), "use:clinger:+2")
    assert (hp(state), hand(state, 0)) == ([10, 6, 6, 10], [])
    assert "boogie" in offered(state)


def test_a_clinger_spares_its_user():
    assert hp(play(rolled(1, "wall", [2, 2], holds={0: ["clinger"]}), "use:clinger:+1")) == [10, 6]


def test_a_clinger_that_finishes_its_target_still_hits_the_others_there():
    state = rolled(1, "wall", [2, 20, 20], hp=[9, 1, 9], holds={0: ["clinger"]})
    assert hp(play(state, "use:clinger:+1")) == [9, 0, 5]


@pytest.mark.parametrize(
    ("card", "before", "max_hp", "after"),
    [("med_kit", 2, 15, 7), ("med_kit", 14, 15, 15), ("chug_jug", 1, 15, 15), ("chug_jug", 1, 99, 99)],
)
def test_a_med_kit_heals_5_and_a_chug_jug_everything(card, before, max_hp, after):
    state = play(rolled(1, "wall", [2, 20], hp=[before, 9], holds={0: [card]}, max_hp=max_hp), f"use:{card}")
    assert (hp(state)[0], hand(state, 0)) == (after, [])


def test_healing_cards_are_legal_only_below_max_hp():
    assert choices(rolled(1, "wall", [2, 20], holds={0: ["med_kit", "chug_jug"]}, max_hp=3), "use") == []


def test_a_bouncer_moves_anyone_who_is_not_in_jail_1_to_4_spaces():
    state = rolled(1, "wall", [2, 8, 8], jailed=[1], holds={0: ["bouncer"]})
    assert choices(state, "use:bouncer") == [f"+{seat}:{steps}" for seat in (0, 2) for steps in (1, 2, 3, 4)]


def test_a_bouncer_does_not_count_as_the_move():
    state = play(rolled(2, "wall", [10, 20], holds={0: ["bouncer"]}), "use:bouncer:+0:4")
    assert "end" not in offered(state)
    assert spaces(play(state, "move"))[0] == 16


def test_a_bounced_player_is_stopped_by_a_wall_and_pays_where_it_lands():
    state = play(rolled(1, "wall", [2, 25], walls=[27], owns={0: [27]}, holds={0: ["bouncer"]}), "use:bouncer:+1:4")
    assert (spaces(state), field(state, "walls"), hp(state)) == ([2, 27], [], [10, 6])


def test_a_bounced_rival_makes_its_own_claim_and_the_turn_goes_on():
    state = play(rolled(1, "wall", [2, 10], holds={0: ["bouncer"]}), "use:bouncer:+1:3")
    assert state.to_move == 1
    assert (estate(play(state, "claim"), 1), state.to_move) == ([13], 0)
    assert set(offered(state)) == {"move", "wall:2"}


def test_a_rival_bounced_onto_a_chest_keeps_the_card():
    state = play(rolled(1, "wall", [2, 10], holds={0: ["bouncer"]}), "use:bouncer:+1:2", "loot:scope")
    assert (hand(state, 0), hand(state, 1)) == ([], ["scope"])


def test_a_rival_bounced_over_go_gains_the_hp_but_nobody_draws():
    state = play(moved(2, [14, 30], holds={0: ["bouncer"]}, owns={1: [1]}), "use:bouncer:+1:3", "end")
    assert (hp(state), about_to_roll(state)) == ([10, 12], 1)
    assert about_to_roll(play(state, "roll:1", "face:wall", "move", "end")) == 0


def test_a_player_who_bounces_itself_over_go_draws_at_the_end_of_the_turn():
    state = play(rolled(2, "wall", [30, 20], holds={0: ["bouncer"]}), "use:bouncer:+0:2", "move", "end")
    assert "surge" in choices(state, "storm")


def test_a_rival_bounced_to_jail_draws_and_chooses_at_once_and_the_turn_goes_on():
    state = rolled(1, "wall", [2, 22], holds={0: ["bouncer"]}, owns={0: [1], 1: [9]})
    play(state, "use:bouncer:+1:2", "storm:own_location")
    assert (state.to_move, in_jail(state, 1), offered(state)) == (1, True, ["storm:9"])
    assert set(offered(play(state, "storm:9"))) == {"move", "wall:2"}


def test_a_player_who_bounces_itself_to_jail_loses_its_move():
    state = play(rolled(1, "wall", [22, 2], holds={0: ["bouncer"]}, storm_deck={}), "use:bouncer:+0:2")
    assert (spaces(state)[0], in_jail(state, 0), about_to_roll(state)) == (8, True, 1)


def test_the_turn_goes_on_after_a_bounce_finishes_a_rival():
    state = play(rolled(1, "wall", [2, 5, 20], hp=[9, 1, 9], holds={0: ["bouncer"]}), "use:bouncer:+1:1")
    assert (hp(state), set(offered(state))) == ([9, 0, 9], {"move", "wall:2"})
