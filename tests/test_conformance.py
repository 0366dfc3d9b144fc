import pytest

import stormenv
from stormenv.conformance import CHECKS

GAMES = [
    ("royale", {}),
    ("royale", {"num_players": 7, "max_hp": 3, "trade_offers": 9, "trade_size": 32, "max_walls": 32}),
    ("royale", {"num_players": 2, "max_hp": 99, "max_turns": 60, "storm_cost": 15, "observation": "grid"}),
    ("chasers", {}),
    ("chasers", {"preset": "mini"}),
    ("riders", {"max_rounds": 8}),
    ("riders", {"num_players": 4, "max_rounds": 4}),
    ("riders", {"preset": "citadel", "observation": "grid", "max_rounds": 6}),
]


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize(("name", "options"), GAMES, ids=[f"{name}{n}" for n, (name, _) in enumerate(GAMES)])
def test_conformance(name, options, check):
    check(stormenv.load(name, **options))
