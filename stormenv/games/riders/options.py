"""The options. A scenario is options too, and a preset supplies those that are not given."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence, Sized
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, StrictStr, model_validator

from stormenv.games.riders.rules import limits
from stormenv.games.riders.rules.figures import Card, Hero, Monster, MonsterKind, Mount, Name, Space, Upgrade
from stormenv.games.riders.rules.maps import Map, read_map
from stormenv.kit import ANY_CASE, KeyPath, Options, SettingError, between, read_rules, short_repr, suggest

SCENARIOS = Path(__file__).parent / "scenarios"
DEFAULT_PRESET = "crossroads"
PRESETS = (DEFAULT_PRESET, "arena", "citadel")

PLACEMENTS = ("starts", "monsters", "relics", "spawns", "portals")


def _over(base: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A given key replaces the base's, and a new map starts bare."""
    return {key: value for key, value in base.items() if not ("map" in given and key in PLACEMENTS)} | given


@functools.cache
def _preset(name: str) -> dict[str, Any]:
    own = read_rules(SCENARIOS / f"{name}.yaml").data
    return own if name == DEFAULT_PRESET else _over(_preset(DEFAULT_PRESET), own)


def _counted(least: int, most: int, things: str) -> AfterValidator:
    def check(value: Sized) -> Sized:
        if not least <= len(value) <= most:
            raise ValueError(f"expected {least} to {most} {things}, not {len(value)}")
        return value

    return AfterValidator(check)


def _a_list(value: Any) -> Any:
    if value is not None and not isinstance(value, list | tuple):
        raise ValueError(f"expected a list, not {short_repr(value)}")
    return value or ()


def _a_pair(portal: Any) -> Any:
    if not isinstance(portal, list | tuple) or len(portal) != 2:
        raise ValueError(f"unpaired portal: expected two spaces, as in [d1, d7], not {short_repr(portal)}")
    return portal


def _a_map(text: str) -> str:
    read_map(text)
    return text


_LIST = BeforeValidator(_a_list)
Area = Annotated[tuple[Space, ...], _LIST, _counted(1, limits.MOST_HOME_SPACES, "spaces")]
Portal = Annotated[tuple[Space, Space], BeforeValidator(_a_pair)]


class Frame(NamedTuple):
    """What the actions and the features have room for, and what they call it."""

    rows: int
    columns: int
    guilds: int
    monsters: int
    relics: int
    life: int
    mount_life: int
    heroes: Sequence[str]
    cards: Sequence[str]
    first_cards: Sequence[int]
    """Where each hero's cards begin among `cards`."""
    mounts: Sequence[str]
    upgrades: Sequence[str]
    doors: Sequence[str]
    spawns: Sequence[str]


