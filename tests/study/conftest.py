import pytest

from evaluation.conftest import _in_an_empty_folder, comparison, config, mini, run  # noqa: F401


@pytest.fixture
def team():
    """A config for chasers that trains in a moment."""
    return {
        "game": "chasers",
        "rules": {"preset": "mini"},
        "total_steps": 128,
        "successors": False,
        "policy": {"kind": "mlp", "hidden": [8]},
        "ppo": {"n_envs": 8, "n_steps": 8, "batch_size": 64},
        "evaluation": {"games": 4, "opponents": ["self"]},
    }
