"""Rolls, wounds and the monsters' reactions."""

import stormenv
from helpers import edited, offered, play
from riders.skirmishes import (
    CRIT,
    HIT,
    MISS,
    active,
    choices,
    exhausted,
    field,
    hit,
    miss_all,
    monster,
    number,
    odds,
    position,
    spent,
    where,
    wounds,
)


def attacking(hero, weapon, rival="guardian@d3", **setting):
    return play(active(f"{hero}@c3", rival, **setting), f"attack:{weapon}", f"target:+1:{rival[:-3]}")


def hunting(hero, weapon, *monsters, rival="", **setting):
    return play(active(hero, rival, monsters=monsters, **setting), f"attack:{weapon}", "target:monster:0")


def test_melee_ranged_and_defense_dice_have_their_own_odds():
    assert odds(attacking("scout", "sling")) == [2, 1, 3]
    state = attacking("guardian", "blade")
    assert odds(state) == [3, 1, 2]
    assert odds(play(state, HIT, HIT, HIT)) == [1, 1, 4]


def test_an_attack_needs_a_ready_card_and_a_target_and_exhausts_the_card():
    assert choices(active("berserker@a3", "scout@d3"), "attack") == ["drain"]
    assert choices(active("berserker@c3", "scout@d3", fields=spent("drain")), "attack") == ["parry"]
    assert exhausted(attacking("berserker", "parry")) == ["parry"]


def test_a_crit_is_a_success_and_adds_a_die():
    state = play(attacking("guardian", "blade"), CRIT)
    assert miss_all(state) == 3 and field(state, "hits") == 1


def test_a_roll_stops_at_thirty_successes():
    state = play(attacking("guardian", "blade"), *[CRIT] * 30)
    assert field(state, "phase") == "defense_roll" and field(state, "hits") == 30


def test_a_cards_reroll_and_defense_count_even_while_it_is_exhausted():
    assert miss_all(attacking("scout", "sling", fields=spent("bolt"))) == 2 + 1
    tired = {"exhausted": spent("parry")["exhausted"][::-1]}
    assert miss_all(play(attacking("guardian", "blade", "berserker@d3", fields=tired), HIT, MISS, MISS)) == 1 + 1


def test_there_is_no_defense_without_a_success():
    assert play(attacking("guardian", "blade"), MISS, MISS, MISS).to_move == 0


def test_wounds_are_successes_less_saves_and_the_whole_defense_is_rolled():
    state = play(attacking("guardian", "blade"), HIT, HIT, HIT, HIT, MISS, MISS, MISS)
    assert wounds(state, 3) == 2
    state = play(attacking("guardian", "blade"), HIT, MISS, MISS, HIT, HIT)
    assert miss_all(state) == 2 and wounds(state, 3) == 0


def test_a_wounded_berserker_attacks_and_defends_with_one_more_die():
    assert miss_all(attacking("berserker", "parry")) == 2
    assert miss_all(attacking("berserker", "parry", wounds={1: 1})) == 3
    assert miss_all(play(attacking("guardian", "blade", "berserker@d3", wounds={4: 1}), HIT, MISS, MISS)) == 3


def test_drain_heals_for_each_success_before_the_defense():
    state = play(attacking("berserker", "drain", wounds={1: 3}), HIT, CRIT, MISS, MISS)
    assert wounds(state, 1) == 1 and field(state, "phase") == "defense_roll"


def test_a_dead_hero_leaves_the_board_drops_its_relic_and_pays_a_coin():
    carrying = {"carrying": [5], "relics": [None]}
    state = hit(attacking("guardian", "blade", "scout@d3", relics=["a5"], fields=carrying), 3)
    assert where(state, 5) is None and field(state, "relics") == [number("d3")] and field(state, "coins") == [1, 0]


def test_close_monsters_attack_by_number_before_a_step():
    state = play(active("guardian@c3", monsters=["goblin@c4", "orc@c3"]), "step:w")
    assert (where(state, 0), odds(state), miss_all(state)) == ("c3", [2, 1, 3], 2)
    assert (odds(state), miss_all(state), where(state, 0)) == ([3, 1, 2], 3, "b3")


