import errno
import json
import os
import random
import signal
import time

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

import stormagents
from royale.positions import rolled
from stormagents.training.run_folder import RunFolder
from stormagents.training.trainer import Trainer
from tiny_runs import LEAGUE, TINY, progress, start, weights


class Killed(BaseException):
    pass


def train(config, folder, *settings, **keywords):
    return stormagents.train(config, folder, settings=settings, quiet=True, **keywords)


def at_step(monkeypatch, step, event):
    """Make `event(trainer)` happen once, just before the first round that starts at this step or later."""
    advance = Trainer.advance

    def interrupted(trainer):
        if trainer.step >= step:
            monkeypatch.undo()
            event(trainer)
        return advance(trainer)

    monkeypatch.setattr(Trainer, "advance", interrupted)


def kill(trainer):
    raise Killed


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(LEAGUE, tmp_path_factory.mktemp("runs") / "essai de Noël")


def first_step(folder, least):
    """A round against opponents has no fixed number of steps."""
    return next(step for row in progress(folder) if (step := int(row["step"])) >= least)


def assert_same_run(folder, unbroken):
    for name in ("final.safetensors", "best.safetensors"):
        assert (folder / name).read_bytes() == (unbroken / name).read_bytes()
    assert [row["step"] for row in progress(folder)] == [row["step"] for row in progress(unbroken)]


def test_a_finished_run_holds_every_file(unbroken):
    steps = [first_step(unbroken, least) for least in (512, 1024, 1536, 2048)]
    assert [step for step, _ in RunFolder(unbroken).checkpoints()] == steps
    assert weights(unbroken / "final.safetensors") == weights(unbroken / f"checkpoints/{steps[-1]}.safetensors")
    versions = json.loads((unbroken / "versions.json").read_text())
    assert versions["torch"].partition("+")[0] == torch.__version__.partition("+")[0]  # some wheels omit the build
    assert "max_walls: 8" in (unbroken / "config.yaml").read_text()


def test_best_is_the_checkpoint_that_evaluated_highest(unbroken):
    scored = [row for row in progress(unbroken) if row["eval/return_vs_random"]]
    best = max(scored, key=lambda row: (float(row["eval/return_vs_random"]), int(row["step"])))
    assert weights(unbroken / "best.safetensors") == weights(unbroken / f"checkpoints/{best['step']}.safetensors")


def test_the_resolved_config_repeats_the_run(unbroken, tmp_path):
    assert_same_run(train(unbroken / "config.yaml", tmp_path), unbroken)


