"""`algorithm: td`."""

import pickle

import numpy as np
import pytest
import torch

import stormagents
import stormenv
from driving import EXAMPLES, slow
from stormagents.api.exploit import exploit
from stormagents.api.export import export
from stormagents.evaluation.exact import grade
from stormagents.nets.value import NetworkValue, new_value_network
from stormagents.nets.value_inputs import ValueInputs
from stormagents.td.rollouts import Afterstates, Exploring, Step, _choose, examples_of, play
from stormagents.td.throws import Throws, throws_from
from stormagents.training.run_folder import RunFolder
from stormenv import StateArray
from stormenv.core import registry
from td.test_planner import MINI, decisions
from tiny_runs import progress, trainer, weights

TD = {
    "algorithm": "td",
    "game": "chasers",
    "rules": {"preset": "mini"},
    "total_steps": 1024,
    "checkpoint_every": 256,
    "threads": 1,
    "value": {"hidden": [16, 8]},
    "td": {"n_envs": 32, "n_steps": 8, "batch_size": 128, "learning_rate": 3e-3, "td_lambda": 0.7, "window": 2},
    "evaluation": {"games": 6},
}
PIG = TD | {"game": "pig", "imports": [str(EXAMPLES / "pig.py")], "rules": {"goal": 20}, "players": [2, 3]}
PIG |= {"opponents": {"self": 1, "past": 1, "random": 1}, "league": {"snapshot_every": 200, "size": 2}, "max_cycles": 9}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stormagents.train(TD, tmp_path_factory.mktemp("td") / "run", quiet=True)


@pytest.fixture(scope="module")
def pig():
    registry.import_games(PIG["imports"])
    return stormenv.load("pig", num_players=3, goal=20)


def test_targets_follow_a_worked_example():
    """A decision without dice, an exploring one, two with dice of which the second ends the game, and a new game."""
    start = decisions(MINI, 1, 0)
    drawing, row, none = start.after(["pass"]).after(["pass"]), np.zeros(1, int), np.zeros(0, int)

    def step(planned, greedy=True, rolls=True, ending=None):
        ended, endings = (none, np.zeros((0, 2))) if ending is None else (row, np.full((1, 2), ending))
        sequel = Afterstates(drawing if rolls else start, np.array([rolls]))
        return Step(row, start, np.full((1, 2), planned), np.array([greedy]), sequel, ended, endings)

    steps = [step(1.0, rolls=False), step(2.0, greedy=False), step(4.0), step(8.0, ending=16.0), step(3.0)]
    states, targets, count = examples_of(steps, np.full((1, 2), 5.0), td_lambda=0.5)
    assert count == 5 and targets[states.to_move >= 0, 0].tolist()[::-1] == [2, 2, 8, 12, 4]
    assert targets[states.to_move < 0, 0].tolist()[::-1] == [8, 12, 16, 5]


def test_a_searched_throw_counts_by_its_mean_and_a_soft_choice_shortens_the_trace():
    start, row, none = decisions(MINI, 1, 0), np.zeros(1, int), np.zeros(0, int)
    drawing = start.after(["pass"]).after(["pass"])
    throws = [Throws(row, drawing, expected=np.full((1, 2), 3.0), reached=np.full((1, 2), 10.0))]
    step = Step(row, start, np.full((1, 2), 2.0), np.array([0.25]), throws, none, np.zeros((0, 2)))
    states, targets, _ = examples_of([step], np.full((1, 2), 14.0), td_lambda=0.5)
    assert targets[states.to_move < 0, 0] == [3 + 0.5 * (14 - 10)]
    assert targets[states.to_move >= 0, 0] == [2 + 0.25 * (5 - 2)]


@pytest.mark.parametrize("exact_chance", [False, True])
def test_against_a_fixed_agent_it_learns_the_positions_that_it_leaves_to_that_agent(exact_chance):
    """Its plans end there, so without them it could not learn what the other will do next."""
    (seating,) = trainer(config=TD | {"opponents": {"random": 1}}).learner.games.seatings
    planner = stormagents.load("expert", MINI).planner
    ours = seating.players.argmin(axis=1)
    first = seating.batch.states_at(np.flatnonzero(seating.batch.to_move == ours))
    examples = play(seating, planner, planner.throwing() if exact_chance else None, 1, Exploring(0, 0), 0.5)
    left = examples.states.to_move == 1
    assert {*first.to_move} == {0} and left.sum() == examples.decisions == len(first) > 0
    assert examples.targets[left] == pytest.approx(planner.values(examples.states[left]))


