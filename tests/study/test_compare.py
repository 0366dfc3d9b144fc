"""Comparing configs over seeds."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pytest
from filelock import FileLock

import stormagents
from stormagents.api.study.runs import named_configs
from stormagents.console import NotSaved
from stormenv.io import InputError
from tiny_runs import weights

pytestmark = pytest.mark.filterwarnings("ignore:.*too few")


QUICK = {"ppo": {"n_envs": 8, "n_steps": 8, "batch_size": 64, "learning_rate": 0.05}}


@pytest.fixture
def files(config):
    for name, rate in (("a", 3e-4), ("b", 0.05)):
        Path(f"{name}.yaml").write_text(json.dumps(config | {"ppo": config["ppo"] | {"learning_rate": rate}}))
    return ["a.yaml", "b.yaml"]


def test_a_score_is_what_evaluate_gives_for_the_final_checkpoint(comparison):
    (first, second), (difference,) = comparison["configs"], comparison["differences"]
    for each in (first, second):
        finals = [f"{run}/final.safetensors" for run in each["runs"]]
        scores = [stormagents.evaluate(final, None, "random", 40)["results"][0]["mean_return"] for final in finals]
        assert each["scores"] == pytest.approx(scores) and len(each["curve"]) == 2
    assert len({about.get("sha256") for about in comparison["agents"].values()} - {None}) == 4
    assert (difference["name"], difference["from"]) == ("quick", "<slow>")
    assert difference["mean"] == pytest.approx(second["mean"] - first["mean"])


def test_the_command_adds_seeds_without_training_again_and_refuses_another_config(run, files):
    warnings.filterwarnings("always", ".*too few")
    line = "compare a.yaml b.yaml --out out --games 8 --workers 1 --opponents random greedy --json r.json"
    assert "one seed is too few" in run(f"{line} --seeds 1 --report r.html --paper paper")
    assert "b less a" in Path("paper/tables.md").read_text() and Path("paper/curves.pdf").exists()
    assert "Learning curves" in Path("r.html").read_text()
    trained = Path("out/a/seed-0/final.safetensors").stat().st_mtime_ns
    assert "2 seeds are too few" in run(f"{line} --seeds 2")
    assert Path("out/a/seed-0/final.safetensors").stat().st_mtime_ns == trained
    assert json.loads(Path("r.json").read_text())["opponents"] == ["random", "greedy"]
    assert "differs in total_steps" in run(f"{line} --set total_steps=512", 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.yaml", "2 to 32 configs"),
        ("a.yaml chasers-mini", "no games suit both"),
        ("a.yaml b.yaml --json b.yaml", "is an input"),
        ("a.yaml b.yaml --json out/b/seed-1/config.yaml", "would overwrite"),
        ("a.yaml b.yaml --set total_step=1", "total_steps"),
        ("a.yaml b.yaml --paper p --json p/scores.csv", "would overwrite"),
        ("a.yaml b.yaml --games 0", "games"),
        ("a.yaml b.yaml --seeds 0", "seeds"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, files, words, message):
    assert message in run(f"compare {words} --out out", 2) and not Path("out").exists()


def test_configs_of_one_name_are_told_apart():
    assert list(named_configs(["x/c.yaml", "y/c.yaml", "y/c.yaml", {}])) == [
        *("x/c.yaml", "y/c.yaml", "y/c.yaml-2", "config-4")
    ]


def test_every_two_configs_get_a_difference_and_partners_get_cross_play(team):
    result = stormagents.compare({"a": team, "b": team | {"total_steps": 64}, "c": team | QUICK}, "out", 2, games=16)
    means = {each["name"]: each["mean"] for each in result["configs"]}
    assert [(each["name"], each["from"]) for each in result["pairs"]] == [("b", "a"), ("c", "a"), ("c", "b")]
    assert all(each["mean"] == pytest.approx(means[each["name"]] - means[each["from"]]) for each in result["pairs"])
    first, second = (f"{run}/final.safetensors" for run in result["configs"][2]["runs"])
    together = stormagents.evaluate(first, None, second, 2)["results"][0]["mean_return"]
    assert result["configs"][2]["cross_play"]["matrix"][0][1] == pytest.approx(together)


def test_the_opponents_of_the_test_have_no_say_in_training(team):
    found = [
        stormagents.compare([team, team | QUICK], name, 1, opponents=name, games=4) for name in ("greedy", "random")
    ]
    assert [result["opponents"] for result in found] == [["greedy"], ["random"]]
    for file in ("best.safetensors", "final.safetensors"):
        assert weights(f"greedy/config-2/seed-0/{file}") == weights(f"random/config-2/seed-0/{file}")
    assert "greedy" not in Path("greedy/config-2/seed-0/config.yaml").read_text()


def test_a_config_that_is_edited_during_the_study_changes_no_run(team):
    def edit(*_):
        Path("a.yaml").write_text(json.dumps(team | {"total_steps": 64}))

    Path("a.yaml").write_text(json.dumps(team))
    first, _ = stormagents.compare(["a.yaml", team], "out", 2, games=2, progress=edit)["configs"]
    assert len(set(first["decisions"])) == 1 and first["decisions"][0] >= 128


def test_changed_code_or_a_replaced_start_is_refused(team):
    hook = Path("compared_hook.py")
    hook.write_text("def pay(before, after, rewards):\n    return rewards\n")
    start = stormagents.train(team, "start", quiet=True) / "final.safetensors"
    configs, original = [team | {"init_from": str(start)}, team | {"reward": "compared_hook:pay"}], start.read_bytes()
    stormagents.compare(configs, "out", 1, games=2)
    shutil.copy("out/config-1/seed-0/final.safetensors", start)
    with pytest.raises(InputError, match="differs in the init_from"):
        stormagents.compare(configs, "out", 2, games=2)
    start.write_bytes(original)
    hook.write_text("def pay(before, after, rewards):\n    return -rewards\n")
    del sys.modules["compared_hook"]
    with pytest.raises(InputError, match="differs in compared_hook:pay"):
        stormagents.compare(configs, "out", 2, games=2)
    assert not Path("out/config-1/seed-1").exists()


def test_a_foreign_checkpoint_is_refused_and_a_cut_progress_file_changes_nothing(team):
    def compared(games=8):
        return stormagents.compare([team, team | QUICK], "out", 1, games=games)["configs"]

    before, folder = compared(), Path("out/config-1/seed-0")
    assert compared(games=4)[0]["scores"] != before[0]["scores"]
    (folder / "progress.csv").write_text("step\n")
    shutil.copy("out/config-2/seed-0/final.safetensors", folder)
    with pytest.raises(InputError, match="not the run's last checkpoint"):
        compared()
    (folder / "final.safetensors").unlink()
    assert compared() == before


def test_a_run_that_another_process_has_is_left_to_it_and_then_used(team):
    Path("out/config-1/seed-0").mkdir(parents=True)
    lock, order = FileLock("out/config-1/seed-0/.study.lock", thread_local=False), []

    def follow(doing, done, total):
        if doing.startswith("Waiting") and not done:
            order.extend(file.parts[1] for file in Path("out").rglob("final.safetensors"))
            lock.release()

    lock.acquire()
    result = stormagents.compare([team, team], "out", 1, games=2, progress=follow)
    assert order == ["config-2"] and result["differences"][0]["mean"] == 0


RAISING = """
import stormagents

