"""The game that a command is asked to play."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from stormagents.api import specs
from stormenv import Game
from stormenv.core.options import changed_options, read_rules
from stormenv.core.registry import find_definition, game_ids
from stormenv.io import Document, InputError, parse_yaml, short_repr, validate


def choose_game(
    agents: Sequence[str],
    name: str | None,
    players: int | None,
    rules: Path | None,
    settings: list[str] | None = None,
    observation: str = "vector",
) -> Game:
    """The game that the flags ask for. What they leave open comes from the first trained agent."""
    stored = next(specs.trained_games([*agents], name), None)
    definition = find_definition(name if name is not None else stored.id if stored else game_ids()[0])
    document = Document({}) if rules is None else read_rules(rules)
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {short_repr(setting)}")
        document.put(tuple(key.strip().split(".")), parse_yaml(value, "--set", numbered=False))
    if players is not None:
        if str(theirs := document.data.get("num_players", players)) != str(players):
            warnings.warn(f"{players} players take the place of num_players: {short_repr(theirs)}", stacklevel=1)
        document.put(("num_players",), Document(players, {(): "--players"}))
    if stored:
        alternatives = stored.options._alternatives
        given = {*document.data, *(alternatives if document.data.keys() & alternatives else ())}
        inherited = {key: value for key, value in changed_options(stored.options).items() if key not in given}
        for key, option in inherited.items():
            document.put((key,), Document(option, {(): "the checkpoint's options"}))
        if inherited and (rules is not None or settings):
            listed = ", ".join(f"{key}={short_repr(option)}" for key, option in inherited.items())
            warnings.warn(f"these come from the checkpoint, and --set changes them: {listed}", stacklevel=1)
    return Game(definition, validate(definition.options, document), observation)
