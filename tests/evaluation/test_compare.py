"""Comparing configs over seeds."""

import json
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import stormagents
from stormagents.api.compare.plan import Run, named_configs
from stormagents.console import NotSaved
from stormagents.evaluation.seeds import learning_curve, over_seeds, seeds_needed
from stormagents.evaluation.statistics import Bounds

pytestmark = pytest.mark.filterwarnings("ignore:.*too few")


@pytest.fixture
def files(config):
    for name, rate in (("a", 3e-4), ("b", 0.05)):
        Path(f"{name}.yaml").write_text(json.dumps(config | {"ppo": config["ppo"] | {"learning_rate": rate}}))
    return ["a.yaml", "b.yaml"]


@pytest.mark.parametrize(("seeds", "by_seed", "by_deal"), [(2, 0.3, 0), (3, 0.3, 1), (5, 0.1, 1), (10, 0.02, 2)])
def test_95_percent_of_intervals_cover_the_truth(seeds, by_seed, by_deal):
    draw, trials = np.random.default_rng(0).normal, 1500
    samples = draw(0, by_seed, (trials, seeds, 1)) + draw(0, by_deal, (trials, 1, 50)) + draw(0, 1, (trials, seeds, 50))
    low, high = np.transpose([over_seeds(sample, None)["ci95"] for sample in samples])
    assert 0.94 <= np.mean((low <= 0) & (high >= 0)) <= 0.98


def test_an_interval_keeps_a_width_when_every_game_is_won():
    low, high = over_seeds(np.ones((3, 20)), Bounds(-1, 1))["ci95"]
    assert low < 0.8 and high == 1


def test_the_seeds_advised_would_part_the_mean_from_zero():
    assert seeds_needed(np.array([0.0, 1.0, 2.0])) == 7  # t is 2.45 with 7 seeds, below the root of 7
    assert seeds_needed(np.array([-1.0, 1.0])) is None


def test_curves_meet_at_the_first_runs_steps():
    curve = learning_curve([np.array([[10, 0.0], [20, 1.0], [31, 1.0]]), np.array([[10, 1.0], [30, 3.0]])])
    assert [(point["step"], point["mean"]) for point in curve] == [(10, 0.5), (20, 1.5), (30, 2.0)]
    assert curve[0]["ci95"] == pytest.approx([0.5 - 6.353, 0.5 + 6.353], abs=1e-3)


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
    assert "one seed is too few" in run(f"{line} --seeds 1 --report r.html")
    assert "Learning curves" in Path("r.html").read_text()
    trained = Path("out/a/seed-0/final.safetensors").stat().st_mtime_ns
    assert "2 seeds are too few" in run(f"{line} --seeds 2")
    assert Path("out/a/seed-0/final.safetensors").stat().st_mtime_ns == trained
    assert json.loads(Path("r.json").read_text())["opponents"] == ["random", "greedy"]
    assert "another total_steps" in run(f"{line} --set total_steps=512", 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.yaml", "2 to 32 configs"),
        ("a.yaml chasers-mini", "no games suit both"),
        ("a.yaml b.yaml --json b.yaml", "is an input"),
        ("a.yaml b.yaml --json out/b/seed-1/config.yaml", "would overwrite"),
        ("a.yaml b.yaml --set total_step=1", "total_steps"),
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


def test_a_failed_run_spares_the_others_and_a_failed_report_spares_the_result(files, monkeypatch):
    def finish(run, real=Run.finish):
        if run.source == "a.yaml":
            raise FloatingPointError("it diverged")
        real(run)

    with monkeypatch.context() as patch, pytest.raises(FloatingPointError, match=r"1 of 2 runs.*seed-0: it diverged"):
        patch.setattr(Run, "finish", finish)
        stormagents.compare(files, "out", 1, games=2)
    assert Path("out/b/seed-0/final.safetensors").exists()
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
