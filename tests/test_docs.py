"""The manual's examples run, and its links and keys are real."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main

from stormagents.cli import app
from stormagents.ppo.config import PpoConfig
from tiny_runs import LEAGUE, trainer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page):
    """(language, file name or "", text) for each. A first line such as `# name.py` makes a block that file."""
    return re.findall(r"```(\w+)\n(?:# (\w+\.\w+)\n)?(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@every_page
@pytest.mark.extra
def test_its_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    names = {}
    for language, file, text in blocks(page):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "python":
            if "pyspiel" in text:
                pytest.importorskip("pyspiel", reason="needs the openspiel extra")
            exec(compile(text, page.name, "exec"), names)


@every_page
def test_its_commands_parse(page):
    commands = typer.main.get_command(app).commands
    lines = "".join(text for language, _, text in blocks(page) if language == "sh").replace("\\\n", "")
    for found in re.finditer(r"(?:^stormenv (\w+)|\b(train|evaluate)\.py) ([^#\n]*)", lines, re.MULTILINE):
        assert commands[found[1] or found[2]].make_context("stormenv", shlex.split(found[3])).params


@every_page
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_config_key_and_curve_is_explained():
    text, run = (ROOT / "docs/training.md").read_text(encoding="utf-8"), trainer("imitation.weight=1", config=LEAGUE)
    config = PpoConfig(game="royale").model_dump()
    groups = {key: value for key, value in config.items() if isinstance(value, dict) and key != "opponents"}
    keys = [*config.keys() - groups.keys(), *(f"{key}.{inner}" for key in groups for inner in groups[key])]
    curves = {name.replace("random", "<agent>") for _ in range(6) for name in run.advance() | run.evaluate()[0]}
    assert [name for name in [*keys, *curves] if f"`{name}`" not in text] == []
