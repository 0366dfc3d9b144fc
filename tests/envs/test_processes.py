import multiprocessing
import os
import textwrap

import pytest

import stormenv
from driving import SHORT_GAMES, output_of, run_python, start_python, threaded_games
from stormenv.conformance import trace
from stormenv.jit import cache


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_workers_started_after_a_threaded_batch_play_the_same_games(method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {method}")
    expected = threaded_games()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(threaded_games).get(timeout=300) == expected


def test_another_process_with_another_hash_seed_plays_the_same_games_and_imports_no_extra():
    program = f"""
        import sys, stormenv, stormenv.conformance, stormenv.royale_v0, stormenv.kit, stormenv.replays
        print([stormenv.conformance.trace(stormenv.load(name), 50) for name in {list(SHORT_GAMES)}])
        extras = {{"torch", "stormagents", "pyspiel", "torchrl", "tianshou", "ray", "optuna", "fastapi"}}
        print(sorted(extras & sys.modules.keys()))
    """
    ours = [trace(stormenv.load(name), 50) for name in SHORT_GAMES]
    assert run_python(textwrap.dedent(program), PYTHONHASHSEED=123).splitlines() == [str(ours), "[]"]


@pytest.mark.slow
def test_cold_starts_at_once_a_warm_start_a_damaged_cache_and_an_edit_all_give_the_right_answer(tmp_path):
    (tmp_path / "caller.py").write_text(
        "import callee\nfrom stormenv.kit import kernel\n@kernel\ndef call(x):\n    return callee.rule(x)\n"
    )
    rule = "from stormenv.kit import kernel\nBONUS = {}\n@kernel\ndef rule(x):\n    return x + BONUS\n"
    (tmp_path / "callee.py").write_text(rule.format(1))

    def start():
        variables = {"NUMBA_CACHE_DIR": tmp_path, "NUMBA_DISABLE_JIT": None, "PYTHONDONTWRITEBYTECODE": 1}
        return start_python("import caller; print(caller.call(10))", tmp_path, **variables)

    def answer_and_whether_it_compiled(process):
        out, err = output_of(process)
        return out, "compiling" in err

    assert [output_of(process)[0] for process in [start() for _ in range(3)]] == ["11"] * 3
    assert answer_and_whether_it_compiled(start()) == ("11", False)
    for path in tmp_path.glob("stormenv/*.kernel"):
        data = path.read_bytes()
        path.write_bytes(data[:300] + bytes(200) + data[500:])
    assert answer_and_whether_it_compiled(start()) == ("11", True)
    (tmp_path / "callee.py").write_text(rule.format(2))
    assert answer_and_whether_it_compiled(start()) == ("12", True)


@pytest.fixture
def nowhere(tmp_path, monkeypatch):
    """A path under which no folder can be made, even by root. Every cache folder starts there."""
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file"))
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda name: tmp_path / "file" / name)
    monkeypatch.setattr(cache.tempfile, "gettempdir", lambda: str(tmp_path / "file"))
    cache.cache_folder.cache_clear()
    yield
    cache.cache_folder.cache_clear()


def test_with_no_home_folder_the_cache_is_a_private_temporary_one(nowhere, tmp_path, monkeypatch):
    monkeypatch.setattr(cache.tempfile, "gettempdir", lambda: str(tmp_path))
    assert cache.cache_folder().parent == tmp_path
    assert os.name != "posix" or cache.cache_folder().stat().st_mode & 0o077 == 0


def test_with_nowhere_to_write_kernels_still_run(nowhere):
    assert cache.cache_folder() is None
    assert stormenv.core.jit.kernel(lambda x: x + 1)(1) == 2
