"""How the heuristic plays a round.

A plan is a first attempt by someone, and then the best use of driving and data by those who are left. Every player
finds the same best plan, so it makes the first attempt if that is its own, and otherwise passes.
"""

from stormagents.baselines.chasers.prospects import PROSPECTS, look_ahead
from stormenv import TERMINAL
from stormenv.games.chasers.actions import Act
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules import attempts
from stormenv.games.chasers.rules.pieces import DIE_SIDES, FURTHEST, GEARS, Skill
from stormenv.games.chasers.state import SKILL_OF, Attempt, ChasersState, Status
from stormenv.kit import NOBODY, Record, kernel, local_copy, local_record

_SURE_PASS = 1
_IMPATIENCE = 1e-9
"""Of two equal plans a player follows the one that it starts itself."""


@kernel
def rate_attempts(weights: Record, state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    prospects = local_record(PROSPECTS)
    look_ahead(weights, state, rules, prospects)
    waiting, passing = _ending_at(prospects, state.proximity, state.points), 0
    for position in range(moves.count):
        if moves.block[position] == Act.PASS:
            passing = position
            continue
        attempt = attempts.attempt_of(moves.block[position], moves.index[position])
        moves.weight[position] = _plan_value(weights, state, rules, prospects, state.actor, attempt) + _IMPATIENCE
        for seat in range(rules.num_players):
            if seat != state.actor and state.status[seat] == Status.READY:
                waiting = max(waiting, _plan_value(weights, state, rules, prospects, seat, attempt))
    moves.weight[passing] = waiting


@kernel
def shuffle_gain(weights: Record, state: ChasersState, rules: ChasersRules) -> float:
    """How much better the game looks with the tracked time check back in the deck."""
    prospects, shuffled = local_record(PROSPECTS), local_copy(state)
    look_ahead(weights, state, rules, prospects)
    kept = _rest_of_round(state, rules, prospects)
    shuffled.top = NOBODY
    look_ahead(weights, shuffled, rules, prospects)
    return _rest_of_round(shuffled, rules, prospects) - kept


@kernel
def _plan_value(
    weights: Record, state: ChasersState, rules: ChasersRules, prospects: Record, seat: int, attempt: int
) -> float:
    """The expected score if this seat makes this attempt now."""
    chance = _chance(state, seat, SKILL_OF[attempt], state.proximity)
    after = local_copy(state)
    after.actor = seat
    attempts.begin_attempt(after, attempt)
    failed = _rest_of_round(after, rules, prospects)
    if attempt == Attempt.TRACK:
        at_stake = (1 - prospects.survival[attempts.closer(state.proximity)]) * failed
        return failed + chance * (weights.peek + weights.warning * at_stake + chance * prospects.delay)
    attempts.roll_check(after, _SURE_PASS)
    passed = float(after.points) if after.to_move == TERMINAL else _rest_of_round(after, rules, prospects)
    for gear in range(GEARS):
        passed += prospects.repair[gear] * (state.damaged[gear] - after.damaged[gear])
    return failed + chance * (passed - failed)


@kernel
def _rest_of_round(state: ChasersState, rules: ChasersRules, prospects: Record) -> float:
    """The expected score with the best choice of a driver and a gatherer, either of whom may be NOBODY."""
    best = _ending_at(prospects, state.proximity, state.points)
    for one in range(rules.num_players + 1):
        driver = one if one < rules.num_players else NOBODY
        for other in range(rules.num_players + 1):
            gatherer = other if other < rules.num_players else NOBODY
            if one != other and _is_free(state, driver, Skill.DRIVING) and _is_free(state, gatherer, Skill.DATA):
                best = max(best, _driving_and_gathering(state, prospects, driver, gatherer))
    return best


@kernel
def _driving_and_gathering(state: ChasersState, prospects: Record, driver: int, gatherer: int) -> float:
    """The better of the two orders."""
    here, points = int(state.proximity), int(state.points)
    chance = _chance(state, gatherer, Skill.DATA, here)
    gathered = _driving(state, prospects, driver, NOBODY, points + here)
    data_first = chance * gathered + (1 - chance) * _driving(state, prospects, driver, NOBODY, points)
    return max(data_first, _driving(state, prospects, driver, gatherer, points))


@kernel
def _driving(state: ChasersState, prospects: Record, driver: int, gatherer: int, points: int) -> float:
    """The best of staying, driving closer and driving away, with the gatherer's attempt after it."""
    here = int(state.proximity)
    staying = _gathering(state, prospects, gatherer, here, points)
    further = here - attempts.DRIVE
    away = _gathering(state, prospects, gatherer, further, points) if further >= FURTHEST else float(points)
    closer = _gathering(state, prospects, gatherer, attempts.closer(here), points)
    return staying + _chance(state, driver, Skill.DRIVING, here) * max(away - staying, closer - staying, 0.0)


@kernel
def _gathering(state: ChasersState, prospects: Record, gatherer: int, proximity: int, points: int) -> float:
    return _ending_at(prospects, proximity, points + proximity * _chance(state, gatherer, Skill.DATA, proximity))


@kernel
def _ending_at(prospects: Record, proximity: int, points: float) -> float:
    return prospects.survival[proximity] * points + prospects.to_come[proximity]


@kernel
def _is_free(state: ChasersState, seat: int, skill: int) -> bool:
    """Whether the seat, once an attempt has been made, can still use the skill this round."""
    return seat == NOBODY or (state.status[seat] == Status.READY and attempts.can_attempt(state, skill))


@kernel
def _chance(state: ChasersState, seat: int, skill: int, proximity: int) -> float:
    if seat == NOBODY:
        return 0.0
    return attempts.highest_pass(state.sheets[seat, skill], state.debuffs[skill], proximity) * (1 / DIE_SIDES)
