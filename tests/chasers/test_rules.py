import pytest

import stormenv
from helpers import edited, offered, play

SHEETS = [[5, 2, 4, 3], [2, 5, 6, 3], [3, 4, 1, 6]]
QUIET = ("card:lull", "card:lull")
CARDS = {
    "lull": {},
    "time": {"time_check": True},
    "one": {"knockout": "one"},
    "all": {"knockout": "all"},
    "hail": {"damage": "antenna"},
    "flood": {"damage": "engine"},
    "static": {"debuff": {"data": 2, "driving": 1}},
    "in": {"shift": 2},
    "out": {"shift": -3},
    "near": {"time_check": True, "proximity": [3, 4]},
}


def deck(**copies):
    return [{"name": name, "copies": n, "proximity": [1, 4]} | CARDS[name] for name, n in copies.items()]


def start(players=3, **options):
    defaults = {"num_players": players, "sheets": SHEETS[:players], "deck": deck(**dict.fromkeys(CARDS, 6))}
    return stormenv.load("chasers", **defaults | options).new_state()


def end_round(state, *moves):
    while state.to_move >= 0:
        state.apply("pass")
    return play(state, *moves)


def field(state, name):
    return state.to_dict()[name]


def chances(state):
    return {state.game.outcome_names[outcome]: p for outcome, p in state.chance_outcomes()}


def ending(state):
    assert state.to_move == stormenv.TERMINAL
    return state.game.definition.ending(state), state.returns()[0]


def test_every_seat_rolls_four_different_values_before_anyone_assigns():
    state = play(start(2, sheets=None), "roll:6", "roll:1")
    assert chances(state) == {f"roll:{value}": 1 / 4 for value in (2, 3, 4, 5)}
    play(state, "roll:4", "roll:3")
    assert len(chances(state)) == 6
    play(state, "roll:2", "roll:3", "roll:5", "roll:4")
    assert (state.to_move, offered(state)) == (0, ["assign:1", "assign:3", "assign:4", "assign:6"])
    play(state, "assign:4", "assign:1", "assign:6", "assign:2", "assign:5", "assign:3")
    assert field(state, "sheets") == [[4, 1, 6, 3], [2, 5, 3, 4]]
    assert state.to_move == 0 and "data" in offered(state)


def test_a_skill_is_used_up_for_the_team_even_by_a_failed_check():
    state = play(start(), "drive:closer", "roll:6")
    assert (state.to_move, offered(state)) == (1, ["pass", "track", "data"])


def test_a_player_who_passed_decides_again_after_an_attempt():
    state = play(start(), "pass", "pass", "data", "roll:6")
    assert state.to_move == 0
    assert play(state, "pass").to_move == 1
    assert play(state, "track", "roll:6").to_move == 0
    assert field(play(state, "pass"), "phase") == "first_card"


@pytest.mark.parametrize(("proximity", "highest"), [(1, 4), (2, 4), (3, 3), (4, 2)])
def test_checks_get_harder_near_the_storm_and_data_pays_the_proximity(proximity, highest):
    points = [field(play(start(start_proximity=proximity), "data", f"roll:{n}"), "points") for n in range(1, 7)]
    assert points == [proximity] * highest + [0] * (6 - highest)


def test_a_one_always_passes():
    state = edited(start(start_proximity=4), debuffs=[0, 0, 6, 0])
    assert field(play(state, "data", "roll:1"), "points") == 4


@pytest.mark.parametrize(
    ("before", "action", "after"),
    [(1, "closer", 3), (2, "closer", 4), (3, "closer", 4), (3, "away", 1), (4, "away", 2)],
)
def test_driving_moves_two(before, action, after):
    assert field(play(start(start_proximity=before), f"drive:{action}", "roll:1"), "proximity") == after


def test_nobody_drives_closer_than_four():
    assert "drive:closer" not in offered(start(start_proximity=4))


@pytest.mark.parametrize("proximity", [1, 2])
def test_an_escape_scores_the_points_without_the_bonus(proximity):
    state = play(start(start_proximity=proximity), "data", "roll:1", "drive:away", "roll:2")
    assert ending(state) == ("escape", proximity)
    assert state.returns() == [proximity] * 3


def test_a_tracked_card_is_drawn_first():
    state = end_round(play(start(deck=deck(lull=3, hail=2)), "track", "roll:2", "card:hail"))
    assert chances(state) == {"card:hail": 1}
    assert chances(play(state, "card:hail")) == {"card:lull": 3 / 4, "card:hail": 1 / 4}


