"""The run folders, studies and results that release 652c606 stored still open, resume and repeat."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import stormagents
import stormenv
from promises.freeze_runs import RUNS, STORED
from promises.test_stored_files import repeat, rounded
from stormagents.cli import main
from tiny_runs import progress, weights

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED.parent, tmp_path / "stored") / STORED.name)


def read(name):
    return json.loads(Path(name).read_text())


def rows(name):
    with Path(name).open() as file:
        return list(csv.DictReader(file))


def repeated(name, *flags):
    """A stored result, and what its command gives today."""
    repeat(then := read(name), "--workers", 1, "--json", "now.json", *flags)
    return rounded(then), rounded(read("now.json"))


def has_all_of(now, then):
    """Whether two results agree, but for the keys that were added since."""
    if isinstance(then, dict):
        return all(key in now and has_all_of(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(has_all_of, now, then))
    return now == pytest.approx(then, abs=1e-5)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_resumes_from_its_weights_and_keeps_its_curves(name):
    folder = Path("runs", name)
    curves, before = progress(folder), weights(folder / "final.safetensors")
    stormagents.resume(folder, settings=["total_steps=96"], quiet=True)
    assert has_all_of(progress(folder)[: len(curves)], curves) and int(progress(folder)[-1]["step"]) >= 96
    after = weights(folder / "final.safetensors")
    assert after != before and after.keys() == before.keys()
    for key, old in before.items():
        assert np.frombuffer(after[key], np.float32) == pytest.approx(np.frombuffer(old, np.float32), abs=0.05)


@pytest.mark.parametrize("name", RUNS)
def test_a_checkpoint_of_each_format_plays_as_it_did(name):
    then, now = repeated(f"{name}.json", "--csv", "now.csv")
    assert has_all_of(now["results"], then["results"]) and now["options"].items() >= then["options"].items()
    assert has_all_of(rows("now.csv"), rows(f"{name}.csv"))


def test_a_comparison_is_scored_again_from_its_folder_with_no_training():
    before = {file: file.read_bytes() for file in Path("comparison").rglob("*.safetensors")}
    then, now = repeated("comparison.json")
    assert has_all_of(now["configs"], then["configs"]) and has_all_of(now["differences"], then["differences"])
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.extra
def test_a_sweep_goes_on_and_keeps_its_trials():
    pytest.importorskip("optuna", reason="needs the sweep extra")
    then = rows("sweep/results.csv")
    with pytest.raises(SystemExit) as stop:
        main(["sweep", "sweep.yaml", "--out", "sweep", "--trials", "3"])
    now = {row["trial"]: row for row in rows("sweep/results.csv")}
    assert stop.value.code == 0 and len(now) == 3 and has_all_of([now[row["trial"]] for row in then], then)


def test_an_exported_zip_plays_as_its_checkpoint():
    mini = stormenv.load("chasers-v0", preset="mini")
    exported, original = (stormagents.load(spec, mini, trust=True) for spec in ("exported.zip", "runs/ppo"))
    for state in stormenv.Batch(mini, 8).states:
        assert exported.probabilities(state) == pytest.approx(original.probabilities(state), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("tournament.json", ["results", "ranking"]),
        ("rating.json", ["ladder", "rating", "ci95"]),
        ("review.json", ["decisions", "doubted", "tested"]),
    ],
)
def test_a_results_command_repeats_it(name, keys):
    then, now = repeated(name)
    assert now.keys() >= then.keys() and all(then[key] and has_all_of(now[key], then[key]) for key in keys)


def test_a_transcript_answers_its_job_again():
    def unreachable(prompt):
        raise ConnectionError

    mini, lines = stormenv.load("chasers-v0", preset="mini"), Path("transcript.jsonl").read_text().splitlines()
    agent = stormagents.from_text(unreachable, mini, transcript="transcript.jsonl")
    assert stormagents.evaluate(agent, mini, ["greedy"], 2)["agents"]["text"]["reused_replies"] == len(lines) > 0


@pytest.mark.extra
def test_a_data_sets_command_writes_its_rows_again():
    pq = pytest.importorskip("pyarrow.parquet", reason="needs the record extra")
    repeat(json.loads(pq.read_metadata("decisions.parquet").metadata[b"stormenv"]), "--workers", 1, "--out", "now")
    then = pq.read_table("decisions.parquet")
    assert pq.read_table("now", columns=then.column_names).equals(then)
