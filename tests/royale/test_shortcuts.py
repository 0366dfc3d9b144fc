"""The bitsets and tables of royale give what a plain walk round the board gives."""

import numpy as np
import pytest

from royale.positions import position
from stormenv.games.royale.rules.combat import sight
from stormenv.games.royale.rules.movement import steps_taken

WALLS = [[], [0], [31], [3, 4, 17, 30], list(range(0, 32, 3))]


def walked(walls, origin, steps, direction=1):
    return next((step for step in range(1, steps) if (origin + direction * step) % 32 in walls), steps)


@pytest.mark.parametrize("walls", WALLS)
def test_moves_and_sight_end_where_a_walk_meets_a_wall(walls):
    record = position([2, 20], walls=walls, max_walls=32).record
    for origin in range(32):
        for steps in (1, 2, 6, 32, 33):
            assert steps_taken(record, origin, steps) == walked(walls, origin, steps)
        behind, ahead = walked(walls, origin, origin % 8 or 8, -1), walked(walls, origin, 8 - origin % 8)
        assert sight(record, origin) == ((origin - behind) % 32, behind + 1 + ahead)


@pytest.mark.parametrize("walls", WALLS)
@pytest.mark.parametrize("origin", [0, 1, 28])
def test_the_reach_feature_counts_the_stops_of_the_six_rolls(walls, origin):
    state = position([origin, 20], walls=walls, max_walls=32)
    start = state.game.encoding.layout.ids["own_reach:0"]
    stops = [(origin + walked(walls, origin, roll)) % 32 for roll in range(1, 7)]
    assert state.observation(0)[start : start + 32] == pytest.approx(np.bincount(stops, minlength=32) / 6)
