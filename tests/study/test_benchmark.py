"""The benchmark. Most tests use a suite of two small tasks."""

import csv
import json
import shlex
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.api.configuring import read_config
from stormagents.api.study import entries
from stormagents.api.study.suites import SUITES, Task
from stormagents.evaluation.report import exports
from stormagents.evaluation.report.tables import Table
from stormenv.io import InputError
from tiny_runs import ROOT

SHIPPED = entries.REFERENCES
STORM_REFERENCES = ("sb3", "model-free", "ppo", "td")
MINI = Task("chasers-v0", {"preset": "mini"}, 256, 16, 8, ["heuristic-v0", "greedy-v0"], [5.0, 4.0], [11.0, 10.0])
SMALL = {"mini": MINI, "held-out": MINI._replace(test_rules={"preset": "mini", "bonus": 9})}
TINY = {
    "successors": False,
    "policy": {"kind": "mlp", "hidden": [8]},
    "ppo": {"n_envs": 8, "n_steps": 8, "batch_size": 64},
}
COMMAND = "benchmark --suite small --workers 1"


@pytest.fixture(autouse=True)
def _small_suite(monkeypatch, tmp_path):
    monkeypatch.setitem(SUITES, "small", SMALL)
    monkeypatch.setattr(entries, "REFERENCES", tmp_path / "references")
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))


def small(config=TINY, out="out", seeds=2, **keywords):
    return stormagents.benchmark(config, out, seeds, suite="small", **keywords)


def test_a_score_is_the_final_checkpoints_return_on_the_tasks_scale():
    result = small(TINY | {"game": "royale", "total_steps": 10**9}, seeds=5)
    (entry,) = result["entries"]
    for name, task in SMALL.items():
        game, cell = stormenv.load("chasers", **(task.test_rules or task.rules)), entry["tasks"][name]
        with warnings.catch_warnings(action="ignore"):
            played = stormagents.evaluate(
                f"out/config-1/{name}/seed-1/final.safetensors", game, task.opponents, 16, 2025
            )
        script, greedy = (match["mean_return"] for match in played["results"])
        assert cell["scores"][1] == pytest.approx(((script + greedy) / 2 - 4.5) / 6)
        assert cell["curves"][1][-1] == pytest.approx([cell["decisions"][1], (script - 5) / 6])
        assert cell["ci95"][0] < cell["mean"] < cell["ci95"][1] and np.shape(cell["cross_play"]["matrix"]) == (5, 5)
    middle = sorted(score for cell in entry["tasks"].values() for score in cell["scores"])[2:8]
    assert entry["iqm"] == pytest.approx(np.mean(middle))
    assert result["official"] and entry["track"] == "model-free" and min(cell["cpu_seconds"]) > 0
    assert "heuristic" not in Path("out/config-1/mini/seed-0/progress.csv").read_text()


def test_its_command_repeats_it_from_the_folder_without_playing_again(run, monkeypatch):
    assert "not a benchmark result" in run(f"{COMMAND} tiny.yaml --out out --seeds 1 --tasks mini --json a.json")
    first = json.loads(Path("a.json").read_text())
    assert first["entries"][0]["caveats"] == ["it covers 1 of 2 tasks", "it has 1 of the 5 seeds needed"]
    monkeypatch.setattr("stormagents.api.study.scoring.Test.outcome", None)
    run(f"{shlex.join(shlex.split(first['command'])[1:])} --json b.json")
    assert Path("b.json").read_text() == Path("a.json").read_text()
    assert "differs in total_steps" in run(f"{COMMAND} tiny.yaml --out out --budget 0.5", 2)


def test_results_become_references_and_unequal_budgets_are_never_compared():
    small(out="full", name="full", json="references/full.json")
    small(out="part", name="part", seeds=1, tasks=["mini"], json="references/part.json")
    half = small(out="half", name="full", budget=0.5, tasks=["mini"], json="half.json")
    found = [(each["name"], each["budget"]) for each in half["entries"]]
    assert found == [("full", 0.5), ("full (reference)", 1), ("part", 1)] and not half["official"]
    assert [(pair["name"], pair["from"]) for pair in half["pairs"]] == [("full (reference)", "part")]
    assert half["entries"][1]["iqm"] == pytest.approx(half["entries"][1]["tasks"]["mini"]["mean"])
    assert [each["name"] for each in small((), None)["entries"]] == ["full"]
    assert small((), None, tasks="mini", beside="half.json")["entries"][0]["budget"] == 0.5
    with pytest.raises(InputError, match="does not cover"):
        small((), None, beside="half.json")
    Path("half.json").write_text(json.dumps(half | {"format": 2}))
    with pytest.raises(InputError, match="upgrade"):
        small((), None, beside="half.json")


