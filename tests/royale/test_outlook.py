"""The `outlook` encoding."""

import pytest

from helpers import play
from royale.positions import hp, rolled


def seen(state, seat=0, encoding="outlook"):
    names = state.game.encoding_named(encoding).layout.names
    return dict(zip(names, state.observation(seat, encoding).tolist(), strict=True))


def test_it_starts_with_the_vector():
    state = rolled(3, "wall", [2, 9, 20], owns={1: [5], 2: [7]}, holds={0: ["bouncer"]})
    vector = state.observation(1, "vector")
    assert state.observation(1, "outlook")[: len(vector)].tolist() == vector.tolist()


def test_a_road_follows_a_known_roll_and_averages_the_others_up_to_a_wall():
    view = seen(rolled(3, "boogie", [2, 9], hp=[1, 1], stormed=[5, 12], walls=[12]))
    assert view["road:+0:doom"] == 1
    assert view["road:+1:doom"] == pytest.approx(4 / 6)
    assert (view["next_wall:+0:doom"], view["next_wall:+1:doom"]) == (0, 1)


@pytest.mark.parametrize(
    ("start", "setting", "survives", "in_v0"),
    [
        (30, {"hp": [1, 3], "owns": {1: [1]}}, True, 1),
        (30, {"hp": [1, 3], "owns": {1: [1]}, "stormed": [0]}, False, 1),
        (30, {"hp": [2, 3], "stormed": [1], "max_hp": 3, "location_storm_costs": [3] * 16}, False, 1),
        (21, {"hp": [2, 3], "stormed": [8]}, False, 0),
    ],
)
def test_doom_in_v1_is_what_the_move_really_does(start, setting, survives, in_v0):
    state = rolled(3, "boogie", [start, 12], holds={0: ["bouncer"]}, **setting)
    old, new = seen(state), seen(state, encoding="outlook-v1")
    assert old["road:+0:doom"] == old["bounce_doom:+0:3"] == in_v0
    assert new["road:+0:doom"] == new["bounce_doom:+0:3"] == (not survives)
    assert all(new[name] == value for name, value in old.items() if "doom" not in name)
    assert (hp(play(state, "move"))[0] > 0) == survives


def test_a_wall_beyond_go_counts_the_bonus_in_v1():
    state = rolled(1, "wall", [30, 12], hp=[1, 15], owns={1: [1]}, walls=[1])
    old, new = seen(state), seen(state, encoding="outlook-v1")
    assert [(view["next_wall:+0:doom"], view["arrival:1:doom"]) for view in (old, new)] == [(1, 1), (0, 0)]
    assert (new["go_gain:+0"], new["go_gain:+1"]) == (1, 0)


def test_it_tells_whom_the_mover_could_shoot_before_and_after_moving():
    view = seen(rolled(5, "crosshairs", [5, 2, 14], hp=[5, 1, 2]))
    columns = ("target", "target_after_move", "one_shot")
    assert [[view[f"danger:+{k}:{column}"] for column in columns] for k in (1, 2)] == [[1, 0, 1], [0, 1, 0]]


def test_an_open_offer_shows_each_sides_gain_and_loss():
    state = rolled(1, "boogie", [2, 20], holds={0: ["scope"], 1: ["legendary_weapon"]})
    view = seen(play(state, "offer:+1", "give:scope", "ask:legendary_weapon", "send"), seat=1)
    assert view["trade_gain:+0:scope"] == view["trade_loss:+0:damage"] == view["trade_gain:+1:damage"] == 1
    assert view["trade_gain:+0:damage"] == view["trade_loss:+0:scope"] == 0


def test_a_space_says_who_would_meet_a_wall_there_first():
    view = seen(rolled(4, "wall", [2, 4], hp=[10, 1], stormed=[3, 5]))
    assert (view["site:3:own_arrival"], view["arrival:3:doom"]) == (1, 0)
    assert (view["site:5:own_arrival"], view["arrival:5:doom"]) == (0, 1)
