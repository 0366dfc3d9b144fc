import pytest

from stormagents.api.configuring import prepare, read_config, shipped_configs
from stormagents.cli import main
from tiny_runs import TINY


def config_of(source, *settings):
    return prepare(read_config(source, settings)).config


@pytest.mark.parametrize("name", shipped_configs())
def test_each_shipped_config_is_valid_and_found_by_name(name):
    task = {
        "benchmark": ["game=riders"],
        "maps": ["game=riders-v1"],
        "partners": ["game=chasers", "rules.preset=partners"],
    }
    assert config_of(name, *task.get(name.partition("-")[0], ())).total_steps > 0


@pytest.mark.parametrize("text", ["2e4", "'2e4'", "20_000", '"20_000"', "2.0e4", "20000.0", " 20000 "])
def test_numbers_work_as_people_type_them(text, tmp_path):
    (tmp_path / "c.yaml").write_text(f"game: royale\ntotal_steps: {text}\nppo: {{learning_rate: '3e-4'}}")
    config = config_of(tmp_path / "c.yaml", f"checkpoint_every={text}")
    assert (config.total_steps, config.checkpoint_every, config.ppo.learning_rate.at(0.5)) == (20_000, 20_000, 3e-4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_gives_the_clean_files_config(encoding, tmp_path):
    (tmp_path / "é.yaml").write_bytes("# Noël\r\ngame: ROYALE \r\nopponents:\r\n  Self: 1\r\n".encode(encoding))
    assert config_of(tmp_path / "é.yaml") == config_of({"game": "royale"})


def test_a_rules_file_is_found_beside_the_config_and_can_be_overridden(tmp_path):
    (tmp_path / "short.yaml").write_text("max_hp: 5\nnum_players: 2")
    (tmp_path / "c.yaml").write_text("game: royale\nrules: short.yaml")
    rules = config_of(tmp_path / "c.yaml", "rules.num_players=3").rules
    assert (rules["max_hp"], rules["num_players"]) == (5, 3)


def test_the_critics_learning_rate_follows_the_policys_unless_it_is_given():
    def rate(*settings):
        return config_of({"game": "royale"}, *settings).critic.learning_rate.at(0.5)

    assert (rate(), rate("ppo.learning_rate=0"), rate("ppo.learning_rate=0", "critic.learning_rate=1")) == (
        1.5e-3,
        0,
        1,
    )


def test_a_schedule_is_a_line_that_may_arrive_early():
    schedule = config_of(TINY, "shaping={start: 1, end: 0.2, until: 0.5}").shaping
    assert [schedule.at(progress) for progress in (0, 0.25, 0.5, 1)] == pytest.approx([1, 0.6, 0.2, 0.2])


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("total_steps: 1.5", ["line 2", "total_steps", "whole"]),
        ("total_steps: true", ["line 2", "total_steps", "True"]),
        ("ppo:\n  gamma: .nan", ["line 3", "ppo.gamma", "finite"]),
        ("ppo:\n  learning_rate: 0,001", ["line 3", "ppo.learning_rate", "comma"]),
        ("ppo:\n  learning_rte: 1", ["line 3", "ppo.learning_rte", "'learning_rate'"]),
        ("seed: 1\nseed: 2", ["line 3", "repeated", "seed"]),
        ("rules:\n  num_players: 8", ["line 3", "num_players", "2 to 7"]),
        ("rules:\n\tnum_players: 3", ["line 3", "tab"]),
        ("rules: gone.yaml", ["line 2", "gone.yaml"]),
        ("players: [2, 8]", ["line 2", "players", "2 to 7"]),
        ("opponents:\n  heurstic: 1", ["line 3", "'heuristic'"]),
        ("opponents: {self: 0}", ["line 2", "weight"]),
        ("ppo: {batch_size: 1}", ["line 2", "batch_size"]),
        ("ppo: {n_envs: 65536, n_steps: 65536}", ["line 2", "n_steps"]),
        ("observation: grid\nppo: {n_envs: 2048, n_steps: 1024}", ["line 3", "GiB"]),
        ("policy: {hidden: [1e6]}", ["line 2", "hidden", "2,048"]),
        ("policy: {kind: conv}", ["line 2", "observation: grid"]),
        ("device: cuda:99", ["line 2", "cuda:99"]),
        ("n_timesteps: !!float 1e6", ["line 2", "'total_steps'"]),
        ("learning_rate: 3e-4", ["line 2", "'ppo.learning_rate'"]),
        ("ppo:\n  seed: 1", ["line 3", "ppo.seed", "'seed'"]),
        ("ppo: {clip_range: lin_0.2}", ["line 2", "{start: 0.2, end: 0}"]),
        ("policy: MlpPolicy", ["line 2", "kind: mlp"]),
        ("algorithm: pop", ["line 2", "'ppo'"]),
        ("format: 2", ["line 2", "upgrade"]),
    ],
)
def test_a_bad_config_exits_with_its_line_and_cause_and_leaves_no_folder(lines, words, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.yaml").write_text(f"game: royale\n{lines}\n")
    with pytest.raises(SystemExit) as stop:
        main(["train", "--config", "c.yaml"])
    message = capsys.readouterr().err
    assert stop.value.code == 2 and all(word in message for word in ["c.yaml", *words]), message
    assert [file.name for file in tmp_path.iterdir()] == ["c.yaml"]


@pytest.mark.parametrize(
    ("setting", "words"),
    [("seed", "key.path=value"), ("ppo.gama=1", "--set ppo.gama.*'gamma'"), ("game.x=1", "game is one value")],
)
def test_a_bad_setting_is_named(setting, words):
    with pytest.raises(ValueError, match=words):
        config_of(TINY, setting)
