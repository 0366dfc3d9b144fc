"""A test for each sentence of the rules about mounts."""

import stormenv
from helpers import offered, play
from riders.skirmishes import (
    HEROES,
    HIT,
    MISS,
    active,
    charge,
    choices,
    exhausted,
    field,
    hit,
    miss_all,
    monster,
    odds,
    position,
    rides,
    spent,
    where,
    wounds,
)

GUARDIAN, BERSERKER, SCOUT, RIVAL_GUARDIAN, RIVAL_BERSERKER, RIVAL_SCOUT = range(6)
DEAD_MOUNT = {"mount_wounds": [5, 0]}


def test_each_guild_picks_a_mount_an_upgrade_and_a_rider_and_may_pick_alike():
    state = play(stormenv.load("riders").new_state(), "first:1")
    for seat in (1, 0):
        for kind, names in [("steed", ["charger", "drake"]), ("upgrade", ["barding", "spurs"]), ("rider", HEROES)]:
            assert (state.to_move, choices(state, kind)) == (seat, sorted(names))
            state.apply(f"{kind}:{names[1]}")
    assert state.to_move == 1 and field(state, "phase") == "turn"


def test_the_rider_starts_on_the_first_space_and_the_others_on_the_second():
    state = play(stormenv.load("riders").new_state(), "first:0", "steed:drake", "upgrade:spurs", "rider:scout")
    assert [where(state, hero) for hero in range(3)] == ["b1", "b1", "a1"]
    assert field(state, "mounted") == [SCOUT]


def test_a_rider_fills_its_space():
    state = active("guardian@b3 scout*c3")
    play(state, "step:n", "step:s")
    assert "step:e" not in offered(state)


def test_an_enemy_rider_alone_blocks_a_space():
    assert "step:e" not in offered(active("guardian@b3", "scout*c3"))
    assert "step:e" in offered(active("guardian@b3", "scout@c3"))


def test_an_enemy_rider_blocks_sight():
    state = play(active("scout@a3", "guardian*b3 scout@c3"), "attack:sling")
    assert choices(state, "target") == ["+1:guardian"]


def test_mounting_costs_a_point_and_puts_the_mount_under_the_hero():
    state = play(active("scout@c3"), "mount")
    assert rides(state, SCOUT) and where(state, SCOUT) == "c3" and field(state, "points") == 2


def test_a_rider_cannot_mount_again():
    assert "mount" not in offered(active("scout*c3"))


def test_a_dead_mount_cannot_be_mounted():
    assert "mount" not in offered(active("scout@c3", fields=DEAD_MOUNT))


def test_a_mount_that_is_on_the_board_cannot_be_mounted():
    assert "mount" not in offered(active("scout@c3 guardian*d3"))


def test_mounting_shoves_the_other_figure_in_the_space():
    state = play(active("scout@c3 guardian@c3"), "mount", "shove:w")
    assert where(state, GUARDIAN) == "b3"


def test_mounting_is_illegal_if_the_other_figure_cannot_be_shoved():
    assert "mount" not in offered(active("scout@g4 guardian@g4"))
    assert "mount" in offered(active("scout@g4"))


def test_dismounting_costs_a_point_and_leaves_the_hero_where_it_is():
    state = play(active("scout*c3"), "dismount")
    assert not rides(state, SCOUT) and where(state, SCOUT) == "c3" and field(state, "points") == 2


def test_a_mount_keeps_its_wounds_off_the_board():
    state = play(active("scout*c3", fields={"mount_wounds": [2, 0]}), "dismount", "mount")
    assert field(state, "mount_wounds") == [2, 0]


def test_neither_mounting_nor_dismounting_draws_a_guard():
    state = play(active("guardian*c3", monsters=["orc@c2"]), "dismount", "mount")
    assert state.to_move == 0 and field(state, "points") == 1


def test_a_rider_enters_a_blocked_space_and_shoves_everyone_there():
    state = play(active("guardian*b3", "berserker@c3 scout@c3"), "step:e", "shove:n", "shove:s")
    assert [where(state, hero) for hero in (GUARDIAN, RIVAL_BERSERKER, RIVAL_SCOUT)] == ["c3", "c2", "c4"]


def test_the_space_just_left_counts_as_empty_for_a_shove():
    state = play(active("guardian*g2", "scout*g3"), "step:s")
    assert choices(state, "shove") == ["n"]


