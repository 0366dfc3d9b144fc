"""Positions and moves in words."""

import functools
from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any, cast

import numpy as np

from stormenv.games.riders.actions import Act, target_named
from stormenv.games.riders.options import RidersOptions
from stormenv.games.riders.rules.limits import Direction
from stormenv.games.riders.rules.quests import has_enough_quests
from stormenv.games.riders.rules.weapons import defense_dice, fury_dice
from stormenv.games.riders.state import Phase
from stormenv.kit import NOBODY, TERMINAL, Record, State

_CELL = 7
_COMPASS = dict(zip(Direction.labels(), ("north", "east", "south", "west"), strict=True))

_WAITING = {
    Phase.FIRST: "Chance picks who goes first.",
    Phase.STEED: "{player} picks a mount.",
    Phase.UPGRADE: "{player} picks an upgrade.",
    Phase.RIDER: "{player} picks who starts mounted.",
    Phase.TURN: "{player} activates a hero or rests.",
    Phase.ACT: "{active} is active.",
    Phase.TARGET: "{active} picks a target for {weapon}.",
    Phase.ATTACK_ROLL: "{attacker} rolls against {target}: {roll}.",
    Phase.DEFENSE_ROLL: "{target} defends against {hits} from {attacker}: {roll}.",
    Phase.SPLIT: "{target} splits {wounds} from {attacker} with its mount.",
    Phase.SHOVE: "{active} shoves {shoved}.",
    Phase.REVIVE: "{player} picks the hero under whom its mount comes back.",
    Phase.PLACE_RIDER: "{player} picks where {active} comes back, mounted.",
    Phase.PLACE: "{player} picks where {active} comes back.",
    Phase.SPAWN: "Chance picks where {spawning} comes back.",
}

# A sentence for each kind of move. {what} is what follows the colon. An order leaves out the subject and the {s}.
_TOLD = {
    "map": "The next digit of the map's seed is {what}.",
    "first": "Player {what} goes first.",
    "steed": "{player} pick{s} the {what}.",
    "upgrade": "{player} give{s} the mount {what}.",
    "rider": "{player} start{s} with the {what} mounted.",
    "activate": "{player} activate{s} the {what}.",
    "rest": "{player} rest{s}.",
    "end": "{player} end{s} the turn.",
    "step": "{active} step{s} {what}.",
    "portal": "{active} take{s} the portal.",
    "door": "{active} {works}{s} the door to the {what}.",
    "mount": "{active} mount{s}.",
    "dismount": "{active} dismount{s}.",
    "shove": "{active} shove{s} {shoved} {what}.",
    "attack": "{active} attack{s} with the {what}.",
    "target": "{active} aim{s} at {what}.",
    "die": "{roller} rolls a {what}{purpose}.",
    "split": "{target} give{s} {what} of {wounds} to {its} mount.",
    "revive": "{player} bring{s} the mount back under the {what}.",
    "place": "{active} come{s} back on {what}.",
    "spawn": "{spawning} is drawn to come back on {what}.",
}


def describe(position: State) -> str:
    state, rules = position.record, rules_of(position)
    title = ("riders", map_title(position), f"round {state.rounds + 1} of at most {rules.max_rounds}")
    lines = [", ".join(filter(None, title)), *_status(position), ""]
    lines += [*_map(position), ""]
    for seat in range(position.game.num_players):
        lines += _guild(position, seat)
    monsters = range(rules.first_monster, rules.figures)
    lines += ["Monsters:"] * bool(monsters) + [_figure(position, monster) for monster in monsters]
    return "\n".join(lines + _landmarks(position))


def tell(position: State, move: str) -> str:
    return sentence(_TOLD[move.partition(":")[0]].format(**_blanks(position, move), s="s", its="its"))


def label(position: State, action: str) -> str:
    _, order = _TOLD[action.partition(":")[0]].removesuffix(".").split(" ", 1)
    return sentence(order.format(**_blanks(position, action), s="", its="your"))


def _blanks(position: State, move: str) -> dict[str, str]:
    state, rules = position.record, rules_of(position)
    kind, _, what = move.partition(":")
    words = _words(position)
    if kind == "target":
        what = figure_name(position, target_named(rules, int(state.turn), index_of(position, move)))
    elif kind in ("steed", "upgrade", "rider", "activate", "revive"):
        what = thing_named(position, move)
    elif kind == "attack":
        what = weapon_name(position, index_of(position, move))
    elif kind == "spawn" and what.isdecimal():
        what = space_name(position, rules.spawn_space[int(what)])
    elif kind in ("step", "door", "shove"):
        door = rules.door[state.position[state.active], Direction.named(what)]
        words["works"] = "shut" if door != NOBODY and state.open_doors[door] else "open"
        what = _COMPASS[what]
    return words | {"what": what}


def ending(position: State) -> str:
    state = position.record
    return "quests" if has_enough_quests(state, rules_of(position), state.turn) else "round limit"


