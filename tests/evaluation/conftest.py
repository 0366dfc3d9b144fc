import shlex
import warnings

import pytest

import stormagents
import stormenv
from stormagents.cli import main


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


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out + printed.err

    return run


@pytest.fixture(scope="session")
def config():
    return {
        "game": "royale",
        "rules": {"num_players": 2, "max_hp": 3},
        "total_steps": 256,
        "checkpoint_every": 128,
        "threads": 1,
        "ppo": {"n_envs": 16, "n_steps": 8, "batch_size": 128},
        "evaluation": {"games": 2, "opponents": ["random"]},
    }


@pytest.fixture(scope="session")
def comparison(config, tmp_path_factory):
    configs = {"<slow>": config, "quick": config | {"ppo": config["ppo"] | {"learning_rate": 0.05}}}
    with warnings.catch_warnings(action="ignore"):
        return stormagents.compare(configs, tmp_path_factory.mktemp("compared"), 2, games=40)


@pytest.fixture(scope="session")
def runs(config, tmp_path_factory):
    """Two barely trained runs of one config."""
    folder = tmp_path_factory.mktemp("runs")
    return [str(stormagents.train(config | {"seed": seed}, folder / f"é {seed}", quiet=True)) for seed in (0, 1)]
