"""`greedy`: the action after which the game's potential, averaged over the dice, is highest at the next decision.

`activate` and `attack` only name who or what acts, so each is rated by the best choice that follows it.
"""

from stormenv import CHANCE
from stormenv.core.engine import apply_move, list_moves
from stormenv.core.generator import mix, pick
from stormenv.core.moves import MOVES
from stormenv.games.riders.observation.goals import potential
from stormenv.games.riders.rules.limits import MOST_FIGURES, MOST_WEAPONS, MOVEMENT
from stormenv.games.riders.state import STATE, Phase, RidersRules, RidersState
from stormenv.jit import overwrite
from stormenv.kit import Record, kernel, local_copy, local_ints, local_record

SAMPLES = 16
"""Every action of a round meets the same samples of the dice."""

_STATE = STATE.dtype
_WAITING_WORDS = (MOST_FIGURES + MOST_WEAPONS + 16) * _STATE.itemsize // 4


@kernel
def rate_greedily(weights: Record, state: RidersState, rules: RidersRules, moves: Record) -> None:
    waiting, listed = local_ints(_WAITING_WORDS).view(_STATE), local_record(MOVES)
    for position in range(moves.count):
        overwrite(waiting[0], state)
        apply_move(waiting[0], rules, moves.block[position], moves.index[position])
        best, count = -1.0, 1
        while count:
            count -= 1
            node = local_copy(waiting[count])
            is_activated = state.phase == Phase.TURN and node.phase == Phase.ACT and node.points == MOVEMENT
            if is_activated or node.phase == Phase.TARGET:
                list_moves(node, rules, listed)
                for choice in range(listed.count):
                    overwrite(waiting[count], node)
                    apply_move(waiting[count], rules, listed.block[choice], listed.index[choice])
                    count += 1
                continue
            samples, total = SAMPLES if node.to_move == CHANCE else 1, 0.0
            for sample in range(samples):
                trial, key = local_copy(node), mix(state.rounds, sample)
                while trial.to_move == CHANCE:
                    list_moves(trial, rules, listed)
                    key = mix(key, 0)
                    drawn = pick(listed, key)
                    apply_move(trial, rules, listed.block[drawn], listed.index[drawn])
                total += potential(trial, rules, state.to_move)
            best = max(best, total / samples)
        moves.weight[position] = round(best, 9)
