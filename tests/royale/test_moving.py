"""Moving, and each kind of space."""

import pytest

from helpers import offered, play
from royale.positions import about_to_roll, choices, estate, field, hand, hp, in_jail, moved, rolled, spaces

LOCATIONS = range(1, 32, 2)


def landed_on(space, **setting):
    """Seat 0 has stopped on the space, entering no other."""
    return moved(1, [(space - 1) % 32, 16], **setting)


@pytest.mark.parametrize("pips", range(1, 7))
def test_a_mover_goes_clockwise_by_the_roll(pips):
    assert spaces(moved(pips, [28, 20])) == [(28 + pips) % 32, 20]


def test_the_spaces_that_a_mover_passes_do_nothing():
    state = moved(6, [10, 12], stormed=[13], owns={1: [11, 15]})
    assert (hp(state), hand(state, 0)) == ([10, 10], [])


def test_the_first_wall_stops_a_mover_and_falls():
    state = moved(6, [12, 20], walls=[14, 15])
    assert (spaces(state)[0], field(state, "walls"), hp(state)[0]) == (14, [15], 9)


def test_a_wall_on_the_last_space_of_a_move_falls_too():
    assert field(moved(4, [12, 20], walls=[16, 17]), "walls") == [17]


def test_a_wall_on_the_starting_space_neither_stops_nor_falls():
    state = moved(4, [12, 20], walls=[12])
    assert (spaces(state)[0], field(state, "walls")) == (16, [12])


@pytest.mark.parametrize("pips", [2, 3])
def test_entering_go_gives_2_hp_and_a_storm_card_at_the_end_of_the_turn(pips):
    state = moved(pips, [30, 20], owns={0: [1]})
    assert (hp(state)[0], state.to_move) == (12, 0)
    assert "surge" in choices(play(state, "end"), "storm")


def test_leaving_go_gives_nothing():
    state = play(moved(1, [0, 20], owns={0: [1]}), "end")
    assert (hp(state)[0], about_to_roll(state)) == (10, 1)


def test_a_wall_short_of_go_keeps_its_hp_and_its_card_from_the_mover():
    state = play(moved(6, [29, 20], walls=[31], owns={0: [31]}), "end")
    assert (hp(state)[0], about_to_roll(state)) == (10, 1)


@pytest.mark.parametrize(("before", "after"), [(1, 1), (15, 13)])
def test_the_hp_of_go_comes_before_the_cost_of_the_landing(before, after):
    assert hp(moved(3, [30, 20], hp=[before, 9], stormed=[1]))[0] == after


@pytest.mark.parametrize(("pips", "left"), [(2, 8), (3, 10)])
def test_a_stormed_go_gives_no_hp_but_still_a_storm_card(pips, left):
    state = play(moved(pips, [30, 20], stormed=[0], owns={0: [1]}), "end")
    assert hp(state)[0] == left
    assert "surge" in choices(state, "storm")


@pytest.mark.parametrize("space", LOCATIONS)
def test_an_unclaimed_location_is_claimed_for_free(space):
    state = landed_on(space)
    assert offered(state) == ["claim", "decline"]
    assert (estate(play(state, "claim"), 0), hp(state)) == ([space], [10, 10])


def test_a_declined_location_stays_unclaimed():
    state = play(landed_on(9), "decline")
    assert field(state, "owner") == [None] * 16
    assert set(offered(state)) == {"boogie", "end"}


