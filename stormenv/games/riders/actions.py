"""Every action and every outcome of chance."""

from enum import auto

from stormenv.games.riders.options import RidersOptions
from stormenv.games.riders.rules.limits import Direction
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


def axes(options: RidersOptions) -> dict[str, Axis]:
    """The figure axis is relative to a seat: its own heroes, those of each guild after it, then the monsters."""
    board, guilds, heroes = options.board, len(options.starts), len(options.heroes)
    space = Axis.of(board.names, "space", board=(board.rows, board.columns))
    hero_labels = [f"+{after}:{hero}" for after in range(guilds) for hero in options.heroes]
    figure = Axis.of(hero_labels + [f"monster:{number}" for number in range(len(options.monsters))], "figure")
    return {
        "space": space,
        "spawn": space.only(map(space.labels.index, options.spawns)),
        "direction": Axis.of(Direction.labels(), "direction"),
        "seat": Axis.relative_seats(guilds),
        "absolute_seat": Axis.of(range(guilds)),
        "figure": figure,
        "hero": Axis.of(options.heroes, "figure"),
        "any_hero": figure.only(range(len(hero_labels))),
        "monster": figure.only(range(len(hero_labels), len(figure.labels))),
        "enemy": figure.only(range(heroes, len(figure.labels))),
        "weapon": Axis.of([*options.dealt_cards, "mount"], "card"),
        "mount": Axis.of(options.mounts, "mount"),
        "upgrade": Axis.of(options.upgrades, "upgrade"),
        "share": Axis.of(range(max(mount.life for mount in options.mounts.values()) + 1), "share"),
        "face": Axis.of(Face.labels()),
    }


@kernel
def slot_of(rules: RidersRules, seat: int, figure: int) -> int:
    """Where a figure is on the seat's figure axis."""
    if is_monster(rules, figure):
        return rules.monster_slot + figure - rules.first_monster
    return seats_from(rules, seat, rules.side[figure]) * rules.heroes + rules.rank[figure]


@kernel
def target_named(rules: RidersRules, seat: int, index: int) -> int:
    """The figure that the seat's `target` action of this index names."""
    slot = index + rules.heroes
    if slot >= rules.monster_slot:
        return rules.first_monster + slot - rules.monster_slot
    return seat_after(rules, seat, rules.side[slot]) * rules.heroes + rules.rank[slot]
