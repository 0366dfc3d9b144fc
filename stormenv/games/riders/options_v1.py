"""The options of version 1: a fixed frame for every scenario, generated maps, and its own house rulings."""

import textwrap
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_serializer, model_validator

from stormenv.games.riders.options import DEFAULT_PRESET, PLACEMENTS, SCENARIOS, Frame, RidersOptions
from stormenv.games.riders.rules.figures import Monster
from stormenv.games.riders.rules.generator import generate
from stormenv.games.riders.rules.limits import MOST_GUILDS, MOST_SEED, MOVEMENT
from stormenv.kit import SettingError, between, read_rules, require, short_repr, yaml_text

MOST_MAPS = 10_000
_HEROES, _CARDS_A_HERO = 3, 2
_GENERATED = ("map", *PLACEMENTS)
_SEEDS = ("map_seed", "map_seeds")


def _numbers(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


FRAME = Frame(
    rows=9,
    columns=9,
    guilds=MOST_GUILDS,
    monsters=12,
    relics=4,
    life=8,
    mount_life=8,
    heroes=_numbers(_HEROES),
    cards=[f"{hero}:{card}" for hero in range(_HEROES) for card in range(_CARDS_A_HERO)],
    first_cards=range(0, _HEROES * _CARDS_A_HERO, _CARDS_A_HERO),
    mounts=_numbers(4),
    upgrades=_numbers(4),
    doors=_numbers(8),
    spawns=_numbers(8),
)

_RULINGS = read_rules(SCENARIOS / "rulings-v1.yaml").data


def _a_range(seeds: Any) -> Any:
    seeds = (seeds[0], seeds[-1]) if isinstance(seeds, range) and seeds and seeds.step == 1 else seeds
    if not isinstance(seeds, list | tuple) or len(seeds) != 2:
        raise ValueError(f"expected the first seed and the last, as in [0, 999], not {short_repr(seeds)}")
    return seeds


Seed = Annotated[int, between(0, MOST_SEED)]
_check_seed: Any = between(0, MOST_SEED).func


class RidersOptionsV1(RidersOptions):
    handicap: Annotated[int, between(0, MOVEMENT)] = 0
    map_seed: Seed | None = None
    map_seeds: Annotated[tuple[Seed, Seed], BeforeValidator(_a_range)] | None = None

    _alternatives = ("preset", *_SEEDS, *_GENERATED)

    @property
    def frame(self) -> Frame:
        return FRAME

    @property
    def map_digits(self) -> int:
        return len(str(self.map_seeds[1])) if self.map_seeds else 0

    def on_map(self, seed: int) -> Self:
        if self.map_seeds is None:
            return self
        scenario = generate(int(seed), list(self.bestiary))
        monsters = tuple(Monster.model_construct(**each) for each in scenario["monsters"])
        return self.model_copy(update=scenario | {"monsters": monsters, "map_seed": int(seed)})

    def scenarios(self) -> list[Self]:
        """The options of each map that a game may be played on."""
        first, last = self.map_seeds or (0, 0)
        return [self.on_map(seed) for seed in range(first, last + 1)]

    def rules_file(self) -> str:
        """The text of a rules file that gives these options, with a generated map drawn out."""
        require(self.map_seeds is None, "a rules file holds one map; choose it with map_seed")
        keys = self.model_copy(update={"map_seed": None}).model_dump(mode="json", exclude={*_SEEDS, "map"})
        return f"format: 1\nmap: |2\n{textwrap.indent(self.board.text(), '  ')}{yaml_text(keys)}"

    @classmethod
    def _completed(cls, preset: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        keys = super()._completed(
            preset | _RULINGS.get(str(given.get("preset", DEFAULT_PRESET)).strip().lower(), {}), given
        )
        if (seed := _first_seed(given)) is None:
            return keys
        kinds = keys["bestiary"]
        if not (isinstance(kinds, dict) and kinds):
            raise SettingError(("bestiary",), "a generated map needs at least one kind of monster")
        return keys | generate(seed, list(kinds))

    @model_validator(mode="after")
    def _fits_the_frame(self) -> Self:
        own = super().frame
        sizes = {
            ("map", "rows"): (own.rows, FRAME.rows),
            ("map", "columns"): (own.columns, FRAME.columns),
            ("map", "doors"): (len(own.doors), len(FRAME.doors)),
            **{
                (key, key): (len(getattr(self, key)), len(getattr(FRAME, key)))
                for key in ("heroes", "mounts", "upgrades")
            },
            ("monsters", "monsters"): (own.monsters, FRAME.monsters),
            ("relics", "relics"): (own.relics, FRAME.relics),
            ("spawns", "spawn spaces"): (len(own.spawns), len(FRAME.spawns)),
            ("heroes", "cards for a hero"): (max(len(hero.cards) for hero in self.heroes.values()), _CARDS_A_HERO),
            **{
                (key, "life"): (max((each.life for each in getattr(self, key).values()), default=0), FRAME.life)
                for key in ("heroes", "mounts", "bestiary")
            },
        }
        for (key, things), (size, limit) in sizes.items():
            if size > limit:
                raise SettingError((key,), f"riders-v1 has room for {limit} {things}, not {size}; riders-v0 takes more")
        return self

    @model_serializer(mode="wrap")
    def _without_a_generated_map(self, dump: Any) -> dict[str, Any]:
        left_out = _GENERATED if self.map_seed is not None or self.map_seeds else ()
        return {key: value for key, value in dump(self).items() if key not in left_out}


def _first_seed(given: dict[str, Any]) -> int | None:
    """Check the seeds, if any are given, and refuse whatever else would supply the map."""
    if not (keys := [key for key in _SEEDS if given.get(key) is not None]):
        return None
    key, *rivals = keys + [key for key in _GENERATED if key in given]
    rivals += ["preset"] * (str(given.get("preset", DEFAULT_PRESET)).strip().lower() != DEFAULT_PRESET)
    if rivals:
        raise SettingError((key,), f"this generates the scenario, so it cannot be combined with {rivals[0]}")
    try:
        first, last = map(_check_seed, [given[key]] * 2 if key == "map_seed" else _a_range(given[key]))
    except ValueError as error:
        raise SettingError((key,), str(error)) from None
    if not first <= last < first + MOST_MAPS:
        raise SettingError((key,), f"expected 1 to {MOST_MAPS:,} seeds, the lowest first, not {first} to {last}")
    return first
