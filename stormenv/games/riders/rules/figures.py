"""Heroes, cards, mounts, upgrades and monsters, as a rules file gives them."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, StrictBool, model_validator

from stormenv.games.riders.rules.limits import MOST_DICE, MOST_LIFE, MOST_MOVE, MOST_REROLLS, MOST_SUCCESSES
from stormenv.kit import ANY_CASE, SettingError, Settings, between, short_repr

MOST_COINS = 20


def _name(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[a-z][a-z0-9_]{0,23}", value):
        raise ValueError(f"a name is up to 24 lower-case letters, digits and _, not {short_repr(value)}")
    return value


def _attack(value: Any) -> str:
    found = re.fullmatch(r"(melee|ranged) +([0-9]{1,3})", value.strip().lower()) if isinstance(value, str) else None
    if found is None or not 1 <= int(found[2]) <= MOST_DICE:
        raise ValueError(
            f"expected `melee` or `ranged` and 1 to {MOST_DICE} dice, as in `melee 3`, not {short_repr(value)}"
        )
    return f"{found[1]} {int(found[2])}"


Name = Annotated[str, BeforeValidator(_name)]
Space = Annotated[str, ANY_CASE]
Attack = Annotated[str, BeforeValidator(_attack)]
Life = Annotated[int, between(1, MOST_LIFE)]
Defense = Annotated[int, between(0, MOST_DICE)]
Rerolls = Annotated[int, between(0, MOST_REROLLS)]


def dice_of(attack: str | None) -> int:
    return int(attack.split()[1]) if attack else 0


def is_ranged(attack: str | None) -> bool:
    return attack is not None and attack.startswith("ranged")


class Hero(Settings):
    life: Life
    defense: Defense = 0
    ability: Annotated[Literal["fury", "stealth"] | None, ANY_CASE] = None
    cards: tuple[Name, ...] = ()


class Card(Settings):
    attack: Attack | None = None
    defense: Defense = 0
    rerolls: Rerolls = 0
    drains: StrictBool = False


class Mount(Settings):
    life: Life
    attack: Attack | None = None


class Upgrade(Settings):
    defense: Defense = 0
    rerolls: Rerolls = 0


class MonsterKind(Settings):
    life: Life
    overkill: Annotated[int, between(1, MOST_SUCCESSES + 1)]
    defense: Defense = 0
    move: Annotated[int, between(0, MOST_MOVE)] = 1
    attack: Attack
    coins: Annotated[int, between(0, MOST_COINS)] = 1

    @model_validator(mode="after")
    def _an_overkill_kills(self) -> Self:
        if self.overkill < self.life:
            raise SettingError(("overkill",), f"must be at least the monster's life, {self.life}")
        return self


class Monster(Settings):
    kind: Name
    space: Space
