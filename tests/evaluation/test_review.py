import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.matches import Match
from stormagents.evaluation.review.judge import Judge
from stormagents.evaluation.review.mistakes import decisions_in
from stormenv import StateArray
from stormenv.io import InputError
from stormenv.replays import Replay, read_replay


def games_of(spec, game, count):
    team = Entrant.of(stormagents.load(spec, game))
    played = Match(game, team, [team], count, pieces=1).play_chunk(0).played
    return [played.replay(row) for row in range(count)]


def true_costs(replay):
    solver, costs = stormagents.load("optimal", replay.game), {}
    for move, (state, name) in enumerate(zip(replay.states(), replay.moves, strict=False)):
        if state.to_move >= 0:
            values = solver.action_values(state)
            costs[move] = max(values.values()) - values[replay.game.action_names.index(name)]
    return costs


@pytest.fixture(scope="module")
def blunders(mini):
    return max(games_of("random", mini, 8), key=lambda replay: len(replay.moves))


class Fickle:
    """Has only `act`, and a generator of its own."""

    def __init__(self, game=None, seed=0):
        self.generator = np.random.default_rng(seed)

    def act(self, state):
        return self.generator.choice(state.legal_actions())


def test_the_solver_as_judge_finds_every_mistake_at_its_exact_cost(blunders):
    result = stormagents.review(blunders, "optimal")
    expected = {move: cost for move, cost in true_costs(blunders).items() if cost > result["least"]}
    assert len(expected) > 1
    assert {each["move"]: each["cost"] for each in result["mistakes"]} == pytest.approx(expected)
    assert [each["cost"] for each in result["mistakes"]] == pytest.approx(sorted(expected.values(), reverse=True))
    for each in result["mistakes"]:
        state = blunders.states()[each["move"]]
        assert (each["seat"], each["played"]) == (state.to_move, blunders.moves[each["move"]])
        assert each["position"] == state.describe()


@pytest.mark.slow
def test_the_expert_blames_true_mistakes_finds_most_of_the_loss_and_spares_perfect_play(mini):
    loss, blamed = 0.0, []
    for replay in [*games_of("greedy", mini, 4), *games_of("optimal", mini, 8)]:
        costs = true_costs(replay)
        loss += sum(costs.values())
        blamed += [costs[each["move"]] for each in stormagents.review(replay, rollouts=1000)["mistakes"]]
    assert np.mean(np.array(blamed) < 1e-9) <= 0.05
    assert sum(blamed) > 0.7 * loss


def test_a_judges_taste_alone_makes_no_mistake(mini):
    class Wayward:
        """Plays perfectly, but proposes the last legal action."""

        act_batch = staticmethod(stormagents.load("optimal", mini).act_batch)
        act = act_batch

        def probabilities(self, state):
            return np.eye(mini.num_actions)[state.legal_actions()[-1]]

    result = stormagents.review(games_of("optimal", mini, 2)[0], Wayward(), rollouts=400)
    assert result["screened"] > 2
    assert result["mistakes"] == []


def test_corrected_rollouts_keep_the_mean_of_plain_ones_and_lose_their_spread(mini, blunders):
    expert = stormagents.load("expert", mini)
    judge, plain = (Judge(Entrant.of(expert), mini, 0, 0) for _ in range(2))
    plain.value = None
    decision, count = decisions_in(blunders, [0])[0], 200
    worse, better = decision.state.legal_actions()[:2]
    trial = StateArray(mini, [decision.state] * count), np.full((count, 1), worse), np.full(count, better)
    corrected, raw = (each.costs(*trial, np.arange(count), "test") for each in (judge, plain))
    assert corrected.std() < raw.std() / 2
    assert corrected.mean() == pytest.approx(raw.mean(), abs=4 * raw.std() / count**0.5)


def test_an_offer_is_one_decision(duel):
    replay = next(each for each in games_of("random", duel, 8) if "send" in each.moves)
    lines = [[duel.action_names[action] for action in each.played] for each in decisions_in(replay, [0, 1])]
    parts = ("give:", "ask:", "send")
    assert any(len(line) > 1 for line in lines)
    assert not any(line[0].startswith(parts) for line in lines)
    assert all(line[0].startswith("offer:") and line[-1].startswith(parts) for line in lines if len(line) > 1)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*other options")