@pytest.mark.parametrize("step", [256, 1280])
def test_a_killed_run_resumes_to_the_same_weights_and_its_curves_only_rise(step, unbroken, tmp_path, monkeypatch):
    at_step(monkeypatch, step, kill)
    with pytest.raises(Killed):
        train(LEAGUE, tmp_path)
    with (tmp_path / "progress.csv").open("a") as file:
        file.write("99999,0.12")
    assert_same_run(stormagents.resume(tmp_path, quiet=True), unbroken)
    files = sorted((tmp_path / "tensorboard").iterdir(), key=lambda file: file.stat().st_mtime_ns)
    events = [event for file in files for event in LegacyEventFileLoader(str(file)).Load()]
    steps = [event.step for event in events for value in event.summary.value if value.tag == "train/entropy"]
    assert steps == [int(row["step"]) for row in progress(unbroken)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_saves_first(number, unbroken, tmp_path, monkeypatch):
    at_step(monkeypatch, 512, lambda trainer: signal.raise_signal(number))
    step = first_step(unbroken, first_step(unbroken, 512) + 1)
    with pytest.raises(KeyboardInterrupt, match=f"saved at step {step}.*--resume"):
        train(LEAGUE, tmp_path)
    assert (tmp_path / f"checkpoints/{step}.safetensors").exists()
    assert_same_run(stormagents.resume(tmp_path, quiet=True), unbroken)


def test_a_run_can_be_extended(tmp_path):
    train(TINY, tmp_path / "short", "total_steps=700")
    stormagents.resume(tmp_path / "short", settings=["total_steps=2048"], quiet=True)
    assert weights(tmp_path / "short/final.safetensors") == weights(
        train(TINY, tmp_path / "long") / "final.safetensors"
    )


def test_what_lays_out_the_saved_state_cannot_change_on_resume(unbroken):
    before = (unbroken / "config.yaml").read_text()
    with pytest.raises(ValueError, match="rules cannot change on resume"):
        stormagents.resume(unbroken, settings=["rules.max_hp=9"])
    assert (unbroken / "config.yaml").read_text() == before


def test_how_often_a_run_evaluates_does_not_change_its_weights(unbroken, tmp_path):
    train(LEAGUE, tmp_path, "evaluation.every=256", "evaluation.games=30", "checkpoint_every=1e6")
    assert weights(tmp_path / "final.safetensors") == weights(unbroken / "final.safetensors")


def test_training_leaves_the_global_generators_alone(tmp_path):
    before = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
    train(TINY, tmp_path, "total_steps=256")
    assert (random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()) == before


def test_checkpoints_land_within_a_rollout_and_old_ones_can_be_pruned(tmp_path):
    train(TINY, tmp_path, "checkpoint_every=450", "keep_checkpoints=3")
    assert [step for step, _ in RunFolder(tmp_path).checkpoints()] == [1024, 1536, 2048]


@pytest.mark.parametrize("writes", range(2, 11))
@pytest.mark.slow
def test_a_full_disk_spoils_no_checkpoint_and_the_run_resumes(writes, unbroken, tmp_path, monkeypatch):
    left, sync = iter(range(writes)), os.fsync

    def filling(descriptor):
        if next(left, None) is None:
            os.ftruncate(descriptor, 10)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", filling)
    with pytest.raises(OSError, match=r"cannot write .*No space"):
        train(LEAGUE, tmp_path)
    monkeypatch.undo()
    assert all(weights(file) for file in tmp_path.rglob("*.safetensors"))
    assert_same_run(stormagents.resume(tmp_path, quiet=True), unbroken)


def test_a_nan_stops_the_run_loudly_and_spoils_no_checkpoint(unbroken, tmp_path, monkeypatch):
    at_step(monkeypatch, 768, lambda trainer: trainer.learner.network.critic.weight.data.fill_(torch.nan))
    with pytest.raises(FloatingPointError, match=f"diverged at step {first_step(unbroken, 768)}"):
        train(LEAGUE, tmp_path)
    assert_same_run(stormagents.resume(tmp_path, quiet=True), unbroken)


def test_a_folder_that_holds_a_run_is_refused(unbroken):
    with pytest.raises(ValueError, match="--resume"):
        train(TINY, unbroken)


def test_init_from_starts_at_the_checkpoints_weights(unbroken, tmp_path):
    first = RunFolder(unbroken).checkpoint(first_step(unbroken, 512))
    train(TINY | {"init_from": str(first)}, tmp_path / "a", "ppo.learning_rate=0", "total_steps=256")
    assert weights(tmp_path / "a/final.safetensors") == weights(first)
    with pytest.raises(ValueError, match=r"init_from: it needs .*16"):
        train(TINY | {"init_from": str(first)}, tmp_path / "b", "policy.hidden=[32]")


@pytest.mark.parametrize("kind", ["blocks", "mlp"])
def test_a_network_plays_as_before_in_an_encoding_with_more_features(kind, tmp_path):
    config = TINY | {"total_steps": 256, "policy": TINY["policy"] | {"kind": kind}}
    train(config, tmp_path / "narrow", "ppo.learning_rate=0.02")
    config |= {"init_from": str(tmp_path / "narrow"), "ppo": TINY["ppo"] | {"learning_rate": 0}}
    train(config, tmp_path / "wide", "observation=outlook", "critic.learning_rate=0")
    state = rolled(3, "crosshairs", [2, 4, 6], holds={0: ["bouncer"], 1: ["scope"]})
    narrow, wide = (stormagents.load(tmp_path / name, state.game) for name in ("narrow", "wide"))
    assert wide.about()["encoding"] == "outlook-v0"
    assert wide.probabilities(state) == pytest.approx(narrow.probabilities(state), rel=1e-4)
    with pytest.raises(ValueError, match="it needs `observation: vector"):
        train(config, tmp_path / "grid", "observation=grid")


@pytest.mark.slow
def test_a_run_killed_at_random_moments_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    kills = int(os.environ.get("STORMENV_KILLS", 4))
    config, folder, rng = LEAGUE | {"total_steps": 256 * (40 + 12 * kills)}, tmp_path / "killed", random.Random(0)
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    for attempt in range(kills):
        arguments = ["--resume", folder] if attempt else ["--config", tmp_path / "config.yaml", "--out", folder]
        saved = RunFolder(folder).checkpoints()
        with start("train", *arguments) as process:
            while RunFolder(folder).checkpoints() == saved and process.poll() is None:
                time.sleep(0.005)
            time.sleep(rng.random() * 0.15)
            process.kill()
        assert process.returncode == -signal.SIGKILL and set(saved) <= set(RunFolder(folder).checkpoints())
    assert_same_run(stormagents.resume(folder, quiet=True), train(config, tmp_path / "unbroken"))
