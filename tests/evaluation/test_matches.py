import csv
import json
import random
import threading
from pathlib import Path

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents import workers
from stormagents.evaluation.matches import score
from stormagents.evaluation.playing import AgentFault
from stormenv.io import InputError
from stormenv.replays import read_replay


class Takes:
    def __init__(self, position):
        self.position = position

    def act(self, state):
        return state.legal_actions()[self.position]


class OwnGenerator:
    def __init__(self, seed):
        self.generator = random.Random(seed)
        self.lock = threading.Lock()  # which cannot be pickled

    def act(self, state):
        return self.generator.choice(state.legal_actions())


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_rotation_seats_the_agent_everywhere_on_one_deal(brief):
    result = stormagents.evaluate("greedy", brief, ["random"], games=41, csv="games.csv")["results"][0]
    rows = rows_of("games.csv")
    assert result["games"] == len(rows) == 44
    assert [(int(row["deal"]), int(row["seat"])) for row in rows] == [(n // 4, n % 4) for n in range(44)]
    assert result["mean_return"] == pytest.approx(np.mean([float(row["return"]) for row in rows]))
    assert result["win_rate"] == pytest.approx(np.mean([float(row["win"]) for row in rows]))
    for seat, entry in enumerate(result["by_seat"]):
        assert entry["mean_return"] == pytest.approx(np.mean([float(row["return"]) for row in rows[seat::4]]))
    deals = np.reshape([float(row["return"]) for row in rows], (11, 4)).mean(axis=1)
    assert result["standard_error"] == pytest.approx(deals.std(ddof=1) / 11**0.5)


def test_a_team_meets_itself_and_the_baselines_with_new_luck_every_game(mini):
    results = stormagents.evaluate("greedy", mini, games=20, csv="games.csv")["results"]
    assert [entry["opponent"] for entry in results] == ["self", "random", "greedy", "heuristic"]
    assert [entry["win_rate"] for entry in results] == [None] * 4
    assert [int(row["deal"]) for row in rows_of("games.csv")[:20]] == list(range(20))


def test_an_agent_against_itself_gets_its_fair_share_and_an_interval_with_a_width(brief):
    result = stormagents.evaluate("greedy", brief, ["greedy"], games=80)["results"][0]
    assert result["win_rate"] == 0.25
    assert result["ci95"][0] < -0.01 and result["ci95"][1] > 0.01


def test_a_shared_win_counts_in_part():
    game = stormenv.load("royale", num_players=3, max_turns=1)
    stormagents.evaluate(Takes(0), game, [Takes(0)], games=60, csv="games.csv")
    assert {round(float(row["win"]), 3) for row in rows_of("games.csv")} & {0.333, 0.5}


def test_the_quick_score_plays_the_same_games_unless_its_purpose_differs(brief):
    agents = [stormagents.load(spec, brief, 3) for spec in ("greedy", "random")]
    result = stormagents.evaluate("greedy", brief, ["random"], games=200, seed=3)["results"][0]
    assert score(*agents, brief, 200, 3, "test") == pytest.approx((result["mean_return"], result["win_rate"]))
    assert score(*agents, brief, 200, 3, "select").mean_return != pytest.approx(result["mean_return"])


@pytest.mark.parametrize("position", [0, -1])
def test_an_agent_that_always_takes_the_first_or_last_action_finishes_its_games(position, duel, mini):
    for game in (duel, mini):
        result = stormagents.evaluate(Takes(position), game, ["self"], games=4)["results"][0]
        assert sum(ending["games"] for ending in result["endings"]) == 4


def test_workers_change_no_result(brief, tmp_path):
    (tmp_path / "wanderer.py").write_text(
        "import random\n"
        "class Wanderer(random.Random):\n"
        "    def act(self, state): return self.choice(state.legal_actions())\n"
        "def make(game, seed): return Wanderer(seed)\n"
    )
    opponents = ["greedy", "wanderer:make"]
    one, three = (stormagents.evaluate("random", brief, opponents, 96, workers=n, csv=f"{n}.csv") for n in (1, 3))
    assert one == three
    assert rows_of("1.csv") == rows_of("3.csv")


def test_an_object_with_its_own_generator_and_no_pickle_gives_one_result_for_any_workers(brief):
    with pytest.warns(UserWarning, match="one process"):
        one, two = (stormagents.evaluate(OwnGenerator(5), brief, ["random"], 72, workers=n) for n in (1, 2))
    assert one == two


@pytest.mark.slow
def test_spawned_workers_change_no_result(brief, monkeypatch):
    monkeypatch.setattr(workers, "_is_fork_safe", lambda: False)
    one, two = (stormagents.evaluate("greedy", brief, ["random"], 64, workers=n) for n in (1, 2))
    assert one == two


def test_the_difference_is_paired_game_by_game(mini):
    result = stormagents.evaluate("greedy", mini, ["self"], 200, against="random", csv="games.csv")["results"][0]
    ours, theirs = ([float(r["return"]) for r in rows_of("games.csv") if r["agent"] == a] for a in ("greedy", "random"))
    gaps = np.subtract(ours, theirs)
    assert result["difference"]["mean_return"] == pytest.approx(gaps.mean())
    assert result["difference"]["standard_error"] == pytest.approx(gaps.std(ddof=1) / 200**0.5)
    same = stormagents.evaluate("greedy", mini, ["self"], 50, against="greedy-v0")["results"][0]["difference"]
    assert same["mean_return"] == same["standard_error"] == 0
    assert same["ci95"][0] < 0 < same["ci95"][1]


def test_habits_count_what_was_taken_among_what_was_legal(brief):
    result = stormagents.evaluate(Takes(0), brief, ["random"], 40)["results"][0]
    ours, theirs = ({each["action"]: each for each in result["habits"][side]} for side in ("agent", "opponent"))
    assert ours["drop:{space}"]["per_game"] == theirs["drop:{space}"]["per_game"] == 1
    assert (ours["claim"]["when_legal"], ours["decline"]["when_legal"]) == (1, 0)
    assert 0.2 < theirs["claim"]["when_legal"] < 0.8


class Breaks:
    """Plays the first legal action until the third turn."""

    def __init__(self, fault):
        self.fault = fault

    def act(self, state):
        if state.to_dict()["turns"] < 2:
            return state.legal_actions()[0]
        self.position = state.clone()
        return self.fault(state)


class BreaksInBatches(Breaks):
    def act_batch(self, batch, rows):
        return [self.act(batch.state(row)) for row in rows]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda state: 1 / 0, "raised ZeroDivisionError"),
        (lambda state: 0, "played an illegal move: 0 \\(drop:0\\)"),
        (lambda state: -1, "played an illegal move"),
        (lambda state: 2**80, "played an illegal move"),
        (lambda state: None, "not an action's id"),
        (lambda state: state.legal_actions()[0] + 0.5, "not an action's id"),
    ],
)
def test_a_fault_names_the_game_and_position_and_its_replay_is_saved(fault, words, duel):
    agent = Breaks(fault)
    with pytest.raises(AgentFault, match=words) as caught:
        stormagents.evaluate(agent, duel, ["random"], 8, csv="games.csv")
    assert agent.position.describe() in str(caught.value)
    assert "fault.yaml" in str(caught.value)
    assert read_replay("replays/fault.yaml").states()[-1] == agent.position
    assert [path.name for path in Path().iterdir()] == ["replays"]