def figure_name(position: State, figure: int) -> str:
    """Such as "player 1's scout" or "orc 2", with the monster's number."""
    options, rules = options_of(position), rules_of(position)
    if figure >= rules.first_monster:
        number = figure - rules.first_monster
        return f"{options.monsters[number].kind} {number}"
    return f"player {rules.side[figure]}'s {list(options.heroes)[rules.rank[figure]]}"


def defense(position: State, figure: int) -> str:
    """The dice with which a figure defends now, and where any extra ones come from: "2 (1 of its own, 1 for fury)"."""
    state, rules = position.record, rules_of(position)
    total, own, fury = defense_dice(state, rules, figure), rules.defense[figure], fury_dice(state, rules, figure)
    if total == own:
        return str(total)
    shares = {"of its own": own, "for its mount's upgrade": total - own - fury, "for fury": fury}
    return f"{total} ({', '.join(f'{dice} {source}' for source, dice in shares.items() if dice)})"


def options_of(position: State) -> RidersOptions:
    """Those of the position's own map, like `rules_of`."""
    return _options_on(position.game, int(position.record.map))


@functools.lru_cache(maxsize=8)
def _options_on(game: Any, seed: int) -> RidersOptions:
    return cast(RidersOptions, game.options).on_map(seed)


def rules_of(position: State) -> Record:
    rules = position.game.rules
    return rules.base[position.record.map - rules.first_map]


def index_of(position: State, action: str) -> int:
    """An action's place in its block. Version 1 numbers what version 0 names, so a name says nothing here."""
    actions = position.game.actions
    return actions.ids[action] - actions.span_of(actions.ids[action]).start


def action_at(position: State, block: Act, index: int) -> str:
    """The reverse of `index_of`."""
    return position.game.action_names[position.game.rules.action_start[block] + index]


def thing_named(position: State, action: str) -> str:
    """The scenario's own name for the mount, upgrade or hero that an action picks."""
    options = options_of(position)
    things = {"steed": options.mounts, "upgrade": options.upgrades}.get(action.partition(":")[0], options.heroes)
    return list(cast(Iterable[str], things))[index_of(position, action)]


def weapon_name(position: State, weapon: int) -> str:
    heroes, firsts = options_of(position).heroes.values(), rules_of(position).first_card
    cards = {
        first + nth: card for hero, first in zip(heroes, firsts, strict=False) for nth, card in enumerate(hero.cards)
    }
    return cards.get(weapon, "mount")


def map_title(position: State) -> str:
    """Such as "map 417", or nothing unless the map is generated."""
    seed = getattr(options_of(position), "map_seed", None)
    return "" if seed is None or position.record.digits else f"map {seed}"


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def counted(count: int, thing: str, things: str = "") -> str:
    return f"{count} {thing if count == 1 else things or thing + 's'}"


def listed(things: Iterable[str], joint: str = "and") -> str:
    *others, last = things
    return f"{', '.join(others)} {joint} {last}" if others else last


def space_name(position: State, space: int) -> str:
    return options_of(position).board.names[space]


def _words(position: State) -> dict[str, str]:
    state, is_defense = position.record, position.record.phase == Phase.DEFENSE_ROLL
    figures = {name: state[name] for name in ("active", "attacker", "target", "spawning", "guard", "avenger")}
    figures["roller"] = state.target if is_defense else state.attacker
    if state.phase == Phase.SHOVE:
        there = np.flatnonzero(state.position[: rules_of(position).figures] == state.position[state.active])
        figures["shoved"] = there[there != state.active][0]
    roll = (counted(state.dice, "die", "dice"), counted(state.rerolls, "reroll"))
    return {name: figure_name(position, figure) for name, figure in figures.items() if figure != NOBODY} | {
        "player": f"player {state.turn}",
        "weapon": "" if state.weapon == NOBODY else f"the {weapon_name(position, state.weapon)}",
        "roll": f"{' and '.join(roll)} left, {counted(state.successes, 'success', 'successes')} so far",
        "hits": counted(state.hits, "hit"),
        "wounds": counted(state.hits, "wound"),
        "purpose": " in defense" if is_defense else "",
    }


def _status(position: State) -> list[str]:
    state, words = position.record, _words(position)
    if state.to_move == TERMINAL:
        returns = position.returns()
        winners = ", ".join(f"player {seat}" for seat, value in enumerate(returns) if value == max(returns))
        return [f"The game is over ({ending(position)}). Won by: {winners}."]
    if state.digits:
        return [f"Chance picks the map, whose seed lacks {counted(state.digits, 'digit')}. It may be this one."]
    lines = [sentence(_WAITING[Phase(state.phase)].format(**words))]
    if state.active != NOBODY and not state.resting:
        attack = "used" if state.attacked else "unused"
        lines.append(f"It has {counted(state.points, 'movement point')} left, and its attack is {attack}.")
        lines[-1] = lines[-1] if state.phase == Phase.ACT else sentence(words["active"] + lines[-1][2:])
    due = [
        f"{what} {words[name]}" for name, what in (("guard", "guards from"), ("avenger", "payback by")) if name in words
    ]
    due += [f"a step {_COMPASS[Direction(state.heading).label]}"] if state.heading != NOBODY else []
    if due:
        lines.append(f"Still to come: {'; '.join(due)}.")
    if state.phase != Phase.FIRST:
        lines.append(f"Player {state.first} opens each round.")
    return lines


