"""Turns, movement on foot, Close and sight."""

import pytest

from helpers import offered, play
from riders.skirmishes import active, choices, field, miss_all, position, where


def test_a_turn_activates_a_hero_on_the_board_or_rests():
    assert offered(position("guardian@a1 scout@c3")) == ["activate:guardian", "activate:scout", "rest"]


def test_a_hero_has_three_points():
    state = play(active("guardian@a3"), "step:e", "step:e", "step:n")
    assert where(state, 0) == "c2" and offered(state) == ["end"]


def test_walls_and_shut_doors_stop_a_step():
    assert choices(active("guardian@g3"), "step") == ["n"]
    assert choices(active("guardian@f4"), "step") == ["n", "s", "w"]


def test_a_door_costs_a_point_to_open_or_shut():
    state = play(active("guardian@f4"), "door:e", "step:e", "door:w")
    assert where(state, 0) == "g4" and field(state, "open_doors") == [] and field(state, "points") == 0


def test_a_portal_leads_to_its_twin_for_a_point_and_draws_no_guard():
    state = play(active("guardian@c3", monsters=["orc@c2"], portals=[["c3", "g4"]]), "portal")
    assert where(state, 0) == "g4" and field(state, "points") == 2 and state.to_move == 0


def test_attacking_after_a_step_loses_the_points_left():
    state = play(active("guardian@b3", "scout@d3"), "step:e", "attack:blade", "target:+1:scout")
    miss_all(state)
    assert offered(state) == ["end"]


def test_attacking_first_keeps_the_whole_movement():
    state = play(active("guardian@c3", "scout@d3"), "attack:blade", "target:+1:scout")
    miss_all(state)
    assert field(state, "points") == 3 and "step:w" in offered(state)


def test_two_enemies_block_a_space_and_one_does_not():
    assert "step:e" not in offered(active("scout@b3", "scout@c3", monsters=["orc@c3"]))
    assert "step:e" in offered(active("scout@b3 guardian@c3", monsters=["orc@c3"]))


def test_a_hero_passing_through_can_only_move_on():
    state = play(active("guardian@e4 scout@f4", "scout@f4"), "step:e")
    assert offered(state) == ["step:n", "step:s", "step:w"]


def test_a_full_space_cannot_be_entered_with_the_last_point():
    state = play(active("guardian@a3 scout*d3"), "step:e", "step:e")
    assert "step:e" not in offered(state)


def test_passing_through_counts_room_without_the_hero_itself():
    state = play(active("guardian@g2 berserker@g2 scout@g3", "scout@g3"), "step:s")
    assert offered(state) == ["step:n"]


def test_melee_reaches_the_same_space_and_open_neighbours_only():
    state = active("guardian@f3", "guardian@f3 berserker@g3 scout@e2", monsters=["orc@f2"])
    assert choices(play(state, "attack:blade"), "target") == ["+1:guardian", "monster:0"]


@pytest.mark.parametrize(
    ("archer", "target", "monsters", "seen"),
    [
        ("a3", "f3", [], True),
        ("a3", "g3", [], False),
        ("a4", "g4", [], False),
        ("a3", "e3", ["orc@c3"], True),
        ("a3", "e3", ["orc@c3", "orc@c3"], False),
        ("b2", "c3", ["orc@c2", "orc@c2"], True),
        ("b2", "c3", ["orc@c2", "orc@c2", "orc@b3", "orc@b3"], False),
        ("f2", "g3", [], True),
        ("f4", "g3", [], False),
        ("a2", "c3", ["orc@b3", "orc@b3"], False),
    ],
    ids=[
        "open",
        "wall",
        "door",
        "one",
        "blocked",
        "corner",
        "both-corners",
        "round-a-wall",
        "walled-corner",
        "slanting",
    ],
)
def test_sight_follows_the_line_between_centres(archer, target, monsters, seen):
    state = active(f"scout@{archer}", f"scout@{target}", monsters=monsters)
    assert ("attack:sling" in offered(state) and "+1:scout" in choices(play(state, "attack:sling"), "target")) == seen


def test_friends_never_block_sight():
    assert "attack:sling" in offered(active("scout@a3 guardian*b3", "scout@c3"))


def test_an_open_door_can_be_seen_through():
    assert "attack:sling" in offered(active("scout@a4", "scout@g4", fields={"open_doors": [0]}))