def test_an_error_in_a_batch_is_traced_to_a_game_that_causes_it(duel):
    agent = BreaksInBatches(lambda state: 1 / 0)
    with pytest.raises(AgentFault, match="ZeroDivisionError"):
        stormagents.evaluate(agent, duel, ["random"], 32, replays="kept")
    assert read_replay("kept/fault.yaml").states()[-1] == agent.position


def test_replays_are_the_games_that_were_counted(brief):
    result = stormagents.evaluate("greedy", brief, ["random"], 80, csv="games.csv", replays="kept", max_replays=5)
    rows, picks = rows_of("games.csv"), result["results"][0]["replays"]
    replays = {replay.notes["game_number"]: replay for replay in map(read_replay, Path("kept").iterdir())}
    assert set(replays) == {*range(5), *(pick["game"] for pick in picks.values())}
    for number, replay in replays.items():
        assert replay.states()[-1].returns()[number % 4] == float(rows[number]["return"])
    assert picks["closest_win"]["return"] > 0 > picks["worst_loss"]["return"]


def test_the_closest_win_is_the_one_in_which_the_agents_potential_sank_lowest(brief):
    result = stormagents.evaluate("greedy", brief, ["random"], 40, replays="kept")["results"][0]
    lows = {}
    for replay in map(read_replay, Path("kept").iterdir()):
        seat, states = replay.notes["agent_seat"], replay.states()
        if states[-1].returns()[seat] > 0:
            choices = [state for state in states if state.to_move == seat and len(state.legal_actions()) > 1]
            lows[replay.notes["game_number"]] = stormenv.StateArray(brief, choices).potentials(seat).min()
    assert lows[result["replays"]["closest_win"]["game"]] == min(lows.values()) < max(lows.values())


def test_a_second_evaluation_overwrites_no_replay(duel):
    for seed in (0, 0, 1):
        stormagents.evaluate("random", duel, ["self"], 2, seed, replays="kept")
    assert sorted(read_replay(path).notes["seed"] for path in Path("kept").iterdir()) == [0, 0, 1, 1]


def test_one_game_gives_finite_figures():
    result = stormagents.evaluate("random", stormenv.load("chasers", num_players=1), games=1)
    (entry,) = json.loads(json.dumps(result, allow_nan=False))["results"]
    assert entry["ci95"][0] < entry["mean_return"] < entry["ci95"][1]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"games": 0}, "games"),
        ({"games": 1.5}, "games"),
        ({"seed": -1}, "seed"),
        ({"workers": 0}, "workers"),
        ({"opponents": []}, "opponents"),
        ({"opponents": [3]}, "act"),
        ({"luck": "critic"}, "no critic"),
        ({"luck": "fited"}, "fitted"),
        ({"csv": "."}, "is a folder"),
        ({"csv": "a", "report": "a"}, "would overwrite"),
        ({"json": 3}, "expected a path"),
        ({"game": 3}, "stormenv.load"),
        ({"progress": 3}, "progress"),
        ({"deterministic": "no"}, "True or False"),
    ],
)
def test_bad_arguments_are_refused_by_name(keywords, words, duel):
    with pytest.raises(InputError, match=words):
        stormagents.evaluate("random", **{"game": duel} | keywords)
