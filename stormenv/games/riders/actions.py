"""Every action and every outcome of chance."""

from enum import auto

from stormenv.games.riders.options import RidersOptions
from stormenv.games.riders.rules.limits import Direction
from stormenv.games.riders.rules.maps import space_names
from stormenv.games.riders.state import RidersRules, is_monster, seat_after, seats_from
from stormenv.kit import Axis, Blocks, Names, kernel


class Act(Blocks):
    STEED = "steed:{mount}", "Choose the guild's mount."
    UPGRADE = "upgrade:{upgrade}", "Choose the mount's upgrade."
    RIDER = "rider:{hero}", "Choose who starts mounted."
    ACTIVATE = "activate:{hero}", "Spend the turn on that hero."
    REST = "rest", "Spend the turn readying cards and bringing back the dead."
    END = "end", "End the activation."
    STEP = "step:{direction}", "Step across an open edge."
    PORTAL = "portal", "Go to the portal's twin."
    DOOR = "door:{direction}", "Open or shut a door."
    MOUNT = "mount", "Get on the guild's mount."
    DISMOUNT = "dismount", "Get off it."
    SHOVE = "shove:{direction}", "Push the next figure out of the rider's space."
    ATTACK = "attack:{weapon}", "Attack with a card, or with the mount."
    TARGET = "target:{enemy}", "Choose whom to attack."
    SPLIT = "split:{share}", "The mount takes that many wounds, and the rider the rest."
    REVIVE = "revive:{hero}", "The dead mount comes back under that hero."
    PLACE = "place:{space}", "A dead hero comes back there."


class Outcome(Blocks):
    FIRST = "first:{absolute_seat}", "Who goes first."
    DIE = "die:{face}", "One die of a roll."
    SPAWN = "spawn:{spawn}", "Where a dead monster comes back."
    MAP = "map:{digit}", "With `map_seeds`, the next digit of the map's seed."


class Face(Names):
    HIT = auto()
    CRIT = auto()
    MISS = auto()


class Stream(Names):
    FIRST = auto()
    HERO_ATTACK = auto()
    HERO_DEFENSE = auto()
    MONSTER_ATTACK = auto()
    MONSTER_DEFENSE = auto()
    SPAWN = auto()
    MAP = auto()


def axes(options: RidersOptions) -> dict[str, Axis]:
    """The figure axis is relative to a seat: its own heroes, those of each guild after it, then the monsters."""
    frame = options.frame
    guilds, heroes, names = frame.guilds, len(frame.heroes), space_names(frame.rows, frame.columns)
    space = Axis.of(names, "space", board=(frame.rows, frame.columns))
    hero_labels = [f"+{after}:{hero}" for after in range(guilds) for hero in frame.heroes]
    figure = Axis.of(hero_labels + [f"monster:{number}" for number in range(frame.monsters)], "figure")
    return {
        "space": space,
        "spawn": Axis.of(frame.spawns),
        "digit": Axis.of(range(10)),
        "direction": Axis.of(Direction.labels(), "direction"),
        "seat": Axis.relative_seats(guilds),
        "absolute_seat": Axis.of(range(guilds)),
        "figure": figure,
        "hero": Axis.of(frame.heroes, "figure"),
        "any_hero": figure.only(range(len(hero_labels))),
        "monster": figure.only(range(len(hero_labels), len(figure.labels))),
        "enemy": figure.only(range(heroes, len(figure.labels))),
        "weapon": Axis.of([*frame.cards, "mount"], "card"),
        "mount": Axis.of(frame.mounts, "mount"),
        "upgrade": Axis.of(frame.upgrades, "upgrade"),
        "share": Axis.of(range(frame.mount_life + 1), "share"),
        "face": Axis.of(Face.labels()),
    }


@kernel
def slot_of(rules: RidersRules, seat: int, figure: int) -> int:
    """Where a figure is on the seat's figure axis."""
    if is_monster(rules, figure):
        return rules.monster_slot + figure - rules.first_monster
    return seats_from(rules, seat, rules.side[figure]) * rules.hero_slots + rules.rank[figure]


@kernel
def target_index(rules: RidersRules, seat: int, figure: int) -> int:
    """The index of the seat's `target` action that names an enemy."""
    return slot_of(rules, seat, figure) - rules.hero_slots


@kernel
def target_named(rules: RidersRules, seat: int, index: int) -> int:
    """The figure that the seat's `target` action of this index names."""
    slot = index + rules.hero_slots
    if slot >= rules.monster_slot:
        return rules.first_monster + slot - rules.monster_slot
    return seat_after(rules, seat, slot // rules.hero_slots) * rules.heroes + slot % rules.hero_slots
