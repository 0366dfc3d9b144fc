"""Choosing a game: what the command line asked for, and the form in which a page changes it."""

import json
import re
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from stormagents.play.roster import Roster
from stormagents.text.story import guide_of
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
        titles = _titles(game)
        options = [
            {
                "name": name,
                "title": titles[name],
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
            "preset_note": _preset_note(game),
            "agents": self.roster.names(game),
            "who_fits": self._who_fits(game),
            "seats": self.roster.default_seats(game),
        }

    def _who_fits(self, game: Game) -> str:
        notes = []
        if misfits := self.roster.misfits(game):
            cannot, can = " or ".join(misfits), ", ".join(self.roster.names(game))
            notes.append(f"There is no {cannot} for this game with these options. These agents can play it: {can}.")
        if untrained := self.roster.untrained(game):
            notes.append(f"Trained under other options, and perhaps weaker under these: {', '.join(untrained)}.")
        return " ".join(notes)


def typed_game(name: str, typed: Mapping[str, str]) -> Game:
    """A game from a form's text. It takes no rules file and imports no game, and its errors use the form's labels."""
    if versioned(name) not in game_ids():
        raise InputError(f"there is no game {short_repr(name)}; {suggest(name, game_ids())}")
    definition = find_definition(name)
    try:
        return Game(definition, validate(definition.options, Document(_values(definition, typed))))
    except InputError as error:
        raise InputError(
            _with_titles(str(error), _titles(Game(definition, definition.options.model_validate({}))))
        ) from None


def _titles(game: Game) -> dict[str, str]:
    """Each option's label in the form."""
    fields = game.definition.options.model_fields
    spelt_out = {name: field.title or name.replace("_", " ").capitalize() for name, field in fields.items()}
    return {**spelt_out, "num_players": "Players", **guide_of(game).options}


def _with_titles(message: str, titles: Mapping[str, str]) -> str:
    """Put labels in place of the option that an error begins with, and of any other that it names as the code does."""
    message = re.sub(
        r"(?<=[ (])`?(\w+_\w+)`?", lambda found: f'"{titles[found[1]]}"' if found[1] in titles else found[0], message
    )
    key, colon, fault = message.partition(": ")
    name, *inner = re.findall(r"\w+", key) or [""]
    if name not in titles:
        return message
    places = [f"entry {int(part) + 1}" if part.isdecimal() else part for part in inner]
    return ", ".join([titles[name], *places]) + colon + fault


def _preset_note(game: Game) -> str:
    """The options in which the chosen preset differs from the default one."""
    if (preset := game.options_dict().get("preset")) is None:
        return ""
    usual, chosen = (game.definition.options(**given).model_dump(mode="json") for given in ({}, {"preset": preset}))
    titles, changes = _titles(game), []
    for name, value in chosen.items():
        if name != "preset" and value != usual[name]:
            amount = ("yes" if value else "no") if isinstance(value, bool) else value
            changes.append(f"{titles[name]} ({amount})" if isinstance(value, int) else titles[name])
    return f"The preset {preset} changes: {'; '.join(changes)}." if changes else ""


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