def test_a_rider_cannot_take_a_portal_to_figures_that_do_not_all_fit():
    assert "portal" not in offered(active("guardian*c3", "scout@g4", portals=[["c3", "g4"]]))
    assert "portal" in offered(active("guardian*c3", "scout@g3", portals=[["c3", "g3"]]))


def test_a_shoved_figure_needs_an_open_edge_and_room():
    state = play(active("guardian*e4 berserker@f3", "scout*f4"), "step:e")
    assert choices(state, "shove") == ["s", "w"]


def test_heroes_are_shoved_by_absolute_seat_and_before_monsters():
    state = play(active("guardian*b3 scout@c3", "guardian@c3"), "step:e", "shove:n", "shove:s")
    assert (where(state, SCOUT), where(state, RIVAL_GUARDIAN)) == ("c2", "c4")
    state = play(active("guardian*a3", "scout@c3", monsters=["orc@c3"], portals=[["a3", "c3"]]), "portal", "shove:n")
    assert (where(state, RIVAL_SCOUT), where(state, monster())) == ("c2", "c3")


def test_being_shoved_draws_no_guard_and_takes_no_relic():
    state = play(active("guardian*b3 berserker@c3", monsters=["orc@d3"], relics=["c2"]), "step:e", "shove:n")
    assert state.to_move == 0 and field(state, "carrying") == []


def test_being_shoved_home_delivers_no_relic():
    carrying = {"carrying": [SCOUT], "relics": [None]}
    state = play(active("guardian*b3 scout@b2", relics=["e3"], fields=carrying), "step:n", "shove:n")
    assert where(state, SCOUT) == "b1" and field(state, "delivered") == [0, 0]


def test_a_rider_takes_a_relic_once_the_enemy_on_it_is_shoved():
    state = play(active("guardian*b3", "scout@c3", relics=["c3"]), "step:e")
    assert field(state, "carrying") == []
    assert field(play(state, "shove:e"), "carrying") == [GUARDIAN]


def test_mounting_takes_a_relic():
    assert field(play(active("scout@c3", relics=["c3"]), "mount"), "carrying") == [SCOUT]


def test_only_a_rider_whose_mount_has_an_attack_can_use_it():
    assert "attack:mount" in offered(active("guardian*a3", "scout@e3", steed="drake"))
    assert "attack:mount" not in offered(active("guardian@a3", "scout@e3", steed="drake"))
    assert "attack:mount" not in offered(active("guardian*a3", "scout@b3", steed="charger"))


def test_the_mounts_attack_is_the_activations_one_attack_and_exhausts_it():
    state = play(active("guardian*a3", "scout@b3", steed="drake"), "attack:mount", "target:+1:scout")
    assert odds(state) == [2, 1, 3] and miss_all(state) == 3
    assert exhausted(state) == ["mount"] and choices(state, "attack") == []


def test_a_change_of_rider_does_not_ready_the_mount():
    state = play(active("scout@a3", "scout@b3", steed="drake", fields=spent("mount")), "mount")
    assert choices(state, "attack") == ["bolt", "sling"]


def test_a_rest_readies_the_mount_but_does_not_heal_it():
    state = position("guardian*a3 berserker@a4 scout@a4", fields=spent("mount") | {"mount_wounds": [2, 0]})
    play(state, "rest")
    assert exhausted(state) == [] and field(state, "mount_wounds") == [2, 0]


def test_a_rider_and_its_mount_are_one_target():
    assert choices(play(active("guardian@c3", "scout*d3"), "attack:blade"), "target") == ["+1:scout"]


def test_barding_adds_a_defense_die_only_while_mounted():
    for rival, dice in [("guardian*d3", 5), ("guardian@d3", 4)]:
        state = play(active("guardian@c3", rival), "attack:blade", "target:+1:guardian", HIT, MISS, MISS)
        assert miss_all(state) == dice


def test_spurs_add_a_reroll_to_attack_and_defense_only_while_mounted():
    for mark, extra in [("*", 1), ("@", 0)]:
        state = play(active(f"guardian{mark}c3", f"guardian{mark}d3", upgrade="spurs"), "attack:blade")
        play(state, "target:+1:guardian", HIT)
        assert (miss_all(state), miss_all(state)) == (2 + extra, 4 + extra)


def test_the_mounts_attack_has_the_rerolls_of_the_cards_and_the_upgrade():
    state = play(active("scout*a3", "scout@e3", steed="drake", upgrade="spurs"), "attack:mount", "target:+1:scout")
    assert miss_all(state) == 3 + 2


