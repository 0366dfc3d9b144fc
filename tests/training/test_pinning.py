import re
import shutil
import warnings

import pytest

import stormagents
import stormenv
from stormagents.api import specs
from stormagents.api.configuring import prepare, read_config
from stormagents.training.pinning import as_released, pinned
from stormagents.training.resume import read_resume, write_resume
from stormagents.training.run_folder import RunFolder, config_text
from tiny_runs import MODEL_FREE, progress, trainer, weights

MINI = MODEL_FREE | {
    "game": "chasers",
    "rules": {"preset": "mini"},
    "total_steps": 256,
    "opponents": {"self": 1, "ppo": 1},
}
MINI |= {"evaluation": {"games": 2, "opponents": ["ppo"]}, "imitation": {"teacher": "PPO", "weight": 1}}


def as_the_release_wrote_it(run):
    def unpinned(text):
        return text.replace("PPO-V0", "PPO").replace("ppo-v0", "ppo")

    run.config.write_text(unpinned(re.sub("curve_names.*\n", "", run.config.read_text())))
    saved = read_resume(run.resume)
    write_resume(run.resume, {key: value for key, value in saved.items() if key not in ("config", "agents")})


@pytest.mark.parametrize("is_released", [False, True])
def test_a_run_keeps_its_opponents_and_its_curves_when_a_newer_agent_is_bundled(is_released, tmp_path, monkeypatch):
    whole = stormagents.train(MINI | {"total_steps": 512}, tmp_path / "whole", quiet=True)
    run = RunFolder(stormagents.train(MINI, tmp_path / "parts", quiet=True))
    stored = run.read_config()
    assert list(stored["opponents"]) == ["self", "ppo-v0"] and stored["imitation"]["teacher"].lower() == "ppo-v0"
    assert stored["evaluation"]["opponents"] == ["ppo-v0"]
    if is_released:
        as_the_release_wrote_it(run)
    bundled = shutil.copytree(specs.PRETRAINED, tmp_path / "bundled", ignore=shutil.ignore_patterns("r*"))
    shutil.copy(whole / "final.safetensors", bundled / "chasers-v0.ppo-v9.mini.safetensors")
    monkeypatch.setattr(specs, "PRETRAINED", bundled)

    stormagents.resume(run.path, settings=["total_steps=512", "opponents.ppo=1"], quiet=True)
    assert weights(run.final) == weights(whole / "final.safetensors") and "ppo-v0" in run.read_config()["opponents"]
    assert {"league/ppo_beats_learner", "eval/return_vs_ppo"} <= progress(run.path)[-1].keys()
    assert "ppo-v9" in config_text(prepare(read_config(MINI)).config)


def test_a_search_around_a_bundled_agent_is_pinned_too():
    assert pinned({"opponents": {"lookahead:ppo": 1}}, lambda name: f"{name}-v1")["opponents"] == {
        "lookahead:ppo-v1": 1
    }


def test_in_a_released_royale_run_ppo_is_version_1(tmp_path):
    (tmp_path / "config.yaml").write_text("{game: royale-v0, opponents: {ppo: 1, ppo-v1: 2}, init_from: ppo}")
    (tmp_path / "versions.json").write_text("{}")
    data = read_config(tmp_path / "config.yaml").data
    assert [spec.lower() for spec in data["opponents"]] == ["ppo-v1"] * 2 and data["init_from"] == "ppo-v1"


def test_init_from_takes_the_newest_that_fits():
    config = {"game": "royale", "init_from": "ppo", "policy": {"hidden": [256, 128]}}
    assert prepare(read_config(config)).config.init_from == "ppo-v0"
    assert prepare(read_config(config | {"observation": "outlook"})).config.init_from != "ppo-v0"


def test_only_a_player_count_that_training_never_met_is_warned_of(tmp_path):
    trainer("players=[2, 3]").learner.write_checkpoint(path := tmp_path / "mixed.safetensors", 0)
    with warnings.catch_warnings(action="error"):
        stormagents.load(path, stormenv.load("royale", num_players=2, max_hp=4))
    with pytest.warns(UserWarning, match=r"num_players 5 \(was 3\)"):
        stormagents.load(path, stormenv.load("royale", num_players=5, max_hp=4))


def test_a_stored_config_that_varied_options_showed_them_to_its_network():
    assert as_released({"game": "royale-v0", "vary": {"max_hp": [3, 4]}})["show_variant"] is True
    assert (
        as_released({"game": "royale-v0", "vary": {"max_hp": [3, 4]}, "show_variant": False})["show_variant"] is False
    )
