import multiprocessing
import os
import pickle
import signal
import textwrap
import threading

import pytest

import stormenv
from driving import SHORT_GAMES, output_of, run_python, start_python, threaded_games
from stormenv.conformance import trace
from stormenv.jit import cache, kernel, threads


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


@pytest.mark.parametrize("empty", ["", " "])
def test_an_empty_numba_cache_dir_is_not_the_working_folder(nowhere, tmp_path, monkeypatch, empty):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", empty)
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda name: tmp_path / "home" / name)
    assert cache.cache_folder() == tmp_path / "home" / "stormenv"


def test_with_nowhere_to_write_kernels_still_run(nowhere):
    assert cache.cache_folder() is None
    assert kernel(lambda x: x + 1)(1) == 2


def test_a_kernel_of_no_module_runs_beside_what_cannot_be_pickled():
    names = {"kernel": kernel, "lock": threading.Lock()}
    exec("add = kernel(lambda x: x + 3)", names)
    assert names["add"](1) == 4


def test_ctrl_c_inside_the_compiler_is_raised_once_it_is_safe(nowhere, monkeypatch):
    def press_ctrl_c(*arguments):
        signal.raise_signal(signal.SIGINT)
        reached.append(True)

    reached, double = [], kernel(lambda x: 2 * x)
    monkeypatch.setattr(cache.KernelCache, "load_overload", press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        double(1)
    assert reached and double(2) == 4 and signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("allowed", "asked", "processes", "expected"),
    [(8, "", 1, 8), (8, "2", 1, 2), (8, "4,2", 1, 4), (8, "0", 1, 8), (6, "5", 2, 3), (1, "", 2, 1)],
)
def test_threads_follow_the_allowed_cores_and_omp_num_threads(monkeypatch, allowed, asked, processes, expected):
    monkeypatch.setattr(threads.loky, "cpu_count", lambda: allowed)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert threads.cores(processes) == expected


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="this system has no affinity mask")
def test_threads_follow_the_affinity_mask(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0})
    assert threads.cores() == 1


@kernel
def _factorial(number):
    print("at", number)
    if number < 0:
        raise ValueError("it is negative")
    return 1 if number < 2 else number * _factorial(number - 1)


def test_a_kernel_that_another_calls_can_print_raise_and_call_itself(nowhere, capsys):
    caller = kernel(lambda number: _factorial(number))
    assert caller(3) == 6 and capsys.readouterr().out.split() == ["at", "3", "at", "2", "at", "1"]
    with pytest.raises(ValueError, match="negative"):
        caller(-1)


def test_python_can_call_a_kernel_that_calls_itself_and_pickle_it(nowhere):
    assert _factorial(4) == pickle.loads(pickle.dumps(_factorial))(4) == 24


@kernel
def _is_even(number):
    if number == 0:
        return True
    return _is_odd(number - 1)


@kernel
def _is_odd(number):
    if number == 0:
        return False
    return _is_even(number - 1)


@pytest.mark.slow
def test_kernels_that_call_each_other_run_on_a_cold_start_and_on_a_warm_one(tmp_path):
    program = "from envs.test_processes import _is_even; print(_is_even(10), _is_even(7))"
    assert [run_python(program, NUMBA_CACHE_DIR=tmp_path) for _ in range(2)] == ["True False"] * 2
