import pytest


@pytest.fixture(autouse=True)
def saved_games_stay_out_of_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
