import pytest

import stormenv
from driving import slow
from stormenv.conformance import CHECKS, observations_tell_positions_apart, the_jit_on_equals_the_jit_off

SECRETS = {"preset": "rulebook", "secret_loot": True, "num_players": 3, "max_hp": 6, "trade_offers": 1}

GAMES = [
    ("royale", {}),
    slow("royale", {"num_players": 7, "max_hp": 3, "trade_offers": 9, "trade_size": 32, "max_walls": 32}),
    slow("royale", {"num_players": 2, "max_hp": 99, "max_turns": 60, "storm_cost": 15, "observation": "grid"}),
    slow("royale", SECRETS),
    ("chasers", {}),
    slow("chasers", {"preset": "mini"}),
    slow("chasers", {"secret_sheets": True}),
    slow("chasers", {"preset": "partners"}),
    ("riders", {"max_rounds": 8}),
    slow("riders", {"num_players": 4, "max_rounds": 4}),
    slow("riders", {"preset": "citadel", "observation": "grid", "max_rounds": 6}),
    slow("riders-v1", {"map_seeds": [8, 11], "num_players": 3, "max_rounds": 4}),
]

EVENTFUL_RIDERS = {
    "max_rounds": 16,
    "relics": ["a2", "b2", "g6", "f6"],
    "heroes": {card: {"defense": 0, "life": 1, "cards": [card]} for card in ("blade", "sling", "bolt")},
}
"""Random play delivers relics here, and brings back several heroes in one Rest."""


SLOW_CHECKS = (observations_tell_positions_apart, the_jit_on_equals_the_jit_off)


@pytest.mark.filterwarnings("ignore:.*never changed")
@pytest.mark.parametrize("check", [slow(each) if each in SLOW_CHECKS else each for each in CHECKS])
@pytest.mark.parametrize(("name", "options"), GAMES)
def test_conformance(name, options, check):
    check(stormenv.load(name, **options))


@pytest.mark.filterwarnings("error")  # no field goes unchecked
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("chasers", {"sheets": None, "num_players": 2}),
        slow("royale", {}),
        slow("royale", SECRETS | {"storm_deck": {"surge": 1, "location": 2}}),
        slow("riders", EVENTFUL_RIDERS),
    ],
)
def test_every_field_reaches_every_encoding(name, options):
    observations_tell_positions_apart(stormenv.load(name, **options))


@pytest.mark.filterwarnings("ignore:.*random play")
def test_the_checks_find_an_omission_at_chance_nodes(monkeypatch):
    def without_the_attempt(state, seat, encoding=None):
        view = observation(state, seat, encoding)
        view[game.encoding.layout.ids["attempt"]] = 0
        return view

    game, observation = stormenv.load("chasers", preset="mini"), stormenv.State.observation
    monkeypatch.setattr(stormenv.State, "observation", without_the_attempt)
    with pytest.raises(AssertionError, match="vector-v0 hides attempt"):
        for check in CHECKS:
            check(game)
