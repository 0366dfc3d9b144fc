"""Run folders that have been damaged, edited or moved."""

import json
import shutil
import signal
import warnings
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import stormagents
from stormagents.nets.checkpoint import Checkpoint
from stormagents.training.resume import read_resume, write_resume
from stormagents.training.trainer import Trainer
from tiny_runs import TINY, progress, weights

SHORT = TINY | {"total_steps": 768, "checkpoint_every": 256}


def train(folder, **keys):
    return stormagents.train(SHORT | keys, folder, quiet=True)


def resume(folder, *settings):
    return stormagents.resume(folder, settings=["total_steps=1024", *settings], quiet=True)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*.*") if file.name != ".lock"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return train(tmp_path_factory.mktemp("run"))


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def test_without_its_resume_file_a_run_is_refused_and_left_alone(run):
    for name in ("resume", "final"):
        (run / f"{name}.safetensors").unlink()
    before = contents(run)
    with pytest.raises(ValueError, match=r"resume\.safetensors is missing"):
        resume(run)
    assert contents(run) == before


def test_a_fresh_start_is_refused_where_only_checkpoints_are_left(run):
    for file in run.glob("*.*"):
        file.unlink()
    with pytest.raises(ValueError, match="already holds a run"):
        train(run)


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(("old", "new"), [("max_hp: 4", "max_hp: 5"), ("seed: 0", "seed: 1")])
def test_an_edited_config_changes_no_more_than_set_could(run, old, new, is_old):
    if is_old:
        saved = read_resume(run / "resume.safetensors")
        del saved["config"], saved["agents"]
        write_resume(run / "resume.safetensors", saved)
    edit(run / "config.yaml", old, new)
    with pytest.raises(ValueError, match=r"rules cannot change|seed"):
        resume(run)
    edit(run / "config.yaml", new, old)
    assert progress(resume(run))[-1]["step"] == "1024"


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(",", ";").replace("0.", "0,").encode(),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("\n512,", "\n5.12E+02,").rstrip().encode("utf-8-sig"),
    ],
)
def test_curves_that_a_spreadsheet_saved_go_on(run, resave):
    before = progress(run)
    (run / "progress.csv").write_bytes(resave((run / "progress.csv").read_text()))
    after = progress(resume(run))
    assert [{name: row[name] for name in before[0]} for row in after[:-1]] == before


def test_curves_that_cannot_be_read_are_kept_aside(run):
    (run / "progress.csv").write_text("my notes\nit learns\n")
    with pytest.warns(match="no longer a table"):
        resume(run)
    assert (run / "kept/resumed-at-768/progress.csv").read_text() == "my notes\nit learns\n"


def test_a_locked_table_of_curves_catches_up(tmp_path, monkeypatch):
    locks, opened = iter([True]), Path.open

    def open_unless_locked(path, mode="r", **keywords):
        if mode == "a" and path.name == "progress.csv" and next(locks, False):
            raise PermissionError
        return opened(path, mode, **keywords)

    monkeypatch.setattr(Path, "open", open_unless_locked)
    with pytest.warns(match="locked"):
        train(tmp_path, total_steps=1536)
    assert [int(row["step"]) for row in progress(tmp_path)] == list(range(256, 1537, 256))


def test_going_back_to_an_older_resume_file_keeps_what_came_after_it(run):
    older = (run / "resume.safetensors").read_bytes()
    later, loss = weights(resume(run) / "checkpoints/1024.safetensors"), progress(run)[-1]["train/loss"]
    (run / "resume.safetensors").write_bytes(older)
    resume(run, "ppo.learning_rate=0.1")
    assert weights(run / "kept/resumed-at-768/1024.safetensors") == later != weights(run / "final.safetensors")
    assert progress(run / "kept/resumed-at-768")[-1]["train/loss"] == loss != progress(run)[-1]["train/loss"]


def test_other_evaluation_opponents_choose_the_best_anew_and_the_old_best_is_kept(run):
    best = weights(run / "best.safetensors")
    with pytest.warns(match="chosen anew"):
        resume(run, "evaluation.opponents=self")
    assert weights(run / "best.safetensors") == weights(run / "final.safetensors")
    assert weights(run / "kept/resumed-at-768/best.safetensors") == best


def test_relative_paths_lead_from_where_the_run_began_and_a_replaced_opponent_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(run / "final.safetensors", "rival.safetensors")
    shutil.copy(run / "checkpoints/256.safetensors", run / "rival.safetensors")
    train("ours", opponents={"rival.safetensors": 1}, total_steps=256)
    monkeypatch.chdir(run)
    with warnings.catch_warnings(action="error", category=UserWarning):
        resume("../ours", "total_steps=512")
    shutil.copy("rival.safetensors", tmp_path)
    before = contents(tmp_path / "ours")
    with pytest.raises(ValueError, match=r"rival\.safetensors has changed"):
        resume("../ours", "total_steps=768")
    assert contents(tmp_path / "ours") == before
    with pytest.raises(ValueError, match=r"both here and in .* absolute path"):
        resume("../ours", "evaluation.opponents=rival.safetensors")


def test_automatic_threads_stay_automatic(tmp_path):
    assert "threads: null" in (train(tmp_path, threads=None, total_steps=1) / "config.yaml").read_text()


def test_torchrun_restarts_a_single_process_on_another_kind_of_node(run, monkeypatch):
    (run / "final.safetensors").unlink()
    monkeypatch.setenv("MASTER_ADDR", "127.0.0.1")
    monkeypatch.setenv("RANK", "0")
    with pytest.raises(ValueError, match="already holds a run"):
        train(run, seed=1)
    other = "float32" if "bfloat16" in (run / "config.yaml").read_text() else "bfloat16"
    assert (train(run, precision=other) / "final.safetensors").exists()


def test_changed_weights_are_refused_and_files_without_a_checksum_open(run):
    data = bytearray((run / "best.safetensors").read_bytes())
    data[-400] ^= 1
    (run / "best.safetensors").write_bytes(data)
    with pytest.raises(ValueError, match="weights have changed"):
        stormagents.load(run, "royale")
    with safe_open(run / "best.safetensors", "np") as file:
        header = json.loads(file.metadata()["stormenv"])
    del header["checksum"]
    save_file(load_file(run / "best.safetensors"), run / "old.safetensors", {"stormenv": json.dumps(header)})
    assert Checkpoint.read(run / "old.safetensors").metadata.step == header["step"]


def test_a_hangup_under_nohup_stays_ignored(tmp_path, monkeypatch):
    advance, before = Trainer.advance, signal.signal(signal.SIGHUP, signal.SIG_IGN)
    monkeypatch.setattr(Trainer, "advance", lambda trainer: signal.raise_signal(signal.SIGHUP) or advance(trainer))
    try:
        assert (train(tmp_path) / "final.safetensors").exists()
    finally:
        signal.signal(signal.SIGHUP, before)
