"""`public_names.txt` lists what users' programs may rely on. Lines may be added to it, and never removed."""

import importlib
import inspect
from pathlib import Path

import typer.main

from stormagents.cli import app
from stormagents.ppo.config import PpoConfig

MODULES = ["stormenv", "stormenv.kit", "stormenv.replays", "stormenv.conformance", "stormenv.drawing", "stormagents"]
MODULES += ["stormenv.royale_v0", "stormenv.chasers_v0", "stormenv.riders_v0"]


def parameters(name, function):
    for parameter in inspect.signature(function).parameters:
        yield from [f"{name}({parameter})"] if parameter != "self" else ()


def public_names():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield (full_name := f"{module.__name__}.{name}")
            if inspect.isfunction(value := getattr(module, name)):
                yield from parameters(full_name, value)
            elif inspect.isclass(value) and module.__name__ in ("stormenv", "stormenv.replays", "stormagents"):
                for member, method in vars(value).items():
                    yield from [f"{full_name}.{member}"] if not member.startswith("_") else ()
                    yield from parameters(f"{full_name}.{member}", method) if inspect.isfunction(method) else ()
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"stormenv {name} {flag}" for each in command.params for flag in each.opts if flag[0] == "-")
    for key, value in PpoConfig(game="royale").model_dump().items():
        yield f"config {key}"
        yield from (f"config {key}.{inner}" for inner in (value if isinstance(value, dict) else ()))


def test_no_public_name_has_vanished():
    listed = set(Path(__file__).with_name("public_names.txt").read_text().splitlines())
    assert len(listed) > 100 and listed - set(public_names()) == set()