def test_a_scout_on_foot_draws_no_guard_by_stepping():
    assert where(play(active("scout@c3", monsters=["orc@c2"]), "step:s"), 2) == "c4"


def test_reactions_and_the_activation_stop_when_the_hero_dies_and_the_other_guilds_get_a_coin():
    state = hit(play(active("guardian@c3", "", "", monsters=["orc@c2", "orc@c4"]), "step:w"), 4)
    assert state.to_move == 1 and field(state, "coins") == [0, 1, 1] and not any(map(any, field(state, "kills")))


def test_guards_attack_after_an_attack_on_someone_else():
    state = attacking("scout", "sling", monsters=["orc@c2"])
    miss_all(state)
    assert field(state, "attacker") == monster()


def test_no_guard_attacks_if_the_target_was_one_of_them():
    state = hit(hunting("guardian@c3", "blade", "orc@c2", "orc@c4"), 3)
    assert state.to_move == 0


def test_payback_comes_after_the_guards():
    state = hunting("scout@c3", "sling", "goblin@f3", "orc@c2")
    attackers = [field(state, "attacker") for _ in range(3) if miss_all(state)]
    assert attackers == [monster(1), monster(0), None]


def test_a_killed_monster_strikes_back_before_it_leaves_the_board():
    state = hit(hunting("guardian@c3", "blade", "orc@c2", hunt=1), 2)
    assert where(state, monster()) == "c2" and field(state, "hunted") == [1, 0] and field(state, "coins") == [1, 0]
    assert miss_all(state) == 3 and where(state, monster()) is None


def test_only_this_attacks_wounds_count_towards_overkill():
    assert hit(hunting("guardian@c3", "blade", "orc@c2", wounds={6: 1}), 2).to_move == stormenv.CHANCE
    assert hit(hunting("guardian@c3", "blade", "orc@c2"), 3).to_move == 0


def test_a_monster_moves_the_fewest_steps_and_then_in_reading_order_to_strike_back():
    state = hunting("scout@c3", "sling", "troll@d4")
    miss_all(state)
    assert where(state, monster()) == "d3" and field(state, "attacker") == monster()


def test_a_monster_that_cannot_reach_stays_and_keeps_its_wounds():
    state = hit(hunting("scout@a3", "sling", "orc@d3"), 1)
    assert (where(state, monster()), wounds(state, monster()), state.to_move) == ("d3", 1, 0)


def test_a_monster_takes_no_portal_and_passes_no_blocked_space():
    state = hunting("scout@b3 guardian*d3", "sling", "troll@e3", portals=[["e3", "b2"]])
    miss_all(state)
    assert where(state, monster()) == "e3" and state.to_move == 0


def ended_with_dead_monsters(dead, living, **setting):
    state = position("guardian*c3", monsters=[f"orc@{column}5" for column in "abcde"[:dead]] + living, **setting)
    spaces = field(state, "position")
    return play(edited(state, position=spaces[:6] + [None] * dead + spaces[6 + dead :]), "activate:guardian", "end")


def test_monsters_respawn_once_five_or_all_are_dead():
    assert ended_with_dead_monsters(4, ["orc@e1"], spawns=["e2", "e3"]).to_move == 1
    assert ended_with_dead_monsters(5, ["orc@e1"]).to_move == 1
    assert offered(ended_with_dead_monsters(5, ["orc@e1"], spawns=["e2", "e3"])) == ["spawn:e2", "spawn:e3"]
    assert offered(ended_with_dead_monsters(1, [], spawns=["e2", "e3"])) == ["spawn:e2", "spawn:e3"]


def test_a_monster_that_spawns_on_a_full_space_stays_dead():
    state = play(ended_with_dead_monsters(2, [], spawns=["c3", "e3"]), "spawn:c3", "spawn:e3")
    assert (where(state, monster(0)), where(state, monster(1)), state.to_move) == (None, "e3", 1)