def test_fury_adds_no_die_to_the_mounts_attack():
    state = active("berserker*a3", "scout@e3", steed="drake", wounds={BERSERKER: 1})
    assert miss_all(play(state, "attack:mount", "target:+1:scout")) == 3


def test_drain_never_heals_the_mount():
    state = active("berserker*a3", "scout@e3", wounds={BERSERKER: 1}, fields={"mount_wounds": [2, 0]})
    hit(play(state, "attack:drain", "target:+1:scout"), 2)
    assert wounds(state, BERSERKER) == 0 and field(state, "mount_wounds")[0] == 2


def test_the_riders_guild_splits_its_wounds():
    state = hit(charge(), 2)
    assert state.to_move == 1 and choices(state, "split") == ["0", "1", "2"]
    state.apply("split:1")
    assert wounds(state, RIVAL_SCOUT) == 1 and field(state, "mount_wounds") == [0, 1] and state.to_move == 0


def test_neither_rider_nor_mount_takes_more_than_its_life_left():
    assert choices(hit(charge(mount_wounds=2), 4), "split") == ["1", "2", "3"]


def test_there_is_no_split_without_wounds():
    state = play(charge(), HIT, MISS, MISS, HIT)
    miss_all(state)
    assert state.to_move == 0 and field(state, "phase") == "act"


def test_wounds_that_reach_both_lives_kill_both():
    state = hit(charge(rider_wounds=1, mount_wounds=3), 4)
    assert where(state, RIVAL_SCOUT) is None and field(state, "mount_wounds") == [0, 5] and state.to_move == 0


def test_a_dead_riders_mount_can_be_mounted_by_any_hero_of_its_guild():
    state = play(hit(charge(), 3), "split:0", "end", "activate:guardian", "mount")
    assert where(state, RIVAL_SCOUT) is None and field(state, "mounted") == [RIVAL_GUARDIAN]


def test_a_dead_mount_leaves_its_rider_on_foot_there():
    state = play(hit(charge(), 5), "split:5")
    assert where(state, RIVAL_SCOUT) == "d3" and not rides(state, RIVAL_SCOUT)


def test_killing_a_mount_counts_for_no_quest_and_no_coin():
    state = play(hit(charge(), 5), "split:5")
    assert field(state, "kills")[0][1] == 0 and field(state, "coins") == [0, 0]


def test_a_rider_that_dies_by_its_own_split_counts_as_a_kill():
    state = play(hit(charge(), 3), "split:0")
    assert field(state, "kills")[0][1] == 1 and field(state, "coins") == [1, 0]


def test_a_mounted_scout_draws_guards():
    assert play(active("scout*c3", monsters=["orc@c2"]), "step:s").to_move == stormenv.CHANCE


def test_a_step_that_only_a_rider_could_take_is_undone_if_a_guard_kills_the_mount():
    state = active("guardian*b3", "scout*c3", monsters=["orc@b2"], fields={"mount_wounds": [4, 0]})
    play(hit(play(state, "step:e"), 1), "split:1")
    assert where(state, GUARDIAN) == "b3" and field(state, "points") == 3


def test_a_dead_mount_comes_back_unwounded_under_a_hero_whose_mate_is_shoved():
    state = play(position("guardian@c3 berserker@c3 scout@e3", fields=DEAD_MOUNT), "rest", "revive:guardian", "shove:n")
    assert rides(state, GUARDIAN) and where(state, BERSERKER) == "c2" and field(state, "mount_wounds") == [0, 0]


def test_a_mount_cannot_come_back_under_a_hero_whose_mate_cannot_be_shoved():
    state = play(position("guardian@g4 berserker@g4 scout@e3", fields=DEAD_MOUNT), "rest")
    assert choices(state, "revive") == ["scout"]


def test_a_mount_can_bring_a_dead_hero_back_before_the_other_heroes():
    state = play(position("guardian@c3", "scout@c2", fields=DEAD_MOUNT), "rest", "revive:scout")
    assert choices(state, "place") == ["a1", "b1", "b3", "c2", "c3", "c4", "d3"]
    play(state, "place:c2", "shove:n")
    assert rides(state, SCOUT) and where(state, RIVAL_SCOUT) == "c1" and field(state, "active") == BERSERKER


def test_a_mount_with_no_way_back_is_alive_off_the_board():
    state = position("guardian@g4 berserker@g4 scout@g3", "guardian@g3 scout*g2", fields=DEAD_MOUNT)
    state = play(state, "rest")
    assert field(state, "mount_wounds") == [0, 0] and field(state, "mounted") == [RIVAL_SCOUT] and state.to_move == 1
