"""The spec `lookahead:`."""

import pytest

import stormagents
import stormenv
from royale.positions import rolled
from stormagents.api.specs import game_of
from tiny_runs import MODEL_FREE, TINY, trainer


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookahead") / "run"
    stormagents.train(MODEL_FREE | {"total_steps": 256, "ppo": TINY["ppo"] | {"learning_rate": 0}}, out=folder)
    return folder


def test_it_takes_a_win_that_the_policy_does_not_see(untrained):
    state = rolled(1, "crosshairs", [2, 4], hp=[3, 1])
    plain, looking = (stormagents.load(f"{prefix}{untrained}", state.game) for prefix in ("", "lookahead:"))
    win = state.game.actions.ids["shoot:+1"]
    assert plain.probabilities(state)[win] < 0.6
    assert looking.act(state) == win and looking.probabilities(state)[win] == 1


def test_it_brings_its_runs_game_and_says_what_it_is(untrained):
    game = game_of(f"lookahead:{untrained}")
    assert game.options.max_hp == 4
    assert stormagents.load("Lookahead:ppo-v0", game).about()["name"] == "lookahead-v0:ppo-v0"


@pytest.mark.parametrize("game", ["chasers", "riders"])
def test_it_is_refused_where_it_weakens_the_policy(game):
    with pytest.raises(ValueError, match="only for royale"):
        stormagents.load("lookahead:ppo-v0", game)


def test_it_can_teach():
    run = trainer("imitation.teacher=lookahead:ppo-v0", "imitation.weight=1")
    assert 0 < run.advance()["train/teacher_agreement"] < 1


def test_a_policy_that_sees_successors_is_refused(tmp_path):
    run = trainer()
    run.learner.write_checkpoint(path := tmp_path / "agent.safetensors", 0)
    with pytest.raises(ValueError, match="already sees where each action leads"):
        stormagents.load(f"lookahead:{path}", run.setup.game)


@pytest.mark.parametrize("spec", ["lookahead:", "lookahead:heuristic", "lookahead:lookahead:ppo"])
def test_it_needs_a_network(spec):
    with pytest.raises(ValueError, match="lookahead takes a checkpoint"):
        stormagents.load(spec, stormenv.load("royale"))
