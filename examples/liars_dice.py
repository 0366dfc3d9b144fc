"""Liar's dice for two players with one die each, as a game with secrets from outside the package.

Each player rolls a die that only it sees. They then bid in turn on how many of both dice show some face, each bid
higher than the last, until one calls the other a liar. A 6 is wild. The bidder wins if the bid is true, and otherwise
the caller. The rules and the action ids are those of OpenSpiel's `liars_dice` with its defaults.
"""

from typing import Annotated

import numpy as np

import stormenv
from stormenv import kit
from stormenv.kit import Record, State, kernel

PLAYERS = 2
SIDES = 6
WILD = 6
BIDS = PLAYERS * SIDES
HIDDEN = "die:hidden"


class LiarsDiceOptions(kit.Options):
    num_players: Annotated[int, kit.between(PLAYERS, PLAYERS)] = PLAYERS


STATE = kit.StateFields(
    "liars_dice-v0",
    die=kit.Field(SIDES, shape=(PLAYERS,)),  # 0 until it is rolled
    bids=kit.Field(shape=(BIDS,), members=True, dtype=np.int8),  # they only rise, so this is their order too
)


def check(state: Record, rules: Record) -> None:
    bids = int(state.bids.sum())
    if state.die.all():
        kit.require(
            state.to_move in ((bids % PLAYERS, kit.TERMINAL) if bids else (0,)), "to_move does not fit the bids"
        )
    else:
        kit.require(state.to_move == kit.CHANCE and not bids and not state.die[1], "the dice come first, in seat order")


class Act(kit.Blocks):
    BID = "bid:{count}:{pips}", "At least that many of the dice show that face, or a 6."
    LIAR = "liar", "Challenge the last bid."


class Outcome(kit.Blocks):
    DIE = "die:{pips}", "A player's roll."


class Feature(kit.Blocks):
    DIE = "die:{pips}", "The observer's die."
    ROLLED = "rolled:{seat}", "The player has rolled."
    TO_MOVE = "to_move:{seat}", "The player bids or challenges now."
    BID = "bid:{seat}:{count}:{pips}", "The player has made this bid."
    SHOWN = "shown:{pips}", "The other player's die, once the game is over."


AXES = {
    "seat": kit.Axis.relative_seats(PLAYERS),
    "count": kit.Axis.of(range(1, PLAYERS + 1)),
    "pips": kit.Axis.of(range(1, SIDES + 1)),
}


@kernel
def start(state: Record, rules: Record) -> None:
    state.to_move = kit.CHANCE


@kernel
def roller(state: Record) -> int:
    return 1 if state.die[0] else 0


@kernel
def last_bid(state: Record) -> tuple[int, int]:
    """The highest bid and the seat that made it. Before any, the bid is -1."""
    highest, bidder = -1, 1
    for bid in range(BIDS):
        if state.bids[bid]:
            highest, bidder = bid, 1 - bidder
    return highest, bidder


@kernel
def legal_actions(state: Record, rules: Record, moves: Record) -> None:
    highest, _ = last_bid(state)
    for bid in range(highest + 1, BIDS):
        kit.allow(moves, Act.BID, bid)
    if highest >= 0:
        kit.allow(moves, Act.LIAR)


@kernel
def chance_outcomes(state: Record, rules: Record, moves: Record) -> None:
    kit.draw_on(moves, 0, roller(state))
    kit.weigh_evenly(moves, Outcome.DIE, SIDES)


@kernel
def apply_action(state: Record, rules: Record, block: int, index: int) -> None:
    if block == Act.BID:
        state.bids[index] = 1
        state.to_move = 1 - state.to_move
    else:
        state.to_move = kit.TERMINAL


@kernel
def apply_outcome(state: Record, rules: Record, block: int, index: int) -> None:
    state.die[roller(state)] = index + 1
    if state.die[1]:
        state.to_move = 0


@kernel
def final_return(state: Record, rules: Record, seat: int) -> float:
    bid, bidder = last_bid(state)
    count, pips, found = bid // SIDES + 1, bid % SIDES + 1, 0
    for die in state.die:
        found += die == pips or die == WILD
    return kit.share_of_win(PLAYERS, 1, (found >= count) == (seat == bidder))


@kernel
def observe(state: Record, rules: Record, seat: int, view: kit.View) -> None:
    if state.die[seat]:
        kit.show(view, Feature.DIE, 1, state.die[seat] - 1)
    if state.to_move == kit.TERMINAL:
        kit.show(view, Feature.SHOWN, 1, state.die[1 - seat] - 1)
    for steps in range(PLAYERS):
        kit.show(view, Feature.ROLLED, state.die[(seat + steps) % PLAYERS] > 0, steps)
        kit.show(view, Feature.TO_MOVE, state.to_move == (seat + steps) % PLAYERS, steps)
    bidder = 0
    for bid in range(BIDS):
        if state.bids[bid]:
            kit.show(view, Feature.BID, 1, int(bidder != seat), bid)
            bidder = 1 - bidder


@kernel
def resample(state: Record, rules: Record, seat: int, key: int) -> None:
    if state.die[1 - seat] and state.to_move != kit.TERMINAL:
        state.die[1 - seat] = 1 + kit.random_below(SIDES, key)


def disguise(state: State, move: str, seat: int) -> str:
    return HIDDEN if state.to_move == kit.CHANCE and roller(state.record) != seat else move


def describe(state: State, seat: int | None) -> str:
    lines = []
    for player, die in enumerate(state.record.die):
        is_shown = seat in (None, player) or state.to_move == kit.TERMINAL
        lines.append(f"Player {player}'s die: {'not rolled' if not die else die if is_shown else 'hidden'}")
    bids = [state.game.action_names[bid] for bid in np.flatnonzero(state.record.bids)]
    return "\n".join([*lines, f"Bids, from player 0 on: {', '.join(bids) or 'none'}"])


stormenv.register_game(
    kit.Definition(
        name="liars_dice",
        options=LiarsDiceOptions,
        rules=kit.rules_record("liars_dice-v0"),
        write_rules=lambda options, rules: None,
        state=STATE,
        check=check,
        actions=Act,
        outcomes=Outcome,
        features=Feature,
        axes=lambda options: AXES,
        start=start,
        legal_actions=legal_actions,
        chance_outcomes=chance_outcomes,
        apply_action=apply_action,
        apply_outcome=apply_outcome,
        final_return=final_return,
        observe=observe,
        secrets=kit.Secrets(resample=resample, disguise=disguise),
        describe=describe,
    )
)
