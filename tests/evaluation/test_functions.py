"""A policy on arrays as an agent, and the examples that rest on it."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import stormagents
import stormenv
from stormagents.workers import one_torch_thread
from stormenv.io import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"


class Last:
    def act(self, state):
        return state.legal_actions()[-1]


@pytest.mark.parametrize(
    ("policy", "batched"),
    [
        (lambda _, mask: np.flatnonzero(mask)[-1], False),
        (lambda _, mask: torch.from_numpy(mask).nonzero().max(), False),
        (lambda _, masks: torch.from_numpy(masks).cumsum(1).argmax(1), True),
    ],
)
def test_it_plays_as_the_same_policy_on_states_does(mini, policy, batched):
    agent, state = stormagents.from_function(policy, mini, batched=batched), stormenv.Batch(mini, 1).state(0)
    assert stormagents.evaluate(agent, games=8)["results"] == stormagents.evaluate(Last(), mini, games=8)["results"]
    assert agent.act(state) == Last().act(state)


def test_an_object_with_only_begin_is_evaluated(mini):
    remembering = SimpleNamespace(begin=lambda seat: Last())
    ours, plain = (stormagents.evaluate(agent, mini, "self", 8)["results"] for agent in (remembering, Last()))
    assert ours == plain


def test_it_is_given_the_deciders_view_in_its_own_games_encoding(brief):
    seen, batch = [], stormenv.Batch(brief, 8)
    grid = stormenv.load("royale", observation="grid", **brief.options_dict())
    agent = stormagents.from_function(lambda view, mask: seen.append(view) or mask.argmax(), grid)
    agent.act_batch(batch, range(8))
    assert np.array_equal(seen, [state.observation(state.to_move, "grid") for state in batch.states])


def test_an_illegal_answer_and_another_game_are_refused(mini, brief):
    with pytest.raises(InputError, match="function played an illegal move"):
        stormagents.evaluate(stormagents.from_function(lambda _, mask: mask.argmin(), mini), games=2)
    with pytest.raises(InputError, match="was made for chasers"):
        stormagents.from_function(lambda _, mask: mask.argmax(), mini).act(stormenv.Batch(brief, 1).state(0))


@pytest.mark.slow
def test_the_tutorial_notebook_runs_and_shows_pictures_and_tables():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbclient.execute(nbformat.read(EXAMPLES / "tutorial.ipynb", 4), timeout=600)
    shown = [kind for cell in notebook.cells for each in cell.get("outputs", ()) for kind in each.get("data", ())]
    assert sum(kind.startswith("image/") for kind in shown) >= 2 and shown.count("text/html") >= 2


@pytest.mark.slow
def test_the_alphazero_example_learns(mini):
    assert len((EXAMPLES / "alphazero.py").read_text().splitlines()) < 250
    example = runpy.run_path(str(EXAMPLES / "alphazero.py"))
    with one_torch_thread():
        player = example["Player"](mini, example["train"](mini, 250, 0))
    assert stormagents.evaluate(player, mini, ["self"], 2, exact=True)["exact"]["share_of_optimum"] > 0.95


@pytest.mark.slow
def test_the_self_play_example_learns():
    assert len((EXAMPLES / "selfplay_ppo.py").read_text().splitlines()) < 300
    with one_torch_thread():
        assert runpy.run_path(str(EXAMPLES / "selfplay_ppo.py"))["main"](["--updates", "20", "--games", "400"]) > 0.4
