"""The options, and the record in which the rules read them."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stormenv.games.royale.rules.board import (
    FIRST_SPACE_CARD,
    LOCATIONS,
    LOOT_CARDS,
    MOST_COPIES,
    MOST_PLAYERS,
    SPACES,
    STORM_CARD_NAMES,
    STORM_CARDS,
    Loot,
)
from stormenv.kit import ANY_CASE, Options, Record, SettingError, between, rules_record, short_repr, suggest

MOST_COST = 15
MOST_OFFERS = 9

LOOT_DECK = dict(zip(Loot.labels(), (2, 2, 2, 2, 1, 1, 2, 2, 1, 1), strict=True))
STORM_DECK = dict(zip(STORM_CARD_NAMES, (3, 3, 1, 2, 1, 1, 1, 1, 2), strict=False))

RULEBOOK = {
    "act_before_dice": True,
    "trade_offers": MOST_OFFERS,
    "trade_size": 32,
    "storm_deck": dict.fromkeys(STORM_CARD_NAMES[FIRST_SPACE_CARD:], 1),
}
"""The closest reading of the published rules."""


def _one_a_location(costs: Any) -> Any:
    if isinstance(costs, str):
        costs = costs.split(",")
    if not isinstance(costs, list | tuple | np.ndarray) or len(costs) != LOCATIONS:
        raise ValueError(f"expected a list of {LOCATIONS} costs, one a location, not {short_repr(costs)}")
    return costs


def _cards_of(names: Sequence[str]) -> AfterValidator:
    def check(deck: dict[str, int]) -> dict[str, int]:
        for card in deck:
            if card not in names:
                raise SettingError((card,), f"unknown card; {suggest(card, names)}")
        return deck

    return AfterValidator(check)


Cost = Annotated[int, between(0, MOST_COST)]
Costs = Annotated[tuple[Cost, ...], BeforeValidator(_one_a_location)]
Deck = dict[str, Annotated[int, between(0, MOST_COPIES)]]


class RoyaleOptions(Options):
    num_players: Annotated[int, between(2, MOST_PLAYERS)] = 4
    max_hp: Annotated[int, between(3, 99)] = 15
    max_walls: Annotated[int, between(0, SPACES)] = 8
    trade_offers: Annotated[int, between(0, MOST_OFFERS)] = 1
    trade_size: Annotated[int, between(1, 32)] = 2
    max_turns: Annotated[int, between(1, 10_000)] = 500
    storm_cost: Cost = 2
    location_costs: Costs = (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4)
    location_storm_costs: Costs = (2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5)
    loot_deck: Annotated[Deck, _cards_of(Loot.labels())] = Field(default_factory=LOOT_DECK.copy)
    storm_deck: Annotated[Deck, _cards_of(STORM_CARD_NAMES)] = Field(default_factory=STORM_DECK.copy)
    act_before_dice: bool = False
    secret_loot: bool = False
    preset: Annotated[Literal["default", "rulebook"], ANY_CASE] = "default"

    _added_later: ClassVar = {"act_before_dice": False, "secret_loot": False}

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, data: Any) -> Any:
        is_rulebook = isinstance(data, dict) and str(data.get("preset")).strip().lower() == "rulebook"
        return RULEBOOK | data if is_rulebook else data


RoyaleRules: TypeAlias = Record

_NUMBERS = ("max_hp", "max_walls", "trade_offers", "trade_size", "max_turns", "act_before_dice", "secret_loot")

RULES = rules_record(
    "royale-v0",
    **dict.fromkeys(_NUMBERS, np.int16),
    cost=(np.int16, LOCATIONS),
    storm_cost=(np.int16, SPACES),
    loot_deck=(np.int16, LOOT_CARDS),
    storm_deck=(np.int16, STORM_CARDS),
)


def write_rules(options: RoyaleOptions, rules: RoyaleRules) -> None:
    for name in _NUMBERS:
        rules[name] = getattr(options, name)
    rules.cost = options.location_costs
    rules.storm_cost = options.storm_cost
    rules.storm_cost[1::2] = options.location_storm_costs
    rules.loot_deck = [options.loot_deck.get(card, 0) for card in Loot.labels()]
    rules.storm_deck = [options.storm_deck.get(card, 0) for card in STORM_CARD_NAMES]
