"""Set-up, the order of a turn, Jail, elimination and the end."""

import pytest

import stormenv
from helpers import offered, play
from royale.positions import (
    about_to_roll,
    choices,
    estate,
    field,
    hand,
    hp,
    in_jail,
    moved,
    odds,
    position,
    rolled,
    spaces,
    spaces_for,
)

FAILED_ROLL = ("jail:roll", "roll:5")
QUIET_TURN = ("roll:2", "face:boogie", "move", "end")
"""From space 14 or 6 it ends on a corner, where nothing happens."""


def test_the_default_options_are_those_of_the_rules():
    assert stormenv.load("royale").options_dict() == {
        "num_players": 4,
        "max_hp": 15,
        "max_walls": 8,
        "trade_offers": 1,
        "trade_size": 2,
        "max_turns": 500,
        "storm_cost": 2,
        "location_costs": [1] * 4 + [2] * 4 + [3] * 4 + [4] * 4,
        "location_storm_costs": [2] * 4 + [3] * 4 + [4] * 4 + [5] * 4,
        "loot_deck": dict.fromkeys(["rare_weapon", "epic_weapon", "legendary_weapon", "scope", "clinger", "bouncer"], 2)
        | dict.fromkeys(["bush", "stink_bomb", "med_kit", "chug_jug"], 1),
        "storm_deck": {"campfire": 3, "location": 3, "dearest": 2, "surge": 2}
        | dict.fromkeys(["own_location", "cheapest", "go", "jail", "go_to_jail"], 1),
        "act_before_dice": False,
        "secret_loot": False,
        "preset": "default",
    }


@pytest.mark.parametrize(
    ("option", "low", "high", "value"),
    [
        ("num_players", 2, 7, int),
        ("max_hp", 3, 99, int),
        ("max_walls", 0, 32, int),
        ("trade_offers", 0, 9, int),
        ("trade_size", 1, 32, int),
        ("max_turns", 1, 10_000, int),
        ("storm_cost", 0, 15, int),
        ("location_costs", 0, 15, lambda cost: [cost] * 16),
        ("location_storm_costs", 0, 15, lambda cost: [cost] * 16),
        ("loot_deck", 0, 8, lambda copies: {"scope": copies}),
        ("storm_deck", 0, 8, lambda copies: {"space_31": copies}),
    ],
)
def test_an_option_takes_its_whole_range_and_nothing_beyond(option, low, high, value):
    for number in (low, high):
        assert stormenv.load("royale", **{option: value(number)}).options_dict()[option] == value(number)
    for number in (low - 1, high + 1):
        with pytest.raises(ValueError, match=option):
            stormenv.load("royale", **{option: value(number)})


@pytest.mark.parametrize(
    "options", [{"loot_deck": {"surge": 1}}, {"storm_deck": {"space_32": 1}}, {"location_costs": [1]}]
)
def test_an_unknown_card_or_a_short_list_of_costs_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        stormenv.load("royale", **options)


@pytest.mark.parametrize("players", [2, 7])
def test_every_seat_is_as_likely_to_go_first(players):
    state = stormenv.load("royale", num_players=players).new_state()
    assert odds(state) == pytest.approx({f"first:{seat}": 1 / players for seat in range(players)})


@pytest.mark.parametrize("max_hp", [3, 15, 99])
def test_players_start_with_max_hp(max_hp):
    assert hp(stormenv.load("royale", max_hp=max_hp).new_state()) == [max_hp] * 4


def test_players_drop_on_any_space_in_seat_order_from_the_first_who_then_starts():
    state = play(stormenv.load("royale", num_players=3).new_state(), "first:2")
    for seat in (2, 0, 1):
        assert state.to_move == seat
        assert spaces_for(state, "drop") == list(range(32))
        play(state, "drop:9")
    assert about_to_roll(state) == 2


@pytest.mark.parametrize("space", [0, 1, 4, 6, 8, 24])
def test_the_space_of_a_drop_has_no_effect(space):
    state = play(stormenv.load("royale", num_players=2).new_state(), "first:0", f"drop:{space}", f"drop:{space}")
    assert (spaces(state), hp(state), about_to_roll(state)) == ([space, space], [15, 15], 0)
    assert not (estate(state, 0) or hand(state, 0) or in_jail(state, 0))


