"""The options, and the record in which the rules read them."""

import contextlib
import math
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from pydantic import BeforeValidator, StrictBool, TypeAdapter, model_serializer, model_validator

from stormenv.games.chasers.rules.pieces import (
    CARDS_A_ROUND,
    CLOSEST,
    DIE_SIDES,
    FURTHEST,
    MOST_CARDS,
    MOST_KINDS,
    MOST_PLAYERS,
    SKILLS,
    Effect,
    Gear,
    Skill,
)
from stormenv.games.chasers.rules.presets import PRESETS
from stormenv.kit import ANY_CASE, Options, Record, SettingError, Settings, between, bitset, rules_record, short_repr

LONGEST_NAME = 64
_EVERY_VALUE = tuple(range(1, DIE_SIDES + 1))
_FLAG = TypeAdapter(bool)
_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # Persian and many emoji need them


def _list_of(fewest: int, most: int, what: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        value = value.tolist() if isinstance(value, np.ndarray) else value
        if not isinstance(value, list | tuple) or not fewest <= len(value) <= most:
            count = most if fewest == most else f"{fewest} to {most}"
            raise ValueError(f"expected a list of {count} {what}, not {short_repr(value)}")
        return value

    return BeforeValidator(check)


def _card_name(name: Any) -> str:
    visible = name.translate(_JOINERS) if isinstance(name, str) else ""
    if not visible.strip() or not visible.isprintable() or len(name) > LONGEST_NAME:
        raise ValueError(f"expected one line of text, of 1 to {LONGEST_NAME} characters, not {short_repr(name)}")
    return name


def _word_for_none(value: Any) -> Any:
    return None if isinstance(value, str) and value.strip().lower() == "none" else value


Proximity = Annotated[int, between(FURTHEST, CLOSEST)]
SkillName = Annotated[Literal["driving", "tracking", "data", "mechanics"], ANY_CASE]
Value = Annotated[int, between(1, DIE_SIDES)]
Sheet = Annotated[tuple[Value, ...], _list_of(SKILLS, SKILLS, "values, one a skill")]
Sheets = Annotated[tuple[Sheet, ...], _list_of(1, MOST_PLAYERS, "sheets, one a seat")]


class Card(Settings):
    name: Annotated[str, BeforeValidator(_card_name)]
    copies: Annotated[int, between(0, MOST_CARDS)]
    proximity: Annotated[tuple[Proximity, Proximity], _list_of(2, 2, "numbers, the lowest and the highest")]
    time_check: StrictBool = False
    damage: Annotated[Literal["engine", "gps", "antenna"], ANY_CASE] | None = None
    knockout: Annotated[Literal["one", "all"], ANY_CASE] | None = None
    debuff: dict[SkillName, Annotated[int, between(0, 99)]] | None = None
    shift: Annotated[int, between(-99, 99)] | None = None

    @property
    def effect(self) -> Effect:
        if self.knockout:
            return Effect.named(f"knock_out_{self.knockout}")
        return next(map(Effect.named, self._effect_keys()), Effect.NONE)

    def _effect_keys(self) -> list[str]:
        given = [key for key in ("damage", "knockout", "debuff", "shift") if getattr(self, key) is not None]
        return ["time_check"] * self.time_check + given

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if self.proximity[0] > self.proximity[1]:
            raise SettingError(("proximity",), f"the lowest comes first, not {list(self.proximity)}")
        if len(keys := self._effect_keys()) > 1:
            raise SettingError(
                (keys[1],), f"a card has at most one effect, and {short_repr(self.name)} has {' and '.join(keys)}"
            )
        return self

    @model_serializer(mode="wrap")
    def _without_unused_effects(self, dump: Any) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None and value is not False}


