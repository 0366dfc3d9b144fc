"""Sweeps."""

import csv
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest

from stormagents.api.sweep.plan import Range
from tiny_runs import ROOT, start, trainer

optuna = pytest.importorskip("optuna", reason="needs the sweep extra")
pytestmark = pytest.mark.extra

SWEEP = "sweep sweep.yaml --out out"
RATES = {"ppo.learning_rate": {"low": "1e-4", "high": 0.1, "log": True}}
BASE = {
    "game": "chasers",
    "rules": {"preset": "mini"},
    "total_steps": 128,
    "threads": 1,
    "policy": {"kind": "mlp", "hidden": [8]},
    "ppo": {"n_envs": 8, "n_steps": 8, "batch_size": 64},
    "evaluation": {"games": 30, "every": 64, "opponents": ["self"]},
}


def write(base=BASE, **plan):
    Path("base.yaml").write_text(json.dumps(base))
    Path("sweep.yaml").write_text(json.dumps({"config": "base.yaml"} | plan, indent=1))


def swept(out="out"):
    with Path(out, "results.csv").open() as file:
        return list(csv.DictReader(file))


def test_it_resumes_with_the_values_of_an_unbroken_sweep_and_writes_its_best_config(run):
    write(space=RATES | {"policy.hidden": [[8], [8, 8]]}, seeds=[0, 1], trials=3)
    run(f"{SWEEP} --trials 1")
    run(SWEEP)
    run("sweep sweep.yaml --out unbroken")
    rows = swept()
    assert rows == swept("unbroken") and len({row["ppo.learning_rate"] for row in rows}) == 3
    assert float(rows[0]["score"]) == max(float(row["score"]) for row in rows)
    assert trainer(config="out/best.yaml").config.ppo.learning_rate.start == float(rows[0]["ppo.learning_rate"])


@pytest.mark.parametrize("keys", [{}, {"prune": True}])
def test_it_prunes_only_when_asked(run, keys):
    write(space=RATES, trials=12, **keys)
    run(SWEEP)
    assert any(row["note"] == "pruned" for row in swept()) == bool(keys) and len(swept()) == 12


def test_it_stops_when_its_space_is_used_up_with_any_algorithm_and_on_a_database(run):
    td = {key: BASE[key] for key in BASE.keys() - {"ppo", "policy"}} | {"algorithm": "td", "value": {"hidden": [8, 8]}}
    write(td | {"td": {"n_envs": 8, "n_steps": 8, "batch_size": 32}}, space={"td.td_lambda": [0, 1]}, trials=9)
    run(f"{SWEEP} --storage sqlite:///study.db")
    assert sorted(row["td.td_lambda"] for row in swept()) == ["0", "1"]


def test_a_released_sweep_goes_on_under_the_defaults_that_it_began_with(run, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/promises/stored/652c606", "stored"))
    run("sweep sweep.yaml --out sweep --trials 3")
    new = trainer(config=max(Path("sweep/runs").glob("*/config.yaml"), key=lambda file: file.stat().st_mtime)).config
    assert (new.successors, new.luck_weight, new.ppo.ent_coef.start, len(swept("sweep"))) == (False, 1, 0.01, 3)


def test_whole_numbers_stay_inside_fractional_ends():
    study, span = optuna.create_study(), Range(low=0.5, high=2.5, whole=True)
    assert {span.suggest(study.ask(), "key") for _ in range(40)} == {1, 2}


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"ppo.gamma": {"low": 0.9, "high": 1.5}}, "line 4: space.ppo.gamma"),
        ({"ppo.n_epochs": {"low": 1, "high": 4}}, "needs `whole: true`"),
        ({"ppo.vf_coef": {"low": 0.2, "high": 0.8, "whole": True}}, "no whole number"),
        ({"seed": [1, 2]}, "`seeds`"),
    ],
)
def test_a_bad_space_is_refused_before_any_trial(run, space, message):
    write(space=space)
    assert message in run(SWEEP, 2) and not Path("out").exists()


def test_trials_of_an_edited_config_or_of_edited_code_are_never_mixed(run):
    hook, base = Path("swept_hook.py"), BASE | {"reward": "swept_hook:pay"}
    hook.write_text("def pay(before, after, rewards):\n    return rewards\n")
    write(base, space=RATES, trials=2)
    run(f"{SWEEP} --trials 1")
    write(base | {"total_steps": 64}, space=RATES, trials=2)
    assert "base.yaml changed" in run(SWEEP, 2)
    write(base, space=RATES, trials=2)
    hook.write_text("def pay(before, after, rewards):\n    return -rewards\n")
    del sys.modules["swept_hook"]
    assert "swept_hook:pay changed" in run(SWEEP, 2) and len(list(Path("out/runs").iterdir())) == 1


def test_it_destroys_neither_its_inputs_nor_another_studys_results(run):
    write(space={"ppo.n_epochs": [1]}, trials=1)
    assert "which is an input" in run(f"{SWEEP} --storage base.yaml", 2)
    run(SWEEP)
    assert "another study" in run(f"{SWEEP} --storage other.log", 2)
    write(config="out/best.yaml", space={"ppo.n_epochs": [1]})
    assert "which is an input" in run(SWEEP, 2) and swept()[0]["score"]


def test_it_goes_on_after_a_torn_journal_line(run):
    write(space={"ppo.n_epochs": [1, 2]}, trials=2)
    run(f"{SWEEP} --trials 1")
    with Path("out/study.log").open("a") as journal:
        journal.write('{"op_code": 4, "wor')
    run(SWEEP)
    assert sorted(row["ppo.n_epochs"] for row in swept()) == ["1", "2"]


WAITING = """
import pathlib, time, stormagents

class Wait(stormagents.Callback):
    def on_start(self, run):
        while "trial-0" in run.folder.name and not pathlib.Path("go").exists():
            pathlib.Path("waiting").touch()
            time.sleep(0.05)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs SIGSTOP")
@pytest.mark.parametrize("storage", ["study.log", "sqlite:///study.db"])
def test_a_silent_workers_trial_is_taken_over_and_that_worker_ends_well(run, storage):
    Path("waiting_hook.py").write_text(WAITING)
    write(BASE | {"callbacks": ["waiting_hook:Wait"]}, space={"ppo.n_epochs": [1]}, trials=1)
    command, deadline = f"{SWEEP} --storage {storage}", time.monotonic() + 200
    with start(*command.split(), "--lost-after=3600") as frozen:  # so rare a heartbeat holds no lock when it is frozen
        try:
            while not Path("waiting").exists():
                assert frozen.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            frozen.send_signal(signal.SIGSTOP)
            os.waitpid(frozen.pid, os.WUNTRACED)
            run(f"{command} --lost-after=2")
        finally:
            Path("go").touch()
            frozen.send_signal(signal.SIGCONT)
        complaints = frozen.communicate(timeout=200)[1]
    assert frozen.returncode == 0 and "Traceback" not in complaints, complaints
    assert [row["trial"] for row in swept()] == ["1"]