class RidersOptions(Options):
    num_players: Annotated[int, between(2, limits.MOST_GUILDS)] = 2
    preset: Annotated[str, ANY_CASE] = DEFAULT_PRESET
    max_rounds: Annotated[int, between(1, 1000)] = 40

    map: Annotated[StrictStr, AfterValidator(_a_map)]
    starts: Annotated[tuple[Area, ...], _LIST, _counted(2, limits.MOST_GUILDS, "starting areas")]
    monsters: Annotated[tuple[Monster, ...], _LIST, _counted(0, limits.MOST_MONSTERS, "monsters")] = ()
    relics: Annotated[tuple[Space, ...], _LIST, _counted(0, limits.MOST_RELICS, "relics")] = ()
    spawns: Annotated[tuple[Space, ...], _LIST, _counted(0, limits.MOST_SPAWNS, "spawn spaces")] = ()
    portals: Annotated[tuple[Portal, ...], _LIST] = ()

    rival_kills: Annotated[int, between(1, 99)]
    hunt: Annotated[int, between(0, 99)]
    quests_to_win: Annotated[int, between(1, limits.MOST_GUILDS + 1)]

    heroes: Annotated[dict[Name, Hero], _counted(1, limits.MOST_HEROES, "heroes")]
    cards: dict[Name, Card]
    mounts: Annotated[dict[Name, Mount], _counted(1, limits.MOST_MOUNTS, "mounts")]
    upgrades: Annotated[dict[Name, Upgrade], _counted(1, limits.MOST_UPGRADES, "upgrades")]
    bestiary: dict[Name, MonsterKind]

    @property
    def board(self) -> Map:
        return read_map(self.map)

    @property
    def dealt_cards(self) -> list[str]:
        """The heroes' cards, in hero order."""
        return [card for hero in self.heroes.values() for card in hero.cards]

    @property
    def frame(self) -> Frame:
        """Version 0 has room for just this scenario, and uses its names."""
        board, heroes = self.board, self.heroes.values()
        return Frame(
            rows=board.rows,
            columns=board.columns,
            guilds=len(self.starts),
            monsters=len(self.monsters),
            relics=len(self.relics),
            life=max([hero.life for hero in heroes] + [self.bestiary[monster.kind].life for monster in self.monsters]),
            mount_life=max(mount.life for mount in self.mounts.values()),
            heroes=list(self.heroes),
            cards=self.dealt_cards,
            first_cards=[0, *itertools.accumulate(len(hero.cards) for hero in heroes)],
            mounts=list(self.mounts),
            upgrades=list(self.upgrades),
            doors=[f"{board.names[space]}-{board.names[other]}" for space, other in board.doors()],
            spawns=self.spawns,
        )

    @property
    def map_digits(self) -> int:
        """How many digits of a map's seed are drawn at the start of a game."""
        return 0

    def on_map(self, seed: int) -> Self:
        """The options of a game whose state has this `map`."""
        return self

    @model_validator(mode="before")
    @classmethod
    def _fill_in_from_the_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        name = given.get("preset", DEFAULT_PRESET)
        if not isinstance(name, str) or name.strip().lower() not in PRESETS:
            raise SettingError(("preset",), f"unknown preset {short_repr(name)}; {suggest(short_repr(name), PRESETS)}")
        return cls._completed(_preset(name.strip().lower()), given)

    @classmethod
    def _completed(cls, preset: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        return _over(preset, given)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.num_players > len(self.starts):
            raise SettingError(("num_players",), f"this scenario has starting areas for {len(self.starts)} guilds")
        self._check_cards()
        self._check_spaces()
        self._check_figures_fit()
        self._check_quests()
        return self

    def _check_cards(self) -> None:
        dealt: set[str] = set()
        for name, hero in self.heroes.items():
            for index, card in enumerate(hero.cards):
                key = ("heroes", name, "cards", index)
                if card not in self.cards:
                    raise SettingError(key, f"unknown card {card!r}; {suggest(card, self.cards)}")
                if card == "mount":
                    raise SettingError(key, "no card can be called 'mount': `attack:mount` is the mount's own attack")
                if card in dealt:
                    raise SettingError(key, f"{card!r} is dealt twice; give the copy a name of its own")
                dealt.add(card)
                if len(dealt) > limits.MOST_CARDS:
                    raise SettingError(key, f"the heroes hold more cards than the limit of {limits.MOST_CARDS}")

    def _spaces_named(self) -> Iterator[tuple[KeyPath, str]]:
        for name, groups in (("starts", self.starts), ("portals", self.portals)):
            for number, group in enumerate(groups):
                yield from (((name, number, index), space) for index, space in enumerate(group))
        for name, spaces in (("relics", self.relics), ("spawns", self.spawns)):
            yield from (((name, index), space) for index, space in enumerate(spaces))
        yield from ((("monsters", number, "space"), monster.space) for number, monster in enumerate(self.monsters))

    def _check_spaces(self) -> None:
        names, seen = self.board.names, set()
        once = {"starts": "in a starting area", "portals": "a portal", "spawns": "a spawn space"}
        for key, space in self._spaces_named():
            if space not in names:
                raise SettingError(key, f"unknown space {short_repr(space)}; the map runs from a1 to {names[-1]}")
            if key[0] in once and (key[0], space) in seen:
                raise SettingError(key, f"{space} is already {once[str(key[0])]}")
            seen.add((key[0], space))

    def _check_figures_fit(self) -> None:
        load: Counter[str] = Counter()
        on_foot = len(self.heroes) - 1
        for seat, area in enumerate(self.starts):
            if limits.SPACE_SIZE * (len(area) - 1) < on_foot:
                raise SettingError(
                    ("starts", seat), "too small: the rider needs a space, and each two other heroes one more"
                )
            load[area[0]] = limits.SPACE_SIZE
            load.update(area[1 + hero // limits.SPACE_SIZE] for hero in range(on_foot))
        for number, monster in enumerate(self.monsters):
            if monster.kind not in self.bestiary:
                message = f"unknown monster {monster.kind!r}; {suggest(monster.kind, self.bestiary)}"
                raise SettingError(("monsters", number, "kind"), message)
            load[monster.space] += 1
            if load[monster.space] > limits.SPACE_SIZE:
                message = f"{monster.space} is overfull: a space holds a rider, or two other figures"
                raise SettingError(("monsters", number, "space"), message)

    def _check_quests(self) -> None:
        if self.hunt > len(self.monsters) and not (self.monsters and self.spawns):
            raise SettingError(
                ("hunt",), f"{self.hunt} is more than the {len(self.monsters)} monsters that can be killed"
            )
        quests = self.num_players - 1 + bool(self.hunt) + bool(self.relics)
        if self.quests_to_win > quests:
            message = (
                f"{self.quests_to_win} is more than the {quests} that each of {self.num_players} guilds can finish"
            )
            raise SettingError(("quests_to_win",), message)