def test_a_rollout_that_overshoots_the_budget_counts_and_a_planner_is_model_based():
    td = {"algorithm": "td", "value": {"hidden": [8, 8]}, "td": {"n_envs": 8, "n_steps": 8, "batch_size": 32}}
    greedy = TINY | {"ppo": {"n_envs": 32, "n_steps": 16}}
    result = small([greedy, td], seeds=1, tasks="mini")
    assert [each["track"] for each in result["entries"]] == ["model-free", "model-based"]
    assert result["entries"][0]["budget"] == 2 and result["pairs"] == []


WRAPPER = """
import stormagents

class Wrapper:
    def __init__(self, game, seed):
        self.helpers = [stormagents.load("heuristic", game)]

    def act(self, state):
        return self.helpers[0].act(state)
"""


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"opponents": {"self": 1, "Heuristic": 1}}, "opponents.Heuristic: .* heuristic-v0"),
        ({"imitation": {"teacher": "greedy", "weight": 1}}, "imitation.teacher: .* greedy-v0"),
        ({"opponents": {"leaking_wrapper:Wrapper": 1}}, "descends from heuristic-v0"),
        ({"opponents": {"child": 1}}, "descends from heuristic-v0"),
        ({"init_from": "child"}, "init_from: .* heuristic-v0"),
        ({"opponents": {"ppo": 1}}, "may descend"),
    ],
)
def test_a_test_opponent_or_its_descendant_has_no_part_in_training(team, keys, message):
    Path("leaking_wrapper.py").write_text(WRAPPER)
    if "child" in str(keys):
        stormagents.train(team | {"opponents": {"heuristic": 1}}, "parent", quiet=True)
        stormagents.train(team | {"init_from": "parent"}, "child", quiet=True)
    with pytest.raises(InputError, match=message):
        small(TINY | keys)
    assert not Path("out").exists()


def test_a_config_that_starts_from_a_trained_agent_is_not_ranked_with_the_rest(team):
    stormagents.train(team, "start", quiet=True)
    result = small([TINY | {"init_from": "start"}, TINY], seeds=1, tasks="mini")
    assert "trained agents" in result["entries"][0]["caveats"][0] and result["pairs"] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tiny.yaml", "--out"),
        ("--out out", "nothing to show"),
        ("tiny.yaml --out out --tasks mini mni", "did you mean"),
        ("tiny.yaml --out out --suite storm", "storm-v0"),
        ("tiny.yaml --out out --budget 0", "budget"),
        ("tiny.yaml --out out --budget nan", "budget"),
        ("tiny.yaml --out out --set ppo.gamma=1 total_steps=9", "each task sets"),
        ("tiny.yaml --out out --name a --name b", "for each config"),
        ("tiny.yaml --out out --json tiny.yaml", "is an input"),
        ("tiny.yaml --out out --beside tiny.yaml", "is not a result"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, words, message):
    assert message in run(f"{COMMAND} {words}", 2) and not Path("out").exists()


def test_agents_from_another_trainer_are_scored_with_their_declared_budget(team):
    def entered(agents, **costs):
        task = {"agents": agents, "decisions": 256, "positions": 0} | costs
        Path("theirs/agents.yaml").write_text(json.dumps({"tasks": {"mini": task}}))
        return small((), None, agents="theirs", tasks="mini")["entries"][0]

    stormagents.train(team, "theirs/run", quiet=True)
    Path("theirs/their_code.py").write_text(
        "import stormagents\nmake = lambda game, seed: stormagents.load('random', game)"
    )
    entry = entered(["run", "their_code:make"], decisions=512, positions=9)
    assert (entry["name"], entry["budget"], entry["track"]) == ("theirs", 2, "model-based")
    played = stormagents.evaluate("theirs/run/final.safetensors", None, MINI.opponents, 16, 2025)["results"]
    mean = np.mean([match["mean_return"] for match in played])
    assert entry["tasks"]["mini"]["scores"][0] == pytest.approx((mean - 4.5) / 6)
    stormagents.train(team | {"successors": True, "policy": {}}, "theirs/looking", quiet=True)
    shutil.copy("theirs/run/final.safetensors", "theirs/copy.safetensors")
    for agents, costs, message in [
        (["run", "copy.safetensors"], {}, "listed twice"),
        (["run"], {"decisions": 64}, "64 are declared"),
        (["looking"], {}, "cannot be 0"),
        (["greedy"], {}, "held out"),
        (["missing.safetensors"], {}, r"line 1: tasks\.mini\.agents"),
    ]:
        with pytest.raises(InputError, match=message):
            entered(agents, **costs)


