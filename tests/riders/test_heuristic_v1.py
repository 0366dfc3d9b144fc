"""`heuristic-v1` is stronger than version 0, and takes its place nowhere."""

import pytest

import stormagents
import stormenv
from stormagents.baselines import default_opponents

CROSSROADS = stormenv.load("riders")


def test_the_bare_name_stays_at_version_0_and_both_versions_are_default_opponents():
    assert stormagents.load("heuristic", CROSSROADS).name == "heuristic-v0"
    assert default_opponents(CROSSROADS) == ["random", "greedy", "heuristic", "heuristic-v1"]


@pytest.mark.slow
def test_it_beats_version_0_in_crossroads():
    result = stormagents.evaluate("heuristic-v1", CROSSROADS, ["heuristic"], games=80, workers=1)["results"][0]
    assert result["win_rate_ci95"][0] > 0.5