def test_a_tracked_time_check_may_be_shuffled_after_a_second_check():
    seen = play(start(), "track", "roll:2", "card:near")
    failed = play(seen.clone(), "roll:3")
    assert failed.to_move == 1 and chances(end_round(failed)) == {"card:near": 1}
    passed = play(seen, "roll:2")
    assert (passed.to_move, offered(passed)) == (0, ["shuffle", "keep"])
    assert chances(end_round(play(passed.clone(), "keep"))) == {"card:near": 1}
    assert len(chances(end_round(play(passed, "shuffle")))) == len(CARDS)


def test_damaged_gear_blocks_its_skill_until_it_is_fixed_and_then_works_at_once():
    state = end_round(start(), "card:hail", "card:flood")
    assert offered(state) == ["pass", "track", "fix:engine", "fix:antenna"]
    assert offered(play(state.clone(), "fix:antenna", "roll:4")) == ["pass", "track"]
    assert offered(play(state, "fix:antenna", "roll:3")) == ["pass", "track", "data"]


def test_debuffs_add_up_and_last_one_round():
    state = end_round(start(), "card:static", "card:static")
    assert field(state, "debuffs") == [2, 0, 4, 0]
    assert field(play(state.clone(), "pass", "data", "roll:2"), "points") == 1
    assert field(play(state.clone(), "pass", "data", "roll:3"), "points") == 0
    assert field(end_round(state, *QUIET), "debuffs") == [0, 0, 0, 0]


def test_cards_trigger_before_the_storm_moves_off():
    state = end_round(start(start_proximity=3), "card:near", "card:near")
    assert (field(state, "time_checks"), field(state, "proximity")) == (2, 2)
    assert field(end_round(state, "card:in", "card:near"), "time_checks") == 2
    assert field(state, "deck")[-1] == 3


@pytest.mark.parametrize(
    ("before", "cards", "after"),
    [(1, "lull lull", 1), (1, "in lull", 3), (4, "in lull", 4), (4, "in out", 1), (4, "out in", 3)],
)
def test_shifts_follow_the_fall_in_the_order_drawn_and_stay_on_the_track(before, cards, after):
    state = end_round(start(start_proximity=before), *(f"card:{name}" for name in cards.split()))
    assert field(state, "proximity") == after


def test_a_victim_is_picked_among_the_awake_and_misses_one_round():
    state = end_round(start(), "card:one", "card:one", "victim:0")
    assert chances(state) == {"victim:1": 0.5, "victim:2": 0.5}
    assert play(state, "victim:2").to_move == 1
    assert play(state, "data", "roll:1", *QUIET).to_move == 0
    assert field(state, "knockouts") == [1, 0, 1]


@pytest.mark.parametrize("moves", ["card:all card:one", "card:all card:all", "card:one card:all victim:1"])
def test_nobody_is_knocked_out_twice_in_a_round_and_a_sleeping_team_draws_again(moves):
    state = end_round(start(), *moves.split())
    assert (field(state, "knockouts"), field(state, "phase")) == ([1, 1, 1], "first_card")


def test_the_first_ending_drawn_stops_the_game():
    state = play(start(knockouts_to_die=1, time_checks_to_end=1, bonus=7), "data", "roll:1")
    assert ending(end_round(state.clone(), "card:time", "card:all")) == ("storm lost", 8)
    assert ending(end_round(state.clone(), "card:all", "card:time")) == ("death", 0)
    assert ending(end_round(state, "card:one", "card:time", "victim:2")) == ("death", 0)


def test_the_last_card_is_drawn_alone_and_an_empty_deck_loses_the_storm():
    state = end_round(start(deck=deck(lull=2, one=1)), *QUIET)
    assert ending(end_round(state, "card:one", "victim:0")) == ("storm lost", 5)


def test_the_last_card_can_still_kill():
    assert ending(end_round(start(deck=deck(all=1), knockouts_to_die=1), "card:all")) == ("death", 0)


def test_moves_are_told_with_their_results():
    state = play(start(), "data")
    assert state.tell("roll:5") == "Player 0 rolls 5, needing 4 or less, and fails."
    told = end_round(play(state, "roll:5")).tell("card:near")
    assert told == "The team draws near (a time check at 3-4), but the van is out of its range."
