"""The `race` encoding."""

import numpy as np
import pytest

from helpers import edited, play, value_features
from riders.skirmishes import HEROES, figure, position
from stormagents.nets.value_inputs import ValueInputs
from stormenv import StateArray

pytestmark = pytest.mark.slow


def features(state, name="race"):
    return {label: each[0, 0] for label, each in value_features(StateArray(state.game, [state]), name).items()}


def carrying(hero, space, rival="guardian@g5", **setting):
    state = position(f"{hero}@{space}", rival, relics=["d3"], **setting)
    return edited(state, carrying=[figure(hero)], relics=[None])


def trip(state):
    return next(turns for turns in range(8) if features(state)[f"last_trip:{turns}"])


@pytest.mark.parametrize("hero", HEROES)
def test_a_trip_home_counts_alike_whoever_carries(hero):
    assert [trip(carrying(hero, space)) for space in ("e1", "f1", "f4")] == [0, 1, 2]
    assert trip(play(carrying(hero, "e1"), f"activate:{hero}", "step:s")) == 1
    assert trip(position(f"{hero}@a1", "guardian@g5", relics=["d3"])) == 2  # five steps there, and four back


def test_a_carrier_is_in_danger_from_a_rival_that_needs_no_more_kills():
    state = edited(carrying("scout", "c3", rival="scout@e3"), kills=[[0] * 4, [9, 0, 0, 0]])
    seen = features(state)
    assert seen["carrier_danger:kill"] > 0 == seen["danger:scout:kill"]


def test_it_begins_with_the_value_encoding_which_is_still_the_default():
    state = carrying("guardian", "c3", monsters=["orc@c2"])
    plain, race = features(state, "value"), features(state)
    assert np.array_equal([*race.values()][: len(plain)], [*plain.values()]) and race["carrier_guards:wounds"] > 0
    assert ValueInputs(state.game).name == "value-v0"
