"""The record in which the rules read a scenario, with its sight and path tables."""

import numpy as np

from stormenv.games.riders.options import Frame, RidersOptions
from stormenv.games.riders.rules import limits
from stormenv.games.riders.rules.figures import dice_of, is_ranged
from stormenv.games.riders.rules.tables import write_tables
from stormenv.games.riders.state import STATE, RidersRules
from stormenv.kit import NOBODY, Array, bitset, new_record, rules_record

_TABLE_SIZE = 2**17
"""There is a table for each setting of as many doors as fit in this."""

_OPTIONS = ("max_rounds", "rival_kills", "hunt", "quests_to_win")
_COUNTS = ("spaces", "rows", "columns", "doors", "tabled_doors", "relics", "spawns", "heroes", "figures", "mounts")
_FRAME = (
    "frame_rows",
    "frame_columns",
    "cells",
    "hero_slots",
    "most_life",
    "most_figures",
    "most_doors",
    "most_relics",
)


def _arrays(shape: int | tuple[int, ...], *names: str) -> dict[str, object]:
    return dict.fromkeys(names, (np.int16, shape))


RULES = rules_record(
    "riders-v0",
    **dict.fromkeys((*_OPTIONS, *_COUNTS, "upgrades", "first_monster", "monster_slot", "mount_weapon"), np.int64),
    handicap=np.int64,
    bestiary=np.int64,  # a digest, since the first map of a range stands for all, and may lack some kinds
    span=np.int64,  # the longest path
    **dict.fromkeys(_FRAME, np.int64),
    **dict.fromkeys(("map", "first_map", "last_map", "map_digits"), np.int64),  # all 0 unless a map is drawn
    **_arrays(limits.MOST_SPACES, "row", "column", "twin", "home_of"),
    **_arrays(limits.MOST_SPACES, "cell", "space_in"),  # a space's place on the frame's grid, and the reverse
    **_arrays((limits.MOST_SPACES, limits.DIRECTIONS), "beyond", "door"),
    **_arrays((limits.MOST_GUILDS, limits.MOST_HOME_SPACES), "home"),
    **_arrays(limits.MOST_GUILDS, "home_size"),
    **_arrays(limits.MOST_RELICS, "relic_space"),
    **_arrays(limits.MOST_SPAWNS, "spawn_space"),
    # By figure. A hero's defense and rerolls include its cards', and its rank is its place in hero order.
    **_arrays(limits.MOST_FIGURES, "side", "life", "defense", "rerolls"),
    **_arrays(limits.MOST_FIGURES, "rank", "fury", "stealth", "first_card", "end_card"),
    **_arrays(limits.MOST_FIGURES, "lair", "overkill", "move", "monster_dice", "monster_ranged", "bounty"),
    **_arrays(limits.MOST_WEAPONS, "card_dice", "card_ranged", "card_drains"),
    **_arrays(limits.MOST_MOUNTS, "mount_life", "mount_dice", "mount_ranged"),
    **_arrays(limits.MOST_UPGRADES, "upgrade_defense", "upgrade_rerolls"),
    attack_cards=(np.int64, limits.MOST_FIGURES),  # a bitset of the hero's cards that have an attack
    # Version 1's features that no move changes, in 240ths
    terrain=(np.uint8, limits.TERRAIN_FEATURES),
    traits=(np.uint8, limits.TRAIT_FEATURES),
    # The padding lets a row be read in whole vectors.
    **dict.fromkeys(("to_sight", "distance"), (np.uint8, _TABLE_SIZE + limits.MOST_SPACES)),
)