class Raise(stormagents.Callback):
    def on_curves(self, run, step, curves):
        raise KeyError("no such curve")
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_a_callback_that_raises_in_one_run_stops_no_other(team, workers):
    Path("raising.py").write_text(RAISING)
    with pytest.raises(InputError, match=r"1 of 2 runs.*seed-0, which raised KeyError.*raising.py, line 6"):
        stormagents.compare([team | {"callbacks": ["raising:Raise"]}, team], "out", 1, games=2, workers=workers)
    assert Path("out/config-2/seed-0/final.safetensors").exists()


def test_a_failed_report_spares_the_result(files, monkeypatch):
    monkeypatch.setattr("stormagents.evaluation.report.page.write_report", lambda *_: 1 / 0)
    with pytest.warns(NotSaved, match="report failed"):
        result = stormagents.compare(files, "out", 1, games=2, json="r.json", report="r.html")
    assert json.loads(Path("r.json").read_text()) == result


def test_results_show_their_tables_in_a_notebook(comparison, mini):
    assert "&lt;slow&gt;" in comparison._repr_html_() and "<slow>" not in comparison._repr_html_()
    result = stormagents.evaluate("random", mini, ["self"], 4)
    assert f"<td>{result['results'][0]['mean_return']:.3f} [" in result._repr_html_()
    assert "Cross-play" in stormagents.tournament(["random", "greedy"], mini, 2)._repr_html_()