def _tag(position: State, figure: int) -> str:
    """A hero is a letter, by hero order, and its seat. A monster is `m` and its number."""
    rules = rules_of(position)
    if figure >= rules.first_monster:
        return f"m{figure - rules.first_monster}"
    return f"{'ABCD'[rules.rank[figure]]}{rules.side[figure]}" + "^" * int(position.record.mounted[figure])


def _map(position: State) -> list[str]:
    state, rules = position.record, rules_of(position)
    cells = [
        " ".join(_tag(position, int(figure)) for figure in np.flatnonzero(state.position[: rules.figures] == space))
        + "*" * bool((state.relics[: rules.relics] == space).any())
        for space in range(rules.spaces)
    ]
    width = max(_CELL, *map(len, cells))

    def edge(space: int, direction: Direction, wall: str) -> str:
        door = rules.door[space, direction]
        if door != NOBODY:
            return "/" if state.open_doors[door] else "D"
        return wall if rules.beyond[space, direction] == NOBODY else " "

    lines = ["    " + " ".join(letter.center(width) for letter in ascii_lowercase[: rules.columns]).rstrip()]
    lines.append("   +" + f"{'-' * width}+" * int(rules.columns))
    for row in range(rules.rows):
        spaces = range(row * rules.columns, (row + 1) * rules.columns)
        lines.append(
            f"{row + 1:2} |" + "".join((cells[s] or ".").center(width) + edge(s, Direction.E, "|") for s in spaces)
        )
        below = (edge(space, Direction.S, "-") for space in spaces)
        lines.append("   +" + "".join(mark.center(width, " " if mark == " " else "-") + "+" for mark in below))
    return [*lines, "   ^ mounted, * relic, D shut door, / open door"]


def _figure(position: State, figure: int) -> str:
    state, rules, options = position.record, rules_of(position), options_of(position)
    if figure >= rules.first_monster:
        name = options.monsters[figure - rules.first_monster].kind
        notes = [f"{options.bestiary[name].attack}, overkill {rules.overkill[figure]}, move {rules.move[figure]}"]
    else:
        name, seat = list(options.heroes)[rules.rank[figure]], rules.side[figure]
        cards = enumerate(options.heroes[name].cards, int(rules.first_card[figure]))
        notes = [_weapon(card, options.cards[card].attack, state.exhausted[seat, weapon]) for weapon, card in cards]
        flags = {"mounted": "mounted", "carrying": "carries a relic", "returned": "has just come back"}
        notes += [note for field, note in flags.items() if state[field][figure]]
    where = "off the board"
    if state.position[figure] != NOBODY:
        life = f"life {rules.life[figure] - state.wounds[figure]}/{rules.life[figure]}"
        where = f"on {space_name(position, state.position[figure])}, {life}, defense {defense(position, figure)}"
    return f"  {_tag(position, figure):3} {name}: " + "; ".join([where, *notes])


def _weapon(name: str, attack: str | None, is_exhausted: bool) -> str:
    return f"{name} ({attack}{', exhausted' * bool(is_exhausted)})" if attack else name


def _guild(position: State, seat: int) -> list[str]:
    state, rules, options = position.record, rules_of(position), options_of(position)
    rivals = (rival for rival in range(position.game.num_players) if rival != seat)
    quests = [f"player {rival}'s heroes {state.kills[seat, rival]}/{rules.rival_kills}" for rival in rivals]
    quests += [f"hunt {state.hunted[seat]}/{rules.hunt}"] * bool(rules.hunt)
    quests += [f"relic {state.delivered[seat]}/1"] * bool(rules.relics)
    home, coins = " ".join(options.starts[seat]), counted(state.coins[seat], "coin")
    lines = [f"Player {seat} (home {home}): {coins}; quests, {rules.quests_to_win} to win: {', '.join(quests)}"]
    lines += [_figure(position, hero) for hero in range(seat * rules.heroes, (seat + 1) * rules.heroes)]
    if state.steed[seat] != NOBODY:
        name, mount = list(options.mounts.items())[state.steed[seat]]
        steed = _weapon(name, mount.attack, state.exhausted[seat, rules.mount_weapon])
        upgrade = "" if state.upgrade[seat] == NOBODY else f" with {list(options.upgrades)[state.upgrade[seat]]}"
        lines.append(f"      mount: {steed}{upgrade}, life {mount.life - state.mount_wounds[seat]}/{mount.life}")
    return lines


def _landmarks(position: State) -> list[str]:
    options, relics = options_of(position), position.record.relics[: rules_of(position).relics]
    landmarks = {
        "Relics": [space_name(position, space) for space in relics if space != NOBODY],
        "Portals": [f"{one} with {other}" for one, other in options.portals],
        "Spawn spaces": list(options.spawns),
    }
    return [f"{title}: {', '.join(spaces)}" for title, spaces in landmarks.items() if spaces]
