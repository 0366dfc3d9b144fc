"""Choosing a game: what the command line asked for, and the form in which a page changes it."""

import json
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from stormagents.play.roster import Roster
from stormenv import Game
from stormenv.core.contract import Definition
from stormenv.core.options import changed_options, player_counts
from stormenv.core.registry import find_definition, game_ids, versioned
from stormenv.drawing import scene_of
from stormenv.drawing.vector import panel_svg
from stormenv.io import Document, InputError, parse_yaml, short_repr, suggest, validate


@dataclass(frozen=True)
class Lobby:
    roster: Roster
    game: Game
    """The game and options that the form starts from."""
    seed: int | None = None

    def first_form(self) -> dict[str, Any]:
        return {
            "games": [{"id": game_id, "name": game_id.removesuffix("-v0")} for game_id in game_ids()],
            "game": self.game.id,
            "options": _typed(changed_options(self.game.options)),
            "seed": "" if self.seed is None else str(self.seed),
        }

    def form(self, game: Game, typed: Mapping[str, str]) -> dict[str, Any]:
        scene, fields = scene_of(game.new_state()), game.definition.options.model_fields
        counts = player_counts(game.definition.options, _values(game.definition, typed))
        known = {"num_players": list(map(str, counts)), "preset": list(scene.guide.presets)}
        titles = {"num_players": "Players", **scene.guide.options}
        options = [
            {
                "name": name,
                "title": titles.get(name) or fields[name].title or name.replace("_", " ").capitalize(),
                "value": text,
                "choices": known.get(name) or _choices(fields[name].annotation),
            }
            for name, text in _typed(game.options_dict()).items()
        ]
        return {
            "summary": scene.guide.summary,
            "how_to_play": scene.guide.how_to_play,
            "preview": panel_svg(scene.panels[0]),
            "options": options,
            "agents": self.roster.names(game),
            "who_fits": self._who_fits(game),
            "seats": self.roster.default_seats(game),
        }

    def _who_fits(self, game: Game) -> str:
        if not (misfits := self.roster.misfits(game)):
            return ""
        cannot, can = " or ".join(misfits), ", ".join(self.roster.names(game))
        return f"There is no {cannot} for this game with these options. These agents can play it: {can}."


def typed_game(name: str, typed: Mapping[str, str]) -> Game:
    """A game from a form's text. Unlike `stormenv.load` it takes no rules file, and it imports no game."""
    if versioned(name) not in game_ids():
        raise InputError(f"there is no game {short_repr(name)}; {suggest(name, game_ids())}")
    definition = find_definition(name)
    return Game(definition, validate(definition.options, Document(_values(definition, typed))))


def _values(definition: Definition, typed: Mapping[str, str]) -> dict[str, Any]:
    """An option that is text is taken as it stands, and any other is read as YAML."""
    fields = definition.options.model_fields
    texts = [name for name in typed if name not in fields or fields[name].annotation is str]
    return {key: text if key in texts else parse_yaml(text, key, numbered=False).data for key, text in typed.items()}


def _typed(options: Mapping[str, Any]) -> dict[str, str]:
    return {
        key: each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for key, each in options.items()
    }


def _choices(annotation: Any) -> list[str]:
    if annotation is bool:
        return ["false", "true"]
    return list(map(str, typing.get_args(annotation))) if typing.get_origin(annotation) is Literal else []
