"""The released players move as they did, and the potentials that they read are the same."""

import json
from pathlib import Path

import pytest

from driving import slow
from promises import networks
from promises.players import SETTINGS, facts_of


@pytest.mark.parametrize("setting", [slow(each) if "riders" in each else each for each in SETTINGS])
def test_the_scripts_and_the_search_move_as_released(setting):
    then, now = json.loads(Path(__file__).with_name("players.json").read_text())[setting], facts_of(setting)
    assert now.pop("potentials") == pytest.approx(then.pop("potentials"), abs=2e-6)
    assert now == then


@pytest.mark.slow
@pytest.mark.parametrize("setting", networks.SETTINGS)
def test_the_bundled_networks_their_encodings_and_the_second_heuristic_are_as_released(setting):
    then, now = json.loads(Path(__file__).with_name("networks.json").read_text())[setting], networks.facts_of(setting)
    assert now["choices"] == then["choices"]
    assert now["numbers"] == {name: pytest.approx(values, abs=2e-4) for name, values in then["numbers"].items()}