def test_a_fair_die_is_rolled_and_then_the_action_die():
    state = position([2, 20])
    assert odds(state) == pytest.approx({f"roll:{pips}": 1 / 6 for pips in range(1, 7)})
    faces = {"face:crosshairs": 2 / 6, "face:bandages": 2 / 6, "face:boogie": 1 / 6, "face:wall": 1 / 6}
    assert odds(play(state, "roll:1")) == pytest.approx(faces)


def test_a_player_moves_once_and_can_end_only_after_it():
    state = rolled(2, "bandages", [14, 20])
    assert set(offered(state)) == {"move", "bandage"}
    assert set(offered(play(state, "move"))) == {"end", "bandage"}
    assert offered(play(state, "bandage")) == ["end"]


def test_an_unused_action_die_lapses():
    state = play(moved(2, [14, 6]), "end", *QUIET_TURN, "roll:1", "face:bandages")
    assert hp(state) == [10, 10]
    assert "boogie" not in offered(state)


def test_turns_go_in_seat_order_and_skip_those_who_are_out():
    state = play(rolled(2, "boogie", [14, 20, 6], hp=[10, 1, 10]), "boogie", "move", "end")
    assert about_to_roll(state) == 2
    assert about_to_roll(play(state, *QUIET_TURN)) == 0


def test_a_relative_seat_counts_from_the_decider_and_includes_those_who_are_out():
    state = play(rolled(2, "boogie", [14, 15, 3, 13], hp=[9, 9, 1, 9]), "boogie", "move", "end")
    play(state, "roll:1", "face:crosshairs")
    assert choices(state, "shoot") == ["+2", "+3"]
    assert hp(play(state, "shoot:+3")) == [8, 8, 0, 8]


def test_a_prisoner_may_pay_2_hp_and_take_a_whole_turn():
    state = play(position([8, 20], jailed=[0]), "jail:pay")
    assert (hp(state), in_jail(state, 0), about_to_roll(state)) == ([8, 10], False, 0)


@pytest.mark.parametrize(("left", "ways_out"), [(1, ["roll"]), (2, ["roll"]), (3, ["pay", "roll"])])
def test_paying_to_leave_jail_needs_more_than_2_hp(left, ways_out):
    assert choices(position([8, 20], hp=[left, 3], jailed=[0], max_hp=3), "jail") == ways_out


def test_a_6_frees_a_prisoner_who_then_rolls_anew():
    state = play(position([8, 20], jailed=[0]), "jail:roll")
    assert odds(state) == pytest.approx({f"roll:{pips}": 1 / 6 for pips in range(1, 7)})
    play(state, "roll:6")
    assert (spaces(state)[0], in_jail(state, 0), about_to_roll(state)) == (8, False, 0)


@pytest.mark.parametrize("pips", range(1, 6))
def test_any_other_roll_ends_the_prisoners_turn(pips):
    state = play(position([8, 20], jailed=[0]), "jail:roll", f"roll:{pips}")
    assert (in_jail(state, 0), about_to_roll(state)) == (True, 1)


def test_a_second_failure_ends_the_turn_and_frees_the_prisoner_at_once():
    state = play(position([8, 14], jailed=[0]), *FAILED_ROLL, *QUIET_TURN, *FAILED_ROLL)
    assert (hp(state), in_jail(state, 0), about_to_roll(state)) == ([10, 10], False, 1)


def test_failures_are_counted_afresh_in_each_stay():
    state = position([8, 6], jailed=[0], holds={0: ["bouncer"] * 3}, storm_deck={}, loot_deck={})
    play(state, *FAILED_ROLL, *QUIET_TURN, "jail:pay", "roll:4", "face:wall", "move", *["use:bouncer:+0:4"] * 3)
    play(state, "roll:2", "face:wall", "move", "end", *FAILED_ROLL)
    assert in_jail(state, 0)


