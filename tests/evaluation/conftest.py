import pytest

import stormenv


@pytest.fixture(scope="session")
def brief():
    """Four-player royale in a few turns."""
    return stormenv.load("royale", max_hp=3, trade_offers=0)


@pytest.fixture(scope="session")
def duel():
    return stormenv.load("royale", num_players=2, max_hp=4)


@pytest.fixture(scope="session")
def mini():
    return stormenv.load("chasers", preset="mini")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