@pytest.mark.parametrize("space", LOCATIONS)
def test_a_rivals_location_costs_more_on_each_side_and_pays_its_owner_nothing(space):
    assert hp(landed_on(space, owns={1: LOCATIONS})) == [10 - (1 + space // 8), 10]


@pytest.mark.parametrize("space", LOCATIONS)
def test_a_stormed_location_costs_its_storm_side_and_cannot_be_claimed(space):
    state = landed_on(space, stormed=[space], location_costs=[9] * 16)
    assert hp(state)[0] == 10 - (2 + space // 8)
    assert "claim" not in offered(state)


@pytest.mark.parametrize("location", [0, 1, 9])
def test_the_lists_of_costs_are_in_board_order(location):
    space, costs = 2 * location + 1, list(range(16))
    for state in (
        landed_on(space, owns={1: [space]}, location_costs=costs),
        landed_on(space, stormed=[space], location_storm_costs=costs),
    ):
        assert hp(state)[0] == 10 - location
        assert "claim" not in offered(state)


@pytest.mark.parametrize(
    ("space", "also", "gain"), [(1, 3, 2), (3, 1, 2), (31, 29, 2), (3, 5, 0), (5, 3, 0), (31, 1, 0)]
)
def test_an_own_location_heals_2_only_with_the_other_of_its_set(space, also, gain):
    assert hp(landed_on(space, owns={0: [space, also]}))[0] == 10 + gain


def test_the_claim_that_completes_a_set_does_not_heal():
    assert hp(play(landed_on(3, owns={0: [1]}), "claim"))[0] == 10


@pytest.mark.parametrize("corner", [0, 8, 16, 24])
def test_each_side_has_a_campfire_that_heals_1_a_chest_and_a_spike_trap_that_costs_1(corner):
    assert hp(landed_on(corner + 2))[0] == 11
    assert hand(play(landed_on(corner + 4), "loot:bush"), 0) == ["bush"]
    assert hp(landed_on(corner + 6))[0] == 9


@pytest.mark.parametrize("space", [8, 16])
def test_jail_and_free_parking_do_nothing_to_a_visitor(space):
    state = landed_on(space)
    assert (hp(state)[0], in_jail(state, 0), state.to_move) == (10, False, 0)


@pytest.mark.parametrize("storm_cost", [0, 2, 7])
@pytest.mark.parametrize("space", [0, 2, 4, 6, 8, 16, 24])
def test_any_other_stormed_space_costs_storm_cost_and_does_nothing_else(space, storm_cost):
    state = landed_on(space, stormed=[space], storm_cost=storm_cost)
    assert (spaces(state)[0], hp(state)[0]) == (space, 10 - storm_cost)
    assert set(offered(state)) == {"boogie", "end"}


@pytest.mark.parametrize("space", [0, 1, 2])
def test_healing_past_max_hp_is_lost(space):
    assert hp(landed_on(space, max_hp=3, owns={0: [1, 3]}))[0] == 3


def test_go_to_jail_jails_the_mover_who_draws_a_storm_card_and_loses_the_rest_of_the_turn():
    state = landed_on(24)
    assert (spaces(state)[0], in_jail(state, 0), hp(state)[0]) == (8, True, 10)
    assert play(state, "storm:campfire").to_move == 0
    assert about_to_roll(play(state, "storm:2")) == 1


def test_walls_and_dropped_loot_do_not_matter_on_the_way_to_jail():
    state = rolled(2, "crosshairs", [22, 8, 20], hp=[9, 1, 9], walls=[0, 8], holds={0: ["scope"], 1: ["bush"]})
    play(state, "shoot:+1", "move")
    assert (spaces(state)[0], field(state, "walls"), hand(state, 0)) == (8, [0, 8], ["scope"])


def test_a_stormed_jail_costs_hp_and_holds_nobody_but_the_turn_still_ends():
    state = play(landed_on(24, stormed=[8], storm_cost=3), "storm:go", "storm:0")
    assert (spaces(state)[0], hp(state)[0], in_jail(state, 0), about_to_roll(state)) == (8, 7, False, 1)


def test_a_player_whom_a_stormed_jail_finishes_draws_no_card_and_drops_its_loot_there():
    state = moved(1, [23, 6, 20], hp=[2, 9, 9], stormed=[8], holds={0: ["bush"]})
    assert about_to_roll(state) == 1
    assert hand(play(state, "roll:2", "face:wall", "move"), 1) == ["bush"]


def test_a_player_who_passes_go_and_is_jailed_in_one_turn_draws_two_storm_cards():
    state = rolled(1, "wall", [31, 16], holds={0: ["bouncer"] * 6}, loot_deck={})
    play(state, "move", *["use:bouncer:+0:4"] * 6, "storm:go", "storm:0", "storm:campfire", "storm:2")
    assert (field(state, "stormed"), about_to_roll(state)) == ([0, 2], 1)


def test_a_mover_takes_every_pile_where_it_stops_and_none_that_it_passes():
    holds = {1: ["scope"], 2: ["scope", "clinger"], 3: ["med_kit"]}
    state = play(rolled(2, "boogie", [14, 16, 16, 15, 2], hp=[9, 1, 1, 1, 9], holds=holds), "boogie", "move")
    assert hand(state, 0) == ["scope", "scope", "clinger"]


def test_a_pile_is_taken_only_once():
    state = play(rolled(2, "boogie", [14, 16, 14], hp=[9, 1, 9], holds={1: ["scope"]}), "boogie", "move", "end")
    assert hand(play(state, "roll:2", "face:wall", "move"), 2) == []


def test_a_mover_whom_the_space_finishes_leaves_the_pile_with_its_own_cards():
    state = rolled(1, "boogie", [5, 6, 4, 20], hp=[1, 1, 9, 9], holds={0: ["bush"], 1: ["scope"]})
    play(state, "boogie", "move", "roll:2", "face:wall", "move")
    assert hand(state, 2) == ["scope", "bush"]
