"""What must hold of a state that comes from a file, beyond each field's range."""

import numpy as np

from stormenv.games.riders.rules.board import CROWD, across, can_clear, is_close, survey
from stormenv.games.riders.rules.combat import must_split
from stormenv.games.riders.rules.limits import MOVEMENT, SPACE_SIZE
from stormenv.games.riders.rules.movement import can_enter
from stormenv.games.riders.rules.quests import has_enough_quests
from stormenv.games.riders.rules.turn import is_last_turn
from stormenv.games.riders.state import Phase, RidersRules, RidersState, on_map
from stormenv.kit import CHANCE, NOBODY, TERMINAL, Record, new_record, require, seats

_SET_UP = (Phase.FIRST, Phase.STEED, Phase.UPGRADE, Phase.RIDER)
_ROLLS = (Phase.ATTACK_ROLL, Phase.DEFENSE_ROLL)
_ATTACK = (*_ROLLS, Phase.SPLIT)
_PLACING = (Phase.PLACE_RIDER, Phase.PLACE)


def check(state: RidersState, rules: RidersRules) -> None:
    """Each part relies on those before it, and calls a kernel only on what they have made safe."""
    phase, rules = Phase(state.phase), on_map(state, rules)
    _check_map(state, rules, phase)
    _check_set_up(state, rules, phase)
    _check_figures(state, rules)
    _check_guilds(state, rules)
    _check_turn(state, rules, phase)
    _check_attack(state, rules, phase)
    _check_reactions(state, rules, phase)
    _check_room(state, rules, phase)
    decider = rules.side[state.target] if phase == Phase.SPLIT else state.turn
    mover = decider if phase < Phase.FIRST else TERMINAL if phase == Phase.IDLE else CHANCE
    require(state.to_move == mover, "to_move does not fit the phase and the turn")
    if phase == Phase.IDLE:
        require(has_enough_quests(state, rules, state.turn) or is_last_turn(state, rules), "the game is not over")


def _check_map(state: RidersState, rules: RidersRules, phase: Phase) -> None:
    """The fields have room for any map, and this one may use less."""
    for name, count, room in (
        ("position", rules.figures, rules.most_figures),
        ("relics", rules.relics, rules.most_relics),
    ):
        spaces = state[name][:room]
        require((spaces[count:] == NOBODY).all(), f"{name} lists more than the map has")
        require((spaces[spaces != NOBODY] < rules.spaces).all(), f"{name} lists a space that the map lacks")
    named = [state[name] for name in ("attacker", "target", "guard", "avenger", "spawning")]
    is_known = all(figure == NOBODY or figure < rules.figures for figure in named)
    require(is_known and not state.wounds[rules.figures :].any(), "it names a monster that the map lacks")
    require(not state.open_doors[rules.doors :].any(), "open_doors lists a door that the map lacks")
    if state.digits:
        lowest = max(state.map - state.map % 10 ** int(state.digits), rules.first_map)
        is_due = phase == Phase.FIRST and state.digits <= rules.map_digits
        require(is_due and state.map == lowest, "digits does not fit the phase and the map")


def _by_guild(values: np.ndarray, rules: RidersRules) -> np.ndarray:
    return values[: rules.first_monster].reshape(seats(rules), -1)


