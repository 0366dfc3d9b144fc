"""As a user gets it: in a new environment, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_trains_evaluates_and_plays(source, tmp_path, tmp_path_factory):
    venv = tmp_path_factory.getbasetemp() / "venv"  # shared, since torch takes a minute to install

    def run(*command, **keywords):
        done = subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, text=True, **keywords)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists() and shutil.which("git"):
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    if venv.exists():
        run(venv / "bin/pip", "uninstall", "--yes", "stormenv")
    else:
        run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt", package)

    stormenv = venv / "bin/stormenv"
    run(stormenv, "train", "--config", "quickstart", "--set", "total_steps=1", "evaluation.games=8", "--out", "run")
    run(stormenv, "evaluate", "run", "--opponents", "ppo", "--games", 8, "--json", "a.json", "--report", "a.html")
    assert json.loads((tmp_path / "a.json").read_text())["results"][0]["games"] == 8
    played = run(
        stormenv, "play", "riders", "--terminal", input="1\n" * 5, env=os.environ | {"XDG_STATE_HOME": str(tmp_path)}
    )
    assert "Player 1: ppo" in played and "Player 0, your move" in played
    assert next(venv.glob("lib/*/site-packages/stormagents/play/static/index.html"))
