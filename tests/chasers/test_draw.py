"""The `draw` encoding, held against every way in which a round's cards can fall."""

import numpy as np
import pytest

import stormagents
import stormenv
from helpers import value_features
from stormenv.games.chasers.state import Phase

pytestmark = pytest.mark.slow


def test_its_chances_for_the_next_round_are_exact_where_the_game_cannot_end():
    game = stormenv.load("chasers", time_checks_to_end=9, knockouts_to_die=9, start_proximity=3)
    batch, agent, rows = stormenv.Batch(game, 400, seed=0), stormagents.load("random", game), np.arange(400)
    for _ in range(18):
        batch.step(agent.act_batch(batch, rows))
    states = batch.states[:]
    while len(deciding := np.flatnonzero(states["phase"] == Phase.ACT)):
        ending = states[deciding]
        ending.apply(np.zeros(len(ending), int))  # `pass`
        states[deciding] = ending
    states = states[states["phase"] == Phase.FIRST_CARD]
    features = value_features(states, "draw")
    assert {*states["proximity"]} == {1, 2, 3, 4} and 5 < (states["top"] < 12).sum() < len(states) - 5

    def on_average(fact):
        planner = stormagents.Planner(lambda after: np.repeat(fact(after)[:, None], 3, axis=1).astype(float))
        return pytest.approx(planner.throwing().plan(states).values[:, 0], abs=1e-5)

    for index, gear in enumerate(("engine", "gps", "antenna")):
        assert features[f"broken:{gear}:chance"][:, 0] == on_average(lambda after, at=index: after["damaged"][:, at])
    for proximity in (1, 2, 3, 4):
        expected = on_average(lambda after, there=proximity: after["proximity"] == there)
        assert features[f"next_proximity:{proximity}"][:, 0] == expected
    assert features["hits:time_check"][:, 0] + states["time_checks"] == on_average(lambda after: after["time_checks"])