def test_a_prisoner_may_first_trade_and_use_any_card_but_the_stink_bomb():
    cards = ["stink_bomb", "clinger", "bouncer", "med_kit", "chug_jug"]
    state = position([8, 9], jailed=[0], holds={0: cards}, owns={1: [1]})
    bounces = {f"bouncer:+1:{steps}" for steps in range(1, 5)}
    assert set(choices(state, "use")) == {"clinger:+1", "med_kit", "chug_jug", *bounces}
    assert choices(state, "offer") == ["+1"]


def test_a_prisoner_who_heals_can_then_pay():
    state = play(position([8, 20], hp=[1, 9], jailed=[0], holds={0: ["med_kit"]}), "use:med_kit")
    assert choices(state, "jail") == ["pay", "roll"]


def test_a_prisoner_whom_the_storm_frees_before_choosing_goes_on_to_the_dice():
    state = position([8, 22], jailed=[0], holds={0: ["bouncer"]})
    play(state, "use:bouncer:+1:2", "storm:jail", "storm:8")
    assert (hp(state), in_jail(state, 0), about_to_roll(state)) == ([10, 10], False, 0)


def test_a_prisoner_can_be_shot_and_shares_its_space_with_visitors():
    state = play(rolled(2, "crosshairs", [8, 8, 8], jailed=[1], holds={0: ["clinger"]}), "shoot:+1", "use:clinger:+2")
    assert hp(state) == [10, 5, 6]


def test_a_player_who_is_out_drops_its_cards_and_loses_its_locations():
    state = rolled(3, "crosshairs", [13, 16, 2], hp=[9, 1, 9], owns={1: [1, 3]}, holds={1: ["scope", "med_kit"]})
    play(state, "shoot:+1")
    assert field(state, "owner") == [None] * 16
    assert hand(state, 0) == []
    assert hand(play(state, "move"), 0) == ["scope", "med_kit"]


def test_a_player_who_is_out_on_its_own_turn_draws_no_storm_card():
    state = moved(3, [30, 12, 20], hp=[1, 9, 9], stormed=[0, 1])
    assert (hp(state), about_to_roll(state)) == ([0, 9, 9], 1)


def test_the_return_of_a_player_who_is_out_is_final_at_once():
    state = play(rolled(1, "boogie", [2, 3, 4, 5], hp=[9, 1, 9, 9]), "boogie")
    assert state.returns() == pytest.approx([0, -1 / 3, 0, 0])


def test_the_game_ends_the_moment_one_player_is_left():
    state = play(rolled(1, "boogie", [5, 12, 20], hp=[1, 1, 1]), "boogie")
    assert state.to_move == stormenv.TERMINAL
    assert state.returns() == pytest.approx([1, -0.5, -0.5])


@pytest.mark.parametrize(
    ("left", "returns"),
    [([5, 9, 2, 8], [-1 / 3, 1, -1 / 3, -1 / 3]), ([9, 2, 9, 8], [1 / 3, -1 / 3, 1 / 3, -1 / 3]), ([4] * 4, [0] * 4)],
)
def test_after_max_turns_those_with_the_most_hp_share_the_win(left, returns):
    state = play(position([14] * 4, hp=left, max_turns=2), *QUIET_TURN, *QUIET_TURN[:-1])
    assert state.to_move == 1
    assert play(state, "end").to_move == stormenv.TERMINAL
    assert state.returns() == pytest.approx(returns)


def test_the_last_turn_includes_its_storm_card():
    state = play(moved(2, [30, 12], max_turns=1), "end", "storm:surge", "roll:6", "roll:1")
    assert state.returns() == [-1, 1]


def test_turns_lost_in_jail_or_to_elimination_count_towards_max_turns():
    state = position([8, 5, 20], hp=[9, 1, 5], jailed=[0], max_turns=2)
    play(state, *FAILED_ROLL, "roll:1", "face:wall", "move")
    assert state.returns() == pytest.approx([1, -0.5, -0.5])


def test_the_rulebooks_example_plays_both_ways():
    start = rolled(5, "crosshairs", [2, 7], walls=[5], stormed=[5])
    through = play(start.clone(), "shoot_wall:5", "move", "claim")
    assert (spaces(through)[0], estate(through, 0), hp(through)) == (7, [7], [10, 10])
    stopped = play(start, "move", "shoot:+1")
    assert (spaces(stopped)[0], field(stopped, "walls"), hp(stopped)) == (5, [], [8, 9])
