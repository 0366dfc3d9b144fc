"""The state, which both versions share with all their rules.

Figures are numbered by seat and hero order, and then come the monsters. Spaces are numbered in reading order. A guild's
*weapons* are its cards, in hero order, and then its mount's own attack.
"""

from enum import auto
from typing import TypeAlias

import numpy as np

from stormenv.games.riders.rules.limits import (
    MOST_DOORS,
    MOST_FIGURES,
    MOST_GUILDS,
    MOST_LIFE,
    MOST_RELICS,
    MOST_SUCCESSES,
    MOST_WEAPONS,
    MOVEMENT,
    SEED_DIGITS,
    Direction,
)
from stormenv.kit import CHANCE, NOBODY, Field, Names, Record, StateFields, kernel, last_seat, seats, sibling

RidersState: TypeAlias = Record
RidersRules: TypeAlias = Record

_MOST_COINS = 1_000_000
LARGEST_ROLL = 200


class Phase(Names):
    # Decisions
    STEED = auto()
    UPGRADE = auto()
    RIDER = auto()
    TURN = auto()
    ACT = auto()
    TARGET = auto()
    SPLIT = auto()
    SHOVE = auto()
    REVIVE = auto()
    PLACE_RIDER = auto()
    PLACE = auto()
    # Chance
    FIRST = auto()
    ATTACK_ROLL = auto()
    DEFENSE_ROLL = auto()
    SPAWN = auto()
    # Nothing is pending: for a moment inside a move, and for good at the end
    IDLE = auto()


def _figures(rules: RidersRules) -> int:
    return int(rules.most_figures)


def _heroes(rules: RidersRules) -> int:
    return int(rules.first_monster)


def _last_space(rules: RidersRules) -> int:
    return int(rules.cells) - 1


def _draws_a_map(rules: RidersRules) -> int:
    return int(rules.map_digits > 0)


_A_FIGURE = Field(lambda rules: rules.most_figures - 1, optional=True)
_A_MONSTER = Field(lambda rules: rules.most_figures - 1, low=_heroes, optional=True)
_SOME_HEROES = Field(shape=(MOST_FIGURES,), used=_heroes, members=True, dtype=np.int8)

STATE = StateFields(
    "riders-v0",
    phase=Field(names=Phase),
    first=Field(last_seat),  # who opens each round
    turn=Field(last_seat),  # whose turn it is, or who is setting up
    rounds=Field(lambda rules: rules.max_rounds - 1),  # how many came before this one
    # The figures. One that is off the board has no position and no wounds.
    position=Field(_last_space, shape=(MOST_FIGURES,), used=_figures, optional=True),
    wounds=Field(MOST_LIFE, shape=(MOST_FIGURES,), used=_figures),
    mounted=_SOME_HEROES,
    carrying=_SOME_HEROES,
    # The guilds. A dead mount has as many wounds as life.
    steed=Field(lambda rules: rules.mounts - 1, shape=(MOST_GUILDS,), used=seats, optional=True),
    upgrade=Field(lambda rules: rules.upgrades - 1, shape=(MOST_GUILDS,), used=seats, optional=True),
    mount_wounds=Field(MOST_LIFE, shape=(MOST_GUILDS,), used=seats),
    exhausted=Field(shape=(MOST_GUILDS, MOST_WEAPONS), used=seats, dtype=np.int8),
    kills=Field(lambda rules: rules.rival_kills, shape=(MOST_GUILDS, MOST_GUILDS), used=seats),  # by killer and victim
    hunted=Field(lambda rules: rules.hunt, shape=(MOST_GUILDS,), used=seats),
    delivered=Field(shape=(MOST_GUILDS,), used=seats),
    coins=Field(_MOST_COINS, shape=(MOST_GUILDS,), used=seats, dtype=np.int32),
    # The board
    open_doors=Field(shape=(MOST_DOORS,), used=lambda rules: rules.most_doors, members=True, dtype=np.int8),
    relics=Field(_last_space, shape=(MOST_RELICS,), used=lambda rules: rules.most_relics, optional=True),  # lying
    # This turn
    active=Field(lambda rules: rules.first_monster - 1, optional=True),  # in a Rest, the hero coming back or remounted
    points=Field(MOVEMENT),
    attacked=Field(),
    resting=Field(),
    returned=_SOME_HEROES,  # in this Rest
    # The attack under way
    attacker=_A_FIGURE,
    target=_A_FIGURE,
    weapon=Field(lambda rules: rules.mount_weapon, optional=True),  # until a hero's roll is over
    dice=Field(LARGEST_ROLL),  # still to roll
    rerolls=Field(LARGEST_ROLL),
    successes=Field(MOST_SUCCESSES - 1),  # of this roll so far
    hits=Field(MOST_SUCCESSES),  # the attack's successes, and at a split its wounds
    # What comes after it, in order
    guard=_A_MONSTER,
    avenger=_A_MONSTER,  # whose payback is due
    heading=Field(names=Direction, optional=True),  # the step that waits for the guards
    spawning=_A_MONSTER,
    # With `map_seeds`: the map's seed, or while some of its digits are yet to be drawn, the lowest that it can be
    map=Field(lambda rules: rules.last_map, lambda rules: rules.first_map, dtype=np.int32, when=_draws_a_map),
    digits=Field(SEED_DIGITS, dtype=np.int8, when=_draws_a_map),
)


@kernel
def on_map(state: RidersState, rules: RidersRules) -> RidersRules:
    """The rules record of the state's own map. Whatever the engine calls must look it up before it reads the board."""
    return sibling(rules, rules.map - rules.first_map, state.map - rules.first_map)


@kernel
def ask(state: RidersState, phase: int) -> None:
    """Wait for a decision of the guild whose turn it is."""
    state.phase = phase
    state.to_move = state.turn


@kernel
def leave_to_chance(state: RidersState, phase: int) -> None:
    state.phase = phase
    state.to_move = CHANCE


@kernel
def seat_after(rules: RidersRules, seat: int, steps: int) -> int:
    return seat + steps - rules.num_players * (seat + steps >= rules.num_players)


@kernel
def seats_from(rules: RidersRules, seat: int, other: int) -> int:
    return other - seat + rules.num_players * (other < seat)


@kernel
def heroes_of(rules: RidersRules, seat: int) -> range:
    return range(seat * rules.heroes, (seat + 1) * rules.heroes)


@kernel
def is_monster(rules: RidersRules, figure: int) -> bool:
    return figure >= rules.first_monster


@kernel
def on_board(state: RidersState, figure: int) -> bool:
    return state.position[figure] != NOBODY


@kernel
def size_of(state: RidersState, figure: int) -> int:
    return 1 + state.mounted[figure]


@kernel
def life_left(state: RidersState, rules: RidersRules, figure: int) -> int:
    return rules.life[figure] - state.wounds[figure]


@kernel
def mount_life_left(state: RidersState, rules: RidersRules, seat: int) -> int:
    return rules.mount_life[state.steed[seat]] - state.mount_wounds[seat]


@kernel
def rider_of(state: RidersState, rules: RidersRules, seat: int) -> int:
    for hero in heroes_of(rules, seat):
        if state.mounted[hero]:
            return hero
    return NOBODY
