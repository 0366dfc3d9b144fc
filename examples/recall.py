"""Recall, a team game that needs memory.

Each player is shown one of four cards at their first decision, and never again. Every decision names a card, and only
the last one counts. The team scores the share of its players who name their own: 0.25 by guessing.
"""

from typing import Annotated

import numpy as np

import stormenv
from stormenv import kit
from stormenv.kit import Record, kernel

MOST_PLAYERS = 2
CARDS = 4


class RecallOptions(kit.Options):
    num_players: Annotated[int, kit.between(1, MOST_PLAYERS)] = 2
    rounds: Annotated[int, kit.between(2, 50)] = 4


def write_rules(options: RecallOptions, rules: Record) -> None:
    rules.rounds = options.rounds


STATE = kit.StateFields(
    "recall-v0",
    turn=kit.Field(kit.last_seat),
    played=kit.Field(lambda rules: rules.rounds),
    right=kit.Field(lambda rules: rules.num_players),
    card=kit.Field(CARDS - 1, shape=(MOST_PLAYERS,), used=kit.seats),
)


def check(state: Record, rules: Record) -> None:
    kit.require((state.to_move == kit.TERMINAL) == (state.played == rules.rounds), "to_move does not fit the round")


class Act(kit.Blocks):
    NAME = "name:{card}", "Name a card."


class Outcome(kit.Blocks):
    CARD = "card:{card}", "The card that is shown."


class Feature(kit.Blocks):
    SHOWN = "shown:{card}", "Your card, in the first round."
    CLOCK = "clock", "The rounds played, as a share of `rounds`."


@kernel
def start(state: Record, rules: Record) -> None:
    state.to_move = kit.CHANCE


@kernel
def legal_actions(state: Record, rules: Record, moves: Record) -> None:
    for card in range(CARDS):
        kit.allow(moves, Act.NAME, card)


@kernel
def chance_outcomes(state: Record, rules: Record, moves: Record) -> None:
    kit.draw_on(moves, 0, state.turn)
    kit.weigh_evenly(moves, Outcome.CARD, CARDS)


@kernel
def apply_action(state: Record, rules: Record, block: int, index: int) -> None:
    if state.played == rules.rounds - 1 and index == state.card[state.turn]:
        state.right += 1
    state.turn = (state.turn + 1) % rules.num_players
    state.played += state.turn == 0
    state.to_move = kit.CHANCE if state.played == 0 else kit.TERMINAL if state.played == rules.rounds else state.turn


@kernel
def apply_outcome(state: Record, rules: Record, block: int, index: int) -> None:
    state.card[state.turn] = index
    state.to_move = state.turn


@kernel
def final_return(state: Record, rules: Record, seat: int) -> float:
    return state.right / rules.num_players


@kernel
def observe(state: Record, rules: Record, seat: int, view: kit.View) -> None:
    kit.show(view, Feature.SHOWN, state.played == 0 and state.to_move == seat, state.card[seat])
    kit.show(view, Feature.CLOCK, state.played / rules.rounds)


stormenv.register_game(
    kit.Definition(
        name="recall",
        cooperative=True,
        options=RecallOptions,
        rules=kit.rules_record("recall-v0", rounds=np.int16),
        write_rules=write_rules,
        state=STATE,
        check=check,
        actions=Act,
        outcomes=Outcome,
        features=Feature,
        axes=lambda options: {"card": kit.Axis.of("ABCD")},
        start=start,
        legal_actions=legal_actions,
        chance_outcomes=chance_outcomes,
        apply_action=apply_action,
        apply_outcome=apply_outcome,
        final_return=final_return,
        observe=observe,
    )
)