def test_a_move_is_judged_by_what_its_seat_could_see():
    game = stormenv.load("royale", secret_loot=True)
    judge = Judge(Entrant.of(stormagents.load("expert", game)), game, 0, 8)
    states = [each.state for replay in games_of("heuristic", game, 8) for each in decisions_in(replay, [0])]
    pairs = [(state, other) for state in states if (other := state.resample(0, 1)) != state][:24]
    assert len(pairs) == 24

    def verdicts(states):
        states = StateArray(game, states)
        first, last = np.transpose([np.array(state.legal_actions())[[0, -1]] for state in states])
        trial = states, first[:, None], last
        costs = judge.costs(*trial, np.arange(len(states)), "test")
        return np.concatenate([judge.preferences(states).ravel(), judge.estimated_costs(*trial), costs])

    real, imagined = map(verdicts, zip(*pairs, strict=True))
    assert np.array_equal(real, imagined)


def test_the_command_prints_and_writes_what_the_function_returns_and_repeats_itself(run, blunders):
    blunders.save("my game.yaml")
    printed = run("review 'my game.yaml' --judge optimal --seat 1 --json out.json --workers 1")
    result = json.loads(Path("out.json").read_text("utf-8"))
    assert result == stormagents.review("my game.yaml", "optimal", [1])
    assert {each["seat"] for each in result["mistakes"]} == {1}
    assert f"Move {result['mistakes'][0]['move'] + 1} cost" in printed
    assert run(shlex.join(shlex.split(result["command"])[1:])) == printed.removesuffix("\nWrote out.json\n")
    assert "which is an input" in run("review 'my game.yaml' --json 'my game.yaml'", 2)


def test_workers_change_nothing_even_for_a_judge_with_a_generator(blunders):
    one, two = (stormagents.review(blunders, f"{__name__}:Fickle", rollouts=300, workers=n) for n in (1, 2))
    assert one["rollouts"] > 64
    assert one == two


def test_progress_only_rises_and_can_cancel(blunders):
    calls = []
    stormagents.review(blunders, "optimal", rollouts=500, progress=lambda *call: calls.append(call[1:]))
    assert calls == sorted(calls)
    assert (calls[0], calls[-1]) == ((0, 500), (500, 500))
    with pytest.raises(ZeroDivisionError):
        stormagents.review(blunders, "optimal", progress=lambda *_: 1 / 0)


def test_a_game_that_has_not_begun_has_no_mistakes(mini):
    result = stormagents.review(Replay(mini), "optimal")
    assert (result["decisions"], result["mistakes"]) == (0, [])


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"least": 0}, "least must be"),
        ({"least": float("nan")}, "least must be"),
        ({"rollouts": 3}, "rollouts"),
        ({"horizon": -1}, "horizon"),
        ({"seats": [9]}, "seat"),
        ({"judge": "nobody"}, "no agent"),
        ({"judge": stormagents.from_text(str, "chasers")}, "language model"),
        ({"judge": type("Cheat", (), {"act": lambda self, state: 999})()}, "the judge Cheat played an illegal move"),
        ({"judge": type("Broken", (), {"act": lambda self, state: 1 / 0})()}, "the judge Broken raised ZeroDivision"),
    ],
)
def test_bad_choices_are_refused(blunders, choices, message):
    with pytest.raises(InputError, match=message):
        stormagents.review(blunders, **({"judge": "optimal"} | choices))


def test_an_evaluation_reviews_its_agents_own_moves_in_the_games_that_it_saves(run, mini):
    line = "evaluate random --game chasers --set preset=mini --opponents greedy --games 4 --workers 1 --replays kept"
    printed = run(f"{line} --against heuristic --review 3 --judge optimal --json out.json")
    result = json.loads(Path("out.json").read_text("utf-8"))
    assert result["review"]["games"] == 3
    assert len(result["review"]["mistakes"]) > 1
    for each in result["review"]["mistakes"]:
        replay = read_replay(f"kept/random-with-greedy-{each['game']:06}.yaml")
        assert each["seat"] == replay.notes["agent_seat"]
        assert mini.from_dict(each["state"]) == replay.states()[each["move"]]
        assert each["cost"] == pytest.approx(true_costs(replay)[each["move"]])
        assert f"{each['move'] + 1} of game {each['game']} with greedy" in printed
    assert "--review 3 --judge optimal" in result["command"]
    assert "no games to review" in run(f"{line} --review 0 --judge optimal", 2)


@pytest.mark.slow
def test_a_report_shows_the_costliest_decisions_unless_told_not_to(mini):
    result = stormagents.evaluate("random", mini, ["self"], 200, report="with.html")
    stormagents.evaluate("random", mini, ["self"], 2, report="without.html", review=0)
    worst, page = result["review"]["mistakes"][0], Path("with.html").read_text("utf-8")
    assert f"Move {worst['move'] + 1} of game {worst['game']} with self cost {worst['cost']:.3f}" in page
    assert "The position before the move" in page
    assert "costliest decisions" not in Path("without.html").read_text("utf-8")
