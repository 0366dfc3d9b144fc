"""The state, and the small questions that every rule asks of it."""

from enum import auto
from functools import partial
from typing import TypeAlias

import numpy as np

from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import (
    CLOSEST,
    DIE_SIDES,
    FURTHEST,
    GEARS,
    MOST_CARDS,
    MOST_KINDS,
    MOST_PLAYERS,
    SKILLS,
    Skill,
)
from stormenv.kit import CHANCE, NOBODY, TERMINAL, Field, Names, Record, StateFields, bitset, kernel, last_seat, seats

ChasersState: TypeAlias = Record

MOST_DEBUFF = DIE_SIDES
"""Debuffs are counted no further, since by then only a 1 passes."""


class Phase(Names):
    # Set-up
    SHEET_ROLL = auto()
    ASSIGN = auto()
    # The players' part of a round
    ACT = auto()
    CHECK = auto()
    REVEAL = auto()
    SECOND_CHECK = auto()
    SHUFFLE = auto()
    # The end of a round
    FIRST_CARD = auto()
    SECOND_CARD = auto()
    VICTIM = auto()
    # The endings
    ESCAPE = auto()
    DEATH = auto()
    STORM_LOST = auto()


class Status(Names):
    READY = auto()
    PASSED = auto()
    ACTED = auto()
    KNOCKED_OUT = auto()


class Attempt(Names):
    DRIVE_CLOSER = auto()
    DRIVE_AWAY = auto()
    TRACK = auto()
    DATA = auto()
    FIX_ENGINE = auto()
    FIX_GPS = auto()
    FIX_ANTENNA = auto()


SKILL_OF = np.array([Skill.DRIVING, Skill.DRIVING, Skill.TRACKING, Skill.DATA, *[Skill.MECHANICS] * GEARS])
"""By attempt."""


def _last_kind(rules: ChasersRules) -> int:
    return rules.kinds - 1


_Small = partial(Field, dtype=np.int8)
_RULED_OUT = _Small(DIE_SIDES - 1, shape=(MOST_PLAYERS, SKILLS), used=seats, when=lambda rules: rules.secret_sheets)

STATE = StateFields(
    "chasers-v0",
    phase=_Small(names=Phase),
    actor=_Small(last_seat),  # who decides or rolls now; 0 once the players' part of the round is over
    captain=Field(last_seat, optional=True, when=lambda rules: rules.anonymous_seats),
    proximity=_Small(CLOSEST, FURTHEST),
    points=Field(lambda rules: rules.most_points),
    time_checks=_Small(lambda rules: rules.time_checks_to_end),
    damaged=_Small(shape=(GEARS,)),
    # The players. In set-up, the values that a seat has yet to assign stand in rising order, and 0 is not yet rolled.
    sheets=_Small(DIE_SIDES, shape=(MOST_PLAYERS, SKILLS), used=seats),
    assigned=_Small(SKILLS - 2),  # how many of its values the actor has assigned
    knockouts=_Small(lambda rules: rules.knockouts_to_die, shape=(MOST_PLAYERS,), used=seats),
    # With secret sheets: how many of a stat's lowest values, and of its highest, the checks so far have ruled out
    too_low=_RULED_OUT,
    too_high=_RULED_OUT,
    # The deck: copies by kind, a known top card included
    deck=_Small(MOST_CARDS, shape=(MOST_KINDS,), used=lambda rules: rules.kinds),
    top=Field(_last_kind, optional=True),
    pending=Field(_last_kind, optional=True),  # drawn and triggered, and yet to take effect
    # This round
    status=_Small(names=Status, shape=(MOST_PLAYERS,), used=seats),
    attempted=_Small(shape=(SKILLS,)),
    debuffs=_Small(MOST_DEBUFF, shape=(SKILLS,)),
    attempt=Field(names=Attempt, optional=True),  # what the check is for
)


@kernel
def ask(state: ChasersState, seat: int, phase: int) -> None:
    state.to_move = state.actor = seat
    state.phase = phase


@kernel
def leave_to_chance(state: ChasersState, phase: int) -> None:
    state.to_move = CHANCE
    state.phase = phase


@kernel
def awaits_opener(state: ChasersState) -> bool:
    return (state.phase == Phase.ACT) & (state.to_move == CHANCE)


@kernel
def finish(state: ChasersState, ending: int) -> None:
    state.to_move = TERMINAL
    state.phase = ending
    state.pending = NOBODY


@kernel
def cards_left(state: ChasersState, rules: ChasersRules) -> int:
    return bitset.total(state.deck, bitset.below(MOST_KINDS))


@kernel
def seat_from(rules: ChasersRules, seat: int, steps: int) -> int:
    """The seat that many places round the table, up to a full circle."""
    return seat + steps - (seat + steps >= rules.num_players) * rules.num_players


@kernel
def final_return(state: ChasersState, rules: ChasersRules, seat: int) -> float:
    if state.phase == Phase.DEATH:
        return 0.0
    return float(state.points + (rules.bonus if state.phase == Phase.STORM_LOST else 0))
