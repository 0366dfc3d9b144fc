"""The players' part of a round: who decides, what may be attempted, and checks."""

from stormenv.games.chasers.actions import Act
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import CLOSEST, DIE_SIDES, FURTHEST, GEARS, MOST_PLAYERS, SKILLS, Effect, Skill
from stormenv.games.chasers.state import (
    SKILL_OF,
    Attempt,
    ChasersState,
    Phase,
    Status,
    ask,
    finish,
    leave_to_chance,
    seat_from,
)
from stormenv.kit import NOBODY, Record, allow, kernel, report

DRIVE = 2
LAST_CALM_PROXIMITY = 2


@kernel
def open_round(state: ChasersState, rules: ChasersRules) -> None:
    """With `anonymous_seats`, the round waits in its first phase for chance to pick its opener."""
    if rules.anonymous_seats:
        state.actor = 0
        leave_to_chance(state, Phase.ACT)
    else:
        hand_on(state, rules, 0)


@kernel
def hand_on(state: ChasersState, rules: ChasersRules, first: int) -> None:
    """Give the decision to the first ready seat from `first` round the table, or else end the round."""
    for steps in range(rules.num_players):
        seat = seat_from(rules, first, steps)
        if state.status[seat] == Status.READY:
            ask(state, seat, Phase.ACT)
            report(state, "turn", seat=seat)
            return
    report(state, "round_ends")
    for seat in range(MOST_PLAYERS):
        state.status[seat] = Status.READY
    for skill in range(SKILLS):
        state.attempted[skill] = state.debuffs[skill] = 0
    state.actor = 0
    leave_to_chance(state, Phase.FIRST_CARD)


@kernel
def can_attempt(state: ChasersState, skill: int) -> bool:
    return not state.attempted[skill] and (skill == Skill.MECHANICS or not state.damaged[skill])


@kernel
def allow_attempts(state: ChasersState, moves: Record) -> None:
    allow(moves, Act.PASS)
    if can_attempt(state, Skill.DRIVING):
        if state.proximity < CLOSEST:
            allow(moves, Act.DRIVE_CLOSER)
        allow(moves, Act.DRIVE_AWAY)
    if can_attempt(state, Skill.TRACKING):
        allow(moves, Act.TRACK)
    if can_attempt(state, Skill.DATA):
        allow(moves, Act.DATA)
    if can_attempt(state, Skill.MECHANICS):
        for gear in range(GEARS):
            if state.damaged[gear]:
                allow(moves, Act.FIX, gear)


@kernel
def attempt_of(action: int, gear: int) -> int:
    """The attempts are listed in the order of their actions."""
    return Attempt.DRIVE_CLOSER + action - Act.DRIVE_CLOSER + gear


@kernel
def begin_attempt(state: ChasersState, attempt: int) -> None:
    for seat in range(MOST_PLAYERS):
        report(state, "may_act_again", when=state.status[seat] == Status.PASSED, seat=seat)
        state.status[seat] = Status.READY if state.status[seat] == Status.PASSED else state.status[seat]
    state.status[state.actor] = Status.ACTED
    state.attempted[SKILL_OF[attempt]] = 1
    state.attempt = attempt
    leave_to_chance(state, Phase.CHECK)


@kernel
def highest_pass(stat: int, debuff: int, proximity: int) -> int:
    """The highest roll that passes a check. A 1 always does."""
    return max(1, stat - debuff - max(0, proximity - LAST_CALM_PROXIMITY))


@kernel
def needed_roll(state: ChasersState, seat: int, skill: int) -> int:
    """`highest_pass` for a player as things stand."""
    return highest_pass(state.sheets[seat, skill], state.debuffs[skill], state.proximity)


@kernel
def skill_checked(state: ChasersState) -> int:
    return SKILL_OF[state.attempt] if state.phase == Phase.CHECK else Skill.TRACKING


@kernel
def note_check(state: ChasersState, roll: int) -> None:
    """Rule out the stats with which the actor's check would have gone the other way."""
    seat, skill = state.actor, skill_checked(state)
    passes = roll <= needed_roll(state, seat, skill)
    for stat in range(1, DIE_SIDES + 1):
        would_pass = roll <= highest_pass(stat, state.debuffs[skill], state.proximity)
        if passes and not would_pass:
            state.too_low[seat, skill] = max(state.too_low[seat, skill], stat)
        elif would_pass and not passes:
            state.too_high[seat, skill] = max(state.too_high[seat, skill], DIE_SIDES + 1 - stat)


@kernel
def closer(proximity: int) -> int:
    return min(proximity + DRIVE, CLOSEST)


@kernel
def roll_check(state: ChasersState, roll: int) -> bool:
    """Resolve a check, and return whether the player's action is over while the game goes on."""
    attempt, passed = state.attempt, roll <= needed_roll(state, state.actor, skill_checked(state))
    state.attempt = NOBODY
    if not passed:
        return True
    if state.phase == Phase.SECOND_CHECK:
        ask(state, state.actor, Phase.SHUFFLE)
        return False
    if attempt == Attempt.TRACK:
        leave_to_chance(state, Phase.REVEAL)
        return False
    if attempt == Attempt.DATA:
        state.points += state.proximity
        report(state, "data", points=state.proximity)
    elif attempt == Attempt.DRIVE_CLOSER:
        state.proximity = closer(state.proximity)
        report(state, "drives")
    elif attempt == Attempt.DRIVE_AWAY:
        if state.proximity - DRIVE < FURTHEST:
            finish(state, Phase.ESCAPE)
            return False
        state.proximity -= DRIVE
        report(state, "drives")
    else:
        state.damaged[attempt - Attempt.FIX_ENGINE] = 0
        report(state, "fixed", gear=attempt - Attempt.FIX_ENGINE)
    return True


@kernel
def reveal(state: ChasersState, rules: ChasersRules, card: int) -> bool:
    """Show the top card, and return whether the player's action is over."""
    state.top = card
    if rules.effect[card] == Effect.TIME_CHECK:
        leave_to_chance(state, Phase.SECOND_CHECK)
        report(state, "second_check")
        return False
    return True
