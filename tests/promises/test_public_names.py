"""`public_names.txt` lists what users' programs may rely on. Lines may be added to it, and never removed.

Running this file adds the names that are new.
"""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import gymnasium
import typer.main

import stormagents
import stormenv
from stormagents.cli import app
from stormagents.ppo.config import PpoConfig

LIST = Path(__file__).with_name("public_names.txt")
MODULES = ["stormenv", "stormenv.kit", "stormenv.replays", "stormenv.conformance", "stormenv.drawing", "stormagents"]
MODULES += ["stormenv.royale_v0", "stormenv.chasers_v0", "stormenv.riders_v0"]

PRIVATE = {
    "stormagents.Network": "fast run",
    "stormagents.Search": "deeper model_config",
    "stormenv.Batch": "checked_rows deciding_rows for_agent games lock new_result noise_keys step_rows",
    "stormenv.Game": "actions axes changes_from checked_seat encoding_named has_rules_of outcomes",
    "stormenv.State": "refusal",
    "stormenv.StateArray": "records",
    "stormenv.kit.Field": "dump length parse",
    "stormenv.kit.Options": "model_config",
    "stormenv.kit.Settings": "model_config",
    "stormenv.kit.StateFields": "dump parse",
}
"""Members that our own modules share, and that users are not promised."""


def examples():
    """Objects whose attributes are public, by the name under which those are listed."""
    game = stormenv.load("chasers")
    batch = stormenv.Batch(game, 1)
    return {
        "stormenv.Game": game,
        "stormenv.kit.StateFields": game.definition.state,
        "stormenv.Batch": batch,
        "stormenv.Batch.step()": batch.step(batch.masks.argmax(axis=1)),
        "stormenv.StateArray.children()": batch.states.children(),
        "stormagents.SeatVecEnv": stormagents.SeatVecEnv(game, 1),
        "pettingzoo.make()": stormenv.chasers_v0.env(),
        "gymnasium.make()": gymnasium.make("stormenv/chasers-v0").unwrapped,
        "gymnasium.make_vec()": gymnasium.make_vec("stormenv/chasers-v0"),
    }


def parameters(name, function):
    names = inspect.signature(function).parameters
    yield from (f"{name}({parameter})" for parameter in names if parameter not in ("self", "cls"))


def members(name, kind, example=None):
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    own = dict.fromkeys([*fields, *getattr(example, "__dict__", ())]) | dict(vars(kind))
    for member, value in own.items():
        if not re.match("_[^_]", member) and member not in PRIVATE.get(name, "").split():
            yield from [f"{name}.{member}"] if not member.startswith("__") else ()
            if inspect.isfunction(function := getattr(value, "__func__", value)):
                yield from parameters(f"{name}.{member}", function)


def public_names():
    objects = examples()
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            full_name, value = f"{module.__name__}.{name}", getattr(module, name)
            yield from () if inspect.ismodule(value) else [full_name]
            if inspect.isfunction(function := getattr(value, "py_func", value)):
                yield from parameters(full_name, function)
            elif inspect.isclass(value) and value.__module__.startswith("storm") and full_name != "stormenv.kit.State":
                yield from members(full_name, value, objects.pop(full_name, None))
    for name, example in objects.items():
        yield from members(name, type(example), example)
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"stormenv {name} {flag}" for each in command.params for flag in each.opts if flag[0] == "-")
    for key, value in PpoConfig(game="royale").model_dump().items():
        yield f"config {key}"
        yield from (f"config {key}.{inner}" for inner in (value if isinstance(value, dict) else ()))


def test_no_public_name_has_vanished():
    listed = set(LIST.read_text().splitlines())
    assert len(listed) > 100 and listed - set(public_names()) == set()


def test_every_public_module_is_reached_from_the_package():
    assert {f"stormenv.{name}" for name in stormenv.__all__} >= set(MODULES) - {"stormenv", "stormagents"}


if __name__ == "__main__":
    wanted = {name for name in public_names() if not re.search(r"\.__(?!init__)", name)}  # others vary with Python
    LIST.write_text("\n".join(sorted({*LIST.read_text().splitlines(), *wanted})) + "\n")