@pytest.mark.parametrize("name", ["chasers", slow("royale"), slow("riders")])
def test_throws_follow_the_games_own_dice_and_their_luck_has_a_mean_of_zero(name):
    game = stormenv.load(name)
    batch, script, luck = stormenv.Batch(game, 300, autoreset=False), stormagents.load("greedy", game), []
    planner = stormagents.load("expert-v0", game).planner.throwing()
    for _ in range(30):
        rows = np.flatnonzero(batch.to_move >= 0)
        actions = script.act_batch(batch, rows)
        throws = throws_from(batch.states_at(rows).after(actions), batch.games.deals[rows], planner)
        batch.step(actions, rows)
        reached = (now := planner.values(batch.states_at(rows))).copy()
        for each in throws:
            reached[each.rows] = each.reached
            luck += [*(each.reached - each.expected)[:, 0]]
        assert np.array_equal(reached, now)
    assert len(luck) > 500 and np.std(luck) > 0.01 and abs(np.mean(luck)) < 4 * np.std(luck) / len(luck) ** 0.5


def test_a_temperature_draws_actions_by_the_softmax_of_their_values():
    values, legal = np.tile([0.0, -0.1 * np.log(3), -np.inf], (4000, 1)), np.ones((4000, 3), bool)
    actions, greed = _choose(values, legal, Exploring(epsilon=0, temperature=0.1), np.random.default_rng(0))
    assert np.bincount(actions) / 4000 == pytest.approx([0.75, 0.25], abs=0.03)
    assert greed == pytest.approx(np.where(actions, 1 / 3, 1))


@pytest.mark.parametrize("hidden", [[5], [70, 130, 9]])
@pytest.mark.slow
def test_the_compiled_network_equals_torchs_and_its_chances_add_up(pig, hidden):
    states, inputs = decisions(pig, 300, 5), ValueInputs(pig)
    network = new_value_network(inputs, pig, hidden, 1.0, seed=0)
    with torch.no_grad():
        for weight in network.parameters():
            weight += torch.randn(weight.shape, generator=torch.Generator().manual_seed(0)) * 0.05
        wanted = network(*map(torch.from_numpy, inputs(states))).softmax(dim=1).numpy()
    values = NetworkValue(network, inputs)(states)
    assert pig.return_to_share(values) == pytest.approx(wanted, abs=1e-5) and wanted.std() > 1e-3
    assert np.array_equal(values[7:8], NetworkValue(network, inputs)(states[7:8]))


@pytest.mark.parametrize("exact_chance", [False, True])
def test_it_learns_what_best_play_scores(exact_chance):
    settings = "td.n_envs=128", "td.averaging=0.3", f"td.exact_chance={exact_chance}"
    run = trainer(*settings, "value.hidden=[64]", "evaluation.games=200", config=TD)
    start = StateArray(MINI, [MINI.new_state()])
    assert run.learner.agent().values(start)[0, 0] < 6
    for _ in range(20):
        run.advance()
    assert run.learner.agent().values(start)[0, 0] == pytest.approx(11.19, abs=1.5) and run.evaluate()[1] > 9


@pytest.mark.slow
def test_it_learns_most_of_the_optimum_in_seconds():
    run = trainer("td.n_envs=256", "td.averaging=0.3", "value.hidden=[64]", config=TD)
    before = grade(run.learner.agent(), MINI)["share_of_optimum"]
    for _ in range(25):
        run.advance()
    assert before < 0.9 < 0.95 < grade(run.learner.agent(), MINI)["share_of_optimum"]


@pytest.mark.slow
@pytest.mark.parametrize("settings", [[], ["td.exact_chance=true", "td.temperature=0.05"]])
def test_an_outside_game_with_a_league_resumes_exactly_on_any_threads(tmp_path, settings):
    whole = stormagents.train(PIG, tmp_path / "whole", settings=settings, quiet=True)
    parts = stormagents.train(PIG | {"total_steps": 500}, tmp_path / "parts", settings=settings, quiet=True)
    halfway = weights(parts / "final.safetensors")
    stormagents.resume(parts, settings=["total_steps=1024", "threads=2"], quiet=True)
    assert weights(parts / "final.safetensors") == weights(whole / "final.safetensors") != halfway
    counts = [RunFolder(each).read_summary() for each in (whole, parts)]
    assert counts[0]["simulated_positions"] == counts[1]["simulated_positions"] > 2 * counts[0]["steps"]
    assert sorted(seconds := list(parts.curves()["time/cpu_seconds"].values())) == seconds and seconds[0] > 0
    assert {"train/loss", "league/past_beats_learner", "eval/win_rate_vs_random"} <= progress(whole)[-1].keys()