class ChasersOptions(Options):
    num_players: Annotated[int, between(1, MOST_PLAYERS)]
    preset: Annotated[Literal["standard", "mini", "partners"], ANY_CASE] = "standard"
    sheets: Annotated[Sheets | None, BeforeValidator(_word_for_none)]
    start_proximity: Proximity
    time_checks_to_end: Annotated[int, between(1, 9)] = 3
    knockouts_to_die: Annotated[int, between(1, 9)] = 3
    bonus: Annotated[int, between(0, 99)] = 5
    deck: Annotated[tuple[Card, ...], _list_of(1, MOST_KINDS, "kinds of card")]
    sheet_values: Annotated[tuple[Value, ...], _list_of(SKILLS, DIE_SIDES, "different values")] = _EVERY_VALUE
    secret_sheets: bool = False
    anonymous_seats: bool = False

    _added_later: ClassVar = {"sheet_values": list(_EVERY_VALUE), "secret_sheets": False, "anonymous_seats": False}

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, data: Any) -> Any:
        if not isinstance(data, dict | None):
            return data
        given = data or {}
        preset = PRESETS.get(str(given.get("preset")).strip().lower(), PRESETS["standard"])
        with contextlib.suppress(ValueError):  # which the field itself reports
            preset = preset | {"sheets": None} if _FLAG.validate_python(given.get("secret_sheets", False)) else preset
        return preset | given

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.sheets is not None and self.secret_sheets:
            raise SettingError(("sheets",), "every seat knows the options, so with secret_sheets they must be rolled")
        if self.sheets is not None and len(self.sheets) != self.num_players:
            counts = f"num_players is {self.num_players}, and sheets lists {len(self.sheets)}"
            raise SettingError(("sheets",), f"{counts}; give one sheet a seat, or null to roll them")
        if len(set(self.sheet_values)) < len(self.sheet_values):
            raise SettingError(("sheet_values",), "a value is listed twice, but a sheet never repeats one")
        names = [card.name for card in self.deck]
        for place, name in enumerate(names):
            if name in names[:place]:
                raise SettingError(("deck", place, "name"), f"two cards are called {short_repr(name)}")
        cards = sum(card.copies for card in self.deck)
        if not 1 <= cards <= MOST_CARDS:
            raise SettingError(("deck",), f"must have from 1 to {MOST_CARDS} cards in all, not {cards}")
        return self


ChasersRules: TypeAlias = Record

_NUMBERS = ("start_proximity", "time_checks_to_end", "knockouts_to_die", "bonus", "secret_sheets", "anonymous_seats")

RULES = rules_record(
    "chasers-v0",
    **dict.fromkeys(_NUMBERS, np.int16),
    sheets=(np.int8, (MOST_PLAYERS, SKILLS)),  # zeros if they are rolled
    sheet_values=np.int64,  # a bitset
    most_points=np.int16,
    kinds=np.int16,
    cards=np.int16,
    # By kind of card
    copies=(np.int8, MOST_KINDS),
    effect=(np.int8, MOST_KINDS),
    effect_at=(np.int8, (CLOSEST + 1, MOST_KINDS)),  # by Proximity: NONE where the card does not trigger
    triggered=(np.int64, (CLOSEST + 1, len(Effect))),  # the same, as a bitset of kinds for each effect
    gear=(np.int8, MOST_KINDS),
    debuff=(np.int8, (MOST_KINDS, SKILLS)),
    shift=(np.int8, MOST_KINDS),
)


def rounds_in(cards: int) -> int:
    """The most rounds that a deck of this size lasts."""
    return math.ceil(max(cards, 0) / CARDS_A_ROUND)


def write_rules(options: ChasersOptions, rules: ChasersRules) -> None:
    for name in _NUMBERS:
        rules[name] = getattr(options, name)
    if options.sheets:
        rules.sheets[: options.num_players] = options.sheets
    rules.sheet_values = bitset.of(options.sheet_values)
    rules.kinds = len(options.deck)
    rules.cards = sum(card.copies for card in options.deck)
    rules.most_points = CLOSEST * rounds_in(rules.cards)
    for kind, card in enumerate(options.deck):
        lowest, highest = card.proximity
        rules.copies[kind] = card.copies
        rules.effect[kind] = rules.effect_at[lowest : highest + 1, kind] = card.effect
        rules.triggered[lowest : highest + 1, card.effect] |= bitset.of([kind])
        rules.gear[kind] = Gear.named(card.damage) if card.damage else 0
        rules.shift[kind] = card.shift or 0
        for skill, amount in (card.debuff or {}).items():
            rules.debuff[kind, Skill.named(skill)] = amount
