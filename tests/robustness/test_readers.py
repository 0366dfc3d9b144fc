"""Whatever a reader is given, it gives a result or an InputError."""

import contextlib
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import stormagents
import stormenv
from driving import ANYTHING, run_python
from stormagents.api.configuring import prepare, read_config
from stormagents.api.specs import checkpoint_of, game_of
from stormagents.ppo.config import PpoConfig
from stormenv.io import InputError
from tiny_runs import TINY

quick = settings(max_examples=150, derandomize=True, database=None, deadline=None)


def paths(tree, prefix=()):
    for key, value in tree.items():
        yield (*prefix, key)
        yield from paths(value, (*prefix, key)) if isinstance(value, dict) else ()


KEYS = [".".join(path) for path in paths(PpoConfig(game="royale").model_dump(mode="json")) if path != ("imports",)]


@quick
@given(
    st.sampled_from(KEYS) | st.text("ab.= ", max_size=5) | st.sampled_from(KEYS).map("{}.x".format),
    ANYTHING.map(json.dumps) | st.text(max_size=6),
)
def test_any_setting_is_taken_or_refused(key, value):
    with contextlib.suppress(InputError):
        assert prepare(read_config(TINY, [f"{key}={value}"])).config.game == "royale-v0"


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    path = checkpoint_of("ppo", stormenv.load("chasers", preset="mini")).path
    with safe_open(path, "np") as file:
        return load_file(path), file.metadata()["stormenv"], tmp_path_factory.mktemp("odd") / "odd.safetensors"


@quick
@given(data=st.data(), value=ANYTHING)
def test_a_checkpoint_with_any_metadata_plays_or_is_refused(checkpoint, data, value):
    weights, text, path = checkpoint
    parent = facts = json.loads(text)
    *outer, key = data.draw(st.sampled_from(list(paths(facts))))
    for name in outer:
        parent = parent[name]
    parent[key] = value
    save_file(weights, path, {"stormenv": json.dumps(facts)})
    with contextlib.suppress(InputError):
        batch = stormenv.Batch(game_of(path), 1)
        assert batch.masks[0, stormagents.load(path, batch.game).act_batch(batch, [0])[0]]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with RLIMIT_DATA")
@pytest.mark.slow
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**33)
    train = ["train", "--config", "quickstart", "--set"]
    commands = [
        *([*train, setting] for setting in ("ppo.n_envs=1e9", "ppo.n_steps=4096", "policy.hidden=[1e6]")),
        *(["train", "--config", "huge"], ["replay", "huge"], ["evaluate", "huge"]),
        *(["evaluate", "random", "--rules", "huge"], ["evaluate", "mcts:99999999999"]),
        *(["evaluate", "random", "--games", "10000000000"], ["solve", "--game", "chasers"]),
    ]
    program = f"""if True:
        import resource
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)
        from stormagents.cli import main
        for command in {commands}:
            try:
                main(command)
            except SystemExit as stop:
                print(stop.code)"""
    assert run_python(program, tmp_path).split() == ["2"] * len(commands)
    assert not (tmp_path / "runs").exists()
