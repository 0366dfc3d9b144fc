"""The Storm deck, its cards and surges."""

import pytest

import stormenv
from helpers import offered, play
from royale.positions import about_to_roll, estate, field, hand, hp, in_jail, moved, odds, rolled, spaces_for

LOCATIONS = list(range(1, 32, 2))
LAP = ("roll:1", "face:wall", "move", "end")
"""The turn of a player on space 31, up to its Storm card."""


def drawing(at=(31, 31), **setting):
    """Seat 0 has landed on GO, gaining 2 HP, and ended its turn."""
    return play(moved(1, at, **setting), "end")


def test_the_storm_draws_by_count_from_fifteen_cards():
    copies = {"campfire": 3, "location": 3, "own_location": 1, "dearest": 2, "cheapest": 1, "surge": 2}
    copies |= {"go": 1, "jail": 1, "go_to_jail": 1}
    assert odds(drawing()) == pytest.approx({f"storm:{card}": count / 15 for card, count in copies.items()})


def test_a_drawn_storm_card_leaves_the_game():
    state = play(drawing([31] * 3, storm_deck={"jail": 1, "campfire": 1}), "storm:jail", "storm:8", *LAP)
    assert odds(state) == {"storm:campfire": 1}
    assert about_to_roll(play(state, "storm:campfire", "storm:2", *LAP)) == 0


def test_an_empty_storm_deck_gives_nothing():
    assert about_to_roll(drawing(storm_deck={})) == 1


def test_passing_go_twice_in_a_turn_draws_one_card():
    state = rolled(1, "wall", [31, 16], holds={0: ["bouncer"] * 8}, stormed=range(4, 32, 4), storm_cost=0, loot_deck={})
    play(state, "move", *["use:bouncer:+0:4"] * 8, "end", "storm:go", "storm:0")
    assert (hp(state)[0], about_to_roll(state)) == (14, 1)


@pytest.mark.parametrize(
    ("card", "setting", "takes"),
    [
        ("campfire", {}, [2, 10, 18, 26]),
        ("campfire", {"stormed": [10]}, [2, 18, 26]),
        ("location", {"stormed": [1], "owns": {0: [3], 1: [5]}}, LOCATIONS[1:]),
        ("own_location", {"owns": {0: [3, 29], 1: [5]}}, [3, 29]),
        ("own_location", {"stormed": [1], "owns": {1: [5]}}, LOCATIONS[1:]),
        ("dearest", {"stormed": [27]}, [25, 29, 31]),
        ("dearest", {"stormed": [25, 27, 29, 31]}, [17, 19, 21, 23]),
        ("dearest", {"location_costs": [9, 0] + [5] * 14}, [1]),
        ("cheapest", {}, [1, 3, 5, 7]),
        ("cheapest", {"stormed": [1, 3, 5, 7, 9]}, [11, 13, 15]),
        ("cheapest", {"location_costs": [9, 0] + [5] * 14}, [3]),
        ("go", {}, [0]),
        ("jail", {}, [8]),
        ("go_to_jail", {}, [24]),
        *((f"space_{space}", {}, [space]) for space in (0, 4, 16, 31)),
    ],
)
def test_the_drawer_chooses_among_the_unstormed_spaces_that_the_card_offers(card, setting, takes):
    state = play(drawing(storm_deck={card: 1}, **setting), f"storm:{card}")
    assert (state.to_move, spaces_for(state, "storm")) == (0, takes)
    play(state, f"storm:{takes[-1]}")
    assert set(field(state, "stormed")) == {takes[-1], *setting.get("stormed", [])}
    assert about_to_roll(state) == 1


@pytest.mark.parametrize(
    ("card", "stormed"),
    [
        ("campfire", [2, 10, 18, 26]),
        ("jail", [8]),
        ("space_4", [4]),
        *((card, LOCATIONS) for card in ("location", "own_location", "dearest", "cheapest")),
    ],
)
def test_a_card_with_no_space_left_is_spent_for_nothing(card, stormed):
    state = play(drawing(storm_deck={card: 1}, stormed=stormed), f"storm:{card}")
    assert (field(state, "stormed"), about_to_roll(state)) == (stormed, 1)
    assert about_to_roll(play(state, *LAP)) == 0