def write_rules(options: RidersOptions, rules: RidersRules) -> None:
    for name in _OPTIONS:
        rules[name] = getattr(options, name)
    number = {name: space for space, name in enumerate(options.board.names)}
    frame = options.frame
    _write_board(options, number, rules)
    _write_heroes(options, frame, rules)
    _write_mounts(options, rules)
    _write_monsters(options, number, rules)
    _write_frame(frame, rules)
    rules.tabled_doors = min(rules.doors, (_TABLE_SIZE // int(rules.spaces) ** 2).bit_length() - 1)
    write_tables(new_record(STATE.dtype), rules)


def _put(array: Array, values: list[int] | list[bool]) -> None:
    array[: len(values)] = values


def _write_board(options: RidersOptions, number: dict[str, int], rules: RidersRules) -> None:
    board = options.board
    doors = board.doors()
    rules.spaces, rules.rows, rules.columns, rules.doors = len(number), board.rows, board.columns, len(doors)
    rules.row, rules.column = np.divmod(np.arange(limits.MOST_SPACES), board.columns)
    rules.beyond = rules.door = rules.twin = rules.home_of = rules.relic_space = rules.lair = NOBODY
    for space, direction, other, is_door in board.passages:
        rules.beyond[space, direction] = other
        if is_door:
            rules.door[space, direction] = doors.index((min(space, other), max(space, other)))
    for one, other_end in options.portals:
        rules.twin[number[one]], rules.twin[number[other_end]] = number[other_end], number[one]
    for seat, area in enumerate(options.starts[: options.num_players]):
        spaces = [number[name] for name in area]
        _put(rules.home[seat], spaces)
        rules.home_size[seat], rules.home_of[spaces] = len(area), seat
    rules.relics, rules.spawns = len(options.relics), len(options.spawns)
    _put(rules.relic_space, sorted(number[name] for name in options.relics))
    _put(rules.spawn_space, [number[name] for name in options.spawns])


def _write_frame(frame: Frame, rules: RidersRules) -> None:
    rules.frame_rows, rules.frame_columns, rules.cells = frame.rows, frame.columns, frame.rows * frame.columns
    rules.hero_slots, rules.monster_slot = len(frame.heroes), frame.guilds * len(frame.heroes)
    rules.most_life, rules.most_figures = frame.life, rules.first_monster + frame.monsters
    rules.most_doors, rules.most_relics = len(frame.doors), frame.relics
    spaces = np.arange(rules.spaces)
    rules.cell[spaces] = rules.row[spaces] * frame.columns + rules.column[spaces]
    rules.space_in[rules.cell[spaces]] = spaces


def _write_heroes(options: RidersOptions, frame: Frame, rules: RidersRules) -> None:
    rules.heroes, rules.mount_weapon = len(options.heroes), len(frame.cards)
    rules.first_monster = options.num_players * len(options.heroes)
    for rank, hero in enumerate(options.heroes.values()):
        copies, cards = slice(rank, rules.first_monster, rules.heroes), [options.cards[name] for name in hero.cards]
        first, dice = frame.first_cards[rank], [dice_of(card.attack) for card in cards]
        _put(rules.card_dice[first:], dice)
        _put(rules.card_ranged[first:], [is_ranged(card.attack) for card in cards])
        _put(rules.card_drains[first:], [card.drains for card in cards])
        rules.side[copies], rules.rank[copies], rules.life[copies] = range(options.num_players), rank, hero.life
        rules.defense[copies] = hero.defense + sum(card.defense for card in cards)
        rules.rerolls[copies] = sum(card.rerolls for card in cards)
        rules.fury[copies], rules.stealth[copies] = hero.ability == "fury", hero.ability == "stealth"
        rules.first_card[copies], rules.end_card[copies] = first, first + len(cards)
        rules.attack_cards[copies] = bitset.of(weapon for weapon, count in enumerate(dice, first) if count)


def _write_mounts(options: RidersOptions, rules: RidersRules) -> None:
    rules.mounts, rules.upgrades = len(options.mounts), len(options.upgrades)
    for number, mount in enumerate(options.mounts.values()):
        rules.mount_life[number] = mount.life
        rules.mount_dice[number], rules.mount_ranged[number] = dice_of(mount.attack), is_ranged(mount.attack)
    for number, upgrade in enumerate(options.upgrades.values()):
        rules.upgrade_defense[number], rules.upgrade_rerolls[number] = upgrade.defense, upgrade.rerolls


def _write_monsters(options: RidersOptions, number: dict[str, int], rules: RidersRules) -> None:
    rules.figures = rules.first_monster + len(options.monsters)
    for figure, monster in enumerate(options.monsters, int(rules.first_monster)):
        kind = options.bestiary[monster.kind]
        rules.side[figure], rules.lair[figure] = limits.MONSTERS, number[monster.space]
        rules.life[figure], rules.overkill[figure], rules.defense[figure] = kind.life, kind.overkill, kind.defense
        rules.monster_dice[figure], rules.monster_ranged[figure] = dice_of(kind.attack), is_ranged(kind.attack)
        rules.move[figure], rules.bounty[figure] = kind.move, kind.coins
