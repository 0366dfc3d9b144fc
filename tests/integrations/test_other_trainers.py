"""An illegal move raises, so an example that finishes has played none."""

import runpy
import sys

import pytest
import torch

from driving import EXAMPLES
from stormagents.cli import main
from stormenv.envs.aec import AllSeatsEnv


@pytest.fixture
def steps_with_a_seat_out(monkeypatch):
    seen, step = [], AllSeatsEnv.step

    def watched(env, action):
        seen.append(env.game_state.to_move >= 0 and 0 in env.game_state.to_dict()["hp"])
        step(env, action)

    monkeypatch.setattr(AllSeatsEnv, "step", watched)
    return seen


@pytest.mark.slow
@pytest.mark.parametrize(("library", "example"), [("torchrl", "torchrl_ppo.py"), ("tianshou", "tianshou_dqn.py")])
def test_an_example_trains_through_eliminations(library, example, steps_with_a_seat_out):
    pytest.importorskip(library, reason=f"needs the {library} extra")
    train = runpy.run_path(str(EXAMPLES / example))["train"]

    def weights(rounds):
        torch.manual_seed(0)
        learner = train(rounds=rounds, games_a_round=3, max_hp=5)[0]
        return torch.cat([weight.detach().ravel() for weight in learner.parameters()])

    untrained, trained = weights(0), weights(2)
    assert trained.isfinite().all() and not trained.equal(untrained) and any(steps_with_a_seat_out)


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("optuna", ["sweep", "sweep.yaml"], "sweep"),
        ("pyspiel", ["evaluate", "openspiel_mcts:10"], "openspiel"),
        ("onnxscript", ["export", "ppo-v0", "--game", "chasers", "--onnx", "agent.onnx"], "export"),
        ("fastapi", ["play", "--no-browser"], "play"),
    ],
)
def test_a_missing_extra_is_named(module, command, extra, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SystemExit) as stop:
        main(command)
    assert stop.value.code == 2 and f'".[{extra}]"' in capsys.readouterr().err