@pytest.mark.slow
def test_a_run_is_an_agent_that_can_be_evaluated_deepened_and_sent_to_a_worker(run):
    agent, state = stormagents.load(run, MINI), MINI.new_state()
    assert agent.probabilities(state)[pickle.loads(pickle.dumps(agent)).act(state)] > 0
    assert stormagents.load(f"deep:{run}", MINI).about()["search"]["depth"] == agent.about()["search"]["depth"] + 2
    result = stormagents.evaluate(str(run), opponents=["self"], games=50, workers=1, luck="critic")
    assert result["results"][0]["games"] == 50


@pytest.mark.slow
def test_a_run_starts_from_another_and_a_best_response_does_too(run, tmp_path):
    learner = trainer(f"init_from={run}", config=TD).learner
    assert {k: v.numpy().tobytes() for k, v in learner.weights().items()} == weights(run / "best.safetensors")
    result = exploit(str(run), MINI, 100, 20, out=tmp_path / "response", threads=1, quiet=True)
    assert result["best_response"]["started_from_agent"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("ppo.n_envs=4", "a key of `algorithm: ppo`"),
        ("value.encoding=valeu", "did you mean 'value'"),
        ("init_from=ppo", "is a policy, and this needs a value network"),
        ("init_from=expert", r"it needs `value: .*\[128, 64\]"),
        ("td={n_envs: 65536, n_steps: 1000}", "over the limit"),
    ],
)
@pytest.mark.slow
def test_what_it_cannot_do_is_refused(setting, message):
    with pytest.raises(ValueError, match=message):
        trainer(setting, config=TD)


@pytest.mark.slow
def test_what_needs_a_policy_says_so(run, tmp_path):
    with pytest.raises(ValueError, match="this needs a policy"):
        stormagents.load(f"lookahead:{run}", MINI)
    with pytest.raises(ValueError, match="this needs a policy"):
        trainer(config={"game": "chasers", "rules": {"preset": "mini"}, "init_from": str(run)})
    with pytest.raises(ValueError, match="no policy for Stable-Baselines3"):
        export(str(run), MINI, None, tmp_path / "model.zip")


@pytest.mark.slow
def test_onnx_gives_the_same_chances_for_any_number_of_seats(pig, tmp_path):
    runtime = pytest.importorskip("onnxruntime", reason="needs the test-all extra")
    folder = stormagents.train(PIG, tmp_path / "run", quiet=True)
    export(str(folder), pig, tmp_path / "value.onnx", None)
    for seats in (2, 3):
        states = decisions(game := stormenv.load("pig", num_players=seats, goal=20), 5)
        agent = stormagents.load(folder, game)
        inputs = dict(zip(("features", "playing"), agent.features(StateArray(game, states)), strict=True))
        exported = runtime.InferenceSession(tmp_path / "value.onnx").run(["values"], inputs)[0]
        assert exported == pytest.approx(game.return_to_share(agent.values(states)), abs=1e-5)


@pytest.mark.parametrize("name", ["royale", "riders"])
@pytest.mark.slow
def test_a_games_own_features_tell_its_seats_apart_and_turn_with_them(name):
    states = decisions(game := stormenv.load(name), 50, 40)
    inputs = ValueInputs(game)
    features, playing = inputs(states)
    assert inputs.name == "value-v0" and np.array_equal(playing == 0, states.finished())
    assert np.isfinite(features).all() and features[..., :-1].min() == 0 and features.max() < 4
    assert (features[:, 0] != features[:, 1]).any(axis=1)[playing[:, 0] > 0].all()
    own_turn = inputs.encoding.layout.ids["actor:main" if name == "royale" else "wait:0"]
    rows, seats = np.nonzero(features[:, :, own_turn])
    assert len(rows) > 5 and np.array_equal(seats, states["turn"][rows])
