"""The games that a run mixes: one for each combination of `players` and `vary`."""

import itertools
import math
from typing import Any

from stormagents.nets.reordering import has_same_names
from stormagents.training.config import RunConfig
from stormagents.training.learner import blaming
from stormenv import Game
from stormenv.io import Document, SettingError, short_repr, suggest, validate

MOST_VARIANTS = 256


def checked_lists(config: RunConfig, game: Game) -> dict[str, tuple[Any, ...]]:
    """`vary`, with each value as the game's options write it."""
    lists = {}
    for name, values in config.vary.items():
        key = ("vary", name)
        if name == "num_players":
            raise SettingError(key, "mix player counts with `players`")
        if name not in game.options_dict():
            raise SettingError(key, f"{game.id} has no such option; {suggest(name, game.options_dict())}")
        with blaming(*key):
            games = [_with(game, {name: value}) for value in values]
        lists[name] = tuple(each.options_dict()[name] for each in games)
        for value, each in zip(lists[name], games, strict=True):
            if each.action_names != game.action_names or not has_same_names(each.encoding.layout, game.encoding.layout):
                raise SettingError(key, f"it cannot vary: {short_repr(value)} gives other actions or observations")
            if value != game.options_dict()[name] and each.has_rules_of(game):
                raise SettingError(key, f"{short_repr(value)} would change nothing; vary the options that it sets")
    return lists


def variants(config: RunConfig, game: Game) -> list[Game]:
    lists = ({"num_players": config.players} if config.players else {}) | config.vary
    if config.vary and (count := math.prod(map(len, lists.values()))) > MOST_VARIANTS:
        raise SettingError(("vary",), f"it makes {count:,} combinations, over the limit of {MOST_VARIANTS}")
    with blaming("players"):
        for players in config.players or ():
            _with(game, {"num_players": players})
    with blaming("vary"):
        return [_with(game, dict(zip(lists, each, strict=True))) for each in itertools.product(*lists.values())]


def _with(game: Game, changes: dict[str, Any]) -> Game:
    if not changes:
        return game
    options = validate(game.definition.options, Document(game.options_dict() | changes))
    return Game(game.definition, options, game.encoding.name)
