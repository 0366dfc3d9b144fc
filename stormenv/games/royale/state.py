"""The state, and the small questions that every rule asks of it."""

from enum import auto
from typing import TypeAlias

import numpy as np

from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    ASSETS,
    DIE_SIDES,
    LOCATIONS,
    LOOT_CARDS,
    MOST_COPIES,
    MOST_PLAYERS,
    MOST_SPENT,
    SPACES,
    STORM_CARDS,
    Face,
    Loot,
)
from stormenv.kit import CHANCE, Field, Names, Record, StateFields, kernel, last_seat, seats

RoyaleState: TypeAlias = Record


class Phase(Names):
    # Decisions
    DROP = auto()
    JAIL = auto()
    MAIN = auto()
    CLAIM = auto()
    STORM = auto()
    OFFER = auto()
    ANSWER = auto()
    # Chance
    FIRST = auto()
    JAIL_ROLL = auto()
    ROLL = auto()
    FACE = auto()
    LOOT_DRAW = auto()
    STORM_DRAW = auto()
    SURGE = auto()
    # Nothing is pending: for a moment inside a move, and for good at the end
    IDLE = auto()
    # A decision that only `act_before_dice` has. It comes last, so that the others' numbers are the same without it
    BEFORE_DICE = auto()


class Jail(Names):
    FREE = auto()
    JAILED = auto()
    FAILED_ONCE = auto()


STATE = StateFields(
    "royale-v0",
    phase=Field(names=Phase),
    turn=Field(last_seat),  # whose turn it is
    actor=Field(last_seat),  # who decides, draws or rolls now
    turns=Field(lambda rules: rules.max_turns),  # how many have ended
    # The players. One who is out has 0 HP; its hand lies at its position until a mover takes it.
    hp=Field(lambda rules: rules.max_hp, shape=(MOST_PLAYERS,), used=seats),
    position=Field(SPACES - 1, shape=(MOST_PLAYERS,), used=seats, optional=True),
    jail=Field(names=Jail, shape=(MOST_PLAYERS,), used=seats),
    hand=Field(MOST_COPIES, shape=(MOST_PLAYERS, LOOT_CARDS), used=seats),
    face_down=Field(  # those cards of each hand that only its holder has seen
        MOST_COPIES,
        shape=(MOST_PLAYERS, LOOT_CARDS),
        used=seats,
        counts=Loot,
        dtype=np.int8,
        when=lambda rules: rules.secret_loot,
    ),
    # The board
    owner=Field(last_seat, shape=(LOCATIONS,), optional=True),
    walls=Field(shape=(SPACES,), members=True, dtype=np.int8),
    stormed=Field(shape=(SPACES,), members=True, dtype=np.int8),
    # The decks: counts of the cards never yet drawn, and what lies under them
    loot_deck=Field(MOST_COPIES, shape=(LOOT_CARDS,)),
    spent=Field(names=Loot, shape=(MOST_SPENT,), optional=True),
    storm_deck=Field(MOST_COPIES, shape=(STORM_CARDS,), dtype=np.int8),
    surge_under=Field(),
    # This turn
    roll=Field(DIE_SIDES),  # 0 before the dice and after `move`
    face=Field(names=Face, optional=True),  # until it is used
    moved=Field(),
    trail_start=Field(SPACES - 1),  # what `move` covered, while a wall may still go there
    trail_length=Field(DIE_SIDES + 1),
    passed_go=Field(),
    turn_is_ending=Field(),
    offers_made=Field(lambda rules: rules.trade_offers),
    # What is under way
    storm_card=Field(STORM_CARDS - 1, optional=True),
    surge_drawer=Field(last_seat, optional=True),
    partner=Field(last_seat, optional=True),
    given=Field(MOST_COPIES, shape=(ASSETS,), dtype=np.int8),
    asked=Field(MOST_COPIES, shape=(ASSETS,), dtype=np.int8),
)


@kernel
def ask(state: RoyaleState, seat: int, phase: int) -> None:
    """Wait for the seat's decision."""
    state.phase = phase
    state.to_move = state.actor = seat


@kernel
def leave_to_chance(state: RoyaleState, seat: int, phase: int) -> None:
    """Wait for the seat's roll or draw."""
    state.phase = phase
    state.actor = seat
    state.to_move = CHANCE


@kernel
def seat_after(rules: RoyaleRules, seat: int, steps: int) -> int:
    after = seat + steps
    return after if after < rules.num_players else after - rules.num_players


@kernel
def is_free_to_act(state: RoyaleState) -> bool:
    """Whether the player whose turn it is could now use a card or open an offer."""
    return state.phase == Phase.MAIN or state.phase == Phase.JAIL or state.phase == Phase.BEFORE_DICE


@kernel
def face_up(state: RoyaleState, seat: int, card: int) -> int:
    return state.hand[seat, card] - state.face_down[seat, card]


@kernel
def in_game(state: RoyaleState, seat: int) -> bool:
    return state.hp[seat] > 0