@pytest.mark.slow
def test_the_files_for_a_paper_hold_every_seed():
    small(out="other", seeds=3, name="other", json="other.json")
    result = small(name="=a_b", beside="other.json", paper="paper", report="report.html")
    cell = result["entries"][0]["tasks"]["mini"]
    with Path("paper/curves.csv").open() as file:
        rows = [
            row for row in csv.DictReader(file) if (row["entry"], row["task"], row["seed"]) == ("'=a_b", "mini", "1")
        ]
    assert [[int(row["step"]), float(row["score"])] for row in rows] == cell["curves"][1]
    tasks = json.loads(Path("paper/marl_eval.json").read_text())["small"]
    runs = [run for task in tasks.values() for runs in task.values() for run in runs.values()]
    assert len(runs) == 8 and len({tuple(run) for run in runs}) == 1
    *_, last_step, final = tasks["mini"]["=a_b"]["run_1"].values()
    assert final == {"score": [cell["scores"][1]]} and last_step["step_count"] == cell["decisions"][1]
    assert Path("paper/profile.pdf").read_bytes().startswith(b"%PDF") and "=a_b" in Path("paper/scores.svg").read_text()
    assert r"=a\_b" in Path("paper/tables.tex").read_text() and "Cross-play of other" in Path("report.html").read_text()


def test_names_stay_text_in_latex_and_markdown():
    table = Table("T", ["", "95%"], [["[a] \\input{x} & <b>|[c](d)", "1"]])
    assert r"{}[a] \textbackslash{}input\{x\} \& \textless{}b" in exports.latex(table)
    assert r"| [a] \\input{x} \& \<b\>\|[c\](d) | 1 |" in exports.markdown(table)


def shipped_keys(name):
    return {key: value for key, value in read_config(name).data.items() if key != "rules"}


def test_every_shipped_reference_is_a_whole_result_of_its_shipped_config():
    assert {file.stem for file in SHIPPED.glob("*.json")} == {
        *STORM_REFERENCES,
        "maps-ppo",
        "partners-ppo",
        "partners-fcp",
    }
    for file in SHIPPED.glob("*.json"):
        stored = json.loads(file.read_text())
        tasks = {name: SUITES[stored["suite"]][name] for name in stored["tasks"]}
        assert {name: Task(**keys) for name, keys in stored["tasks"].items()} == tasks
        (entry,) = entries.stored_entries(file, stored["suite"], tasks, True)
        config = f"benchmark-{file.stem}" if file.stem in STORM_REFERENCES else file.stem
        assert entry["caveats"] == [] and entry["config"] == shipped_keys(config)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "keys", "words"),
    [
        ("partners-v0", {"opponents": {"partner5": 1}}, "partner5-v0, and every version of the test opponents"),
        ("maps-v0", {"vary": {"map_seeds": [[0, 0], [100_000, 100_001]]}}, "holds some of its values out"),
    ],
)
def test_the_test_partners_and_maps_are_held_out(suite, keys, words):
    with pytest.raises(InputError, match=words):
        stormagents.benchmark(TINY | keys, "out", 1, suite=suite, tasks=list(SUITES[suite])[:1], budget=0.001)


@pytest.mark.slow
def test_a_tasks_own_population_is_free_to_learn_from():
    result = stormagents.benchmark(TINY | {"opponents": {"partner0": 1}}, "out", 1, suite="partners-v0", budget=0.001)
    assert result["entries"][0]["learnt_from"] == [] and result["yardstick"] == "a test partner with itself"


def test_the_manual_gives_each_tasks_figures():
    page = (ROOT / "docs/benchmark.md").read_text("utf-8")
    for name, task in SUITES["storm-v0"].items():
        players = stormenv.load(task.game, **task.rules).num_players
        assert f"| `{name}` | {players} | {task.budget:,} | {task.games:,} | `{task.opponents[0]}` |" in page


@pytest.mark.slow
def test_a_smoke_test_runs_every_task_of_the_suite(run):
    run("benchmark tiny.yaml --out out --seeds 1 --budget 0.0002 --workers 1 --json r.json")
    result = json.loads(Path("r.json").read_text())
    assert list(result["entries"][0]["tasks"]) == list(SUITES["storm-v0"]) and not result["official"]
    assert result["entries"][0]["iqm"] < 0.5


@pytest.mark.parametrize(("spec", "anchor"), [("random", "zero"), ("heuristic-v0", "one")])
def test_random_scores_0_and_the_script_scores_1(mini, spec, anchor):
    task = SUITES["storm-v0"]["chasers-mini"]
    low, high = stormagents.evaluate(spec, mini, task.opponents[0], 1000, task.seed)["results"][0]["ci95"]
    assert low < getattr(task, anchor)[0] < high
