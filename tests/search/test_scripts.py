"""A script of one's own is an agent like the built-in ones."""

import pickle

import pytest

import stormagents
import stormenv
from driving import EXAMPLES, run_python
from helpers import play
from stormagents.baselines import default_opponents, scripted, scripts_for
from stormagents.play.roster import Roster
from stormenv.core import registry
from stormenv.kit import kernel

PIG = EXAMPLES / "pig.py"


@kernel
def rate_by_block(weights, state, rules, moves):
    for position in range(moves.count):
        moves.weight[position] = weights.sign * moves.block[position]


@pytest.fixture
def pig(monkeypatch):
    registry.import_games([PIG])
    its_own = {name: scripted._scripts["pig-v0"][name] for name in ("random-v0", "heuristic-v0")}
    monkeypatch.setitem(scripted._scripts, "pig-v0", its_own)
    return stormenv.load("pig")


def choice(agent, *moves):
    return agent.game.action_names[agent.act(play(agent.game.new_state(), *moves))]


def test_pigs_script_is_a_spec_and_follows_its_weights(pig):
    agent, pot_of_18 = stormagents.load("Heuristic", pig), ["roll", "die:6"] * 3
    assert (choice(agent, *pot_of_18), choice(agent, *pot_of_18, "roll", "die:2")) == ("roll", "hold")
    agent.weights["hold_at"] = 18
    assert choice(agent, *pot_of_18) == choice(pickle.loads(pickle.dumps(agent)), *pot_of_18) == "hold"
    assert choice(stormagents.load("heuristic", pig), *pot_of_18) == "roll"


def test_it_is_a_default_opponent_in_workers_and_on_the_page(pig):
    results = stormagents.evaluate("random", pig, games=200, workers=2)["results"]
    assert [each["opponent"] for each in results] == ["random", "heuristic"]
    assert results[1]["win_rate_ci95"][1] < 0.4
    assert Roster().names(pig)[0] == "heuristic"


def test_a_later_version_is_a_default_opponent_beside_the_first(pig):
    stormagents.register_script("pig", "timid", rate_by_block, sign=1)
    stormagents.register_script("pig", "timid-v1", rate_by_block, sign=-1)
    assert [choice(stormagents.load(name, pig), "roll", "die:2") for name in ("timid", "timid-v1")] == ["hold", "roll"]
    assert scripts_for(pig)[-1] == "timid-v1"
    assert default_opponents(pig) == ["random", "heuristic", "timid", "timid-v1"]


@pytest.mark.parametrize(
    ("game", "name", "message"),
    [
        ("pig", "heuristic", "already has"),
        ("pig", "mcts", "already has"),
        ("royale", "Greedy", "already has"),
        ("pig", "a:b", "letters"),
        ("pug", "timid", "unknown game"),
    ],
)
def test_a_name_that_would_be_ambiguous_is_refused(pig, game, name, message):
    with pytest.raises(ValueError, match=message):
        stormagents.register_script(game, name, rate_by_block, sign=1)


@pytest.mark.slow
def test_a_fresh_process_finds_the_script_of_a_pickled_player(pig, tmp_path):
    (tmp_path / "agent").write_bytes(pickle.dumps(stormagents.load("heuristic", pig)))
    code = f"import pickle, sys; sys.path.append({str(PIG.parent)!r}); agent = pickle.load(open('agent', 'rb'))"
    assert run_python(f"{code}; print(agent.probabilities(agent.game.new_state()))", tmp_path) == "[1. 0.]"