OWN_CODE = """
import stormagents

def encode(states, seats):
    return states.observe(seats, "vector")[:, :40]

def double(before, after, rewards):
    return 2 * rewards

class Interrupt(stormagents.Callback):
    def on_checkpoint(self, run, step, path):
        if not path.with_name("seen").exists():
            path.with_name("seen").touch()
            raise KeyboardInterrupt
"""


@pytest.mark.slow
def test_configs_with_their_own_code_resume_and_need_no_trust(config):
    Path("compared_code.py").write_text(OWN_CODE)
    plain = config | {"game": "chasers", "rules": {"preset": "mini"}, "policy": {"kind": "mlp", "hidden": [8]}}
    own = plain | {"observation": "compared_code:encode", "reward": "compared_code:double"}
    configs = {"unbroken": own, "broken": own | {"callbacks": ["compared_code:Interrupt"]}}
    with pytest.raises(KeyboardInterrupt, match="same command continues"):
        stormagents.compare(configs, "out", 1, games=20, opponents=["ppo"])
    assert not Path("out/broken/seed-0/final.safetensors").exists()
    Path("out/broken/seed-0/checkpoints/seen").touch()
    unbroken, broken = stormagents.compare(configs, "out", 1, games=20, opponents=["ppo"])["configs"]
    assert unbroken["scores"] == broken["scores"] and unbroken["curve"] == broken["curve"] != []
    shown = stormagents.evaluate(broken["runs"][0], opponents="self", games=2, trust=True)._repr_html_()
    assert "learnt on other rewards, compared_code:double" in shown


@pytest.mark.slow
def test_algorithms_may_differ_and_workers_change_no_result(config):
    td = {key: config[key] for key in config.keys() - {"ppo"}} | {"algorithm": "td", "value": {"hidden": [8, 8]}}
    mini = {"game": "chasers", "rules": {"preset": "mini"}}
    configs = [config | mini, td | mini | {"td": {"n_envs": 16, "n_steps": 8, "batch_size": 64}}]
    one, two = (stormagents.compare(configs, f"by-{n}", 1, games=20, workers=n)["configs"] for n in (1, 2))
    assert [each["scores"] for each in one] == [each["scores"] for each in two]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_however_it_ends_the_runs_are_saved_and_no_worker_is_left(files, number):
    endless = ["--set", "total_steps=1e9", "checkpoint_every=1e9"]
    command = [sys.executable, "-c", "from stormagents.cli import main; main()", "compare", *files, "--out", "out"]
    process = subprocess.Popen([*command, "--workers", "2", *endless], stderr=subprocess.PIPE, start_new_session=True)
    runs, deadline = [Path("out/a/seed-0"), Path("out/b/seed-0")], time.monotonic() + 200
    try:
        while not all((run / "progress.csv").exists() for run in runs):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        process.send_signal(number)
        errors = process.communicate(timeout=60)[1].decode()  # the pipe closes with the last worker
    except BaseException:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    assert "Traceback" not in errors and ("same command continues" in errors or number == signal.SIGKILL)
    for run in runs:
        with FileLock(run / ".lock", timeout=0):
            assert (run / "resume.safetensors").exists()
