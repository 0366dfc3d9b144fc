"""The record in which the rules read a scenario, with its sight and path tables."""

import numpy as np

from stormenv.games.riders.options import RidersOptions
from stormenv.games.riders.rules import limits
from stormenv.games.riders.rules.board import CROWD, door_setting, line_is_clear
from stormenv.games.riders.rules.figures import dice_of, is_ranged
from stormenv.games.riders.state import STATE, RidersRules, RidersState
from stormenv.kit import NOBODY, Array, Record, bitset, kernel, new_record, rules_record

FAR = 250
"""The distance to a space that cannot be reached."""

_TABLE_SIZE = 2**17
"""There is a table for each setting of as many doors as fit in this."""

_OPTIONS = ("max_rounds", "rival_kills", "hunt", "quests_to_win")
_COUNTS = ("spaces", "rows", "columns", "doors", "tabled_doors", "relics", "spawns", "heroes", "figures", "mounts")


def _arrays(shape: int | tuple[int, ...], *names: str) -> dict[str, object]:
    return dict.fromkeys(names, (np.int16, shape))


RULES = rules_record(
    "riders-v0",
    **dict.fromkeys((*_OPTIONS, *_COUNTS, "upgrades", "first_monster", "monster_slot", "mount_weapon"), np.int64),
    span=np.int64,  # the longest path
    most_life=np.int64,
    **_arrays(limits.MOST_SPACES, "row", "column", "twin", "home_of"),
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
    # The padding lets a row be read in whole vectors.
    **dict.fromkeys(("to_sight", "distance"), (np.uint8, _TABLE_SIZE + limits.MOST_SPACES)),
)


def write_rules(options: RidersOptions, rules: RidersRules) -> None:
    for name in _OPTIONS:
        rules[name] = getattr(options, name)
    number = {name: space for space, name in enumerate(options.board.names)}
    _write_board(options, number, rules)
    _write_heroes(options, rules)
    _write_mounts(options, rules)
    _write_monsters(options, number, rules)
    rules.most_life = rules.life.max()
    _write_tables(rules)


def _put(array: Array, values: list[int] | list[bool]) -> None:
    array[: len(values)] = values


def _write_board(options: RidersOptions, number: dict[str, int], rules: RidersRules) -> None:
    board = options.board
    doors = board.doors()
    rules.spaces, rules.rows, rules.columns, rules.doors = len(number), board.rows, board.columns, len(doors)
    rules.row, rules.column = np.divmod(np.arange(limits.MOST_SPACES), board.columns)
    rules.beyond = rules.door = rules.twin = rules.home_of = rules.relic_space = NOBODY
    for space, direction, other, is_door in board.passages():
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


def _write_heroes(options: RidersOptions, rules: RidersRules) -> None:
    dealt = [options.cards[name] for name in options.dealt_cards]
    rules.heroes, rules.mount_weapon = len(options.heroes), len(dealt)
    rules.first_monster, rules.monster_slot = options.num_players * rules.heroes, len(options.starts) * rules.heroes
    _put(rules.card_dice, [dice_of(card.attack) for card in dealt])
    _put(rules.card_ranged, [is_ranged(card.attack) for card in dealt])
    _put(rules.card_drains, [card.drains for card in dealt])
    first = 0
    for rank, hero in enumerate(options.heroes.values()):
        copies, cards = slice(rank, rules.first_monster, rules.heroes), dealt[first : first + len(hero.cards)]
        rules.side[copies], rules.rank[copies], rules.life[copies] = range(options.num_players), rank, hero.life
        rules.defense[copies] = hero.defense + sum(card.defense for card in cards)
        rules.rerolls[copies] = sum(card.rerolls for card in cards)
        rules.fury[copies], rules.stealth[copies] = hero.ability == "fury", hero.ability == "stealth"
        rules.first_card[copies], rules.end_card[copies] = first, first + len(cards)
        rules.attack_cards[copies] = bitset.of(first + np.flatnonzero(rules.card_dice[first : first + len(cards)]))
        first += len(cards)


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


def _write_tables(rules: RidersRules) -> None:
    size = int(rules.spaces) ** 2
    rules.tabled_doors = min(rules.doors, (_TABLE_SIZE // size).bit_length() - 1)
    state = new_record(STATE.dtype)
    state.open_doors = 1
    may_see = np.ones((rules.spaces, rules.spaces), np.bool_)
    for shut in np.ndindex((2,) * rules.tabled_doors):
        state.open_doors[: len(shut)] = np.logical_not(shut)
        sight, paths = may_see.copy(), _shortest_paths(state, rules)
        setting = _trace_sight(state, rules, new_record(CROWD), sight)
        table = slice(setting * size, (setting + 1) * size)
        rules.distance[table] = paths.ravel()
        rules.to_sight[table] = np.stack([paths[seers].min(axis=0) for seers in sight], axis=1).ravel()
        may_see = may_see if setting else sight  # shutting a door only hides spaces
    rules.span = max(1, rules.distance[rules.distance < FAR].max())


@kernel
def _trace_sight(state: RidersState, rules: RidersRules, nobody: Record, sight: Array) -> int:
    """Strike out the pairs of spaces that do not see each other, and return the doors' setting."""
    for space in range(rules.spaces):
        for other in range(space):
            if sight[space, other] and not line_is_clear(state, rules, nobody, space, other):
                sight[space, other] = sight[other, space] = False
    return door_setting(state, rules)


def _shortest_paths(state: RidersState, rules: RidersRules) -> Array:
    """Floyd and Warshall's method."""
    paths = np.full((rules.spaces, rules.spaces), FAR, np.int16)
    spaces, directions = np.nonzero(rules.beyond != NOBODY)
    is_shut = np.isin(rules.door[spaces, directions], np.flatnonzero(state.open_doors == 0))
    paths[spaces, rules.beyond[spaces, directions]] = 1 + is_shut
    portals = np.flatnonzero(rules.twin != NOBODY)
    paths[portals, rules.twin[portals]] = 1
    np.fill_diagonal(paths, 0)
    for middle in range(rules.spaces):
        np.minimum(paths, paths[:, middle, None] + paths[middle], out=paths)
    return paths
