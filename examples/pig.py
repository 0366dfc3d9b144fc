"""Pig, the folk dice game, as a game from outside the package.

On your turn, roll as often as you dare, adding each roll to the pot. Hold to bank the pot; a 1 loses it and ends the
turn. The first to reach the goal wins, or the highest score after `max_turns` turns.
"""

from typing import Annotated

import numpy as np

import stormagents
import stormenv
from stormenv import kit
from stormenv.kit import Record, kernel

MOST_PLAYERS = 4
SIDES = 6


class PigOptions(kit.Options):
    num_players: Annotated[int, kit.between(2, MOST_PLAYERS)] = 2
    goal: Annotated[int, kit.between(1, 1000)] = 50
    max_turns: Annotated[int, kit.between(1, 1000)] = 100


RULES = kit.rules_record("pig-v0", goal=np.int16, max_turns=np.int16)


def write_rules(options: PigOptions, rules: Record) -> None:
    rules.goal = options.goal
    rules.max_turns = options.max_turns


STATE = kit.StateFields(
    "pig-v0",
    turn=kit.Field(kit.last_seat),
    turns=kit.Field(lambda rules: rules.max_turns),
    pot=kit.Field(lambda rules: rules.goal - 1),
    score=kit.Field(lambda rules: rules.goal, shape=(MOST_PLAYERS,), used=kit.seats),
)


def check(state: Record, rules: Record) -> None:
    kit.require(state.to_move in (state.turn, kit.CHANCE, kit.TERMINAL), "only the player whose turn it is can move")
    kit.require((state.to_move == kit.TERMINAL) == is_over(state, rules), "to_move does not fit the scores and turns")
    kit.require(state.pot == 0 or state.score[state.turn] + state.pot < rules.goal, "the pot has reached the goal")


class Act(kit.Blocks):
    ROLL = "roll", "Roll the die."
    HOLD = "hold", "Bank the pot and end the turn."


class Outcome(kit.Blocks):
    DIE = "die:{pips}", "The roll."


class Feature(kit.Blocks):
    SCORE = "score:{seat}", "Each player's score, as a share of the goal."
    SEATED = "seated:{seat}", "There is a player there."
    TURN = "turn:{seat}", "Whose turn it is."
    POT = "pot", "The pot, as a share of the goal."
    ROLLING = "rolling", "The die is in the air."
    CLOCK = "clock", "The turns played, as a share of `max_turns`."


AXES = {"seat": kit.Axis.relative_seats(MOST_PLAYERS), "pips": kit.Axis.of(range(1, SIDES + 1))}


@kernel
def start(state: Record, rules: Record) -> None:
    state.to_move = state.turn = 0


@kernel
def legal_actions(state: Record, rules: Record, moves: Record) -> None:
    kit.allow(moves, Act.ROLL)
    if state.pot > 0:
        kit.allow(moves, Act.HOLD)


@kernel
def chance_outcomes(state: Record, rules: Record, moves: Record) -> None:
    kit.draw_on(moves, 0, state.turn)  # each player has a stream of dice, so compared agents meet the same rolls
    kit.weigh_evenly(moves, Outcome.DIE, SIDES)


@kernel
def apply_action(state: Record, rules: Record, block: int, index: int) -> None:
    if block == Act.ROLL:
        state.to_move = kit.CHANCE
    else:
        end_turn(state, rules, state.pot)


@kernel
def apply_outcome(state: Record, rules: Record, block: int, index: int) -> None:
    pips, needed = index + 1, rules.goal - state.score[state.turn]
    if pips == 1:
        end_turn(state, rules, 0)
    elif state.pot + pips >= needed:
        end_turn(state, rules, needed)
    else:
        state.pot += pips
        state.to_move = state.turn


@kernel
def end_turn(state: Record, rules: Record, banked: int) -> None:
    state.score[state.turn] += banked
    kit.report(state, "banks" if banked else "loses", seat=state.turn, points=banked or state.pot)
    state.pot = 0
    state.turns += 1
    state.turn = (state.turn + 1) % rules.num_players
    state.to_move = kit.TERMINAL if is_over(state, rules) else state.turn


@kernel
def best_score(state: Record, rules: Record) -> int:
    best = 0
    for seat in range(rules.num_players):
        best = max(best, state.score[seat])
    return best


@kernel
def is_over(state: Record, rules: Record) -> bool:
    return best_score(state, rules) == rules.goal or state.turns == rules.max_turns


@kernel
def final_return(state: Record, rules: Record, seat: int) -> float:
    best, winners = best_score(state, rules), 0
    for other in range(rules.num_players):
        winners += state.score[other] == best
    return kit.share_of_win(rules.num_players, winners, state.score[seat] == best)


@kernel
def observe(state: Record, rules: Record, seat: int, view: kit.View) -> None:
    for steps in range(rules.num_players):
        other = (seat + steps) % rules.num_players
        kit.show(view, Feature.SCORE, state.score[other] / rules.goal, steps)
        kit.show(view, Feature.SEATED, 1, steps)
        kit.show(view, Feature.TURN, other == state.turn, steps)
    kit.show(view, Feature.POT, state.pot / rules.goal)
    kit.show(view, Feature.ROLLING, state.to_move == kit.CHANCE)
    kit.show(view, Feature.CLOCK, state.turns / rules.max_turns)


def explain(position: kit.State, kind: str, facts: dict[str, int]) -> str:
    seat, points = facts["seat"], facts["points"]
    return f"Player {seat} {kind} {points}, and has {position.record.score[seat]}."


stormenv.register_game(
    kit.Definition(
        name="pig",
        options=PigOptions,
        rules=RULES,
        write_rules=write_rules,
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
        explain=explain,
    )
)


@kernel
def rate_by_pot(weights: Record, state: Record, rules: Record, moves: Record) -> None:
    """Hold once the pot is large enough."""
    wanted = Act.HOLD if state.pot >= weights.hold_at else Act.ROLL
    for position in range(moves.count):
        moves.weight[position] = moves.block[position] == wanted


stormagents.register_script("pig", "heuristic", rate_by_pot, hold_at=20)
