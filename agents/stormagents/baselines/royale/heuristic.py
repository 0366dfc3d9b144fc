"""`heuristic`: the action that leaves the best estimated chance of winning."""

import numpy as np

from stormagents.baselines.royale import bargaining
from stormagents.baselines.royale.judgement import prize, win_chance
from stormagents.baselines.royale.planning import chance_after
from stormagents.baselines.royale.taste import TASTE
from stormagents.baselines.scripted import Script
from stormenv.core.jit import kernel
from stormenv.core.records import NOBODY, Record
from stormenv.core.scratch import local_copy, local_floats
from stormenv.games.royale.actions import LONGEST_BOUNCE, Act
from stormenv.games.royale.board import DIE_SIDES, GO_TO_JAIL, SPACES, ahead, distance
from stormenv.games.royale.movement import landing_hp
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.state import Phase, RoyaleState
from stormenv.games.royale.storm import take_space

MOVE_FIRST = 1 + 1e-9
"""Between equal plans it moves first, since a chest may give it a better weapon."""


def _visit_chances() -> np.ndarray:
    """The chance that a player ever stops on the space so many steps ahead, within a lap and without walls."""
    chances = [1.0]
    for _ in range(1, SPACES):
        chances.append(sum(chances[-DIE_SIDES:]) / DIE_SIDES)
    return np.array([0.0, *chances[1:]])


VISITS = _visit_chances()


@kernel
def rate(taste: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    if state.phase == Phase.MAIN or state.phase == Phase.JAIL:
        rate_turn(taste, state, rules, moves)
    elif state.phase == Phase.OFFER:
        bargaining.rate_offer_steps(taste, state, rules, moves)
    elif state.phase == Phase.ANSWER:
        prefer(moves, Act.ACCEPT if bargaining.is_worth_accepting(taste, state, rules) else Act.REJECT)
    elif state.phase == Phase.CLAIM:
        prefer(moves, Act.CLAIM)
    elif state.phase == Phase.STORM:
        for position in range(moves.count):
            after = local_copy(state)
            take_space(after, moves.index[position])
            moves.weight[position] = win_chance(taste, after, rules, state.actor, 0.0)
    else:
        rate_drops(taste, state, rules, moves)


@kernel
def prefer(moves: Record, action: int) -> None:
    for position in range(moves.count):
        moves.weight[position] = moves.block[position] == action


@kernel
def rate_turn(taste: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    """A good offer comes first, while the dice can still make use of what it brings."""
    offer = bargaining.best_partner(taste, state, rules, moves)
    for position in range(moves.count):
        action, index = moves.block[position], moves.index[position]
        if offer != NOBODY:
            moves.weight[position] = position == offer
        elif action == Act.OFFER or (action == Act.BOUNCER and index >= LONGEST_BOUNCE and state.roll):
            moves.weight[position] = -1  # a rival can as well be bounced after the move
        else:
            chance = chance_after(taste, state, rules, action, index)
            moves.weight[position] = chance * MOVE_FIRST if action == Act.MOVE else chance


@kernel
def rate_drops(taste: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    """Drop where the road ahead is richest, allowing for what those who have dropped will reach first."""
    worth = local_floats(SPACES)
    for space in range(SPACES):
        worth[space] = prize(taste, state, rules, space) + taste.drop_hp * landing_hp(state, rules, state.actor, space)
        if space % 2 == 0:
            worth[space] *= taste.drop_chest
    for position in range(moves.count):
        here = moves.index[position]
        rating, weight = 0.0, 1.0
        for steps in range(1, SPACES):
            space = ahead(here, steps)
            free = 1.0
            for other in range(rules.num_players):
                if state.position[other] != NOBODY and space % 2:
                    their_steps = distance(state.position[other], space)
                    if their_steps <= steps + DIE_SIDES // 2:
                        free *= 1 - taste.drop_crowding * VISITS[their_steps]
            rating += weight * VISITS[steps] * worth[space] * free
            weight *= taste.drop_patience * (1 - taste.drop_jail * VISITS[steps] if space == GO_TO_JAIL else 1)
        moves.weight[position] = rating


HEURISTIC = Script("heuristic-v0", "royale-v0", rate, **TASTE)