def test_a_stormed_location_loses_its_owner_and_breaks_its_set():
    state = play(drawing([31, 0], owns={1: [1, 3]}), "storm:location", "storm:3")
    assert estate(state, 1) == [1]
    assert hp(play(state, "roll:1", "face:wall", "move"))[1] == 10


def test_the_storm_spares_the_players_walls_and_loot_on_the_space_that_it_takes():
    state = rolled(1, "boogie", [31, 10, 9, 10], hp=[9, 1, 9, 9], holds={1: ["scope"]})
    play(state, "boogie", "move", "end", "storm:campfire", "storm:10")
    assert hp(state) == [11, 0, 8, 8]
    assert hand(play(state, "roll:1", "face:wall", "move"), 2) == ["scope"]
    assert field(play(drawing(walls=[10]), "storm:campfire", "storm:10"), "walls") == [10]


@pytest.mark.parametrize("card", ["jail", "space_8"])
def test_storming_jail_frees_everyone_in_it(card):
    state = play(drawing([31, 8, 8], jailed=[1, 2], storm_deck={card: 1}), f"storm:{card}", "storm:8")
    assert (in_jail(state, 1), in_jail(state, 2), hp(state), about_to_roll(state)) == (False, False, [12, 10, 10], 1)


def test_a_player_freed_by_its_own_jail_card_has_still_lost_its_turn():
    state = play(moved(1, [23, 2]), "storm:jail", "storm:8")
    assert (in_jail(state, 0), hp(state)[0], about_to_roll(state)) == (False, 10, 1)


def test_a_surge_costs_each_player_a_roll_at_once_from_the_drawer_on():
    state = play(moved(2, [14, 31, 8], jailed=[2]), "end", *LAP, "storm:surge")
    assert odds(state) == pytest.approx({f"roll:{pips}": 1 / 6 for pips in range(1, 7)})
    assert hp(play(state, "roll:6")) == [10, 6, 10]
    assert hp(play(state, "roll:1")) == [10, 6, 9]
    assert hp(play(state, "roll:3")) == [7, 6, 9]
    assert (field(state, "stormed"), state.to_move) == ([], 2)


def test_a_surge_skips_those_who_are_out():
    state = play(rolled(1, "boogie", [31, 5, 9], hp=[9, 1, 9]), "boogie", "move", "end")
    play(state, "storm:surge", "roll:1", "roll:2")
    assert (hp(state), about_to_roll(state)) == ([10, 0, 6], 2)


def test_a_surge_comes_back_only_once_no_undrawn_card_is_left_and_then_always():
    surge = ("storm:surge", *["roll:1"] * 4)
    state = play(drawing([31] * 4, storm_deck={"surge": 1, "jail": 1}), *surge, *LAP)
    assert odds(state) == {"storm:jail": 1}
    assert odds(play(state, "storm:jail", "storm:8", *LAP)) == {"storm:surge": 1}
    assert odds(play(state, *surge, *LAP)) == {"storm:surge": 1}


def test_a_surge_finishes_even_after_its_drawer_is_out():
    state = play(drawing([31, 5, 9], hp=[1, 9, 9]), "storm:surge", "roll:3", "roll:2", "roll:4")
    assert (hp(state), about_to_roll(state)) == ([0, 7, 5], 1)


def test_the_game_ends_in_the_middle_of_a_surge_when_one_player_is_left():
    state = play(drawing(hp=[1, 1]), "storm:surge", "roll:3")
    assert (state.to_move, state.returns()) == (stormenv.TERMINAL, [-1, 1])


def test_a_rivals_surge_interrupts_a_turn_which_then_goes_on():
    state = play(rolled(1, "wall", [2, 22], holds={0: ["bouncer"]}), "use:bouncer:+1:2")
    play(state, "storm:surge", "roll:5", "roll:1")
    assert (hp(state), set(offered(state))) == ([9, 5], {"move", "wall:2"})


def test_a_rivals_surge_that_finishes_the_turns_player_runs_on_and_cancels_its_storm_card():
    state = play(moved(1, [31, 5, 22], hp=[1, 9, 9], holds={0: ["bouncer"]}), "use:bouncer:+2:2")
    play(state, "storm:surge", "roll:1", "roll:6", "roll:2")
    assert (hp(state), about_to_roll(state)) == ([0, 7, 8], 1)
