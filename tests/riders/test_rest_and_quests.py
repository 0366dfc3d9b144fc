import pytest

import stormenv
from helpers import offered, play
from riders.skirmishes import active, choices, exhausted, field, hit, number, position, spent, wounds


def pass_turn(state):
    return play(state, offered(state)[0], "end")


def test_a_rest_readies_the_cards_and_heals_nobody():
    state = play(position("guardian*a3 berserker@a4 scout@a4", wounds={0: 2}, fields=spent("blade", "bolt")), "rest")
    assert exhausted(state) == [] and wounds(state, 0) == 2 and state.to_move == 1


def test_the_dead_return_in_order_at_home_or_close_to_a_hero_that_began_the_turn_on_the_board():
    state = play(position("berserker@g3", "guardian*a1"), "rest")
    assert field(state, "active") == 0 and choices(state, "place") == ["b1", "g2", "g3"]
    state.apply("place:g3")
    assert field(state, "active") == 2 and choices(state, "place") == ["b1", "g2"]


def test_a_hero_that_has_just_returned_opens_no_return_space():
    assert choices(play(position(""), "rest", "place:b1"), "place") == ["a1", "b1"]


def test_a_hero_with_no_room_stays_dead():
    state = play(position("", "guardian*a1 berserker@b1 scout@b1"), "rest")
    assert field(state, "position")[:3] == [None] * 3 and state.to_move == 1


def test_a_hero_takes_one_relic_where_no_enemy_stands():
    assert field(play(active("scout@b3", relics=["c3", "c3"]), "step:e"), "relics") == [number("c3"), None]
    assert field(play(active("scout@b3", relics=["c3"], monsters=["orc@c3"]), "step:e"), "carrying") == []


def test_a_hero_takes_a_relic_while_passing_through():
    assert field(play(active("scout@b3 guardian*c3", relics=["c3"]), "step:e"), "carrying") == [2]


@pytest.mark.parametrize("has_one", [{"carrying": [0]}, {"delivered": [1, 0]}])
def test_a_guild_that_has_a_relic_takes_no_other(has_one):
    fields = {"relics": [number("c3"), None]} | has_one
    state = play(active("scout@b3 guardian@e1", relics=["c3", "c3"], fields=fields), "step:e")
    assert 2 not in field(state, "carrying")


def test_a_relic_brought_home_wins_only_at_the_end_of_the_turn():
    state = play(active("scout@b3", relics=["b2"]), "step:n", "step:n")
    assert field(state, "delivered") == [1, 0] and field(state, "carrying") == [] and state.to_move == 0
    assert play(state, "end").returns() == [1, -1]


@pytest.mark.parametrize(("relics", "returns"), [([], [1, -1]), (["e5"], [0, 0])])
def test_rival_quests_alone_win_only_where_there_is_no_other_kind(relics, returns):
    state = play(active("guardian@c3", "scout@d3", rival_kills=1, relics=relics), "attack:blade", "target:+1:scout")
    assert play(hit(state, 3), "end").returns() == returns


def test_each_rival_is_a_quest_of_its_own():
    def after(kills):
        state = position("scout@c3", "", "", rival_kills=1, quests_to_win=2, fields={"kills": [kills, *[[0] * 4] * 2]})
        return pass_turn(state).returns()

    assert after([0, 1, 0, 0]) == [0, 0, 0] and after([0, 1, 1, 0]) == [1, -0.5, -0.5]


def test_a_hunt_wins_before_any_respawn():
    state = play(active("guardian@c3", monsters=["orc@c2"], spawns=["e2", "e3"], hunt=1), "attack:blade")
    assert play(hit(play(state, "target:monster:0"), 3), "end").to_move == stormenv.TERMINAL


@pytest.mark.parametrize(
    ("fields", "returns"),
    [({}, [0, 0]), ({"coins": [1, 2]}, [-1, 1]), ({"coins": [1, 2], "delivered": [1, 0], "relics": [None]}, [1, -1])],
)
def test_after_the_last_round_quests_and_then_coins_decide(fields, returns):
    state = pass_turn(position("scout@c3", "scout@e3", relics=["a5"], quests_to_win=2, max_rounds=1, fields=fields))
    assert state.to_move == 1
    assert pass_turn(state).to_move == stormenv.TERMINAL and state.returns() == returns
