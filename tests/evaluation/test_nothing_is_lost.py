"""No output destroys a file, and no failure after the games costs their result."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import stormagents
from stormagents.cli.ending import reporting_errors
from stormagents.console import NotSaved
from stormenv.io import InputError

MINI = "--game chasers --set preset=mini"
QUICK = "--opponents random --games 2 --workers 1"


@pytest.fixture
def mine(runs):
    return shutil.copytree(runs[0], Path("mine"))


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "evaluate mine --json mine/versions.json",
        "evaluate random --csv mine/progress.csv",
        "evaluate random --json mine/checkpoints/999.safetensors",
        "evaluate random --report alias/config.yaml",
        "evaluate random --luck copy.safetensors --json copy.safetensors",
        "evaluate random --against lookahead:copy.safetensors --csv ./copy.safetensors",
        "evaluate random --opponents greedy bot:make --json bot.py",
        "evaluate random --rules rules.yaml --json rules.yaml",
        "tournament mine random --report mine/resume.safetensors",
        "export mine --sb3 mine/final.safetensors",
        "export copy.safetensors --onnx copy.safetensors",
        "solve --game chasers --rules rules.yaml --json rules.yaml",
    ],
)
def test_an_output_that_would_destroy_a_file_is_refused(line, mine, run):
    shutil.copy(mine / "best.safetensors", "copy.safetensors")
    Path("alias").symlink_to(mine)
    Path("bot.py").write_text("make = None\n")
    Path("rules.yaml").write_text("num_players: 2\n")
    before = contents()
    assert Path(line.split()[-1]).name in run(line, status=2)
    assert contents() == before


def test_a_function_refuses_the_file_that_an_object_came_from(mine, duel):
    shutil.copy(mine / "best.safetensors", "copy.safetensors")
    agent = stormagents.load("copy.safetensors", stormagents.api.specs.game_of(mine))
    with pytest.raises(InputError, match="would overwrite"):
        stormagents.evaluate(agent, csv="copy.safetensors")


def test_new_files_in_a_run_and_a_runs_names_elsewhere_are_allowed_again_and_again(mine, run):
    for _ in range(2):
        run(f"evaluate mine {QUICK} --json mine/evaluation.json --csv progress.csv")


class Blocks:
    """Puts a folder where a file is to go, once the checks are over."""

    def __init__(self, path):
        self.path = Path(path)

    def act(self, state):
        self.path.touch() if self.path.name == "replays" else self.path.mkdir(exist_ok=True)
        return state.legal_actions()[0]


@pytest.mark.parametrize("blocked", ["json", "csv", "report", "replays"])
def test_a_file_that_fails_late_costs_neither_the_result_nor_the_other_files(blocked, mini):
    names = {name: name for name in ("json", "csv", "report", "replays")}
    with pytest.warns(NotSaved, match=f"(?i)the {blocked} failed"):
        result = stormagents.evaluate(Blocks(blocked), mini, ["self"], 4, **names)
    assert result["results"][0]["games"] == 4
    assert all(Path(name).is_file() != (name == "replays") for name in names if name != blocked)
    assert not list(Path().glob(".*partial"))


def test_a_command_prints_the_figures_and_then_fails_for_a_file(run, monkeypatch, capsys):
    monkeypatch.setattr("stormagents.evaluation.report.page.write_report", lambda *_: 1 / 0)
    with pytest.raises(SystemExit, match="1"):
        stormagents.cli.main(f"tournament random greedy {MINI} --games 4 --report r.html --json r.json".split())
    printed = capsys.readouterr()
    assert "Cross-play" in printed.out and "the report failed" in printed.err
    assert json.loads(Path("r.json").read_text())["games"] == 4


def test_the_figures_are_saved_before_a_report_meets_a_damaged_checkpoint(mine):
    (mine / "checkpoints/128.safetensors").write_bytes(b"damaged")
    saved = []
    with pytest.warns(UserWarning, match="leaves out step 128"):
        result = stormagents.evaluate(
            mine,
            None,
            ["random"],
            2,
            json="r.json",
            report="r.html",
            on_result=lambda _: saved.extend(Path().glob("r.*")),
        )
    assert saved == [Path("r.json")]
    assert result["training"][-1]["step"] == 256 and 128 not in [point["step"] for point in result["training"]]
    assert json.loads(Path("r.json").read_text()) == result


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1"])
def test_a_signal_that_lands_where_exceptions_are_dropped_still_stops_a_command(name, capsys):
    class Callback:
        def __del__(self):
            signal.raise_signal(getattr(signal, name))

    before = signal.signal(getattr(signal, name), signal.SIG_DFL)  # whoever started the tests may ignore it
    with pytest.raises(SystemExit) as stop, reporting_errors():
        Callback()
        time.sleep(5)
    signal.signal(getattr(signal, name), before)
    assert (stop.value.code, capsys.readouterr().err) == (128 + getattr(signal, name), "Stopped.\n")


def test_a_closed_pipe_costs_no_file(run, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        run(f"evaluate random {MINI} {QUICK} --report r.html")
    assert Path("r.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_command(number):
    Path("sleepy.py").write_text(
        "import os, time\n"
        "class Sleepy:\n"
        "    def __init__(self, game, seed): pass\n"
        "    def act(self, state): os.makedirs(f'busy/{os.getpid()}'); time.sleep(600)\n"
    )
    line = f"evaluate sleepy:Sleepy {MINI} --games 400 --workers 2 --csv g.csv".split()
    program = [sys.executable, "-c", "from stormagents.cli import main; main()", *line]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as command:
        while len(list(Path().glob("busy/*"))) < 2 and command.poll() is None:
            time.sleep(0.05)
        command.send_signal(number)
        said = command.communicate(timeout=30)[1]  # the workers hold the pipe too
    if number == signal.SIGTERM:
        assert (command.returncode, said) == (143, "Stopped.\n")
        assert not list(Path().glob("*g.csv*"))