def _check_set_up(state: RidersState, rules: RidersRules, phase: Phase) -> None:
    order = (np.arange(seats(rules)) - state.first) % seats(rules)
    choices = 3 * (order[state.turn] if phase in _SET_UP else seats(rules)) - 3 * order
    choices += {Phase.UPGRADE: 1, Phase.RIDER: 2}.get(phase, 0)
    for name, made in (("steed", choices >= 1), ("upgrade", choices >= 2)):
        require(((state[name][: seats(rules)] != NOBODY) == made).all(), f"{name} does not fit the phase")
    if phase in _SET_UP:
        require(phase != Phase.FIRST or state.first == state.turn == 0, "nobody is first yet")
        require((_by_guild(state.position, rules)[choices < 3] == NOBODY).all(), "a hero is placed before its set-up")
        guilds = ("rounds", "mount_wounds", "exhausted", "kills", "hunted", "delivered", "coins", "carrying")
        require(not any(state[name].any() for name in guilds), "play has begun before the set-up is over")
        load = np.bincount(state.position[: rules.figures], minlength=NOBODY + 1)
        for seat in np.flatnonzero(choices < 3):
            on_foot = np.bincount(rules.home[seat, 1 + np.arange(rules.heroes - 1) // SPACE_SIZE], minlength=len(load))
            is_free = load[rules.home[seat, 0]] == 0 and (load + on_foot)[on_foot > 0].max(initial=0) <= SPACE_SIZE
            riders = state.position[state.mounted != 0]
            require(is_free and not on_foot[riders].any(), "a starting area is taken")


def _check_figures(state: RidersState, rules: RidersRules) -> None:
    figures = np.arange(rules.figures)
    away, left = state.position[figures] == NOBODY, rules.life[figures] - state.wounds[figures]
    for name in ("wounds", "mounted", "carrying", "returned"):
        require(not state[name][figures][away].any(), f"a figure that is off the board is listed in {name}")
    may_be_dead = (figures >= rules.first_monster) & np.isin(figures, (state.avenger, state.attacker))
    may_be_dead &= figures != state.target
    require((left >= 1 - may_be_dead).all(), "a dead figure is on the board")
    lying = state.relics[: rules.relics]
    require((np.diff(lying) >= 0).all(), "relics must be in reading order, with any null last")
    in_game = (lying != NOBODY).sum() + state.carrying.sum() + state.delivered.sum()
    require(in_game <= rules.relics, "there are more relics than the scenario has")


def _check_guilds(state: RidersState, rules: RidersRules) -> None:
    riders, carriers = (_by_guild(flags, rules).sum(axis=1) for flags in (state.mounted, state.carrying))
    require((carriers + state.delivered[: seats(rules)] <= 1).all(), "a guild has more than one relic")
    require(not state.exhausted[:, rules.mount_weapon + 1 :].any(), "exhausted lists a card that does not exist")
    require(not (state.kills[:, seats(rules) :].any() or state.kills.trace()), "kills lists a guild that is no rival")
    for seat in np.flatnonzero(state.steed[: seats(rules)] != NOBODY):
        left = rules.mount_life[state.steed[seat]] - state.mount_wounds[seat]
        require(left >= 0, "a mount has more wounds than life")
        require(riders[seat] <= min(left, 1), "a guild has more riders than living mounts")


def _check_turn(state: RidersState, rules: RidersRules, phase: Phase) -> None:
    hero = state.active
    has_hero = phase in (Phase.ACT, Phase.TARGET, Phase.SHOVE, *_ATTACK, *_PLACING)
    require((hero != NOBODY) == has_hero, "active does not fit the phase")
    if has_hero:
        require(rules.side[hero] == state.turn, "the active hero must be of the guild whose turn it is")
        require((state.position[hero] == NOBODY) == (phase in _PLACING), "the active hero's position does not fit")
    must_rest = phase in (Phase.REVIVE, *_PLACING)
    require(phase == Phase.SHOVE or state.resting == must_rest, "resting does not fit the phase")
    require((has_hero and not state.resting) or not (state.points or state.attacked), "no hero is activated")
    returned = np.flatnonzero(state.returned)
    require((rules.side[returned] == state.turn).all() and (state.resting or not len(returned)), "nobody has returned")
    if phase in (Phase.REVIVE, Phase.PLACE_RIDER):
        is_waiting = not (state.mount_wounds[state.turn] or _by_guild(state.mounted, rules)[state.turn].any())
        require(is_waiting, "the mount that comes back must be unwounded and off the board")
    require((state.spawning != NOBODY) == (phase == Phase.SPAWN), "spawning does not fit the phase")
    if phase == Phase.SPAWN:
        require(state.position[state.spawning] == NOBODY, "the spawning monster is on the board")
        require(not is_last_turn(state, rules), "there is no respawn after the last turn")


def _check_attack(state: RidersState, rules: RidersRules, phase: Phase) -> None:
    attacker, target = state.attacker, state.target
    require((attacker != NOBODY) == (target != NOBODY) == (phase in _ATTACK), "the attack does not fit the phase")
    has_weapon = phase == Phase.TARGET or (phase == Phase.ATTACK_ROLL and attacker == state.active)
    require((state.weapon != NOBODY) == has_weapon, "weapon does not fit the phase")
    require(state.dice if phase in _ROLLS else not (state.dice or state.rerolls or state.successes), "no roll fits")
    require(bool(state.hits) == (phase in (Phase.DEFENSE_ROLL, Phase.SPLIT)), "hits does not fit the phase")
    if has_weapon:
        hero, weapon = state.active, state.weapon
        if weapon == rules.mount_weapon:
            is_own = state.mounted[hero] and rules.mount_dice[state.steed[state.turn]]
        else:
            is_own = rules.first_card[hero] <= weapon < rules.end_card[hero] and rules.card_dice[weapon]
        require(is_own and state.exhausted[state.turn, weapon], "the active hero has not used that weapon")
    if has_weapon or (phase in _ATTACK and state.heading == NOBODY):
        require(state.attacked and state.points in (0, MOVEMENT), "attacked and points do not fit the attack")
    if phase in _ATTACK:
        require(NOBODY not in state.position[[attacker, target]], "the attacker or its target is off the board")
        by_hero = attacker == state.active and rules.side[target] != state.turn
        by_monster = attacker >= rules.first_monster and target == state.active
        require(by_hero or by_monster, "an attack is by the active hero on an enemy, or by a monster on that hero")
        require(phase != Phase.SPLIT or must_split(state, rules), "there is nothing to split")


def _check_reactions(state: RidersState, rules: RidersRules, phase: Phase) -> None:
    if phase not in _ATTACK:
        require(state.guard == state.avenger == state.heading == NOBODY, "a reaction waits on no attack")
        return
    space, by_hero = state.position[state.active], state.attacker == state.active
    if by_hero:
        avenger = state.target if state.target >= rules.first_monster else NOBODY
        require(state.avenger == avenger and state.heading == NOBODY, "avenger or heading does not fit the attack")
    elif state.avenger != NOBODY:
        is_apart = state.avenger != state.attacker and not is_close(state, rules, space, state.position[state.avenger])
        require(state.position[state.avenger] != NOBODY and is_apart, "the avenger is off the board, or a guard")
    if state.guard != NOBODY:
        require(is_close(state, rules, space, state.position[state.guard]), "the guard is not Close")
    if state.heading != NOBODY:
        require(state.points and state.avenger == NOBODY, "the hero cannot be taking a step")
        ahead = across(state, rules, space, state.heading)
        require(can_enter(state, rules, _crowd(state, rules), ahead), "the step that waits is not legal")


def _check_room(state: RidersState, rules: RidersRules, phase: Phase) -> None:
    figures = np.flatnonzero(state.position[: rules.figures] != NOBODY)
    others = figures[figures != state.active]
    load = np.bincount(state.position[others], 1 + state.mounted[others], minlength=rules.spaces)
    require(load.max() <= SPACE_SIZE, "a space is overfull")
    if state.active not in figures:
        return
    space, is_rider = state.position[state.active], state.mounted[state.active]
    if phase == Phase.SHOVE:
        is_due = is_rider and load[space] > 0
        require(is_due and can_clear(state, rules, _crowd(state, rules), space), "there is no shove to be made")
    elif load[space] + 1 + is_rider > SPACE_SIZE:
        is_moving = phase == Phase.ACT or state.heading != NOBODY
        require(is_moving and state.points and not is_rider, "the active hero's space is overfull")


def _crowd(state: RidersState, rules: RidersRules) -> Record:
    crowd = new_record(CROWD)
    survey(state, rules, state.active, crowd)
    return crowd
