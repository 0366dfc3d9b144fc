"""What must hold of a state that comes from a file."""

from stormenv.games.chasers.options import ChasersRules, rounds_in
from stormenv.games.chasers.rules.pieces import CLOSEST, DIE_SIDES, GEARS, SKILLS, Effect, Skill
from stormenv.games.chasers.rules.turn import start
from stormenv.games.chasers.state import SKILL_OF, STATE, Attempt, ChasersState, Phase, Status, awaits_opener
from stormenv.kit import CHANCE, NOBODY, TERMINAL, new_record, require, seats


def check(state: ChasersState, rules: ChasersRules) -> None:
    phase = Phase(state.phase)
    is_opening = rules.anonymous_seats and awaits_opener(state)
    deciding = phase in (Phase.ASSIGN, Phase.ACT, Phase.SHUFFLE) and not is_opening
    mover = state.actor if deciding else TERMINAL if phase >= Phase.ESCAPE else CHANCE
    require(state.to_move == mover, "to_move does not fit the phase and the actor")
    require((state.attempt != NOBODY) == (phase == Phase.CHECK), "attempt does not fit the phase")
    require(state.assigned == 0 or phase == Phase.ASSIGN, "assigned does not fit the phase")
    if state.captain == NOBODY:
        start(first := new_record(STATE.dtype), rules)
        require(state.tobytes() == first.tobytes(), "the captain is drawn before anything else")
    _check_sheets(state, rules, phase)
    _check_cards(state, rules, phase)
    _check_score(state, rules, phase)
    if phase < Phase.ACT:
        _check_set_up(state, rules)
    elif (phase < Phase.FIRST_CARD or phase == Phase.ESCAPE) and not is_opening:
        _check_players_part(state, phase)
    else:
        _check_end_of_round(state, rules, phase)


def _check_sheets(state: ChasersState, rules: ChasersRules, phase: Phase) -> None:
    agrees = (state.too_low < state.sheets) & (state.sheets <= DIE_SIDES - state.too_high)
    require(agrees[(state.too_low | state.too_high) > 0].all(), "too_low or too_high rules out a player's own stat")
    if rules.sheets.any():
        require(phase >= Phase.ACT, "with fixed sheets there is no set-up")
        require((state.sheets == rules.sheets).all(), "sheets differs from the option")
        return
    for seat, sheet in enumerate(state.sheets[: seats(rules)].tolist()):
        values = [value for value in sheet if value]
        require(len(set(values)) == len(values), "a rolled sheet repeats a value")
        require(all(rules.sheet_values >> value & 1 for value in values), "a sheet has a value that sheet_values lacks")
        if phase == Phase.SHEET_ROLL:
            fits = len(values) < SKILLS if seat == state.actor else len(values) == SKILLS * (seat < state.actor)
            require(fits, "the seats roll their sheets in order")
            require(sheet[: len(values)] == sorted(values), "rolled values stand first, in rising order")
            continue
        require(len(values) == SKILLS, "a sheet lacks a value")
        if phase == Phase.ASSIGN and seat >= state.actor:
            left = values[state.assigned if seat == state.actor else 0 :]
            require(left == sorted(left), "values that are yet to be assigned stand in rising order")


def _check_cards(state: ChasersState, rules: ChasersRules, phase: Phase) -> None:
    require((state.deck <= rules.copies).all(), "deck has more copies of a card than the option gives")
    require(state.deck.any() or phase in (Phase.VICTIM, Phase.DEATH, Phase.STORM_LOST), "the deck is empty")
    if state.top != NOBODY:
        require(state.deck[state.top], "the top card is not in the deck")
        tracked = state.attempted[Skill.TRACKING] and phase != Phase.REVEAL and state.attempt != Attempt.TRACK
        require(tracked or phase == Phase.FIRST_CARD, "the top card is known only after it is tracked")
    if phase in (Phase.SECOND_CHECK, Phase.SHUFFLE):
        require(state.top != NOBODY and rules.effect[state.top] == Effect.TIME_CHECK, "no time check is on top")
    if state.pending != NOBODY:
        require(phase in (Phase.SECOND_CARD, Phase.VICTIM), "pending does not fit the phase")
        require(state.deck[state.pending] < rules.copies[state.pending], "the pending card has not been drawn")


def _check_score(state: ChasersState, rules: ChasersRules, phase: Phase) -> None:
    dead = (state.knockouts == rules.knockouts_to_die).any()
    require(dead == (phase == Phase.DEATH), "knockouts does not fit the phase")
    timed_out = state.time_checks == rules.time_checks_to_end
    lost = timed_out or (phase == Phase.STORM_LOST and not state.deck.any())
    require(lost == (phase == Phase.STORM_LOST), "time_checks does not fit the phase")
    if phase < Phase.ESCAPE:
        to_be_drawn = {Phase.FIRST_CARD: 2, Phase.SECOND_CARD: 1}.get(phase, 0)
        gathered = bool(state.attempted[Skill.DATA] and state.attempt != Attempt.DATA)
        to_come = CLOSEST * (rounds_in(int(state.deck.sum()) - to_be_drawn) - gathered)
        require(state.points + to_come <= rules.most_points, "points is more than the rounds so far could give")


def _check_set_up(state: ChasersState, rules: ChasersRules) -> None:
    for name in (
        "points",
        "time_checks",
        "damaged",
        "knockouts",
        "status",
        "attempted",
        "debuffs",
        "too_low",
        "too_high",
    ):
        require(not state[name].any(), f"{name} has changed before the first round")
    require((state.deck == rules.copies).all(), "deck has changed before the first round")
    require(state.proximity == rules.start_proximity, "proximity has changed before the first round")


def _check_players_part(state: ChasersState, phase: Phase) -> None:
    require(state.attempted.sum() == (state.status == Status.ACTED).sum(), "attempted does not fit the players' status")
    if phase == Phase.ACT:
        require(state.status[state.actor] == Status.READY, "the actor is not ready")
        return
    require(state.status[state.actor] == Status.ACTED, "the actor has made no attempt")
    require(not (state.status == Status.PASSED).any(), "a player has passed since the attempt under way")
    attempt = {Phase.CHECK: state.attempt, Phase.ESCAPE: Attempt.DRIVE_AWAY}.get(phase, Attempt.TRACK)
    skill = SKILL_OF[attempt]
    require(state.attempted[skill], "the skill in use is not among those attempted")
    require(skill >= GEARS or not state.damaged[skill], "the skill in use has damaged gear")
    require(attempt < Attempt.FIX_ENGINE or state.damaged[attempt - Attempt.FIX_ENGINE], "there is nothing to fix")
    require(attempt != Attempt.DRIVE_CLOSER or state.proximity < CLOSEST, "the team can drive no closer")


def _check_end_of_round(state: ChasersState, rules: ChasersRules, phase: Phase) -> None:
    status = state.status[: seats(rules)]
    acting = state.actor or state.attempted.any() or not set(status.tolist()) <= {Status.READY, Status.KNOCKED_OUT}
    require(not acting, "the players' part of the round is over")
    if phase in (Phase.FIRST_CARD, Phase.SECOND_CARD):
        require(not status.any() and not state.debuffs.any(), "knockouts and debuffs end before the cards are drawn")
    require(phase != Phase.VICTIM or (status == Status.READY).any(), "nobody is awake to be the victim")
