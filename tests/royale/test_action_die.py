"""The four faces, and sight."""

import pytest

from helpers import offered, play
from royale.positions import choices, field, hp, rolled, spaces_for


def seen_from(space, walls=()):
    """The spaces on which a rival could be shot."""
    return {other for other in range(32) if choices(rolled(1, "crosshairs", [space, other], walls=walls), "shoot")}


@pytest.mark.parametrize(
    ("face", "actions"),
    [
        ("bandages", {"bandage"}),
        ("boogie", {"boogie"}),
        ("wall", {"wall:2"}),
        ("crosshairs", {"shoot:+1", "shoot_wall:7"}),
    ],
)
def test_a_face_allows_only_its_own_actions_and_only_once(face, actions):
    state = rolled(1, face, [2, 4], walls=[7])
    assert set(offered(state)) == {"move", *actions}
    for action in actions:
        assert offered(play(state.clone(), action)) == ["move"]


@pytest.mark.parametrize(("before", "after"), [(1, 3), (13, 15), (14, 15)])
def test_a_bandage_heals_2_up_to_max_hp(before, after):
    assert hp(play(rolled(1, "bandages", [2, 20], hp=[before, 9]), "bandage")) == [after, 9]


def test_a_bandage_is_legal_only_below_max_hp():
    state = rolled(1, "bandages", [5, 20], max_hp=3)
    assert offered(state) == ["move"]
    assert hp(play(state, "move", "bandage")) == [3, 3]


def test_a_boogie_costs_every_rival_without_a_bush_1_hp_and_fells_every_wall():
    state = play(rolled(1, "boogie", [2, 20, 3, 8], walls=[2, 20, 27], holds={2: ["bush"]}, jailed=[3]), "boogie")
    assert (hp(state), field(state, "walls")) == ([10, 9, 10, 9], [])


def test_a_boogie_is_legal_even_if_it_changes_nothing():
    assert "boogie" in offered(rolled(1, "boogie", [2, 20], holds={1: ["bush"]}))


def test_a_bush_does_not_stop_a_shot():
    assert hp(play(rolled(1, "crosshairs", [2, 3], holds={1: ["bush"]}), "shoot:+1")) == [10, 9]


def test_before_the_move_a_wall_can_go_only_where_the_player_stands():
    state = rolled(4, "wall", [12, 20])
    assert spaces_for(state, "wall") == [12]
    assert field(play(state, "wall:12"), "walls") == [12]


def test_after_the_move_a_wall_can_go_on_any_space_that_it_covered():
    assert spaces_for(play(rolled(4, "wall", [30, 20]), "move"), "wall") == [0, 1, 2, 30, 31]


def test_a_move_cut_short_covers_only_the_spaces_up_to_the_wall():
    assert spaces_for(play(rolled(6, "wall", [12, 20], walls=[14]), "move"), "wall") == [12, 13, 14]


def test_a_space_takes_only_one_wall():
    state = rolled(2, "wall", [12, 20], walls=[12])
    assert spaces_for(state, "wall") == []
    assert spaces_for(play(state, "move"), "wall") == [13, 14]


def test_the_spaces_that_a_bouncer_covers_take_no_wall():
    state = play(rolled(2, "wall", [10, 20], holds={0: ["bouncer"] * 2}), "use:bouncer:+0:4")
    assert spaces_for(state, "wall") == [14]
    assert spaces_for(play(state, "move", "use:bouncer:+0:2"), "wall") == [14, 15, 16, 18]


@pytest.mark.parametrize(("max_walls", "standing", "allowed"), [(0, 0, []), (1, 0, [2]), (8, 7, [2]), (8, 8, [])])
def test_a_wall_can_be_built_only_while_fewer_than_max_walls_stand(max_walls, standing, allowed):
    assert (
        spaces_for(rolled(1, "wall", [2, 20], walls=range(10, 10 + standing), max_walls=max_walls), "wall") == allowed
    )


def test_a_wall_that_the_move_fells_makes_room_for_another():
    assert spaces_for(play(rolled(3, "wall", [15, 20], walls=[16], max_walls=1), "move"), "wall") == [15, 16]


@pytest.mark.parametrize(
    ("cards", "damage"),
    [
        ([], 1),
        (["scope"], 1),
        (["rare_weapon", "rare_weapon"], 2),
        (["rare_weapon", "epic_weapon"], 3),
        (["rare_weapon", "epic_weapon", "legendary_weapon"], 4),
    ],
)
def test_a_shot_deals_the_damage_of_the_best_weapon_and_spends_no_card(cards, damage):
    state = play(rolled(1, "crosshairs", [2, 5, 5], holds={0: cards}), "shoot:+2")
    assert hp(state) == [10, 10, 10 - damage]
    assert sum(field(state, "hand")[0]) == len(cards)


@pytest.mark.parametrize(
    ("space", "seen"),
    [
        (1, range(9)),
        (15, range(8, 17)),
        (27, [*range(24, 32), 0]),
        (16, range(8, 25)),
        (0, [*range(24, 32), *range(9)]),
    ],
)
def test_a_player_sees_its_side_with_both_corners_and_from_a_corner_two_sides(space, seen):
    assert seen_from(space) == set(seen)


def test_a_wall_hides_the_player_on_it_and_all_beyond():
    assert seen_from(12, walls=[9, 15]) == {10, 11, 12, 13, 14}


def test_a_wall_on_the_viewers_space_hides_nothing():
    assert seen_from(12, walls=[12]) == set(range(8, 17))


def test_a_shot_is_aimed_from_where_the_shooter_stands_now():
    state = rolled(4, "crosshairs", [6, 2, 15])
    assert choices(state, "shoot") == ["+1"]
    assert choices(play(state, "move"), "shoot") == ["+2"]


def test_the_walls_in_sight_are_the_nearest_each_way_and_the_one_underfoot():
    state = rolled(1, "crosshairs", [12, 20], walls=[8, 10, 12, 16, 17])
    assert spaces_for(state, "shoot_wall") == [10, 12, 16]
    assert field(play(state, "shoot_wall:10"), "walls") == [8, 12, 16, 17]


def test_a_scope_shoots_any_player_but_no_more_walls():
    state = rolled(1, "crosshairs", [2, 20, 7], walls=[4, 7, 20], holds={0: ["scope"]})
    assert (choices(state, "shoot"), spaces_for(state, "shoot_wall")) == (["+1", "+2"], [4])


def test_shots_and_cards_target_only_players_in_the_game():
    holds = {0: ["scope", "clinger", "clinger", "bouncer"], 1: ["bush"]}
    state = play(rolled(1, "crosshairs", [2, 3, 20], hp=[9, 4, 9], holds=holds), "use:clinger:+1")
    assert "shoot:+2" in offered(state)
    assert [name for name in offered(state) if "+1" in name] == []
