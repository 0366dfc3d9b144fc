"""The `outlook` encoding."""

import pytest

from helpers import play
from royale.positions import rolled


def seen(state, seat=0):
    names = state.game.encoding_named("outlook").layout.names
    return dict(zip(names, state.observation(seat, "outlook").tolist(), strict=True))


def test_it_starts_with_the_vector():
    state = rolled(3, "wall", [2, 9, 20], owns={1: [5], 2: [7]}, holds={0: ["bouncer"]})
    vector = state.observation(1, "vector")
    assert state.observation(1, "outlook")[: len(vector)].tolist() == vector.tolist()


def test_a_road_follows_a_known_roll_and_averages_the_others_up_to_a_wall():
    view = seen(rolled(3, "boogie", [2, 9], hp=[1, 1], stormed=[5, 12], walls=[12]))
    assert view["road:+0:doom"] == 1
    assert view["road:+1:doom"] == pytest.approx(4 / 6)
    assert (view["next_wall:+0:doom"], view["next_wall:+1:doom"]) == (0, 1)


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
